---
AWSTemplateFormatVersion: "2010-09-09"
Description: A private bucket, a queue, a Postgres database and a role for pods.
Mappings:
  Sizes:
    large:
      Class: db.m6g.large
    medium:
      Class: db.t4g.medium
    small:
      Class: db.t4g.micro
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Bucket
    - Database
    - DeadLetters
    - Queue
    FixedParameters:
    - Namespace
    - ServiceAccount
    - Cluster
    - VpcId
    - SubnetIds
    - PodSecurityGroup
Outputs:
  BucketName:
    Value:
      Ref: Bucket
  CairnAccessArnBucket:
    Value:
      Fn::GetAtt:
      - Bucket
      - Arn
  CairnAccessArnQueue:
    Value:
      Fn::GetAtt:
      - Queue
      - Arn
  CairnAccessToBucket:
    Value: kind=S3Bucket&read=read
  CairnAccessToQueue:
    Value: kind=SQSQueue&write=write
  DatabaseHost:
    Value:
      Fn::GetAtt:
      - Database
      - Endpoint.Address
  DatabaseName:
    Value: app
  DatabasePort:
    Value:
      Fn::GetAtt:
      - Database
      - Endpoint.Port
  DatabaseSecretArn:
    Value:
      Fn::GetAtt:
      - Database
      - MasterUserSecret.SecretArn
  DeadLetterQueueUrl:
    Value:
      Ref: DeadLetters
  QueueUrl:
    Value:
      Ref: Queue
  RoleArn:
    Value:
      Fn::GetAtt:
      - Role
      - Arn
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  Cluster:
    Type: String
  DatabaseSize:
    AllowedValues:
    - small
    - medium
    - large
    Default: small
    Type: String
  DatabaseStorage:
    Default: 20
    Description: Gibibytes of storage. It can only grow.
    MaxValue: 4096
    MinValue: 20
    Type: Number
  MultiAZ:
    AllowedValues:
    - "true"
    - "false"
    Default: "false"
    Description: Keeps a standby of the database in another zone.
    Type: String
  Namespace:
    Type: String
  PodSecurityGroup:
    Type: AWS::EC2::SecurityGroup::Id
  ServiceAccount:
    MaxLength: 63
    Type: String
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
  VisibilityTimeout:
    Default: 60
    Description: Seconds for which a pod holds a message.
    MaxValue: 43200
    MinValue: 1
    Type: Number
  VpcId:
    Type: AWS::EC2::VPC::Id
Resources:
  Bucket:
    DeletionPolicy: Retain
    Metadata:
      Cairn:
        Fingerprint:
          Ref: CairnFingerprint
        Record:
          Ref: CairnRecord
        ReplaceFingerprint:
          Ref: CairnReplaceFingerprint
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
        - ServerSideEncryptionByDefault:
            SSEAlgorithm: AES256
      LifecycleConfiguration:
        Rules:
        - AbortIncompleteMultipartUpload:
            DaysAfterInitiation: 7
          NoncurrentVersionExpiration:
            NoncurrentDays: 30
          Status: Enabled
      OwnershipControls:
        Rules:
        - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration:
        Status: Enabled
    Type: AWS::S3::Bucket
    UpdateReplacePolicy: Retain
  BucketPolicy:
    Properties:
      Bucket:
        Ref: Bucket
      PolicyDocument:
        Statement:
        - Action: s3:*
          Condition:
            Bool:
              aws:SecureTransport: "false"
          Effect: Deny
          Principal: '*'
          Resource:
          - Fn::GetAtt:
            - Bucket
            - Arn
          - Fn::Sub: ${Bucket.Arn}/*
          Sid: OnlyTLS
        Version: "2012-10-17"
    Type: AWS::S3::BucketPolicy
  Database:
    DeletionPolicy: Snapshot
    Properties:
      AllocatedStorage:
        Ref: DatabaseStorage
      BackupRetentionPeriod: 7
      CopyTagsToSnapshot: true
      DBInstanceClass:
        Fn::FindInMap:
        - Sizes
        - Ref: DatabaseSize
        - Class
      DBName: app
      DBSubnetGroupName:
        Ref: Subnets
      Engine: postgres
      EngineVersion: "17"
      ManageMasterUserPassword: true
      MasterUsername: app
      MultiAZ:
        Ref: MultiAZ
      PubliclyAccessible: false
      StorageEncrypted: true
      StorageType: gp3
      VPCSecurityGroups:
      - Fn::GetAtt:
        - Firewall
        - GroupId
    Type: AWS::RDS::DBInstance
    UpdateReplacePolicy: Snapshot
  DeadLetters:
    DeletionPolicy: Delete
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
    Type: AWS::SQS::Queue
    UpdateReplacePolicy: Retain
  Firewall:
    Properties:
      GroupDescription: Lets pods reach Postgres.
      SecurityGroupIngress:
      - FromPort: 5432
        IpProtocol: tcp
        SourceSecurityGroupId:
          Ref: PodSecurityGroup
        ToPort: 5432
      VpcId:
        Ref: VpcId
    Type: AWS::EC2::SecurityGroup
  Pods:
    Properties:
      ClusterName:
        Ref: Cluster
      Namespace:
        Ref: Namespace
      RoleArn:
        Fn::GetAtt:
        - Role
        - Arn
      ServiceAccount:
        Ref: ServiceAccount
    Type: AWS::EKS::PodIdentityAssociation
  Queue:
    DeletionPolicy: Delete
    Properties:
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
          - DeadLetters
          - Arn
        maxReceiveCount: 5
      SqsManagedSseEnabled: true
      VisibilityTimeout:
        Ref: VisibilityTimeout
    Type: AWS::SQS::Queue
    UpdateReplacePolicy: Retain
  Role:
    Properties:
      AssumeRolePolicyDocument:
        Statement:
        - Action:
          - sts:AssumeRole
          - sts:TagSession
          Condition:
            StringEquals:
              aws:RequestTag/eks-cluster-name:
                Ref: Cluster
              aws:RequestTag/kubernetes-namespace:
                Ref: Namespace
              aws:RequestTag/kubernetes-service-account:
                Ref: ServiceAccount
          Effect: Allow
          Principal:
            Service: pods.eks.amazonaws.com
        Version: "2012-10-17"
      Path: /cairn/
      PermissionsBoundary: arn:aws:iam::123456789012:policy/cairn-boundary
      Policies:
      - PolicyDocument:
          Statement:
          - Action: s3:ListBucket
            Effect: Allow
            Resource:
              Fn::GetAtt:
              - Bucket
              - Arn
          - Action:
            - s3:AbortMultipartUpload
            - s3:DeleteObject
            - s3:GetObject
            - s3:PutObject
            Effect: Allow
            Resource:
              Fn::Sub: ${Bucket.Arn}/*
          - Action:
            - sqs:ChangeMessageVisibility
            - sqs:DeleteMessage
            - sqs:GetQueueAttributes
            - sqs:ReceiveMessage
            - sqs:SendMessage
            Effect: Allow
            Resource:
              Fn::GetAtt:
              - Queue
              - Arn
          Version: "2012-10-17"
        PolicyName: own-resources
    Type: AWS::IAM::Role
  Subnets:
    Properties:
      DBSubnetGroupDescription: Private subnets.
      SubnetIds:
        Ref: SubnetIds
    Type: AWS::RDS::DBSubnetGroup
