{{- include "cairn.restoreText" . -}}
{{- if .Values.userRoles.create }}
{{- $services := .Files.Get "files/resources.yaml" | fromYaml }}
{{- range .Values.userRoles.iamServices }}
{{- if not (hasKey $services .) }}
{{- fail (printf "userRoles.iamServices: %q is not a service. Use the first word of a group in `cairn kinds`" .) }}
{{- end }}
{{- end }}
{{- range $role := list "view" "edit" "edit-iam" "edit-instances" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "cairn.name" $ }}-{{ $role }}
  labels:
    {{- include "cairn.labels" $ | nindent 4 }}
    {{- if and $.Values.userRoles.aggregate (has $role (list "view" "edit")) }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
    {{- end }}
rules:
  {{- include "cairn.rules.view" $ | nindent 2 }}
  {{- range $service, $resources := $services }}
  {{- if eq $role (ternary "edit-iam" "edit" (has $service $.Values.userRoles.iamServices)) }}
  {{- include "cairn.rules.write" (dict "group" (printf "%s.cairn.dev" $service) "resources" $resources) | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- if eq $role "edit-iam" }}
  {{- include "cairn.rules.write" (dict "group" "cairn.dev" "resources" (list "stacks")) | nindent 2 }}
  {{- end }}
  {{- if and (eq $role "edit") $.Values.userRoles.blueprints }}
  {{- include "cairn.rules.write" (dict "group" "blueprints.cairn.dev" "resources" $.Values.userRoles.blueprints) | nindent 2 }}
  {{- end }}
  {{- if eq $role "edit-instances" }}
  {{- include "cairn.rules.write" (dict "group" "blueprints.cairn.dev" "resources" (list "*")) | nindent 2 }}
  {{- end }}
{{- end }}
---
# Blueprints have no namespace, so this takes a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "cairn.name" . }}-view-blueprints
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
rules:
  - apiGroups: [cairn.dev]
    resources: [blueprints]
    verbs: [get, list, watch]
---
# Leftovers name every namespace's resources, so no other role reads them. This too takes a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "cairn.name" . }}-view-leftovers
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
rules:
  - apiGroups: [cairn.dev]
    resources: [leftovers]
    verbs: [get, list, watch]
---
{{- /* Kinds that are made later can be named only by "*", which in RBAC includes status. So this policy takes that back. */}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "cairn.name" . }}-instance-status
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [blueprints.cairn.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: ["*/status"]
  validations:
    - message: only the operator, or someone else who may update blueprints/status, may write an instance's status
      reason: Forbidden
      expression: authorizer.group('cairn.dev').resource('blueprints').subresource('status').check('update').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "cairn.name" . }}-instance-status
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
spec:
  policyName: {{ include "cairn.name" . }}-instance-status
  validationActions: [Deny]
{{- end }}
