package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Outputs that every object has. Cairn knows the last two without asking the stack.
const (
	outputID        = "id"
	outputARN       = "arn"
	outputRegion    = "region"
	outputAccountID = "accountId"
)

func (b *builder) addDefaultOutputs() {
	b.outputs[outputID] = refTo(MainResource)
	if arn := b.arnValue(); arn != nil {
		b.outputs[outputARN] = arn
	}
	for _, o := range extrasByType[b.awsType.Type].outputs {
		if o.when == nil || o.when(b) {
			b.outputs[o.key] = o.value(b)
		} else {
			delete(b.outputs, o.key)
		}
	}
	// Some IDs and ARNs contain the credential itself. Status then has the stack's ID, and no ARN.
	maps.DeleteFunc(b.outputs, func(_ string, value any) bool { return b.readsCredential(value) })
}

func (b *builder) addExtraOutputs() {
	for i, name := range b.object.Spec.Outputs.Extra {
		field := fmt.Sprintf("spec.outputs.extra[%d]", i)
		attribute, found := findAttribute(b.awsType, name)
		switch {
		case !found && slices.Contains(b.outputKeys(), name):
			b.requested = append(b.requested, name)
		case !found:
			b.refuse(field, "%s has no attribute %s%s", b.object.Kind, name, suggestion(name, attributeKeys(b.awsType)))
		case attribute.Sensitive:
			b.refuse(field, "%s is a credential and never becomes an output; publish it with spec.outputs.secret", name)
		case attribute.Form == catalog.AttributeComplex:
			b.refuse(field, "%s is not text or a list of text, so CloudFormation cannot output it", name)
		default:
			if b.outputs[attribute.Key] == nil {
				b.outputs[attribute.Key] = b.attributeValue(attribute.Name)
			}
			b.requested = append(b.requested, attribute.Key)
		}
	}
}

func findAttribute(t *catalog.Type, name string) (catalog.Attribute, bool) {
	i := slices.IndexFunc(t.Attributes, func(a catalog.Attribute) bool { return a.Key == name || a.Name == name })
	if i < 0 {
		return catalog.Attribute{}, false
	}
	return t.Attributes[i], true
}

func attributeKeys(t *catalog.Type) []string {
	keys := make([]string, len(t.Attributes))
	for i, attribute := range t.Attributes {
		keys[i] = attribute.Key
	}
	return keys
}

func (b *builder) attributeValue(name string) any {
	if attribute, _ := b.awsType.Attribute(name); attribute.Form == catalog.AttributeList {
		return join(",", getAtt(MainResource, name))
	}
	return getAtt(MainResource, name)
}

func (b *builder) outputKeys() []string {
	keys := append(sortedKeys(b.outputs), outputID, outputRegion, outputAccountID)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// StatusOutputs turns a stack's outputs into status.outputs.
func StatusOutputs(kind string, stack v1alpha1.StackStatus, stackOutputs map[string]string) map[string]string {
	key := catalog.LowerCamel
	if _, inCatalog := catalog.Find(kind); inCatalog {
		key = stored.OutputKey
	}
	outputs := map[string]string{outputID: stack.ID, outputRegion: stack.Region, outputAccountID: stack.AccountID}
	for name, value := range stackOutputs {
		outputs[key(name)] = value
	}
	return outputs
}

// MissingOutput explains why an object of this kind, which has these outputs, lacks the one asked for.
func MissingOutput(kind, key string, has []string) string {
	if t, ok := catalog.ByKind(kind); ok {
		for _, o := range extrasByType[t.Type].outputs {
			if o.key == key && o.condition != "" {
				return fmt.Sprintf("has the output %s only %s", key, o.condition)
			}
		}
		if attribute, found := findAttribute(t, key); found && attribute.Sensitive {
			return fmt.Sprintf("never publishes %s, which holds a credential; that object's spec.outputs.secret can put it in a Secret", key)
		} else if found && attribute.Key == key && attribute.Form != catalog.AttributeComplex {
			return fmt.Sprintf("does not publish %s; add it to that object's spec.outputs.extra", key)
		}
	}
	return "has no output " + key + suggestion(key, has)
}

// OutputInfo describes one default output of a kind.
type OutputInfo struct {
	Key string
	// Condition says in words when the output exists. It is empty if it always does.
	Condition string
}

// DefaultOutputs lists the outputs that a catalog kind has without spec.outputs.extra.
func DefaultOutputs(t *catalog.Type) []OutputInfo {
	infos := []OutputInfo{{Key: outputID}, {Key: outputRegion}, {Key: outputAccountID}}
	own := extrasByType[t.Type].outputs
	b := &builder{awsType: t, main: &resource{Properties: map[string]any{}}}
	b.main.Type, b.resources = t.Type, map[string]*resource{MainResource: b.main}
	for _, field := range t.Properties.Fields {
		if field.Required {
			b.main.Properties[field.Name] = "set"
		}
	}
	if arn := b.arnValue(); arn != nil && !b.readsCredential(arn) && !slices.ContainsFunc(own, func(o output) bool { return o.key == outputARN }) {
		infos = append(infos, OutputInfo{Key: outputARN})
	}
	for _, o := range append(slices.Clone(own), accessOutputs(t.Type)...) {
		infos = append(infos, OutputInfo{o.key, o.condition})
	}
	slices.SortStableFunc(infos, func(a, b OutputInfo) int { return strings.Compare(a.Key, b.Key) })
	return infos
}

// PossibleOutputs lists every output that some object of a catalog kind could have.
func PossibleOutputs(t *catalog.Type) []string {
	keys := attributeKeys(t)
	for _, info := range DefaultOutputs(t) {
		keys = append(keys, info.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
