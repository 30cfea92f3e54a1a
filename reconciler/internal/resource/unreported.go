package resource

import (
	"slices"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
)

// unreported says, by logical ID, what a revert would touch that drift detection did not report. AWS works the two out
// apart, and its reverts are known to invent changes.
func unreported(changes []cfn.Change, drifted []cfn.DriftedResource) map[string]string {
	reports := map[string]cfn.DriftedResource{}
	for _, resource := range drifted {
		reports[resource.LogicalID] = resource
	}
	found := map[string]string{}
	for _, change := range changes {
		if touched := beyond(change, reports[change.LogicalID]); touched != "" {
			found[change.LogicalID] = touched
		}
	}
	return found
}

func beyond(change cfn.Change, reported cfn.DriftedResource) string {
	switch {
	case reported.Deleted, change.Action == "SyncWithActual":
		return ""
	case change.Action != "Modify", change.Replacement == "True" && len(change.Causes) == 0:
		return "this resource"
	}
	var names []string
	for _, cause := range change.Causes {
		// What follows from another resource's change is judged there.
		follows := cause.Source == cfn.SourceReference || cause.Source == cfn.SourceAttribute
		if cause.Property != "" && !follows && !hasDrifted(reported, cause.Property) && !slices.Contains(names, cause.Property) {
			names = append(names, cause.Property)
		}
	}
	return printable.Few(names)
}

// hasDrifted knows that a change set may say Tags for a tag property of any name.
func hasDrifted(reported cfn.DriftedResource, property string) bool {
	return slices.ContainsFunc(reported.Properties, func(path string) bool {
		drifted := cfn.PropertyOf(path)
		return drifted == property || property == "Tags" && cfn.IsTagProperty(drifted)
	})
}
