package imported

import (
	"cmp"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/compare"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// CloudFormation decides on a replacement by two templates, and never looks at the resource. So it replaces one whose create-only
// property comes or goes, also where that is the value which it has. The templates of an imported resource therefore spell
// those properties as the import did, for as long as the spec says nothing else.

// Fit returns the edits that do so, and what the stack is to remember next. Both are nil if the spec replaces the resource for
// certain, since the new one is made from the spec alone.
func (s Spec) Fit(adoption *v1alpha1.Adoption) (*v1alpha1.Adoption, []Edit) {
	next, withoutDefaults := &v1alpha1.Adoption{}, live.Writable(s.t, s.properties)
	var edits []Edit
	for _, path := range fixedPaths(s.t) {
		key, wanted := keyOf(path), valueAt(s.properties, path)
		kept, written := decodeKept(adoption.Kept[key]), slices.Contains(adoption.Written, key)
		had, omitted := Edited(s.properties, Edit{path, kept}), decodeKept(adoption.Omitted[key])
		switch {
		case omitted != nil && (wanted == nil || s.agrees(path, Edited(s.properties, Edit{path, omitted}), false)):
			put(&next.Omitted, key, adoption.Omitted[key])
			if wanted != nil {
				edits = append(edits, Edit{Path: path})
			}
		case kept == nil && written:
		case kept == nil && omitted == nil && valueAt(withoutDefaults, path) == nil:
			if wanted != nil {
				edits = append(edits, Edit{Path: path})
			}
		case kept != nil && expr.Same(wanted, kept):
			put(&next.Kept, key, adoption.Kept[key])
		case kept != nil && s.agrees(path, had, written):
			put(&next.Kept, key, adoption.Kept[key])
			edits = append(edits, Edit{path, kept})
		case canCarry(wanted) && compare.Replaces(s.t.Type, path, had, s.properties) == v1alpha1.ReplacesAlways:
			return nil, nil
		default:
			written = true
		}
		if written {
			next.Written = append(next.Written, key)
		}
	}
	return next, edits
}

// agrees reports whether the spec says at a path what the template had there. It may say less, unless that takes back what it wrote.
func (s Spec) agrees(path []string, had map[string]any, written bool) bool {
	if valueAt(s.properties, path) == nil {
		return !written && compare.Replaces(s.t.Type, path, had, s.properties) != ""
	}
	found := findingsAt(live.Compare(s.t, s.properties, had), path)
	return !found.unchecked && !found.contradicts && (!found.leavesOut || !written)
}

// findings is what a comparison says about one path.
type findings struct{ leavesOut, contradicts, unchecked bool }

func findingsAt(comparison live.Comparison, path []string) (found findings) {
	for _, difference := range comparison.Differences {
		if overlap(difference.Path, path) {
			found.leavesOut = found.leavesOut || difference.Wanted == nil
			found.contradicts = found.contradicts || difference.Wanted != nil
		}
	}
	found.unchecked = slices.ContainsFunc(comparison.Unchecked, func(u live.Unchecked) bool { return overlap(u.Path, path) })
	return found
}

// keepable is a live value that the stack could remember.
type keepable struct {
	Edit
	findings
	text    string
	written bool
}

// remember says what the stack of an import remembers, in at most room bytes of values, and which values those are. It also returns
// the edits that leave out the defaults.
func (c *check) remember(comparison live.Comparison, room int) (adoption *v1alpha1.Adoption, kept []keepable, defaults []Edit) {
	adoption = &v1alpha1.Adoption{}
	withoutDefaults := live.Writable(c.t, c.properties)
	var candidates []keepable
	for _, path := range fixedPaths(c.t) {
		wanted, value, found := valueAt(c.properties, path), valueAt(c.writable, path), findingsAt(comparison, path)
		if value == nil && valueAt(withoutDefaults, path) == nil {
			defaults = append(defaults, Edit{Path: path})
			continue
		}
		written := wanted != nil && !found.leavesOut && !found.contradicts
		if written {
			adoption.Written = append(adoption.Written, keyOf(path))
			if _, isScalar := expr.ScalarText(wanted); isScalar && value != nil {
				value = wanted
			}
		}
		goesInPlace := wanted == nil && compare.Replaces(c.t.Type, path, Edited(c.properties, Edit{path, value}), c.properties) == ""
		if value != nil && !goesInPlace && !found.unchecked && !c.holdsSecret(path) && canCarry(value) {
			text, _ := expr.Compact(value) // Decoded JSON always encodes.
			candidates = append(candidates, keepable{Edit{path, value}, found, text, written})
		}
	}
	// What the spec leaves out has no other home, so it comes first.
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(candidates, func(a, b keepable) int { return cmp.Or(rank[a.written]-rank[b.written], len(a.text)-len(b.text)) })
	for _, candidate := range candidates {
		if size := stored.KeptSize(keyOf(candidate.Path), candidate.text); size <= room {
			room -= size
			put(&adoption.Kept, keyOf(candidate.Path), candidate.text)
			kept = append(kept, candidate)
		}
	}
	return adoption, kept, defaults
}

// Recall says what a stack is to remember whose import recorded nothing. deployed are the properties in its template. What those
// lack can no longer be added without a replacement, so later templates must go on leaving it out.
func (s Spec) Recall(deployed map[string]any, model live.Model, record stored.Record) *v1alpha1.Adoption {
	c := &check{Spec: s, writable: live.Writable(s.t, model)}
	c.secretPaths = live.SecretPaths(s.t, c.writable)
	adoption, room, template := &v1alpha1.Adoption{}, roomIn(record), withCalls(deployed)
	for _, path := range fixedPaths(s.t) {
		key, value, written := keyOf(path), valueAt(c.writable, path), valueAt(template, path) != nil
		if value == nil && !written {
			continue
		}
		text, _ := expr.Compact(value) // Decoded JSON always encodes.
		size := stored.OmittedSize(key, text)
		if written || size > room || c.holdsSecret(path) || !canCarry(value) ||
			compare.Replaces(s.t.Type, path, Edited(s.properties, Edit{Path: path}), Edited(s.properties, Edit{path, value})) == "" {
			adoption.Written = append(adoption.Written, key)
			continue
		}
		room -= size
		put(&adoption.Omitted, key, text)
	}
	return adoption
}

// roomIn is the bytes that a record has for live values. It can do without the objects that the stack uses, and a quarter is left
// for what later updates add.
func roomIn(record stored.Record) int {
	record.Uses = nil
	return min(stored.MaxAdoption, stored.MaxParameterValue*3/4-len(stored.WriteRecord(record)[stored.ParameterRecord]))
}

func put(entries *map[string]string, key, text string) {
	if *entries == nil {
		*entries = map[string]string{}
	}
	(*entries)[key] = text
}

// decodeKept returns nil for none, and for one that is damaged.
func decodeKept(text string) any {
	if text == "" {
		return nil
	}
	wrapped, _ := expr.DecodeObject([]byte(`{"value":` + text + `}`))
	if !canCarry(wrapped["value"]) {
		return nil
	}
	return wrapped["value"]
}
