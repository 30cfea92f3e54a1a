apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - aws.yaml
  - app.yaml
  - stand-ins.yaml
