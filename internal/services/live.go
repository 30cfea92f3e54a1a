package services

import "strings"

// Live says how to read a type's model: what Cloud Control returns of a resource. It adds to what the type's schema says. A path
// is AWS's names with dots between them, and * for each item of a list or value of a map. When in doubt leave a fact out: a
// difference that is none costs an approval, and a false match can reset a setting.
type Live struct {
	// Ref says what Ref yields, in terms of the model, where the catalog's identifiers do not.
	Ref Value
	// Implies gives, by attribute, the properties that a model with it has, though its read may leave them out. Outputs go by them.
	Implies map[string]Properties

	// Defaults are what a resource has where its template is silent. A list or an object counts only whole. An object whose
	// fields all have their defaults counts as absent, unless it is among the Choices, which say something by being there.
	Defaults Defaults
	Choices  []string
	// Off are the booleans whose default is false.
	Off []string
	// DefaultPairs gives the default of each key of a list of Key and Value. A key with no value counts as unset.
	DefaultPairs map[string]Defaults
	// Implied finds the items that a list has without their being written.
	Implied map[string]func(item Properties) bool
	// Prefixes are what AWS puts before a text.
	Prefixes map[string]string
	// Chosen are filled in as AWS sees fit, and an update leaves them alone if the template is silent.
	Chosen []string
	// Derived follow from other properties, or are returned though the type's schema lacks them. They are never written down.
	Derived []string
	// Inherited are derived only in some resources.
	Inherited Inheritance
	// Directives are write-only, and tell CloudFormation how to update or delete. The resource has no value of them to overwrite.
	Directives []string

	// Unordered are the lists whose order means nothing, and Ordered those of which the schema says so wrongly.
	Unordered, Ordered []string
	// AnyCase is text that AWS stores in other capitals. DomainNames may also gain or lose a last dot.
	AnyCase, DomainNames []string
	// Documents are text that holds JSON. Settings are free-form JSON in which a number or a boolean means the same as its text.
	Documents, Settings []string
	// NamesOrARNs name a resource of the same AWS account and region in either way.
	NamesOrARNs []string
	// Releases are versions, of which a template may give only the first parts.
	Releases []string
}

// Inheritance is what a member reports of its cluster, and may not set itself. From is the property that names the cluster.
type Inheritance struct {
	From  string
	Paths []string
}

// Defaults gives a scalar, a JSON or a Depending for each path.
type Defaults map[string]any

// JSON is a list or an object, as text.
type JSON string

// Depending works out a default from the model, and from the object in it that has the field. It returns nil if there is none.
type Depending func(model, object Properties) any

func paths(text string) []string { return strings.Fields(text) }

// byValueOf is a default that goes by a top-level property, in lower case. The key * stands for any other value.
func byValueOf(name string, defaults Defaults) Depending {
	return func(model, _ Properties) any {
		value, _ := model.Literal(name)
		if found, has := defaults[strings.ToLower(value)]; has {
			return found
		}
		return defaults["*"]
	}
}

// ifItBegins takes a field's own value for its default if it has a prefix that only AWS can give.
func ifItBegins(name, prefix string) Depending {
	return func(_, object Properties) any {
		if value, _ := object.Literal(name); strings.HasPrefix(value, prefix) {
			return value
		}
		return nil
	}
}
