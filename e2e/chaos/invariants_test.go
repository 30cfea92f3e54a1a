package chaos

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

type invariant string

const (
	oneStack        invariant = "at most one stack for an object"
	consent         invariant = "nothing is replaced or deleted without consent"
	keptInUse       invariant = "no stack is deleted while another uses it"
	foreignIntact   invariant = "nothing foreign is touched"
	noStuckObject   invariant = "no finalizer is stuck"
	noStackLeft     invariant = "no stack is left that should have gone"
	noChangeSetLeft invariant = "no change set is left"
	outputsMatch    invariant = "ConfigMaps equal the stacks' outputs"
	allReady        invariant = "every surviving object is Ready"
	runsSpec        invariant = "AWS runs the spec of a Ready object"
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
	foreign    foreign
	objects    map[slot]*v1alpha1.Resource
	configMaps map[string]map[string]string
	stacks     []cfntest.Stack
	resources  []cfntest.Resource
	journal    []cfntest.Entry
	calls      []cfntest.Call
	saves      map[string][]save
	births     map[string]time.Time
	previews   map[string][]preview
	uses       []use
}

// checkPast checks the invariants that hold at any moment.
func checkPast(w world) []violation {
	return slices.Concat(w.checkConsent(), w.checkUses(), w.checkForeign())
}

// checkPresent checks those that hold once the faults have ended and the operator has caught up.
func checkPresent(w world) []violation {
	var found []violation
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
		case harness.Reason(object) == "" || !meta.IsStatusConditionTrue(object.Status.Conditions, v1alpha1.ConditionReady):
			found = append(found, violated(allReady, s.name(), "is %s: %s", harness.Reason(object), harness.Message(object)))
		case len(stacks) == 0:
			found = append(found, violated(runsSpec, s.name(), "has no stack"))
		default:
			found = slices.Concat(found, w.checkConfigMap(s, stacks[0]), w.checkResource(s, stacks[0]))
		}
	}
	return found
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

func (w world) resourceOf(s slot, stack cfntest.Stack) (cfntest.Resource, bool) {
	i := slices.IndexFunc(w.resources, func(r cfntest.Resource) bool { return r.Stack == stack.Name && r.Type == kinds[s.kind].awsType })
	if i < 0 {
		return cfntest.Resource{}, false
	}
	return w.resources[i], true
}

func (w world) checkResource(s slot, stack cfntest.Stack) []violation {
	resource, exists := w.resourceOf(s, stack)
	if !exists {
		return []violation{violated(runsSpec, s.name(), "has no resource")}
	}
	if w.importedAsItWas(s, resource) {
		return nil
	}
	var found []violation
	expect := func(what, want string, have any) {
		if text := fmt.Sprint(have); !strings.Contains(text, want) || what == "setting" && text != want {
			found = append(found, violated(runsSpec, s.name(), "has the %s %s, not %s", what, text, want))
		}
	}
	wanted := w.latest(s).spec
	source := w.sources[s.cell]
	if wanted.Sourced {
		wanted.Setting = source.setting
	}
	var setting any = resource.Properties
	for _, name := range kinds[s.kind].settingPath {
		parent, _ := setting.(fields)
		setting = parent[name]
	}
	expect("setting", strconv.Itoa(wanted.Setting), setting)
	expect("name", wanted.Name, resource.Name)
	if wanted.Sourced && s.kind == database {
		expect("password", source.password, resource.Properties["MasterUserPassword"])
	}
	for referent := range w.objects {
		for _, other := range w.stacksOf(referent) {
			// A topic reaches a queue through the queue's policy, which is a resource of its own.
			if used, ok := w.resourceOf(referent, other); ok && wanted.uses(s, referent) && referent.kind != topic {
				expect("reference", used.ARN, resource.Properties)
			}
		}
	}
	return found
}

// importedAsItWas is true if a resource may differ from its spec because an import changes nothing. The object that
// imported it must report that as drift.
func (w world) importedAsItWas(s slot, resource cfntest.Resource) bool {
	reported := meta.IsStatusConditionTrue(w.objects[s].Status.Conditions, v1alpha1.ConditionDrifted)
	return slices.ContainsFunc(w.journal, func(entry cfntest.Entry) bool {
		return entry.Event == cfntest.Imported && entry.ID == resource.ID && (reported || w.lifeAt(s, entry.Time) != w.latest(s).life)
	})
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
