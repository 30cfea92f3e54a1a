package chaos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/internal/stored"
)

// operate does one random thing that a user might, and returns its name, or "" if there was nothing to do.
func (r *round) operate(s slot) string {
	object := r.get(s)
	dice := r.random.IntN(100)
	done := func(name string, ok bool) string {
		if !ok {
			return ""
		}
		return name
	}
	next := r.requests.latest(s).spec
	switch {
	case object == nil:
		return r.create(s)
	case awaitsApproval(object) && r.random.IntN(3) > 0:
		if plan := object.Status.Plan; plan.Purpose == v1alpha1.PlanImport && dice < 25 {
			r.outdate(s, plan)
		}
		return done("approval", r.approve(s, object))
	case object.DeletionTimestamp != nil && dice >= 12:
		return ""
	case dice < 8:
		next.Policy = r.randomPolicy(s)
		return done("edit of the deletion policy", r.edit(s, next))
	case dice < 12:
		return done("stale approval", r.approveAgain(s))
	case dice < 26:
		return done("delete", r.remove(s))
	case dice < 31:
		next.Approval = r.randomApproval()
		return done("edit of the approval policy", r.edit(s, next))
	case dice < 34:
		next.Drift = r.randomDrift()
		return done("edit of the drift policy", r.edit(s, next))
	case dice < 49:
		return done("replacing edit", r.edit(s, r.replacing(s, next)))
	case dice < 58:
		return done("reverting edit", r.revert(s))
	case dice < 69:
		next.UsesKey, next.UsesPeer, next.Sourced = r.randomReferences(s)
		return done("edit of references", r.edit(s, next))
	case dice < 77:
		return r.editSource(s.cell)
	default:
		next.Setting = 1 + r.random.IntN(30)
		return done("plain edit", !next.Sourced && r.edit(s, next))
	}
}

func (r *round) randomPolicy(s slot) v1alpha1.DeletionPolicy {
	policies := []v1alpha1.DeletionPolicy{"", "", v1alpha1.DeletionDelete, v1alpha1.DeletionDelete, v1alpha1.DeletionRetain}
	if s.kind == database {
		policies = append(policies, v1alpha1.DeletionSnapshot)
	}
	return pick(r.random, policies...)
}

func (r *round) randomApproval() v1alpha1.Approval {
	return pick(r.random, "", "", "", v1alpha1.ApprovalOnReplace, v1alpha1.ApprovalAlways, v1alpha1.ApprovalNever)
}

func (r *round) randomDrift() v1alpha1.DriftPolicy {
	return pick(r.random, "", "", v1alpha1.DriftReport, v1alpha1.DriftRevert, v1alpha1.DriftRevert, v1alpha1.DriftIgnore)
}

func (r *round) randomReferences(s slot) (usesKey, usesPeer, sourced bool) {
	_, hasPeer := s.peer()
	return r.random.IntN(4) == 0 && s.kind != key && s.kind != inbox, r.random.IntN(3) == 0 && hasPeer, r.random.IntN(4) == 0
}

func (r *round) newName() string {
	r.names++
	return "name-" + strconv.Itoa(r.names)
}

func (r *round) replacing(s slot, next spec) spec {
	if s.kind == key || (s.kind == table || s.kind == database) && r.random.IntN(2) == 0 {
		next.Shape = (next.Shape + 1 + r.random.IntN(3)) % 4
		return next
	}
	next.Name = pick(r.random, r.newName(), r.newName(), r.newName(), r.newName(), "", "", takenName)
	return next
}

// create most often applies the last manifest again, which re-attaches a retained stack.
func (r *round) create(s slot) string {
	if r.closed(s.cell) {
		return ""
	}
	last := r.requests.latest(s)
	name, next := "re-create", last.spec
	if last.life == 0 {
		name = "create"
	}
	if last.life == 0 || r.random.IntN(3) == 0 {
		next = spec{Setting: 1, Policy: r.randomPolicy(s), Approval: r.randomApproval()}
		next.UsesKey, next.UsesPeer, next.Sourced = r.randomReferences(s)
		if s.kind != key && r.random.IntN(3) == 0 {
			next.Name = r.newName()
		}
	}
	r.apply(s, name, next)
	return name
}

