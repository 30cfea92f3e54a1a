package chaos

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file is the invariant that every object ends Ready, or stalled for a cause that still holds. A cause is looked for
// in what the driver asked for and in the simulator. An object's own message is no evidence.

// checkEnds is for when the faults have ended, and nobody has mended anything yet.
func checkEnds(w world) []violation {
	found := append(w.checkAdminObjects(), w.checkObserverEnds()...)
	for s, object := range w.objects {
		switch {
		case w.latest(s).deleted && object.DeletionTimestamp == nil:
			found = append(found, violated(noStuckObject, s.name(), "has outlived its namespace's deletion"))
		case isReady(object):
			found = append(found, w.checkReady(s)...)
		case !w.causeHolds(s, object):
			found = append(found, staleCause(s.name(), object))
		}
	}
	return found
}

func staleCause(name string, object *v1alpha1.Resource) violation {
	return violated(causeHolds, name, "is %s: %s", cmp.Or(harness.Reason(object), "behind its spec"), harness.Message(object))
}

func (w world) checkAdminObjects() (found []violation) {
	if !isReady(w.accountObject) {
		found = append(found, staleCause("", w.accountObject))
	}
	holds := !w.blueprint.Broken && isReady(w.blueprintObject)
	switch harness.Reason(w.blueprintObject) {
	case v1alpha1.ReasonInvalidSpec:
		holds = w.blueprint.Broken
	case v1alpha1.ReasonRolloutFailed, v1alpha1.ReasonRollingOut:
		holds = slices.ContainsFunc(allSlots(), func(s slot) bool { return s.kind == inbox && w.objects[s] != nil && w.refusedByAWS(s) })
	}
	if !holds {
		found = append(found, staleCause("", w.blueprintObject))
	}
	return found
}

func (w world) causeHolds(s slot, object *v1alpha1.Resource) bool {
	d, wanted := w.deployed[s], w.latest(s)
	stalled := meta.IsStatusConditionTrue(object.Status.Conditions, v1alpha1.ConditionStalled)
	switch harness.Reason(object) {
	case v1alpha1.ReasonWaitingForReference:
		return !wanted.deleted && (w.lacksReference(s) || w.awaitsTurn(s))
	case v1alpha1.ReasonWaitingForTurn:
		return !wanted.deleted && w.awaitsTurn(s)
	case v1alpha1.ReasonInUse:
		return wanted.deleted && w.inUse(s)
	case v1alpha1.ReasonCreating, v1alpha1.ReasonUpdating:
		// The operator keeps trying what AWS keeps refusing.
		return !wanted.deleted && w.refusedByAWS(s)
	case v1alpha1.ReasonCreateFailed, v1alpha1.ReasonUpdateFailed:
		return stalled && !wanted.deleted && (w.refusedByAWS(s) || d.wrecked() && w.needsApproval(s, object.Status.Plan))
	case v1alpha1.ReasonInvalidSpec:
		return stalled && (w.replacesUnderItsName(s) || w.importsAnotherName(s) || w.holdsAnother(s))
	case v1alpha1.ReasonAwaitingApproval:
		return stalled && w.needsApproval(s, object.Status.Plan)
	case v1alpha1.ReasonNotAllowed:
		account := w.account()
		// Only a namespace that is shut out holds up a deletion.
		refused := account.Kind == s.kind || account.Adoption && wanted.Adopts != "" && d.applied == nil
		return stalled && (account.shutsOut(s) || refused && !wanted.deleted)
	case v1alpha1.ReasonDeleteFailed:
		return stalled && wanted.deleted && (d.wrecked() || w.lostResource(s)) && d.deletionPolicy() != wanted.policy(s)
	case v1alpha1.ReasonNotOwner:
		return stalled && s == squatted
	case v1alpha1.ReasonOutputConflict:
		return stalled && s == crowded
	default:
		return false
	}
}

