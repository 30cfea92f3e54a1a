package templates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	maxShownValue      = 120
	maxShownProperties = 40
)

// Comparison is the catalog's view of an update.
type Comparison struct {
	Changes []v1alpha1.Change
	// holdsData marks the deployed resources that do, by logical ID.
	holdsData map[string]bool
	before    *state
	after     *Deployment
}

// AsDeployed returns the deployment as AWS would read it back, to compare with another.
func (d *Deployment) AsDeployed() Deployed { return Deployed{d.Template, d.Parameters, d.Tags} }

// Compare lists what the deployment would change in a stack. An update that AWS is known to refuse is of type Problems.
func (d *Deployment) Compare(deployed Deployed) (*Comparison, error) {
	marks := stored.MarksOf(ReadRecord(deployed.Parameters))
	deployed.Parameters = maps.Clone(deployed.Parameters)
	for name, value := range d.Parameters {
		if mark := marks.Of(name); mark != "" && mark == stored.MarksOf(d.Record).Of(name) {
			deployed.Parameters[name] = value
		}
	}
	document, err := decodeObject([]byte(deployed.Template))
	if err != nil {
		return nil, fmt.Errorf("reading the deployed template: %w", err)
	}
	before, err := evaluate(document, deployed, marks, d.place)
	if err != nil {
		return nil, fmt.Errorf("reading the deployed stack: %w", err)
	}
	c := &Comparison{before: before, after: d, holdsData: map[string]bool{}}
	for _, logicalID := range sortedSet(append(sortedKeys(before.resources), sortedKeys(d.state.resources)...)) {
		old, existed := before.resources[logicalID]
		next, exists := d.state.resources[logicalID]
		c.holdsData[logicalID] = existed && d.plan.owns(logicalID) && protectionOf(old.awsType, old.properties).holdsData
		change := v1alpha1.Change{Resource: logicalID, Type: cmp.Or(next.awsType, old.awsType)}
		switch {
		case !existed:
			change.Action = v1alpha1.ActionAdd
		case !exists:
			change.Action = v1alpha1.ActionRemove
		default:
			if check := extrasByType[next.awsType].checkUpdate; check != nil {
				if err := check(old.properties, next.properties); err != nil {
					return nil, Problems{{v1alpha1.ReasonInvalidSpec, d.plan.specField(), err.Error()}}
				}
			}
			change.Properties = d.differences(old, next, before.tags)
			if change.Action = actionFor(change.Properties); change.Action == "" {
				continue
			}
			if d.plan.main != nil && c.holdsData[logicalID] && !d.HoldsData && change.Action != v1alpha1.ActionModify {
				// CloudFormation applies the new resource's policy to the old one, and the new one can have no snapshot.
				return nil, Problems{{v1alpha1.ReasonInvalidSpec, fieldProperties, "this would replace a resource that holds data with a member, replica or cache that holds none, and AWS would keep nothing of the old one; make a new object, and delete this one"}}
			}
		}
		c.Changes = append(c.Changes, change)
	}
	c.settle()
	return c, nil
}

// Merge adds what AWS says about one resource. Of two opinions, the graver stands.
func (c *Comparison) Merge(change v1alpha1.Change) {
	gravity := []v1alpha1.ChangeAction{v1alpha1.ActionModify, v1alpha1.ActionAdd, v1alpha1.ActionMayReplace, v1alpha1.ActionReplace, v1alpha1.ActionRemove}
	i := slices.IndexFunc(c.Changes, func(have v1alpha1.Change) bool { return have.Resource == change.Resource })
	if i < 0 {
		i, c.Changes = len(c.Changes), append(c.Changes, v1alpha1.Change{Resource: change.Resource, Type: change.Type})
	}
	have := &c.Changes[i]
	if idIsCredential(have.Type) {
		change.ID = ""
	}
	if old := c.before.resources[change.Resource]; old.awsType != change.Type && c.after.plan.owns(change.Resource) {
		// A transform made this resource, so only AWS knows its type.
		c.holdsData[change.Resource] = c.holdsData[change.Resource] || protectionOf(change.Type, nil).holdsData
	}
	have.ID, have.Note = cmp.Or(change.ID, have.ID), cmp.Or(change.Note, have.Note)
	if slices.Index(gravity, change.Action) > slices.Index(gravity, have.Action) {
		have.Action = change.Action
	}
	for _, property := range change.Properties {
		if c.hides(change.Resource, property.Name) {
			property.Before, property.After = hide(property.Before), hide(property.After)
		}
		property.Name = c.after.plan.shownPath(have.Type, []string{property.Name})
		mergeProperty(have, property)
	}
	c.settle()
}

