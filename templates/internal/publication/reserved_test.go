package publication_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func withOutputs(t *testing.T, outputs string) templates.Input {
	const database = "properties: {dbInstanceClass: a, engine: postgres, masterUsername: app, manageMasterUserPassword: true}"
	return templates.Input{Object: fixture.Object(t, "RDSDBInstance/db", database+", outputs: {"+outputs+"}"), Cluster: "prod"}
}

func TestATargetCannotPassForAnotherProgramsObject(t *testing.T) {
	for outputs, program := range map[string]string{
		"secret: {name: sh.helm.release.v1.shop.v2}":                               "Helm",
		"configMap: {labels: {owner: helm}}":                                       "Helm",
		"configMap: {annotations: {meta.helm.sh/release-name: shop}}":              "Helm",
		"secret: {labels: {argocd.argoproj.io/secret-type: repository}}":           "Argo CD",
		"secret: {annotations: {argocd.argoproj.io/tracking-id: shop}}":            "Argo CD",
		"configMap: {name: argocd-rbac-cm}":                                        "Argo CD",
		"configMap: {labels: {kustomize.toolkit.fluxcd.io/name: apps}}":            "Flux",
		"configMap: {name: kube-root-ca.crt}":                                      "Kubernetes",
		"secret: {annotations: {Kubernetes.io/service-account.name: admin}}":       "Kubernetes",
		"configMap: {labels: {applyset.kubernetes.io/part-of: set}}":               "Kubernetes",
		"service: {name: kubernetes}":                                              "Kubernetes",
		"configMap: {name: cairn-guards}":                                          "Cairn",
		"configMap: {annotations: {cairn.dev/owner: SQSQueue/somebody-elses-one}}": "Cairn",
	} {
		in := withOutputs(t, outputs)
		_, err := templates.Render(in)
		var problems templates.Problems
		require.ErrorAs(t, err, &problems, outputs)
		assert.Equal(t, v1alpha1.ReasonNotAllowed, problems.Reason(), outputs)
		assert.ErrorContains(t, err, "is kept for "+program, outputs)
	}
}

func TestAForgedTargetIsNotPublishedFromTheLastOutputsEither(t *testing.T) {
	in := withOutputs(t, "configMap: {labels: {owner: helm}}")
	in.Object.Status.Outputs = map[string]string{"id": "db"}
	_, usable := templates.LastPublication(in)
	assert.False(t, usable)
}

func TestOrdinaryLabelsAndAnnotationsPass(t *testing.T) {
	const metadata = `labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: shop, helm.sh/chart: shop-1, owner: payments,
  reconcile.fluxcd.io/watch: Enabled, notkubernetes.io/a: b, cluster.x-k8s.io/a: b}, annotations: {reloader.stakater.com/match: "true",
  argocd.argoproj.io/compare-options: IgnoreExtraneous, argocd.argoproj.io/sync-options: Prune=false, helm.sh/resource-policy: keep,
  kustomize.toolkit.fluxcd.io/prune: disabled, kubernetes.io/description: a login}`
	_, err := templates.Render(withOutputs(t, "configMap: {name: argocd-db, "+metadata+"}, secret: {name: helm, "+metadata+"}"))
	require.NoError(t, err)
}
