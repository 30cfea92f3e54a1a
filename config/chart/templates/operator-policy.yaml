{{- include "cairn.restoreText" . -}}
{{- /*
RBAC cannot limit a right to some fields, or to the objects that the operator made. This policy does.
Every Kubernetes that the chart accepts serves it, so it does not depend on .Capabilities, which `helm template` may lack.
Keep to the CEL of Kubernetes 1.30.
*/ -}}
{{- /* `helm upgrade --reuse-values` leaves out a value that the earlier chart lacked. */ -}}
{{- if dig "create" true (.Values.operatorPolicy | default dict) }}
{{- $user := printf "system:serviceaccount:%s:%s" .Release.Namespace (include "cairn.serviceAccount" . | trimAll `"`) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "cairn.name" . }}-operator
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [configmaps, secrets, services, serviceaccounts]
      - apiGroups: ["", events.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [events]
      - apiGroups: [coordination.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [leases]
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [customresourcedefinitions]
      # "*" leaves out status, through which the API server lets nothing else change.
      - apiGroups:
          - cairn.dev
          {{- include "cairn.groups" . | nindent 10 }}
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: ["*"]
  matchConditions:
    - name: is-the-operator
      expression: request.userInfo.username == '{{ $user }}'
  variables:
    - name: resource
      expression: >-
        request.resource.group == 'cairn.dev' && request.resource.resource == 'leftovers' ? 'leftovers' :
        request.resource.group.endsWith('cairn.dev') ? 'cairn' : request.resource.resource
    # The object as it was and as it will be. A creation or a deletion has only one.
    - name: versions
      expression: "[dyn(oldObject), dyn(object)].filter(o, o != null)"
    - name: old
      expression: "oldObject == null ? dyn({}) : dyn(oldObject).metadata"
    - name: new
      expression: "object == null ? variables.old : dyn(object).metadata"
    - name: oldAnnotations
      expression: variables.old.?annotations.orValue({})
    - name: newAnnotations
      expression: variables.new.?annotations.orValue({})
    - name: changedAnnotations
      expression: >-
        variables.oldAnnotations == variables.newAnnotations ? [] :
        variables.oldAnnotations.filter(key, !(key in variables.newAnnotations)) +
        variables.newAnnotations.filter(key, variables.oldAnnotations[?key] != variables.newAnnotations[?key])
    - name: sameLabels
      expression: variables.old.?labels.orValue({}) == variables.new.?labels.orValue({})
    - name: sameFinalizers
      expression: variables.old.?finalizers.orValue([]) == variables.new.?finalizers.orValue([])
    # An owner that does not exist has the garbage collector delete the object.
    - name: sameOwners
      expression: variables.old.?ownerReferences.orValue([]) == variables.new.?ownerReferences.orValue([])
    - name: sameOwnersButTheController
      expression: >-
        variables.old.?ownerReferences.orValue([]).filter(owner, !owner.?controller.orValue(false)) ==
        variables.new.?ownerReferences.orValue([]).filter(owner, !owner.?controller.orValue(false))
    - name: cairnVersion
      expression: r'^([a-z0-9]+\.)?cairn\.dev/'
    - name: controlledByCairn
      expression: >-
        variables.new.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false) && owner.apiVersion.matches(variables.cairnVersion))
    - name: wasControlledByCairn
      expression: >-
        variables.old.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false) && owner.apiVersion.matches(variables.cairnVersion))
    - name: hadController
      expression: variables.old.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
    - name: hasController
      expression: variables.new.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
    # Someone else deploys or controls it.
    - name: takenOver
      expression: >-
        variables.hadController && !variables.wasControlledByCairn ||
        variables.old.?managedFields.orValue([]).exists(manager, manager.?operation.orValue('') == 'Apply') ||
        ['meta.helm.sh/release-name', 'kubectl.kubernetes.io/last-applied-configuration', 'argocd.argoproj.io/tracking-id'].exists(key,
          key in variables.oldAnnotations)
    # A ServiceAccount that an earlier release made has a controller. It passes to a renamed role, or gives way to cairn.dev/created.
    - name: changesHands
      expression: >-
        variables.wasControlledByCairn && variables.sameOwnersButTheController && (variables.controlledByCairn || !variables.hasController)
    # A restore from a backup may drop a target's controller, and keeps its marks.
    - name: wasPublished
      expression: >-
        variables.hadController
          ? variables.wasControlledByCairn
          : 'cairn.dev/published' in variables.old.?labels.orValue({}) && 'cairn.dev/owner' in variables.oldAnnotations
    - name: isTarget
      expression: >-
        (oldObject == null || variables.wasPublished) && (object == null || variables.controlledByCairn &&
          'cairn.dev/published' in variables.new.?labels.orValue({}) && 'cairn.dev/owner' in variables.newAnnotations)
    - name: letsGo
      expression: request.operation == 'UPDATE' && variables.wasPublished && variables.takenOver && !variables.hasController
    - name: isGuards
      expression: >-
        variables.resource == 'configmaps' && variables.sameOwners &&
        variables.versions.all(o, o.metadata.name == 'cairn-guards' && 'cairn.dev/guards' in o.metadata.?labels.orValue({}))
  validations:
    # The generation counts every change outside metadata and status, at no cost however large the spec.
    - message: of a Cairn object, the operator may change only the status, its own finalizer, cairn.dev/retained-for and cairn.dev/moving
      reason: Forbidden
      expression: >-
        variables.resource != 'cairn' ||
        request.operation == 'UPDATE' && variables.old.generation == variables.new.generation &&
        variables.sameLabels && variables.sameOwners &&
        variables.changedAnnotations.all(key, key in ['cairn.dev/retained-for', 'cairn.dev/moving']) &&
        variables.old.?finalizers.orValue([]).filter(name, name != 'cairn.dev/finalizer') ==
        variables.new.?finalizers.orValue([]).filter(name, name != 'cairn.dev/finalizer')
    - message: the operator may write and delete only the ConfigMaps, Secrets and Services that it publishes
      reason: Forbidden
      expression: >-
        !(variables.resource in ['configmaps', 'secrets', 'services']) ||
        (variables.isTarget || variables.letsGo || variables.isGuards) && variables.sameFinalizers && variables.sameOwnersButTheController
    - message: the operator may write only Opaque Secrets
      reason: Forbidden
      expression: variables.resource != 'secrets' || object == null || dyn(object).type == 'Opaque'
    - message: the operator may write only ExternalName Services, with no selector and no externalIPs
      reason: Forbidden
      expression: >-
        variables.resource != 'services' || object == null || variables.letsGo && dyn(object).spec == dyn(oldObject).spec ||
        dyn(object).spec.type == 'ExternalName' && !has(dyn(object).spec.selector) && !has(dyn(object).spec.externalIPs)
    - message: the operator may create and delete only the ServiceAccounts that belong to a Cairn object
      reason: Forbidden
      expression: >-
        variables.resource != 'serviceaccounts' || request.operation == 'UPDATE' ||
        (variables.hasController ? variables.controlledByCairn : 'cairn.dev/created' in variables.newAnnotations) &&
        'cairn.dev/owner' in variables.newAnnotations && !variables.takenOver &&
        variables.sameFinalizers && variables.sameOwnersButTheController && (object == null || !has(dyn(object).secrets))
    - message: of a ServiceAccount, the operator may change only the annotations that bind it to a role
      reason: Forbidden
      expression: >-
        variables.resource != 'serviceaccounts' || request.operation != 'UPDATE' ||
        variables.sameLabels && (variables.sameOwners || variables.changesHands) && variables.sameFinalizers &&
        ['secrets', 'imagePullSecrets', 'automountServiceAccountToken'].all(field, dyn(object)[?field] == dyn(oldObject)[?field]) &&
        variables.changedAnnotations.all(key,
          key in ['cairn.dev/owner', 'cairn.dev/annotations', 'eks.amazonaws.com/role-arn', 'eks.amazonaws.com/audience'] ||
          key == 'cairn.dev/created' && (variables.wasControlledByCairn || !(key in variables.newAnnotations))) &&
        (size(variables.changedAnnotations) == 0 ||
          variables.versions.exists(o, 'cairn.dev/owner' in o.metadata.?annotations.orValue({})))
    # A scale subresource would be a way to write to a spec.
    - message: the operator may write only CRDs in Cairn's groups, with no conversion webhook and no scale subresource
      reason: Forbidden
      expression: >-
        variables.resource != 'customresourcedefinitions' ||
        (dyn(object).spec.group + '/').matches(variables.cairnVersion) &&
        dyn(object).spec.?conversion.?strategy.orValue('None') == 'None' &&
        dyn(object).spec.versions.all(version, !version.?subresources.?scale.hasValue())
    # Deleting a CRD deletes its objects, and an owner, or a label that some tool prunes by, could bring that about.
    - message: of a CRD's metadata, the operator may change only its own label and annotations
      reason: Forbidden
      expression: >-
        variables.resource != 'customresourcedefinitions' ||
        variables.sameOwners && variables.sameFinalizers &&
        variables.changedAnnotations.all(key, key.startsWith('cairn.dev/')) &&
        variables.old.?labels.orValue({}).all(key, variables.old.labels[?key] == variables.new.?labels[?key]) &&
        variables.new.?labels.orValue({}).all(key, key == 'app.kubernetes.io/managed-by' || key in variables.old.?labels.orValue({}))
    - message: of a Leftover's metadata, the operator may write only the labels that name its object
      reason: Forbidden
      expression: >-
        variables.resource != 'leftovers' ||
        variables.sameOwners && variables.sameFinalizers && size(variables.changedAnnotations) == 0 &&
        (oldObject != null ? variables.sameLabels :
          variables.new.?labels.orValue({}).all(key, key in ['cairn.dev/namespace', 'cairn.dev/kind', 'cairn.dev/name']))
    - message: the operator may write only its own Lease
      reason: Forbidden
      expression: variables.resource != 'leases' || variables.new.name.matches('^cairn-[0-9a-f]{8}$') && variables.sameOwners
    - message: the operator may record Events only about Cairn's objects, CRDs, guards and Lease
      reason: Forbidden
      expression: >-
        variables.resource != 'events' ||
        variables.versions.map(event, has(event.regarding) ? event.regarding : event.involvedObject).all(about,
          about.?apiVersion.orValue('').matches(variables.cairnVersion) ||
          about.?kind.orValue('') == 'CustomResourceDefinition' && about.name.endsWith('.cairn.dev') ||
          about.?kind.orValue('') == 'ConfigMap' && about.name == 'cairn-guards' ||
          about.?kind.orValue('') == 'Lease' && about.name.startsWith('cairn-'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "cairn.name" . }}-operator
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  policyName: {{ include "cairn.name" . }}-operator
  validationActions: [Deny]
{{- end }}
