// Package crd builds Cairn's CustomResourceDefinitions. Each call returns new
// objects that the caller owns, and the same input always gives the same CRD.
package crd

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/catalog/naming"
	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// The marks on every CRD.
const (
	// LabelManagedBy has the value ManagedBy.
	LabelManagedBy = "app.kubernetes.io/managed-by"
	ManagedBy      = "cairn"
	// AnnotationSchemaHash is a hash of the CRD's spec, so that an unchanged one need not be sent again.
	AnnotationSchemaHash = "cairn.dev/schema-hash"
	// AnnotationSchemaVersion is a number that rises whenever Cairn's CRDs change. No operator overwrites a higher one.
	AnnotationSchemaVersion = "cairn.dev/schema-version"
)

type schema = apiextensionsv1.JSONSchemaProps

// ForType builds the CRD of a type in the catalog. Recursive and very large
// properties are cut off, and keep whatever is written below the cut.
func ForType(t *catalog.Type) *apiextensionsv1.CustomResourceDefinition {
	crd := newResource(t.Entry, fmt.Sprintf("%s is an %s in a CloudFormation stack of its own. See %s", t.Kind, t.Type, t.DocsURL()))
	properties, _ := propertiesSchema(t)
	setProperties(crd, properties)
	editSpec(crd, func(spec *schema) {
		dropFields(spec, "template", "parameters")
		if !t.Snapshots() {
			dropPolicy(spec.Properties, v1alpha1.DeletionSnapshot)
		}
	})
	allowObserving(crd, "stack")
	return sealed(crd)
}

// ForBlueprint builds the CRD of a Blueprint's kind, given the schema of its spec.properties. Each number, boolean and
// choice there also takes a whole reference.
func ForBlueprint(kind string, properties apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
	names := catalog.Entry{Kind: kind, Group: v1alpha1.BlueprintGroup, Plural: naming.Plural(kind), ListKind: naming.ListKind(kind)}
	crd := newResource(names, kind+" is a CloudFormation stack made from a Blueprint's template.")

	own := properties.DeepCopy()
	own.Type = "object"
	for key, parameter := range own.Properties {
		own.Properties[key] = parameterOrReference(parameter)
	}
	if own.Description == "" {
		own.Description = "Values for the parameters of the Blueprint's template."
	}
	// The API server applies a default only inside an object that is there.
	needsDefault := len(own.Required) == 0 && hasDefaults(own)
	if needsDefault {
		own.Default = emptyObject()
	}
	setProperties(crd, *own)
	editSpec(crd, func(spec *schema) {
		dropFields(spec, "template", "parameters", "overrides", "observe")
		if needsDefault {
			spec.Default = emptyObject()
		}
	})
	return sealed(crd)
}

// Core builds the CRDs of Account, Blueprint and Stack.
func Core() []*apiextensionsv1.CustomResourceDefinition {
	stack := decode(baseJSON("stacks"))
	shareConventions(stack)
	editSpec(stack, func(spec *schema) {
		dropFields(spec, "properties", "overrides")
		spec.Required = []string{"template"}
	})
	allowObserving(stack, "identifier", "tags")
	account := decode(baseJSON("accounts"))
	editSpec(account, func(spec *schema) { dropPolicy(spec.Properties["defaults"].Properties, v1alpha1.DeletionPurge) })
	return []*apiextensionsv1.CustomResourceDefinition{sealed(account), sealed(decode(baseJSON("blueprints"))), sealed(stack)}
}

// Leftover builds the CRD of Leftover. It is not one of Core, since the operator runs without it.
func Leftover() *apiextensionsv1.CustomResourceDefinition {
	return sealed(decode(baseJSON("leftovers")))
}

// Plural is the name of a kind's resource in the Kubernetes API, such as sqsqueues.
func Plural(kind string) string {
	if entry, ok := catalog.Find(kind); ok {
		return entry.Plural
	}
	return naming.Plural(kind)
}

func newResource(names catalog.Entry, description string) *apiextensionsv1.CustomResourceDefinition {
	crd := decode(resourceBase())
	crd.Spec.Group = names.Group
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{
		Kind: names.Kind, ListKind: names.ListKind, Plural: names.Plural, Singular: strings.ToLower(names.Kind),
	}
	root(crd).Description = description
	shareConventions(crd)
	return crd
}

