---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: blueprints.cairn.dev
spec:
  group: cairn.dev
  names:
    kind: Blueprint
    listKind: BlueprintList
    plural: blueprints
    singular: blueprint
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.instances
      name: Instances
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.pending[?(@.state=="Failed")].count
      name: Failed
      type: integer
    - jsonPath: .status.wave
      name: Wave
      type: integer
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Blueprint turns a CloudFormation template into a namespaced kind
          in blueprints.cairn.dev.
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
            description: The new kind and its template.
            properties:
              access:
                description: Which of the template's resources a role's grant on an
                  instance reaches. Without it, no grant can name an instance.
                properties:
                  read:
                    description: What a grant of read reaches.
                    items:
                      description: Reach is a grant on one resource of a Blueprint's
                        template.
                      properties:
                        access:
                          description: The level of access to this resource. Defaults
                            to that of the list.
                          enum:
                          - read
                          - write
                          - readWrite
                          type: string
                        dbUser:
                          description: 'For a database: the user to log in as with
                            IAM authentication. Without it, the grant reads the database''s
                            managed secret.'
                          maxLength: 128
                          type: string
                        resource:
                          description: The resource's logical ID.
                          maxLength: 200
                          minLength: 1
                          type: string
                      required:
                      - resource
                      type: object
                    maxItems: 20
                    type: array
                  write:
                    description: What a grant of write reaches.
                    items:
                      description: Reach is a grant on one resource of a Blueprint's
                        template.
                      properties:
                        access:
                          description: The level of access to this resource. Defaults
                            to that of the list.
                          enum:
                          - read
                          - write
                          - readWrite
                          type: string
                        dbUser:
                          description: 'For a database: the user to log in as with
                            IAM authentication. Without it, the grant reads the database''s
                            managed secret.'
                          maxLength: 128
                          type: string
                        resource:
                          description: The resource's logical ID.
                          maxLength: 200
                          minLength: 1
                          type: string
                      required:
                      - resource
                      type: object
                    maxItems: 20
                    type: array
                type: object
              kind:
                description: The new kind's name, such as WorkQueue. It cannot change,
                  and may not be one that a reference can already name.
                maxLength: 56
                pattern: ^[A-Z][A-Za-z0-9]*$
                type: string
                x-kubernetes-validations:
                - message: 'kind cannot change: make another Blueprint'
                  rule: self == oldSelf
              maxConcurrentUpdates:
                description: How many instances are updated at a time after an edit.
                  Defaults to 3.
                format: int32
                minimum: 1
                type: integer
              outputs:
                description: What every instance publishes, unless its own spec.outputs
                  says otherwise. Names and data may hold $(cairn:name), and data
                  $(self/OUTPUT).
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
              rollout:
                description: In which order instances get an edit, and whether they
                  get it now. It is no part of a revision.
                properties:
                  passOver:
                    description: Namespaces whose instances hold nobody up, whatever
                      becomes of them. They still get their turns.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 100
                    type: array
                  paused:
                    description: Keeps each instance on the revision that its stack
                      runs. Updates under way finish, and instances' own edits go
                      on.
                    type: boolean
                  waves:
                    description: |-
                      Namespace selectors. A wave starts when those before it are Ready on the new revision. A namespace is in the first
                      wave that selects it, and the rest come last.
                    items:
                      description: |-
                        A label selector is a label query over a set of resources. The result of matchLabels and
                        matchExpressions are ANDed. An empty label selector matches all objects. A null
                        label selector matches no objects.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    maxItems: 20
                    type: array
                type: object
              secretOutputs:
                description: Outputs that hold the ARN of a Secrets Manager secret
                  made by the template. An instance's outputs.secret publishes their
                  values.
                items:
                  type: string
                maxItems: 10
                type: array
              serviceAccount:
                description: |-
                  A ServiceAccount that Cairn creates beside each instance once its stack works, for a role that the template gives to pods.
                  It may hold $(cairn:name).
                maxLength: 253
                type: string
              template:
                description: A CloudFormation template in YAML or JSON. Its Parameters
                  become spec.properties, and its Outputs become outputs.
                minLength: 1
                type: string
              values:
                description: Parameters that the platform fixes, under the template's
                  own names. An instance cannot set them. They may hold $(cairn:...)
                  and $(aws:...).
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - kind
            - template
            type: object
          status:
            default:
              observedGeneration: -1
            description: Which revision is served, and how far its instances have
              followed.
            properties:
              conditions:
                description: Ready, Reconciling and Stalled.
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
              instances:
                description: How many instances there are.
                format: int32
                type: integer
              observedGeneration:
                default: -1
                description: The generation that the conditions describe.
                format: int64
                type: integer
              pending:
                description: The instances that are not yet Ready on the served revision,
                  by what they wait for.
                items:
                  description: PendingInstances are the instances in one state.
                  properties:
                    count:
                      description: How many there are.
                      format: int32
                      type: integer
                    instances:
                      description: The first 10, as namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: |-
                        Failed, NotReady, Updating, WaitingForTurn, WaitingForWave, Paused, AwaitingApproval, Suspended, AlreadyFailing,
                        PassedOver, NotCreated or Deleting.
                      type: string
                  required:
                  - count
                  - instances
                  - state
                  type: object
                type: array
              revision:
                description: 'The revision being served: the last good one.'
                type: string
              revisions:
                description: The served revision, and the earlier ones that instances
                  still follow.
                items:
                  description: BlueprintRevision is one good version of a Blueprint.
                  properties:
                    id:
                      description: A digest of all that instances take from the Blueprint.
                      type: string
                    secretOutputs:
                      description: The outputs that hold secrets.
                      items:
                        type: string
                      type: array
                    template:
                      description: The template, and the settings that go with it,
                        compressed with gzip.
                      format: byte
                      type: string
                  required:
                  - id
                  - template
                  type: object
                type: array
              running:
                description: How many instances' stacks run each revision, the most
                  common first. It has at most 16 entries.
                items:
                  description: RevisionCount is how many instances' stacks run one
                    revision.
                  properties:
                    count:
                      description: How many stacks run it.
                      format: int32
                      type: integer
                    revision:
                      description: The revision. It is unknown for a stack that was
                        found and matches none, and other for the sum of the least
                        common.
                      type: string
                  required:
                  - count
                  - revision
                  type: object
                type: array
              stableRevision:
                description: The last revision whose rollout finished. Under spec.rollout,
                  a new instance gets it until its wave is reached.
                type: string
              updated:
                description: How many of them run the served revision.
                format: int32
                type: integer
              wave:
                description: The wave that the rollout has come to, counting from
                  1. It is absent once the rollout has finished.
                format: int32
                type: integer
              waves:
                description: 'Under spec.rollout: each of its waves, and then one
                  for all other namespaces.'
                items:
                  description: WaveStatus is the progress of one wave.
                  properties:
                    instances:
                      description: How many instances it has.
                      format: int32
                      type: integer
                    state:
                      description: Done, Unproven, Open, Stopped or Waiting. Unproven
                        was passed with no instance Ready on the served revision.
                      type: string
                    updated:
                      description: How many of them run the served revision.
                      format: int32
                      type: integer
                  required:
                  - instances
                  - state
                  - updated
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
