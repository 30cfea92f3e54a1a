// Package diff lists the smallest parts in which two JSON values differ, for a person who is to approve the change.
//
// Two different values always give at least one line, and no line depends on a character that cannot be seen.
package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	// short is the length up to which a value is easier to read whole than in parts.
	short = 160
	// Past any of these a value is listed whole, which costs no more than its own size.
	maxDepth     = 24
	maxValueWork = 2 << 20
	maxTotalWork = 8 << 20
	// lineWork and itemWork are about the bytes that one line, and one item to be aligned, take.
	lineWork = 128
	itemWork = 16
)

// Lister lists differences, and bounds the work of all its calls together. Its zero value is ready.
type Lister struct{ spent int }

// Values lists the differences of two decoded JSON values, which may also hold a Masked or a Call. Nil is one that is not set.
func (l *Lister) Values(name string, before, after any) []v1alpha1.PropertyChange {
	room := min(maxValueWork, maxTotalWork-l.spent)
	w := &walker{room: room}
	w.walk(place{path: name}, before, after)
	l.spent += room - max(w.room, 0)
	if w.room < 0 {
		return []v1alpha1.PropertyChange{{Name: name, Before: Show(before), After: Show(after)}}
	}
	return w.lines
}

// place is where two values stand.
type place struct {
	path string
	// item says which item of a list this is inside, and position where in a text.
	item, position string
	depth          int
	isItem         bool
}

func (p place) field(key string) place {
	return place{path: Child(p.path, key), item: p.item, depth: p.depth + 1}
}

func (p place) index(i int) place {
	return place{path: fmt.Sprintf("%s[%d]", p.path, i), item: p.item, depth: p.depth + 1, isItem: true}
}

func (p place) at(format string, args ...any) place {
	p.position = strings.TrimPrefix(p.position+", "+fmt.Sprintf(format, args...), ", ")
	return p
}

func (p place) String() string {
	if notes := strings.Trim(p.item+", "+p.position, ", "); notes != "" {
		return p.path + " (" + notes + ")"
	}
	return p.path
}

type walker struct {
	lines []v1alpha1.PropertyChange
	room  int
}

func (w *walker) afford(work int) bool {
	w.room -= work
	return w.room >= 0
}

func (w *walker) add(at place, before, after string) {
	if w.afford(len(at.path) + lineWork) {
		w.lines = append(w.lines, v1alpha1.PropertyChange{Name: at.String(), Before: before, After: after})
	}
}

func (w *walker) walk(at place, before, after any) {
	if w.room < 0 || equal(before, after) {
		return
	}
	old, next := formOf(before), formOf(after)
	switch {
	case at.depth >= maxDepth:
		w.add(at, Show(before), Show(after))
	case old == text && next == text:
		w.texts(at, before, after)
	case old == list && next == list:
		w.items(at, itemsOf(before), itemsOf(after))
	case old == object && next == object, !at.isItem && (old == object && next == unset || old == unset && next == object):
		w.fields(at, fieldsOf(before), fieldsOf(after))
	case !hasLongParts(before) && !hasLongParts(after):
		w.add(at, Show(before), Show(after))
	case old != next && old != unset && next != unset:
		w.walk(at, before, nil)
		w.walk(at, nil, after)
	case old == list || next == list:
		w.items(at, itemsOf(before), itemsOf(after))
	default:
		w.fields(at, fieldsOf(before), fieldsOf(after))
	}
}

func hasLongParts(value any) bool {
	return len(fieldsOf(value))+len(itemsOf(value)) > 0 && len(Show(value)) > short
}

func (w *walker) fields(at place, before, after map[string]any) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if w.room >= 0 && !equal(before[key], after[key]) {
			w.walk(at.field(key), before[key], after[key])
		}
	}
}

// items passes over what both lists have in the same order, so that one insertion is one line. A removed item has its old
// index, and any other its new one.
func (w *walker) items(at place, before, after []any) {
	if !w.afford(itemWork * (len(before) + len(after))) {
		return
	}
	old, next := identities(before), identities(after)
	gaps := align(old, next)
	origins, moved := moves(gaps, old, next)
	for _, g := range gaps {
		gone := slices.DeleteFunc(g.old.indexes(), func(i int) bool { return moved[i] })
		paired := len(gone) == len(slices.DeleteFunc(g.next.indexes(), func(i int) bool { return origins[i] >= 0 }))
		if !paired {
			for _, i := range gone {
				w.walk(at.index(i).naming(before[i], before[i]), before[i], nil)
			}
		}
		for _, i := range g.next.indexes() {
			switch {
			case origins[i] >= 0:
				w.add(at.index(i).at("moved from [%d]", origins[i]), Show(after[i]), Show(after[i]))
			case paired:
				w.walk(at.index(i).naming(before[gone[0]], after[i]), before[gone[0]], after[i])
				gone = gone[1:]
			default:
				w.walk(at.index(i).naming(after[i], after[i]), nil, after[i])
			}
		}
	}
}

// naming adds what an item is called, since an index does not tell a reader which tag or statement has changed.
func (p place) naming(before, after any) place {
	if equal(before, after) && !hasLongParts(after) {
		return p
	}
	for _, key := range []string{"Sid", "Key", "key", "Name", "name", "PolicyName", "policyName", "Id", "id"} {
		if name, ok := fieldsOf(after)[key].(string); ok && len(name) <= maxKey && fieldsOf(before)[key] == name {
			p.item = key + " " + quote(name)
			break
		}
	}
	return p
}

// moves finds the items that left one gap for another. Origins has the old index of each new item that did, and else -1.
func moves(gaps []gap, old, next []string) (origins []int, moved []bool) {
	left := map[string][]int{}
	for _, g := range gaps {
		for _, i := range g.old.indexes() {
			left[old[i]] = append(left[old[i]], i)
		}
	}
	origins, moved = slices.Repeat([]int{-1}, len(next)), make([]bool, len(old))
	for _, g := range gaps {
		for _, i := range g.next.indexes() {
			if from := left[next[i]]; len(from) > 0 {
				origins[i], moved[from[0]], left[next[i]] = from[0], true, from[1:]
			}
		}
	}
	return origins, moved
}
