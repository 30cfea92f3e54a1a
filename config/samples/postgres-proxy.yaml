# Postgres behind a connection pool. Pods reach it as the Service "pooled", and log in as shop with an IAM token.
---
# Replace these values with your own.
apiVersion: v1
kind: ConfigMap
metadata: {name: pooled-network}
data:
  vpc: vpc-0123456789abcdef0
  cidr: 10.0.0.0/16
  subnets: subnet-0123456789abcdef0,subnet-0123456789abcdef1
---
apiVersion: ec2.cairn.dev/v1alpha1
kind: EC2SecurityGroup
metadata: {name: pooled}
spec:
  properties:
    groupDescription: Lets the VPC reach the proxy, and the proxy the database.
    vpcId: $(ConfigMap/pooled-network/vpc)
    securityGroupIngress:
      - {ipProtocol: tcp, fromPort: 5432, toPort: 5432, cidrIp: $(ConfigMap/pooled-network/cidr)}
---
apiVersion: rds.cairn.dev/v1alpha1
kind: RDSDBSubnetGroup
metadata: {name: pooled}
spec:
  properties:
    dbSubnetGroupDescription: Private subnets.
    subnetIds:
      - $(split:ConfigMap/pooled-network/subnets)
---
apiVersion: rds.cairn.dev/v1alpha1
kind: RDSDBInstance
metadata: {name: pooled}
spec:
  properties:
    engine: postgres
    dbInstanceClass: db.t4g.micro
    allocatedStorage: "20"
    storageEncrypted: true
    publiclyAccessible: false
    backupRetentionPeriod: 7
    masterUsername: shop
    manageMasterUserPassword: true
    dbSubnetGroupName: $(RDSDBSubnetGroup/pooled/id)
    vpcSecurityGroups:
      - $(EC2SecurityGroup/pooled/groupId)
---
# The proxy reads the database's password as this role.
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: pooled-proxy}
spec:
  assumedBy:
    services: [rds.amazonaws.com]
  grants:
    - {kind: RDSDBInstance, name: pooled, access: read}
---
apiVersion: rds.cairn.dev/v1alpha1
kind: RDSDBProxy
metadata: {name: pooled}
spec:
  properties:
    dbProxyName: $(cairn:namespace)-pooled
    engineFamily: POSTGRESQL
    requireTLS: true
    roleArn: $(IAMRole/pooled-proxy/arn)
    auth:
      - {authScheme: SECRETS, iamAuth: REQUIRED, secretArn: $(RDSDBInstance/pooled/masterUserSecretArn)}
    vpcSubnetIds:
      - $(split:ConfigMap/pooled-network/subnets)
    vpcSecurityGroupIds:
      - $(EC2SecurityGroup/pooled/groupId)
  outputs:
    # Sign the token for ENDPOINT_ADDRESS, in the ConfigMap "pooled-rdsdbproxy". The certificate has that name too.
    service: {name: pooled}
---
apiVersion: rds.cairn.dev/v1alpha1
kind: RDSDBProxyTargetGroup
metadata: {name: pooled}
spec:
  properties:
    dbProxyName: $(RDSDBProxy/pooled/dbProxyName)
    targetGroupName: default
    dbInstanceIdentifiers:
      - $(RDSDBInstance/pooled/id)
---
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: pooled-client}
spec:
  assumedBy: {serviceAccount: pooled-client}
  grants:
    - {kind: RDSDBProxy, name: pooled, access: readWrite, dbUser: shop}
