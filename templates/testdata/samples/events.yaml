---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn EventsRule shop/image-pushed
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::GetAtt:
      - Main
      - Arn
  Id:
    Value:
      Ref: Main
  RuleName:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  SQSQueueImagePushedArn038b014f:
    Type: String
Resources:
  Main:
    DeletionPolicy: Delete
    Metadata:
      Cairn:
        Fingerprint:
          Ref: CairnFingerprint
        Record:
          Ref: CairnRecord
        ReplaceFingerprint:
          Ref: CairnReplaceFingerprint
    Properties:
      EventPattern:
        detail:
          action-type:
          - PUSH
          result:
          - SUCCESS
        detail-type:
        - ECR Image Action
        source:
        - aws.ecr
      Name: shop-image-pushed
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: EventsRule
      - Key: cairn.dev/name
        Value: image-pushed
      - Key: cairn.dev/namespace
        Value: shop
      Targets:
      - Arn:
          Ref: SQSQueueImagePushedArn038b014f
        Id: queue
    Type: AWS::Events::Rule
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn SQSQueue shop/image-pushed
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::GetAtt:
      - Main
      - Arn
  Id:
    Value:
      Ref: Main
  PolicyTargets:
    Value:
      Ref: Main
  QueueName:
    Value:
      Fn::GetAtt:
      - Main
      - QueueName
  QueueUrl:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  EventsRuleImagePushedArnPlannedf2da976e:
    Type: String
Resources:
  Main:
    DeletionPolicy: Delete
    Metadata:
      Cairn:
        Fingerprint:
          Ref: CairnFingerprint
        Record:
          Ref: CairnRecord
        ReplaceFingerprint:
          Ref: CairnReplaceFingerprint
    Properties:
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: SQSQueue
      - Key: cairn.dev/name
        Value: image-pushed
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::SQS::Queue
    UpdateReplacePolicy: Retain
  Policy:
    Properties:
      PolicyDocument:
        Statement:
        - Action:
          - sqs:SendMessage
          Condition:
            ArnLike:
              aws:SourceArn:
                Ref: EventsRuleImagePushedArnPlannedf2da976e
          Effect: Allow
          Principal:
            Service: events.amazonaws.com
          Resource:
            Fn::GetAtt:
            - Main
            - Arn
          Sid: AllowEventsRuleImagePushed0211aee0
        Version: "2012-10-17"
      Queues:
      - Ref: Main
    Type: AWS::SQS::QueuePolicy
---
AWSTemplateFormatVersion: "2010-09-09"
Conditions:
  HasSQSQueueImagePushedEncryptionKeyAliasOptionalae1a0dbf:
    Fn::Not:
    - Fn::Equals:
      - Ref: SQSQueueImagePushedEncryptionKeyAliasOptionalae1a0dbf
      - ""
  HasSQSQueueImagePushedEncryptionKeyKeyOptionalad482417:
    Fn::Not:
    - Fn::Equals:
      - Ref: SQSQueueImagePushedEncryptionKeyKeyOptionalad482417
      - ""
Description: Cairn IAMRole shop/deployer
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::GetAtt:
      - Main
      - Arn
  Id:
    Value:
      Ref: Main
  RoleName:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  EventsRuleImagePushedArn7479e03f:
    Type: String
  SQSQueueImagePushedArn038b014f:
    Type: String
  SQSQueueImagePushedEncryptionKeyAliasOptionalae1a0dbf:
    Type: String
  SQSQueueImagePushedEncryptionKeyKeyOptionalad482417:
    Type: String
Resources:
  Main:
    DeletionPolicy: Delete
    Metadata:
      Cairn:
        Fingerprint:
          Ref: CairnFingerprint
        Record:
          Ref: CairnRecord
        ReplaceFingerprint:
          Ref: CairnReplaceFingerprint
    Properties:
      AssumeRolePolicyDocument:
        Statement:
        - Action:
          - sts:AssumeRoleWithWebIdentity
          Condition:
            StringEquals:
              oidc.example.com/cluster:aud: sts.amazonaws.com
              oidc.example.com/cluster:sub: system:serviceaccount:shop:deployer
          Effect: Allow
          Principal:
            Federated:
              Fn::Join:
              - ""
              - - 'arn:'
                - Ref: AWS::Partition
                - ':iam::'
                - Ref: AWS::AccountId
                - :oidc-provider/oidc.example.com/cluster
        Version: "2012-10-17"
      Path: /cairn/
      PermissionsBoundary: arn:aws:iam::123456789012:policy/cairn-boundary
      Policies:
      - PolicyDocument:
          Statement:
          - Action:
            - events:DescribeRule
            - events:DisableRule
            - events:EnableRule
            Effect: Allow
            Resource:
            - Ref: EventsRuleImagePushedArn7479e03f
          - Action:
            - sqs:ChangeMessageVisibility
            - sqs:DeleteMessage
            - sqs:GetQueueAttributes
            - sqs:GetQueueUrl
            - sqs:ReceiveMessage
            Effect: Allow
            Resource:
            - Ref: SQSQueueImagePushedArn038b014f
          - Fn::If:
            - HasSQSQueueImagePushedEncryptionKeyAliasOptionalae1a0dbf
            - Action:
              - kms:Decrypt
              Condition:
                ForAnyValue:StringEquals:
                  kms:ResourceAliases:
                    Ref: SQSQueueImagePushedEncryptionKeyAliasOptionalae1a0dbf
                StringLike:
                  kms:ViaService: sqs.*.amazonaws.com
              Effect: Allow
              Resource:
              - Fn::Join:
                - ""
                - - 'arn:'
                  - Ref: AWS::Partition
                  - ':kms:*:'
                  - Ref: AWS::AccountId
                  - :key/*
            - Ref: AWS::NoValue
          - Fn::If:
            - HasSQSQueueImagePushedEncryptionKeyKeyOptionalad482417
            - Action:
              - kms:Decrypt
              Condition:
                StringLike:
                  kms:ViaService: sqs.*.amazonaws.com
              Effect: Allow
              Resource:
              - Fn::Join:
                - ""
                - - 'arn:'
                  - Ref: AWS::Partition
                  - ':kms:'
                  - Ref: SQSQueueImagePushedEncryptionKeyKeyOptionalad482417
            - Ref: AWS::NoValue
          Version: "2012-10-17"
        PolicyName: cairn-grants
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: IAMRole
      - Key: cairn.dev/name
        Value: deployer
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::IAM::Role
    UpdateReplacePolicy: Delete
