---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn SecretsManagerSecret shop/api-token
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
  SecretArn:
    Value:
      Ref: Main
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
Resources:
  Main:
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
      GenerateSecretString:
        ExcludePunctuation: true
        PasswordLength: 43
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: SecretsManagerSecret
      - Key: cairn.dev/name
        Value: api-token
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::SecretsManager::Secret
    UpdateReplacePolicy: Retain
---
AWSTemplateFormatVersion: "2010-09-09"
Conditions:
  HasSecretsManagerSecretApiTokenEncryptionKeyAliasOptional51bcd436:
    Fn::Not:
    - Fn::Equals:
      - Ref: SecretsManagerSecretApiTokenEncryptionKeyAliasOptional51bcd436
      - ""
  HasSecretsManagerSecretApiTokenEncryptionKeyKeyOptionald06df058:
    Fn::Not:
    - Fn::Equals:
      - Ref: SecretsManagerSecretApiTokenEncryptionKeyKeyOptionald06df058
      - ""
Description: Cairn IAMRole shop/rotate-api-token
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
  SecretsManagerSecretApiTokenArn1182d7e5:
    Type: String
  SecretsManagerSecretApiTokenEncryptionKeyAliasOptional51bcd436:
    Type: String
  SecretsManagerSecretApiTokenEncryptionKeyKeyOptionald06df058:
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
            - lambda.amazonaws.com
        Version: "2012-10-17"
      ManagedPolicyArns:
      - Fn::Join:
        - ""
        - - 'arn:'
          - Ref: AWS::Partition
          - :iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
      Path: /cairn/
      PermissionsBoundary: arn:aws:iam::123456789012:policy/cairn-boundary
      Policies:
      - PolicyDocument:
          Statement:
          - Action:
            - secretsmanager:DescribeSecret
            - secretsmanager:PutSecretValue
            - secretsmanager:UpdateSecretVersionStage
            Effect: Allow
            Resource:
            - Ref: SecretsManagerSecretApiTokenArn1182d7e5
          - Fn::If:
            - HasSecretsManagerSecretApiTokenEncryptionKeyAliasOptional51bcd436
            - Action:
              - kms:Decrypt
              - kms:GenerateDataKey
              Condition:
                ForAnyValue:StringEquals:
                  kms:ResourceAliases:
                    Ref: SecretsManagerSecretApiTokenEncryptionKeyAliasOptional51bcd436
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
            - HasSecretsManagerSecretApiTokenEncryptionKeyKeyOptionald06df058
            - Action:
              - kms:Decrypt
              - kms:GenerateDataKey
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
                  - Ref: SecretsManagerSecretApiTokenEncryptionKeyKeyOptionald06df058
            - Ref: AWS::NoValue
          Version: "2012-10-17"
        PolicyName: cairn-grants
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: IAMRole
      - Key: cairn.dev/name
        Value: rotate-api-token
      - Key: cairn.dev/namespace
        Value: shop
    Type: AWS::IAM::Role
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn LambdaFunction shop/rotate-api-token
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
  FunctionName:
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
  IAMRoleRotateApiTokenArn70073930:
    Type: String
  SecretsManagerSecretApiTokenArnPlannedf185081d:
    Type: String
Resources:
  AllowSecretsManagerSecretApiToken25072adf:
    Properties:
      Action: lambda:InvokeFunction
      FunctionName:
        Ref: Main
      Principal: secretsmanager.amazonaws.com
      SourceArn:
        Ref: SecretsManagerSecretApiTokenArnPlannedf185081d
    Type: AWS::Lambda::Permission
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
      Code:
        ZipFile: |
          import secrets
          import boto3

          manager = boto3.client("secretsmanager")

          # No other system has to learn the token, so setSecret and testSecret do nothing.
          def handler(event, context):
              arn, version = event["SecretId"], event["ClientRequestToken"]
              if event["Step"] == "createSecret":
                  try:
                      manager.put_secret_value(SecretId=arn, ClientRequestToken=version,
                                               SecretString=secrets.token_urlsafe(32), VersionStages=["AWSPENDING"])
                  except manager.exceptions.ResourceExistsException:
                      pass  # An earlier try wrote this version.
              elif event["Step"] == "finishSecret":
                  stages = manager.describe_secret(SecretId=arn)["VersionIdsToStages"]
                  current = next(v for v in stages if "AWSCURRENT" in stages[v])
                  if current != version:
                      manager.update_secret_version_stage(SecretId=arn, VersionStage="AWSCURRENT",
                                                          MoveToVersionId=version, RemoveFromVersionId=current)
      Handler: index.handler
      Role:
        Ref: IAMRoleRotateApiTokenArn70073930
      Runtime: python3.13
      Tags:
      - Key: cairn.dev/cluster
        Value: demo
      - Key: cairn.dev/kind
        Value: LambdaFunction
      - Key: cairn.dev/name
        Value: rotate-api-token
      - Key: cairn.dev/namespace
        Value: shop
      Timeout: 30
    Type: AWS::Lambda::Function
    UpdateReplacePolicy: Delete
---
AWSTemplateFormatVersion: "2010-09-09"
Description: Cairn SecretsManagerRotationSchedule shop/api-token
Metadata:
  Cairn:
    DeletionPolicyOf:
    - Main
Outputs:
  Id:
    Value:
      Ref: Main
  SecretId:
    Value:
      Ref: SecretsManagerSecretApiTokenArn1182d7e5
Parameters:
  CairnFingerprint:
    Type: String
  CairnRecord:
    Type: String
  CairnReplaceFingerprint:
    Type: String
  LambdaFunctionRotateApiTokenArn664cdcc2:
    Type: String
  SecretsManagerSecretApiTokenArn1182d7e5:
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
      RotationLambdaARN:
        Ref: LambdaFunctionRotateApiTokenArn664cdcc2
      RotationRules:
        AutomaticallyAfterDays: 30
      SecretId:
        Ref: SecretsManagerSecretApiTokenArn1182d7e5
    Type: AWS::SecretsManager::RotationSchedule
    UpdateReplacePolicy: Delete
