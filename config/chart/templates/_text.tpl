{{/*
YAML and --set read 20261225 as a number and true as a boolean, also where text is meant. This turns such values back into
text, in place. Helm promises no order of templates, so each that uses one of these values begins with it.
*/}}
{{- define "cairn.restoreText" -}}
{{- range $key, $_ := .Values }}
{{- include "cairn.restoreTextAt" (dict "holder" $.Values "key" $key "path" $key) }}
{{- end }}
{{- end }}

{{/* Patterns for the paths at and under which all is text. A list's items have the path of the list. */}}
{{- define "cairn.textPaths" -}}
clusterName image credentials namespaces driftInterval resyncInterval extraArgs serviceAccount userRoles.blueprints
podAnnotations podLabels priorityClassName nodeSelector tolerations.(key|value)
extraEnv.(name|value) extraEnv.valueFrom.\w+.(name|key) affinity.*\.(key|values|matchLabels|namespaces)
serviceMonitor.(interval|labels) prometheusRule.labels
account.spec.(externalID|namespaceSelector|tags|templateBucket|values|workloadIdentity)
account.spec.allow.(observeStacks|secretPrefixes)
{{- end }}

{{- define "cairn.restoreTextAt" -}}
{{- $value := get .holder .key }}
{{- $path := .path }}
{{- if kindIs "map" $value }}
  {{- range $key, $_ := $value }}
    {{- include "cairn.restoreTextAt" (dict "holder" $value "key" $key "path" (printf "%s.%s" $path $key)) }}
  {{- end }}
{{- else if kindIs "slice" $value }}
  {{- $items := list }}
  {{- range $value }}
    {{- $holder := dict "item" . }}
    {{- include "cairn.restoreTextAt" (dict "holder" $holder "key" "item" "path" $path) }}
    {{- $items = append $items $holder.item }}
  {{- end }}
  {{- $_ := set .holder .key $items }}
{{- else if has (kindOf $value) (list "bool" "int" "int64" "float64") }}
  {{- if regexMatch (printf `^(%s)(\.|$)` (regexReplaceAll `\s+` (include "cairn.textPaths" .) "|")) $path }}
    {{- $_ := set .holder .key (include "cairn.text" (dict "value" $value "path" $path)) }}
  {{- end }}
{{- end }}
{{- end }}

{{/*
A values file gives every number as a float, which has forgotten how it was written. So one is refused if it may have lost
something: 1.10 its last digit, a long one its precision, and an AWS account's ID its leading zeros.
*/}}
{{- define "cairn.text" -}}
{{- if kindIs "float64" .value }}
  {{- $digits := printf "%.0f" .value }}
  {{- $isShortID := and (hasPrefix "account." .path) (regexMatch `^[0-9]{9,11}$` $digits) }}
  {{- if or (ne (floor .value) .value) (gt (len $digits) 15) $isShortID }}
    {{- fail (printf "%s: YAML read this as the number %v, which may not be what you wrote. Put it in quotes, or use --set-string" .path .value) }}
  {{- end }}
  {{- $digits }}
{{- else }}
  {{- .value }}
{{- end }}
{{- end }}
