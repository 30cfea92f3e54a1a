package imported

import (
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/adopt"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// Existing is a resource that is to be imported.
type Existing struct {
	Identifier map[string]string
	// Model is nil if the resource could not be read. Unread then says why.
	Model  live.Model
	Unread string
	// Own is true if an earlier stack of the object made it.
	Own bool
	// Foreign is true if it may be another namespace's, whose values are then not shown.
	Foreign bool
}

// Finding is how a spec stands to a resource that is to be imported.
type Finding struct {
	// Change is the import as a plan lists it. It holds no secret.
	Change v1alpha1.Change
	// Waits is true unless the spec is known to reset nothing.
	Waits bool
	// Unsent names the write-only properties that are neither checked nor sent. Unconfirmed is what the stack records of them.
	Unsent      []string
	Unconfirmed map[string]string
	// Adoption is what the stack is to remember. It is nil if the resource was not read.
	Adoption *v1alpha1.Adoption
	// Differs is true if the update after the import changes more than tags.
	Differs bool

	check *check
	// The import's template has the live value of each top-level property in asLive, and then the edits.
	asLive []string
	edits  []Edit
}

// check is a spec with the resource that it is compared with.
type check struct {
	Spec
	Existing
	writable    live.Model
	secretPaths [][]string
}

// Check compares the spec with a resource that has been read. record is the one that the stack would have.
func (s Spec) Check(existing Existing, record stored.Record) *Finding {
	c := &check{Spec: s, Existing: existing}
	c.Model = c.withoutOwnDoing(record.Origin != nil)
	c.writable = live.Writable(c.t, c.Model)
	c.secretPaths = live.SecretPaths(c.t, c.writable)
	wanted := c.withoutNewTags()

	f := &Finding{check: c, Change: changeOf(c.t, c.Identifier)}
	var kept []keepable
	f.Adoption, kept, f.edits = c.remember(live.Compare(c.t, wanted, c.Model), roomIn(record))
	var keptLines []v1alpha1.PropertyChange
	for _, value := range kept {
		if !expr.Same(value.Value, valueAt(c.properties, value.Path)) {
			f.edits = append(f.edits, value.Edit)
		}
		if value.leavesOut && !value.contradicts {
			wanted = Edited(wanted, value.Edit)
			if !c.isName(value.Value) {
				keptLines = append(keptLines, c.keptLine(value.Edit))
			}
		}
	}

	comparison := live.Compare(c.t, wanted, c.Model)
	f.noteDifferences(comparison.Differences, wanted)
	f.Change.Properties = append(f.Change.Properties, keptLines...)
	f.Waits = len(f.Change.Properties) > 0
	f.noteUnchecked(comparison.Unchecked)
	f.notePolicy(s)
	f.Differs = f.Differs || slices.ContainsFunc(f.asLive, func(name string) bool { return !takesStackTags(c.t, name) })
	if tags := c.t.Tags; tags != nil && takesStackTags(c.t, tags.Property) {
		// An import need not apply the template's tags, and an update does.
		f.asLive = append(f.asLive, tags.Property)
	}
	f.asLive = expr.SortedSet(f.asLive)
	return f
}

// withoutOwnDoing leaves out of the model what the object's earlier stack had without its template saying so: the name that
// CloudFormation made up, and what came from a snapshot.
func (c *check) withoutOwnDoing(restored bool) live.Model {
	model := maps.Clone(c.Model)
	var restoredFields []string
	if snapshots := services.Of(c.t.Type).Snapshots; restored && snapshots != nil && snapshots.Restore != nil {
		restoredFields = snapshots.Restore.Omitted
	}
	for _, path := range fixedPaths(c.t) {
		if name := path[0]; c.properties[name] == nil && (c.Own && c.isName(model[name]) || slices.Contains(restoredFields, name)) {
			delete(model, name)
		}
	}
	return model
}

// isName is true for a value that the identifier gives already.
func (c *check) isName(value any) bool {
	text, _ := value.(string)
	return adopt.HoldsName(c.t, c.Identifier, text)
}

// withoutNewTags returns the properties without the stack's tags that the resource lacks, since adding those resets nothing.
func (c *check) withoutNewTags() map[string]any {
	if c.t.Tags == nil {
		return c.properties
	}
	has := live.Tags(c.t, c.Model)
	isNew := func(key string) bool {
		_, onStack := c.state.Tags[key]
		_, onResource := has[key]
		return onStack && !onResource
	}
	var rest any
	switch tags := c.properties[c.t.Tags.Property].(type) {
	case map[string]any:
		tags = maps.Clone(tags)
		if maps.DeleteFunc(tags, func(key string, _ any) bool { return isNew(key) }); len(tags) > 0 {
			rest = tags
		}
	case []any:
		tags = slices.DeleteFunc(slices.Clone(tags), func(tag any) bool {
			key, _ := expr.Dig(tag, "Key").(string)
			return isNew(key)
		})
		if len(tags) > 0 {
			rest = tags
		}
	default:
		rest = tags
	}
	return Edited(c.properties, Edit{[]string{c.t.Tags.Property}, rest})
}

// holdsSecret is also true where the spec has a secret nearby, since the live value is likely to be the same one.
func (c *check) holdsSecret(path []string) bool {
	return c.secret[path[0]] || slices.ContainsFunc(c.secretPaths, func(secret []string) bool { return overlap(secret, path) })
}
