- apiVersion: cairn.dev/v1alpha1
  kind: Account
  metadata: {name: default}
  spec:
    region: eu-west-1
    namespaceSelector: {}
    tags: {billing: platform}
    permissionsBoundary: arn:aws:iam::123456789012:policy/boundary
    allow: {stacks: true, adopt: true, secretPrefixes: [/shop]}
- {apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: far}, spec: {region: us-east-1, allowedRegions: [eu-west-1], namespaceSelector: {}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: {timeout: "30", subnets: "subnet-1,subnet-2"}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: gone}, data: {timeout: "45", name: "$(not/a/reference)", subnets: "subnet-3, subnet-4", title: café}}
- apiVersion: cairn.dev/v1alpha1
  kind: Blueprint
  metadata: {name: widget}
  spec:
    kind: Widget
    values: {Name: $(cairn:namespace)-$(cairn:name).fifo}
    template: |
      Parameters:
        Delay: {Type: Number, Default: 1}
        Fifo: {Type: String, AllowedValues: ["true", "false"], Default: "false"}
        Name: {Type: String}
        Zones: {Type: CommaDelimitedList}
      Resources:
        Queue: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: !Ref Delay, FifoQueue: !Ref Fifo, QueueName: !Ref Name}}
