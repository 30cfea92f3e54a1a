package imported

import (
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/compare"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// An update sends only what differs between two templates, so a write-only value that the import's template has never reaches AWS.
// That template therefore leaves out each one that an update can safely add. Of the rest, the stack records that nothing confirms them.

// placeWriteOnly settles what becomes of the write-only value at a path, and returns the remark on its line.
func (f *Finding) placeWriteOnly(path []string) (why string) {
	c, property := f.check, path[0]
	field := c.t.Properties.FieldNamed(property)
	switch {
	case takesStackTags(c.t, property), slices.Contains(services.Of(c.t.Type).Live.Directives, keyOf(path)):
		return string(live.WriteOnly)
	case slices.Contains(f.asLive, property) && (c.writable[property] != nil || field == nil || !field.Required):
		// The import has the live value of the whole property, which lacks this part.
	case c.canSend(path):
		f.leaveOut(path)
	default:
		f.leaveUnsent(path)
		return string(live.WriteOnly)
	}
	f.Waits, f.Differs = true, true
	return diff.Overwrites
}

// canSend is true if a template may lack the value, and an update that adds it neither replaces the resource nor ends a password.
func (c *check) canSend(path []string) bool {
	secrets := services.Of(c.t.Type).Secrets
	overlaps := func(other []string) bool { return overlap(other, path) }
	fields := fieldsAlong(c.t, path)
	return len(fields) == len(path) && !fields[len(path)-1].Required && !slices.ContainsFunc(fixedPaths(c.t), overlaps) &&
		!slices.ContainsFunc(secrets.Passwords, overlaps) && !slices.Contains(secrets.Renews, path[0])
}

// leaveOut takes a value out of the import's template. An object that must be there stays, empty.
func (f *Finding) leaveOut(path []string) {
	c := f.check
	f.edits = append(f.edits, Edit{Path: path})
	for i, field := range slices.Backward(fieldsAlong(c.t, path)) {
		if outer := path[:i+1]; field.Required && valueAt(Edited(c.properties, f.edits...), outer) == nil {
			f.edits = append(f.edits, Edit{outer, map[string]any{}})
		}
	}
}

func (f *Finding) leaveUnsent(path []string) {
	c, property := f.check, path[0]
	if c.Own && slices.ContainsFunc(fixedPaths(c.t), func(fixed []string) bool { return overlap(fixed, path) }) {
		// The object's earlier stack made the resource with it.
		return
	}
	name, _ := compare.Spell(c.t, path, nil)
	f.Unsent = append(f.Unsent, name)
	// A database's stored password has a condition of its own, which follows the secret's versions.
	if !services.Of(c.t.Type).Secrets.Accepts || !expr.ContainsText(c.marked(property), expr.HasResolve) {
		put(&f.Unconfirmed, property, c.digestOf(property))
	}
}

// StillUnconfirmed drops each property that the spec has changed since the import, because an update sends that.
func (s Spec) StillUnconfirmed(unconfirmed map[string]string) map[string]string {
	unconfirmed = maps.Clone(unconfirmed)
	maps.DeleteFunc(unconfirmed, func(property, digest string) bool { return property != stored.Unread && digest != s.digestOf(property) })
	return unconfirmed
}

func (s Spec) digestOf(property string) string {
	text, _ := expr.Compact(s.marked(property)) // Decoded JSON always encodes.
	return stored.ShortDigest(text)
}

// marked returns a property with a seal in the place of each secret.
func (s Spec) marked(property string) any {
	return s.state.Resources[stored.MainResource].Properties[property]
}

// fieldsAlong returns the fields that a path goes through, as far as it stays within the catalog's objects.
func fieldsAlong(t *catalog.Type, path []string) (fields []*catalog.Field) {
	for shape := t.Properties; len(fields) < len(path) && shape.Kind == catalog.Object; {
		field := shape.FieldNamed(path[len(fields)])
		if field == nil {
			break
		}
		fields, shape = append(fields, field), field.Shape
	}
	return fields
}
