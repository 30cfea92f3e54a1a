apiVersion: v1
kind: List
items:
- apiVersion: sqs.aws.crossplane.io/v1beta1
  kind: Queue
  metadata:
    name: crossplane-dead
    annotations: {crossplane.io/external-name: crossplane-dead}
  spec:
    forProvider: {region: eu-west-1}
  status:
    atProvider: {url: "https://sqs.eu-west-1.amazonaws.com/123456789012/crossplane-dead"}
    conditions:
    - {type: Ready, status: "True", reason: Available}
- apiVersion: sqs.aws.upbound.io/v1beta1
  kind: Queue
  metadata: {name: crossplane-jobs}
  spec:
    forProvider: {region: eu-west-1, delaySeconds: 1}
  status:
    atProvider: {id: "https://sqs.eu-west-1.amazonaws.com/123456789012/crossplane-jobs"}
- apiVersion: s3.aws.m.upbound.io/v1beta1
  kind: Bucket
  metadata: {name: crossplane-assets, namespace: NAMESPACE}
  spec:
    forProvider: {region: eu-west-1}
  status:
    atProvider: {id: crossplane-assets, arn: "arn:aws:s3:::crossplane-assets"}
- apiVersion: s3.aws.m.upbound.io/v1beta1
  kind: BucketVersioning
  metadata: {name: crossplane-assets, namespace: NAMESPACE}
  spec:
    forProvider: {region: eu-west-1, bucket: crossplane-assets}
  status:
    atProvider: {id: crossplane-assets}
