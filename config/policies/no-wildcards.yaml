# Refuses IAM and resource policies that allow every action of a service, every resource of a type, or every principal.
# Patterns that name something pass, such as s3:Get* and arn:aws:s3:::logs-*. So does a key policy's statement for an account's root.
# Deny statements are not checked, nor is what `grants` and `allowFrom` write, which Cairn keeps narrow.
# A value from a ConfigMap, a Secret or AWS cannot be seen at admission, so it is refused wherever it could be the wildcard.
# It cannot see the templates of Stacks and Blueprints or what their outputs hold, nor how much a pattern or a named policy covers.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cairn-no-wildcards
spec:
  failurePolicy: Fail
  matchConstraints:
    # The services whose policies give access. Those of VPC endpoints and sessions only take it away.
    resourceRules:
      - apiGroups: [
          acmpca.cairn.dev, aiops.cairn.dev, apigateway.cairn.dev, apiportal.cairn.dev, aps.cairn.dev, backup.cairn.dev,
          bedrock.cairn.dev, bedrockagentcore.cairn.dev, cloudtrail.cairn.dev, codeartifact.cairn.dev, comprehend.cairn.dev,
          dsql.cairn.dev, dynamodb.cairn.dev, ecr.cairn.dev, efs.cairn.dev, elasticsearch.cairn.dev, events.cairn.dev,
          eventschemas.cairn.dev, eventsv2.cairn.dev, fsx.cairn.dev, iam.cairn.dev, iot.cairn.dev, kinesis.cairn.dev,
          kms.cairn.dev, lambda.cairn.dev, lex.cairn.dev, logs.cairn.dev, mediapackagev2.cairn.dev, mediastore.cairn.dev,
          mediatailor.cairn.dev, msk.cairn.dev, oam.cairn.dev, omics.cairn.dev, opensearchservice.cairn.dev, osis.cairn.dev,
          paymentcryptography.cairn.dev, redshift.cairn.dev, redshiftserverless.cairn.dev, rum.cairn.dev, s3.cairn.dev,
          s3express.cairn.dev, s3files.cairn.dev, s3objectlambda.cairn.dev, s3outposts.cairn.dev, s3tables.cairn.dev,
          s3vectors.cairn.dev, sagemaker.cairn.dev, secretsmanager.cairn.dev, signer.cairn.dev, smsvoice.cairn.dev,
          sns.cairn.dev, sqs.cairn.dev, ssm.cairn.dev, sso.cairn.dev, vpclattice.cairn.dev, xray.cairn.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: ["*"]
  matchConditions:
    # An object that is older than this policy can still be retained or deleted.
    - name: properties-change
      expression: >-
        oldObject == null ||
        object.?spec.?properties != oldObject.?spec.?properties ||
        object.?spec.?overrides != oldObject.?spec.?overrides
    # Its policyDocument is not in IAM's language.
    - name: not-a-log-account-policy
      expression: request.kind.kind != 'LogsAccountPolicy'
  variables:
    # These may have the Resource "*", since AWS takes nothing narrower. Add those that you need.
    - name: actionsWithoutResource
      expression: >-
        ['cloudwatch:putmetricdata', 'ecr:getauthorizationtoken', 'sts:getcalleridentity', 'xray:puttracesegments',
         'xray:puttelemetryrecords']
    # The properties that hold a policy, or something that holds one, in lower case.
    - name: policyKeys
      expression: >-
        ['accesspointpolicy', 'accesspolicies', 'accesspolicy', 'assumerolepolicydocument', 'deliverydestinationpolicy',
         'destinationpolicy', 'filesystempolicy', 'inlinepolicy', 'investigationgrouppolicy', 'keypolicy', 'modelpackagegrouppolicy',
         'modelpolicy', 'namespaceresourcepolicy', 'permissionspolicydocument', 'policy', 'policydocument', 'policytext',
         'repositorypolicy', 'repositorypolicytext', 'resourcepolicy', 'resourcepolicydocument', 's3accesspolicy']
    - name: service
      expression: request.resource.group.split('.')[0]
    - name: properties
      expression: object.?spec.?properties.orValue({})
    - name: overrides
      expression: object.?spec.?overrides.orValue({})
    # Each field as [its name in lower case, its value].
    - name: fields
      expression: >-
        variables.properties.map(key, [dyn(key.lowerAscii()), variables.properties[key]]) +
        variables.overrides.map(key, [dyn(key.lowerAscii()), variables.overrides[key]])
    - name: replicas
      expression: >-
        variables.service != 'dynamodb' ? [] : variables.properties.?replicas.orValue([]) + variables.overrides.?Replicas.orValue([])
    # What else may have a policy among its fields.
    - name: parts
      expression: >-
        variables.fields.filter(field, field[0] in ['streamspecification', 's3accesspoint']).map(field, field[1]) +
        variables.replicas +
        variables.replicas.map(replica, replica.?replicaStreamSpecification.orValue({})) +
        variables.replicas.map(replica, replica.?ReplicaStreamSpecification.orValue({}))
    - name: holders
      expression: >-
        variables.fields.filter(field, field[1] != null && field[0] in variables.policyKeys).map(field, field[1]) +
        (variables.service != 'iam' ? [] : variables.properties.?policies.orValue([]) + variables.overrides.?Policies.orValue([])) +
        variables.parts.filter(part, has(part.resourcePolicy)).map(part, part.resourcePolicy) +
        variables.parts.filter(part, has(part.ResourcePolicy)).map(part, part.ResourcePolicy) +
        variables.parts.filter(part, has(part.policy)).map(part, part.policy) +
        variables.parts.filter(part, has(part.Policy)).map(part, part.Policy)
    # An EventsEventBusPolicy has one bare statement. In overrides that would be merged into another, so it counts as no list.
    - name: documents
      expression: >-
        variables.holders.map(holder,
          type(holder) == map && !has(holder.Statement) && holder.exists_one(key, key.lowerAscii() in variables.policyKeys)
            ? holder[holder.filter(key, key.lowerAscii() in variables.policyKeys)[0]] : holder) +
        (variables.service != 'events' ? [] :
          (has(variables.properties.statement) ? [dyn({'Statement': [variables.properties.statement]})] : []) +
          (has(variables.overrides.Statement) ? [dyn({})] : []))
    # For each document that can be read, its statements that are not denials.
    - name: allows
      expression: >-
        variables.documents
          .filter(document, type(document) == map && has(document.Statement) && type(document.Statement) == list &&
            document.all(key, key in ['Version', 'Id', 'Statement']) && document.Statement.all(s, type(s) == map))
          .map(document, document.Statement.filter(s, s.?Effect.orValue('') != 'Deny'))
    - name: texts
      expression: variables.documents.filter(document, type(document) == string)

    # The rest are regular expressions.
    - name: partition
      expression: r'arn:(aws[a-z-]*|\$\(aws:partition\))'
    - name: place
      expression: r'([\w*?-]|\$\(aws:\w+\))*'
    - name: arnReference
      expression: r'\$\(([\w.-]+/){2,3}(arn|\w+Arn)\)'
    # References whose values cannot be a wildcard.
    - name: nameReference
      expression: r'\$\(((aws|cairn):[\w.]+|([\w.-]+/){2,3}(bucket|queue|topic|table|function|role)Name)\)'
    - name: unseen
      expression: r'\$\((ConfigMap|Secret)/'
    - name: withoutWildcard
      expression: "'^([^$*?]|' + variables.arnReference + '|' + variables.nameReference + ')+$'"
    # An ARN that comes to a name before any wildcard. In most services the name follows a type, as in table/ or secret:.
    - name: namedResource
      expression: >-
        '^(' + variables.arnReference + '|' + variables.partition + ':(' +
          '[a-z0-9-]+:' + variables.place + ':' + variables.place + ':[^*?$]+$|(' +
            's3:::|' +
            '(sqs|sns|codecommit|codepipeline|execute-api):' + variables.place + ':' + variables.place + ':|' +
            '[a-z0-9-]+:' + variables.place + ':' + variables.place + r':/?[\w-]+[:/]+' +
          r')(\w|\$\{[\w:/-]+\}|' + variables.nameReference + ')))'
    # Only the account may come from a ConfigMap: IAM takes no wildcard inside a principal's ARN.
    - name: accountFromConfigMap
      expression: "'^' + variables.partition + r':iam::\\$\\(ConfigMap/[\\w./-]+\\):root$'"
    - name: accountRoot
      expression: >-
        '^(' + variables.partition + r':iam::(\d{12}|\$\(aws:accountId\)):root|\d{12}|\$\(aws:accountId\))$'
    - name: managedPolicy
      expression: >-
        '^(' + variables.arnReference + r'|\$\(([\w-]+/)?IAMManagedPolicy/[\w.-]+/\w+\)|' + variables.partition + ':iam::(' +
          r'aws:policy/[\w+=,.@/-]+|(\d{12}|\$\(aws:accountId\)):policy/([\w+=,.@/-]|' + variables.nameReference + ')+))$'
  validations:
    - message: in spec.overrides, spell Policies and Replicas as AWS does
      expression: variables.overrides.all(key, key in ['Policies', 'Replicas'] || !(key.lowerAscii() in ['policies', 'replicas']))
    - message: >-
        write each policy document as YAML, with a list as its Statement. As text, it may hold no wildcard, backslash or Not...,
        and no reference but to an ARN
      expression: >-
        size(variables.allows) + size(variables.texts) == size(variables.documents) &&
        variables.texts.all(text, text.matches(variables.withoutWildcard) && !text.matches(variables.unseen) &&
          !text.matches(r'(?i)\\|Not(Action|Resource|Principal)|\$\([^"]*"\s*:'))
    - message: 'name each Action: "*", "service:*", a pattern that names no verb, NotAction and references are refused'
      expression: >-
        variables.allows.all(statements, statements.all(s, has(s.Action) && !has(s.NotAction) &&
          (type(s.Action) == list ? s.Action : [s.Action]).all(action, action.matches(r'^[\w-]+:[A-Za-z]{3}[\w*]*$') ||
            action == 'kms:*' && variables.service == 'kms' && has(s.Principal) && type(s.Principal) == map &&
            s.Principal.all(kind, (type(s.Principal[kind]) == list ? s.Principal[kind] : [s.Principal[kind]])
              .all(principal, principal.matches(variables.accountRoot)))))) &&
        variables.fields.all(field, !(variables.service in ['lambda', 'events']) || field[0] != 'action' ||
          field[1].matches(r'^[\w-]+:[A-Za-z]{3}[\w*]*$'))
    # A resource's own policy, such as a key's, reaches no further than that resource, whatever its Resource says.
    - message: 'give each Resource as $(Kind/name/arn), or an ARN with a name before any wildcard: "*" and NotResource are refused'
      expression: >-
        variables.allows.all(statements, statements.all(s, !has(s.NotResource) && (!has(s.Resource) ||
          has(s.Principal) && !(variables.service in ['iam', 'logs', 's3', 'sns', 'sqs', 'sso']) ||
          has(s.Action) && (type(s.Action) == list ? s.Action : [s.Action])
            .all(action, action.lowerAscii() in variables.actionsWithoutResource) ||
          (type(s.Resource) == list ? s.Resource : [s.Resource]).all(resource,
            resource.matches(variables.namedResource) && !resource.matches(variables.unseen)))))
    - message: 'name each Principal: "*" and NotPrincipal are refused'
      expression: >-
        variables.allows.all(statements, statements.all(s, !has(s.NotPrincipal) && (!has(s.Principal) ||
          type(s.Principal) == map && s.Principal.all(kind,
            (type(s.Principal[kind]) == list ? s.Principal[kind] : [s.Principal[kind]]).all(principal,
              type(principal) == int || principal.matches(variables.accountFromConfigMap) ||
              principal.matches(variables.withoutWildcard) && !principal.matches(variables.unseen)))))) &&
        variables.fields.all(field, field[0] != 'principal' || field[1].matches(variables.accountFromConfigMap) ||
          field[1].matches(variables.withoutWildcard) && !field[1].matches(variables.unseen))
    - message: a statement may have only Sid, Effect, Action, Resource, Principal and Condition, spelt so
      expression: >-
        variables.allows.all(statements, statements.all(s,
          s.all(key, key in ['Sid', 'Effect', 'Action', 'Resource', 'Principal', 'Condition'])))
    - message: >-
        write out each managed policy's ARN. AWS's administrator, power user, job function, read-all and full access policies
        are refused; use grants
      expression: >-
        variables.fields.all(field, !(field[0] in ['managedpolicyarns', 'managedpolicies']) || field[1] == null ||
          field[1].all(arn, arn.matches(variables.managedPolicy) && !arn.matches(variables.unseen) &&
            !arn.matches('(?i):aws:policy/(ReadOnlyAccess|.*(Admin|PowerUser|job-function|FullAccess|ReadWrite))')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cairn-no-wildcards
spec:
  policyName: cairn-no-wildcards
  validationActions: [Deny]
