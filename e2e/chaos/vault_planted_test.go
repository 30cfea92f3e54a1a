package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// These tests plant violations beside the database of soundWorld, to show that the checks of vaults and Leftovers can fail.

const vaultStack, vaultID = "cairn-test-shop-vault0", "cairn-test-shop-vault0-main"

func (w *world) hasVault(role vaultRole) *vault {
	v := &vault{name: "vault0", kind: bucket, role: role, holder: types.NamespacedName{Name: "vault0-1"}, resourceID: vaultID}
	holder := saying(v1alpha1.ReasonAvailable)
	holder.Name, holder.Status.Outputs, holder.Status.Stack = v.holder.Name, map[string]string{"id": vaultID}, &v1alpha1.StackStatus{ID: "v"}
	w.vaults, w.others = []*vault{v}, map[string][]*v1alpha1.Resource{v.name: {holder}}
	w.stacks = append(w.stacks, cfntest.Stack{ID: "v", Name: vaultStack})
	return v
}

func (w *world) releasesVault(role vaultRole, at int) {
	w.hasVault(role).released = second(at)
	w.others, w.stacks = nil, w.stacks[:len(w.stacks)-1]
}

func (w *world) losesVault(at int) {
	w.journal = append(w.journal, cfntest.Entry{Time: second(at), Event: cfntest.Deleted, Stack: vaultStack, ID: vaultID})
}

// leaves puts a resource that the vault's stack made into the account, with a Leftover if there is a reason.
func (w *world) leaves(reason v1alpha1.LeftoverReason) {
	w.resources = append(w.resources, cfntest.Resource{Type: "T", ID: vaultID})
	w.journal = append(w.journal, cfntest.Entry{Event: cfntest.Created, Stack: vaultStack, Type: "T", ID: vaultID})
	if reason != "" {
		w.leftovers = append(w.leftovers, v1alpha1.LeftoverSpec{Type: "T", ID: vaultID, Reason: reason})
	}
}

func TestTheChecksOfVaultsAndLeftoversCanFail(t *testing.T) {
	snapshot := func(w *world) { w.snapshots = []cfntest.Snapshot{{Type: "T", Name: vaultID}} }
	for name, c := range map[string]struct {
		breaks  []invariant
		history func(*world)
	}{
		"a vault at rest":              {nil, func(w *world) { w.hasVault(moved) }},
		"a vault deleted once allowed": {nil, func(w *world) { w.releasesVault(protected, 5); w.losesVault(6) }},
		"a vault deleted early":        {[]invariant{dataKept}, func(w *world) { w.releasesVault(protected, 5); w.losesVault(4) }},
		"a rename that starts empty":   {[]invariant{dataKept}, func(w *world) { w.hasVault(moved).resourceID = "earlier" }},
		"an old name that never goes": {[]invariant{noStuckObject}, func(w *world) {
			w.hasVault(moved)
			w.others["vault0"] = append(w.others["vault0"], saying(v1alpha1.ReasonAvailable))
		}},
		"a purge that keeps the bucket": {[]invariant{purgeLeavesNothing}, func(w *world) {
			w.releasesVault(purged, 5)
			w.leaves(v1alpha1.LeftStackDeleted)
		}},
		"a listed resource":          {nil, func(w *world) { w.leaves(v1alpha1.LeftReplaced) }},
		"an unlisted resource":       {[]invariant{accountedFor}, func(w *world) { w.leaves("") }},
		"an unlisted retained stack": {[]invariant{accountedFor}, func(w *world) { w.deletes(5, v1alpha1.DeletionRetain); w.leftovers = nil }},
		"a Leftover of a stack in use": {[]invariant{accountedFor}, func(w *world) {
			w.leftovers = []v1alpha1.LeftoverSpec{{Type: stackType, ID: ordersStack}}
		}},
		"an unlisted snapshot": {[]invariant{accountedFor}, snapshot},
		"a listed snapshot": {nil, func(w *world) {
			snapshot(w)
			w.leftovers = []v1alpha1.LeftoverSpec{{Type: "T", ID: vaultID, Reason: v1alpha1.LeftFinalSnapshot}}
		}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.breaks, brokenBy(c.history)) })
	}
}
