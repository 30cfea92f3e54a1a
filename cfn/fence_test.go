package cfn_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestBeforeSendStopsWritesThatAreAlreadyWaitingForTheLimiter(t *testing.T) {
	var deposed atomic.Bool
	options := cfn.Options{QPS: 1, BeforeSend: func(context.Context) error {
		if deposed.Load() {
			return errors.New("not the leader")
		}
		return nil
	}}
	simulate(t, cfntest.Options{}, options, func(w *world) {
		w.load()
		const asked = 10
		var calls sync.WaitGroup
		var refused atomic.Int32
		for i := range asked {
			calls.Go(func() {
				if _, err := w.Create(w.Context(), queue("cairn-"+strconv.Itoa(i), 30)); err != nil {
					refused.Add(1)
				}
			})
		}
		w.pass(3500 * time.Millisecond)
		sent := w.sim.Writes()
		deposed.Store(true)
		calls.Wait()

		require.Positive(w, sent)
		require.Less(w, sent, asked)
		require.Equal(w, sent, w.sim.Writes())
		require.EqualValues(w, asked-sent, refused.Load())
	})
}
