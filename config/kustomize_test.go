package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
)

func buildOverlay(t *testing.T, overlay string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "base"), os.DirFS("kustomize")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(overlay), 0o600))
	out, err := run(t, "kustomize", "build", dir)
	require.NoError(t, err, out)
	return out
}

func TestKustomizeOverlaySetsTheImageAndClusterName(t *testing.T) {
	out := buildOverlay(t, `
resources: [base]
images: [{name: cairn, newName: mine/cairn, newTag: v1}]
configMapGenerator: [{name: cairn, namespace: cairn-system, behavior: merge, literals: [CLUSTER_NAME=prod]}]
`)
	for _, want := range []string{"image: mine/cairn:v1", "CLUSTER_NAME: prod", "KINDS: default", "--cluster-name=$(CLUSTER_NAME)"} {
		assert.Contains(t, out, want)
	}
	assert.Regexp(t, `key: CLUSTER_NAME\s+name: cairn-\w+`, out, "the pod reads the generated ConfigMap")
	assert.NotRegexp(t, `kind: (CustomResourceDefinition|Account)\n`, out, "deleting the base must not delete these")
}

func TestTheDocumentedPatchKeepsARenamedOperatorUnderItsPolicy(t *testing.T) {
	page, err := os.ReadFile("../docs/install.md")
	require.NoError(t, err)
	patch := regexp.MustCompile("(?s)patches:.*?NAMESPACE:NAME'\n").FindString(string(page))
	overlay := "resources: [base]\nnamePrefix: aws-\n" + strings.Replace(patch, "NAMESPACE:NAME", "cairn-system:aws-cairn", 1)
	out := buildOverlay(t, overlay)

	account := decode[corev1.ServiceAccount](t, out, "ServiceAccount")[0]
	policy := decode[admissionv1.ValidatingAdmissionPolicy](t, out, "ValidatingAdmissionPolicy")[0]
	binding := decode[admissionv1.ValidatingAdmissionPolicyBinding](t, out, "ValidatingAdmissionPolicyBinding")[0]
	assert.Contains(t, policy.Spec.MatchConditions[0].Expression, ":"+account.Namespace+":"+account.Name+"'")
	assert.Equal(t, policy.Name, binding.Spec.PolicyName)
}
