# A group here cannot be a pattern. These name none, and touch only an object that has the field.
namePrefix:
  - {version: v1alpha1, path: spec/kustomize/prefix}
nameSuffix:
  - {version: v1alpha1, path: spec/kustomize/suffix}
nameReference:
  - kind: Secret
    version: v1
    fieldSpecs:
      - {version: v1alpha1, path: spec/kustomize/secrets}
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {version: v1alpha1, path: spec/kustomize/configMaps}
