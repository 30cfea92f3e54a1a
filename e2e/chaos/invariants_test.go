package chaos

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

type invariant string

const (
	oneStack           invariant = "at most one stack for an object"
	consent            invariant = "nothing is adopted, replaced or deleted without consent"
	keptInUse          invariant = "no stack is deleted while another uses it"
	foreignIntact      invariant = "nothing foreign is touched"
	noStuckObject      invariant = "no finalizer is stuck"
	noStackLeft        invariant = "no stack is left that should have gone"
	noChangeSetLeft    invariant = "no change set is left"
	outputsMatch       invariant = "ConfigMaps equal the stacks' outputs"
	allReady           invariant = "every object is Ready once its causes are mended"
	matchesAWS         invariant = "an object that says Ready matches AWS"
	causeHolds         invariant = "every object ends Ready, or stalled for a cause that still holds"
	oneWriter          invariant = "a leader that has been replaced begins no write"
	dataKept           invariant = "a protected or renamed resource lasts until its deletion is allowed"
	purgeLeavesNothing invariant = "a purge leaves nothing"
	accountedFor       invariant = "everything in the account belongs to a live object or a Leftover"
	importKeeps        invariant = "an import changes no property without an approval of that plan"
	onlyRead           invariant = "nothing is written to AWS for an observed object"
	pinHolds           invariant = "a match by tags stays for as long as it exists"
	showsLive          invariant = "an observed object's outputs are the live resource's"
	// These two are about the run and not its result.
	comesToRest  invariant = "the operator comes to rest"
	keepsRunning invariant = "the operator neither panics nor ends"
)

type violation struct {
	invariant
	subject, detail string
}

func violated(broken invariant, subject, format string, args ...any) violation {
	return violation{broken, subject, fmt.Sprintf(format, args...)}
}

func (v violation) String() string { return fmt.Sprintf("%s: %s %s", v.invariant, v.subject, v.detail) }

// world is all that the checks see. They are pure functions of it, and use none of the operator's logic.
type world struct {
	requests
	foreign foreign
	objects map[slot]*v1alpha1.Resource
	// Of these two, only the metadata and the conditions are read.
	accountObject, blueprintObject *v1alpha1.Resource
	deployed                       map[slot]deployed
	configMaps                     map[string]map[string]string
	stacks                         []cfntest.Stack
	resources                      []cfntest.Resource
	journal                        []cfntest.Entry
	calls                          []cfntest.Call
	saves                          map[string][]save
	births                         map[string]time.Time
	previews                       map[string][]preview
	uses                           []use
	claims                         []claim
	began                          time.Time
	vaults                         []*vault
	observers                      []*observer
	sightings                      []sighting
	imports                        []begunImport
	// others has the objects of each vault, observer and follower, by its name.
	others    map[string][]*v1alpha1.Resource
	leftovers []v1alpha1.LeftoverSpec
	snapshots []cfntest.Snapshot
}

// checkPast checks the invariants that hold at any moment.
func checkPast(w world) []violation {
	return slices.Concat(w.checkConsent(), w.checkUses(), w.checkForeign(), w.checkClaims(), w.checkVaultsKept(),
		w.checkImports(), w.checkOnlyRead(), w.checkPins())
}

// checkPresent checks those that hold once the driver has mended what it broke, and the operator has caught up.
func checkPresent(w world) []violation {
	found := slices.Concat(w.checkAdminObjects(), w.checkVaults(), w.checkObservers(), w.checkAccounted())
	if w.annexDeleted {
		found = append(found, violated(noStuckObject, "", "the deleted namespace is still there"))
	}
	for _, s := range allSlots() {
		stacks := w.stacksOf(s)
		object := w.objects[s]
		if len(stacks) > 1 {
			found = append(found, violated(oneStack, s.name(), "has %s and %s", stacks[0].ID, stacks[1].ID))
		}
		for _, stack := range stacks {
			if slices.ContainsFunc(stack.ChangeSets, func(name string) bool { return !w.openAtRetain(s, name) }) {
				found = append(found, violated(noChangeSetLeft, s.name(), "has %v", stack.ChangeSets))
			}
			if object == nil && !w.mayStay(s, stack) {
				found = append(found, violated(noStackLeft, s.name(), "is gone, and its stack is in %s", stack.Status))
			}
		}
		switch {
		case object == nil:
		case object.DeletionTimestamp != nil:
			found = append(found, violated(noStuckObject, s.name(), "is %s: %s", harness.Reason(object), harness.Message(object)))
		case !isReady(object):
			found = append(found, violated(allReady, s.name(), "is %s: %s", harness.Reason(object), harness.Message(object)))
		default:
			found = append(found, w.checkReady(s)...)
		}
	}
	return found
}

func (w world) resource(awsType, id string) (cfntest.Resource, bool) {
	if i := slices.IndexFunc(w.resources, func(r cfntest.Resource) bool { return r.Type == awsType && r.ID == id }); i >= 0 {
		return w.resources[i], true
	}
	return cfntest.Resource{}, false
}

func (w world) stacksOf(s slot) []cfntest.Stack {
	var found []cfntest.Stack
	for _, stack := range w.stacks {
		tags := stack.Tags
		if tags[v1alpha1.TagCluster] == harness.ClusterName && tags[v1alpha1.TagName] == s.name() && tags[v1alpha1.TagKind] == s.kind {
			found = append(found, stack)
		}
	}
	return found
}

func (w world) checkConfigMap(s slot, stack cfntest.Stack) []violation {
	want := map[string]string{"REGION": stack.Region, "ACCOUNTID": stack.Account}
	if s.kind == inbox {
		want["ID"] = stack.ID
	}
	have := map[string]string{}
	for name, value := range stack.Outputs {
		want[strings.ToUpper(name)] = value
	}
	for name, value := range w.configMaps[configMapOf(s)] {
		have[strings.ReplaceAll(name, "_", "")] = value
	}
	if !maps.Equal(want, have) {
		return []violation{violated(outputsMatch, s.name(), "publishes %v, and its stack has %v", have, want)}
	}
	return nil
}

func (w world) checkForeign() []violation {
	var found []violation
	for _, before := range w.foreign.stacks {
		if !slices.ContainsFunc(w.stacks, func(now cfntest.Stack) bool { return reflect.DeepEqual(before, now) }) {
			found = append(found, violated(foreignIntact, objectIn(before.Name), "the stack %s has changed", before.Name))
		}
		for _, c := range w.calls {
			// After a stale read, the operator learns that a name is taken only from a CreateStack that AWS refuses.
			if c.Write && c.Stack == before.Name && c.Action != "CreateStack" {
				found = append(found, violated(foreignIntact, objectIn(before.Name), "the stack %s was sent %s", before.Name, c.Action))
			}
		}
	}
	for _, before := range w.foreign.resources {
		if !slices.ContainsFunc(w.resources, func(now cfntest.Resource) bool { return reflect.DeepEqual(before, now) }) {
			found = append(found, violated(foreignIntact, "", "the %s %s has changed", before.Type, before.ID))
		}
	}
	for name, before := range w.foreign.configMaps {
		if !maps.Equal(before, w.configMaps[name]) {
			found = append(found, violated(foreignIntact, objectIn(name), "the ConfigMap %s has changed", name))
		}
	}
	return found
}
