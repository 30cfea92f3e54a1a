package main

import (
	"slices"
	"strings"
)

type replacingPath struct {
	path    []string
	certain bool
}

// replacingPaths joins both sources, since each misses paths that the other has.
func replacingPaths(r *resource, s *schema) []replacingPath {
	var w markWalker
	w.walkObject(r.root, nil)
	paths := w.found
	add := func(segments []string, certain bool) {
		if at := r.locate(segments); len(at.path) > 0 {
			paths = append(paths, replacingPath{at.path, certain && !at.lost})
		}
	}
	for _, segments := range r.AdditionalReplacementProperties {
		add(segments, true)
	}
	for _, pointer := range s.CreateOnlyProperties {
		add(splitPointer(pointer), true)
	}
	for _, pointer := range s.ConditionalCreateOnlyProperties {
		add(splitPointer(pointer), false)
	}
	return withoutCovered(paths)
}

// withoutCovered sorts paths, joins equal ones and drops those below a certain one.
func withoutCovered(paths []replacingPath) []replacingPath {
	slices.SortFunc(paths, func(a, b replacingPath) int { return slices.Compare(a.path, b.path) })
	var kept []replacingPath
	for _, p := range paths {
		if len(kept) > 0 {
			last := &kept[len(kept)-1]
			if slices.Equal(last.path, p.path) {
				last.certain = last.certain || p.certain
				continue
			}
			if last.certain && len(p.path) > len(last.path) && slices.Equal(last.path, p.path[:len(last.path)]) {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

// markWalker finds the path of every field that the specification marks.
type markWalker struct {
	inside []*object
	found  []replacingPath
}

func (w *markWalker) walkObject(o *object, path []string) {
	if slices.Contains(w.inside, o) || !slices.ContainsFunc(reachable(o), hasMark) {
		return
	}
	w.inside = append(w.inside, o)
	for _, f := range o.fields {
		fieldPath := slices.Concat(path, []string{f.name})
		if isMarked(f) {
			w.found = append(w.found, replacingPath{fieldPath, f.replacement == "yes"})
		}
		if f.replacement != "yes" {
			w.walkShape(f.shape, fieldPath)
		}
	}
	w.inside = w.inside[:len(w.inside)-1]
}

func (w *markWalker) walkShape(s *shape, path []string) {
	for _, option := range s.options {
		w.walkShape(option, path)
	}
	if s.elem != nil {
		w.walkShape(s.elem, slices.Concat(path, []string{"*"}))
	}
	if s.object != nil {
		w.walkObject(s.object, path)
	}
}

func isMarked(f *field) bool { return f.replacement == "yes" || f.replacement == "maybe" }
func hasMark(o *object) bool { return slices.ContainsFunc(o.fields, isMarked) }

func splitPointer(pointer string) []string {
	return strings.Split(strings.TrimPrefix(pointer, "/properties/"), "/")
}

// location is where a source's path leads among a type's properties.
type location struct {
	path  []string
	field *field // nil unless the path ends at a field
	lost  bool   // path is only the part that exists
}

// locate follows a path. The schemas often leave out the "*" of a list, and
// some name properties that do not exist.
func (r *resource) locate(segments []string) location {
	at, s := location{}, &shape{kind: "object", object: r.root}
	for len(segments) > 0 {
		switch {
		case s.kind == "list" || s.kind == "map" && segments[0] == "*":
			if segments[0] == "*" {
				segments = segments[1:]
			}
			at.path, s = append(at.path, "*"), s.elem
		case s.kind == "json" || s.kind == "map" || s.kind == "union":
			return location{path: trimWildcards(append(at.path, segments...))}
		case s.object != nil && s.object.field(segments[0]) != nil:
			at.field = s.object.field(segments[0])
			at.path, s, segments = append(at.path, segments[0]), at.field.shape, segments[1:]
		case segments[0] == "*":
			segments = segments[1:]
		default:
			return location{path: trimWildcards(at.path), lost: true}
		}
	}
	at.path = trimWildcards(at.path)
	return at
}

func trimWildcards(path []string) []string {
	for len(path) > 0 && path[len(path)-1] == "*" {
		path = path[:len(path)-1]
	}
	return path
}
