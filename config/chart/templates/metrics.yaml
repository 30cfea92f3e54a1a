{{- include "cairn.restoreText" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "cairn.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "cairn.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- if .Values.serviceMonitor.create }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "cairn.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "cairn.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  # Makes the job `cairn` whatever the release is called, as the alert rules expect.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "cairn.labels" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ quote .Values.serviceMonitor.interval }}}
{{- end }}
{{- /* helm upgrade --reuse-values leaves out the defaults that an earlier chart lacked. */}}
{{- if (.Values.prometheusRule).create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "cairn.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "cairn.labels" . | fromYaml) (default dict .Values.prometheusRule.labels) | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
