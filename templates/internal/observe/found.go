package observe

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/publication"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

const fieldExtra = "spec.outputs.extra"

// Found is all that is kept of one read. Many objects share it, so it never changes.
type Found struct {
	Identifier string
	Tags       map[string]string
	// Outputs are those that need no asking.
	Outputs map[string]string
	// Revision is set for a type with service outputs, and differs whenever those may.
	Revision string

	// attributes are what spec.outputs.extra can ask for, by their keys.
	attributes map[string]string
	url        publication.URL
}

// Read takes from a resource's model what any object could publish of it.
func Read(awsType *catalog.Type, place scope.Place, identifier string, model live.Model) *Found {
	object := &v1alpha1.Resource{Spec: v1alpha1.ResourceSpec{Region: place.Region}}
	t := draft.New(scope.New(object, "", nil, awsType), &problem.List{})
	t.Main.Properties = live.Writable(awsType, model)
	resource, own := outputs.Live{Template: t, Place: place, Identifier: identifier, Model: model}, t.Facts()
	found := &Found{Identifier: identifier, Tags: live.Tags(awsType, model), Outputs: resource.Defaults(), attributes: map[string]string{}}

	secrets := live.SecretPaths(awsType, model)
	inClear := own.Secrets.Encrypted == nil || !own.Secrets.Encrypted(t.Config())
	for _, attribute := range awsType.Attributes {
		isSecret := slices.ContainsFunc(secrets, func(path []string) bool {
			return strings.HasPrefix(strings.Join(path, ".")+".", attribute.Name+".")
		})
		if text, known := resource.Attribute(attribute); known && !attribute.Sensitive && (!isSecret || inClear && isStoredValue(t, attribute)) {
			found.attributes[attribute.Key], found.attributes[outputs.AttributeKey(awsType, attribute)] = text, text
		}
	}
	if login := own.Secrets.Login; login != nil && login.URL != nil {
		found.url.Scheme, found.url.Path = login.URL(t.Config())
	}
	if own.Read != nil {
		found.Revision = stored.ShortDigest(expr.JSONText(model))
	}
	return found
}

// isStoredValue is true for the attribute that holds a parameter's value, which the Account's secretPrefixes govern.
func isStoredValue(t *draft.Template, attribute catalog.Attribute) bool {
	own := t.Facts().Secrets
	return own.Stored && slices.Contains(own.Values, attribute.Name)
}

// Publish returns the object's outputs and its targets. With a refusal, of type Problems, the outputs are those that it may have.
func (o *Observation) Publish(found *Found) (map[string]string, publication.Publication, error) {
	problems := &problem.List{}
	published := maps.Clone(found.Outputs)
	for _, key := range expr.SortedKeys(o.draft.Outputs) {
		isExtra := o.draft.Outputs[key] != mayExist || slices.Contains(o.draft.Requested, key)
		// An attribute that is listed under one of these keys takes its place, as it does in a stack.
		_, isAttribute := found.attributes[key]
		replaces := isAttribute && (key == scope.OutputRegion || key == scope.OutputAccountID)
		if _, isDefault := published[key]; isExtra && (!isDefault || replaces) {
			o.addExtra(published, key, found, problems)
		}
	}
	t := draft.New(o.draft.Scope, problems)
	for key, value := range published {
		t.Outputs[key] = value
	}
	targets := publication.OfFound(t, found.url, problems)
	return published, targets, problems.Err()
}

func (o *Observation) addExtra(published map[string]string, key string, found *Found, problems *problem.List) {
	t := o.draft
	isGuarded := slices.ContainsFunc(t.Type.Attributes, func(a catalog.Attribute) bool { return a.Key == key && isStoredValue(t, a) })
	if isGuarded && !t.CheckStored(found.Identifier, found.Outputs[scope.OutputAccountID], fieldExtra, problems) {
		return
	}
	if value, known := found.attributes[key]; known {
		published[key] = value
	} else {
		problems.Refuse(fieldExtra, "AWS shows no %s of this resource, or only one that is secret; remove it", key)
	}
}
