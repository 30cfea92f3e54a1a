package resource

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
)

// readWith has an object read as it would be if the API server held other text in place of some of its JSON.
func (s *subject) readWith(old, text string) {
	s.change(func(object *v1alpha1.Resource) {
		stored, err := json.Marshal(object)
		require.NoError(s, err)
		require.Contains(s, string(stored), old)
		*object = v1alpha1.Resource{}
		require.NoError(s, wire.Decode([]byte(strings.Replace(string(stored), old, text, 1)), object))
	})
}

func TestAnObjectThatCannotBeDecodedChangesNothingAndFollowsItsDeletionPolicy(t *testing.T) {
	each(t, map[string]int{"Delete": 1, "Retain": 0}, func(b *bench, deletions int) {
		policy := map[int]string{0: "Retain", 1: "Delete"}[deletions]
		s := b.queue("{deletionPolicy: " + policy + ", properties: {delaySeconds: 5}}").untilReady()
		writes := b.sim.Writes()
		s.readWith(`"delaySeconds":5`, `"delaySeconds":`+strings.Repeat("[", 9990)+strings.Repeat("]", 9990))
		s.until(v1alpha1.ReasonInvalidSpec)
		s.requireTold(v1alpha1.ReasonInvalidSpec, "spec.properties: the object has 9,993 levels")
		require.Equal(b, writes, b.sim.Writes())

		s.delete()
		s.untilGone()
		require.Equal(b, deletions, b.calls("DeleteStack"))
	})
}

func TestAStatusThatCannotBeReadIsToldOfAndKeepsItsStack(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		stack := s.status().Stack
		s.readWith(`"status":{`, `"status":{"failure":{"retryAt":"soon"},`)
		s.until(v1alpha1.ReasonInvalidStatus)
		s.requireTold(v1alpha1.ReasonInvalidStatus, "status.failure")
		require.Equal(b, stack, s.status().Stack)
	})
}
