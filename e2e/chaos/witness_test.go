package chaos

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// This file is what the wires note as calls pass, so that Ready and imports can be checked in the middle of the faults.

// lastSeen is the latest that the wires have seen of one object.
type lastSeen struct {
	// saved is the object as its last status was written. It is nil if a write may or may not have been applied.
	saved *v1alpha1.Resource
	// writer and writtenFor are the instance and the object behind the last write to the stack.
	writer     *wire
	writtenFor types.UID
	// importing is the ID of the resource that the last change set would import, until that is executed.
	importing string
}

var changesStack = []string{"CreateStack", "UpdateStack", "ExecuteChangeSet", "ContinueUpdateRollback", "RollbackStack", "DeleteStack"}

// sawWrite is told of each call that AWS accepted. Ready must be taken back before the stack changes under it.
func (w *wire) sawWrite(subject, action string) {
	if !slices.Contains(changesStack, action) {
		return
	}
	before := w.log.see(subject, func(seen *lastSeen) {
		seen.writer, seen.writtenFor = w, ""
		if seen.saved != nil {
			seen.writtenFor = seen.saved.UID
		}
	})
	if before.saved != nil && isReady(before.saved) {
		w.log.violate(violated(matchesAWS, subject, "was Ready when its stack was sent %s", action))
	}
}

// watchImport is told of each call about a stack before it is sent. What it returns is to be called if AWS accepts that.
func (w *wire) watchImport(subject string, form url.Values) (accepted func()) {
	s, isSlot := slotNamed(subject)
	importing := func(id string) { w.log.see(subject, func(seen *lastSeen) { seen.importing = id }) }
	switch action := form.Get("Action"); {
	case isSlot && action == "CreateChangeSet":
		return func() { importing(form.Get("ResourcesToImport.member.1.ResourceIdentifier.entry.1.value")) }
	case isSlot && action == "ExecuteChangeSet":
		id := w.log.see(subject, func(*lastSeen) {}).importing
		if before, exists := w.cloud.Sim.Resource(kinds[s.kind].awsType, id); exists {
			return func() {
				importing("")
				stack, _ := w.cloud.Sim.Stack(form.Get("StackName"))
				w.log.beganImport(begunImport{slot: s, call: time.Now(), before: before}, stack.ID)
			}
		}
	}
	return func() {}
}

// sawOther is told of each status of a vault, an observer or a follower that the API server accepted.
func (w *wire) sawOther(subject string, body []byte) {
	object := &v1alpha1.Resource{}
	_ = json.Unmarshal(body, object) // The API server has accepted it.
	w.log.addAt(time.Now(), subject, func() string { return object.Name + ": " + describeStatus(object) })
	if id := object.Status.Outputs["id"]; id != "" && isObserver(subject) {
		w.log.add(subject, "shows %s", id)
		w.log.sighted(sighting{subject, object.UID, id, time.Now()})
	}
}

// sawStatus is told of each status that the API server accepted, with the stack as it was just before.
func (w *wire) sawStatus(s slot, object *v1alpha1.Resource, sent time.Time, stack deployed) {
	before := w.log.see(s.name(), func(seen *lastSeen) { seen.saved = object })
	if isReady(object) {
		w.log.endImports(s, w.cloud.Sim)
	}
	if before.saved == nil {
		return
	}
	w.countResults(before.saved, object)
	// Only a status that turns Ready is a new claim. One that stays so may be sitting out an outage.
	if !isReady(object) || isReady(before.saved) {
		return
	}
	// An operator knows of the writes that it made for this object. Another's may be hidden from it by a stale read.
	ownWrite := before.writer == w && before.writtenFor == object.UID
	longAgo := !stack.Completed.IsZero() && stack.Completed.Add(scaled(staleBound)).Before(w.began)
	if ownWrite || longAgo {
		outputs := map[string]string{}
		for name, value := range object.Status.Outputs {
			outputs[strings.ToLower(name)] = value
		}
		w.log.claimed(claim{s, save{sent, time.Now()}, outputs, stack})
		w.log.count(readyChecked)
	}
}

func (w *wire) countResults(before, after *v1alpha1.Resource) {
	for name, shows := range map[string]func(v1alpha1.ResourceStatus) bool{
		driftReported: func(status v1alpha1.ResourceStatus) bool {
			return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionDrifted)
		},
		driftReverted: func(status v1alpha1.ResourceStatus) bool {
			return status.Operation != nil && status.Operation.Type == v1alpha1.OperationRevertDrift
		},
		instanceRolled: func(status v1alpha1.ResourceStatus) bool {
			old := before.Status.Blueprint
			return old != nil && old.AppliedRevision != "" && status.Blueprint != nil && status.Blueprint.AppliedRevision != old.AppliedRevision
		},
	} {
		if before.UID == after.UID && shows(after.Status) && !shows(before.Status) {
			w.log.count(name)
		}
	}
}
