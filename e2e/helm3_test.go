package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func helm3(t *testing.T, e *harness.Env, args ...string) {
	t.Helper()
	_, err := e.User.Tool(t.Context(), "", "helm3", append(args, "--namespace="+e.Namespace)...)
	require.NoError(t, err)
}

func helm3Shop(t *testing.T, e *harness.Env) {
	dev := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM)
	upgrade := func(args ...string) {
		t.Helper()
		helm3(t, dev, append([]string{"upgrade", "--install", "shop", shopChart, "--set=image=shop,replicas=0"}, args...)...)
	}
	status := func() error {
		_, err := dev.Cairn("status", "-n", e.Namespace, "--watch", "--exit-code", "--fail-if-empty")
		return err
	}
	// Helm returns while the queue's operation is held, even with --wait.
	awaited := func(helm func()) {
		t.Helper()
		release := e.Hold("SQSQueue", "shop-orders")
		helm()
		outlasts(t, e, "SQSQueue", "shop-orders", release, status)
	}
	timeout := func() string { return queueProperty(e, "SQSQueue", "shop-orders", "VisibilityTimeout") }

	require.ErrorContains(t, status(), "exit status 5", "nothing is installed")
	awaited(func() { upgrade("--wait") })
	for kind, name := range shopObjects {
		assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.Get(kind, name)), kind)
	}
	awaited(func() { upgrade("--set=queue.visibilityTimeout=90") })
	assert.Equal(t, "90", timeout())
	awaited(func() { helm3(t, dev, "rollback", "shop") })
	assert.Equal(t, "60", timeout())
	assert.Len(t, e.UpdatedStacks(), 1, "no other stack was touched")

	upgrade("--set=queue.queueName=renamed", "--atomic")
	require.ErrorContains(t, status(), "exit status 6", "--atomic saw no failure to roll back")
	helm3(t, dev, "rollback", "shop")
	require.NoError(t, status())

	bucket := e.Get("S3Bucket", "shop-receipts")
	helm3(t, dev, "uninstall", "shop", "--wait")
	left := e.Stacks()
	require.Len(t, left, 1)
	assert.Equal(t, bucket.Status.Stack.Name, left[0].Name, "only the bucket holds data")

	upgrade()
	require.NoError(t, status())
	assert.Equal(t, bucket.Status.Outputs, e.Get("S3Bucket", "shop-receipts").Status.Outputs)
}

func TestHelm3InstallsUpgradesAndRemovesTheOperator(t *testing.T) {
	e := harness.NewCluster(t)
	e.StartCloud(harness.Options{})
	const values = "--set=kinds={SQSQueue},userRoles.create=true,protectPolicy.create=true"
	helm3(t, e, installArgs("cairn", values)...)
	operator, _ := helmRunPod(t, e)
	e.WaitReady("Account", "default")
	queue := e.CreateReady("SQSQueue", "orders", "")

	helm3(t, e, installArgs("cairn", values, "--set=account.spec.tags.team=shop")...)
	e.Eventually("the Account's new tag", func() bool { return e.Stack(queue).Tags["team"] == "shop" })
	helm3(t, e, "rollback", "cairn")
	e.Eventually("the tag to go", func() bool { return e.Stack(queue).Tags["team"] == "" })
	assert.NotContains(t, operator.Logs(), "forbidden")

	require.NoError(t, operator.Stop())
	helm3(t, e, "uninstall", "cairn")
	assert.Nil(t, e.Get("SQSQueue", "orders").DeletionTimestamp)
	assert.Nil(t, e.Get("Account", "default").DeletionTimestamp)
	assert.True(t, e.HasStack(queue))
}
