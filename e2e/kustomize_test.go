package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// The outer overlay renames again what the example has renamed, and adds an instance of a Blueprint.
const kustomizeOverlay = `
namespace: NAMESPACE
namePrefix: eu-
nameSuffix: "-001"
resources: [examples/kustomize/dev, inbox.yaml]
components: [component]
configMapGenerator: [{name: settings, behavior: merge, literals: [SETTINGS]}]
secretGenerator: [{name: db, behavior: merge, literals: [SECRETS]}]
replacements:
  - source: {kind: Service, name: orders-db}
    targets: [{select: {kind: Deployment}, fieldPaths: ["spec.template.spec.containers.0.env.[name=PGHOST].value"]}]
`

func TestKustomizeOverlaysKeepTheirWiring(t *testing.T) {
	const database, jobs, dead, role = "eu-dev-orders-001", "eu-dev-jobs-001", "eu-dev-dead-001", "eu-dev-worker-001"
	operator := harness.OperatorOptions{Kinds: "SQSQueue,RDSDBInstance,IAMRole"}
	e := harness.New(t, harness.Options{Account: harness.IAMAccount, Operator: operator})
	e.ServeBlueprint("Tray", harness.QueueTemplate("Dead: {Type: String}",
		"RedrivePolicy: {deadLetterTargetArn: !Ref Dead, maxReceiveCount: 3}"),
		"serviceAccount: $(cairn:name), outputs: {configMap: {name: $(cairn:name)-env}}")

	dir := t.TempDir()
	for _, folder := range []string{"component", "examples/kustomize"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join("../config", folder))))
	}
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("inbox.yaml", harness.Manifest("Tray", "inbox", "properties: {dead: $(SQSQueue/dev-dead/arn)}"))
	build := func(settings, secrets string) string {
		fill := strings.NewReplacer("NAMESPACE", e.Namespace, "SETTINGS", settings, "SECRETS", secrets)
		write("kustomization.yaml", fill.Replace(kustomizeOverlay))
		manifests, err := e.User.Tool(t.Context(), "", "kustomize", "build", dir)
		require.NoError(t, err)
		return manifests
	}
	apply := func(settings, secrets string) {
		e.Apply(build(settings, secrets))
		e.WaitReady("RDSDBInstance", database)
		e.WaitReady("SQSQueue", jobs)
	}
	ofPod := func(path string) string {
		return e.Kubectl("get", "deployment", role, "-o", "jsonpath={.spec.template.spec."+path+"}")
	}

	assert.Equal(t, build("a=1", "a=1"), e.Kubectl("kustomize", dir))
	apply("a=1", "a=1")
	e.WaitReady("IAMRole", role)
	e.WaitReady("Tray", "eu-inbox-001")
	assert.Contains(t, e.ConfigMap("eu-inbox-env-001"), "ARN")
	assert.Equal(t, "Tray/eu-inbox-001", e.ServiceAccount("eu-inbox-001").Annotations[v1alpha1.AnnotationOwner])
	assert.Contains(t, harness.JSON(t, e.Live("SQSQueue", jobs).Properties), e.Get("SQSQueue", dead).Status.Outputs["arn"])
	published := e.ConfigMap(ofPod("containers[0].envFrom[0].configMapRef.name"))
	assert.Equal(t, e.Get("SQSQueue", jobs).Status.Outputs["queueUrl"], published["QUEUE_URL"])
	assert.Equal(t, "IAMRole/"+role, e.ServiceAccount(ofPod("serviceAccountName")).Annotations[v1alpha1.AnnotationOwner])
	e.WaitExists(ofPod("containers[0].env[0].value"), &corev1.Service{})

	// With no component and no hash, only the layout of its output shows that Kustomize has been at work.
	write("kustomization.yaml", "namePrefix: dev-\nresources: [examples/kustomize/base]\n")
	write("built.yaml", e.Kubectl("kustomize", dir))
	_, err := e.Cairn("render", "--strict", "-f", filepath.Join(dir, "built.yaml"))
	assert.ErrorContains(t, err, "SQSQueue/dead looks left behind")

	// New hashes with the same values, and the old Secret goes first.
	e.Kubectl("delete", "secret", ofPod("containers[0].env[1].valueFrom.secretKeyRef.name"))
	e.WaitReason("RDSDBInstance", database, v1alpha1.ReasonWaitingForReference)
	apply("a=2", "a=2")
	assert.Empty(t, e.UpdatedStacks())

	write("built.yaml", build("timeout=90", "password=another-Passw0rd"))
	plan, _ := e.Cairn("plan", "-f", filepath.Join(dir, "built.yaml"))
	assert.Regexp(t, `visibilityTimeout.*60.*90`, plan)
	assert.NotContains(t, plan, "left behind")

	apply("timeout=90", "password=another-Passw0rd")
	assert.ElementsMatch(t, []string{e.StackName("RDSDBInstance", database), e.StackName("SQSQueue", jobs)}, e.UpdatedStacks())
	assert.EqualValues(t, "90", e.Live("SQSQueue", jobs).Properties["VisibilityTimeout"])
	assert.EqualValues(t, "another-Passw0rd", e.Live("RDSDBInstance", database).Properties["MasterUserPassword"])

	e.Delete("SQSQueue", dead)
	e.WaitMessage("SQSQueue", dead, jobs)
}
