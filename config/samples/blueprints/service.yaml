# The kind Service: a bucket, a queue, a database and the role of the pods that use them.
# kubectl takes "service" for Kubernetes' own kind, so type service.blueprints.cairn.dev.
apiVersion: cairn.dev/v1alpha1
kind: Blueprint
metadata: {name: service}
spec:
  kind: Service
  # No instance can set these, so its role is only ever for the pods of its own namespace.
  values:
    Namespace: $(cairn:namespace)
    ServiceAccount: $(cairn:name)
    Cluster: $(cairn:values.eksCluster)
    VpcId: $(cairn:values.vpc)
    SubnetIds: [$(split:cairn:values.subnets)]
    PodSecurityGroup: $(cairn:values.podSecurityGroup)
  # It is made once the role works. Kubernetes starts no pod without it, so none starts without credentials.
  serviceAccount: $(cairn:name)
  secretOutputs: [DatabaseSecretArn]
  outputs:
    configMap:
      name: $(cairn:name)-aws
      data:
        AWS_REGION: $(aws:region)
    secret:
      name: $(cairn:name)-aws
      data:
        DATABASE_URL: postgresql://$(self/usernameEscaped):$(self/passwordEscaped)@$(self/databaseHost):$(self/databasePort)/$(self/databaseName)?sslmode=require
  # For other roles: they may read the files and send work. The database stays the service's own.
  access:
    read: [{resource: Bucket}]
    write: [{resource: Queue}]
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Description: A private bucket, a queue, a Postgres database and a role for pods.
    Parameters:
      DatabaseSize:
        Type: String
        Default: small
        AllowedValues: [small, medium, large]
      DatabaseStorage:
        Type: Number
        Description: Gibibytes of storage. It can only grow.
        Default: 20
        MinValue: 20
        MaxValue: 4096
      MultiAZ:
        Type: String
        Description: Keeps a standby of the database in another zone.
        Default: "false"
        AllowedValues: ["true", "false"]
      VisibilityTimeout:
        Type: Number
        Description: Seconds for which a pod holds a message.
        Default: 60
        MinValue: 1
        MaxValue: 43200
      Namespace:
        Type: String
      ServiceAccount:
        Type: String
        MaxLength: 63
      Cluster:
        Type: String
      VpcId:
        Type: AWS::EC2::VPC::Id
      SubnetIds:
        Type: List<AWS::EC2::Subnet::Id>
      PodSecurityGroup:
        Type: AWS::EC2::SecurityGroup::Id
    Mappings:
      Sizes:
        small: {Class: db.t4g.micro}
        medium: {Class: db.t4g.medium}
        large: {Class: db.m6g.large}
    Resources:
      Bucket:
        Type: AWS::S3::Bucket
        Properties:
          BucketEncryption:
            ServerSideEncryptionConfiguration:
              - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
          PublicAccessBlockConfiguration:
            BlockPublicAcls: true
            BlockPublicPolicy: true
            IgnorePublicAcls: true
            RestrictPublicBuckets: true
          OwnershipControls:
            Rules: [{ObjectOwnership: BucketOwnerEnforced}]
          VersioningConfiguration: {Status: Enabled}
          LifecycleConfiguration:
            Rules:
              - Status: Enabled
                NoncurrentVersionExpiration: {NoncurrentDays: 30}
                AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}
      BucketPolicy:
        Type: AWS::S3::BucketPolicy
        Properties:
          Bucket: !Ref Bucket
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: OnlyTLS
                Effect: Deny
                Principal: "*"
                Action: s3:*
                Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
                Condition:
                  Bool: {aws:SecureTransport: "false"}
      DeadLetters:
        Type: AWS::SQS::Queue
        Properties:
          SqsManagedSseEnabled: true
          MessageRetentionPeriod: 1209600
      Queue:
        Type: AWS::SQS::Queue
        Properties:
          SqsManagedSseEnabled: true
          VisibilityTimeout: !Ref VisibilityTimeout
          RedrivePolicy:
            deadLetterTargetArn: !GetAtt DeadLetters.Arn
            maxReceiveCount: 5
      Subnets:
        Type: AWS::RDS::DBSubnetGroup
        Properties:
          DBSubnetGroupDescription: Private subnets.
          SubnetIds: !Ref SubnetIds
      Firewall:
        Type: AWS::EC2::SecurityGroup
        Properties:
          GroupDescription: Lets pods reach Postgres.
          VpcId: !Ref VpcId
          SecurityGroupIngress:
            - {IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref PodSecurityGroup}
      Database:
        Type: AWS::RDS::DBInstance
        Properties:
          Engine: postgres
          EngineVersion: "17"
          DBInstanceClass: !FindInMap [Sizes, !Ref DatabaseSize, Class]
          AllocatedStorage: !Ref DatabaseStorage
          StorageType: gp3
          MultiAZ: !Ref MultiAZ
          StorageEncrypted: true
          PubliclyAccessible: false
          BackupRetentionPeriod: 7
          CopyTagsToSnapshot: true
          DBName: app
          MasterUsername: app
          ManageMasterUserPassword: true
          DBSubnetGroupName: !Ref Subnets
          VPCSecurityGroups: [!GetAtt Firewall.GroupId]
      # Cairn adds the Account's boundary and path. Pods get the database's password from the Secret, so the role needs no right to it.
      Role:
        Type: AWS::IAM::Role
        Properties:
          AssumeRolePolicyDocument:
            Version: 2012-10-17
            Statement:
              - Effect: Allow
                Principal: {Service: pods.eks.amazonaws.com}
                Action: [sts:AssumeRole, sts:TagSession]
                Condition:
                  StringEquals:
                    aws:RequestTag/eks-cluster-name: !Ref Cluster
                    aws:RequestTag/kubernetes-namespace: !Ref Namespace
                    aws:RequestTag/kubernetes-service-account: !Ref ServiceAccount
          Policies:
            - PolicyName: own-resources
              PolicyDocument:
                Version: 2012-10-17
                Statement:
                  - Effect: Allow
                    Action: s3:ListBucket
                    Resource: !GetAtt Bucket.Arn
                  - Effect: Allow
                    Action: [s3:AbortMultipartUpload, s3:DeleteObject, s3:GetObject, s3:PutObject]
                    Resource: !Sub "${Bucket.Arn}/*"
                  - Effect: Allow
                    Action: [sqs:ChangeMessageVisibility, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ReceiveMessage, sqs:SendMessage]
                    Resource: !GetAtt Queue.Arn
      Pods:
        Type: AWS::EKS::PodIdentityAssociation
        Properties:
          ClusterName: !Ref Cluster
          Namespace: !Ref Namespace
          ServiceAccount: !Ref ServiceAccount
          RoleArn: !GetAtt Role.Arn
    Outputs:
      BucketName:
        Value: !Ref Bucket
      QueueUrl:
        Value: !Ref Queue
      DeadLetterQueueUrl:
        Value: !Ref DeadLetters
      DatabaseHost:
        Value: !GetAtt Database.Endpoint.Address
      DatabasePort:
        Value: !GetAtt Database.Endpoint.Port
      DatabaseName:
        Value: app
      DatabaseSecretArn:
        Value: !GetAtt Database.MasterUserSecret.SecretArn
      RoleArn:
        Value: !GetAtt Role.Arn
---
# The Blueprint needs Pod Identity and these values. Put in your own, here or in the Account that you have.
apiVersion: cairn.dev/v1alpha1
kind: Account
metadata: {name: services}
spec:
  region: eu-west-1
  namespaceSelector: {}
  serviceRoleARN: arn:aws:iam::123456789012:role/cairn-system/service
  permissionsBoundary: arn:aws:iam::123456789012:policy/cairn-boundary
  workloadIdentity:
    podIdentity: {clusterName: prod}
  values:
    eksCluster: prod
    vpc: vpc-0123456789abcdef0
    subnets: subnet-0123456789abcdef0,subnet-0123456789abcdef1
    # The security group of the nodes, or of the pods.
    podSecurityGroup: sg-0123456789abcdef0
---
# Pods set serviceAccountName: checkout, and take envFrom the ConfigMap and the Secret checkout-aws.
apiVersion: blueprints.cairn.dev/v1alpha1
kind: Service
metadata: {name: checkout}
spec:
  account: services
