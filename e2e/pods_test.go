package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	podIdentityAccount = "permissionsBoundary: " + harness.Boundary + "\nworkloadIdentity: {podIdentity: {clusterName: prod}}"
	podsMayLackRole    = "PodsMayLackRole"
)

func TestPodsAndTheirRole(t *testing.T) {
	e := harness.New(t, harness.Options{Account: harness.IAMAccount, Operator: harness.OperatorOptions{Kinds: "SQSQueue,IAMRole"}})
	e.Run(t, "what is taken over outlives a deletion in the foreground", podsTakeover)
	for name, account := range map[string]string{"IRSA": harness.IAMAccount, "Pod Identity": podIdentityAccount} {
		e.RunTeam(t, name+": the manual's chart has no pod before its role", account, podsWaitForRole)
		e.RunTeam(t, name+": a stock chart is warned of", account, podsComeFirst)
		e.RunTeam(t, name+": the role comes first, and leaves the ServiceAccount to the chart", account, podsAfterRole)
	}
}

// podsChart is what `helm create` makes, with a template added.
func podsChart(t *testing.T, e *harness.Env, template string) string {
	chart := filepath.Join(t.TempDir(), "app")
	e.Helm("create", chart)
	require.NoError(t, os.WriteFile(filepath.Join(chart, "templates", "aws.yaml"), []byte(template), 0o600))
	return chart
}

// podsManual returns the YAML that the manual shows.
func podsManual(t *testing.T) (values, template, role string) {
	var texts []string
	for _, block := range docsRead(t, "../docs/pods.md").blocks {
		if block.language == "yaml" {
			texts = append(texts, block.text)
		}
	}
	require.Len(t, texts, 3)
	return texts[0], texts[1], texts[2]
}

// podsCheck runs render or plan strictly on a chart.
func podsCheck(t *testing.T, e *harness.Env, command string, helmArgs ...string) error {
	file := filepath.Join(t.TempDir(), "all.yaml")
	require.NoError(t, os.WriteFile(file, []byte(e.Helm(append([]string{"template", "shop"}, helmArgs...)...)), 0o600))
	_, err := e.Cairn(command, "--strict", "-f", file, "-n", e.Namespace)
	return err
}

func podsOf(e *harness.Env) string {
	return e.Kubectl("get", "pods", "--field-selector=spec.serviceAccountName=app", "-o=jsonpath={.items[*].metadata.name}")
}

func assertPodsNotWarnedOf(t *testing.T, e *harness.Env, role string) {
	e.LookAgain("IAMRole", role)
	// Events are written in order, and this one follows any from the binding.
	e.Delete("IAMRole", role)
	e.WaitEvent(role, v1alpha1.ReasonDeleting)
	assert.Empty(t, e.Kubectl("get", "events", "--field-selector=reason="+podsMayLackRole, "-o=name"))
}

func podsWaitForRole(t *testing.T, e *harness.Env) {
	values, template, _ := podsManual(t)
	chart, file := podsChart(t, e, template), filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(file, []byte(values), 0o600))
	require.NoError(t, podsCheck(t, e, "render", chart, "--values="+file))

	release, installed := e.Hold("IAMRole", "shop"), make(chan error, 1)
	go func() { installed <- shopHelm(t, e, "install", "shop", chart, "--values="+file) }()
	e.WaitReason("IAMRole", "shop", v1alpha1.ReasonCreating)
	e.Eventually("a pod to be refused", func() bool {
		return e.Kubectl("get", "events", "--field-selector=reason=FailedCreate", "-o=name") != ""
	})
	assert.Empty(t, podsOf(e))

	release()
	e.Eventually("the ReplicaSet to try again", func() bool { return podsOf(e) != "" })
	// There is no kubelet to say this.
	e.Kubectl("patch", "pod", podsOf(e), "--subresource=status",
		`--patch={"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`)
	require.NoError(t, <-installed)
	assertPodsNotWarnedOf(t, e, "shop")
	e.WaitGone("ServiceAccount", "app")
}

