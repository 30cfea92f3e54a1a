package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestWhatCannotBeDeployedSaysWhyAndWritesNothing(t *testing.T) {
	type obstacle struct{ spec, reason, condition string }
	each(t, map[string]obstacle{
		"no Account":          {"account: other", v1alpha1.ReasonWaitingForAccount, v1alpha1.ConditionReconciling},
		"another region":      {"region: us-east-2", v1alpha1.ReasonNotAllowed, v1alpha1.ConditionStalled},
		"an unknown property": {"properties: {colour: red}", v1alpha1.ReasonInvalidSpec, v1alpha1.ConditionStalled},
		"a missing referent":  {"dependsOn: [{kind: SNSTopic, name: x}]", v1alpha1.ReasonWaitingForReference, v1alpha1.ConditionReconciling},
		"suspended":           {"suspend: true", v1alpha1.ReasonSuspended, v1alpha1.ConditionStalled},
	}, func(b *bench, c obstacle) {
		s := b.queue(c.spec).until(c.reason)
		require.True(b, s.is(c.condition))
		s.requireSteady(10 * time.Minute)
		require.Zero(b, b.sim.Writes())

		s.edit("{}")
		s.untilReady()
	})
}

func TestTheFinalizerComesBeforeTheStack(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.onWorker()
		require.Equal(b, []string{v1alpha1.Finalizer}, s.object().Finalizers)

		s.untilReady()
		s.change(func(object *v1alpha1.Resource) { object.Finalizers = []string{"example.com/other"} })
		s.pass()
		require.Equal(b, []string{"example.com/other", v1alpha1.Finalizer}, s.object().Finalizers)
	})
}

func TestAnObjectThatWasLetGoIsLeftAlone(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.change(func(object *v1alpha1.Resource) { object.Finalizers = []string{"example.com/other"} })
		s.delete()
		next, err := start(s.bare())
		require.NoError(b, err)
		require.Equal(b, gone{}, next)
	})
}

func TestAMissingOutputIsWantedOnlyIfSomethingUsesIt(t *testing.T) {
	type use struct {
		spec   string
		asked  []string
		wanted bool
	}
	each(t, map[string]use{
		"nothing":        {"{}", []string{"id"}, false},
		"another object": {"{}", []string{"arn"}, true},
		"its own target": {`outputs: {configMap: {data: {ARN: "$(self/arn)"}}}`, nil, true},
	}, func(b *bench, c use) {
		s := b.queue(c.spec).untilReady()
		b.wanted = c.asked
		p := s.bare()
		delete(p.status.Outputs, "arn")
		_, err := prepare(p)
		require.NoError(b, err)
		require.Equal(b, c.wanted, p.facts.Desired.OutputsWanted)
	})
}
