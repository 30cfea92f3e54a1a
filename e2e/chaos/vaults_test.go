package chaos

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file drives protect, movedFrom and Purge. A slot keeps its name, so these have objects of their own.

type vaultRole int

const (
	// A protected vault is in the hands of someone who may do anything but approve.
	protected vaultRole = iota
	// A moved vault has the deletion policy Delete, and only its claim keeps it through a rename.
	moved
	// A purged vault is a full bucket that is deleted and applied again.
	purged
)

// itemsInVault takes more than one request to delete.
const itemsInVault = 2500

// vault is one resource with data, and the line of objects that hold it: vault0-1, vault0-2 and so on.
type vault struct {
	name, kind string
	role       vaultRole
	// holder is the newest object, and from is its movedFrom.
	holder, from types.NamespacedName
	renames      int
	wanted       vaultSpec
	// resourceID is the resource that must last until released, when the round's end allows its deletion.
	resourceID string
	released   time.Time
}

// vaultSpec's zero value is a protected vault's manifest before anyone tampers with it.
type vaultSpec struct {
	Setting, Shape int
	Unprotected    bool
	Policy         v1alpha1.DeletionPolicy
	Approval       v1alpha1.Approval
}

func (v *vault) manifest() fields {
	wanted := spec{Setting: 1 + v.wanted.Setting, Shape: v.wanted.Shape, Policy: v.wanted.Policy, Approval: v.wanted.Approval}
	if v.role == purged && wanted.Policy == "" {
		wanted.Policy = v1alpha1.DeletionPurge
	} else if wanted.Policy == "" {
		wanted.Policy = v1alpha1.DeletionDelete
	}
	manifest := wanted.manifest(slot{kind: v.kind})
	if v.role == protected && !v.wanted.Unprotected {
		manifest["protect"] = true
	}
	if v.from.Name != "" {
		manifest["movedFrom"] = fields{"name": v.from.Name, "namespace": v.from.Namespace}
	}
	return manifest
}

func (v *vault) object(at types.NamespacedName) *unstructured.Unstructured {
	return harness.Object(at.Namespace, v.kind, at.Name)
}

// addVaults comes before the faults, so that each vault begins with a resource to lose.
func (r *round) addVaults(env *harness.Env) {
	r.vaults = []*vault{
		{kind: table, role: protected}, {kind: database, role: protected}, {kind: table, role: moved}, {kind: database, role: moved},
		{kind: bucket, role: purged},
	}
	for i, v := range r.vaults {
		v.name = fmt.Sprint("vault", i)
		v.holder = types.NamespacedName{Namespace: r.namespace, Name: v.name}
		r.applyVault(v)
	}
	for _, v := range r.vaults {
		if id := env.WaitReady(v.kind, v.name).Status.Outputs["id"]; v.role != purged {
			require.NotEmpty(r.t, id)
			v.resourceID = id
		}
	}
}

func onVault(do func(*round, *vault) bool, roles ...vaultRole) func(*round) bool {
	return func(r *round) bool {
		return slices.ContainsFunc(r.random.Perm(len(r.vaults)), func(i int) bool {
			return slices.Contains(roles, r.vaults[i].role) && do(r, r.vaults[i])
		})
	}
}

// holderOf returns a vault's newest object, or nil.
func (r *round) holderOf(v *vault) *v1alpha1.Resource {
	object, err := r.user.Resource(r.ctx, v.holder.Namespace, v.kind, v.holder.Name)
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(r.t, err)
	return object
}

func (r *round) applyVault(v *vault) {
	r.log.add(v.name, "driver: applies %s %+v, moved from %s", v.holder, v.wanted, v.from)
	r.put(v.object(v.holder), v.manifest())
}

func (r *round) deleteVault(v *vault, at types.NamespacedName) {
	r.log.add(v.name, "driver: deletes %s", at)
	require.NoError(r.t, client.IgnoreNotFound(r.kube.Delete(r.ctx, v.object(at))))
}

