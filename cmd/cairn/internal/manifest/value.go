package manifest

import (
	"encoding/json"
	"regexp"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/source/syntax"
)

var (
	integer = regexp.MustCompile(`^(0|-?[1-9][0-9]*)$`)
	// Any unquoted scalar that does not match is text.
	maybeTyped = regexp.MustCompile(`^([-+]?[.0-9_][-+.\w]*|~|(?i:y|n|yes|no|on|off|true|false|null))$`)
)

// scalars remembers what kubectl's library made of each spelling, since asking it is slow.
type scalars map[string]json.RawMessage

// checkRoom refuses to ask about more than the limit.
func checkRoom(n *yaml.Node, asked int) error {
	if asked < limits.AmbiguousValues {
		return nil
	}
	return syntax.Errorf(n, "more than the limit of %s different unquoted values that may not be text; quote those that are",
		limits.Number(limits.AmbiguousValues))
}

// decode decodes a scalar. Ambiguous ones go to kubectl's own YAML library, except for integers, which that library
// rounds past 64 bits.
func (known scalars) decode(n *yaml.Node) (any, error) {
	if n.Style == 0 && n.Value == "" {
		return json.RawMessage("null"), nil
	}
	if n.Style == 0 && integer.MatchString(n.Value) {
		return json.Number(n.Value), nil
	}
	text, doubtful := spelling(n)
	if !doubtful {
		return n.Value, nil
	}
	if converted, seen := known[text]; seen {
		return converted, nil
	}
	if err := checkRoom(n, len(known)); err != nil {
		return nil, err
	}
	converted, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, syntax.Errorf(n, "this value has no JSON form; quote it and remove any tag")
	}
	known[text] = converted
	return json.RawMessage(converted), nil
}

// keyNames remembers the same of keys.
type keyNames map[string]string

// of gives the name that kubectl would send: an unquoted "on" is "true".
func (known keyNames) of(n *yaml.Node) (string, error) {
	text, doubtful := spelling(n)
	if !doubtful || n.Tag == "!!merge" {
		return n.Value, nil
	}
	if name, seen := known[text]; seen {
		return name, nil
	}
	if err := checkRoom(n, len(known)); err != nil {
		return "", err
	}
	var object map[string]int
	if err := kubeyaml.Unmarshal([]byte("? "+text+"\n: 0"), &object); err == nil {
		for name := range object {
			known[text] = name
			return name, nil
		}
	}
	return "", syntax.Errorf(n, "kubectl cannot use %q as a key; quote it", n.Value)
}

// spelling writes n as YAML again if it may be anything other than its text.
func spelling(n *yaml.Node) (text string, doubtful bool) {
	if n.Style&yaml.TaggedStyle == 0 {
		return n.Value, n.Style == 0 && maybeTyped.MatchString(n.Value)
	}
	switch n.Tag {
	case "!!int", "!!float", "!!bool", "!!null", "!!binary":
		quoted, err := json.Marshal(n.Value)
		return n.Tag + " " + string(quoted), err == nil
	}
	return "", false
}
