package chaos

import (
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
	// patience is how long a wait lasts with no change. harness.Timeout bounds a wait in which changes never stop.
	patience  = 20 * time.Second
	lookEvery = 200 * time.Millisecond
)

// settle acts on what each object's status asks for, until the invariants of a quiet system hold. It returns those that never do.
func (r *round) settle() []violation {
	for cell, present := range r.requests.sources {
		if present.setting == 0 {
			r.setSetting(cell)
		}
	}
	r.remove(squatted)
	r.remove(crowded)
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	began := time.Now()
	changed := time.Now()
	writes := -1
	reverted := map[slot]bool{}
	for {
		w := r.gather()
		violations := checkPresent(w)
		if now := r.cloud.Sim.Writes(); now != writes {
			writes = now
			changed = time.Now()
		} else if len(violations) == 0 && !slices.ContainsFunc(w.stacks, inProgress) {
			r.log.add("", "all is quiet")
			return nil
		}
		if time.Since(changed) > patience || time.Since(began) > harness.Timeout {
			return append(violations, violated(comesToRest, "", "%s after the faults ended", time.Since(began).Round(time.Second)))
		}
		for _, s := range r.slots {
			if object := w.objects[s]; object != nil {
				r.mend(s, object, w, reverted)
			}
		}
		<-looks.C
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
	failure := object.Status.Failure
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
	case live && needsNewName.MatchString(harness.Message(object)):
		next.Name = r.newName()
		r.edit(s, next)
	case live && needsOldName.MatchString(harness.Message(object)):
		next.Name = needsOldName.FindStringSubmatch(harness.Message(object))[1]
		r.edit(s, next)
	case !live && strings.Contains(harness.Message(object), "cannot be given the deletion policy"):
		next.Policy = v1alpha1.DeletionRetain
		r.edit(s, next)
	case failure != nil && time.Until(failure.RetryAt.Time) > 3*time.Second:
		r.log.add(s.name(), "driver: ends the back-off")
		require.NoError(r.t, client.IgnoreNotFound(r.annotate(s, v1alpha1.AnnotationReconcileAt, failure.RetryAt.String())))
	}
}

// gather reads everything that the invariants are about.
func (r *round) gather() world {
	sim := r.cloud.Sim
	w := world{requests: r.requests, foreign: r.foreign, objects: map[slot]*v1alpha1.Resource{}, configMaps: map[string]map[string]string{}}
	for kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(harness.Object("", kind, "").GroupVersionKind())
		require.NoError(r.t, r.kube.List(r.ctx, list, client.InNamespace(r.namespace)))
		for _, item := range list.Items {
			data, err := item.MarshalJSON()
			require.NoError(r.t, err)
			object := &v1alpha1.Resource{}
			require.NoError(r.t, json.Unmarshal(data, object))
			s, _ := slotNamed(object.Name)
			w.objects[s] = object
		}
	}
	var configMaps corev1.ConfigMapList
	require.NoError(r.t, r.kube.List(r.ctx, &configMaps, client.InNamespace(r.namespace)))
	for _, configMap := range configMaps.Items {
		w.configMaps[configMap.Name] = configMap.Data
	}
	w.stacks = sim.Stacks()
	w.resources = sim.Resources("")
	w.journal = sim.Journal()
	w.calls = sim.Calls()
	w.saves = r.log.statusSaves()
	w.births = r.log.stackBirths()
	w.previews = r.log.allPreviews()
	w.uses = r.log.usesAtDeletion()
	return w
}
