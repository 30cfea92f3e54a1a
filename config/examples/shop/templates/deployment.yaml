apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-worker
  annotations:
    # With Reloader installed, a changed output restarts the pods.
    reloader.stakater.com/auto: "true"
spec:
  replicas: {{ .Values.replicas }}
  # Pods are refused until the role works, which can take longer than the default 10 minutes.
  progressDeadlineSeconds: 1800
  selector:
    matchLabels: {app: {{ .Release.Name }}-worker}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-worker}
    spec:
      # The chart leaves this ServiceAccount to Cairn. See docs/pods.md.
      serviceAccountName: {{ .Release.Name }}-worker
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: {{ required "set image to the worker's image" .Values.image | quote }}
          env:
            # Without this, a pod that lacks its role would quietly act as its node.
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
          # The container starts when both ConfigMaps exist, which is when the resources do.
          envFrom:
            - configMapRef: {name: {{ .Release.Name }}-receipts-s3bucket}
            - configMapRef: {name: {{ .Release.Name }}-orders-sqsqueue}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
