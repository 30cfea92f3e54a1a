package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

func TestCallState(t *testing.T) {
	now, operation := time.Now(), &v1alpha1.Operation{Token: "ours"}
	m := memo{call: call{token: "ours"}}
	require.Equal(t, decide.CallNotSent, m.callState(operation, now, 0))

	operation.Token = "an earlier process's"
	require.Equal(t, decide.CallRecent, m.callState(operation, now, 0))
	require.Equal(t, decide.CallRecent, m.callState(operation, now.Add(unknownLag-1), 0))
	require.Equal(t, decide.CallOverdue, m.callState(operation, now.Add(unknownLag), 0))
}

func TestANewObjectOfTheSameNameInheritsNoMemo(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.bare().memo.errors = 5
		require.Equal(b, 5, s.bare().memo.errors)
		s.restore()
		require.Zero(b, s.bare().memo.errors)
	})
}
