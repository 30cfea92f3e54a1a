{{- include "cairn.restoreText" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "cairn.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
  {{- $annotations := deepCopy .Values.serviceAccount.annotations }}
  {{- if eq .Values.credentials.source "irsa" }}
  {{- $_ := set $annotations "eks.amazonaws.com/role-arn" .Values.credentials.roleARN }}
  {{- end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{ include "cairn.operatorRole" (dict "root" . "suffix" "cluster" "rules" "cairn.rules.cluster") }}
{{ include "cairn.operatorRole" (dict "root" . "suffix" "leader" "rules" "cairn.rules.leader" "namespace" .Release.Namespace) }}
{{- if .Values.namespaces }}
{{- range .Values.namespaces }}
{{ include "cairn.operatorRole" (dict "root" $ "suffix" "objects" "rules" "cairn.rules.objects" "namespace" .) }}
{{- end }}
{{- /* Events about Accounts and Blueprints, which have no namespace, go to `default`. */}}
{{ include "cairn.operatorRole" (dict "root" . "suffix" "events" "rules" "cairn.rules.events" "namespace" "default") }}
{{- else }}
{{ include "cairn.operatorRole" (dict "root" . "suffix" "objects" "rules" "cairn.rules.objects") }}
{{- end }}
