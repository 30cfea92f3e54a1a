---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn EC2SecurityGroup shop/pooled
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::Join:
      - ""
      - - 'arn:'
        - Ref: AWS::Partition
        - ':ec2:'
        - Ref: AWS::Region
        - ':'
        - Ref: AWS::AccountId
        - :security-group/
        - Fn::GetAtt:
          - Main
          - GroupId
  GroupId:
    Value:
      Fn::GetAtt:
      - Main
      - GroupId
  Id:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  ConfigMapPooledNetworkCidrec1323ea:
    Type: String
  ConfigMapPooledNetworkVpc269df7f4:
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
      GroupDescription: Lets the VPC reach the proxy, and the proxy the database.
      SecurityGroupIngress:
      - CidrIp:
          Ref: ConfigMapPooledNetworkCidrec1323ea
        FromPort: 5432
        IpProtocol: tcp
        ToPort: 5432
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: EC2SecurityGroup
      - Key: cairn.dev/name
        Value: pooled
      - Key: cairn.dev/namespace
        Value: shop
      VpcId:
        Ref: ConfigMapPooledNetworkVpc269df7f4
    Type: AWS::EC2::SecurityGroup
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn RDSDBSubnetGroup shop/pooled
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::Join:
      - ""
      - - 'arn:'
        - Ref: AWS::Partition
        - ':rds:'
        - Ref: AWS::Region
        - ':'
        - Ref: AWS::AccountId
        - ':subgrp:'
        - Ref: Main
  DbSubnetGroupName:
    Value:
      Ref: Main
  Id:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  SplitConfigMapPooledNetworkSubnets55a20aad:
    Type: CommaDelimitedList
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
      DBSubnetGroupDescription: Private subnets.
      SubnetIds:
        Ref: SplitConfigMapPooledNetworkSubnets55a20aad
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: RDSDBSubnetGroup
      - Key: cairn.dev/name
        Value: pooled
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::RDS::DBSubnetGroup
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn RDSDBInstance shop/pooled
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::GetAtt:
      - Main
      - DBInstanceArn
  DbInstanceIdentifier:
    Value:
      Ref: Main
  EndpointAddress:
    Value:
      Fn::GetAtt:
      - Main
      - Endpoint.Address
  EndpointPort:
    Value:
      Fn::GetAtt:
      - Main
      - Endpoint.Port
  Id:
    Value:
      Ref: Main
  MasterUserSecretArn:
    Value:
      Fn::GetAtt:
      - Main
      - MasterUserSecret.SecretArn
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  EC2SecurityGroupPooledGroupId5c6c56c2:
    Type: String
  RDSDBSubnetGroupPooledIdf2a29e64:
    Type: String
Resources:
  Main:
    DeletionPolicy: Snapshot
    Metadata:
      Cairn:
        Fingerprint:
          Ref: CairnFingerprint
        Record:
          Ref: CairnRecord
        ReplaceFingerprint:
          Ref: CairnReplaceFingerprint
    Properties:
      AllocatedStorage: "20"
      BackupRetentionPeriod: 7
      DBInstanceClass: db.t4g.micro
      DBSubnetGroupName:
        Ref: RDSDBSubnetGroupPooledIdf2a29e64
      Engine: postgres
      ManageMasterUserPassword: true
      MasterUsername: shop
      PubliclyAccessible: false
      StorageEncrypted: true
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: RDSDBInstance
      - Key: cairn.dev/name
        Value: pooled
      - Key: cairn.dev/namespace
        Value: shop
      VPCSecurityGroups:
      - Ref: EC2SecurityGroupPooledGroupId5c6c56c2
    Type: AWS::RDS::DBInstance
    UpdateReplacePolicy: Snapshot
---
AWSTemplateFormatVersion: "2010-09-09"
Conditions:
  HasRDSDBInstancePooledMasterUserSecretKeyAliasOptional4c68c36a:
    Fn::Not:
    - Fn::Equals:
      - Ref: RDSDBInstancePooledMasterUserSecretKeyAliasOptional4c68c36a
      - ""
  HasRDSDBInstancePooledMasterUserSecretKeyKeyOptionaldee1a168:
    Fn::Not:
    - Fn::Equals:
      - Ref: RDSDBInstancePooledMasterUserSecretKeyKeyOptionaldee1a168
      - ""
