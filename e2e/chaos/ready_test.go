package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file is the invariant that an object which says Ready matches AWS.

const mainResource = "Main"

// deployed is the simulator's truth about one object's stack. The zero value is no stack.
type deployed struct {
	cfntest.Stack
	// applied has the properties that the stack gave its main resource. Drift does not show in them.
	applied fields
}

func look(sim *cfntest.Server, stackName string) deployed {
	stack, _ := sim.Stack(stackName)
	return deployed{stack, sim.Applied(stackName, mainResource)}
}

func (d deployed) exists() bool { return d.ID != "" }

func (d deployed) atRest() bool {
	return slices.Contains([]string{
		"CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "IMPORT_COMPLETE", "IMPORT_ROLLBACK_COMPLETE",
	}, d.Status)
}

func isReady(object *v1alpha1.Resource) bool {
	ready := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Status == "True" && ready.ObservedGeneration == object.Generation && harness.Reason(object) != ""
}

// differences collects how AWS differs from what is wanted.
type differences []string

func (d *differences) equal(what string, have, want any) {
	if textOf(have) != textOf(want) {
		*d = append(*d, fmt.Sprintf("the %s is %q, not %q", what, textOf(have), textOf(want)))
	}
}

func (d *differences) holds(what string, have any, want string) {
	if !strings.Contains(textOf(have), want) {
		*d = append(*d, fmt.Sprintf("the %s is not %s", what, want))
	}
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func settingOf(s slot, properties fields) any {
	var setting any = properties
	for _, name := range kinds[s.kind].settingPath {
		parent, _ := setting.(fields)
		setting = parent[name]
	}
	return setting
}

// fromSpec compares what the spec alone decides.
func (w world) fromSpec(s slot, d deployed, wanted spec) (found differences) {
	if !d.atRest() || d.applied == nil {
		return differences{"the stack is " + cmp.Or(d.Status, "missing")}
	}
	if !wanted.Sourced {
		found.equal("setting", settingOf(s, d.applied), wanted.Setting)
	}
	name := suffixOfName.ReplaceAllString(textOf(d.applied[kinds[s.kind].awsName]), "")
	if wanted.Name != "" || !w.keeps(d, unnamed) {
		found.equal("name", name, wanted.Name)
	}
	switch s.kind {
	case key:
		found.equal("shape", d.applied["PendingWindowInDays"], 7+wanted.Shape)
	case table:
		found.holds("shape", d.applied["KeySchema"], wanted.shape())
	case database:
		found.equal("shape", d.applied["DBName"], wanted.shape())
		found.equal("use of a password", d.applied["MasterUserPassword"] != nil, wanted.Sourced)
	}
	if s.kind != key && (wanted.UsesKey || !w.keeps(d, hadAKey)) {
		found.equal("use of a key", strings.Contains(textOf(d.applied), ":kms:"), wanted.UsesKey)
	}
	if peer, _ := s.peer(); peer.kind == topic {
		found.equal("use of a queue policy", len(d.Resources) > 1, wanted.UsesPeer)
	} else {
		found.equal("use of a queue", strings.Contains(textOf(d.applied), ":sqs:"), wanted.UsesPeer)
	}
	return found
}

// fromAll also compares what the spec takes from elsewhere. The operator hears of that a little later than the driver writes it.
func (w world) fromAll(s slot) differences {
	d, wanted, source := w.deployed[s], w.latest(s).spec, w.sources[s.cell]
	found := w.fromSpec(s, d, wanted)
	found.equal("Account's tag", d.Tags[accountTag], w.account().Tag)
	if wanted.Sourced {
		found.equal("setting", settingOf(s, d.applied), source.setting)
	}
	if wanted.Sourced && s.kind == database {
		found.equal("password", d.applied["MasterUserPassword"], source.password)
	}
	for _, referent := range wanted.referents(s) {
		// A topic reaches a queue through the queue's policy, which is a resource of its own.
		if arn := w.deployed[referent].Outputs["Arn"]; referent.kind != topic && w.objects[referent] != nil && isReady(w.objects[referent]) {
			found.holds("reference to "+referent.name(), d.applied, arn)
		}
	}
	return found
}

func (w world) fromBlueprint(s slot) (found differences) {
	if s.kind != inbox {
		return nil
	}
	d := w.deployed[s]
	found.equal("revision", d.applied["DelaySeconds"], w.blueprint.Revision)
	found.equal("number of resources", len(d.Resources), 1+w.blueprint.Revision%2)
	if name := w.latest(s).Name; name != "" {
		found.equal("name", d.applied["QueueName"], name+w.blueprint.suffix())
	}
	return found
}

// checkReady is for a Ready object once the operator has caught up.
func (w world) checkReady(s slot) []violation {
	d := w.deployed[s]
	found := w.fromAll(s)
	// While a rollout is stopped, an instance is Ready at the revision that it has.
	if isReady(w.blueprintObject) {
		found = append(found, w.fromBlueprint(s)...)
	}
	if w.account().shutsOut(s) || w.account().Kind == s.kind {
		found = append(found, "the Account does not admit it")
	}
	if len(found) == 0 {
		found = w.hiddenDrift(s)
	}
	if len(found) > 0 {
		return []violation{violated(matchesAWS, s.name(), "is Ready, but %s", strings.Join(found, "; "))}
	}
	return w.checkConfigMap(s, d.Stack)
}

// drift returns how the live resource differs from what its stack gave it.
func (w world) drift(s slot) (found differences) {
	d := w.deployed[s]
	live, exists := w.liveResource(s)
	if !exists {
		return differences{"the resource is gone"}
	}
	for _, name := range slices.Sorted(maps.Keys(d.applied)) {
		// An import's template repeats what AWS chose itself, which shows only in a read. A key has no window of its own:
		// CloudFormation takes that from the template when it deletes the key.
		shown := live.Properties[name] != nil && name != "PendingWindowInDays" || s.compares(name)
		if shown || !w.imported(live.ID, time.Time{}) {
			found.equal("live "+name, live.Properties[name], d.applied[name])
		}
	}
	return found
}

func (w world) liveResource(s slot) (cfntest.Resource, bool) {
	d := w.deployed[s]
	i := slices.IndexFunc(w.resources, func(r cfntest.Resource) bool { return r.Stack == d.Name && r.ID == d.Resources[mainResource] })
	if i < 0 {
		return cfntest.Resource{}, false
	}
	return w.resources[i], true
}

// hiddenDrift is the drift that the object's policy should have had reported or reverted.
func (w world) hiddenDrift(s slot) differences {
	policy := cmp.Or(w.latest(s).Drift, w.account().Drift)
	live, exists := w.liveResource(s)
	// AWS may refuse to make a resource again, or to replace one that was imported with other properties.
	revertible := exists && !w.imported(live.ID, time.Time{})
	reported := meta.IsStatusConditionTrue(w.objects[s].Status.Conditions, v1alpha1.ConditionDrifted)
	if policy == v1alpha1.DriftIgnore || reported && (policy != v1alpha1.DriftRevert || !revertible) {
		return nil
	}
	return w.drift(s)
}

func (w world) imported(id string, since time.Time) bool {
	return slices.ContainsFunc(w.journal, func(e cfntest.Entry) bool {
		return e.Event == cfntest.Imported && e.ID == id && e.Time.After(since)
	})
}

// owesDriftCheck is true if the operator must look for drift unasked, because this object has imported its resource.
func (w world) owesDriftCheck(s slot) bool {
	life := w.lifeOf(s)
	ignored := slices.ContainsFunc(life, func(v version) bool { return v.Drift == v1alpha1.DriftIgnore })
	return len(w.tampered[s]) == 0 && !ignored && w.imported(w.deployed[s].Resources[mainResource], life[0].from)
}

// claim is a status that turned an object Ready in the middle of the faults, and its stack at that moment.
type claim struct {
	slot
	save
	outputs map[string]string
	stack   deployed
}

func (w world) checkClaims() []violation {
	var found []violation
	for _, c := range w.claims {
		// The API server took the status, so the object had one of these versions.
		var wrong differences
		for _, v := range w.during(c.slot, c.sent, c.answered) {
			if wrong = w.fromSpec(c.slot, c.stack, v.spec); len(wrong) == 0 {
				break
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.stack.Outputs)) {
			wrong.equal("output "+name, c.outputs[strings.ToLower(name)], c.stack.Outputs[name])
		}
		if len(wrong) > 0 {
			found = append(found, violated(matchesAWS, c.name(), "turned Ready at %.3f, but %s",
				c.sent.Sub(w.began).Seconds(), strings.Join(wrong, "; ")))
		}
	}
	return found
}
