package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// This file is the invariant that an import changes nothing unasked, and its converse: one that changes nothing asks for nothing.

// begunImport is an import that AWS has accepted.
type begunImport struct {
	slot
	// read is when the operator last asked for the resource, or made the stack if that was later. No operator can heed a
	// change between then and the call.
	read, call time.Time
	// before is the resource at the call, and after is the same one at ready, when its object next said Ready.
	before, after cfntest.Resource
	ready         time.Time
}

// leaves has the plain values of some properties by their paths. Those are in lower case, where a spec's names and AWS's agree.
type leaves map[string]string

func leavesOf(properties fields) leaves {
	found := leaves{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case fields:
			for name, field := range value {
				walk(path+"."+strings.ToLower(name), field)
			}
		case []any:
			for i, item := range value {
				walk(fmt.Sprint(path, ".", i), item)
			}
		default:
			found[path[1:]] = textOf(value)
		}
	}
	walk("", properties)
	return found
}

func topOf(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

// reset is a value that is not as it is wanted. A side that lacks it is empty.
type reset struct{ path, live, wanted string }

func resetsBetween(live, wanted leaves) (found []reset) {
	both := maps.Clone(live)
	maps.Copy(both, wanted)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if live[path] != wanted[path] {
			found = append(found, reset{path, live[path], wanted[path]})
		}
	}
	return found
}

// compares reports whether a path is in a property that the driver sets and AWS returns. A name is part of the identifier.
func (s slot) compares(path string) bool {
	properties := spec{UsesKey: true, UsesPeer: true}.properties(s)
	maps.Copy(properties, kinds[s.kind].unwritten)
	delete(properties, "pendingWindowInDays")
	return slices.ContainsFunc(slices.Collect(maps.Keys(properties)), func(name string) bool { return strings.EqualFold(name, topOf(path)) })
}

// resets lists what a spec would change in a resource. A reference is among them as it is written.
func (p spec) resets(s slot, live cfntest.Resource) []reset {
	found := resetsBetween(leavesOf(live.Properties), leavesOf(p.properties(s)))
	found = slices.DeleteFunc(found, func(r reset) bool { return !s.compares(r.path) })
	if p.manifest(s)["allowFrom"] != nil {
		found = append(found, reset{path: "allowfrom", wanted: "a policy in place of any other"})
	}
	return found
}

func (r reset) isReference() bool { return strings.HasPrefix(r.wanted, "$(") }

// shownIn reports whether a plan has a line for the property, and none that gives other values.
func (r reset) shownIn(lines []v1alpha1.PropertyChange) (shown bool) {
	agrees := func(inPlan, value string) bool {
		return inPlan == "" || value == "" || strings.Trim(inPlan, `"`) == value
	}
	for _, line := range lines {
		name := strings.ToLower(line.Name)
		if name == r.path && (!agrees(line.Before, r.live) || !r.isReference() && !agrees(line.After, r.wanted)) {
			return false
		}
		shown = shown || strings.HasPrefix(name, topOf(r.path))
	}
	return shown
}

func (w world) checkImports() (found []violation) {
	for _, i := range w.imports {
		if w.changedInAWS(i.before.ID, i.read, i.call) {
			continue
		}
		var unasked []reset
		for _, v := range w.versionsAt(i) {
			// What a reference stood for at that moment is not known, so any live value may be it.
			resets := slices.DeleteFunc(v.resets(i.slot, i.before), func(r reset) bool { return r.isReference() && r.live != "" })
			if w.approvesResets(i, v, resets) && w.approvesResets(i, v, w.changesBy(i, v)) {
				unasked = nil
				break
			}
			unasked = slices.Concat(resets, w.changesBy(i, v))
		}
		if len(unasked) > 0 {
			found = append(found, violated(importKeeps, i.name(), "imported %s at %.3f, and no approved plan showed all of %+v",
				i.before.ID, i.call.Sub(w.began).Seconds(), unasked))
		}
	}
	return found
}

// versionsAt returns those that the operator may have gone by.
func (w world) versionsAt(i begunImport) []version {
	return w.during(i.slot, w.lastKnown(i.slot, i.call), i.call)
}

// changesBy lists what did change from an import until Ready, if nothing else can have been the cause. Cairn's tags do not count.
func (w world) changesBy(i begunImport, v version) []reset {
	edited := slices.ContainsFunc(w.during(i.slot, i.call, i.ready), func(later version) bool { return later.spec != v.spec })
	if i.after.ID == "" || edited || v.Sourced || len(v.referents(i.slot)) > 0 || w.changedInAWS(i.before.ID, i.call, i.ready) {
		return nil
	}
	changes := resetsBetween(leavesOf(i.before.Properties), leavesOf(i.after.Properties))
	return slices.DeleteFunc(changes, func(r reset) bool { return topOf(r.path) == "tags" })
}

func (w world) approvesResets(i begunImport, v version, resets []reset) bool {
	return len(resets) == 0 || slices.ContainsFunc(w.approvedImports(i, v), func(change v1alpha1.Change) bool {
		return !slices.ContainsFunc(resets, func(r reset) bool { return !r.shownIn(change.Properties) })
	})
}

// approvedImports returns what a version has approved of an import. The approval of a Reimport plan is used up by the failed
// stack's deletion, and counts from then on.
func (r requests) approvedImports(i begunImport, v version) (changes []v1alpha1.Change) {
	for _, earlier := range r.during(i.slot, time.Time{}, v.from) {
		plan := r.plans[earlier.approves]
		if earlier.life == v.life && (earlier.approves == v.approves || plan.purpose == v1alpha1.PlanReimport) {
			changes = append(changes, plan.changes...)
		}
	}
	return slices.DeleteFunc(changes, func(c v1alpha1.Change) bool { return c.Action != v1alpha1.ActionImport || c.ID != i.before.ID })
}

// importResets is true if the resource that an object has yet to import is not as its spec wants it.
func (w world) importResets(s slot) bool {
	live, exists := w.resource(kinds[s.kind].awsType, w.toImport(s))
	if !exists {
		return false
	}
	wanted := w.latest(s)
	values := map[string]string{sourcedSetting(s.cell): textOf(w.sources[s.cell].setting)}
	for _, referent := range wanted.referents(s) {
		// One that is not Ready stands for its last good ARN, which is not known here.
		if object := w.objects[referent]; object != nil && isReady(object) {
			values[referent.output("arn")] = w.deployed[referent].Outputs["Arn"]
		}
	}
	differs := slices.ContainsFunc(wanted.resets(s, live), func(r reset) bool { return r.live == "" || r.live != values[r.wanted] })
	renamed := s.kind != key && !strings.HasSuffix(live.ID, wanted.Name)
	// An earlier stack has left the Account's tag as it was then.
	tag := textOf(fields{"Key": accountTag, "Value": w.account().Tag})
	return differs || renamed || w.lastStackOf(live) != "" && !strings.Contains(textOf(live.Properties["Tags"]), tag)
}

// keeps reports whether a stack may have a value that would replace its resource, and that the spec leaves out: it imported that
// resource as it was.
func (w world) keeps(d deployed, leftOut func(begunImport, version) bool) bool {
	return slices.ContainsFunc(w.imports, func(i begunImport) bool {
		return i.before.ID == d.Resources[mainResource] && slices.ContainsFunc(w.versionsAt(i), func(v version) bool { return leftOut(i, v) })
	})
}

func unnamed(i begunImport, v version) bool {
	return v.Name == "" || i.before.Properties[kinds[i.kind].awsName] != v.Name
}

func hadAKey(i begunImport, _ version) bool { return i.before.Properties["KmsKeyId"] != nil }