Description: Cairn IAMRole shop/pooled-proxy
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
  RDSDBInstancePooledMasterUserSecretArn9027a204:
    Type: String
  RDSDBInstancePooledMasterUserSecretKeyAliasOptional4c68c36a:
    Type: String
  RDSDBInstancePooledMasterUserSecretKeyKeyOptionaldee1a168:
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
          - sts:AssumeRole
          Effect: Allow
          Principal:
            Service:
            - rds.amazonaws.com
        Version: "2012-10-17"
      Path: /cairn/
      PermissionsBoundary: arn:aws:iam::123456789012:policy/cairn-boundary
      Policies:
      - PolicyDocument:
          Statement:
          - Action:
            - secretsmanager:DescribeSecret
            - secretsmanager:GetSecretValue
            Effect: Allow
            Resource:
            - Ref: RDSDBInstancePooledMasterUserSecretArn9027a204
          - Fn::If:
            - HasRDSDBInstancePooledMasterUserSecretKeyAliasOptional4c68c36a
            - Action:
              - kms:Decrypt
              Condition:
                ForAnyValue:StringEquals:
                  kms:ResourceAliases:
                    Ref: RDSDBInstancePooledMasterUserSecretKeyAliasOptional4c68c36a
                StringLike:
                  kms:ViaService: secretsmanager.*.amazonaws.com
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
            - HasRDSDBInstancePooledMasterUserSecretKeyKeyOptionaldee1a168
            - Action:
              - kms:Decrypt
              Condition:
                StringLike:
                  kms:ViaService: secretsmanager.*.amazonaws.com
              Effect: Allow
              Resource:
              - Fn::Join:
                - ""
                - - 'arn:'
                  - Ref: AWS::Partition
                  - ':kms:'
                  - Ref: RDSDBInstancePooledMasterUserSecretKeyKeyOptionaldee1a168
            - Ref: AWS::NoValue
          Version: "2012-10-17"
        PolicyName: cairn-grants
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: IAMRole
      - Key: cairn.dev/name
        Value: pooled-proxy
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::IAM::Role
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn RDSDBProxy shop/pooled
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Fn::GetAtt:
      - Main
      - DBProxyArn
  DbProxyName:
    Value:
      Ref: Main
  DbProxyResourceId:
    Value:
      Fn::Select:
      - 6
      - Fn::Split:
        - ':'
        - Fn::GetAtt:
          - Main
          - DBProxyArn
  EndpointAddress:
    Value:
      Fn::GetAtt:
      - Main
      - Endpoint
  EndpointPort:
    Value: "5432"
  Id:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  EC2SecurityGroupPooledGroupId5c6c56c2:
    Type: String
  IAMRolePooledProxyArn182288cc:
    Type: String
  RDSDBInstancePooledMasterUserSecretArn9027a204:
    Type: String
  SplitConfigMapPooledNetworkSubnets55a20aad:
    Type: CommaDelimitedList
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
      Auth:
      - AuthScheme: SECRETS
        IAMAuth: REQUIRED
        SecretArn:
          Ref: RDSDBInstancePooledMasterUserSecretArn9027a204
      DBProxyName: shop-pooled
      EngineFamily: POSTGRESQL
      RequireTLS: true
      RoleArn:
        Ref: IAMRolePooledProxyArn182288cc
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: RDSDBProxy
      - Key: cairn.dev/name
        Value: pooled
      - Key: cairn.dev/namespace
        Value: shop
      VpcSecurityGroupIds:
      - Ref: EC2SecurityGroupPooledGroupId5c6c56c2
      VpcSubnetIds:
        Ref: SplitConfigMapPooledNetworkSubnets55a20aad
    Type: AWS::RDS::DBProxy
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn RDSDBProxyTargetGroup shop/pooled
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Arn:
    Value:
      Ref: Main
  Id:
    Value:
      Ref: Main
  TargetGroupArn:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  RDSDBInstancePooledId8886b720:
    Type: String
  RDSDBProxyPooledDbProxyName13c83553:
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
      DBInstanceIdentifiers:
      - Ref: RDSDBInstancePooledId8886b720
      DBProxyName:
        Ref: RDSDBProxyPooledDbProxyName13c83553
      TargetGroupName: default
    Type: AWS::RDS::DBProxyTargetGroup
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn IAMRole shop/pooled-client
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
  RDSDBProxyPooledAccountId65c77bed:
    Type: String
  RDSDBProxyPooledDbProxyResourceId3fff48f3:
    Type: String
  RDSDBProxyPooledRegionee2cab22:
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
              oidc.example.com/cluster:sub: system:serviceaccount:shop:pooled-client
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
            - rds-db:connect
            Effect: Allow
            Resource:
            - Fn::Join:
              - ""
              - - 'arn:'
                - Ref: AWS::Partition
                - ':rds-db:'
                - Ref: RDSDBProxyPooledRegionee2cab22
                - ':'
                - Ref: RDSDBProxyPooledAccountId65c77bed
                - ':dbuser:'
                - Ref: RDSDBProxyPooledDbProxyResourceId3fff48f3
                - /shop
          Version: "2012-10-17"
        PolicyName: cairn-grants
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: IAMRole
      - Key: cairn.dev/name
        Value: pooled-client
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::IAM::Role
    UpdateReplacePolicy: Delete
