package unrender

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
)

var (
	wholeNumber = regexp.MustCompile(`^(0|-?[1-9][0-9]*)$`)
	fraction    = regexp.MustCompile(`^-?(0|[1-9][0-9]*)\.[0-9]+$`)
)

// Split sorts a resource's properties into spec.properties, under Cairn's names, and spec.overrides, for those that
// the catalog cannot describe.
func Split(t *catalog.Type, awsProperties map[string]any) (properties, overrides map[string]any) {
	properties = map[string]any{}
	overrides = map[string]any{}
	for name, value := range awsProperties {
		field := t.Properties.FieldNamed(name)
		if field == nil {
			overrides[name] = value
			continue
		}
		result, whole := shaped(field.Shape, value)
		if result != nil && (whole || field.Required) {
			properties[field.Key] = result
		}
		if !whole {
			overrides[name] = value
		}
	}
	return properties, overrides
}

// shaped returns as much of a value as its shape describes, and whether that is all of it.
func shaped(shape *catalog.Shape, value any) (result any, whole bool) {
	if shape == nil || shape.Kind == catalog.JSON {
		return value, true
	}
	if shape.Kind == catalog.Union {
		return firstOption(shape, value)
	}
	switch value := value.(type) {
	case []any:
		if shape.Kind == catalog.List {
			return shapedList(shape.Elem, value)
		}
	case map[string]any:
		if shape.Kind == catalog.Object || shape.Kind == catalog.Map {
			return shapedFields(shape, value)
		}
	case string:
		isNumber := shape.Kind == catalog.Integer || shape.Kind == catalog.Number
		if isNumber && wholeNumber.MatchString(value) || shape.Kind == catalog.Number && fraction.MatchString(value) {
			return json.Number(value), true
		}
		whole = shape.Kind == catalog.String || isNumber && strings.HasPrefix(value, "$(")
	case json.Number:
		whole = shape.Kind == catalog.Integer || shape.Kind == catalog.Number
	case bool:
		whole = shape.Kind == catalog.Boolean
	}
	if !whole {
		return nil, false
	}
	return value, true
}

func firstOption(union *catalog.Shape, value any) (result any, whole bool) {
	// Digits in quotes stay text where text is allowed.
	takesText := slices.ContainsFunc(union.Options, func(o *catalog.Shape) bool { return o.Kind == catalog.String })
	if _, isText := value.(string); isText && takesText {
		return value, true
	}
	for _, option := range union.Options {
		if result, whole = shaped(option, value); whole {
			return result, true
		}
	}
	return nil, false
}

func shapedList(element *catalog.Shape, values []any) (any, bool) {
	items := []any{}
	whole := true
	for _, value := range values {
		item, fits := shaped(element, value)
		whole = whole && fits
		if item != nil {
			items = append(items, item)
		}
	}
	return items, whole
}

func shapedFields(shape *catalog.Shape, values map[string]any) (any, bool) {
	fields := map[string]any{}
	whole := true
	for name, value := range values {
		key, inner := name, shape.Elem
		if shape.Kind == catalog.Object {
			field := shape.FieldNamed(name)
			if field == nil {
				whole = false
				continue
			}
			key, inner = field.Key, field.Shape
		}
		item, fits := shaped(inner, value)
		whole = whole && fits
		if item != nil {
			fields[key] = item
		}
	}
	return fields, whole
}

// DropTags removes from a resource's own tag property the tags that Cairn copied there from its stack.
func DropTags(t *catalog.Type, awsProperties map[string]any, stackTags map[string]string) {
	if t.Tags == nil || t.Tags.Replaces || t.Tags.Style == catalog.TagOther {
		return
	}
	copied := func(key, value any) bool {
		name, _ := key.(string)
		stackValue, onStack := stackTags[name]
		return onStack && value == stackValue
	}
	left := 1
	switch tags := awsProperties[t.Tags.Property].(type) {
	case map[string]any:
		for key, value := range tags {
			if copied(key, value) {
				delete(tags, key)
			}
		}
		left = len(tags)
	case []any:
		tags = slices.DeleteFunc(tags, func(item any) bool {
			tag, _ := item.(map[string]any)
			return copied(tag["Key"], tag["Value"]) && tag["PropagateAtLaunch"] != false
		})
		awsProperties[t.Tags.Property] = tags
		left = len(tags)
	}
	if left == 0 {
		delete(awsProperties, t.Tags.Property)
	}
}
