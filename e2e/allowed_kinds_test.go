package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestWhatATenantMayUse(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic"}})

	e.RunTeam(t, "a Blueprint's kind allows what is inside it", "allow: {kinds: [Letterbox]}", func(_ *testing.T, e *harness.Env) {
		e.WaitMessage(v1alpha1.KindAccount, e.Account, "spec.allow.kinds[0]", "Letterbox")
		e.ServeBlueprint("Letterbox", tenantQueueTemplate, "")
		e.Wait(v1alpha1.KindAccount, e.Account, "to drop its note", func(account *v1alpha1.Resource) bool {
			return !strings.Contains(harness.Message(account), "Letterbox")
		})
		e.CreateReady("Letterbox", "mail", "")
		e.Create("SQSQueue", "bare", "")
		e.AssertRefused("SQSQueue", "bare", v1alpha1.ReasonNotAllowed, "spec.allow.kinds")
	})

	e.RunTeam(t, "an empty list allows nothing and deletes nothing", "allow: {kinds: [sns/*]}", func(t *testing.T, e *harness.Env) {
		topic := e.CreateReady("SNSTopic", "news", "")
		e.PatchAccount("spec: {allow: {kinds: []}}")
		e.WaitMessage(v1alpha1.KindAccount, e.Account, "no kind may use")
		e.WaitReason("SNSTopic", "news", v1alpha1.ReasonNotAllowed, "spec.allow.kinds")
		assert.Equal(t, "CREATE_COMPLETE", e.Stack(topic).Status)
		assert.True(t, e.Exists("ConfigMap", "news-snstopic"))
		e.Remove("SNSTopic", "news")
		assert.False(t, e.HasStack(topic))
	})

	e.RunTeam(t, "the owner ends the sharing", "", func(t *testing.T, e *harness.Env) {
		other := e.NewNamespace()
		queue := e.CreateReady("SQSQueue", "shared", "sharedWith: ["+other.Namespace+"]")
		uses := "properties: {displayName: $(" + e.Namespace + "/SQSQueue/shared/region)}"
		holder := other.CreateReady("SNSTopic", "holder", uses)
		other.CreateReady("SNSTopic", "marker", "deletionPolicy: Retain, "+uses)
		other.Remove("SNSTopic", "marker")
		e.Delete("SQSQueue", "shared")
		assert.NotEmpty(t, e.WaitReason("SQSQueue", "shared", v1alpha1.ReasonInUse).Annotations[v1alpha1.AnnotationRetainedFor])

		e.Patch("SQSQueue", "shared", "spec: {sharedWith: null}")
		e.WaitGone("SQSQueue", "shared")
		assert.False(t, e.HasStack(queue))
		assert.True(t, e.HasStack(holder))
	})

	e.RunTeam(t, "control characters are escaped", "", func(t *testing.T, e *harness.Env) {
		e.Create("SNSTopic", "steers", `overrides: {"a\e\u202e": {Ref: b}}`)
		const escaped = `a\u001b\u202e`
		e.WaitReason("SNSTopic", "steers", v1alpha1.ReasonInvalidSpec, escaped)
		e.WaitEvent("steers", v1alpha1.ReasonInvalidSpec, escaped)
		assert.False(t, strings.ContainsAny(e.Operator.Logs(), "\x1b\u202e"))
	})
}
