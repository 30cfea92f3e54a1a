// Package params turns the references in a user's text into template parameters, and later gives those their values.
package params

import (
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Step checks a parameter's value, and may convert it. Its error never quotes the value, which may be a secret.
type Step func(string) (string, error)

// Parameter says how Bind works out one template parameter.
type Parameter struct {
	Field string
	// Parts are joined to make the value.
	Parts  []reference.Part
	Secret bool
	Steps  []Step

	// need carries the options with which a reference among the parts is looked up.
	need scope.Need
}

// Literal returns the parameter's text, if it holds no reference.
func (p *Parameter) Literal() (text string, isLiteral bool) {
	var joined strings.Builder
	for _, part := range p.Parts {
		joined.WriteString(part.Text)
	}
	return joined.String(), !hasReference(p.Parts)
}

// Table collects a template's parameters, and the values that they wait for.
type Table struct {
	// Declared is the template's Parameters section.
	Declared cloudformation.Parameters
	// DynamicCount is how many references to SSM and Secrets Manager there are. CloudFormation limits them.
	DynamicCount int

	scope      *scope.Scope
	problems   *problem.List
	parameters map[string]*Parameter
	needs      []scope.Need
	needed     map[scope.Need]bool
	joined     []joinedText
	// dynamic gives each reference to SSM or Secrets Manager by its text in the template.
	dynamic map[string]reference.Reference
}

// joinedText is a string that CloudFormation will put together from several parts.
type joinedText struct {
	field string
	parts []reference.Part
}

// NewTable returns a table with only Cairn's own parameters. It adds to problems what it refuses before Bind.
func NewTable(s *scope.Scope, problems *problem.List) *Table {
	t := &Table{
		Declared:   cloudformation.Parameters{},
		scope:      s,
		problems:   problems,
		parameters: map[string]*Parameter{},
		needed:     map[scope.Need]bool{},
		dynamic:    map[string]reference.Reference{},
	}
	for _, name := range stored.RecordParameters() {
		t.Declared[name] = cloudformation.Parameter{Type: "String"}
	}
	return t
}

// Needs lists the values that Bind must be given.
func (t *Table) Needs() []scope.Need { return t.needs }

// AddNeed has the object wait for a value.
func (t *Table) AddNeed(n scope.Need) {
	if key := withoutField(n); !t.needed[key] {
		t.needed[key] = true
		t.needs = append(t.needs, n)
	}
}

// withoutField identifies a need wherever in the spec it stands.
func withoutField(n scope.Need) scope.Need {
	n.Field = ""
	return n
}

// Get returns a parameter that Bind will give a value, or nil.
func (t *Table) Get(name string) *Parameter { return t.parameters[name] }

// Set gives a value to a parameter that a raw template declares. A value with no reference is checked at once.
func (t *Table) Set(name string, p *Parameter) {
	t.parameters[name] = p
	if !hasReference(p.Parts) {
		t.value(p, Values{}, t.problems)
	}
}

func hasReference(parts []reference.Part) bool {
	return slices.ContainsFunc(parts, func(part reference.Part) bool { return part.Ref != nil })
}

// ValueOf declares the parameter that carries a needed value.
func (t *Table) ValueOf(need scope.Need) expr.Intrinsic { return t.DerivedFrom(need, "", nil) }

// DerivedFrom declares a parameter that carries a needed value after a step. The label tells such parameters apart.
// It is part of the parameter's name, and so can never change.
func (t *Table) DerivedFrom(need scope.Need, label string, step Step) expr.Intrinsic {
	need.Reference = t.scope.Local(need.Reference)
	text := need.Reference.String() + label
	if need.PreferPlanned {
		text += " planned"
	}
	if need.Optional {
		text += " optional"
	}
	name := t.nameFor(text)
	if t.parameters[name] != nil {
		return expr.Ref(name)
	}
	p := &Parameter{
		Field:  need.Field,
		Parts:  []reference.Part{{Ref: &need.Reference}},
		Secret: need.Reference.Source == reference.Secret,
		need:   need,
	}
	if step != nil {
		p.Steps = append(p.Steps, step)
	}
	declaration := cloudformation.Parameter{Type: "String"}
	if need.Reference.Split {
		declaration.Type = "CommaDelimitedList"
	}
	if p.Secret {
		declaration.NoEcho = &p.Secret
	}
	t.parameters[name] = p
	t.Declared[name] = declaration
	t.AddNeed(need)
	return expr.Ref(name)
}

// nameFor names a parameter after its references. A generator's new hash must not change that, or it would update the stack.
func (t *Table) nameFor(text string) string {
	return stored.LogicalName(kustomize.Stable(t.scope.Object.Spec.Kustomize, text))
}

// HoldsSecret reports whether an expression reads a secret parameter, or a secret in SSM or Secrets Manager.
func (t *Table) HoldsSecret(value any) bool {
	return expr.ContainsText(value, expr.IsSecretReference) || slices.ContainsFunc(expr.NamesUsed(value), func(name string) bool {
		noEcho := t.Declared[name].NoEcho
		return noEcho != nil && *noEcho
	})
}