func (r *round) apply(s slot, verb string, wanted spec) bool {
	object := r.blank(s)
	object.Object["spec"] = wanted.manifest(s)
	next := version{spec: wanted, life: r.requests.latest(s).life + 1}
	created := r.write(s, verb, &next, func() error { return r.kube.Create(r.ctx, object) })
	// The API server then stops tracking who wrote each field, which Cairn never reads and which makes every write dear.
	untrack := r.patch(types.MergePatchType, fields{"metadata": fields{"managedFields": []any{fields{}}}})
	require.NoError(r.t, r.kube.Patch(r.ctx, object, untrack))
	return created
}

func (r *round) edit(s slot, changed spec) bool {
	next := r.requests.latest(s)
	if next.spec == changed {
		return false
	}
	next.spec = changed
	patch := r.specPatch(changed.manifest(s))
	return r.write(s, "edit", &next, func() error { return r.kube.Patch(r.ctx, r.blank(s), patch) })
}

// revert goes back to the spec before the present one.
func (r *round) revert(s slot) bool {
	present := r.requests.latest(s)
	for _, earlier := range slices.Backward(r.requests.versions[s]) {
		if earlier.spec != present.spec {
			return r.edit(s, earlier.spec)
		}
	}
	return false
}

// awaitsApproval is true if the status asks a person to approve its plan.
func awaitsApproval(object *v1alpha1.Resource) bool {
	plan := object.Status.Plan
	reason := harness.Reason(object)
	if plan == nil || plan.Automatic || reason == "" || object.Annotations[v1alpha1.AnnotationApprove] == plan.ID {
		return false
	}
	return plan.Purpose != v1alpha1.PlanUpdate || reason == v1alpha1.ReasonAwaitingApproval
}

func (r *round) approve(s slot, object *v1alpha1.Resource) bool {
	plan := object.Status.Plan
	r.requests.plans[plan.ID] = shownPlan{purpose: plan.Purpose, changes: plan.Changes, identity: r.requests.latest(s).identity(s)}
	r.log.add(s.name(), "driver: reads %s: %+v", plan.ID, plan.Changes)
	r.log.count("plans approved: " + string(plan.Purpose))
	return r.setApproval(s, plan.ID)
}

// approveAgain sets an id that was approved before, as a manifest in Git would.
func (r *round) approveAgain(s slot) bool {
	id := pick(r.random, r.requests.versions[s]...).approves
	return r.setApproval(s, cmp.Or(id, "plan-000000000000"))
}

func (r *round) setApproval(s slot, id string) bool {
	next := r.requests.latest(s)
	if next.approves == id {
		return false
	}
	next.approves = id
	return r.write(s, "approve", &next, func() error { return r.annotate(r.blank(s), v1alpha1.AnnotationApprove, id) })
}

func (r *round) annotate(object client.Object, name, value string) error {
	return r.kube.Patch(r.ctx, object, r.patch(types.MergePatchType, fields{"metadata": fields{"annotations": fields{name: value}}}))
}

// annotateOther is for an object that is in no slot, and that may have gone.
func (r *round) annotateOther(object client.Object, name, value string) {
	r.log.add(objectIn(object.GetName()), "driver: annotates %s with %s=%s", client.ObjectKeyFromObject(object), name, value)
	require.NoError(r.t, client.IgnoreNotFound(r.annotate(object, name, value)))
}

// askAgain has the operator look at an object now, and check it for drift.
func (r *round) askAgain(s slot) {
	r.log.add(s.name(), "driver: asks for another look")
	err := r.annotate(r.blank(s), v1alpha1.AnnotationReconcileAt, time.Now().Format(time.RFC3339Nano))
	require.NoError(r.t, client.IgnoreNotFound(err))
}

func (r *round) remove(s slot) bool {
	return r.noteDeletion(s, "delete", func() error { return r.kube.Delete(r.ctx, r.blank(s)) })
}

