---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: resources.cairn.dev
spec:
  group: cairn.dev
  names:
    kind: Resource
    listKind: ResourceList
    plural: resources
    singular: resource
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Resource is an object of any kind that becomes a stack: a kind
          from the catalog, a Blueprint''s kind, or Stack.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What should exist in AWS.
            properties:
              account:
                description: The Account to use. Defaults to the namespace's cairn.dev/account
                  annotation, then to "default". Fixed once the stack exists.
                type: string
              adopt:
                description: Takes over something that already exists in AWS. The
                  Account must allow it.
                maxProperties: 1
                minProperties: 1
                properties:
                  identifier:
                    additionalProperties:
                      type: string
                    description: 'The primary identifier of a resource to import,
                      such as {bucketName: assets}.'
                    type: object
                  stack:
                    description: The name of a stack that Cairn made for the same
                      namespace, kind and name under another cluster name.
                    pattern: ^[a-zA-Z][-a-zA-Z0-9]{0,127}$
                    type: string
                type: object
              allowFrom:
                description: Sources that may deliver to this resource. Cairn writes
                  the resource's policy.
                items:
                  description: Source is something that may deliver to a queue, topic
                    or function, or use a key.
                  minProperties: 1
                  properties:
                    arn:
                      description: The source's ARN, in place of name. It may be a
                        reference.
                      type: string
                    kind:
                      description: The kind of the source, such as SNSTopic.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    namespace:
                      description: The object's namespace, if it is not this one.
                        That object's sharedWith must name this namespace.
                      type: string
                    service:
                      description: A service principal, such as events.amazonaws.com.
                        Alone, it allows that service in this AWS account.
                      type: string
                  type: object
                maxItems: 100
                type: array
              approval:
                description: Which updates wait for the annotation cairn.dev/approve.
                  Defaults to OnReplace, except on kinds that are replaced by design.
                enum:
                - OnReplace
                - Always
                - Never
                type: string
              assumedBy:
                description: Who may assume the role. Cairn writes the trust policy.
                minProperties: 1
                properties:
                  createServiceAccount:
                    description: |-
                      False leaves creating the ServiceAccount to you, and Cairn annotates it when it appears. The default is true.
                      On EKS, a pod that is created before the role works and the annotation is there never gets the role.
                    type: boolean
                  serviceAccount:
                    description: A ServiceAccount in the role's namespace. Cairn creates
                      it, or annotates the one that is there.
                    type: string
                  services:
                    description: AWS service principals, such as lambda.amazonaws.com.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                type: object
              deletionPolicy:
                description: What deleting this object does in AWS. A resource that
                  holds data defaults to Snapshot where its type has snapshots and
                  to Retain otherwise. A queue and everything else default to Delete.
                  Purge, where the Account allows it, also deletes the contents, and
                  what an update replaces.
                enum:
                - Delete
                - Retain
                - Snapshot
                - Purge
                type: string
              dependsOn:
                description: Objects that must be Ready before this one is deployed,
                  and that outlive it. For an order that no reference implies.
                items:
                  description: ObjectReference names another Cairn object.
                  properties:
                    kind:
                      description: The object's kind, such as SQSQueue.
                      minLength: 1
                      type: string
                    name:
                      description: The object's name.
                      minLength: 1
                      type: string
                    namespace:
                      description: The object's namespace, if it is not this one.
                        That object's sharedWith must name this namespace.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 100
                type: array
              drift:
                description: What to do about changes made outside Cairn. Defaults
                  to Report.
                enum:
                - Report
                - Revert
                - Ignore
                type: string
              grants:
                description: Least-privilege access to other objects' resources.
                items:
                  description: Grant gives access to one resource.
                  properties:
                    access:
                      description: The level of access. For a queue, read consumes
                        and write sends. For a function, write invokes.
                      enum:
                      - read
                      - write
                      - readWrite
                      type: string
                    arn:
                      description: The resource's ARN, in place of name. It may be
                        a reference.
                      type: string
                    dbUser:
                      description: 'For a database: the user to log in as with IAM
                        authentication. Without it, the grant reads the database''s
                        managed secret.'
                      type: string
                    kafka:
                      description: 'For an MSK cluster or topic: which topics, consumer
                        groups and transactional IDs.'
                      properties:
                        consumerGroups:
                          description: The groups that a reader may join. The default
                            is all on a cluster that is named in this namespace, and
                            otherwise NAMESPACE.*.
                          items:
                            type: string
                          maxItems: 50
                          minItems: 1
                          type: array
                        topics:
                          description: The topics. The default is all of the cluster's.
                          items:
                            type: string
                          maxItems: 50
                          minItems: 1
                          type: array
                        transactionalIds:
                          description: The transactional IDs that a writer may use.
                            The default is as for consumerGroups.
                          items:
                            type: string
                          maxItems: 50
                          minItems: 1
                          type: array
                      type: object
                    kind:
                      description: The kind of the resource, such as S3Bucket, or
                        that of a Blueprint with spec.access.
                      minLength: 1
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    namespace:
                      description: The object's namespace, if it is not this one.
                        That object's sharedWith must name this namespace.
                      type: string
                  required:
                  - access
                  - kind
                  type: object
                maxItems: 100
                type: array
              kustomize:
                description: How Kustomize has renamed what this object refers to
                  and publishes. Cairn's Kustomize component fills it in.
                properties:
                  configMaps:
                    description: The same for the ConfigMaps from configMapGenerator.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 100
                    type: array
                  outside:
                    description: What is not part of the build and so keeps its name,
                      each as Kind/name, such as ConfigMap/network.
                    items:
                      maxLength: 320
                      pattern: ^[A-Z][A-Za-z0-9]*/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    maxItems: 100
                    type: array
                  prefix:
                    description: Goes before each name in this namespace that the
                      spec refers to or publishes. The component sets it from namePrefix.
                    maxLength: 63
                    pattern: ^([a-z0-9][-a-z0-9.]*)?$
                    type: string
                  secrets:
                    description: The Secrets from secretGenerator that the spec refers
                      to. Kustomize adds their hashes here.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 100
                    type: array
                  suffix:
                    description: Goes after each such name. The component sets it
                      from nameSuffix.
                    maxLength: 63
                    pattern: ^([-a-z0-9.]*[a-z0-9])?$
                    type: string
                type: object
              movedFrom:
                description: The object that this one was before a rename or a move.
                  This one takes over its stack once it is deleted.
                minProperties: 1
                properties:
                  name:
                    description: Its name, if that was another.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Its namespace, if that was another. Its annotation
                      cairn.dev/move-to must name this namespace.
                    maxLength: 63
                    type: string
                type: object
              observe:
                description: 'Makes the object read-only: it publishes the outputs
                  of something made elsewhere. The Account must allow it. It cannot
                  be added or removed later.'
                maxProperties: 1
                minProperties: 1
                properties:
                  identifier:
                    additionalProperties:
                      type: string
                    description: 'The resource''s primary identifier, such as {vpcId:
                      vpc-0abc}. Values may hold references.'
                    maxProperties: 10
                    minProperties: 1
                    type: object
                  stack:
                    description: The name of a stack that was made elsewhere.
                    pattern: ^[a-zA-Z][-a-zA-Z0-9]{0,127}$
                    type: string
                  tags:
                    additionalProperties:
                      type: string
                    description: Tags that exactly one resource of the kind has. Values
                      may hold references. The match is kept while it exists.
                    maxProperties: 10
                    minProperties: 1
                    type: object
                type: object
              outputs:
                description: Which outputs to publish, and where.
                properties:
                  configMap:
                    description: The ConfigMap that holds every output, with keys
                      in UPPER_SNAKE. On by default.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to put on it.
                        type: object
                      data:
                        additionalProperties:
                          type: string
                        description: More keys. Values may hold $(self/OUTPUT) and
                          other references.
                        type: object
                      disabled:
                        description: Write no ConfigMap.
                        type: boolean
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to put on it.
                        type: object
                      name:
                        description: Its name. Defaults to <name>-<kind in lower case>.
                        type: string
                    type: object
                  extra:
                    description: Attributes of the resource to publish beside the
                      default ones, such as dualStackDomainName.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  secret:
                    description: A Secret with the resource's credentials or secret
                      value. It follows rotation within 5 minutes.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to put on it.
                        type: object
                      data:
                        additionalProperties:
                          type: string
                        description: More keys. Values may hold $(self/OUTPUT) and
                          other references.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to put on it.
                        type: object
                      name:
                        description: Its name. Defaults to <name>-<kind in lower case>.
                        type: string
                    type: object
                  service:
                    description: An ExternalName Service for the resource's endpoint.
                    properties:
                      name:
                        description: Its name. Defaults to <name>-<kind in lower case>.
                        type: string
                    type: object
                type: object
              overrides:
                description: Raw CloudFormation properties, under AWS's own names,
                  merged last. For a field that is newer than Cairn's catalog.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              parameters:
                description: Values for the template's parameters, under the template's
                  own names. They may hold references.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              properties:
                description: The AWS type's properties. Any string may hold references
                  such as $(S3Bucket/assets/arn).
                type: object
                x-kubernetes-preserve-unknown-fields: true
              protect:
                description: Destroying the resource needs an approved plan, and so
                  does turning this off. Defaults to the Account's default if it holds
                  data.
                type: boolean
              region:
                description: The AWS region, one that the Account allows. Defaults
                  to the Account's. Fixed once the stack exists.
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              restore:
                description: Makes the database from the newest final snapshot that
                  this object left, if there is one. It changes no database that exists.
                enum:
                - FinalSnapshot
                type: string
              sharedWith:
                description: Namespaces whose objects may refer to this one. Patterns
                  such as pr-* work.
                items:
                  type: string
                maxItems: 100
                type: array
              suspend:
                description: Change nothing in AWS, and keep publishing outputs.
                type: boolean
              tags:
                additionalProperties:
                  type: string
                description: Tags for the stack and its resource. The Account's tags
                  and Cairn's own win.
                maxProperties: 46
                type: object
              template:
                description: 'A CloudFormation template in YAML or JSON, or one reference
                  to a key that holds it: $(ConfigMap/NAME/KEY).'
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: What Cairn last saw.
            properties:
              applied:
                description: What the stack was last found to run. Edits of the objects
                  that refer to this one wait until it is the latest.
                properties:
                  generation:
                    description: The object's generation then. It is left out once
                      a ConfigMap's value or the Blueprint's revision has changed.
                    format: int64
                    type: integer
                  referents:
                    description: A digest of the outputs of the objects that it depends
                      on.
                    type: string
                  settings:
                    description: A digest of the values from ConfigMaps, and of the
                      Blueprint's revision.
                    type: string
                type: object
              approvedSecrets:
                description: The secret values that this object's last approved plan
                  generated. Databases take them with no second approval.
                items:
                  description: StoredVersion is one version of a secret in AWS.
                  properties:
                    arn:
                      description: The secret's ARN.
                      type: string
                    version:
                      description: The version's ID.
                      type: string
                  required:
                  - arn
                  - version
                  type: object
                type: array
              blueprint:
                description: 'For an instance of a Blueprint: which revision it follows.'
                properties:
                  appliedRevision:
                    description: The last revision that AWS ran.
                    type: string
                  priorReason:
                    description: 'While it settles: the reason for which it was not
                      Ready before. A rollout does not blame that on the revision.'
                    type: string
                  revision:
                    description: The revision that the instance is rendered from.
                    type: string
                  settling:
                    description: True from when the instance takes another revision
                      until it is next Ready.
                    type: boolean
                required:
                - revision
                type: object
              conditions:
                description: Ready, Reconciling, Stalled and Drifted.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              drift:
                description: The state of drift detection.
                properties:
                  checkedAt:
                    description: When the last check ended.
                    format: date-time
                    type: string
                  detectionId:
                    description: The check under way.
                    type: string
                  requested:
                    description: True when a check has been asked for and has not
                      ended.
                    type: boolean
                  reverted:
                    description: True once the drift that was found has been reverted,
                      or that was tried.
                    type: boolean
                type: object
              failure:
                description: The last failure, and when Cairn tries again.
                properties:
                  attempts:
                    description: How many times in a row it has failed with these
                      inputs.
                    format: int32
                    type: integer
                  firstCause:
                    description: The cause of the failure that broke the stack, until
                      the stack is repaired.
                    type: string
                  inputs:
                    description: A digest of the inputs that failed.
                    type: string
                  message:
                    description: AWS's own cause, and what to do next.
                    type: string
                  operation:
                    description: The operation.
                    type: string
                  reason:
                    description: The reason that Ready shows for it.
                    type: string
                  retryAt:
                    description: When Cairn tries again, unless the inputs change
                      first.
                    format: date-time
                    type: string
                required:
                - attempts
                - inputs
                - message
                - operation
                - reason
                - retryAt
                type: object
              history:
                description: The last 10 operations, oldest first, without values.
                items:
                  description: PastOperation is an operation that has ended, with
                    its identical retries.
                  properties:
                    endedAt:
                      description: When Cairn last saw it end.
                      format: date-time
                      type: string
                    fields:
                      description: The first few fields that it changes.
                      items:
                        type: string
                      type: array
                    generation:
                      description: The generation that it was decided for.
                      format: int64
                      type: integer
                    moreFields:
                      description: How many fields that list leaves out.
                      format: int32
                      type: integer
                    plan:
                      description: 'The approval that it needed: the id of a plan.'
                      type: string
                    purpose:
                      description: That plan's purpose.
                      type: string
                    repeats:
                      description: How many more times it ended in the same way, while
                        Cairn tried again.
                      format: int32
                      type: integer
                    result:
                      description: Succeeded, Failed, Refused or Unknown.
                      type: string
                    startedAt:
                      description: When Cairn first decided on it.
                      format: date-time
                      type: string
                    type:
                      description: The operation.
                      type: string
                  required:
                  - endedAt
                  - result
                  - startedAt
                  - type
                  type: object
                type: array
              lastHandledReconcileAt:
                description: The last value of the annotation cairn.dev/reconcile-at
                  that was acted on.
                type: string
              leftBehind:
                description: The latest resources that left the stack and still exist
                  in AWS. Cairn no longer manages them.
                items:
                  description: LeftResource is a resource that has left its stack
                    and still exists in AWS, itself or as a snapshot.
                  properties:
                    id:
                      description: Its id in AWS.
                      type: string
                    reason:
                      description: Why it is left.
                      type: string
                    type:
                      description: Its AWS type.
                      type: string
                  required:
                  - id
                  - reason
                  - type
                  type: object
                type: array
              observed:
                description: What spec.observe has found. Such an object has no stack.
                properties:
                  accountId:
                    description: The AWS account that it was found in.
                    type: string
                  identifier:
                    description: The resource's primary identifier, with | between
                      its parts, or the stack's name.
                    type: string
                  madeBy:
                    description: The objects of other namespaces that made it. Whatever
                      refers to this object needs their sharedWith too.
                    items:
                      description: ObjectReference names another Cairn object.
                      properties:
                        kind:
                          description: The object's kind, such as SQSQueue.
                          minLength: 1
                          type: string
                        name:
                          description: The object's name.
                          minLength: 1
                          type: string
                        namespace:
                          description: The object's namespace, if it is not this one.
                            That object's sharedWith must name this namespace.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  region:
                    description: The region that it was found in.
                    type: string
                  sought:
                    description: A digest of what was looked for, and where. A match
                      by tags is kept while this stays the same.
                    type: string
                type: object
              observedGeneration:
                default: -1
                description: The generation that the conditions describe.
                format: int64
                type: integer
              operation:
                description: The operation under way. It is saved before AWS is called,
                  so that a restart loses nothing.
                properties:
                  baseline:
                    description: A digest of the stack's state before the operation.
                    type: string
                  fields:
                    description: The first few fields that it changes.
                    items:
                      type: string
                    type: array
                  fingerprint:
                    description: The fingerprint being deployed.
                    type: string
                  generation:
                    description: The generation that it was decided for.
                    format: int64
                    type: integer
                  inputs:
                    description: A digest of the inputs that it was decided on.
                    type: string
                  leaves:
                    description: Resources that stay in AWS, outside the stack, if
                      it succeeds.
                    items:
                      description: LeftResource is a resource that has left its stack
                        and still exists in AWS, itself or as a snapshot.
                      properties:
                        id:
                          description: Its id in AWS.
                          type: string
                        reason:
                          description: Why it is left.
                          type: string
                        type:
                          description: Its AWS type.
                          type: string
                      required:
                      - id
                      - reason
                      - type
                      type: object
                    type: array
                  moreFields:
                    description: How many fields that list leaves out.
                    format: int32
                    type: integer
                  plan:
                    description: 'The approval that it needed: the id of a plan.'
                    type: string
                  purpose:
                    description: That plan's purpose.
                    type: string
                  references:
                    description: The objects that the template being deployed depends
                      on.
                    items:
                      description: ObjectReference names another Cairn object.
                      properties:
                        kind:
                          description: The object's kind, such as SQSQueue.
                          minLength: 1
                          type: string
                        name:
                          description: The object's name.
                          minLength: 1
                          type: string
                        namespace:
                          description: The object's namespace, if it is not this one.
                            That object's sharedWith must name this namespace.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  revision:
                    description: 'For an instance: the Blueprint''s revision that
                      is being deployed.'
                    type: string
                  startedAt:
                    description: When Cairn decided on it.
                    format: date-time
                    type: string
                  token:
                    description: The request token, which the stack's events carry.
                    type: string
                  type:
                    description: Create, Import, Update, SetPassword, RevertDrift,
                      RollBack, CleanUp, Protect, SetDeletionPolicy, LiftDeletionProtection,
                      Consent, Delete or Dispute.
                    type: string
                required:
                - startedAt
                - token
                - type
                type: object
              outputs:
                additionalProperties:
                  type: string
                description: The stack's last good outputs. Other objects refer to
                  them as $(Kind/name/output).
                type: object
              passwords:
                description: 'For a database whose password is stored in AWS: which
                  version of it the database has.'
                items:
                  description: PasswordStatus says which version of a secret in AWS
                    a database has as its password.
                  properties:
                    arn:
                      description: Its ARN.
                      type: string
                    assumed:
                      description: True if nothing shows that the database has the
                        version.
                      type: boolean
                    pending:
                      description: A newer version, which the database has yet to
                        be given.
                      type: string
                    recorded:
                      description: What the stack recorded of the password when it
                        was last read. A rotation does not change that.
                      type: string
                    source:
                      description: The reference to the secret, or to the SSM parameter.
                      type: string
                    version:
                      description: The version that the database has, and that is
                        published.
                      type: string
                  required:
                  - arn
                  - source
                  - version
                  type: object
                type: array
              plan:
                description: The change that waits for approval, or was approved and
                  is being made.
                properties:
                  automatic:
                    description: True if the change needs no approval, and is shown
                      only while it is made.
                    type: boolean
                  basis:
                    description: A digest of the deployed and desired states. The
                      plan lapses when either changes.
                    type: string
                  changes:
                    description: What would change, by resource.
                    items:
                      description: Change is what a plan does to one resource.
                      properties:
                        action:
                          description: Add, Modify, Replace, MayReplace, Remove, Import
                            or Abandon.
                          type: string
                        advice:
                          description: What to change instead, where a replacement
                            would fail.
                          type: string
                        id:
                          description: Its present id in AWS.
                          type: string
                        impossible:
                          description: True if AWS would refuse this change, so that
                            the plan cannot succeed.
                          type: boolean
                        note:
                          description: Why, where no property says so.
                          type: string
                        oldResource:
                          description: 'What becomes of the present resource: Deleted,
                            Retained or Snapshotted.'
                          type: string
                        properties:
                          description: The properties that differ.
                          items:
                            description: PropertyChange is one property that differs.
                              Secret values are never shown.
                            properties:
                              after:
                                description: The desired value, in the same form.
                                type: string
                              before:
                                description: The deployed value, as JSON, cut if long.
                                  Empty if it is not set.
                                type: string
                              name:
                                description: The property's path.
                                type: string
                              replaces:
                                description: Always or Sometimes if this change forces
                                  a replacement.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        resource:
                          description: The resource's logical ID in the stack.
                          type: string
                        type:
                          description: Its AWS type.
                          type: string
                      required:
                      - action
                      - resource
                      - type
                      type: object
                    type: array
                  id:
                    description: 'Approve this plan with the annotation cairn.dev/approve:
                      <id>, or with replacement still denied by <id>/in-place.'
                    type: string
                  purpose:
                    description: 'What approving sets off: Update, SetPassword, RevertDrift,
                      Recreate, SkipRollback, Abandon, Import, Reimport or Delete.'
                    type: string
                required:
                - basis
                - id
                - purpose
                type: object
              serviceAccount:
                description: The ServiceAccount that Cairn has bound to this role,
                  or waits for.
                type: string
              stack:
                description: The object's stack and where it lives.
                properties:
                  account:
                    description: The Account that the stack was made through.
                    type: string
                  accountId:
                    description: The AWS account that holds the stack.
                    type: string
                  adoption:
                    description: What the stack remembers of the resource that it
                      imported.
                    properties:
                      kept:
                        additionalProperties:
                          type: string
                        description: The live values, as JSON under AWS's names, that
                          the template has whether or not the spec does.
                        type: object
                      omitted:
                        additionalProperties:
                          type: string
                        description: The live values, in the same form, that the import's
                          template lacked. Later ones leave them out, also if the
                          spec has them.
                        type: object
                      written:
                        description: The properties that the template has from the
                          spec. Of the others, it leaves out a default that the spec
                          writes down.
                        items:
                          type: string
                        type: array
                    type: object
                  changeSet:
                    description: The change set that Cairn has open on the stack.
                    type: string
                  defaultApproval:
                    description: The Account's default approval, for admission policies,
                      which cannot read the Account.
                    enum:
                    - OnReplace
                    - Always
                    - Never
                    type: string
                  defaultDeletionPolicy:
                    description: The deletion policy that applies when the spec sets
                      none.
                    enum:
                    - Delete
                    - Retain
                    - Snapshot
                    - Purge
                    type: string
                  heir:
                    description: The object in this namespace that deleting this protected
                      one would hand over to, for admission policies.
                    type: string
                  id:
                    description: The stack's ARN, once Cairn has seen that it owns
                      the stack.
                    type: string
                  ignoredSnapshot:
                    description: A final snapshot of the object's whose data the stack
                      was made without.
                    type: string
                  imported:
                    description: True once Cairn has seen that a resource was imported
                      into the stack, which rules out Purge.
                    type: boolean
                  latestEvent:
                    description: What AWS last said about a slow operation, while
                      that runs.
                    properties:
                      reason:
                        description: What AWS says about it.
                        type: string
                      resource:
                        description: The resource's logical ID. Empty for the stack
                          itself.
                        type: string
                      status:
                        description: Its CloudFormation status.
                        type: string
                      time:
                        description: When it happened.
                        format: date-time
                        type: string
                    required:
                    - status
                    - time
                    type: object
                  name:
                    description: The stack's name.
                    type: string
                  policyLifted:
                    description: True while the stack policy is lifted for an approved
                      change set.
                    type: boolean
                  protected:
                    description: True while the stack records that it is protected,
                      whatever the spec now says.
                    type: boolean
                  references:
                    description: The objects that the deployed stack depends on. They
                      wait as InUse while it does.
                    items:
                      description: ObjectReference names another Cairn object.
                      properties:
                        kind:
                          description: The object's kind, such as SQSQueue.
                          minLength: 1
                          type: string
                        name:
                          description: The object's name.
                          minLength: 1
                          type: string
                        namespace:
                          description: The object's namespace, if it is not this one.
                            That object's sharedWith must name this namespace.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  region:
                    description: The region that holds the stack.
                    type: string
                  reimport:
                    description: The resource that an approved plan brings back under
                      management.
                    properties:
                      approved:
                        description: A digest of the differences that the approved
                          plan showed. With any others, the import waits for a plan
                          of its own.
                        type: string
                      identifier:
                        additionalProperties:
                          type: string
                        description: The resource's primary identifier.
                        type: object
                      protected:
                        description: True if that stack was protected, which the new
                          one then is too.
                        type: boolean
                      stackId:
                        description: The ARN of that stack.
                        type: string
                    required:
                    - identifier
                    - stackId
                    type: object
                  restoredFrom:
                    description: The snapshot that spec.restore chose. The stack records
                      it, and every later template names it.
                    properties:
                      fixed:
                        additionalProperties:
                          type: string
                        description: Properties that the snapshot decides, under AWS's
                          names. The spec may not contradict them.
                        type: object
                      snapshot:
                        description: The snapshot's name in AWS.
                        type: string
                    required:
                    - snapshot
                    type: object
                  revision:
                    description: A digest of the stack's last stable state, by which
                      a restarted operator tells a stale reading.
                    type: string
                  status:
                    description: The stack's CloudFormation status.
                    type: string
                  terminationAsked:
                    description: A digest of the stack's state and of reconcile-at,
                      as of when Cairn last asked for termination protection.
                    type: string
                required:
                - account
                - accountId
                - name
                - region
                type: object
              survey:
                description: Set while Cairn has yet to list, as Leftovers, what the
                  stack has left in AWS.
                properties:
                  expected:
                    description: What the operation's plan said would be kept. It
                      is listed also if the events cannot be read.
                    items:
                      description: LeftResource is a resource that has left its stack
                        and still exists in AWS, itself or as a snapshot.
                      properties:
                        id:
                          description: Its id in AWS.
                          type: string
                        reason:
                          description: Why it is left.
                          type: string
                        type:
                          description: Its AWS type.
                          type: string
                      required:
                      - id
                      - reason
                      - type
                      type: object
                    type: array
                  since:
                    description: The survey covers the stack's latest operation, and
                      every other that began after this time.
                    format: date-time
                    type: string
                  stackId:
                    description: The stack's ARN.
                    type: string
                required:
                - since
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
