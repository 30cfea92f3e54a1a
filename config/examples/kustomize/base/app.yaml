apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      serviceAccountName: worker
      containers:
        - name: worker
          image: worker
          envFrom:
            - configMapRef: {name: jobs-sqsqueue}
          env:
            - name: PGHOST
              value: orders-db
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: db, key: password}
