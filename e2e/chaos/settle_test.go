package chaos

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	lookEvery = 300 * time.Millisecond
	// longBackOff is the longest that is waited out.
	longBackOff = 3 * time.Second
)

// await waits until a check finds nothing, and calls act after each look that does. It returns what never went away.
func (r *round) await(check func(world) []violation, act func(world, []violation)) []violation {
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	var violations []violation
	// The only error is that the time is up, and then there are violations.
	_ = harness.Poll(r.ctx, func(context.Context) (bool, error) {
		w := r.gather()
		if violations = check(w); len(violations) == 0 {
			return true, nil
		}
		if act != nil {
			act(w, violations)
		}
		<-looks.C
		return false, nil
	})
	return violations
}

// awaitEnds mends nothing, so that a stall whose cause has gone must end by itself.
func (r *round) awaitEnds() []violation {
	var last world
	violations := r.await(func(w world) []violation {
		last = w
		return checkEnds(w)
	}, r.hurry())
	r.log.add("", "the wait for ends is over")
	for _, object := range last.objects {
		r.log.count("ends: " + harness.Reason(object))
	}
	return violations
}

// hurry stands in for two waits that are long even on the test's time scale: a back-off, and the next check for drift.
func (r *round) hurry() func(world, []violation) {
	checked := map[slot]int64{}
	return func(w world, violations []violation) {
		for _, s := range r.slots {
			object := w.objects[s]
			if object == nil || !slices.ContainsFunc(violations, func(v violation) bool { return v.subject == s.name() }) {
				continue
			}
			failure := object.Status.Failure
			backsOff := failure != nil && time.Until(failure.RetryAt.Time) > longBackOff
			// A look would also make up for a lost wake-up, so all but the drift must be right first.
			drifts := isReady(object) && len(w.fromAll(s)) == 0 && len(w.hiddenDrift(s)) > 0 && !w.owesDriftCheck(s)
			if backsOff || drifts && checked[s] != object.Generation {
				r.askAgain(s)
			}
			if drifts {
				checked[s] = object.Generation
			}
		}
	}
}

// settle acts on what each object's status asks for, until the invariants of a quiet system hold. It returns those that never do.
func (r *round) settle() []violation {
	for cell, present := range r.requests.sources {
		if present.setting == 0 && !r.closed(cell) {
			r.setSetting(cell)
		}
	}
	r.editAccount(func(*account) {})
	r.editBlueprint(func(*blueprint) {})
	r.remove(squatted)
	r.remove(crowded)
	writes := -1
	check := func(w world) []violation {
		violations := checkPresent(w)
		before := writes
		writes = r.cloud.Sim.Writes()
		if writes != before || slices.ContainsFunc(w.stacks, inProgress) {
			violations = append(violations, violated(comesToRest, "", "stacks are still changing"))
		}
		return violations
	}
	hurry, reverted := r.hurry(), map[slot]bool{}
	defer r.log.add("", "the wait for quiet ends")
	return r.await(check, func(w world, violations []violation) {
		for _, s := range r.slots {
			if object := w.objects[s]; object != nil {
				r.mend(s, object, w, reverted)
			}
		}
		for _, v := range r.vaults {
			r.mendVault(v, w)
		}
		for _, o := range r.observers {
			r.mendObserver(o, w)
		}
		hurry(w, violations)
		r.reopenAnnex()
	})
}

// helpAlong is for an object that is in no slot. It cuts a long back-off short, and may approve the plan.
func (r *round) helpAlong(object *v1alpha1.Resource, approve bool) {
	blank := harness.Object(object.Namespace, object.Kind, object.Name)
	if approve && awaitsApproval(object) {
		r.log.count("plans approved: " + string(object.Status.Plan.Purpose))
		r.annotateOther(blank, v1alpha1.AnnotationApprove, object.Status.Plan.ID)
	}
	if failure := object.Status.Failure; failure != nil && time.Until(failure.RetryAt.Time) > longBackOff {
		r.annotateOther(blank, v1alpha1.AnnotationReconcileAt, time.Now().Format(time.RFC3339Nano))
	}
}

func inProgress(stack cfntest.Stack) bool { return strings.HasSuffix(stack.Status, "_IN_PROGRESS") }

// needsNewName matches the faults of a spec that the driver writes on purpose.
var needsNewName = regexp.MustCompile(`already exists|custom-named|wait 60 seconds|cannot replace a resource that has a name`)

// needsOldName matches a rename that came before a resource was imported again, and finds the name in its identifier.
var needsOldName = regexp.MustCompile(`names another resource than (?:\S*[/:])?(\S+), which`)

