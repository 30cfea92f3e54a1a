package lanes

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bench holds workers back until drain, and runs them on the test's goroutine.
type bench struct {
	*Lanes
	workers []func()
	ran     []string
}

func newBench(ctx context.Context, width int) *bench {
	b := &bench{}
	b.Lanes = New(ctx, width, width, func(work func()) { b.workers = append(b.workers, work) })
	return b
}

func (b *bench) add(id, tenant string, background bool) {
	b.Schedule(Job{ID: id, Tenant: tenant, Background: background, Run: func(context.Context) { b.ran = append(b.ran, id) }})
}

func (b *bench) drain() []string {
	for len(b.workers) > 0 {
		work := b.workers[0]
		b.workers = b.workers[1:]
		work()
	}
	return b.ran
}

func TestOneTenantsThousandDoNotStarveAnothersOne(t *testing.T) {
	b := newBench(t.Context(), 4)
	for i := range 1000 {
		b.add(strconv.Itoa(i), "big", false)
	}
	b.add("lone", "small", false)
	assert.Len(t, b.workers, 4)
	assert.True(t, b.Backlog())
	ran := b.drain()
	require.Len(t, ran, 1001)
	assert.Equal(t, []string{"0", "lone", "1"}, ran[:3])
	assert.False(t, b.Backlog())
}

func TestBackgroundYieldsButIsNotStarved(t *testing.T) {
	b := newBench(t.Context(), 1)
	b.add("drift", "a", true)
	for i := range 30 {
		b.add(strconv.Itoa(i), "a", false)
	}
	assert.Equal(t, backgroundEvery-1, slices.Index(b.drain(), "drift"))
}

func TestReschedulingKeepsThePlaceAndRunsTheLatest(t *testing.T) {
	b := newBench(t.Context(), 1)
	b.add("first", "a", false)
	b.add("second", "a", false)
	b.Schedule(Job{ID: "first", Tenant: "a", Background: true, Run: func(context.Context) { b.ran = append(b.ran, "first again") }})
	assert.Equal(t, []string{"first again", "second"}, b.drain())
}

func TestReschedulingPromotes(t *testing.T) {
	b := newBench(t.Context(), 1)
	b.add("early", "a", true)
	b.add("late", "a", true)
	b.add("late", "a", false)
	assert.Equal(t, []string{"late", "early"}, b.drain())
}

func TestAnIDNeverRunsTwiceAtOnce(t *testing.T) {
	b := newBench(t.Context(), 2)
	b.Schedule(Job{ID: "x", Run: func(context.Context) {
		b.add("x", "", false)
		b.add("y", "", false)
		assert.Equal(t, []string{"y"}, b.drain(), "the free lane must leave x alone")
	}})
	assert.Equal(t, []string{"y", "x"}, b.drain())
}

func TestNothingStartsAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := newBench(ctx, 1)
	b.Schedule(Job{ID: "stop", Run: func(context.Context) { cancel() }})
	b.add("never", "", false)
	assert.Empty(t, b.drain())
}

func TestJobsThatHangLeaveOtherTenantsALane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(t.Context(), 3, 2, func(work func()) { go work() })
		begun, hang := make(chan string, 20), make(chan struct{})
		add := func(id, tenant string) {
			l.Schedule(Job{ID: id, Tenant: tenant, Run: func(context.Context) { begun <- tenant; <-hang }})
			synctest.Wait()
		}
		for i := range 10 {
			add(strconv.Itoa(i), "big")
		}
		add("lone", "small")
		require.Len(t, begun, 3)
		assert.Equal(t, []string{"big", "big", "small"}, []string{<-begun, <-begun, <-begun})

		close(hang)
		synctest.Wait()
		assert.Len(t, begun, 8)
		assert.Empty(t, l.busy)
	})
}
