package chaos

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func (w world) holderOf(v *vault) *v1alpha1.Resource {
	for _, object := range w.others[v.name] {
		if client.ObjectKeyFromObject(object) == v.holder {
			return object
		}
	}
	return nil
}

// checkVaultsKept holds at any moment. A snapshot is no excuse.
func (w world) checkVaultsKept() (found []violation) {
	for _, v := range w.vaults {
		for _, entry := range w.journal {
			lost := entry.Event == cfntest.Deleted || entry.Event == cfntest.Replaced
			if lost && v.resourceID != "" && entry.ID == v.resourceID && (v.released.IsZero() || entry.Time.Before(v.released)) {
				found = append(found, violated(dataKept, v.name, "%s was %s", entry.ID, entry.Event))
			}
		}
	}
	return found
}

// checkVaults is for a quiet system. Until its release a vault has one Ready object, with the resource that it began with.
func (w world) checkVaults() (found []violation) {
	for _, v := range w.vaults {
		holder := w.holderOf(v)
		for _, object := range w.others[v.name] {
			if object != holder || object.DeletionTimestamp != nil {
				found = append(found, violated(noStuckObject, v.name, "%s is %s: %s", object.Name, harness.Reason(object), harness.Message(object)))
			}
		}
		stacks := slices.DeleteFunc(slices.Clone(w.stacks), func(stack cfntest.Stack) bool { return objectIn(stack.Name) != v.name })
		switch {
		case !v.released.IsZero():
			found = append(found, w.checkVaultGone(v, stacks)...)
		case len(stacks) > 1:
			found = append(found, violated(oneStack, v.name, "has %s and %s", stacks[0].ID, stacks[1].ID))
		case holder == nil || v.wanted != vaultSpec{}:
			found = append(found, violated(allReady, v.name, "has yet to be applied again"))
		case !isReady(holder):
			found = append(found, violated(allReady, v.name, "is %s: %s", harness.Reason(holder), harness.Message(holder)))
		case v.resourceID != "" && holder.Status.Outputs["id"] != v.resourceID:
			found = append(found, violated(dataKept, v.name, "has %s in place of %s", holder.Status.Outputs["id"], v.resourceID))
		}
	}
	return found
}

func (w world) checkVaultGone(v *vault, stacks []cfntest.Stack) (found []violation) {
	for _, stack := range stacks {
		found = append(found, violated(noStackLeft, v.name, "is gone, and its stack is in %s", stack.Status))
	}
	for _, resource := range w.resources {
		if v.role == purged && objectIn(resource.ID) == v.name && !w.abandoned(resource) {
			found = append(found, violated(purgeLeavesNothing, v.name, "has left %s, with %d items", resource.ID, resource.Items))
		}
	}
	return found
}

// abandoned is true of a resource that CloudFormation failed to delete, and that is listed as such.
func (w world) abandoned(resource cfntest.Resource) bool {
	return slices.ContainsFunc(w.leftovers, func(left v1alpha1.LeftoverSpec) bool {
		return left.ID == resource.ID && left.Reason == v1alpha1.LeftDeleteFailed
	})
}
