package chaos

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

const (
	// spellLength is the mean number of operations in a spell of faults.
	spellLength = 30
	// stopEvery is the mean number of operations between two stops of the operator.
	stopEvery = 25
	// staleBound is inside the 15 to 20 seconds that the operator allows for.
	staleBound = 10 * time.Second
)

// liveReads are the calls to Cloud Control.
var liveReads = cfntest.Match{Action: "GetResource|ListResources"}

var awsFaults = []struct {
	name string
	cfntest.Fault
}{
	{"throttling", cfntest.Fault{Code: "Throttling", Probability: 0.1}},
	{"throttled reads of resources", cfntest.Fault{Match: liveReads, Code: "Throttling", Probability: 0.3}},
	{"server errors", cfntest.Fault{Match: cfntest.Match{Action: "*"}, Code: "InternalFailure", Probability: 0.1}},
	{"reads that go backwards", cfntest.Fault{Stale: scaled(staleBound), Probability: 0.5}},
	{"reads that lag", cfntest.Fault{Stale: scaled(staleBound / 2)}},
	{"failing creates", cfntest.Fault{Fail: cfntest.OnCreate, Probability: 0.4}},
	{"failing updates", cfntest.Fault{Fail: cfntest.OnUpdate, Probability: 0.5}},
	{"failing imports", cfntest.Fault{Fail: cfntest.OnImport, Probability: 0.5}},
	{"failing rollbacks", cfntest.Fault{Fail: cfntest.OnRollback, Probability: 0.8}},
	{"failing cleanups", cfntest.Fault{Fail: cfntest.OnCleanup, Probability: 0.8}},
	{"failing deletions", cfntest.Fault{Fail: cfntest.OnDelete, Probability: 0.6}},
}

// weather turns faults on and off in spells, so that they come both alone and together.
type weather struct {
	sim      *cfntest.Server
	operator *operator
	log      *history
	random   *rand.Rand
	removals []func()
	spared   bool
}

// spareTheOperator keeps stops and Kubernetes' refusals away from a long fault, whose effect they would hide, until resume is called.
func (w *weather) spareTheOperator() (resume func()) {
	w.spared = true
	w.operator.setFaults(func(f *wireFaults) { f.cutIn, f.refusal = 0, refusal{} })
	return func() { w.spared = false }
}

func (w *weather) step() {
	if w.random.IntN(spellLength) == 0 {
		w.newSpell()
	}
	if w.random.IntN(stopEvery) == 0 && !w.spared {
		// Most calls are reads or go to Kubernetes, so stops are biased towards writes and AWS, where they are most dangerous.
		calls := 1 + w.random.IntN(6)
		atWrites := w.random.IntN(3) > 0
		atAWS := w.random.IntN(2) == 0
		w.operator.setFaults(func(f *wireFaults) { f.cutIn, f.cutAtWrites, f.cutAtAWS = calls, atWrites, atAWS })
	}
}

func (w *weather) newSpell() {
	w.endSpell()
	var names []string
	comes := func(name string) bool {
		if w.random.IntN(5) >= 2 {
			return false
		}
		names = append(names, name)
		w.log.count("fault: spells of " + name)
		return true
	}
	for _, fault := range awsFaults {
		if comes(fault.name) {
			if fault.Fail != "" {
				// The operator retries the first cause at a steady pace, and backs off from the second.
				fault.Message = pick(w.random, "Internal Failure", "The service refused")
			}
			w.removals = append(w.removals, w.sim.Inject(fault.Fault))
		}
	}
	// An outage stops every import and every observer, so it is rarer than the rest.
	if w.random.IntN(3) == 0 && comes("outages of Cloud Control") {
		w.removals = append(w.removals, w.sim.Inject(cfntest.Fault{Match: liveReads, Code: "ServiceUnavailable"}))
	}
	var loseAWS, loseKubernetes float64
	if comes("lost replies from AWS") {
		loseAWS = 0.15
	}
	if comes("lost replies from Kubernetes") {
		loseKubernetes = 0.1
	}
	var refuse refusal
	if !w.spared && comes("writes refused by Kubernetes") {
		// A missing right or an admission policy refuses all writes of one sort. An API server in trouble refuses some of each.
		refuse = pick(w.random,
			refusal{"/status", http.StatusForbidden, 1}, refusal{"/configmaps", http.StatusForbidden, 1},
			refusal{http.MethodPatch, http.StatusForbidden, 1}, refusal{"", http.StatusUnprocessableEntity, 0.2},
			refusal{"", http.StatusTooManyRequests, 0.3}, refusal{"", http.StatusInternalServerError, 0.3})
	}
	w.operator.setFaults(func(f *wireFaults) { f.loseAWS, f.loseKubernetes, f.refusal = loseAWS, loseKubernetes, refuse })
	w.log.add("", "faults: %q %+v", names, refuse)
}

func (w *weather) endSpell() {
	for _, remove := range w.removals {
		remove()
	}
	w.removals = nil
}

func (w *weather) clear() {
	w.endSpell()
	w.operator.setFaults(func(f *wireFaults) { *f = wireFaults{} })
	w.log.add("", "the faults end")
}