func podsComeFirst(t *testing.T, e *harness.Env) {
	_, template, _ := podsManual(t)
	chart, release := podsChart(t, e, template), e.Hold("IAMRole", "shop")
	const named = "--set=serviceAccount.name=app"
	for _, command := range []string{"render", "plan"} {
		assert.ErrorContains(t, podsCheck(t, e, command, chart, named), "serviceAccount.create")
	}
	e.Helm("install", "shop", chart, named)
	e.Eventually("a pod with no role", func() bool { return podsOf(e) != "" })
	release()
	e.WaitEvent("shop", podsMayLackRole, "kubectl rollout restart -n "+e.Namespace)
	e.WaitReady("IAMRole", "shop")
	assert.NoError(t, podsCheck(t, e, "plan", chart, named), "later pods get the role")
}

func podsAfterRole(t *testing.T, e *harness.Env) {
	_, _, manifest := podsManual(t)
	e.Apply(manifest)
	role := e.WaitReady("IAMRole", "app")
	assert.Contains(t, harness.Message(role), "Waiting for someone to create the ServiceAccount app")
	assert.False(t, e.Exists("ServiceAccount", "app"))

	args := []string{"install", "shop", podsChart(t, e, ""), "--set=serviceAccount.name=app"}
	if e.Stack(role).Resources["PodIdentity"] == "" {
		args = append(args, `--set=serviceAccount.annotations.eks\.amazonaws\.com/role-arn=`+role.Status.Outputs["arn"])
	}
	e.Helm(args...)
	e.Eventually("the ServiceAccount to be bound", func() bool {
		return e.ServiceAccount("app").Annotations[v1alpha1.AnnotationOwner] == "IAMRole/app"
	})
	assert.NotContains(t, harness.Message(e.LookAgain("IAMRole", "app")), "Waiting")
	assertPodsNotWarnedOf(t, e, "app")
	e.WaitGone("IAMRole", "app")
	assert.True(t, e.Exists("ServiceAccount", "app"))
}

func podsTakeover(t *testing.T, e *harness.Env) {
	names := []string{"helm", "client", "server", "nobody"}
	for _, name := range names {
		e.Create("IAMRole", name, "assumedBy: {serviceAccount: "+name+"}")
	}
	for _, name := range names {
		e.WaitReady("IAMRole", name)
	}
	const labels = "labels: {team: shop}"
	e.Apply(coreManifest("ConfigMap", "server-iamrole", labels, ""), "--server-side")
	e.Eventually("the ConfigMap to lose its owner", func() bool {
		var taken corev1.ConfigMap
		e.WaitExists("server-iamrole", &taken)
		return len(taken.OwnerReferences) == 0
	})

	require.NoError(t, e.Operator.Stop())
	e.Helm("install", "shop", chartHolding(t, coreManifest("ServiceAccount", "helm", "", "")), "--take-ownership")
	e.Apply(coreManifest("ServiceAccount", "client", "", ""), "--server-side=false")
	e.Apply(coreManifest("ServiceAccount", "server", labels, ""), "--server-side")
	e.Kubectl("delete", "iamroles", "--all", "--cascade=foreground", "--wait=false")
	e.WaitGone("ConfigMap", "nobody-iamrole")
	e.Restart()

	for _, name := range names {
		e.WaitGone("IAMRole", name)
		var left corev1.ServiceAccount
		err := e.User.Client.Get(t.Context(), client.ObjectKey{Namespace: e.Namespace, Name: name}, &left)
		require.NoError(t, client.IgnoreNotFound(err))
		assert.Equal(t, name != "nobody", err == nil, name)
		assert.NotContains(t, left.Annotations, roleAnnotation)
	}
	assert.NotEmpty(t, e.ConfigMap("server-iamrole")["ARN"])
}
