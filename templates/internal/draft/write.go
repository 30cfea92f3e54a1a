package draft

import (
	"maps"

	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// WrittenResource is goformation's Resource with any properties, since its typed structs lag AWS by years.
type WrittenResource map[string]any

// AWSCloudFormationType implements cloudformation.Resource.
func (r WrittenResource) AWSCloudFormationType() string {
	awsType, _ := r["Type"].(string)
	return awsType
}

// writtenResources returns the resources as a template holds them.
func (t *Template) writtenResources() cloudformation.Resources {
	written := make(cloudformation.Resources, len(t.Resources))
	for logicalID, r := range t.Resources {
		fields := WrittenResource{"Type": r.Type}
		maps.Copy(fields, r.Attributes)
		if len(r.Properties) > 0 {
			fields["Properties"] = r.Properties
		}
		written[logicalID] = fields
	}
	return written
}

// Body returns the template as CloudFormation is sent it. metadata goes under Cairn's key in the template's Metadata.
func (t *Template) Body(metadata map[string]any) (string, error) {
	if t.Document != nil {
		return expr.Encode(t.rawDocument(metadata))
	}
	template := cloudformation.Template{
		AWSTemplateFormatVersion: "2010-09-09",
		Description:              "Cairn " + t.Object.Kind + " " + t.Object.Namespace + "/" + t.Object.Name,
		Metadata:                 map[string]any{stored.MetadataKey: metadata},
		Parameters:               t.Params.Declared,
		Conditions:               t.Conditions,
		Resources:                t.writtenResources(),
		Outputs:                  cloudformation.Outputs{},
	}
	for key, value := range t.Outputs {
		template.Outputs[stored.OutputName(key)] = cloudformation.Output{Value: value}
	}
	return expr.Encode(template)
}

// rawDocument is the author's template with Cairn's additions. goformation's Template would drop Rules and Hooks.
func (t *Template) rawDocument(own map[string]any) map[string]any {
	document := maps.Clone(t.Document)
	document["Resources"] = t.writtenResources()
	parameters := expr.OrEmpty(maps.Clone(expr.AsMap(document["Parameters"])))
	for _, name := range stored.RecordParameters() {
		parameters[name] = t.Params.Declared[name]
	}
	document["Parameters"] = parameters
	metadata := expr.OrEmpty(maps.Clone(expr.AsMap(document["Metadata"])))
	metadata[stored.MetadataKey] = own
	document["Metadata"] = metadata
	return document
}

// Decoded returns what evaluating the template needs, as decoding the body would, at a fraction of the cost.
func (t *Template) Decoded() map[string]any {
	resources := make(map[string]any, len(t.Resources))
	for logicalID, r := range t.Resources {
		resources[logicalID] = map[string]any{
			"Type": r.Type, "Properties": expr.Clone(r.Properties), "Condition": r.Attributes["Condition"],
			AttributeDeletion: r.Attributes[AttributeDeletion], AttributeReplace: r.Attributes[AttributeReplace],
		}
	}
	if t.Document != nil {
		document := maps.Clone(t.Document)
		document["Resources"] = resources
		return document
	}
	parameters := map[string]any{}
	for name, declared := range t.Params.Declared {
		if p := t.Params.Get(name); p != nil {
			parameters[name] = map[string]any{"Type": declared.Type, "NoEcho": p.Secret}
		}
	}
	return map[string]any{"Resources": resources, "Parameters": parameters, "Conditions": expr.Clone(t.Conditions)}
}

// Digest stands for the part of the template that the fingerprint covers, as it is now.
func (t *Template) Digest() (string, error) {
	covered := map[string]any{"resources": t.writtenResources(), "conditions": t.resourceConditions(),
		"requested": expr.SortedSet(t.Requested)}
	if t.Document != nil {
		covered["document"] = t.Document
	}
	text, err := expr.Compact(covered)
	return stored.TemplateDigest(text, t.Object.Spec.DeletionPolicy), err
}

// resourceConditions leaves out the conditions that only outputs use, since a later release may add such an output.
func (t *Template) resourceConditions() map[string]any {
	used := map[string]any{}
	if len(t.Conditions) == 0 {
		return used
	}
	note := func(value any) {
		if name, _ := value.(string); t.Conditions[name] != nil {
			used[name] = t.Conditions[name]
		}
	}
	for _, r := range t.Resources {
		note(r.Attributes["Condition"])
		expr.Walk(r.Properties, func(value any) {
			if arguments, _ := expr.Dig(value, "Fn::If").([]any); len(arguments) > 0 {
				note(arguments[0])
			}
		})
	}
	return used
}
