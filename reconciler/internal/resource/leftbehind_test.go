package resource

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestWhatAReplacementLeavesInAWSIsListed(t *testing.T) {
	type replacement struct{ kind, spec, says string }
	each(t, map[string]replacement{
		"retained":    {"S3Bucket", "properties: {bucketName: %s}", "it was retained"},
		"not deleted": {"SNSTopic", "properties: {topicName: %s}", "gave up: it is stuck"},
	}, func(b *bench, c replacement) {
		b.breakResources(cfntest.OnCleanup, "it is stuck")
		s := b.apply(c.kind, "thing", fmt.Sprintf(c.spec, "first")).untilReady()
		old := s.status().Outputs["id"]
		s.edit(fmt.Sprintf(c.spec, "second"))
		s.until(v1alpha1.ReasonAwaitingApproval).approve()
		s.untilReady()
		require.Len(b, s.status().LeftBehind, 1)
		require.Equal(b, old, s.status().LeftBehind[0].ID)
		require.Contains(b, s.ready().Message, old)
		s.requireTold(eventLeftBehind, c.says)
	})
}

func TestAnAdoptionsPlaceholderIsNeverLeftBehind(t *testing.T) {
	onBench(t, func(b *bench) {
		b.slowQueue()
		b.breakResources(cfntest.OnCleanup, "it is stuck")
		s := b.queue(adoptsOldQueue(`properties: {visibilityTimeout: 5, delaySeconds: 9}`)).untilReady()
		require.Empty(b, s.status().LeftBehind)
	})
}

func TestAResourceThatTheStackStillHoldsIsNotLeftBehind(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		p := s.onWorker().pass
		held := v1alpha1.LeftResource{Type: queueType, ID: s.status().Outputs["id"]}
		left := v1alpha1.LeftResource{Type: queueType, ID: "other"}
		p.status.Operation = &v1alpha1.Operation{Type: v1alpha1.OperationUpdate, Leaves: []v1alpha1.LeftResource{held, left}}
		_, err := findLeftBehind(b.Context(), p, b.session)
		require.NoError(b, err)
		require.Equal(b, []v1alpha1.LeftResource{left}, p.status.LeftBehind)
	})
}

func TestLeaveBehindKeepsTheLatestAndTellsOfEachOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		p := b.queue("{}").bare()
		for i := range maxLeftBehind + 2 {
			leaveBehind(p, []v1alpha1.LeftResource{{ID: strconv.Itoa(i)}, {ID: strconv.Itoa(i)}})
		}
		require.Len(b, p.status.LeftBehind, maxLeftBehind)
		require.Equal(b, "2", p.status.LeftBehind[0].ID)
		require.Len(b, p.news, maxLeftBehind+2)
	})
}