// mend does what an object's status asks of a person. It never touches an object that should move by itself, since
// that would hide a lost wake-up.
func (r *round) mend(s slot, object *v1alpha1.Resource, w world, reverted map[slot]bool) {
	next := r.requests.latest(s).spec
	reason := harness.Reason(object)
	leaving := func(referent slot) bool {
		return w.objects[referent] == nil || w.objects[referent].DeletionTimestamp != nil
	}
	peer, _ := s.peer()
	live := object.DeletionTimestamp == nil
	switch {
	case live && (next.UsesKey && leaving(s.key()) || next.UsesPeer && leaving(peer)):
		next.UsesKey = next.UsesKey && !leaving(s.key())
		next.UsesPeer = next.UsesPeer && !leaving(peer)
		r.edit(s, next)
	case reason == "":
	case reason == v1alpha1.ReasonAwaitingApproval && !reverted[s] && r.random.IntN(3) == 0:
		reverted[s] = true
		r.revert(s)
	case awaitsApproval(object):
		r.approve(s, object)
	case live && strings.Contains(harness.Message(object), "already has another resource"):
		next.Adopts = ""
		r.edit(s, next)
	case live && needsNewName.MatchString(harness.Message(object)):
		next.Name, next.Adopts = r.newName(), ""
		r.edit(s, next)
	case live && reason == v1alpha1.ReasonCreateFailed && w.lacksManagedPassword(s):
		next.Sourced = true
		r.edit(s, next)
	case live && reason == v1alpha1.ReasonCreateFailed && w.nothingToImport(s):
		next.Adopts = ""
		if !r.edit(s, next) {
			r.remove(s)
		}
	case object.Status.Failure != nil && w.lostResource(s):
		next.Policy = v1alpha1.DeletionDelete
		r.edit(s, next)
		r.remove(s)
	case live && needsOldName.MatchString(harness.Message(object)):
		next.Name = needsOldName.FindStringSubmatch(harness.Message(object))[1]
		r.edit(s, next)
	case !live && strings.Contains(harness.Message(object), "cannot be given the deletion policy"):
		next.Policy = v1alpha1.DeletionRetain
		r.edit(s, next)
	}
}

// gather reads everything that the invariants are about.
func (r *round) gather() world {
	sim := r.cloud.Sim
	w := world{
		requests: r.requests, foreign: r.foreign, began: r.log.began, vaults: r.vaults, observers: r.observers,
		others:  map[string][]*v1alpha1.Resource{},
		objects: map[slot]*v1alpha1.Resource{}, deployed: map[slot]deployed{}, configMaps: map[string]map[string]string{},
	}
	for kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(harness.Object("", kind, "").GroupVersionKind())
		require.NoError(r.t, r.kube.List(r.ctx, list))
		for _, item := range list.Items {
			data, err := item.MarshalJSON()
			require.NoError(r.t, err)
			object := &v1alpha1.Resource{}
			require.NoError(r.t, json.Unmarshal(data, object))
			if s, isSlot := slotNamed(object.Name); isSlot {
				w.objects[s], w.deployed[s] = object, r.look(s)
			} else {
				w.others[objectIn(object.Name)] = append(w.others[objectIn(object.Name)], object)
			}
		}
	}
	var err error
	w.accountObject, err = r.user.Resource(r.ctx, "", v1alpha1.KindAccount, v1alpha1.DefaultAccount)
	require.NoError(r.t, err)
	w.blueprintObject, err = r.user.Resource(r.ctx, "", v1alpha1.KindBlueprint, blueprintName)
	require.NoError(r.t, err)
	for _, namespace := range []string{r.namespace, r.annex} {
		var configMaps corev1.ConfigMapList
		require.NoError(r.t, r.kube.List(r.ctx, &configMaps, client.InNamespace(namespace)))
		for _, configMap := range configMaps.Items {
			w.configMaps[configMap.Name] = configMap.Data
		}
	}
	var leftovers v1alpha1.LeftoverList
	require.NoError(r.t, r.kube.List(r.ctx, &leftovers))
	for _, leftover := range leftovers.Items {
		w.leftovers = append(w.leftovers, leftover.Spec)
	}
	w.snapshots = sim.Snapshots()
	w.stacks = sim.Stacks()
	w.resources = sim.Resources("")
	w.journal = sim.Journal()
	w.calls = sim.Calls()
	w.saves = r.log.statusSaves()
	w.births = r.log.stackBirths()
	w.previews = r.log.allPreviews()
	w.uses = r.log.usesAtDeletion()
	w.claims = r.log.allClaims()
	w.imports = r.log.allImports()
	w.sightings = r.log.allSightings()
	return w
}
