// Package draft holds a template while it is being built, and writes it out. It knows no rule about what goes in it.
package draft

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// The attributes of a resource that hold its two policies.
const (
	AttributeDeletion = "DeletionPolicy"
	AttributeReplace  = "UpdateReplacePolicy"
)

// Template is an object's template while it is being built. Once Render has returned, nothing changes it.
type Template struct {
	*scope.Scope
	Params *params.Table

	Resources map[string]*Resource
	// Main is set for a catalog kind.
	Main *Resource
	// MainID is its logical ID.
	MainID string
	// Document is set for a Blueprint's instance or a Stack. It is the author's template without its resources.
	Document map[string]any
	// Source is the text that Document was read from.
	Source     string
	Conditions map[string]any
	// Fixed names the parameters that a Blueprint's values set. One that is fixed at its default has no value in Params.
	Fixed []string
	// Outputs are by their keys in status.
	Outputs map[string]any
	// Requested are the outputs that the spec asks for or relies on. Unlike the others, they are in the fingerprint.
	Requested []string
	// Warnings are those that Warn was given.
	Warnings problem.Warnings
}

// Resource is one resource of a Template.
type Resource struct {
	Type string
	// Properties are under AWS's names.
	Properties map[string]any
	// Attributes are the keys beside Type and Properties, such as DeletionPolicy.
	Attributes map[string]any
}

// New returns an empty template, but for a catalog kind's main resource. Its Params add to problems.
func New(s *scope.Scope, problems *problem.List) *Template {
	t := &Template{
		Scope:      s,
		Params:     params.NewTable(s, problems),
		Resources:  map[string]*Resource{},
		Conditions: map[string]any{},
		Outputs:    map[string]any{},
	}
	if s.Type != nil {
		t.Main, t.MainID = t.Add(stored.MainResource, s.Type.Type, map[string]any{}), stored.MainResource
	}
	return t
}

// WithMain shows one resource of a raw template as a catalog kind's, with these properties. It is for working out values.
func (t *Template) WithMain(logicalID string, awsType *catalog.Type, properties map[string]any) *Template {
	view, s := *t, *t.Scope
	s.Type = awsType
	view.Scope, view.Main, view.MainID = &s, &Resource{Type: awsType.Type, Properties: properties}, logicalID
	return &view
}

// Warn notes that a field is deployed as it is written, but is unsafe or will not do what was meant. The message gives the fix.
func (t *Template) Warn(field, format string, args ...any) {
	t.Warnings.Add(problem.Warning{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Add puts a resource in the template.
func (t *Template) Add(logicalID, awsType string, properties map[string]any) *Resource {
	t.Resources[logicalID] = &Resource{Type: awsType, Properties: properties, Attributes: map[string]any{}}
	return t.Resources[logicalID]
}

// AddCompanion adds a resource that Cairn writes itself. goformation's fields are strings, so intrinsics go in computed.
func (t *Template) AddCompanion(logicalID string, typed cloudformation.Resource, computed map[string]any) {
	properties := expr.OrEmpty(expr.AsMap(expr.Dig(expr.Clone(typed), "Properties")))
	maps.Copy(properties, computed)
	t.Add(logicalID, typed.AWSCloudFormationType(), properties)
}

// IsCompanion is true for a resource beside the main one. Cairn replaces and removes it as it needs to.
func (t *Template) IsCompanion(logicalID string) bool {
	return t.Main != nil && logicalID != stored.MainResource
}

// Property returns what the main resource has at a path of AWS names, overrides included, or nil.
func (t *Template) Property(path ...string) any { return expr.Dig(t.Main.Properties, path...) }

// Facts returns what the service's file says of the main resource's type.
func (t *Template) Facts() *services.Type { return services.Of(t.Main.Type) }

// Config is the main resource as a service's rules see it.
func (t *Template) Config() services.Config {
	own := cmp.Or(t.Object.Spec.Region, t.Account.Region)
	return services.Config{
		Properties:   t.Main.Properties,
		HasAllowFrom: len(t.Object.Spec.AllowFrom) > 0,
		IsSecret:     t.Params.HoldsSecret,
		IsOwnRegion:  func(value any) bool { return value == own || expr.Dig(value, "Ref") == expr.Region["Ref"] },
	}
}

// WhenSet declares a condition that holds when a parameter is not empty.
func (t *Template) WhenSet(parameter expr.Intrinsic) string {
	parameterName, _ := parameter["Ref"].(string)
	name := "Has" + parameterName
	t.Conditions[name] = expr.Intrinsic{"Fn::Not": []any{expr.Intrinsic{"Fn::Equals": []any{parameter, ""}}}}
	return name
}

// Request adds an output that the fingerprint covers.
func (t *Template) Request(key string, value any) {
	t.Outputs[key] = value
	t.Requested = append(t.Requested, key)
}

// OutputKeys lists, sorted, the keys that status.outputs will have.
func (t *Template) OutputKeys() []string {
	return expr.SortedSet(append(expr.SortedKeys(t.Outputs), scope.OutputID, scope.OutputRegion, scope.OutputAccountID))
}