// wrecked is true of a stack that AWS will never update again.
func (d deployed) wrecked() bool {
	return d.Status == "DELETE_FAILED" || d.Status == "IMPORT_ROLLBACK_FAILED"
}

func (d deployed) deletionPolicy() v1alpha1.DeletionPolicy {
	var template struct {
		Resources map[string]struct{ DeletionPolicy string }
	}
	_ = json.Unmarshal([]byte(d.Template), &template) // With no stack there is no policy.
	return v1alpha1.DeletionPolicy(strings.TrimSuffix(template.Resources[mainResource].DeletionPolicy, "ExceptOnCreate"))
}

func (w world) lacksReference(s slot) bool {
	wanted := w.latest(s)
	return wanted.Sourced && w.sources[s.cell].setting == 0 || slices.ContainsFunc(wanted.referents(s), func(referent slot) bool {
		return w.objects[referent] == nil || w.pendingFrom(referent)
	})
}

// pendingFrom is true if an object, or one that it refers to however indirectly, is not Ready. An edit waits for those.
func (w world) pendingFrom(s slot) bool {
	return w.objects[s] != nil && (!isReady(w.objects[s]) || slices.ContainsFunc(w.latest(s).referents(s), w.pendingFrom))
}

// awaitsTurn is true of an instance that has a stack to update while the rollout is stopped.
func (w world) awaitsTurn(s slot) bool {
	return s.kind == inbox && w.deployed[s].exists() && !isReady(w.blueprintObject)
}

// inUse is true if an object's spec refers to this one, or did and its stack has not been updated since.
func (w world) inUse(referent slot) bool {
	for s, object := range w.objects {
		versions := w.versions[s]
		if isReady(object) {
			versions = versions[len(versions)-1:]
		}
		// In a namespace that is shut out, the operator may not ask AWS whether a saved operation made a stack.
		mayHaveStack := w.deployed[s].exists() || w.account().shutsOut(s) && object.Status.Operation != nil
		if mayHaveStack && slices.ContainsFunc(versions, func(v version) bool { return v.uses(s, referent) }) {
			return true
		}
	}
	return false
}

func (w world) needsApproval(s slot, plan *v1alpha1.Plan) bool {
	d, wanted := w.deployed[s], w.latest(s)
	if plan == nil || plan.ID == wanted.approves {
		return false
	}
	switch plan.Purpose {
	case v1alpha1.PlanUpdate:
		always := cmp.Or(wanted.Approval, w.account().Approval) == v1alpha1.ApprovalAlways
		return d.atRest() && (always || len(w.fromAll(s)) > 0 || len(w.fromBlueprint(s)) > 0 || w.keyUnsettled(s))
	case v1alpha1.PlanRevertDrift:
		return cmp.Or(wanted.Drift, w.account().Drift) == v1alpha1.DriftRevert && len(w.drift(s)) > 0
	case v1alpha1.PlanAbandon, v1alpha1.PlanReimport:
		return d.wrecked()
	case v1alpha1.PlanImport:
		return w.importResets(s)
	case v1alpha1.PlanSkipRollback:
		return d.Status == "UPDATE_ROLLBACK_FAILED" && w.lostResource(s)
	default:
		return false
	}
}

// refusedByAWS is true if AWS would refuse the spec with no fault injected.
func (w world) refusedByAWS(s slot) bool {
	return w.nameTaken(s) || w.replacesUnderItsName(s) || w.nothingToImport(s) || w.lacksManagedPassword(s) || w.lostResource(s)
}

// lostResource is true if the driver has deleted the resource behind its stack's back. AWS then fails every update of it.
func (w world) lostResource(s slot) bool {
	_, exists := w.liveResource(s)
	return len(w.tampered[s]) > 0 && w.deployed[s].applied != nil && !exists
}

// lacksManagedPassword is true of a database that was imported as if AWS kept its password, so that an output cannot be had.
func (w world) lacksManagedPassword(s slot) bool {
	live, _ := w.liveResource(s)
	return !w.latest(s).Sourced && w.deployed[s].applied[managedPassword] != nil && live.Properties[managedPassword] == nil
}