// shareConventions applies what is common to every kind that becomes a stack.
// Account and Blueprint stay out of the category, and so of `kubectl delete aws --all`.
func shareConventions(crd *apiextensionsv1.CustomResourceDefinition) {
	const ready = `.status.conditions[?(@.type=="Ready")]`
	crd.Spec.Names.Categories = []string{"aws"}
	crd.Spec.Versions[0].AdditionalPrinterColumns = []apiextensionsv1.CustomResourceColumnDefinition{
		{Name: "Ready", Type: "string", JSONPath: ready + ".status"},
		{Name: "Reason", Type: "string", JSONPath: ready + ".reason"},
		{Name: "ID", Type: "string", JSONPath: ".status.outputs.id"},
		{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"},
		{Name: "Drifted", Type: "string", JSONPath: `.status.conditions[?(@.type=="Drifted")].status`, Priority: 1},
		{Name: "Message", Type: "string", JSONPath: ready + ".message", Priority: 1},
	}
	editSpec(crd, func(spec *schema) {
		for field, kinds := range extraFields {
			if !slices.Contains(kinds, crd.Spec.Names.Kind) {
				dropFields(spec, field)
			}
		}
	})
}

func setProperties(crd *apiextensionsv1.CustomResourceDefinition, properties schema) {
	editSpec(crd, func(spec *schema) {
		spec.Properties["properties"] = properties
		if len(properties.Required) > 0 {
			spec.Required = append(spec.Required, "properties")
			root(crd).Required = append(root(crd).Required, "spec")
		}
	})
}

// allowObserving lets spec.observe, without its other forms, stand in for what the spec requires.
func allowObserving(crd *apiextensionsv1.CustomResourceDefinition, otherForms ...string) {
	editSpec(crd, func(spec *schema) {
		dropFields(new(spec.Properties["observe"]), otherForms...)
		if len(spec.Required) > 0 {
			spec.AnyOf, spec.Required = []schema{{Required: spec.Required}, {Required: []string{"observe"}}}, nil
		}
	})
	// A rule on the spec would not run for an object that had none.
	root(crd).XValidations = append(root(crd).XValidations, apiextensionsv1.ValidationRule{
		Rule:      "(has(self.spec) && has(self.spec.observe)) == (has(oldSelf.spec) && has(oldSelf.spec.observe))",
		FieldPath: ".spec.observe",
		Message:   "observe cannot be added or removed: delete the object, and make a new one",
	})
}

func root(crd *apiextensionsv1.CustomResourceDefinition) *schema {
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
}

func editSpec(crd *apiextensionsv1.CustomResourceDefinition, edit func(spec *schema)) {
	spec := root(crd).Properties["spec"]
	edit(&spec)
	root(crd).Properties["spec"] = spec
}

func dropFields(s *schema, names ...string) {
	for _, name := range names {
		delete(s.Properties, name)
	}
}

// dropPolicy takes one value from those of the field deletionPolicy.
func dropPolicy(fields map[string]schema, dropped v1alpha1.DeletionPolicy) {
	policy := fields["deletionPolicy"]
	policy.Enum = slices.DeleteFunc(policy.Enum, func(value apiextensionsv1.JSON) bool { return string(value.Raw) == `"`+string(dropped)+`"` })
	fields["deletionPolicy"] = policy
}

func hasDefaults(s *schema) bool {
	for _, field := range s.Properties {
		if field.Default != nil {
			return true
		}
	}
	return false
}

func emptyObject() *apiextensionsv1.JSON {
	return &apiextensionsv1.JSON{Raw: []byte("{}")}
}

// sealed gives a finished CRD its name, its label, and the annotations with its schema's version and hash.
func sealed(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	crd.ObjectMeta = metav1.ObjectMeta{
		Name:        crd.Spec.Names.Plural + "." + crd.Spec.Group,
		Labels:      map[string]string{LabelManagedBy: ManagedBy},
		Annotations: map[string]string{AnnotationSchemaVersion: schemaVersion()},
	}
	// A Blueprint's schema can hold what JSON cannot (a NaN bound). Sending that CRD
	// fails with the encoder's own error, so it needs no hash.
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(crd.Spec); err == nil {
		crd.Annotations[AnnotationSchemaHash] = hex.EncodeToString(hash.Sum(nil))
	}
	return crd
}
