apiVersion: v1
kind: List
items:
- apiVersion: sqs.services.k8s.aws/v1alpha1
  kind: Queue
  metadata: {name: ack-dead, namespace: NAMESPACE}
  spec: {queueName: ack-dead, delaySeconds: "1"}
  status:
    ackResourceMetadata: {arn: "arn:aws:sqs:eu-west-1:123456789012:ack-dead", ownerAccountID: "123456789012", region: eu-west-1}
    queueURL: https://sqs.eu-west-1.amazonaws.com/123456789012/ack-dead
- apiVersion: sqs.services.k8s.aws/v1alpha1
  kind: Queue
  metadata: {name: ack-jobs, namespace: NAMESPACE}
  spec: {queueName: ack-jobs, delaySeconds: "1"}
  status:
    ackResourceMetadata: {arn: "arn:aws:sqs:eu-west-1:123456789012:ack-jobs", ownerAccountID: "123456789012", region: eu-west-1}
    queueURL: https://sqs.eu-west-1.amazonaws.com/123456789012/ack-jobs
- apiVersion: s3.services.k8s.aws/v1alpha1
  kind: Bucket
  metadata: {name: ack-assets, namespace: NAMESPACE}
  spec: {name: ack-assets, versioning: {status: Suspended}}
  status:
    ackResourceMetadata: {arn: "arn:aws:s3:::ack-assets", ownerAccountID: "123456789012", region: eu-west-1}
- apiVersion: v1
  kind: Secret
  metadata: {name: login, namespace: NAMESPACE}
  stringData: {password: hunter2}
