package resource

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// requireEscaped looks at every status that was ever saved.
func (s *subject) requireEscaped() {
	s.Helper()
	text, err := json.Marshal(s.statuses)
	require.NoError(s, err)
	require.False(s, strings.ContainsAny(string(text), "\u202e\u009b"), "%s", text)
	require.Contains(s, string(text), `\\u202e`)
}

func TestControlsNeverReachAStatus(t *testing.T) {
	t.Run("from a spec", func(t *testing.T) {
		onBench(t, func(b *bench) {
			s := b.queue(`properties: {"a\u202e\u009b\e": 1}`).until(v1alpha1.ReasonInvalidSpec)
			s.requireEscaped()
			s.requireSteady(10 * time.Minute)
		})
	})
	t.Run("from AWS", func(t *testing.T) {
		onBench(t, func(b *bench) {
			b.breakResources(cfntest.OnCreate, "taken\u202e")
			b.queue("{}").until(v1alpha1.ReasonCreateFailed).requireEscaped()
		})
	})
	t.Run("in a plan, which can still be approved", func(t *testing.T) {
		onBench(t, func(b *bench) {
			s := b.apply("SNSTopic", "news", "{}").untilReady()
			s.edit(`{approval: Always, properties: {displayName: "a\u202e\u009b"}}`)
			s.until(v1alpha1.ReasonAwaitingApproval).requireEscaped()
			s.requireSteady(10 * time.Minute)
			s.approve()
			s.untilReady()
		})
	})
}
