{{- include "cairn.restoreText" . -}}
{{- $credentials := .Values.credentials }}
{{- $webIdentity := eq $credentials.source "webIdentity" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cairn.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "cairn.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "cairn.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "cairn.serviceAccount" . }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cairn
          image: {{ include "cairn.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --cluster-name={{ .Values.clusterName }}
            - --kinds={{ join "," .Values.kinds }}
            - --install-crds={{ .Values.installCRDs }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- if and .Values.userRoles.create .Values.userRoles.publishGuards }}
            - --publish-guards
            {{- end }}
            - --aws-qps={{ .Values.awsQPS }}
            - --drift-interval={{ .Values.driftInterval }}
            - --resync-interval={{ .Values.resyncInterval }}
            - --log-level={{ .Values.logLevel }}
            - --leader-elect
            - --leader-election-namespace={{ .Release.Namespace }}
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # Without this, a pod whose own credentials are missing would quietly act as its node.
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
            {{- with .Values.account.spec.region }}
            - {name: AWS_REGION, value: {{ quote . }}}
            {{- end }}
            {{- if $webIdentity }}
            - {name: AWS_ROLE_ARN, value: {{ quote $credentials.roleARN }}}
            - {name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /var/run/secrets/aws/token}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- if eq $credentials.source "secret" }}
          envFrom:
            - secretRef: {name: {{ quote $credentials.secretName }}}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          # The first start installs CRDs, which takes minutes when there are many.
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- if $webIdentity }}
          volumeMounts:
            - {name: aws-token, mountPath: /var/run/secrets/aws, readOnly: true}
      volumes:
        - name: aws-token
          projected:
            sources:
              - serviceAccountToken: {audience: sts.amazonaws.com, expirationSeconds: 3600, path: token}
          {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "cairn.labels" . | nindent 14 }}
      {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if get $.Values $field }}
      {{- pick $.Values $field | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
