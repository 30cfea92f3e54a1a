package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// Nothing that the operator watches changes when a quota or a policy goes, so only another pass can find that out.
func TestTargetsThatKubernetesRefuses(t *testing.T) {
	operator := harness.OperatorOptions{Kinds: "SQSQueue,RDSDBInstance,IAMRole", NoPeriodicChecks: true}
	e := harness.New(t, harness.Options{Operator: operator, Account: harness.IAMAccount, Proxy: true})
	// Only the Secret's owner has a Secret, since the timer that refreshes one would wake the others too.
	for _, c := range []struct{ target, kind, spec string }{
		{"ConfigMap", "SQSQueue", "outputs: {configMap: {name: app}}"},
		{"Secret", "RDSDBInstance", postgres + ", outputs: {secret: {name: app}}"},
		{"Service", "RDSDBInstance", postgres + ", outputs: {service: {name: app}}"},
		{"ServiceAccount", "IAMRole", "assumedBy: {serviceAccount: app}"},
	} {
		for cause, refuse := range map[string]func(e *harness.Env, target string) (lift func()){
			"quota": refuseByQuota, "policy": refuseByPolicy, "webhook": refuseAsAWebhook,
		} {
			e.RunParallel(t, "a "+cause+" refuses a "+c.target, func(t *testing.T, e *harness.Env) {
				lift := refuse(e, c.target)
				e.Create(c.kind, "owner", c.spec)
				e.WaitReason(c.kind, "owner", v1alpha1.ReasonOutputConflict, c.target+" app", cause)
				assert.Equal(t, corev1.EventTypeWarning, e.WaitEvent("owner", v1alpha1.ReasonOutputConflict, c.target+" app").Type)
				lift()
				e.WaitReady(c.kind, "owner")
				assert.True(t, e.Exists(c.target, "app"))
				assert.Equal(t, []string{"CreateStack"}, e.Writes(c.kind, "owner"))
			})
		}
	}

	e.RunParallel(t, "a policy refuses the annotation on a chart's ServiceAccount", func(t *testing.T, e *harness.Env) {
		e.Kubectl("create", "serviceaccount", "app")
		lift := refuseByPolicy(e, "ServiceAccount")
		e.Create("IAMRole", "owner", "assumedBy: {serviceAccount: app}")
		e.WaitReason("IAMRole", "owner", v1alpha1.ReasonOutputConflict, "ServiceAccount app", "policy")
		lift()
		assert.Equal(t, e.WaitReady("IAMRole", "owner").Status.Outputs["arn"], e.ServiceAccount("app").Annotations[roleAnnotation])
	})

	e.RunParallel(t, "drift is checked while a target is refused", func(t *testing.T, e *harness.Env) {
		refuseByQuota(e, "ConfigMap")
		e.Create("SQSQueue", "jobs", "properties: {visibilityTimeout: 60}")
		queue := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonOutputConflict)
		require.NoError(t, e.Cloud.Sim.EditResource("AWS::SQS::Queue", queue.Status.Outputs["id"], map[string]any{"VisibilityTimeout": 5}))
		e.LookAgain("SQSQueue", "jobs")
		drifted := e.WaitDrifted("SQSQueue", "jobs", metav1.ConditionTrue, "visibilityTimeout")
		assert.Equal(t, v1alpha1.ReasonOutputConflict, harness.Reason(drifted))
	})
}

func resourceOf(target string) string { return strings.ToLower(target) + "s" }

// waitRefused covers the moment that a quota or a policy takes to reach the API server's admission.
func waitRefused(e *harness.Env, target, cause string) {
	probe := harness.Manifest(target, "probe", "type: ExternalName, externalName: example.com")
	e.Eventually("the "+cause+" to take effect", func() bool {
		err := e.TryApply(probe, "--dry-run=server", "--validate=false")
		return err != nil && strings.Contains(err.Error(), cause)
	})
}

func refuseByQuota(e *harness.Env, target string) (lift func()) {
	count := "count/" + resourceOf(target)
	e.Kubectl("create", "quota", "none", "--hard="+count+"=0")
	// This cluster runs no quota controller to fill in the status.
	status := fmt.Sprintf(`{"status": {"hard": {%[1]q: "0"}, "used": {%[1]q: "0"}}}`, count)
	e.Kubectl("patch", "quota", "none", "--subresource=status", "--type=merge", "--patch", status)
	waitRefused(e, target, "exceeded quota")
	return func() { e.Kubectl("delete", "quota", "none") }
}

// refuseByPolicy installs an admission policy that reaches only the namespace.
func refuseByPolicy(e *harness.Env, target string) (lift func()) {
	e.Apply(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%[2]s]}]
  validations: [{expression: "false", message: our policy says no}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, e.Namespace, resourceOf(target)))
	waitRefused(e, target, "our policy says no")
	return func() { e.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", e.Namespace) }
}

// refuseAsAWebhook answers with 400, as the API server does for a webhook whose denial names no code.
func refuseAsAWebhook(e *harness.Env, target string) (lift func()) {
	writes := harness.Requests{Verbs: "create update patch", Resource: resourceOf(target), Namespace: e.Namespace}
	return e.RefuseRequests(writes, http.StatusBadRequest, `admission webhook "guard.example.com" denied the request`).Lift
}
