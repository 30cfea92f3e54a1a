# Keeps S3's Block Public Access on for every bucket and access point. With it on, S3 itself refuses a public policy.
# It cannot see the templates of Stacks and Blueprints, a bucket's settings in AWS, or a policy that names another AWS account.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cairn-no-public-buckets
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [s3.cairn.dev, s3express.cairn.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [s3buckets, s3accesspoints, s3multiregionaccesspoints, s3expressaccesspoints]
  matchConditions:
    # An object that is older than this policy can still be retained or deleted.
    - name: properties-change
      expression: >-
        oldObject == null ||
        ['properties', 'overrides', 'adopt'].exists(field, dyn(object).?spec[?field] != dyn(oldObject).?spec[?field])
  variables:
    - name: properties
      expression: dyn(object).?spec.?properties.orValue({})
    - name: overrides
      expression: dyn(object).?spec.?overrides.orValue({})
  validations:
    # A new bucket blocks everything, but once the property is given, a setting that it omits is off.
    - message: leave out publicAccessBlockConfiguration, or set all four of its settings to true
      expression: >-
        !has(variables.properties.publicAccessBlockConfiguration) ||
        ['blockPublicAcls', 'blockPublicPolicy', 'ignorePublicAcls', 'restrictPublicBuckets']
          .all(setting, variables.properties.publicAccessBlockConfiguration[?setting].orValue(false) == true)
    # Only a new bucket is sure to have AWS's default.
    - message: publicAccessBlockConfiguration is needed with spec.adopt, and cannot be removed once it is set
      expression: >-
        has(variables.properties.publicAccessBlockConfiguration) ||
        !dyn(object).?spec.?adopt.hasValue() && (oldObject == null ||
          !dyn(oldObject).?spec.?properties.?publicAccessBlockConfiguration.hasValue() &&
          !dyn(oldObject).?spec.?overrides.?PublicAccessBlockConfiguration.hasValue())
    - message: set publicAccessBlockConfiguration in spec.properties, not in spec.overrides
      expression: variables.overrides.all(key, key.lowerAscii() != 'publicaccessblockconfiguration')
    - message: accessControl must be Private, BucketOwnerRead, BucketOwnerFullControl or LogDeliveryWrite
      expression: >-
        [variables.properties, variables.overrides].all(fields, fields.all(key, key.lowerAscii() != 'accesscontrol' ||
          fields[key] in ['Private', 'BucketOwnerRead', 'BucketOwnerFullControl', 'LogDeliveryWrite']))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cairn-no-public-buckets
spec:
  policyName: cairn-no-public-buckets
  validationActions: [Deny]
