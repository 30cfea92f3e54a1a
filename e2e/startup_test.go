package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestCRDsKeptInGitAreServedAsTheyAppear(t *testing.T) {
	e := harness.NewCluster(t)
	e.StartCloud(harness.Options{})
	install := func(kind string) {
		definitions, err := e.Cairn("crds", "--kinds", kind)
		require.NoError(t, err)
		e.Apply(definitions)
		for _, served := range []string{v1alpha1.KindAccount, v1alpha1.KindBlueprint, v1alpha1.KindStack, kind} {
			e.WaitServed(served)
		}
	}
	_, err := e.Cairn("run", "--cluster-name=test", "--install-crds=false")
	require.ErrorContains(t, err, "is not installed: run `cairn crds")
	assert.Empty(t, e.Kubectl("get", "crd", "-o", "name"))

	install("SSMParameter")
	definitions := e.Kubectl("get", "crd", "-o", "name")
	e.StartOperator(harness.OperatorOptions{Args: []string{"--install-crds=false"}})
	e.Apply(harness.Manifest(v1alpha1.KindAccount, "default", "region: eu-west-1, namespaceSelector: {}") +
		harness.Parameter("topic", "$(SNSTopic/news/arn)"))
	e.WaitReason("SSMParameter", "topic", v1alpha1.ReasonWaitingForReference, "SNSTopic is not installed", "cairn crds --kinds SNSTopic")
	assert.Equal(t, definitions, e.Kubectl("get", "crd", "-o", "name"))

	install("SNSTopic")
	e.WaitReason("SSMParameter", "topic", v1alpha1.ReasonWaitingForReference, "SNSTopic/news, which does not exist")
	e.Apply(harness.Manifest("SNSTopic", "news", ""))
	assert.Equal(t, e.Live("SNSTopic", "news").ARN, e.Live("SSMParameter", "topic").Properties["Value"])

	// With --install-crds, an outdated CRD is upgraded, and one that --kinds leaves out is kept and served.
	const parameters = "ssmparameters.ssm.cairn.dev"
	e.Kubectl("patch", "crd", parameters, "--type=json", "-p", `[{"op": "remove", "path": "/spec/versions/0/additionalPrinterColumns"},
		{"op": "replace", "path": "/metadata/annotations/cairn.dev~1schema-hash", "value": "older"}]`)
	// A CRD whose kind is taken is never established, and must not hold the start up.
	for _, plural := range []string{"inboxes", "clashes"} {
		definition := crd.ForBlueprint("Inbox", apiextensionsv1.JSONSchemaProps{})
		definition.Name, definition.Spec.Names.Plural = plural+"."+v1alpha1.BlueprintGroup, plural
		require.NoError(t, e.User.Client.Create(t.Context(), definition))
	}
	e.Operator.Options.Kinds, e.Operator.Options.Args = "SSMParameter", nil
	e.Restart()
	assert.Contains(t, e.Kubectl("get", "crd", parameters, "-o", "jsonpath={.spec.versions[0].additionalPrinterColumns[*].name}"), "Reason")
	assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.LookAgain("SNSTopic", "news")))
}

func TestOperatorProcess(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true, LeaderElect: true}})
	t.Run("probes answer", func(t *testing.T) { startupProbes(t, e.Operator) })
	t.Run("SIGTERM during a call exits cleanly, frees the lease and loses nothing", func(t *testing.T) { startupShutdown(t, e.For(t)) })
	t.Run("missing and refused credentials give one clear line", func(t *testing.T) { startupCredentials(t, e.For(t)) })
}

func startupProbes(t *testing.T, operator *harness.Operator) {
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusOK, "/metrics": http.StatusNotFound} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, operator.HealthURL+path, http.NoBody)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode, path)
	}
}

func startupShutdown(t *testing.T, e *harness.Env) {
	holders := func() []string {
		return strings.Fields(e.Kubectl("get", "leases", "-n", harness.SystemNamespace, "-o", "jsonpath={.items[*].spec.holderIdentity}"))
	}
	var called atomic.Bool
	e.Cloud.Sim.Hook(func(call cfntest.Call) { called.CompareAndSwap(false, call.Action == "CreateStack") }, nil)
	answer := e.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Hang: true})
	e.Apply(harness.Queue("orders", ""))
	e.Eventually("the call", called.Load)
	held := len(holders())

	require.NoError(t, e.Operator.Stop())
	assert.Len(t, holders(), held-1)
	assert.Contains(t, e.Operator.LogTail(), `"msg":"Stopped"`)
	assert.Empty(t, e.Operator.LoggedErrors())
	assert.Nil(t, e.Get("SQSQueue", "orders").Status.Failure)
	answer()
	e.Restart()
	e.WaitReady("SQSQueue", "orders")
	assert.Len(t, e.Cloud.Sim.Resources("AWS::SQS::Queue"), 1)
}

func startupCredentials(t *testing.T, e *harness.Env) {
	e.Cloud.Sim.RevokeKey("revoked")
	for _, c := range []struct {
		env  []string
		want string
	}{
		{[]string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_EC2_METADATA_DISABLED=true"}, "no AWS credentials"},
		{[]string{"AWS_ACCESS_KEY_ID=revoked"}, "AWS rejects the credentials"},
	} {
		e.Operator.Options.Env = c.env
		e.Restart()
		line := harness.Message(e.WaitReason(v1alpha1.KindAccount, e.Account, v1alpha1.ReasonAccessDenied, c.want))
		assert.Regexp(t, `^[^\n]{20,300}$`, line)
		assert.NotRegexp(t, "operation error|RequestID|StatusCode", line)
		e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForAccount, line)
		logged := func() int {
			return len(slices.DeleteFunc(strings.Split(e.Operator.Logs(), "\n"), func(entry string) bool {
				return !strings.Contains(entry, c.want)
			}))
		}
		e.Eventually("a line in the log", func() bool { return logged() > 0 })
		assert.Equal(t, 1, logged())
		assert.NotEmpty(t, e.ConfigMap("orders-sqsqueue")["QUEUE_URL"])
		startupProbes(t, e.Operator)
	}
	e.Cloud.Sim.AddKey("revoked", cfntest.DefaultAccount)
	e.WaitReady("SQSQueue", "orders")
}
