package chaos

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	operationsPerRound = 500
	// timeScale makes the operator's second 40 ms.
	timeScale = 0.04
	// gcPercent trades memory for time, here and in the API server.
	gcPercent = 300
)

func scaled(d time.Duration) time.Duration { return time.Duration(float64(d) * timeScale) }

func TestMain(m *testing.M) {
	// Every stop breaks the operator's watches, which the libraries would report.
	klog.SetLogger(logr.Discard())
	runtimelog.SetLogger(logr.Discard())
	debug.SetGCPercent(gcPercent)
	harness.Main(m)
}

// setting reads whole numbers above 0, with commas between them, from the environment.
func setting(t *testing.T, name string, fallback int) (numbers []int) {
	text := cmp.Or(os.Getenv(name), strconv.Itoa(fallback))
	for word := range strings.SplitSeq(text, ",") {
		number, err := strconv.Atoi(word)
		require.True(t, err == nil && number > 0, "%s is %q, and takes only whole numbers above 0", name, text)
		numbers = append(numbers, number)
	}
	return numbers
}

func TestRandomOperationsUnderFaultsKeepTheInvariants(t *testing.T) {
	seeds := setting(t, "CAIRN_SEED", 1)
	operations := setting(t, "CAIRN_SOAK_OPERATIONS", operationsPerRound)[0]
	// The replicas' binary is built before any clock that matters is running.
	_, err := harness.Binary()
	require.NoError(t, err)
	run := &run{began: time.Now(), totals: map[string]int{}}
	t.Cleanup(func() { run.end(t) })
	for number := 0; number*operationsPerRound < operations; number++ {
		for _, seed := range seeds {
			t.Run(fmt.Sprintf("seed=%d,round=%d", seed, number), func(t *testing.T) {
				// Rounds mostly wait, so several run at once, each in a cluster that it has to itself.
				t.Parallel()
				r := newRound(t, run.borrowCluster(t), seed, number)
				defer run.add(r)
				r.play(min(operationsPerRound, operations-number*operationsPerRound))
			})
		}
	}
}

// run is what the rounds share.
type run struct {
	began time.Time

	mutex              sync.Mutex
	idle               []*harness.Cluster
	totals             map[string]int
	rounds, operations int
}

func (r *run) borrowCluster(t *testing.T) (cluster *harness.Cluster) {
	r.mutex.Lock()
	if len(r.idle) > 0 {
		cluster, r.idle = r.idle[0], r.idle[1:]
	}
	r.mutex.Unlock()
	if cluster == nil {
		var err error
		cluster, err = harness.StartClusterWith(t.Context(), harness.ClusterOptions{Env: []string{fmt.Sprint("GOGC=", gcPercent)}})
		require.NoError(t, err)
	}
	t.Cleanup(func() {
		if t.Failed() || !assert.NoError(t, cluster.RemoveObjects(context.Background())) {
			assert.NoError(t, cluster.Stop())
			return
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.idle = append(r.idle, cluster)
	})
	return cluster
}

func (r *run) add(round *round) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.rounds++
	r.operations += round.done
	for name, count := range round.counts() {
		r.totals[name] += count
	}
}

func (r *run) end(t *testing.T) {
	for _, cluster := range r.idle {
		assert.NoError(t, cluster.Stop())
	}
	var summary strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.totals)) {
		fmt.Fprintf(&summary, "%8d  %s\n", r.totals[name], name)
	}
	t.Logf("%d operations in %d rounds, in %s:\n%s", r.operations, r.rounds, time.Since(r.began).Round(time.Second), &summary)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