// nameTaken is true if another resource has the name, or a queue had it. AWS keeps that for a minute, which is a round or two.
func (w world) nameTaken(s slot) bool {
	wanted := w.latest(s)
	same := func(name string) bool {
		name = suffixOfName.ReplaceAllString(name[strings.LastIndex(name, "/")+1:], "")
		return wanted.Name != "" && name == wanted.Name
	}
	own, _ := w.liveResource(s)
	adopts := wanted.Adopts != "" && w.deployed[s].applied == nil
	if adopts || same(own.Name) && s.kind != inbox {
		return false
	}
	awsType := kinds[s.kind].awsType
	if slices.ContainsFunc(w.resources, func(r cfntest.Resource) bool { return r.Type == awsType && r.ID != own.ID && same(r.Name) }) {
		return true
	}
	deleted := slices.ContainsFunc(w.journal, func(e cfntest.Entry) bool { return e.Event == cfntest.Deleted && same(e.ID) })
	return awsType == kinds[queue].awsType && (deleted || slices.ContainsFunc(w.tampered[s], same))
}

// replacesUnderItsName is true if the spec needs a new resource with the name that the present one has.
func (w world) replacesUnderItsName(s slot) bool {
	d, wanted := w.deployed[s], w.latest(s)
	live, _ := w.liveResource(s)
	applied := textOf(d.applied[kinds[s.kind].awsName])
	switch {
	case wanted.Name == "" || applied != wanted.Name:
		// A resource that was imported unread or again, with no name in its spec, is replaced when it is given one, even its own.
		return wanted.Name != "" && live.Name == wanted.Name
	case s.kind == table:
		return !strings.Contains(textOf(d.applied["KeySchema"]), wanted.shape())
	case s.kind == database:
		keyARN := ""
		if wanted.UsesKey {
			keyARN = w.deployed[s.key()].Outputs["Arn"]
		}
		return d.applied["DBName"] != wanted.shape() || textOf(d.applied["KmsKeyId"]) != keyARN || w.keyUnsettled(s)
	default:
		return false
	}
}

// keyUnsettled is true of a database whose key is not Ready. It goes by that key's last good ARN, and a new one replaces it.
func (w world) keyUnsettled(s slot) bool {
	key := w.objects[s.key()]
	return s.kind == database && w.latest(s).UsesKey && key != nil && !isReady(key)
}

// toImport returns the ID of the resource that an object has yet to import, or "". That may be its own, from a wrecked stack.
func (w world) toImport(s slot) string {
	d := w.deployed[s]
	if d.wrecked() {
		return d.Resources[mainResource]
	}
	if stack := w.objects[s].Status.Stack; stack != nil && stack.Reimport != nil {
		for _, id := range stack.Reimport.Identifier {
			return id
		}
	}
	if d.applied != nil && d.atRest() {
		return ""
	}
	return w.latest(s).Adopts
}

func (w world) nothingToImport(s slot) bool {
	id := w.toImport(s)
	return id != "" && !slices.ContainsFunc(w.resources, func(r cfntest.Resource) bool { return r.ID == id })
}

func (w world) importsAnotherName(s slot) bool {
	id, name := w.toImport(s), w.latest(s).Name
	return id != "" && name != "" && id[strings.LastIndexAny(id, "/:")+1:] != name
}

// holdsAnother is true if the spec adopts a resource, and its stack has another and never had that one.
func (w world) holdsAnother(s slot) bool {
	d, adopts := w.deployed[s], w.latest(s).Adopts
	return adopts != "" && d.Resources[mainResource] != "" && !w.imported(adopts, w.births[d.ID])
}

// checkHeard finds the objects whose last edit the operator has not seen.
func (w world) checkHeard() (found []violation) {
	for s, object := range w.objects {
		if harness.Reason(object) == "" {
			found = append(found, violated(comesToRest, s.name(), "has no status for its generation"))
		}
	}
	return found
}
