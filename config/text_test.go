package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// textValues has @ wherever text is meant, beside numbers and booleans that must stay so.
const textValues = `
clusterName: @
image: {repository: @, tag: @, pullSecrets: [@]}
credentials: {source: secret, secretName: @}
namespaces: [@]
driftInterval: 0
extraArgs: [@]
extraEnv: [{name: @, value: @}, {name: A, valueFrom: {secretKeyRef: {name: @, key: @, optional: true}}}]
serviceAccount: {name: @, annotations: {a: @}}
userRoles: {create: true, blueprints: [@]}
protectPolicy: {create: true}
podAnnotations: {a.example.com/b: @}
podLabels: {a: @}
priorityClassName: @
nodeSelector: {a: @}
tolerations: [{key: @, value: @, tolerationSeconds: 5}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: @, operator: In, values: [@]}]}}
serviceMonitor: {create: true, labels: {a: @}}
prometheusRule: {create: true, labels: {a: @}}
account:
  spec:
    region: eu-west-1
    externalID: @
    templateBucket: @
    tags: {a: @}
    values: {a: @}
    namespaceSelector: {matchLabels: {a: @}}
    workloadIdentity: {podIdentity: {clusterName: @}}
    allow: {adopt: true, secretPrefixes: [@], observeStacks: [@]}
    defaults: {protect: false}
`

func renderFile(t *testing.T, helm, values string, args ...string) (string, error) {
	file := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(file, []byte(values), 0o600))
	return run(t, helm, append([]string{"template", "cairn", "chart", "--values=" + file}, args...)...)
}

func TestTextThatLooksLikeANumberOrABooleanRendersAsIfQuoted(t *testing.T) {
	for _, helm := range []string{"helm", "helm3"} {
		for _, text := range []string{"20261225", "111122223333", "true", "0"} {
			quoted, err := renderFile(t, helm, strings.ReplaceAll(textValues, "@", `"`+text+`"`))
			require.NoError(t, err, quoted)
			bare, err := renderFile(t, helm, strings.ReplaceAll(textValues, "@", text))
			require.NoError(t, err, bare)
			assert.Equal(t, quoted, bare, "%s: %s", helm, text)

			assert.Equal(t, text+":"+text, decode[appsv1.Deployment](t, bare, "Deployment")[0].Spec.Template.Spec.Containers[0].Image)
			assert.Equal(t, text, decode[corev1.ServiceAccount](t, bare, "ServiceAccount")[0].Name)
			assert.Equal(t, text, decode[v1alpha1.Account](t, bare, "Account")[0].Spec.Tags["a"])
			assert.Contains(t, bare, "tolerationSeconds: 5\n")
			assert.Contains(t, bare, "adopt: true\n")
		}
	}
}

func TestSetKeepsEveryDigit(t *testing.T) {
	for _, helm := range []string{"helm", "helm3"} {
		for _, text := range []string{"20261225", "0012345", "1.10", "1234e56", "1234567890123456789", "false"} {
			out, err := run(t, helm, "template", "cairn", "chart", requiredValues, "--set=image.tag="+text+",account.spec.tags.a="+text)
			require.NoError(t, err, out)
			assert.Contains(t, out, `image: "cairn:`+text+`"`, helm)
			assert.Contains(t, out, `a: "`+text+`"`, helm)
		}
	}
}

func TestANumberThatMayHaveLostDigitsIsRefused(t *testing.T) {
	for _, helm := range []string{"helm", "helm3"} {
		for values, want := range map[string]string{
			"podLabels: {version: 1.10}":                      "podLabels.version: YAML read this as",
			"podLabels: {commit: 1234e56}":                    "podLabels.commit: YAML read this as",
			"podLabels: {commit: 12345678901234567}":          "podLabels.commit: YAML read this as",
			"account: {spec: {values: {peer: 012345678901}}}": "account.spec.values.peer: YAML read this as",
			"account: {spec: {values: {peer: 012345670123}}}": "account.spec.values.peer: YAML read this as",
			"driftInterval: 5":                                "driftInterval",
		} {
			out, err := renderFile(t, helm, values, requiredValues)
			assert.Error(t, err, values)
			assert.Contains(t, out, want, helm)
		}
	}
}
