package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

var fluxSync = sync.OnceValues(func() (string, error) { return harness.Build("./e2e/cmd/fluxsync") })

// kustomization stands for one of Flux's, with prune and wait on.
type kustomization struct {
	t                  *testing.T
	e                  *harness.Env
	program, inventory string
	// changes has a line for each object of the last sync, such as "SQSQueue/NAMESPACE/orders unchanged".
	changes string
}

func newKustomization(t *testing.T, e *harness.Env) *kustomization {
	program, err := fluxSync()
	require.NoError(t, err)
	return &kustomization{t: t, e: e, program: program, inventory: fileHolding(t, "")}
}

func (k *kustomization) sync(manifests string, args ...string) (err error) {
	args = append([]string{"--inventory=" + k.inventory, "--namespace=" + k.e.Namespace, "--timeout=" + harness.Timeout.String()}, args...)
	cmd := k.e.User.Command(k.t.Context(), k.program, args...)
	cmd.Stdin = strings.NewReader(manifests)
	k.changes, err = harness.Output(cmd)
	return err
}

// waitsFor syncs, and checks that Flux waits for an operation on one object.
func (k *kustomization) waitsFor(kind, name, manifests string) {
	k.t.Helper()
	outlasts(k.t, k.e, kind, name, k.e.Hold(kind, name), func() error { return k.sync(manifests) })
}

func (k *kustomization) assertNoDrift(manifests string) {
	k.t.Helper()
	writes := len(k.e.NamespaceWrites())
	require.NoError(k.t, k.sync(manifests))
	assert.Regexp(k.t, `^(\S+ unchanged\n+)+$`, k.changes)
	assert.Len(k.t, k.e.NamespaceWrites(), writes)
}

func (k *kustomization) assertStallsOn(name, manifests string) {
	k.t.Helper()
	assert.ErrorContains(k.t, k.sync(manifests), "failed early due to stalled resources: [SQSQueue/"+k.e.Namespace+"/"+name+" ")
}

func withAnnotation(manifest, key, value string) string {
	return strings.Replace(manifest, "\nmetadata: {", fmt.Sprintf("\nmetadata: {annotations: {%s: %q}, ", key, value), 1)
}

func fluxAwaitsTheOperator(t *testing.T, e *harness.Env) {
	e = e.NewTeam("")
	flux := newKustomization(t, e)
	require.NoError(t, flux.sync(harness.Queue("edited", "")))
	require.NoError(t, e.Operator.Stop())
	defer e.Restart()

	// Flux gives its verdict on each object only as it gives up, and may do that before it has read them.
	e.Eventually("Flux to find both in progress", func() bool {
		err := flux.sync(harness.Queue("edited", "properties: {delaySeconds: 1}")+harness.Queue("new", ""), "--timeout=1s")
		require.ErrorContains(t, err, "timeout waiting for")
		return strings.Count(err.Error(), "status: 'InProgress'") == 2
	})
}

func fluxWaits(t *testing.T, e *harness.Env) {
	flux := newKustomization(t, e.AsTenant(harness.RoleEdit, harness.RoleEditIAM))
	shop := func(timeout string) string {
		return e.Helm("template", "shop", shopChart, "--set=image=shop,replicas=0,queue.visibilityTimeout="+timeout)
	}
	first, edited := shop("60"), shop("90")

	flux.waitsFor("SQSQueue", "shop-orders", first)
	for kind, name := range shopObjects {
		assert.NotEmpty(t, e.Get(kind, name).Status.Outputs, kind)
	}
	assert.True(t, e.Exists("ConfigMap", "shop-orders-sqsqueue"))
	assert.True(t, e.Exists("ServiceAccount", "shop-worker"))
	flux.assertNoDrift(first)

	flux.waitsFor("SQSQueue", "shop-orders", edited)
	assert.Equal(t, "90", queueProperty(e, "SQSQueue", "shop-orders", "VisibilityTimeout"))

	e.Kubectl("patch", "sqsqueue/shop-orders", "--type=merge", `--patch={"spec": {"suspend": true}}`)
	require.NoError(t, flux.sync(edited))
	assert.False(t, e.Get("SQSQueue", "shop-orders").Spec.Suspend, "Flux undoes what kubectl sets")
	flux.assertNoDrift(edited)
}

func fluxStalls(t *testing.T, e *harness.Env) {
	flux := newKustomization(t, e.AsTenant(harness.RoleEdit))
	named := func(name string) string {
		return harness.Queue("jobs", "properties: {queueName: "+e.Namespace+name+"}")
	}

	mend := e.Fail("SQSQueue", "jobs", cfntest.OnCreate, "that name will not do")
	flux.assertStallsOn("jobs", named("-bad")+harness.Queue("waiting", "dependsOn: [{kind: SQSQueue, name: jobs}]"))
	mend()
	require.NoError(t, flux.sync(named("-one")), "the stall of the last generation does not count")

	flux.assertStallsOn("jobs", named("-two"))
	approval := e.WaitPlan("SQSQueue", "jobs").Status.Plan.ID
	approved := withAnnotation(named("-two"), v1alpha1.AnnotationApprove, approval)
	// An annotation makes no new generation, so this sync may still find the object Stalled.
	if err := flux.sync(approved); err != nil {
		require.ErrorContains(t, err, "failed early")
	}
	assert.Contains(t, e.WaitReady("SQSQueue", "jobs").Status.Outputs["arn"], "-two")
	flux.assertNoDrift(approved)

	flux.assertStallsOn("jobs", withAnnotation(named("-three"), v1alpha1.AnnotationApprove, approval))
	flux.assertStallsOn("jobs", named("-three"))
	_, err := flux.e.Cairn("approve", "SQSQueue/jobs", "--yes", "-n", e.Namespace)
	require.NoError(t, err)
	assert.Contains(t, e.WaitReady("SQSQueue", "jobs").Status.Outputs["arn"], "-three")
	flux.assertNoDrift(named("-three"))
	assert.Contains(t, e.Get("SQSQueue", "jobs").Annotations, v1alpha1.AnnotationApprove, "Flux leaves what cairn approve sets")
}