func (r *round) noteDeletion(s slot, verb string, send func() error) bool {
	next := r.requests.latest(s)
	object := r.get(s)
	if object == nil || next.deleted {
		return false
	}
	next.deleted = true
	if object.Status.Stack != nil {
		next.stackID = object.Status.Stack.ID
	}
	return r.write(s, verb, &next, send)
}

// write notes a request that the API server accepts. A deleted object may be gone by the time it arrives.
func (r *round) write(s slot, verb string, next *version, send func() error) bool {
	sent := time.Now()
	err := send()
	if apierrors.IsNotFound(err) {
		return false
	}
	require.NoError(r.t, err)
	r.requests.add(s, *next, sent, time.Now())
	r.log.addAt(sent, s.name(), plain(fmt.Sprintf("driver: %s %+v %s", verb, next.spec, next.approves)))
	return true
}

func (r *round) editSource(cell int) string {
	present := r.requests.sources[cell]
	switch dice := r.random.IntN(10); {
	case r.closed(cell):
		return ""
	case dice == 0 && present.setting != 0:
		require.NoError(r.t, r.kube.Delete(r.ctx, harness.Object(r.namespaceOf(cell), "ConfigMap", sourceName(cell))))
		r.requests.sources[cell] = source{password: present.password}
		r.log.add("", "driver: deletes the ConfigMap %s", sourceName(cell))
		return "delete of a ConfigMap"
	case dice < 7:
		r.setSetting(cell)
		return "edit of a ConfigMap"
	default:
		r.setPassword(cell)
		return "edit of a Secret"
	}
}

func (r *round) setSources(cell int) {
	r.setSetting(cell)
	r.setPassword(cell)
}

func (r *round) setSetting(cell int) {
	next := r.requests.sources[cell]
	next.setting = 1 + (next.setting+r.random.IntN(3))%4
	r.putSource(cell, next, &corev1.ConfigMap{Data: map[string]string{"value": strconv.Itoa(next.setting)}})
}

func (r *round) setPassword(cell int) {
	next := r.requests.sources[cell]
	next.password = "password-" + r.newName()
	r.putSource(cell, next, &corev1.Secret{StringData: map[string]string{"password": next.password}})
}

func (r *round) putSource(cell int, next source, object client.Object) {
	object.SetNamespace(r.namespaceOf(cell))
	object.SetName(sourceName(cell))
	err := r.kube.Update(r.ctx, object)
	if apierrors.IsNotFound(err) {
		err = r.kube.Create(r.ctx, object)
	}
	require.NoError(r.t, err)
	r.requests.sources[cell] = next
	r.log.add("", "driver: sets %s to %+v", sourceName(cell), next)
}

// put gives an object a spec, and creates it if there is none.
func (r *round) put(object *unstructured.Unstructured, spec fields) {
	err := r.kube.Patch(r.ctx, object, r.specPatch(spec))
	if apierrors.IsNotFound(err) {
		object.Object["spec"] = spec
		err = r.kube.Create(r.ctx, object)
	}
	require.NoError(r.t, err)
}

func (r *round) blank(s slot) *unstructured.Unstructured {
	return harness.Object(r.namespaceOf(s.cell), s.kind, s.name())
}

func (r *round) patch(format types.PatchType, body any) client.Patch {
	data, err := json.Marshal(body)
	require.NoError(r.t, err)
	return client.RawPatch(format, data)
}

func (r *round) specPatch(spec any) client.Patch {
	return r.patch(types.JSONPatchType, []fields{{"op": "replace", "path": "/spec", "value": spec}})
}

func (r *round) look(s slot) deployed {
	if s == squatted {
		return deployed{}
	}
	return look(r.cloud.Sim, stored.StackName(harness.ClusterName, r.namespaceOf(s.cell), s.kind, s.name()))
}

// get returns an object, or nil.
func (r *round) get(s slot) *v1alpha1.Resource {
	object, err := r.user.Resource(r.ctx, r.namespaceOf(s.cell), s.kind, s.name())
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(r.t, err)
	return object
}
