package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// round is three namespaces, one simulator and one series of random choices. Its methods run on the test's goroutine.
type round struct {
	t                *testing.T
	ctx              context.Context
	seed, number     int
	random           *rand.Rand
	cluster          *harness.Cluster
	kube             client.Client
	user             *harness.User
	namespace, annex string
	// depot is the namespace that vaults move to.
	depot     string
	vaults    []*vault
	observers []*observer
	cloud     *harness.Cloud
	operator  *operator
	weather   *weather
	log       *history
	requests  requests
	foreign   foreign
	slots     []slot
	names     int

	// done counts the operations, and chosen is the slot of the last. deck has the rare operations that are yet to be dealt.
	done   int
	chosen slot
	deck   []int
}

func newRound(t *testing.T, cluster *harness.Cluster, seed, number int) *round {
	series := func(use int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), uint64(number*4+use))) }
	env := cluster.NewEnv(t)
	env.InstallCRDs(key, topic, queue, bucket, table, database)
	cloud := harness.StartSimulator(cfntest.Options{
		Seed: series(0).Uint64(), OperationTime: scaled(2 * time.Second),
		TypeTimes: map[string]time.Duration{kinds[database].awsType: scaled(6 * time.Second)},
	})
	t.Cleanup(func() { require.NoError(t, cloud.Stop()) })
	// Change sets do not report this replacement, so only the stack policy can stop it.
	cloud.Sim.DeclareReplacement(kinds[key].awsType, "PendingWindowInDays", false)

	r := &round{
		t: t, ctx: t.Context(), seed: seed, number: number, random: series(1), cluster: cluster, kube: env.User.Client, user: env.User,
		namespace: env.Namespace, annex: env.NewNamespace().Namespace, cloud: cloud, log: newHistory(), requests: newRequests(),
		slots: allSlots(), chosen: allSlots()[0], depot: env.NewNamespace().Namespace,
	}
	t.Cleanup(r.removeSources)
	r.addAccountAndBlueprint()
	r.addForeign()
	for cell := range cells {
		r.setSources(cell)
	}
	user, err := cluster.OperatorUser(r.ctx)
	require.NoError(t, err)
	r.operator = &operator{user: user, cloud: cloud, log: r.log, random: series(2)}
	r.operator.start()
	t.Cleanup(func() { r.operator.stop() })
	r.weather = &weather{sim: cloud.Sim, operator: r.operator, log: r.log, random: series(3)}
	env.WaitReady(v1alpha1.KindBlueprint, blueprintName)
	env.WaitServed(inbox)
	r.addObservers()
	r.addVaults(env)
	return r
}

// removeSources keeps each start of the operator in later rounds from listing them.
func (r *round) removeSources() {
	for _, namespace := range []string{r.namespace, r.annex} {
		for _, sort := range []client.Object{&corev1.ConfigMap{}, &corev1.Secret{}} {
			assert.NoError(r.t, r.kube.DeleteAllOf(context.Background(), sort, client.InNamespace(namespace)))
		}
	}
}

func (r *round) play(operations int) {
	r.drive(operations)
	r.weather.clear()
	r.require(r.awaitEnds())
	r.require(r.settle())
	if r.number == 0 {
		require.Positive(r.t, r.counts()[namespaceRemade])
	}
	for _, s := range r.slots {
		r.remove(s)
	}
	for _, v := range r.vaults {
		r.releaseVault(v)
	}
	for _, o := range r.observers {
		r.releaseObserver(o)
	}
	violations := r.settle()
	r.operator.stop()
	r.require(violations)
}

// require ends the round if there are violations, or if any invariant has been broken on the way here.
func (r *round) require(violations []violation) {
	violations = slices.Concat(violations, checkPast(r.gather()), r.log.violations())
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
	r.t.Fatalf("To play this round again: make soak SEEDS=%d ROUND=%d\nIt broke invariants:\n%s", r.seed, r.number, &text)
}

func (r *round) counts() map[string]int {
	totals := r.log.counted()
	for _, call := range r.cloud.Sim.Calls() {
		totals["AWS: calls"]++
		if slices.Contains([]string{"Throttling", "ThrottlingException", "InternalFailure", "ServiceUnavailable"}, call.Error) {
			totals["fault: calls refused with "+call.Error]++
		}
	}
	for _, entry := range r.cloud.Sim.Journal() {
		totals["AWS: resources "+string(entry.Event)]++
		if _, handmade := r.requests.handmade[entry.ID]; handmade && entry.Event == cfntest.Imported {
			totals[resourceAdopted]++
		}
	}
	for _, i := range r.log.allImports() {
		approves := func(v version) bool { return len(r.requests.approvedImports(i, v)) > 0 }
		if slices.ContainsFunc(r.requests.during(i.slot, i.call, i.call), approves) {
			totals[importApproved]++
		} else {
			totals[importUnasked]++
		}
	}
	for id := range r.log.stackBirths() {
		stack, _ := r.cloud.Sim.Stack(id)
		for _, status := range stack.Statuses {
			if strings.HasSuffix(status, "_FAILED") || strings.HasSuffix(status, "ROLLBACK_COMPLETE") {
				totals["fault: stacks reached "+status]++
			}
		}
	}
	return totals
}
