package chaos

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// These tests give the database of soundWorld an import, to show that the checks of imports can fail.

// handmadeOrders matches the spec of soundWorld, but for some properties.
func handmadeOrders(but fields) cfntest.Resource {
	properties := spec{Setting: 1}.inAWS(orders)
	maps.Copy(properties, but)
	return cfntest.Resource{Type: kinds[database].awsType, ID: ordersID, Properties: properties}
}

// importsWith has the operator read the resource at second 9, and import it at second 12.
func (w *world) importsWith(but fields) {
	w.operatorCalls("ExecuteChangeSet", cfntest.Imported)
	w.imports = []begunImport{{slot: orders, read: second(9), call: second(12), before: handmadeOrders(but)}}
}

func (w *world) approvesImport(at int, purpose v1alpha1.PlanPurpose, lines ...v1alpha1.PropertyChange) {
	w.plans["plan"] = shownPlan{purpose: purpose, changes: []v1alpha1.Change{{ID: ordersID, Action: v1alpha1.ActionImport, Properties: lines}}}
	w.asks(at, func(v *version) { v.approves = "plan" })
}

func TestAnImportThatChangesSomethingNeedsThatPlanApproved(t *testing.T) {
	const setting = "BackupRetentionPeriod"
	shown := v1alpha1.PropertyChange{Name: "backupRetentionPeriod", Before: "99", After: "1"}
	resets := func(w *world) { w.importsWith(fields{setting: 99}) }
	approves := func(w *world) { w.approvesImport(5, v1alpha1.PlanImport, shown) }
	withdraws := func(w *world) { w.asks(6, func(v *version) { v.approves = "another" }) }
	endsWith := func(w *world, but fields) { w.imports[0].after, w.imports[0].ready = handmadeOrders(but), second(20) }
	for name, c := range map[string]struct {
		allowed bool
		history func(*world)
	}{
		"a match":                    {true, func(w *world) { w.importsWith(nil); endsWith(w, fields{"Tags": "Cairn's"}) }},
		"a contradiction":            {false, resets},
		"a property left out":        {false, func(w *world) { w.importsWith(kinds[database].unwritten) }},
		"an approved reset":          {true, func(w *world) { approves(w); resets(w); endsWith(w, nil) }},
		"an approval that is late":   {false, func(w *world) { w.approvesImport(13, v1alpha1.PlanImport, shown); resets(w) }},
		"an approval withdrawn":      {false, func(w *world) { approves(w); withdraws(w); resets(w) }},
		"an approved re-import":      {true, func(w *world) { w.approvesImport(5, v1alpha1.PlanReimport, shown); withdraws(w); resets(w) }},
		"a plan of another value":    {false, func(w *world) { approves(w); w.importsWith(fields{setting: 98}) }},
		"a plan that omits one":      {false, func(w *world) { approves(w); w.importsWith(fields{setting: 99, "MaxAllocatedStorage": 9}) }},
		"a change before the read":   {false, func(w *world) { w.changed[ordersID] = []save{{second(8), second(8)}}; resets(w) }},
		"a change after the read":    {true, func(w *world) { w.changed[ordersID] = []save{{second(11), second(11)}}; resets(w) }},
		"a match that changes after": {false, func(w *world) { w.importsWith(nil); endsWith(w, fields{"MultiAZ": true}) }},
	} {
		t.Run(name, func(t *testing.T) {
			if broken := brokenBy(c.history); c.allowed {
				assert.Empty(t, broken)
			} else {
				assert.Equal(t, []invariant{importKeeps}, broken)
			}
		})
	}
}

func TestAnImportMayWaitOnlyWhileItWouldChangeSomething(t *testing.T) {
	w := soundWorld()
	w.asks(5, func(v *version) { v.Adopts = ordersID })
	delete(w.deployed, orders)
	w.objects[orders] = saying(v1alpha1.ReasonAwaitingApproval)
	w.objects[orders].Status.Plan = &v1alpha1.Plan{ID: "plan", Purpose: v1alpha1.PlanImport}
	w.resources[0] = handmadeOrders(nil)
	assert.Equal(t, []violation{staleCause(orders.name(), w.objects[orders])}, checkEnds(*w))
	w.resources[0] = handmadeOrders(kinds[database].unwritten)
	assert.Empty(t, checkEnds(*w))
}
