package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// wrapInBlueprint keeps a template whole, as a Blueprint with one instance.
func (c *conversion) wrapInBlueprint(in *input, file manifest.File, template *source.Template, why *obstacle) error {
	blueprint := &v1alpha1.Blueprint{}
	blueprint.APIVersion = v1alpha1.GroupVersion.String()
	blueprint.Kind = "Blueprint"
	blueprint.Name = in.name
	blueprint.Spec.Kind = blueprintKind(in.name)
	blueprint.Spec.Template = strings.TrimLeft(strings.ReplaceAll(string(file.Text), "\r\n", "\n"), "\n")
	if slices.ContainsFunc(c.blueprints, func(other *v1alpha1.Blueprint) bool { return other.Spec.Kind == blueprint.Spec.Kind }) {
		return fmt.Errorf("%s: another template also becomes the Blueprint %s; leave out or rename one", file.Name, blueprint.Name)
	}
	in.note(why.path, "%s, so the template became the Blueprint %s and one %s", why.reason, blueprint.Name, blueprint.Spec.Kind)

	instance := &object{from: in, properties: map[string]any{}}
	instance.APIVersion, instance.Kind = v1alpha1.BlueprintGroup+"/"+v1alpha1.Version, blueprint.Spec.Kind
	instance.Namespace, instance.Name = in.namespace, in.name
	var err error
	if instance.blueprint, err = templates.ParseBlueprint(blueprint.Spec); err != nil {
		in.lose("", "Cairn will refuse the Blueprint until this is mended: %v", err)
	} else {
		requireParameters(instance, template)
	}
	for _, r := range template.Resources {
		hasPolicy := get(template.Document, "Resources."+r.LogicalID+".DeletionPolicy") != nil
		instance.templateParts = append(instance.templateParts, part{r.Type, hasPolicy})
	}
	if slices.ContainsFunc(template.Outputs, func(name string) bool { return get(template.Document, "Outputs."+name+".Export") != nil }) {
		in.note("Outputs", "an export's name is unique in its region: the instance fails if another stack has the same, "+
			"and a name made from AWS::StackName is not the one that other stacks import")
	}
	c.advise(fmt.Sprintf("the kind %s exists only once its Blueprint is served, so the first apply says \"no matches for kind\"; "+
		"run `kubectl wait blueprint/%s --for=condition=Ready`, and apply again", instance.Kind, blueprint.Name))
	if c.Adopt {
		in.lose("", "--adopt does not apply to a Blueprint, so applying the %s would create its resources anew", instance.Kind)
	}
	c.advise("an instance of a Blueprint creates new resources; it does not take over those of an existing stack")
	c.inputs = append(c.inputs, in)
	c.blueprints = append(c.blueprints, blueprint)
	c.objects = append(c.objects, instance)
	return nil
}

// blueprintKind makes a kind from a name, and adds a suffix if the kind is taken or would read as a list.
func blueprintKind(name string) string {
	var kind strings.Builder
	for word := range strings.SplitSeq(name, "-") {
		kind.WriteString(capitalize(word))
	}
	taken := []string{"Account", "Blueprint", "Stack", "ConfigMap", "Secret"}
	for _, entry := range catalog.Kinds() {
		taken = append(taken, entry.Kind)
	}
	isTaken := slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, kind.String()) })
	if isTaken || strings.HasSuffix(kind.String(), "List") {
		kind.WriteString("Blueprint")
	}
	return kind.String()
}

// requireParameters refers to a ConfigMap or Secret for each parameter that has no default.
func requireParameters(instance *object, template *source.Template) {
	holder := instance.Name + "-parameters"
	for _, p := range template.Parameters {
		if p.Default == nil {
			instance.properties[catalog.LowerCamel(p.Name)] = setting(p, holder)
			noteSetting(instance.from, p, holder)
		} else if reference.IsIn(*p.Default) {
			instance.from.note("Parameters."+p.Name, "its default stays text, as in CloudFormation; "+
				"to have the reference filled in, move it to the Blueprint's spec.values")
		}
	}
}
