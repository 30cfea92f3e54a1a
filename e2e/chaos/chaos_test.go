package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	defaultSeed        = 1
	quickOperations    = 500
	operationsPerRound = 500
	// timeScale makes the operator's second 40 ms.
	timeScale = 0.04
	// operationGap gives the operator time to be in the middle of something when the next change comes.
	operationGap = 25 * time.Millisecond
)

func scaled(d time.Duration) time.Duration { return time.Duration(float64(d) * timeScale) }

func TestMain(m *testing.M) {
	// Every stop breaks the operator's watches, which the libraries would report.
	klog.SetLogger(logr.Discard())
	runtimelog.SetLogger(logr.Discard())
	harness.Main(m)
}

func setting(t *testing.T, name string, fallback int) int {
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	number, err := strconv.Atoi(text)
	require.True(t, err == nil && number > 0, "%s is %q, and must be a whole number above 0", name, text)
	return number
}

func TestRandomOperationsUnderFaultsKeepTheInvariants(t *testing.T) {
	first := setting(t, "CAIRN_SEED", defaultSeed)
	operations := setting(t, "CAIRN_SOAK_OPERATIONS", quickOperations)
	began := time.Now()
	totals := map[string]int{}
	rounds := (operations + operationsPerRound - 1) / operationsPerRound
	for i := range rounds {
		t.Run(fmt.Sprint("seed=", first+i), func(t *testing.T) {
			r := newRound(t, first+i)
			defer r.addCounts(totals)
			r.play(min(operationsPerRound, operations-i*operationsPerRound))
		})
	}
	var summary strings.Builder
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		fmt.Fprintf(&summary, "%8d  %s\n", totals[name], name)
	}
	t.Logf("%d operations in %d rounds from seed %d, in %s:\n%s", operations, rounds, first, time.Since(began).Round(time.Second), &summary)
}

// round is one namespace, one simulator and one seed. Its methods run on the test's goroutine.
type round struct {
	t         *testing.T
	ctx       context.Context
	seed      int
	random    *rand.Rand
	kube      client.Client
	user      *harness.User
	namespace string
	cloud     *harness.Cloud
	operator  *operator
	weather   *weather
	log       *history
	requests  requests
	foreign   foreign
	slots     []slot
	names     int
}

func newRound(t *testing.T, seed int) *round {
	env := harness.NewBare(t)
	env.InstallCRDs(slices.Collect(maps.Keys(kinds))...)
	cloud := harness.StartSimulator(cfntest.Options{
		Seed: uint64(seed), OperationTime: scaled(2 * time.Second),
		TypeTimes: map[string]time.Duration{kinds[database].awsType: scaled(6 * time.Second)},
	})
	t.Cleanup(func() { require.NoError(t, cloud.Stop()) })
	// Change sets do not report this replacement, so only the stack policy can stop it.
	cloud.Sim.DeclareReplacement(kinds[key].awsType, "PendingWindowInDays", false)

	r := &round{
		t: t, ctx: t.Context(), seed: seed, random: rand.New(rand.NewPCG(uint64(seed), 1)), kube: env.User.Client, user: env.User,
		namespace: env.Namespace, cloud: cloud, log: newHistory(), requests: newRequests(), slots: allSlots(),
	}
	account := &v1alpha1.Account{
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.DefaultAccount}, Spec: v1alpha1.AccountSpec{Region: harness.Region},
	}
	require.NoError(t, r.kube.Create(r.ctx, account))
	r.addForeign()
	for cell := range cells {
		r.setSources(cell)
	}
	user, err := env.Cluster.OperatorUser(r.ctx)
	require.NoError(t, err)
	r.operator = startOperator(user.Config, cloud, r.log, uint64(seed))
	t.Cleanup(r.operator.stop)
	r.weather = &weather{sim: cloud.Sim, operator: r.operator, log: r.log, random: rand.New(rand.NewPCG(uint64(seed), 2))}
	return r
}

func (r *round) play(operations int) {
	pace := time.NewTicker(operationGap)
	defer pace.Stop()
	chosen := r.slots[0]
	for done := 0; done < operations; {
		// Changes come in bursts, so that one overtakes another.
		if r.random.IntN(4) > 0 {
			chosen = pick(r.random, r.slots...)
		}
		if name := r.operate(chosen); name != "" {
			r.log.count("operation: " + name)
			done++
			r.weather.step()
			<-pace.C
		}
	}
	r.weather.clear()
	violations := r.settle()
	if len(violations) == 0 {
		for _, s := range r.slots {
			r.remove(s)
		}
		violations = r.settle()
	}
	r.operator.stop()
	r.report(slices.Concat(violations, checkPast(r.gather()), r.log.violations()))
}

func (r *round) report(violations []violation) {
	if len(violations) == 0 {
		return
	}
	var text strings.Builder
	var subjects []string
	for _, v := range violations {
		fmt.Fprintf(&text, "%s\n", v)
		if (v.subject != "" || len(violations) == 1) && !slices.Contains(subjects, v.subject) {
			subjects = append(subjects, v.subject)
		}
	}
	for _, entry := range r.cloud.Sim.Journal() {
		r.log.addAt(entry.Time, objectIn(entry.Stack), plain(fmt.Sprintf("journal: %s %s %s", entry.Event, entry.LogicalID, entry.ID)))
	}
	for _, subject := range subjects {
		fmt.Fprintf(&text, "\nThe history of %s:\n%s", subject, r.log.of(subject))
	}
	r.t.Errorf("CAIRN_SEED=%d broke invariants:\n%s", r.seed, &text)
}

func (r *round) addCounts(totals map[string]int) {
	for name, count := range r.log.counted() {
		totals[name] += count
	}
	for _, call := range r.cloud.Sim.Calls() {
		totals["AWS: calls"]++
		if call.Error == "Throttling" || call.Error == "InternalFailure" {
			totals["fault: calls refused with "+call.Error]++
		}
	}
	for _, entry := range r.cloud.Sim.Journal() {
		totals["AWS: resources "+string(entry.Event)]++
	}
	for id := range r.log.stackBirths() {
		stack, _ := r.cloud.Sim.Stack(id)
		for _, status := range stack.Statuses {
			if strings.HasSuffix(status, "_FAILED") || strings.HasSuffix(status, "ROLLBACK_COMPLETE") {
				totals["fault: stacks reached "+status]++
			}
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
