package compare

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/protect"
)

// noteDropped says why the removal of a resource that holds no data waits.
const noteDropped = "an edit of the Blueprint takes it away"

// isDropped is true for a resource that would be deleted by an edit of the Blueprint, and not of the instance. Whoever
// edits or overwrites a Blueprint may not know its instances, so their owners are asked.
func (c *Comparison) isDropped(change v1alpha1.Change) bool {
	t := c.desired.Template
	isInstance := t.Main == nil && t.Object.Kind != v1alpha1.KindStack
	return isInstance && change.Action == v1alpha1.ActionRemove && change.OldResource != v1alpha1.FateRetained &&
		protect.Guarded(t, change.Resource, change.Type) && !c.isSwitchedOff(change.Resource)
}

// isSwitchedOff is true if both templates make the resource under the same condition, and the instance has turned that off.
func (c *Comparison) isSwitchedOff(logicalID string) bool {
	same := func(path ...string) bool {
		return expr.Same(expr.Dig(c.before.document, path...), expr.Dig(c.after.document, path...))
	}
	return expr.Dig(c.after.document, "Resources", logicalID, "Condition") != nil &&
		same("Resources", logicalID, "Condition") && same("Conditions") && same("Mappings") && !c.fixedSwitchChanged()
}

// fixedSwitchChanged is true if a condition reads a parameter that has changed, and that the Blueprint fixes or used to.
func (c *Comparison) fixedSwitchChanged() bool {
	wasFixed, _ := expr.Dig(c.before.document, "Metadata", stored.MetadataKey, stored.MetadataFixed).([]any)
	return slices.ContainsFunc(expr.NamesUsed(c.after.document["Conditions"]), func(name string) bool {
		isFixed := slices.Contains(c.desired.Template.Fixed, name) || slices.Contains(wasFixed, any(name))
		return isFixed && !expr.Same(c.before.Parameters[name], c.after.Parameters[name])
	})
}

// Overwritten reports whether an instance would lose every resource to an edit of its Blueprint, as when another
// template has been applied under the same name.
func (c *Comparison) Overwritten() bool {
	for logicalID, r := range c.before.Resources {
		if next, stays := c.after.Resources[logicalID]; stays && next.Type == r.Type {
			return false
		}
	}
	return slices.ContainsFunc(c.Changes, c.isDropped)
}
