// Package adopt writes the two stacks through which a resource that exists is imported, and checks what names it.
package adopt

import (
	"fmt"
	"maps"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"
	cfnresources "github.com/awslabs/goformation/v7/cloudformation/cloudformation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

var placeholder = draft.WrittenResource{"Type": new(cfnresources.WaitConditionHandle).AWSCloudFormationType()}

// Identifier checks adopt.identifier and returns it under AWS's names. Either spelling of a key is accepted.
func Identifier(s *scope.Scope, problems *problem.List) map[string]string {
	adopt := s.Object.Spec.Adopt
	if adopt == nil || len(adopt.Identifier) == 0 {
		return nil
	}
	if s.Type == nil || len(s.Type.PrimaryIdentifier) == 0 {
		problems.Refuse(scope.FieldIdentifier, "a %s cannot be imported: only a kind from the catalog with a primary identifier can",
			s.Object.Kind)
		return nil
	}
	identifier := map[string]string{}
	var keys []string
	for _, name := range s.Type.PrimaryIdentifier {
		keys = append(keys, catalog.LowerCamel(name))
		for key, value := range adopt.Identifier {
			if strings.EqualFold(key, name) && value != "" && !expr.HasResolve(value) {
				identifier[name] = value
			}
		}
	}
	if len(identifier) != len(keys) || len(adopt.Identifier) != len(keys) {
		problems.Refuse(scope.FieldIdentifier, "a %s is identified by exactly: %s", s.Object.Kind, strings.Join(keys, ", "))
	}
	return identifier
}

// CheckStored refuses to import a secret or an SSM parameter outside the Account's prefixes.
func CheckStored(s *scope.Scope, identifier map[string]string) error {
	var problems problem.List
	if s.Type != nil && services.Of(s.Type.Type).Secrets.Stored {
		for _, key := range expr.SortedKeys(identifier) {
			if name, _ := scope.StoredName(identifier[key]); !s.PrefixAllowed(name) {
				problems.Add(scope.OutsidePrefix(problem.Shorten(name, problem.MaxShownKey), scope.FieldIdentifier))
			}
		}
	}
	return problems.Err()
}

// CheckFilledIn refuses the blank that cairn import leaves for what AWS does not show. A create would fail on it, but an import
// takes any template. The blank may stay while the object is suspended.
func CheckFilledIn(t *draft.Template, problems *problem.List) {
	if spec := t.Object.Spec; t.Main == nil || spec.Suspend || spec.Adopt == nil || len(spec.Adopt.Identifier) == 0 {
		return
	}
	for _, field := range t.Type.Properties.Fields {
		if blank := blankIn(field, t.Main.Properties[field.Name]); blank != "" {
			problems.Refuse(t.FieldOf(stored.MainResource, field.Name),
				"%s is empty, and AWS does not show it, so only the spec can say what it is; write what the resource has", blank)
		}
	}
}

// blankIn returns the path of the first blank in a field's value, or "".
func blankIn(field *catalog.Field, value any) string {
	items, isList := value.([]any)
	shape := field.Shape
	if isList && shape.Kind == catalog.List {
		shape = shape.Elem
	} else {
		items = []any{value}
	}
	for _, item := range items {
		fields, isObject := item.(map[string]any)
		if !isObject {
			continue
		}
		if len(fields) == 0 && live.IsHidden(field) {
			return field.Key
		}
		for _, inner := range shape.Fields {
			if blank := blankIn(inner, fields[inner.Name]); blank != "" {
				return field.Key + "." + blank
			}
		}
	}
	return ""
}

// CheckImport refuses a spec that names another resource than the one being imported. CloudFormation does not compare
// the two, and would believe the spec from then on. With tokens, a name that is not known passes.
func CheckImport(s *scope.Scope, state *evaluate.State, hasTokens bool, identifier map[string]string) error {
	var problems problem.List
	for _, name := range expr.SortedKeys(identifier) {
		value, literal := expr.ScalarText(state.Resources[stored.MainResource].Properties[name])
		known := literal && (!hasTokens || !evaluate.IsUnknown(value))
		if known && value != identifier[name] {
			problems.Refuse(s.FieldOf(stored.MainResource, name),
				"names another resource than %s, which is being adopted; make the two equal", identifier[name])
		}
	}
	return problems.Err()
}

// Placeholder returns a stack that holds nothing. It carries the tags and the role, which an import may not add.
func Placeholder(tags map[string]string) (evaluate.Deployed, error) {
	template := cloudformation.Template{
		AWSTemplateFormatVersion: "2010-09-09",
		Parameters:               cloudformation.Parameters{},
		Resources:                cloudformation.Resources{stored.PlaceholderResource: placeholder},
	}
	for _, name := range stored.RecordParameters() {
		template.Parameters[name] = cloudformation.Parameter{Type: "String"}
	}
	record := stored.Record{
		Fingerprint:        stored.FingerprintPlaceholder,
		ReplaceFingerprint: stored.FingerprintPlaceholder,
		DeletionPolicy:     v1alpha1.DeletionDelete,
	}
	body, err := expr.Encode(template)
	return evaluate.Deployed{Template: body, Parameters: stored.WriteRecord(record), Tags: tags}, err
}

// Imported returns the placeholder with the main resource added. It is retained until the first update, so that no
// failure on the way can delete it.
func Imported(s *scope.Scope, desired evaluate.Deployed, record stored.Record) (evaluate.Deployed, error) {
	if s.Type == nil {
		return evaluate.Deployed{}, fmt.Errorf("a %s cannot be imported: only a kind from the catalog can", s.Object.Kind)
	}
	document, err := expr.DecodeObject([]byte(desired.Template))
	if err != nil {
		return evaluate.Deployed{}, fmt.Errorf("reading the rendered template: %w", err)
	}
	main := expr.AsMap(expr.Dig(document, "Resources", stored.MainResource))
	main[draft.AttributeDeletion] = string(v1alpha1.DeletionRetain)
	delete(main, "DependsOn")
	document["Resources"] = map[string]any{stored.MainResource: main, stored.PlaceholderResource: placeholder}
	delete(document, "Outputs")
	record.Fingerprint = stored.FingerprintImported
	record.DeletionPolicy = v1alpha1.DeletionRetain
	parameters := maps.Clone(desired.Parameters)
	maps.Copy(parameters, stored.WriteRecord(record))
	body, err := expr.Encode(document)
	return evaluate.Deployed{Template: body, Parameters: parameters, Tags: desired.Tags}, err
}
