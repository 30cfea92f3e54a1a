// Package schema checks an object against its CRD as the API server would.
//
// The API server's own validator would link CEL and gRPC into the operator, and rounds large integers. The tests check
// that both give the same verdicts.
package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/internal/limits"
)

// Fault is one reason why the API server would refuse an object.
type Fault struct{ Field, Message string }

type props = apiextensionsv1.JSONSchemaProps

type checker struct {
	faults []Fault
	// patterns and enums hold what has been read of the schema, which every item of a long list would otherwise read again.
	patterns map[string]*regexp.Regexp
	enums    map[*apiextensionsv1.JSON]choices
}

// full is true once looking for more faults is wasted work.
func (c *checker) full() bool { return len(c.faults) >= limits.Problems }

// Admit returns an object as the API server would store it, with defaults and without nulls, unknown fields or status.
func Admit(definition *apiextensionsv1.CustomResourceDefinition, data []byte) ([]byte, []Fault) {
	object, ok := decode(data).(map[string]any)
	if !ok {
		return nil, []Fault{{"", "must be an object"}}
	}
	root := definition.Spec.Versions[0].Schema.OpenAPIV3Schema
	c := &checker{patterns: map[string]*regexp.Regexp{}, enums: map[*apiextensionsv1.JSON]choices{}}
	metadata := c.metadata(object["metadata"], definition.Spec.Scope == apiextensionsv1.NamespaceScoped)
	delete(object, "metadata")
	// An apply ignores status, so the status in a saved manifest is not checked.
	delete(object, "status")
	c.value(root, object, "")
	delete(object, "status")
	object["metadata"] = metadata
	stored, err := json.Marshal(object)
	if err != nil {
		c.refuse("", "%v", err)
	}
	return stored, c.faults
}

// decode keeps numbers exact. It returns nil for text that is not JSON.
func decode(data []byte) any {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func (c *checker) refuse(field, format string, args ...any) {
	if !c.full() {
		c.faults = append(c.faults, Fault{strings.TrimPrefix(field, "."), limits.Abridge(fmt.Sprintf(format, args...))})
	}
}

func (c *checker) value(s *props, value any, field string) {
	if c.full() {
		return
	}
	text, isText := value.(string)
	isReference := isText && wholeReference.MatchString(text)
	switch literal := crd.Literal(s); {
	case literal == nil && isReference && s.Type == "boolean":
		c.refuse(field, "takes no reference; write true or false")
		return
	case literal == nil:
	case isReference:
		return
	case value == nil && s.XPreserveUnknownFields != nil:
		// The API server lets null into a list whose items have no type. Rendering refuses it.
		return
	case isText && literal.Type != "string":
		c.refuse(field, "%s", TextAdvice(literal))
		return
	default:
		s = literal
	}
	if want := wantedType(s, value); want != "" {
		c.refuse(field, "must be %s, not %s", want, describe(value))
		return
	}
	switch value := value.(type) {
	case map[string]any:
		c.object(s, value, field)
	case []any:
		c.list(s, value, field)
	case string:
		c.text(s, value, field)
	case json.Number:
		c.number(s, value, field)
	}
	c.enum(s, value, field)
	c.alternatives(s, value, field)
}

func (c *checker) object(s *props, object map[string]any, field string) {
	for key, property := range s.Properties {
		if object[key] == nil && property.Default != nil {
			object[key] = decode(property.Default.Raw)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch property := propertyOf(s, key); {
		case c.full():
			return
		case property != nil && object[key] == nil:
			delete(object, key)
		case property != nil:
			c.value(property, object[key], limits.ChildField(field, key))
		case s.XPreserveUnknownFields == nil:
			c.refuse(limits.ChildField(field, key), "unknown field%s", hint(s, key))
			delete(object, key)
		}
	}
	c.require(s, s.Required, object, field)
	c.size(len(object), s.MinProperties, s.MaxProperties, "field", field)
}

func (c *checker) require(s *props, keys []string, object map[string]any, field string) {
	for _, key := range keys {
		if object[key] == nil {
			c.missing(s.Properties[key], field+"."+key)
		}
	}
}

// missing reports a required field, or, if that has required fields of its own, each of those.
func (c *checker) missing(s props, field string) {
	required := s.Required
	if len(s.AnyOf) > 0 {
		required = slices.Concat(required, s.AnyOf[0].Required)
	}
	if len(required) == 0 {
		c.refuse(field, "is required")
	}
	for _, key := range required {
		c.missing(s.Properties[key], field+"."+key)
	}
}

func propertyOf(s *props, key string) *props {
	if property, known := s.Properties[key]; known {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Schema
	}
	return nil
}

func hint(s *props, key string) string {
	if _, oneLevelUp := s.Properties["properties"].Properties[key]; oneLevelUp {
		return "; it belongs under spec.properties"
	}
	return Suggest(key, slices.Sorted(maps.Keys(s.Properties)))
}

// Suggest ends a message about an unknown name with the nearest known one, if any is near.
func Suggest(word string, known []string) string {
	if nearest := catalog.Nearest(word, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}

func (c *checker) list(s *props, items []any, field string) {
	c.size(len(items), s.MinItems, s.MaxItems, "item", field)
	if s.Items == nil || s.Items.Schema == nil {
		return
	}
	seen := map[string]bool{}
	for i, item := range items {
		itemField := fmt.Sprintf("%s[%d]", field, i)
		c.value(s.Items.Schema, item, itemField)
		if s.XListType != nil && *s.XListType == "set" {
			if seen[fmt.Sprint(item)] {
				c.refuse(itemField, "repeats an earlier item")
			}
			seen[fmt.Sprint(item)] = true
		}
	}
}

func (c *checker) alternatives(s *props, value any, field string) {
	var first []Fault
	for i := range s.AnyOf {
		trial := &checker{patterns: c.patterns, enums: c.enums}
		if object, isObject := value.(map[string]any); isObject && s.Type == "object" {
			// An object's alternatives say only which of its fields must be there.
			trial.require(s, s.AnyOf[i].Required, object, field)
		} else {
			trial.value(&s.AnyOf[i], value, field)
		}
		if len(trial.faults) == 0 {
			return
		}
		if i == 0 {
			first = trial.faults
		}
	}
	c.faults = append(c.faults, first...)
}
