package templates

import (
	"encoding/json"
	"maps"

	"github.com/awslabs/goformation/v7/cloudformation"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	fieldProperties = "spec.properties"
	fieldOverrides  = "spec.overrides"
	fieldTemplate   = "spec.template"
	fieldParameters = "spec.parameters"
)

// builder collects one object's template. Its methods record Problems and carry on, so that a user sees several at once.
type builder struct {
	Problems
	in      Input
	object  *v1alpha1.Resource
	account v1alpha1.AccountSpec
	// offline is true when there is no Account, as in `cairn render`.
	offline bool

	// awsType and main are set for a catalog kind, and document for a Blueprint's instance or a Stack.
	awsType  *catalog.Type
	main     *resource
	document map[string]any

	resources  map[string]*resource
	conditions map[string]any
	declared   cloudformation.Parameters
	parameters map[string]*parameter
	// outputs are by key in status. Those in requested are the user's choice, not Cairn's defaults.
	outputs   map[string]any
	requested []string
	tags      map[string]string

	needs        []Need
	needed       map[Need]bool
	joined       []joinedText
	dynamicCount int
	// depth is how far inside the spec shaped has gone.
	depth int

	// serviceAccount is set by assumedBy.
	serviceAccount *ServiceAccount
	// principals are the AWS accounts of the roles and users that policies attach to.
	principals    []Need
	identifier    map[string]string
	identity      string
	defaultPolicy v1alpha1.DeletionPolicy
	// governed lists the resources whose DeletionPolicy Cairn chose.
	governed  []string
	holdsData bool
}

func newBuilder(in Input) *builder {
	b := &builder{
		in: in, object: in.Object, offline: in.Account == nil,
		resources: map[string]*resource{}, conditions: map[string]any{}, outputs: map[string]any{},
		declared: cloudformation.Parameters{}, parameters: map[string]*parameter{},
	}
	if in.Account != nil {
		b.account = *in.Account
	}
	for _, name := range stored.RecordParameters() {
		b.declared[name] = cloudformation.Parameter{Type: "String"}
	}
	return b
}

// resource is one resource while its template is being built.
type resource struct {
	Type string
	// Properties are under AWS's names.
	Properties map[string]any
	// attributes are the keys beside Type and Properties, such as DeletionPolicy.
	attributes map[string]any
}

// writtenResource is Cairn's implementation of goformation's Resource. goformation's typed structs lag AWS by years.
type writtenResource map[string]any

// AWSCloudFormationType implements cloudformation.Resource.
func (r writtenResource) AWSCloudFormationType() string {
	awsType, _ := r["Type"].(string)
	return awsType
}

// writtenResources returns the resources as a template holds them.
func (b *builder) writtenResources() cloudformation.Resources {
	written := make(cloudformation.Resources, len(b.resources))
	for logicalID, r := range b.resources {
		fields := writtenResource{"Type": r.Type}
		maps.Copy(fields, r.attributes)
		if len(r.Properties) > 0 {
			fields["Properties"] = r.Properties
		}
		written[logicalID] = fields
	}
	return written
}

func (r *resource) setAttribute(name string, value any) {
	if r.attributes == nil {
		r.attributes = map[string]any{}
	}
	r.attributes[name] = value
}

// addCompanion adds a resource that Cairn writes itself. goformation's fields are strings, so intrinsics go in computed.
func (b *builder) addCompanion(logicalID string, typed cloudformation.Resource, computed map[string]any) *resource {
	data, err := json.Marshal(typed)
	var fields map[string]any
	if err == nil {
		fields, err = decodeObject(data)
	}
	if err != nil {
		b.refuse("spec", "cannot write the %s: %v", typed.AWSCloudFormationType(), err)
	}
	companion := &resource{Type: typed.AWSCloudFormationType(), Properties: map[string]any{}}
	maps.Copy(companion.Properties, asMap(fields["Properties"]))
	maps.Copy(companion.Properties, computed)
	b.resources[logicalID] = companion
	return companion
}

// property returns what the main resource has at a path of AWS names, overrides included, or nil.
func (b *builder) property(path ...string) any { return dig(b.main.Properties, path...) }

func (b *builder) decode(raw *apiextensionsv1.JSON, field string) map[string]any {
	if raw == nil {
		return map[string]any{}
	}
	object, err := decodeObject(raw.Raw)
	if err != nil {
		b.refuse(field, "must be an object with named fields")
		return map[string]any{}
	}
	return object
}

// specField is the field to blame for the template as a whole.
func (b *builder) specField() string {
	if b.object.Kind == v1alpha1.KindStack {
		return fieldTemplate
	}
	return fieldProperties
}

// fieldOf returns the path in the spec of one resource's property.
func (b *builder) fieldOf(logicalID, property string) string {
	if b.awsType == nil {
		return "template.Resources." + logicalID + ".Properties." + property
	}
	if _, overridden := b.decode(b.object.Spec.Overrides, fieldOverrides)[property]; overridden {
		return fieldOverrides + "." + property
	}
	if field := b.awsType.Properties.FieldNamed(property); field != nil {
		return fieldProperties + "." + field.Key
	}
	return fieldProperties
}

func (b *builder) body() (string, error) {
	if b.document != nil {
		return encode(b.rawDocument())
	}
	template := cloudformation.Template{
		AWSTemplateFormatVersion: "2010-09-09",
		Description:              "Cairn " + b.object.Kind + " " + b.object.Namespace + "/" + b.object.Name,
		Metadata:                 map[string]any{stored.MetadataKey: b.templateMetadata()},
		Parameters:               b.declared,
		Conditions:               b.conditions,
		Resources:                b.writtenResources(),
		Outputs:                  cloudformation.Outputs{},
	}
	for key, value := range b.outputs {
		template.Outputs[stored.OutputName(key)] = cloudformation.Output{Value: value}
	}
	return encode(template)
}

// decoded returns what evaluating the template needs, as decoding the body would, at a fraction of the cost.
func (b *builder) decoded() map[string]any {
	resources := make(map[string]any, len(b.resources))
	for logicalID, r := range b.resources {
		resources[logicalID] = map[string]any{
			"Type": r.Type, "Properties": clone(r.Properties), "Condition": r.attributes["Condition"],
			attributeDeletion: r.attributes[attributeDeletion], attributeReplace: r.attributes[attributeReplace],
		}
	}
	if b.document != nil {
		document := maps.Clone(b.document)
		document["Resources"] = resources
		return document
	}
	parameters := make(map[string]any, len(b.parameters))
	for name, p := range b.parameters {
		parameters[name] = map[string]any{"Type": b.declared[name].Type, "NoEcho": p.secret}
	}
	return map[string]any{"Resources": resources, "Parameters": parameters, "Conditions": clone(b.conditions)}
}

func (b *builder) need(n Need) {
	if b.needed == nil {
		b.needed = map[Need]bool{}
	}
	if !b.needed[n.key()] {
		b.needs, b.needed[n.key()] = append(b.needs, n), true
	}
}

// key identifies a need wherever in the spec it stands.
func (n Need) key() Need {
	n.Field = ""
	return n
}
