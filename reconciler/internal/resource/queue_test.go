package resource

import (
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/resolve"
)

func TestANamespaceResolvesOneObjectAtATimeAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue()
		defer q.ShutDown()
		flood := func(i int) resolve.ID { return resolve.ID{Namespace: "flood", Name: strconv.Itoa(i)} }
		// begun has each of a number of idle workers ask for an object, and returns those that have been handed out.
		taken := make(chan resolve.ID, 100)
		begun := func(idle int) (ids []resolve.ID) {
			for range idle {
				go func() {
					id, _ := q.Get()
					taken <- id
				}()
			}
			synctest.Wait()
			for len(taken) > 0 {
				ids = append(ids, <-taken)
			}
			return ids
		}
		for i := range 20 {
			q.Add(flood(i))
		}
		require.Equal(t, []resolve.ID{flood(0)}, begun(1))
		require.Empty(t, begun(1))

		lone := resolve.ID{Namespace: "other", Name: "lone"}
		q.Add(lone)
		require.Equal(t, []resolve.ID{lone}, begun(0))
		q.Done(lone)

		// The first pass goes on to its writes, and is woken again meanwhile. A waiting object is woken too.
		q.Add(flood(0))
		q.Add(flood(5))
		q.resolved(flood(0))
		require.Equal(t, []resolve.ID{flood(1)}, begun(1))
		require.Empty(t, begun(1))
		q.Done(flood(0))
		require.Empty(t, begun(0), "a pass gives way only once")

		q.Done(flood(1))
		for i := 2; i <= 20; i++ {
			require.Equal(t, []resolve.ID{flood(i % 20)}, begun(0))
			require.Empty(t, begun(1))
			q.Done(flood(i % 20))
		}
		require.Empty(t, begun(0))
		require.Empty(t, q.lines)
	})
}
