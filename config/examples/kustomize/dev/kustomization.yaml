apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: dev-
resources:
  - ../base
components:
  - ../../../component
labels:
  - pairs: {stage: dev}
    includeSelectors: true
secretGenerator:
  - name: db
    literals: [password=made-up-Passw0rd]
configMapGenerator:
  - name: settings
    literals: [timeout=60]
# Kustomize does not look for a Service's name in a variable.
replacements:
  - source: {kind: Service, name: orders-db}
    targets:
      - select: {kind: Deployment, name: worker}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=PGHOST].value"]
