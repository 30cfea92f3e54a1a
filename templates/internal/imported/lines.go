package imported

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/compare"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
)

// The most that a note quotes of a live value, and the most properties that it advises on.
const (
	maxAdvisedValue = 120
	maxAdvised      = 5
)

const whyUnread = "not read"

func changeOf(t *catalog.Type, identifier map[string]string) v1alpha1.Change {
	return v1alpha1.Change{Resource: stored.MainResource, Type: t.Type, ID: live.Identifier(t, identifier), Action: v1alpha1.ActionImport}
}

// Unread is the finding for a resource that could not be read. contents are the lines of a plan that adds it.
func (s Spec) Unread(existing Existing, contents []v1alpha1.PropertyChange) *Finding {
	f := &Finding{Change: changeOf(s.t, existing.Identifier), Waits: true, check: &check{Spec: s, Existing: existing}}
	// The rest is imported as the spec has it. Left out, it would be reset to AWS's defaults if the next update rolled back.
	put(&f.Unconfirmed, stored.Unread, "")
	for _, one := range live.Compare(s.t, s.properties, live.Model{}).Unchecked {
		if one.Why == live.WriteOnly {
			f.placeWriteOnly(one.Path)
		}
	}
	f.Change.Note = "it could not be read, since " + existing.Unread +
		". The import may reset what the spec leaves out, and where the spec contradicts it AWS may keep its own value"
	for _, line := range contents {
		line.Name = diff.Unchecked(line.Name, whyUnread)
		f.Change.Properties = append(f.Change.Properties, line)
	}
	f.notePolicy(s)
	return f
}

// WasUnread reports whether Unread made a plan's change.
func WasUnread(change v1alpha1.Change) bool {
	return slices.ContainsFunc(change.Properties, func(line v1alpha1.PropertyChange) bool {
		return strings.HasSuffix(line.Name, diff.Unchecked("", whyUnread))
	})
}

// noteDifferences lists what would be reset, and says what to write where that would take a new resource.
func (f *Finding) noteDifferences(differences []live.Difference, wanted map[string]any) {
	c := f.check
	var lister diff.Lister
	var advice []string
	for _, difference := range differences {
		name, before, after := c.show(difference)
		lines := lister.Values(name, before, after)
		if len(lines) == 0 {
			lines = []v1alpha1.PropertyChange{{Name: name}}
		}
		var how v1alpha1.Replacement
		if !takesStackTags(c.t, difference.Path[0]) {
			path := difference.Path
			if difference.Tag {
				path = path[:1]
			}
			how = compare.Replaces(c.t.Type, path, c.writable, wanted)
		}
		for i := range lines {
			lines[i].Replaces = how
		}
		if how != "" && len(advice) < maxAdvised {
			advice = append(advice, c.advise(difference, name, before))
		}
		f.Change.Properties, f.asLive = append(f.Change.Properties, lines...), append(f.asLive, difference.Path[0])
	}
	if len(advice) > 0 {
		f.Change.Note = "to keep this resource, " + strings.Join(advice, ", and ") +
			". Otherwise it is imported as it is, and its replacement is a plan of its own"
	}
}

func (c *check) advise(difference live.Difference, name string, value any) string {
	switch bounded := services.Of(c.t.Type).Guard.Bounded; {
	case bounded != nil && bounded.Path && difference.Path[0] == "Path":
		return "use an Account whose rolePath is " + diff.Show(cmp.Or(value, any("/")))
	case value == nil:
		return "leave out " + name
	case c.Foreign || c.holdsSecret(difference.Path):
		return "write the live value of " + name
	default:
		return "write " + name + ": " + problem.Shorten(diff.Show(value), maxAdvisedValue)
	}
}

// show returns a difference as a plan has it.
func (c *check) show(difference live.Difference) (name string, before, after any) {
	if difference.Tag {
		name, _ = compare.Spell(c.t, difference.Path[:1], nil)
		name, before, after = diff.Child(name, difference.Path[1]), difference.Live, difference.Wanted
	} else {
		name, before = compare.Spell(c.t, difference.Path, difference.Live)
		_, after = compare.Spell(c.t, difference.Path, difference.Wanted)
	}
	if c.Foreign || c.secret[difference.Path[0]] {
		before, after = masked(before, "live"), masked(after, "wanted")
	}
	return name, before, after
}

func masked(value any, side string) any {
	if value == nil {
		return nil
	}
	return diff.Masked{Text: diff.Secret, Identity: side}
}

func (c *check) keptLine(kept Edit) v1alpha1.PropertyChange {
	name, value, _ := c.show(live.Difference{Path: kept.Path, Live: kept.Value})
	return v1alpha1.PropertyChange{Name: diff.Kept(name), Before: diff.Show(value), After: diff.Show(value)}
}

// noteUnchecked lists what could not be compared. What AWS does return is imported as it is, so that the update sends the spec's.
func (f *Finding) noteUnchecked(unchecked []live.Unchecked) {
	c := f.check
	for _, one := range unchecked {
		isFixed := func(path []string) bool { return path[0] == one.Path[0] }
		if one.Why != live.WriteOnly && !slices.ContainsFunc(fixedPaths(c.t), isFixed) {
			f.asLive = append(f.asLive, one.Path[0])
		}
	}
	for _, one := range unchecked {
		why := string(one.Why)
		if one.Why == live.WriteOnly {
			why = f.placeWriteOnly(one.Path)
		} else {
			f.Waits = true
		}
		name, _ := compare.Spell(c.t, one.Path, nil)
		f.Change.Properties = append(f.Change.Properties, v1alpha1.PropertyChange{Name: diff.Unchecked(name, why)})
	}
}

// notePolicy is for the policy that allowFrom writes. It takes the place of one that the resource's model does not show.
func (f *Finding) notePolicy(s Spec) {
	for _, logicalID := range expr.SortedKeys(s.state.Resources) {
		if logicalID != stored.MainResource && services.Of(s.state.Resources[logicalID].Type).Access.PolicyOf != nil {
			f.Waits = true
			f.Change.Properties = append(f.Change.Properties, v1alpha1.PropertyChange{
				Name: diff.Unchecked("allowFrom", "it overwrites any policy that the resource has"),
			})
		}
	}
}
