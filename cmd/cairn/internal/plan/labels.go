package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/unrender"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// What is shown in place of a value.
const (
	knownAfterApply = "(known after apply)"
	notKnown        = "(not known)"
	secret          = "(secret)"
)

// bound is an object with its values in place.
type bound struct {
	*templates.Deployment
	template *unrender.Template
	// labels says what to show for the token of each unknown value.
	labels map[string]string
}

// newBound labels a resolution's unknown values. Later is the resolution that follows it, or nil.
func newBound(resolution, later *resolve.Resolution) (*bound, error) {
	deployment := resolution.Deployment
	template, err := unrender.Parse(deployment.Template, deployment.Parameters)
	if err != nil {
		return nil, err
	}
	b := &bound{Deployment: deployment, template: template, labels: map[string]string{}}
	for need, value := range resolution.Values {
		switch {
		case !value.Unknown || value.Planned:
		case need.Reference.Source == reference.Secret:
			b.labels[value.Text] = need.Reference.String()
		case later != nil && later.Values[need] != value:
			b.labels[value.Text] = notKnown
		default:
			b.labels[value.Text] = knownAfterApply
		}
	}
	for name, value := range deployment.Parameters {
		if label := b.labels[value]; label != "" {
			// Spelled as a reference, a label fits an integer field too.
			template.References[name] = "$" + strings.TrimPrefix(label, "$")
		}
	}
	b.labels[resolve.UnknownAccountID] = "<account>"
	b.labels[resolve.UnknownRegion] = "<region>"
	return b, nil
}

// relabel puts labels in place of the tokens in a value's JSON.
func (b *bound) relabel(text string) string {
	// The longest go first, since one could hold another by chance.
	for _, token := range slices.SortedFunc(maps.Keys(b.labels), func(x, y string) int { return len(y) - len(x) }) {
		if text == strconv.Quote(token) {
			return b.labels[token]
		}
		text = strings.ReplaceAll(text, token, b.labels[token])
	}
	for _, label := range []string{knownAfterApply, notKnown} {
		text = strings.NewReplacer(strconv.Quote("$"+label), label, "$"+label, label).Replace(text)
	}
	return text
}

// hidePasswords puts a token in place of each password at a path, so that a change shows and the password does not. A
// reference only says where one is, and stays.
func (b *bound) hidePasswords(value any, path []string) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if len(path) == 0 {
				value[name] = b.hidePasswords(inner, nil)
			} else if name == path[0] {
				value[name] = b.hidePasswords(inner, path[1:])
			}
		}
	case []any:
		for i, item := range value {
			value[i] = b.hidePasswords(item, path)
		}
	case string:
		parts, _ := reference.Parse(value)
		if len(path) == 0 && (len(parts) != 1 || parts[0].Ref == nil) {
			token := "x" + stored.Digest(value)
			b.labels[token] = secret
			return token
		}
	}
	return value
}

// properties returns a resource's properties, under the names that a comparison uses.
func (b *bound) properties(logicalID string, withoutStackTags bool) map[string]any {
	properties := b.template.Properties(logicalID)
	awsType, _ := b.template.Section("Resources", logicalID)["Type"].(string)
	for _, path := range services.Of(awsType).Secrets.Passwords {
		b.hidePasswords(properties, path)
	}
	t, isMain := catalog.ByType(b.MainType())
	if !isMain || logicalID != stored.MainResource {
		return properties
	}
	if withoutStackTags {
		unrender.DropTags(t, properties, b.Tags)
	}
	known, overrides := unrender.Split(t, properties)
	for name, value := range overrides {
		if field := t.Properties.FieldNamed(name); field != nil {
			name = field.Key
		}
		known[name] = value
	}
	return known
}
