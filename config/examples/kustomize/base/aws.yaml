apiVersion: rds.cairn.dev/v1alpha1
kind: RDSDBInstance
metadata: {name: orders}
spec:
  kustomize: {secrets: [db]}
  properties:
    engine: postgres
    dbInstanceClass: db.t4g.micro
    allocatedStorage: "20"
    masterUsername: app
    masterUserPassword: $(Secret/db/password)
  outputs:
    service: {name: orders-db}
---
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata: {name: dead}
---
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata: {name: jobs}
spec:
  kustomize: {configMaps: [settings]}
  properties:
    visibilityTimeout: $(ConfigMap/settings/timeout)
    redrivePolicy: {deadLetterTargetArn: $(SQSQueue/dead/arn), maxReceiveCount: 5}
---
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: worker}
spec:
  assumedBy: {serviceAccount: worker}
  grants:
    - {kind: SQSQueue, name: jobs, access: read}
