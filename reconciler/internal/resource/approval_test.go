package resource

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestDescribePlan(t *testing.T) {
	kept := []v1alpha1.Change{{Resource: "Main", ID: "db-1", Action: v1alpha1.ActionAbandon, OldResource: v1alpha1.FateRetained}}
	modified := v1alpha1.Change{Resource: "Alarm", Action: v1alpha1.ActionModify}
	replaced := v1alpha1.Change{
		Resource: "Main", ID: "db-1", Action: v1alpha1.ActionReplace, OldResource: v1alpha1.FateSnapshotted,
		Properties: []v1alpha1.PropertyChange{{Name: "port"}, {Name: "engine", Replaces: v1alpha1.ReplacesAlways}},
	}
	const risk = "replace db-1 because of engine (the old one is deleted after a snapshot)"
	for _, c := range []struct {
		purpose v1alpha1.PlanPurpose
		changes []v1alpha1.Change
		want    string
	}{
		{v1alpha1.PlanUpdate, []v1alpha1.Change{modified}, "replaces nothing"},
		{v1alpha1.PlanUpdate, []v1alpha1.Change{modified, replaced}, risk},
		{v1alpha1.PlanRevertDrift, []v1alpha1.Change{modified}, "revert drift in Alarm"},
		{v1alpha1.PlanRevertDrift, []v1alpha1.Change{replaced}, risk},
		{v1alpha1.PlanSkipRollback, kept, "finish the rollback without db-1"},
		{v1alpha1.PlanAbandon, kept, "leave db-1 in AWS"},
		{v1alpha1.PlanAbandon, nil, "leave what remains in AWS"},
		{v1alpha1.PlanReimport, kept, "bring db-1 back"},
	} {
		require.Contains(t, describePlan(&v1alpha1.Plan{Purpose: c.purpose, Changes: c.changes}), c.want)
	}
}

func TestApproveCommandNamesTheGroupOfAStackOrAnInstance(t *testing.T) {
	plan := &v1alpha1.Plan{ID: "plan-1"}
	require.Equal(t, "kubectl annotate -n shop sqsqueue/a --overwrite cairn.dev/approve=plan-1", approveCommand(inShop("SQSQueue", "a"), plan))
	require.Contains(t, approveCommand(inShop("Stack", "a"), plan), " stack.cairn.dev/a ")
	require.Contains(t, approveCommand(inShop("Service", "a"), plan), " service.blueprints.cairn.dev/a ")
}
