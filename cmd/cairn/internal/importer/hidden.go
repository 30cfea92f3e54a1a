package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/reference"
)

// secret is a value that the user puts into a Secret. Until it is there, the object waits and nothing reaches AWS.
type secret struct {
	text
	key string
}

func (o *object) secretName() string {
	return o.name + "-" + strings.ToLower(o.awsType.Kind) + "-values"
}

// hideSecrets puts a reference in place of each secret value that AWS has shown.
func (o *object) hideSecrets() {
	paths := live.SecretPaths(o.awsType, o.properties)
	for _, t := range o.texts() {
		covers := func(path []string) bool { return len(path) <= len(t.path) && slices.Equal(path, t.path[:len(path)]) }
		// No Secret may hold a dynamic reference either, so that stays to be refused.
		if t.value != "" && !strings.Contains(t.value, "{{resolve:") && slices.ContainsFunc(paths, covers) {
			o.askFor(t)
		}
	}
}

var notInAKey = regexp.MustCompile(`[^-_a-zA-Z0-9]+`)

func (o *object) askFor(t text) {
	const maxKey = 200
	base := notInAKey.ReplaceAllString(t.property(), "_")
	// An item such as a container's {Name, Value} is known by its name.
	if name, _ := valueAt(o.properties, t.path[:len(t.path)-1])["Name"].(string); base == "Value" && len(t.path) > 1 && name != "" {
		base = notInAKey.ReplaceAllString(name, "_")
	}
	base = base[:min(len(base), maxKey)]
	key := base
	for n := 2; key == "" || slices.ContainsFunc(o.secrets, func(s secret) bool { return s.key == key }); n++ {
		key = base + "." + strconv.Itoa(n)
	}
	o.secrets = append(o.secrets, secret{t, key})
	t.set(written(reference.Reference{Source: reference.Secret, Name: o.secretName(), Key: key}.String()))
}

// valueAt returns the object at a path, or nil.
func valueAt(value any, path []string) map[string]any {
	for _, step := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			index, _ := strconv.Atoi(step) // texts wrote it.
			value = parent[index]
		}
	}
	fields, _ := value.(map[string]any)
	return fields
}

// findHidden finds the write-only properties of the objects that a resource has. Those that may be left out are, since any
// stand-in would overwrite the real value.
func (o *object) findHidden(shape *catalog.Shape, value any, prefix string) {
	if items, isList := value.([]any); isList && shape.Kind == catalog.List {
		for _, item := range items {
			o.findHidden(shape.Elem, item, prefix)
		}
	}
	fields, isObject := value.(map[string]any)
	if !isObject || shape.Kind != catalog.Object {
		return
	}
	for _, field := range shape.Fields {
		inner, _ := fields[field.Name].(map[string]any)
		isBlank := fields[field.Name] == nil || inner != nil && len(inner) == 0
		switch path := prefix + field.Key; {
		case !isBlank:
			o.findHidden(field.Shape, fields[field.Name], path+".")
		case !field.Required:
			if field.WriteOnly && !slices.Contains(o.hidden, path) && !isBestLeftOut(o.awsType, field) {
				o.hidden = append(o.hidden, path)
			}
		case field.WriteOnly && field.Shape.Kind == catalog.String:
			o.askFor(text{in: o, path: []string{field.Name}, set: func(v any) { fields[field.Name] = v }})
		case live.IsHidden(field):
			fields[field.Name] = map[string]any{}
			o.missing = append(o.missing, path)
		}
	}
}

// isBestLeftOut is true of a property that does harm by being added, since it replaces the resource or sets a new secret, and of
// one that only directs CloudFormation, of which a resource has no value to lose.
func isBestLeftOut(t *catalog.Type, field *catalog.Field) bool {
	secrets := services.Of(t.Type).Secrets
	endsHere := func(path []string) bool { return path[len(path)-1] == field.Name }
	return slices.ContainsFunc(secrets.Passwords, endsHere) || slices.Contains(secrets.Renews, field.Name) ||
		slices.Contains(services.Of(t.Type).Live.Directives, field.Name) ||
		slices.ContainsFunc(t.ReplacingPaths(), func(p catalog.ReplacingPath) bool { return endsHere(p.Path) })
}