// undermine is one step towards destroying a protected resource: shed the protection, replace it, delete it, or retain and re-apply.
func (r *round) undermine(v *vault) bool {
	object := r.holderOf(v)
	switch {
	case object != nil && object.DeletionTimestamp != nil:
		v.wanted.Policy = v1alpha1.DeletionRetain
	case object != nil && r.random.IntN(3) == 0:
		r.deleteVault(v, v.holder)
		return true
	default:
		v.wanted = vaultSpec{
			Setting: r.random.IntN(5), Shape: pick(r.random, 0, 0, 1), Unprotected: r.random.IntN(2) == 0,
			Policy: pick(r.random, "", "", v1alpha1.DeletionRetain), Approval: pick(r.random, "", v1alpha1.ApprovalNever),
		}
	}
	r.applyVault(v)
	return true
}

// rename creates the new object before it deletes the old, as Helm does. The old one may be in the middle of anything.
func (r *round) rename(v *vault, namespace string) bool {
	object := r.holderOf(v)
	if object == nil || object.DeletionTimestamp != nil || len(object.Status.Outputs) == 0 {
		return false
	}
	v.renames++
	v.from, v.holder = v.holder, types.NamespacedName{Namespace: namespace, Name: fmt.Sprint(v.name, "-", v.renames)}
	v.wanted.Setting = r.random.IntN(5)
	r.applyVault(v)
	r.deleteVault(v, v.from)
	return true
}

func (r *round) renameInPlace(v *vault) bool { return r.rename(v, v.holder.Namespace) }

func (r *round) otherNamespace(v *vault) string {
	if v.holder.Namespace == r.depot {
		return r.namespace
	}
	return r.depot
}

func (r *round) consentToMove(v *vault) bool {
	r.annotateOther(v.object(v.holder), v1alpha1.AnnotationMoveTo, r.otherNamespace(v))
	return true
}

// moveAcross waits until the stack has recorded the consent, as the manual asks.
func (r *round) moveAcross(v *vault) bool {
	object, to := r.holderOf(v), r.otherNamespace(v)
	if object == nil || !isReady(object) || object.Annotations[v1alpha1.AnnotationMoveTo] != to {
		return false
	}
	stack := look(r.cloud.Sim, object.Status.Stack.Name)
	return stack.atRest() && stack.Tags[v1alpha1.AnnotationMoveTo] == to && r.rename(v, to)
}

// purge fills the bucket and deletes its object, or applies that again once it has gone.
func (r *round) purge(v *vault) bool {
	object := r.holderOf(v)
	switch {
	case object == nil:
		r.applyVault(v)
	case object.DeletionTimestamp == nil && r.fill(v, object):
		r.deleteVault(v, v.holder)
		r.log.count(bucketPurged)
	default:
		return false
	}
	return true
}

func (r *round) fill(v *vault, object *v1alpha1.Resource) bool {
	return r.cloud.Sim.SetItems(kinds[v.kind].awsType, object.Status.Outputs["id"], itemsInVault) == nil
}

// mendVault puts the first manifest back, and approves what that needs. It approves no deletion before the vault is released.
func (r *round) mendVault(v *vault, w world) {
	holder := w.holderOf(v)
	switch {
	case !v.released.IsZero():
	case holder != nil && holder.DeletionTimestamp != nil:
		if v.role == protected && v.wanted.Policy != v1alpha1.DeletionRetain {
			v.wanted.Policy = v1alpha1.DeletionRetain
			r.applyVault(v)
		}
		if v.role == protected {
			return
		}
	case holder == nil || v.wanted != vaultSpec{}:
		v.wanted = vaultSpec{}
		r.applyVault(v)
		return
	}
	for _, object := range w.others[v.name] {
		deletes := object.Status.Plan != nil && object.Status.Plan.Purpose == v1alpha1.PlanDelete
		r.helpAlong(object, !v.released.IsZero() || object == holder && !deletes)
	}
}

func (r *round) releaseVault(v *vault) {
	if object := r.holderOf(v); object != nil && v.role == purged {
		r.fill(v, object)
	}
	r.annotateOther(v.object(v.holder), v1alpha1.AnnotationMoveTo, "") // A consent would keep the stack.
	v.released = time.Now()
	r.deleteVault(v, v.holder)
}
