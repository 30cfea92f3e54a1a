package resource

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

// The actions are read from the source, so that a new one cannot be forgotten here too.
func TestEveryActionHasAStep(t *testing.T) {
	paths, err := filepath.Glob("../decide/*.go")
	require.NoError(t, err)
	declaration := regexp.MustCompile(`\sAction += "(\w+)"`)
	var actions []decide.Action
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			actions = append(actions, decide.Action(match[1]))
		}
	}
	require.Subset(t, actions, []decide.Action{decide.Read, decide.Create, decide.Release})
	for _, action := range actions {
		require.NotNil(t, stepFor(action), action)
	}
	require.Nil(t, stepFor("Dance"))
}

func TestAPassThatGoesRoundInCirclesIsAnError(t *testing.T) {
	onBench(t, func(b *bench) {
		p := b.queue("{}").onWorker().pass
		var err error
		for i := 0; err == nil && i <= maxDecisions; i++ {
			_, err = choose(p)
		}
		require.ErrorContains(b, err, "did not come to an end")
	})
}

func TestJustAfterARestartAReadingThatMayBeOldDeletesNothing(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("deletionPolicy: Delete").untilReady()
		s.change(func(object *v1alpha1.Resource) { object.Status.Stack.Revision = "newer" })
		s.delete()
		s.restart()
		s.runFor(unknownLag - time.Second)
		require.Zero(b, b.calls("DeleteStack"))
		s.runFor(10 * time.Second)
		require.Nil(b, s.object())
	})
}
