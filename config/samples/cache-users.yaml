# A Valkey cache with two users. One has a password, which pods read from the Secret "sessions". One logs in with IAM.
---
# Replace these values with your own.
apiVersion: v1
kind: ConfigMap
metadata: {name: sessions-network}
data:
  securityGroup: sg-0123456789abcdef0
  subnets: subnet-0123456789abcdef0,subnet-0123456789abcdef1
---
apiVersion: secretsmanager.cairn.dev/v1alpha1
kind: SecretsManagerSecret
metadata: {name: sessions}
spec:
  properties:
    name: samples/sessions
    generateSecretString: {passwordLength: 32, excludePunctuation: true}
---
apiVersion: elasticache.cairn.dev/v1alpha1
kind: ElastiCacheUser
metadata: {name: sessions-web}
spec:
  properties:
    userId: $(cairn:namespace)-web
    userName: web
    engine: valkey
    accessString: on ~session:* +@read +@write +@connection
    authenticationMode:
      type: password
      passwords:
        - $(secretsmanager:samples/sessions)
  dependsOn:
    - {kind: SecretsManagerSecret, name: sessions}
  outputs:
    secret: {name: sessions}
---
apiVersion: elasticache.cairn.dev/v1alpha1
kind: ElastiCacheUser
metadata: {name: sessions-report}
spec:
  properties:
    # IAM login needs these two to be equal.
    userId: $(cairn:namespace)-report
    userName: $(cairn:namespace)-report
    engine: valkey
    accessString: on ~session:* +@read +@connection
    authenticationMode: {type: iam}
---
apiVersion: elasticache.cairn.dev/v1alpha1
kind: ElastiCacheUserGroup
metadata: {name: sessions}
spec:
  properties:
    userGroupId: $(cairn:namespace)-sessions
    engine: valkey
    userIds:
      - $(ElastiCacheUser/sessions-web/userId)
      - $(ElastiCacheUser/sessions-report/userId)
---
apiVersion: elasticache.cairn.dev/v1alpha1
kind: ElastiCacheServerlessCache
metadata: {name: sessions}
spec:
  properties:
    serverlessCacheName: $(cairn:namespace)-sessions
    engine: valkey
    userGroupId: $(ElastiCacheUserGroup/sessions/userGroupId)
    subnetIds:
      - $(split:ConfigMap/sessions-network/subnets)
    securityGroupIds:
      - $(ConfigMap/sessions-network/securityGroup)
---
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: sessions-report}
spec:
  assumedBy: {serviceAccount: sessions-report}
  grants:
    - {kind: ElastiCacheUser, name: sessions-report, access: read}
    - {kind: ElastiCacheServerlessCache, name: sessions, access: read}