// hides is true for a property that holds a secret or did. AWS reports the live values of such a property in clear.
func (c *Comparison) hides(logicalID, path string) bool {
	name, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", "."), ".")
	values := []any{c.before.resources[logicalID].properties[name], c.after.state.resources[logicalID].properties[name]}
	return containsText(values, func(text string) bool { return strings.Contains(text, secretToken) || isSecretReference(text) })
}

func hide(value string) string {
	if value == "" {
		return ""
	}
	return hidden
}

func mergeProperty(change *v1alpha1.Change, property v1alpha1.PropertyChange) {
	var within []int
	for i, have := range change.Properties {
		if have.Name == property.Name || strings.HasPrefix(have.Name, property.Name+".") {
			within = append(within, i)
		}
	}
	if len(within) == 0 {
		change.Properties = append(change.Properties, property)
		return
	}
	explained := slices.ContainsFunc(within, func(i int) bool { return change.Properties[i].Replaces != "" })
	for _, i := range within {
		if have := &change.Properties[i]; !explained || have.Replaces != "" && property.Replaces == v1alpha1.ReplacesAlways {
			have.Replaces = property.Replaces
		}
	}
}

// settle says what becomes of each old resource. A replacement follows the new template's policy, a removal the old one's.
func (c *Comparison) settle() {
	for i := range c.Changes {
		change := &c.Changes[i]
		switch change.Action {
		case v1alpha1.ActionReplace, v1alpha1.ActionMayReplace:
			change.OldResource = fateOf(c.after.state.resources[change.Resource].replace)
		case v1alpha1.ActionRemove:
			change.OldResource = fateOf(c.before.resources[change.Resource].deletion)
		default:
		}
	}
}

func fateOf(policy any) v1alpha1.Fate {
	switch policy {
	case "Retain", "RetainExceptOnCreate":
		return v1alpha1.FateRetained
	case "Snapshot":
		return v1alpha1.FateSnapshotted
	default:
		return v1alpha1.FateDeleted
	}
}

// Destructive reports whether a guarded resource would be replaced, or one that holds data removed.
func (c *Comparison) Destructive() bool {
	return slices.ContainsFunc(c.Changes, func(change v1alpha1.Change) bool {
		if change.Action == v1alpha1.ActionRemove {
			return c.holdsData[change.Resource]
		}
		return change.OldResource != "" && c.after.plan.guards(change.Resource, change.Type)
	})
}

// LosesData reports whether a resource that holds data would be deleted with nothing kept.
func (c *Comparison) LosesData() bool {
	return slices.ContainsFunc(c.Changes, func(change v1alpha1.Change) bool {
		return change.OldResource == v1alpha1.FateDeleted && c.holdsData[change.Resource]
	})
}

// Risk is what a change puts at stake.
type Risk struct {
	// Destructive is true if a guarded resource would be replaced, or one that holds data removed or made anew.
	Destructive bool
	// LosesData is true if a resource that holds data would go with nothing kept.
	LosesData bool
	// Unasked is true if the object's own edit may not be the cause: an Account has changed, or this is an adoption.
	Unasked bool
}

// NeedsApproval reports whether the change waits for a person. Never speaks only for the object's own edits, and not for data.
func (r Risk) NeedsApproval(mode v1alpha1.Approval) bool {
	if mode == v1alpha1.ApprovalNever {
		return r.Destructive && (r.LosesData || r.Unasked)
	}
	return r.Destructive || mode == v1alpha1.ApprovalAlways
}

func actionFor(properties []v1alpha1.PropertyChange) v1alpha1.ChangeAction {
	replaces := func(how v1alpha1.Replacement) bool {
		return slices.ContainsFunc(properties, func(p v1alpha1.PropertyChange) bool { return p.Replaces == how })
	}
	switch {
	case replaces(v1alpha1.ReplacesAlways):
		return v1alpha1.ActionReplace
	case replaces(v1alpha1.ReplacesSometimes):
		return v1alpha1.ActionMayReplace
	case len(properties) > 0:
		return v1alpha1.ActionModify
	default:
		return ""
	}
}