func fluxPrunes(t *testing.T, e *harness.Env) {
	flux := newKustomization(t, e.AsTenant(harness.RoleEdit))
	require.NoError(t, flux.sync(harness.Queue("old-name", "")+harness.Queue("dropped", "")+harness.Manifest("S3Bucket", "receipts", "")+
		harness.Queue("protected", "protect: true")+
		withAnnotation(harness.Queue("unpruned", ""), "kustomize.toolkit.fluxcd.io/prune", "disabled")))
	old, dropped, bucket := e.Get("SQSQueue", "old-name"), e.Get("SQSQueue", "dropped"), e.Get("S3Bucket", "receipts")
	versions := e.WatchVersions("SQSQueue")

	renamed := harness.Queue("new-name", "movedFrom: {name: old-name}")
	require.NoError(t, flux.sync(renamed))
	assert.Equal(t, old.Status.Outputs, e.Get("SQSQueue", "new-name").Status.Outputs)
	assert.Equal(t, []cfntest.Event{cfntest.Created}, e.Fate(old))
	for _, version := range versions() {
		if version.Name == "new-name" {
			assert.False(t, meta.IsStatusConditionTrue(version.Status.Conditions, v1alpha1.ConditionStalled), "Flux could have failed on it")
		}
	}

	e.WaitGone("SQSQueue", "dropped")
	assert.False(t, e.HasStack(dropped))
	e.WaitGone("S3Bucket", "receipts")
	assert.True(t, e.HasStack(bucket))
	assert.True(t, e.HasStack(e.WaitReason("SQSQueue", "protected", v1alpha1.ReasonAwaitingApproval)))
	assert.Nil(t, e.Get("SQSQueue", "unpruned").DeletionTimestamp)
	e.WaitGone("SQSQueue", "old-name")
	flux.assertNoDrift(renamed)
}

func fluxForces(t *testing.T, e *harness.Env) {
	flux := newKustomization(t, e.AsTenant(harness.RoleEdit))
	require.NoError(t, flux.sync(harness.Queue("jobs", "")))
	queue, misspelt := e.Get("SQSQueue", "jobs"), harness.Queue("jobs", "deletionPolicy: Keep")

	require.ErrorContains(t, flux.sync(misspelt), "spec.deletionPolicy")
	assert.Nil(t, e.Get("SQSQueue", "jobs").DeletionTimestamp)
	require.ErrorContains(t, flux.sync(misspelt, "--force"), "spec.deletionPolicy")
	assert.False(t, e.HasStack(queue))
}

func fluxBlueprints(t *testing.T, e *harness.Env) {
	platform, apps := newKustomization(t, e), newKustomization(t, e.AsTenant(harness.RoleEditInstances))
	// A CRD outlives its Blueprint, and this kind must be new to the cluster.
	kind := "Synced" + strings.TrimPrefix(e.Namespace, "test-")
	blueprint := func(delay string) string {
		template := harness.QueueTemplate("Timeout: {Type: Number, Default: 40}", "VisibilityTimeout: !Ref Timeout, DelaySeconds: "+delay)
		return harness.Manifest("Blueprint", "synced", fmt.Sprintf("kind: %s, template: %q", kind, template))
	}
	instance := harness.Manifest(kind, "jobs", "")

	require.ErrorContains(t, platform.sync(blueprint("1")+instance), "no matches for kind")
	require.False(t, e.Exists("Blueprint", "synced"), "so no retry can succeed")

	require.NoError(t, platform.sync(blueprint("1")))
	e.WaitServed(kind)
	apps.waitsFor(kind, "jobs", instance)
	apps.assertNoDrift(instance)

	require.NoError(t, platform.sync(strings.Replace(blueprint("2"), "spec: {", "spec: {rollout: {paused: true}, ", 1)))
	assert.Equal(t, "1", queueProperty(e, kind, "jobs", "DelaySeconds"))
	platform.waitsFor(kind, "jobs", blueprint("2"))
	assert.Equal(t, "2", queueProperty(e, kind, "jobs", "DelaySeconds"))
	platform.assertNoDrift(blueprint("2"))

	require.NoError(t, platform.sync(strings.Replace(blueprint("3"), "template:", "rollout: {paused: true}, template:", 1)))
	assert.Equal(t, v1alpha1.ReasonRolloutPaused, harness.Reason(e.Get("Blueprint", "synced")))

	e.Fail(kind, "jobs", cfntest.OnUpdate, "that delay will not do")
	assert.ErrorContains(t, platform.sync(blueprint("3")), "failed early due to stalled resources: [Blueprint/synced ")
}
