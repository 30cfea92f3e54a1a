package raw

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// Schema returns the schema of an instance's spec.properties.
func (bp *Blueprint) Schema() apiextensionsv1.JSONSchemaProps {
	schema := apiextensionsv1.JSONSchemaProps{
		Type:        "object",
		Description: "The parameters of the Blueprint's template.",
		Properties:  map[string]apiextensionsv1.JSONSchemaProps{},
	}
	for _, p := range bp.open {
		key := catalog.LowerCamel(p.Name)
		schema.Properties[key], _ = parameterSchema(p) // ParseBlueprint has refused any that fails.
		if p.Default == nil {
			schema.Required = append(schema.Required, key)
		}
	}
	return schema
}

func parameterSchema(p source.Parameter) (apiextensionsv1.JSONSchemaProps, error) {
	if p.NoEcho {
		return apiextensionsv1.JSONSchemaProps{
			Type: "string", Pattern: `^\$\(Secret/[^/]+/[^/]+\)$`,
			Description: strings.TrimSpace(p.Description + " Takes only a reference: $(Secret/NAME/KEY)."),
		}, nil
	}
	schema, err := itemSchema(p)
	if err != nil {
		return schema, err
	}
	if evaluate.IsListType(p.Type) {
		item := schema
		schema = apiextensionsv1.JSONSchemaProps{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	}
	schema.Description = p.Description
	fallback, err := typedDefault(p)
	if err != nil && reference.IsIn(*p.Default) {
		return schema, fmt.Errorf("its Default does not fit: %w. A reference is not filled in there; move it to spec.values", err)
	} else if err != nil {
		return schema, fmt.Errorf("its Default does not fit: %w", err)
	}
	// An SSM name or dynamic reference that the author chose is not the tenant's to answer for, so it stays out of the spec.
	if fallback != nil && !evaluate.IsSSMType(p.Type) && !expr.HasResolve(*p.Default) {
		schema.Default = rawJSON(fallback)
	}
	return schema, nil
}

func itemSchema(p source.Parameter) (apiextensionsv1.JSONSchemaProps, error) {
	schema := apiextensionsv1.JSONSchemaProps{Type: "string"}
	switch pattern := anchoredPattern(p, 0); {
	case isBoolean(p):
		return apiextensionsv1.JSONSchemaProps{Type: "boolean"}, nil
	case isNumberType(p.Type):
		schema = apiextensionsv1.JSONSchemaProps{Type: "number", Minimum: p.MinValue, Maximum: p.MaxValue}
	case p.MinLength != nil || p.MaxLength != nil || pattern != nil:
		literal := apiextensionsv1.JSONSchemaProps{MinLength: p.MinLength, MaxLength: p.MaxLength}
		if pattern != nil {
			literal.Pattern = pattern.String()
		}
		// Text with a reference is checked once its value is known.
		schema.AnyOf = []apiextensionsv1.JSONSchemaProps{literal, {Pattern: `\$\(`}}
	}
	// It is no switch, and asking again for each value would be slow.
	plain := source.Parameter{Type: p.Type}
	for _, allowed := range p.AllowedValues {
		value, err := typedValue(plain, allowed)
		if err != nil {
			return schema, fmt.Errorf("its AllowedValues do not fit: %w", err)
		}
		schema.Enum = append(schema.Enum, *rawJSON(value))
	}
	return schema, nil
}

// isBoolean finds CloudFormation's way of declaring a switch.
func isBoolean(p source.Parameter) bool {
	isOther := func(value string) bool { return value != "true" && value != "false" }
	return p.Type == "String" && !slices.ContainsFunc(p.AllowedValues, isOther) && len(expr.SortedSet(p.AllowedValues)) == 2
}

func isDefault(p source.Parameter, value any) bool {
	fallback, err := typedDefault(p)
	if err != nil || fallback == nil || p.NoEcho {
		return false
	}
	authors := spellingsOf(p)
	equal := func(want, have any) bool {
		text, isScalar := expr.ScalarText(have)
		return isScalar && expr.Same(want, authors.of(text))
	}
	if wanted, isList := fallback.([]any); isList {
		items, given := value.([]any)
		return given && slices.EqualFunc(wanted, items, equal)
	}
	return equal(fallback, value)
}

func typedDefault(p source.Parameter) (any, error) {
	if p.Default == nil {
		return nil, nil
	}
	items := []any{}
	if evaluate.IsListType(p.Type) && *p.Default == "" {
		return items, nil
	}
	if err := checkItems(p, *p.Default); err != nil {
		return nil, err
	}
	if !evaluate.IsListType(p.Type) {
		return typedValue(p, *p.Default)
	}
	for item := range strings.SplitSeq(*p.Default, ",") {
		value, err := typedValue(p, strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		items = append(items, value)
	}
	return items, nil
}

func typedValue(p source.Parameter, text string) (any, error) {
	switch {
	case isBoolean(p):
		return text == "true", nil
	case isNumberType(p.Type):
		var number json.Number
		if json.Unmarshal([]byte(text), &number) != nil || number == "" {
			return nil, errors.New("must be a plain number")
		}
		return number, nil
	default:
		return reference.Escape(text), nil
	}
}

func rawJSON(value any) *apiextensionsv1.JSON {
	raw, _ := json.Marshal(value) // Text, numbers, booleans and lists of them always encode.
	return &apiextensionsv1.JSON{Raw: raw}
}
