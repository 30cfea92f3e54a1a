package raw

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// Blueprint is a checked template that serves as a kind.
type Blueprint struct {
	Kind string
	// Revision is a digest of all that instances take from the Blueprint.
	Revision string

	text           string
	template       *source.Template
	secretOutputs  []string
	access         v1alpha1.BlueprintAccess
	offered        map[string]string
	serviceAccount string
	// values are the fixed parameters', by name. open are the other parameters, which instances set.
	values  map[string]any
	open    []source.Parameter
	outputs v1alpha1.Outputs
}

// SecretOutputs lists the outputs that name a Blueprint's secrets. A nil Blueprint has none.
func SecretOutputs(bp *Blueprint) []string {
	if bp == nil {
		return nil
	}
	return bp.secretOutputs
}

// DefaultOutputs returns a Blueprint's spec.outputs.
func DefaultOutputs(bp *Blueprint) v1alpha1.Outputs { return bp.outputs }

// ServiceAccount returns a Blueprint's spec.serviceAccount.
func ServiceAccount(bp *Blueprint) string { return bp.serviceAccount }

// Access returns a Blueprint's spec.access.
func Access(bp *Blueprint) v1alpha1.BlueprintAccess { return bp.access }

// SetOffered finishes the parsing of a Blueprint, once its spec.access has been checked.
func SetOffered(bp *Blueprint, outputs map[string]string) { bp.offered = outputs }

// Offered returns the outputs that an instance with every resource has for grants. The caller must not change them.
func (bp *Blueprint) Offered() map[string]string { return bp.offered }

// IsSecretOutput reports whether an instance's output, by its key in status, is the ARN of a secret that its stack made.
func (bp *Blueprint) IsSecretOutput(key string) bool {
	return slices.ContainsFunc(bp.secretOutputs, func(name string) bool { return catalog.LowerCamel(name) == key })
}

// ParseBlueprint checks a Blueprint's spec, but for its outputs. A refusal is of type Problems.
func ParseBlueprint(spec v1alpha1.BlueprintSpec) (*Blueprint, error) {
	problems := &problem.List{}
	reserved := []string{
		v1alpha1.KindAccount, v1alpha1.KindBlueprint, v1alpha1.KindStack,
		string(reference.ConfigMap), string(reference.Secret),
	}
	for _, taken := range append(reserved, catalog.NearestKind(spec.Kind)) {
		if strings.EqualFold(taken, spec.Kind) {
			problems.Refuse("spec.kind", "a reference can already name the kind %s; choose another name", taken)
		}
	}
	if size := len(stored.RevisionSettings(spec)); size > stored.MaxSettingsBytes {
		problems.Refuse("spec", "all that is not the template %s",
			limits.Past(size, "bytes", stored.MaxSettingsBytes, "move long text into the template"))
	}
	template, err := parseTemplate(spec.Template)
	if err != nil {
		problems.Refuse(scope.FieldTemplate, "%v", err)
		return nil, problems.Err()
	}
	t := loadAlone(template, problems)
	outputs.RefuseEchoedSecrets(t, problems)
	for _, p := range template.Parameters {
		if _, err := parameterSchema(p); err != nil {
			problems.Refuse(scope.FieldTemplate, "Parameters.%s: %v", p.Name, err)
		}
	}
	values := scope.Decode(spec.Values, fieldValues, problems)
	setter{t, problems}.checkFixed(template, values)
	for i, name := range spec.SecretOutputs {
		field := fmt.Sprintf("spec.secretOutputs[%d]", i)
		if !slices.Contains(template.Outputs, name) {
			problems.Refuse(field, "the template has no output %s%s", name, problem.Suggestion(name, template.Outputs))
		} else if !makesSecret(t, expr.PlainName(expr.Dig(template.Document, "Outputs", name, "Value"))) {
			problems.Refuse(field, "the output %s must be a Ref to an AWS::SecretsManager::Secret in this template, "+
				"or a database's MasterUserSecret.SecretArn: Cairn reads only secrets that the stack made", name)
		}
	}
	if problems.Any() {
		return nil, problems.Err()
	}
	return &Blueprint{
		Kind: spec.Kind, Revision: stored.RevisionID(spec), text: spec.Template, template: template, secretOutputs: spec.SecretOutputs,
		access: spec.Access, serviceAccount: spec.ServiceAccount,
		values: values, outputs: spec.Outputs,
		open: slices.DeleteFunc(slices.Clone(template.Parameters), func(p source.Parameter) bool { return values[p.Name] != nil }),
	}, nil
}

// loadAlone loads a template as a Stack with no values, so that its problems name spec.template.
func loadAlone(template *source.Template, problems *problem.List) *draft.Template {
	stack := &v1alpha1.Resource{}
	stack.Kind = v1alpha1.KindStack
	t := draft.New(scope.New(stack, "", nil, nil), problems)
	load(t, template, problems)
	return t
}

// DraftOf returns a Blueprint's template with no instance.
func DraftOf(bp *Blueprint) *draft.Template {
	t := loadAlone(bp.template, &problem.List{}) // ParseBlueprint has found no problem.
	t.Source = bp.text
	setter{t, &problem.List{}}.fixAll(bp.template, bp.values)
	return t
}

// LoadInstance fills a draft from a Blueprint and an instance's properties.
func LoadInstance(t *draft.Template, bp *Blueprint, problems *problem.List) {
	t.Source = bp.text
	load(t, bp.template, problems)
	setter{t, problems}.fixAll(bp.template, bp.values)
	setter{t, problems}.setAll(bp.template, scope.Decode(t.Object.Spec.Properties, scope.FieldProperties, problems), true)
}

// Outputs lists the keys that an instance's status.outputs can have.
func (bp *Blueprint) Outputs() []string {
	keys := []string{scope.OutputID, scope.OutputRegion, scope.OutputAccountID}
	for _, name := range bp.template.Outputs {
		keys = append(keys, catalog.LowerCamel(name))
	}
	return expr.SortedSet(keys)
}

// WithoutDefaults returns an instance without the properties that only this revision offers, where they are at their
// defaults. The API server fills defaults in, so they are no sign that the user relies on them.
func (bp *Blueprint) WithoutDefaults(object *v1alpha1.Resource, other *Blueprint) *v1alpha1.Resource {
	properties := propertiesOf(object)
	var keys []string
	for _, p := range bp.open {
		key := catalog.LowerCamel(p.Name)
		shared := slices.ContainsFunc(other.open, func(q source.Parameter) bool { return catalog.LowerCamel(q.Name) == key })
		if !shared && isDefault(p, properties[key]) {
			keys = append(keys, key)
		}
	}
	return withoutProperties(object, keys)
}

// propertiesOf is empty for properties that are no mapping, which rendering reports.
func propertiesOf(object *v1alpha1.Resource) map[string]any {
	return scope.Decode(object.Spec.Properties, scope.FieldProperties, &problem.List{})
}

// withoutProperties returns the object itself if there are no keys.
func withoutProperties(object *v1alpha1.Resource, keys []string) *v1alpha1.Resource {
	if len(keys) == 0 {
		return object
	}
	properties := propertiesOf(object)
	for _, key := range keys {
		delete(properties, key)
	}
	trimmed := object.DeepCopy()
	trimmed.Spec.Properties.Raw, _ = json.Marshal(properties) // Decoded JSON always encodes.
	return trimmed
}
