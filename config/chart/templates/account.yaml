{{- include "cairn.restoreText" . -}}
{{- if .Values.account.create }}
apiVersion: cairn.dev/v1alpha1
kind: Account
metadata:
  name: default
  labels:
    {{- include "cairn.labels" . | nindent 4 }}
  annotations:
    # Objects outlive the operator, and need their Account when it comes back.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  {{- toYaml .Values.account.spec | nindent 2 }}
{{- end }}
