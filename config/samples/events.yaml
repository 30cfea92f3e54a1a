# A rule that sends a queue an event when an image is pushed, and a role that can pause the rule.
---
apiVersion: events.cairn.dev/v1alpha1
kind: EventsRule
metadata: {name: image-pushed}
spec:
  properties:
    # With a literal name, the queue can allow the rule before it exists.
    name: $(cairn:namespace)-image-pushed
    eventPattern:
      source: [aws.ecr]
      detail-type: [ECR Image Action]
      detail: {action-type: [PUSH], result: [SUCCESS]}
    targets:
      - {id: queue, arn: $(SQSQueue/image-pushed/arn)}
---
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata: {name: image-pushed}
spec:
  allowFrom:
    - {kind: EventsRule, name: image-pushed}
---
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: deployer}
spec:
  assumedBy: {serviceAccount: deployer}
  grants:
    - {kind: SQSQueue, name: image-pushed, access: read}
    - {kind: EventsRule, name: image-pushed, access: write}
