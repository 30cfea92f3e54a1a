package e2e

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestCRDsAcrossReleases(t *testing.T) {
	e := harness.New(t, harness.Options{OwnCluster: true, Operator: harness.OperatorOptions{Kinds: "SSMParameter", NoPeriodicChecks: true}})
	e.Run(t, "they are upgraded, and never downgraded", crdsOnlyGoForward)
	e.Run(t, "an established Blueprint keeps a name that the catalog gains", blueprintKeepsItsName)
}

func getCRD(e *harness.Env, name string) *apiextensionsv1.CustomResourceDefinition {
	definition := &apiextensionsv1.CustomResourceDefinition{}
	e.WaitExists(name, definition)
	return definition
}

func crdsOnlyGoForward(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Crate", harness.QueueTemplate("", ""), "")
	names := []string{"accounts.cairn.dev", "stacks.cairn.dev", "ssmparameters.ssm.cairn.dev", "crates." + v1alpha1.BlueprintGroup}
	own := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, name := range names {
		own[name] = getCRD(e, name)
		assert.Regexp(t, `^[1-9]\d*$`, own[name].Annotations[crd.AnnotationSchemaVersion], name)
	}
	version, _ := strconv.Atoi(own[names[0]].Annotations[crd.AnnotationSchemaVersion])

	// startOver restarts the operator over another release's CRDs, which differ from its own in a column.
	startOver := func(otherVersion any) {
		require.NoError(t, e.Operator.Stop())
		for _, name := range names {
			annotations := map[string]any{crd.AnnotationSchemaVersion: otherVersion, crd.AnnotationSchemaHash: "another"}
			e.Kubectl("patch", "crd", name, "--type=merge", "--patch",
				harness.JSON(t, map[string]any{"metadata": map[string]any{"annotations": annotations}}))
			e.Kubectl("patch", "crd", name, "--type=json", "--patch",
				`[{"op": "replace", "path": "/spec/versions/0/additionalPrinterColumns/0/name", "value": "Other"}]`)
		}
		e.Restart()
		// A Blueprint's CRD is written after the start, by the time that the kind's instances are served.
		e.CreateReady("Crate", harness.RandomName(), "")
	}

	later := strconv.Itoa(version + 1)
	startOver(later)
	for _, name := range names {
		live := getCRD(e, name)
		assert.Equal(t, "Other", live.Spec.Versions[0].AdditionalPrinterColumns[0].Name, "%s at version %s", name, later)
		assert.Equal(t, later, live.Annotations[crd.AnnotationSchemaVersion], name)
	}
	for _, earlier := range []any{strconv.Itoa(version - 1), nil} {
		startOver(earlier)
		for _, name := range names {
			live := getCRD(e, name)
			assert.Equal(t, own[name].Spec, live.Spec, "%s at version %v", name, earlier)
			assert.Equal(t, strconv.Itoa(version), live.Annotations[crd.AnnotationSchemaVersion], name)
		}
	}
}

// establishAs leaves a Blueprint and its CRD as a release whose catalog lacked the kind would have, and stops the operator.
// It copies them from a Blueprint that is served under a free name.
func establishAs(t *testing.T, e *harness.Env, kind, template string) {
	e.ServeBlueprint("Standin", template, "")
	blueprint, served := e.Blueprint("standin"), getCRD(e, "standins."+v1alpha1.BlueprintGroup)
	require.NoError(t, e.Operator.Stop())

	rename := strings.NewReplacer("Standin", kind, "standin", strings.ToLower(kind))
	served.ObjectMeta = metav1.ObjectMeta{Name: served.Name, Labels: served.Labels, Annotations: served.Annotations}
	served.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	definition := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, json.Unmarshal([]byte(rename.Replace(harness.JSON(t, served))), definition))
	require.NoError(t, e.Cluster.Install(t.Context(), definition))

	name := strings.ToLower(kind)
	e.Apply(harness.WithFinalizer(harness.Manifest("Blueprint", name, fmt.Sprintf("kind: %s, template: %q", kind, template))))
	status := rename.Replace(harness.JSON(t, map[string]any{"status": blueprint.Status}))
	e.Kubectl("patch", "blueprint", name, "--subresource=status", "--type=merge", "--patch", status)
}

func blueprintKeepsItsName(t *testing.T, e *harness.Env) {
	const (
		kind     = "AthenaWorkGroup"
		instance = kind + "." + v1alpha1.BlueprintGroup
	)
	_, inCatalog := catalog.Find(kind)
	require.True(t, inCatalog)
	// The catalog's kind has no such output.
	template := func(delay int) string {
		return strings.Replace(harness.QueueTemplate("", fmt.Sprint("DelaySeconds: ", delay)), "{Arn:", "{InboxArn:", 1)
	}
	establishAs(t, e, kind, template(0))
	e.Apply(harness.WithFinalizer(harness.Manifest(instance, "mail", "")))

	var mail *v1alpha1.Resource
	for i, kinds := range []string{"SSMParameter", "SSMParameter," + kind} {
		e.Operator.Options.Kinds = kinds
		e.Restart()
		mail = e.WaitReady(instance, "mail")
		arn := mail.Status.Outputs["inboxArn"]
		require.Contains(t, arn, ":sqs:")

		referrer := fmt.Sprint("arn-", i)
		e.Apply(harness.Parameter(referrer, "$("+kind+"/mail/inboxArn)"))
		assert.Equal(t, arn, referenceValue(e, referrer), "with --kinds=%s", kinds)
		e.Remove("SSMParameter", referrer)

		e.EditBlueprint("athenaworkgroup", template(i+1))
		e.WaitReason("Blueprint", "athenaworkgroup", v1alpha1.ReasonAvailable, "1 of 1")
		assert.Equal(t, fmt.Sprint(i+1), e.Property("AWS::SQS::Queue", arn, "DelaySeconds"), "with --kinds=%s", kinds)
	}

	e.Create("Blueprint", "latecomer", fmt.Sprintf("kind: AthenaDataCatalog, template: %q", template(0)))
	e.WaitReason("Blueprint", "latecomer", v1alpha1.ReasonInvalidSpec, "spec.kind")

	e.Delete("Blueprint", "athenaworkgroup")
	e.WaitReason("Blueprint", "athenaworkgroup", v1alpha1.ReasonInUse, e.Namespace+"/mail")
	e.Remove(instance, "mail")
	assert.False(t, e.HasStack(mail))
	e.WaitGone("Blueprint", "athenaworkgroup")
}
