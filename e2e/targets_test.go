package e2e

import (
	"maps"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const postgres = "properties: {" + harness.PostgresProperties + "}"

func TestTargets(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue,RDSDBInstance", NoPeriodicChecks: true}})
	e.Run(t, "what changed while the operator was stopped is repaired and pruned", targetAfterRestart)
	e.RunParallel(t, "a ConfigMap takes a name, keys, labels and annotations, and leaves other tools' alone", targetOptions)
	e.RunParallel(t, "a ConfigMap is renamed and disabled", targetRenamed)
	e.RunParallel(t, "each target is repaired when edited or deleted", targetRepaired)
	e.RunParallel(t, "targets are repaired while the object is stalled", targetRepairedWhileStalled)
	e.RunParallel(t, "a foreign target is untouched until it is out of the way", targetForeign)
	e.RunParallel(t, "two objects cannot share a ConfigMap", targetContested)
	e.RunParallel(t, "a target that cannot be built is refused", targetRefused)
}

func targetOptions(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders", `outputs: {configMap: {name: app, labels: {tier: web, old: x}, annotations: {note: hello},
		data: {JOBS: "sqs+$(self/queueUrl)", DEAD: "$(SQSQueue/dead/queueName)",
		MODE: "$(ConfigMap/settings/mode) in $(aws:region)", REGION: mine}}}`))
	e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForReference, "spec.outputs.configMap.data.DEAD")
	assert.False(t, e.Exists("ConfigMap", "app"), "the ConfigMap appeared before it was complete")
	e.Apply(harness.Queue("dead", "") + harness.Data("ConfigMap", "settings", "mode: fast"))
	queue := e.WaitReady("SQSQueue", "orders")
	var app corev1.ConfigMap
	e.WaitExists("app", &app)
	assert.Subset(t, app.Data, map[string]string{
		"JOBS": "sqs+" + queue.Status.Outputs["queueUrl"], "DEAD": e.Get("SQSQueue", "dead").Status.Outputs["queueName"],
		"MODE": "fast in eu-west-1", "REGION": "mine", "ARN": queue.Status.Outputs["arn"],
	})
	assert.True(t, metav1.IsControlledBy(&app, queue))
	assert.Equal(t, "hello", app.Annotations["note"])
	assert.False(t, e.Exists("ConfigMap", "orders-sqsqueue"))

	e.Patch("ConfigMap", "app", "metadata: {labels: {backup: nightly}, annotations: {reloader: watched}}")
	e.Patch("SQSQueue", "orders", "spec: {outputs: {configMap: {labels: {old: null, tier: api}, annotations: null, data: {JOBS: null}}}}")
	e.WaitReady("SQSQueue", "orders")
	e.Patch("ConfigMap", "settings", "data: {mode: slow}")
	e.Eventually("the new mode", func() bool { return e.ConfigMap("app")["MODE"] == "slow in eu-west-1" })
	var edited corev1.ConfigMap
	e.WaitExists("app", &edited)
	assert.Equal(t, map[string]string{"tier": "api", "backup": "nightly", v1alpha1.LabelPublished: "true"}, edited.Labels)
	assert.Equal(t, "watched", edited.Annotations["reloader"])
	assert.NotContains(t, edited.Annotations, "note")
	assert.NotContains(t, edited.Data, "JOBS")
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SQSQueue", "orders"))

	defer e.Hold("SQSQueue", "dead")()
	e.Patch("SQSQueue", "dead", "spec: {properties: {delaySeconds: 1}}")
	e.WaitReason("SQSQueue", "dead", v1alpha1.ReasonUpdating)
	assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.LookAgain("SQSQueue", "orders")), "another object's update")
}

func targetRenamed(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders", ""))
	published := e.ConfigMap("orders-sqsqueue")
	e.Patch("SQSQueue", "orders", "spec: {outputs: {configMap: {name: app}}}")
	e.WaitReady("SQSQueue", "orders")
	assert.Equal(t, published, e.ConfigMap("app"))
	e.WaitGone("ConfigMap", "orders-sqsqueue")
	e.Patch("SQSQueue", "orders", "spec: {outputs: {configMap: {name: null, disabled: true}}}")
	assert.NotEmpty(t, e.WaitReady("SQSQueue", "orders").Status.Outputs["queueUrl"])
	e.WaitGone("ConfigMap", "app")
	assert.False(t, e.Exists("ConfigMap", "orders-sqsqueue"))
}

// targetDatabase makes a database whose three targets are all called db, and returns a wait for them to be as they are now.
func targetDatabase(t *testing.T, e *harness.Env) (waitRepaired func(after string)) {
	e.Apply(harness.Manifest("RDSDBInstance", "db", postgres+", outputs: {configMap: {name: db}, secret: {name: db}, service: {name: db}}"))
	outputs := e.WaitReady("RDSDBInstance", "db").Status.Outputs
	configMap, secret := e.ConfigMap("db"), e.Secret("db")
	require.NotEmpty(t, secret["PASSWORD"])
	return func(after string) {
		e.Eventually("the repair after "+after, func() bool {
			var service corev1.Service
			e.WaitExists("db", &service)
			spec := service.Spec
			return maps.Equal(configMap, e.ConfigMap("db")) && maps.Equal(secret, e.Secret("db")) &&
				spec.Type == corev1.ServiceTypeExternalName && spec.ExternalName == outputs["endpointAddress"] &&
				len(spec.Ports) == 1 && strconv.Itoa(int(spec.Ports[0].Port)) == outputs["endpointPort"]
		})
	}
}

func targetRepaired(t *testing.T, e *harness.Env) {
	waitRepaired := targetDatabase(t, e)
	for _, edit := range [][2]string{
		{"ConfigMap", "data: {ARN: wrong, ID: null, EXTRA: x}"},
		{"ConfigMap", "{metadata: {labels: null}, data: {ARN: wrong}}"},
		{"ConfigMap", "{metadata: {ownerReferences: null}, data: {ARN: wrong}}"},
		{"Secret", "stringData: {PASSWORD: guess}"},
		{"Service", "spec: {externalName: elsewhere.example.com}"},
		{"Service", "spec: {type: ClusterIP, selector: {app: other}}"},
	} {
		e.Patch(edit[0], "db", edit[1])
		waitRepaired(edit[1])
	}
	e.Kubectl("delete", "configmap,secret,service", "db", "--wait=false")
	waitRepaired("deletion")

	e.Patch("RDSDBInstance", "db", "spec: {outputs: {secret: null, service: {name: other}}}")
	e.WaitGone("Secret", "db")
	e.WaitGone("Service", "db")
	assert.True(t, e.Exists("Service", "other"))
}

func targetRepairedWhileStalled(t *testing.T, e *harness.Env) {
	waitRepaired := targetDatabase(t, e)
	e.Fail("RDSDBInstance", "db", cfntest.OnUpdate, "no room")
	for _, step := range [][2]string{
		{`spec: {properties: {allocatedStorage: "30"}}`, v1alpha1.ReasonUpdateFailed},
		{`spec: {properties: {allocatedStorage: "$(ConfigMap/absent/size)"}}`, v1alpha1.ReasonWaitingForReference},
		{`spec: {properties: {allocatedStorage: "$(aws:size)"}}`, v1alpha1.ReasonInvalidSpec},
	} {
		e.Patch("RDSDBInstance", "db", step[0])
		e.WaitReason("RDSDBInstance", "db", step[1])
		e.Kubectl("delete", "configmap,secret,service", "db", "--wait=false")
		waitRepaired(step[1])
	}
}

func targetForeign(t *testing.T, e *harness.Env) {
	e.Apply(harness.Data("ConfigMap", "db", "mine: kept") + harness.Data("Secret", "db", "mine: kept") +
		"---\n{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {type: ExternalName, externalName: mine.example.com}}\n")
	versions := func() string {
		return e.Kubectl("get", "configmap,secret,service", "db", "-o", "jsonpath={.items[*].metadata.resourceVersion}")
	}
	before := versions()
	database := harness.Manifest("RDSDBInstance", "db",
		postgres+", deletionPolicy: Retain, outputs: {configMap: {name: db}, secret: {name: db}, service: {name: db}}")
	e.Apply(database)
	e.WaitReason("RDSDBInstance", "db", v1alpha1.ReasonOutputConflict)
	e.Remove("RDSDBInstance", "db")
	assert.Equal(t, before, versions())

	e.Apply(database)
	for _, kind := range []string{"ConfigMap", "Service", "Secret"} {
		e.WaitReason("RDSDBInstance", "db", v1alpha1.ReasonOutputConflict, "the "+kind+" db exists")
		e.Delete(kind, "db")
	}
	e.WaitReady("RDSDBInstance", "db")
	assert.NotContains(t, e.ConfigMap("db"), "mine")
	assert.Contains(t, e.Secret("db"), "URL")
}

func targetContested(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("first", "outputs: {configMap: {name: app}}"))
	published := e.ConfigMap("app")
	e.Apply(harness.Queue("second", "outputs: {configMap: {name: app}}"))
	second := e.WaitReason("SQSQueue", "second", v1alpha1.ReasonOutputConflict)
	assert.Equal(t, published, e.ConfigMap("app"))
	e.Delete("SQSQueue", "first")
	e.WaitReady("SQSQueue", "second")
	assert.Equal(t, second.Status.Outputs["queueUrl"], e.ConfigMap("app")["QUEUE_URL"])
}

func targetRefused(_ *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("service", "outputs: {service: {}}") + harness.Queue("secret", "outputs: {secret: {}}") +
		harness.Queue("key", `outputs: {configMap: {data: {URL: "$(self/queueUrll)"}}}`) +
		harness.Queue("extra", "outputs: {extra: [queueNam]}"))
	e.AssertRefused("SQSQueue", "service", v1alpha1.ReasonInvalidSpec, "spec.outputs.service", "no endpoint")
	e.AssertRefused("SQSQueue", "secret", v1alpha1.ReasonInvalidSpec, "spec.outputs.secret", "no secret of its own")
	e.AssertRefused("SQSQueue", "key", v1alpha1.ReasonInvalidSpec, "spec.outputs.configMap.data.URL", "queueUrl?")
	e.AssertRefused("SQSQueue", "extra", v1alpha1.ReasonInvalidSpec, "spec.outputs.extra[0]", "queueName?")
}

func targetAfterRestart(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("edited", "") + harness.Queue("renamed", "") + harness.Queue("same", ""))
	published := e.ConfigMap("edited-sqsqueue")
	e.ConfigMap("renamed-sqsqueue")
	var before, after corev1.ConfigMap
	e.WaitExists("same-sqsqueue", &before)
	require.NoError(t, e.Operator.Stop())
	e.Patch("ConfigMap", "edited-sqsqueue", "data: {ARN: wrong}")
	e.Patch("SQSQueue", "renamed", "spec: {outputs: {configMap: {name: app}}}")
	e.Restart()
	e.Eventually("the repair", func() bool { return maps.Equal(published, e.ConfigMap("edited-sqsqueue")) })
	e.WaitGone("ConfigMap", "renamed-sqsqueue")
	e.LookAgain("SQSQueue", "same")
	e.WaitExists("same-sqsqueue", &after)
	assert.Equal(t, before.ResourceVersion, after.ResourceVersion)
}
