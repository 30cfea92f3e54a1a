package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func installChart(e *harness.Env, args ...string) { installRelease(e, "cairn", args...) }

func installRelease(e *harness.Env, release string, args ...string) {
	e.Helm(installArgs(release, args...)...)
}

func installArgs(release string, args ...string) []string {
	return append([]string{
		"upgrade", "--install", release, "../config/chart",
		"--set=clusterName=" + harness.ClusterName + ",image.repository=cairn,image.tag=test,account.spec.region=" + harness.Region,
	}, args...)
}

func TestChartInstallsInAnEmptyClusterAndLeavesItsAccountBehind(t *testing.T) {
	e := harness.NewCluster(t)
	e.Kubectl("label", "namespace", e.Namespace, "pod-security.kubernetes.io/enforce=restricted")

	installChart(e, "--set=userRoles.create=true,credentials.source=webIdentity,credentials.roleARN=arn:aws:iam::123456789012:role/cairn")
	account := e.Get("Account", "default")

	var deployment appsv1.Deployment
	e.WaitExists("cairn", &deployment)
	assert.EqualValues(t, 2, *deployment.Spec.Replicas)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: "cairn"}, Spec: deployment.Spec.Template.Spec}
	require.NoError(t, e.User.Client.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))
	pod.Spec.SecurityContext = nil
	require.ErrorContains(t, e.User.Client.Create(t.Context(), pod, client.DryRunAll), "violates PodSecurity")

	e.Helm("uninstall", "cairn")
	e.WaitGone("ServiceAccount", "cairn")
	assert.Nil(t, e.Get("Account", "default").DeletionTimestamp)

	installChart(e, "--set=namespaces={default}")
	assert.Equal(t, account.UID, e.Get("Account", "default").UID, "a new install takes the Account back")
}

func TestShopChartMatchesTheCRDs(t *testing.T) {
	e := harness.NewBare(t)
	e.InstallCRDs("S3Bucket", "SNSTopic", "SNSSubscription", "SQSQueue", "IAMRole")
	manifests := e.Helm("template", "shop", "../config/examples/shop", "--set=image=shop")
	out, err := e.User.Apply(t.Context(), manifests, "--namespace", e.Namespace, "--dry-run=server", "--output=name")
	require.NoError(t, err)
	assert.Contains(t, out, "iamrole.iam.cairn.dev/shop-worker")
}
