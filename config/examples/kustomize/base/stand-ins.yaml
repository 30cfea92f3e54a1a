# Cairn makes these. Kustomize renames them, follows that in the pod, and then leaves them out of its output.
apiVersion: v1
kind: ConfigMap
metadata: {name: jobs-sqsqueue, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: worker, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: v1
kind: Service
metadata: {name: orders-db, annotations: {config.kubernetes.io/local-config: "true"}}
