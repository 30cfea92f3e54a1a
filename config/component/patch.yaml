# The target in kustomization.yaml takes the place of this kind and name.
apiVersion: cairn.dev/v1alpha1
kind: Any
metadata:
  name: any
  annotations:
    cairn.dev/kustomized: "true"
spec:
  # Kustomize keeps the quotes, without which a suffix such as -001 would become a number.
  kustomize:
    prefix: ""
    suffix: ""
