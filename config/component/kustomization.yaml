# List this under `components` wherever a kustomization renames Cairn's objects or generates what they read. See docs/kustomize.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
  - fields.yaml
# An object is patched once, so that an outer overlay does not erase the prefix of an inner one.
patches:
  - path: patch.yaml
    target: {group: '.+\.cairn\.dev', annotationSelector: '!cairn.dev/kustomized'}
  - path: patch.yaml
    target: {group: 'cairn\.dev', kind: Stack, annotationSelector: '!cairn.dev/kustomized'}
