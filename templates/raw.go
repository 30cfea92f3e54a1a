package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// TemplateSource returns the ConfigMap key that holds a Stack's template, if the template is not inline.
func TemplateSource(object *v1alpha1.Resource) (reference.Reference, bool) {
	ref, whole := wholeReference(strings.TrimSpace(object.Spec.Template))
	return ref, whole && ref.Source == reference.ConfigMap && !ref.Split && object.Kind == v1alpha1.KindStack
}

func (b *builder) buildStack() {
	if !b.offline && !b.account.Allow.Stacks {
		b.deny(fieldTemplate, "the Account does not allow raw templates; an administrator can set spec.allow.stacks, or offer this template as a Blueprint")
		return
	}
	if b.object.Spec.Properties != nil {
		b.refuse(fieldProperties, "a Stack has no such field; use spec.parameters")
	}
	text := b.object.Spec.Template
	if _, inConfigMap := TemplateSource(b.object); inConfigMap {
		text = b.in.Template
	}
	template, err := parseTemplate(text)
	if err != nil {
		b.refuse(fieldTemplate, "%v", err)
		return
	}
	b.load(template)
	b.setParameters(template, b.decode(b.object.Spec.Parameters, fieldParameters), fieldParameters, func(name string) string { return name })
}

// parseTemplate also refuses the names that Cairn could not add to or tell apart.
func parseTemplate(text string) (*source.Template, error) {
	template, err := source.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	var parameters []string
	for _, p := range template.Parameters {
		if slices.Contains(stored.RecordParameters(), p.Name) {
			return nil, fmt.Errorf("the name Parameters.%s is one that Cairn uses itself; choose another", p.Name)
		}
		parameters = append(parameters, p.Name)
	}
	for section, names := range map[string][]string{"Parameters": parameters, "Outputs": template.Outputs} {
		seen := map[string]string{}
		for _, name := range names {
			key := EnvName(catalog.LowerCamel(name))
			if other, taken := seen[key]; taken {
				return nil, fmt.Errorf("%s.%s: it differs from %s only in capitals; rename one", section, name, other)
			}
			seen[key] = name
		}
	}
	return template, nil
}

// load takes a raw template's resources into the builder, where the same guards see them as a catalog kind's.
func (b *builder) load(template *source.Template) {
	b.refuseForeignFields()
	if b.object.Spec.Overrides != nil {
		b.refuse(fieldOverrides, "%s has no such field; change its template", b.object.Kind)
	}
	b.document = asMap(clone(template.Document))
	for logicalID, value := range asMap(b.document["Resources"]) {
		attributes := asMap(value)
		r := &resource{Properties: orEmpty(asMap(attributes["Properties"])), attributes: attributes}
		r.Type, _ = attributes["Type"].(string)
		if r.Type == "" || attributes["Properties"] != nil && asMap(attributes["Properties"]) == nil {
			b.refuse(b.specField(), "Resources.%s needs a Type, and Properties that are a mapping; Cairn cannot guard resources that a macro makes here", logicalID)
		}
		delete(attributes, "Type")
		delete(attributes, "Properties")
		b.resources[logicalID] = r
	}
	delete(b.document, "Resources")
	for _, name := range template.Outputs {
		b.outputs[catalog.LowerCamel(name)] = dig(b.document, "Outputs", name, "Value")
	}
	for _, p := range template.Parameters {
		b.declared[p.Name] = cloudformation.Parameter{Type: p.Type, NoEcho: &p.NoEcho}
	}
	for i, name := range b.object.Spec.Outputs.Extra {
		if !slices.Contains(b.outputKeys(), name) {
			b.refuse(fmt.Sprintf("spec.outputs.extra[%d]", i), "a %s publishes all of its template's outputs, and %s is not one", b.object.Kind, name)
		}
	}
}

// rawDocument is the author's template with Cairn's additions. goformation's Template would drop Rules and Hooks.
func (b *builder) rawDocument() map[string]any {
	document := maps.Clone(b.document)
	document["Resources"] = b.writtenResources()
	parameters := orEmpty(maps.Clone(asMap(document["Parameters"])))
	for _, name := range stored.RecordParameters() {
		parameters[name] = b.declared[name]
	}
	document["Parameters"] = parameters
	metadata := orEmpty(maps.Clone(asMap(document["Metadata"])))
	metadata[stored.MetadataKey] = b.templateMetadata()
	document["Metadata"] = metadata
	return document
}

// usesTransform is true if a macro rewrites the template, or any part of it, before CloudFormation runs it.
func (b *builder) usesTransform() bool {
	if b.document == nil {
		return false
	}
	found := b.document["Transform"] != nil
	look := func(value any) { found = found || asMap(value)["Fn::Transform"] != nil }
	walk(b.document, look)
	for _, r := range b.resources {
		walk(r.Properties, look)
		walk(r.attributes, look)
	}
	return found
}
