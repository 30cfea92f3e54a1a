package convert

import (
	"fmt"
	"strings"
)

// The functions here read and rearrange a tree of leaves. A path is keys joined
// by dots. All of them accept a tree of the wrong shape, and leave it untaken.

func asMap(v any) map[string]any {
	m, _ := v.(map[string]any)
	return m
}

func asList(v any) []any {
	list, _ := v.([]any)
	return list
}

func get(v any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		v = asMap(v)[key]
	}
	return v
}

// put stores v, making the maps on the way. A nil v stores nothing.
func put(m map[string]any, path string, v any) {
	if m == nil || v == nil {
		return
	}
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		m[key] = v
		return
	}
	if asMap(m[key]) == nil {
		m[key] = map[string]any{}
	}
	put(asMap(m[key]), rest, v)
}

// cut removes and returns the value at path.
func cut(m map[string]any, path string) any {
	if key, rest, nested := strings.Cut(path, "."); nested {
		return cut(asMap(m[key]), rest)
	}
	v := m[path]
	delete(m, path)
	return v
}

// move applies pairs of paths, "from" then "to". A "to" that ends in [] is a list to append to.
func move(m map[string]any, pairs ...string) {
	for i := 0; i+1 < len(pairs); i += 2 {
		v := cut(m, pairs[i])
		to, isList := strings.CutSuffix(pairs[i+1], "[]")
		if isList && v != nil {
			v = append(asList(get(m, to)), v)
		}
		put(m, to, v)
	}
}

// moveInEach is move for every item of a list.
func moveInEach(list any, pairs ...string) {
	for _, item := range asList(list) {
		move(asMap(item), pairs...)
	}
}

// peek returns a scalar as text without taking it, and "" for anything else.
func peek(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case *leaf:
		if _, isDocument := v.value.(map[string]any); !isDocument && v.value != nil {
			return fmt.Sprint(v.value)
		}
	}
	return ""
}

// take is peek for a scalar that the caller carries over.
func take(v any) string {
	if l, ok := v.(*leaf); ok {
		l.taken = true
	}
	return peek(v)
}

// takeIf takes a scalar only if it is one of the wanted values.
func takeIf(v any, wanted ...string) bool {
	for _, want := range wanted {
		if peek(v) == want {
			take(v)
			return true
		}
	}
	return false
}

func takeAll(v any) { eachLeaf(v, func(l *leaf) { l.taken = true }) }

// leave notes why v is not carried over.
func leave(v any, reason string) { eachLeaf(v, func(l *leaf) { l.reason = reason }) }

func eachLeaf(v any, visit func(*leaf)) {
	switch v := v.(type) {
	case *leaf:
		visit(v)
	case map[string]any:
		for _, item := range v {
			eachLeaf(item, visit)
		}
	case []any:
		for _, item := range v {
			eachLeaf(item, visit)
		}
	}
}

// document turns a string that holds a JSON object into that object. It
// returns nil, and says why, for any other string.
func document(v any) any {
	l, ok := v.(*leaf)
	if !ok {
		return v
	}
	if asMap(l.value) != nil {
		return l
	}
	var parsed map[string]any
	if err := decodeJSON([]byte(peek(l)), &parsed); err != nil || parsed == nil {
		l.taken = peek(l) == ""
		l.reason = "it is not a JSON object; mend it and convert again"
		return nil
	}
	l.value = parsed
	return l
}

// pairsOf turns a map into a list of objects, each with a key and its value.
func pairsOf(v any, keyName, valueName string) any {
	m := asMap(v)
	if len(m) == 0 {
		return nil
	}
	var list []any
	for _, key := range sortedKeys(m) {
		list = append(list, map[string]any{keyName: key, valueName: m[key]})
	}
	return list
}
