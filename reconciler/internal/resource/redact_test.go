package resource

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

const password = "correct-horse-battery"

func (b *bench) withPassword() *subject {
	b.Datas["Secret/shop/db"] = map[string]string{"password": password}
	return b.apply("SecretsManagerSecret", "db", `{deletionPolicy: Delete, properties: {secretString: "$(Secret/db/password)"}}`)
}

// requireUnseen looks for the start of the password too, since a message may be cut in the middle of it.
func (s *subject) requireUnseen() {
	s.Helper()
	shown, err := json.Marshal([]any{s.statuses, fmt.Sprint(s.events), fmt.Sprint(s.failures)})
	require.NoError(s, err)
	require.NotContains(s, string(shown), password[:10])
}

func TestAWSsQuotesOfASecretAreNeverShown(t *testing.T) {
	const quote = "the value " + password + " is not allowed"
	const redacted, withheld = "is not allowed", "reason is not shown"
	each(t, map[string]func(*subject) (says string){
		"in a refusal": func(s *subject) string {
			s.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Code: "ValidationError", Message: quote})
			s.until(v1alpha1.ReasonCreateFailed)
			return redacted
		},
		"in a failure, after the Secret has changed": func(s *subject) string {
			s.breakResources(cfntest.OnCreate, quote)
			s.pass()
			s.Datas["Secret/shop/db"]["password"] = "another-one"
			s.follow(time.Minute, func() bool { return s.status().Failure != nil })
			return redacted
		},
		"the same, after a restart": func(s *subject) string {
			s.breakResources(cfntest.OnCreate, quote)
			s.pass()
			s.Datas["Secret/shop/db"]["password"] = "another-one"
			s.restart()
			s.follow(time.Minute, func() bool { return s.status().Failure != nil })
			return withheld
		},
		"of a name, after a restart": func(s *subject) string {
			s.untilReady().breakResources(cfntest.OnUpdate,
				"CloudFormation cannot update a stack when a custom-named resource requires replacing. Rename "+password+" and update again.")
			s.Datas["Secret/shop/db"]["password"] = "another-one"
			s.restart()
			s.until(v1alpha1.ReasonUpdateFailed)
			return "cannot be replaced unless its name changes"
		},
		"in a deletion": func(s *subject) string {
			s.untilReady().breakResources(cfntest.OnDelete, quote)
			s.delete()
			s.until(v1alpha1.ReasonDeleteFailed)
			return redacted
		},
		"in a deletion, after the Secret has gone": func(s *subject) string {
			s.untilReady().breakResources(cfntest.OnDelete, quote)
			clear(s.Datas)
			s.delete()
			s.until(v1alpha1.ReasonDeleteFailed)
			return withheld
		},
	}, func(b *bench, fail func(*subject) string) {
		s := b.withPassword()
		says := fail(s)
		require.Contains(b, s.status().Failure.Message, says)
		s.requireUnseen()
	})
}

func TestASecretThatCloudFormationReadsItselfIsNeverShown(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.SecretPrefixes = []string{"shop"}
		b.sim.SetSecret(cfntest.Place{}, "shop/db", password)
		b.breakResources(cfntest.OnCreate, password+" is too weak")
		s := b.apply("SecretsManagerSecret", "copy", `properties: {secretString: "$(secretsmanager:shop/db)"}`)
		require.Contains(b, s.until(v1alpha1.ReasonCreateFailed).ready().Message, "is too weak")
		s.requireUnseen()
	})
}

func TestCairnsOwnErrorsAreRedactedBeforeTheyAreCut(t *testing.T) {
	onBench(t, func(b *bench) {
		b.refusals[publish.ConfigMaps] = errors.New(strings.Repeat("x", report.MaxCause-11) + password)
		s := b.withPassword()
		s.mayFail = true
		s.until(v1alpha1.ReasonInternalError).requireUnseen()
	})
}
