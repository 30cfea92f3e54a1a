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

func TestTheDocumentedPatchKeepsARenamedOperatorUnderItsPolicy(t *testing.T) {
	page, err := os.ReadFile("../docs/install.md")
	require.NoError(t, err)
	patch := regexp.MustCompile("(?s)patches:.*?NAMESPACE:NAME'\n").FindString(string(page))
	overlay := "resources: [base]\nnamePrefix: aws-\n" + strings.Replace(patch, "NAMESPACE:NAME", "cairn-system:aws-cairn", 1)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "base"), os.DirFS("kustomize")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(overlay), 0o600))
	out, err := run(t, "kustomize", "build", dir)
	require.NoError(t, err, out)

	account := decode[corev1.ServiceAccount](t, out, "ServiceAccount")[0]
	policy := decode[admissionv1.ValidatingAdmissionPolicy](t, out, "ValidatingAdmissionPolicy")[0]
	binding := decode[admissionv1.ValidatingAdmissionPolicyBinding](t, out, "ValidatingAdmissionPolicyBinding")[0]
	assert.Contains(t, policy.Spec.MatchConditions[0].Expression, ":"+account.Namespace+":"+account.Name+"'")
	assert.Equal(t, policy.Name, binding.Spec.PolicyName)
}
