# A token that a function replaces every 30 days. Pods read VALUE from the Secret "api-token", which follows it.
---
apiVersion: secretsmanager.cairn.dev/v1alpha1
kind: SecretsManagerSecret
metadata: {name: api-token}
spec:
  properties:
    generateSecretString: {passwordLength: 43, excludePunctuation: true}
  outputs:
    secret: {name: api-token}
---
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: rotate-api-token}
spec:
  assumedBy:
    services: [lambda.amazonaws.com]
  grants:
    - {kind: SecretsManagerSecret, name: api-token, access: write}
  properties:
    managedPolicyArns:
      - arn:$(aws:partition):iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
---
apiVersion: lambda.cairn.dev/v1alpha1
kind: LambdaFunction
metadata: {name: rotate-api-token}
spec:
  allowFrom:
    - {kind: SecretsManagerSecret, name: api-token}
  properties:
    role: $(IAMRole/rotate-api-token/arn)
    runtime: python3.13
    handler: index.handler
    timeout: 30
    code:
      zipFile: |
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
---
# hostedRotationLambda needs a Transform, so it works only in a Stack or a Blueprint.
apiVersion: secretsmanager.cairn.dev/v1alpha1
kind: SecretsManagerRotationSchedule
metadata: {name: api-token}
spec:
  properties:
    secretId: $(SecretsManagerSecret/api-token/arn)
    rotationLambdaARN: $(LambdaFunction/rotate-api-token/arn)
    rotationRules: {automaticallyAfterDays: 30}
