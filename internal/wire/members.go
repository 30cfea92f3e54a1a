package wire

import (
	"bufio"
	"bytes"

	"github.com/cairn-operator/cairn/internal/limits"
)

// member is one key of a JSON object, as written, with its value.
type member struct {
	key   string
	value []byte
}

func isObject(text []byte) bool { return bytes.HasPrefix(text, []byte("{")) }
func isList(text []byte) bool   { return bytes.HasPrefix(text, []byte("[")) }

func members(text []byte) (all []member) {
	for key, value := range limits.Members(text) {
		all = append(all, member{string(key), value})
	}
	return all
}

// memberOf returns the value of a key, or nil.
func memberOf(text []byte, name string) []byte {
	for key, value := range limits.Members(text) {
		if string(key) == name {
			return value
		}
	}
	return nil
}

func joinMembers(all []member) []byte {
	size := len("{}")
	for _, m := range all {
		size += len(`,"":`) + len(m.key) + len(m.value)
	}
	text := append(make([]byte, 0, size), '{')
	for i, m := range all {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, '"'), m.key...)
		text = append(append(text, `":`...), m.value...)
	}
	return append(text, '}')
}

func joinElements(all ...[]byte) []byte {
	return append(append([]byte("["), bytes.Join(all, []byte(","))...), ']')
}

// eachElement visits the elements of a JSON list. Each is valid only during its visit.
func eachElement(list []byte, visit func([]byte) error) error {
	return (&cutter{in: bufio.NewReader(bytes.NewReader(list))}).elements(visit)
}
