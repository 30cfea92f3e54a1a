{{- include "cairn.restoreText" . -}}
{{- /* Kubernetes cannot take a deletion back, so this stops one by accident. Keep to the CEL of Kubernetes 1.30. */ -}}
{{- if dig "create" false (.Values.protectPolicy | default dict) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "cairn.name" . }}-protect
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - cairn.dev
          {{- include "cairn.groups" . | nindent 10 }}
        apiVersions: ["*"]
        operations: [DELETE]
        resources: ["*"]
        scope: Namespaced
  variables:
    - name: old
      expression: dyn(oldObject)
    # The status has the Account's default, and outlasts an edit that is not approved.
    - name: protected
      expression: variables.old.?spec.?protect.orValue(false) || variables.old.?status.?stack.?protected.orValue(false)
    # A refusal would save nothing here, and would keep the namespace's other objects from going.
    - name: tooLate
      expression: has(variables.old.metadata.deletionTimestamp) || has(dyn(namespaceObject).metadata.deletionTimestamp)
    # Cairn has seen the other half of a rename, which gets the stack and the targets. A policy cannot see that object itself.
    - name: handsOver
      expression: variables.old.?status.?stack.?heir.orValue('') != ''
  validations:
    - message: >-
        this object is protected, and a deletion cannot be taken back; to delete it all the same,
        first give it the annotation cairn.dev/allow-delete=true. In a rename with spec.movedFrom, try again once the new object exists
      reason: Forbidden
      expression: >-
        !variables.protected || variables.tooLate || variables.handsOver ||
        variables.old.metadata.?annotations[?'cairn.dev/allow-delete'].orValue('') == 'true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "cairn.name" . }}-protect
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  policyName: {{ include "cairn.name" . }}-protect
  validationActions: [Deny]
  {{- with .Values.namespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
  {{- end }}
{{- end }}
