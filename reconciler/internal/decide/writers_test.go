package decide

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/stored"
)

// writtenBy names the latest writer first. The deciding cluster is "us".
func writtenBy(ids ...string) edit {
	return func(f *Facts) {
		f.Writer = "us"
		f.Stack.Parameters = stored.WithWriters(f.Stack.Parameters, stored.Writers{IDs: ids})
	}
}

func disputed(f *Facts) {
	writers := f.Writers()
	writers.Disputed = true
	writers.Disputes++
	f.Stack.Parameters = stored.WithWriters(f.Stack.Parameters, writers)
}

func chosen(f *Facts) { f.Object.Annotations[v1alpha1.AnnotationTakeOver] = f.TakeOverToken() }

func TestClustersOfOneName(t *testing.T) {
	const usable = cfn.StatusUpdateComplete
	superseded, tookOver := writtenBy("them", "us"), writtenBy("us", "them")
	asThem := func(f *Facts) { f.Writer = "them" }
	unidentified := func(f *Facts) { f.Writer = "" }
	for name, c := range map[string]struct {
		facts Facts
		want  Action
	}{
		"no writer is recorded":             {scene(usable, writtenBy(), edited), Update},
		"the only writer trusts the view":   {scene(usable, writtenBy("us"), edited), Update},
		"a restore writes nothing":          {scene(usable, writtenBy("them")), Settle},
		"a restore can edit":                {scene(usable, writtenBy("them"), edited, fresh), Update},
		"a restore can delete":              {scene(usable, writtenBy("them"), deleted, fresh), Delete},
		"a shared stack is read first":      {scene(usable, tookOver, edited), Read},
		"superseded with the same spec":     {scene(usable, superseded), Settle},
		"superseded, on a stale reading":    {scene(usable, superseded, edited), Read},
		"superseded with another spec":      {scene(usable, superseded, edited, fresh), Dispute},
		"superseded and suspended":          {scene(usable, superseded, edited, fresh, suspended), Conflict},
		"superseded, and AWS has refused":   {scene(usable, superseded, edited, fresh, failed(v1alpha1.OperationDispute, time.Hour)), Conflict},
		"superseded, and the stack broken":  {scene(cfn.StatusUpdateRollbackFailed, superseded, fresh), Conflict},
		"superseded, and the stack busy":    {scene(cfn.StatusUpdateInProgress, superseded, edited), Wait},
		"superseded and deleted":            {scene(usable, superseded, deleted, fresh), Retain},
		"disputed stops even who is served": {scene(usable, superseded, disputed), Conflict},
		"disputed stops who disputed":       {scene(usable, tookOver, disputed, edited, fresh), Conflict},
		"disputed stops a third":            {scene(usable, writtenBy("them", "others"), disputed, edited, fresh), Conflict},
		"disputed and deleted":              {scene(usable, tookOver, disputed, deleted, fresh), Retain},
		"chosen":                            {scene(usable, tookOver, disputed, chosen, edited, fresh), Update},
		"chosen, and deleted":               {scene(usable, tookOver, disputed, chosen, deleted, fresh), Delete},
		"chosen, to repair":                 {scene(cfn.StatusUpdateRollbackFailed, superseded, chosen, fresh), RollBack},
		"chosen in an earlier dispute":      {scene(usable, tookOver, disputed, chosen, disputed, edited, fresh), Conflict},
		"the other has the same manifest":   {scene(usable, tookOver, disputed, chosen, asThem, edited, fresh), Conflict},
		"a cluster that cannot know itself": {scene(usable, superseded, disputed, unidentified, edited), Update},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, c.want, Next(c.facts)) })
	}
}

func TestWhatAWriteRecords(t *testing.T) {
	const usable = cfn.StatusUpdateComplete
	both := []string{"us", "them"}
	adoptable := func(f *Facts) { f.Owner = Adoptable }
	require.Equal(t, stored.Writers{IDs: both}, scene(usable, writtenBy("them")).NextWriters())
	require.Equal(t, stored.Writers{IDs: both, Disputed: true, Disputes: 1}, scene(usable, writtenBy("them", "us")).NextWriters())
	require.Equal(t, stored.Writers{IDs: both, Disputes: 1}, scene(usable, writtenBy(both...), disputed, chosen).NextWriters())
	require.Equal(t, stored.Writers{IDs: both[:1]}, scene(usable, writtenBy("them", "us"), adoptable).NextWriters(),
		"a takeover from a cluster of another name starts anew")
}
