package templates

import (
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const maxTags = 50

// tagText leaves out characters that a stack accepts and some resources then refuse, and those that AWS reads back as ?.
var tagText = regexp.MustCompile(`^[A-Za-z0-9 _.:/=+@-]+$`)

// OwnerTags returns the tags that prove that a stack is this object's.
func OwnerTags(cluster string, object *v1alpha1.Resource) map[string]string {
	return stored.OwnerTags(cluster, object)
}

// CheckTags refuses tags that AWS would. The error is of type Problems.
func CheckTags(tags map[string]string) error {
	var problems Problems
	problems.checkTags(tags)
	return problems.err()
}

func (ps *Problems) checkTags(tags map[string]string) {
	for _, key := range sortedKeys(tags) {
		field, value := "spec.tags."+key, tags[key]
		switch {
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			ps.refuse(field, "AWS reserves the prefix aws:")
		case utf8.RuneCountInString(key) > 128 || !tagText.MatchString(key):
			ps.refuse(field, "a tag's key is 1 to 128 ASCII letters, digits, spaces and _.:/=+@-")
		case utf8.RuneCountInString(value) > 256 || !tagText.MatchString(value):
			ps.refuse(field, "a stack tag's value is 1 to 256 ASCII letters, digits, spaces and _.:/=+@-; for other text, use the type's own tag property")
		}
	}
}

func (b *builder) collectTags() {
	b.checkTags(b.object.Spec.Tags)
	b.tags = map[string]string{}
	maps.Copy(b.tags, b.object.Spec.Tags)
	maps.Copy(b.tags, b.account.Tags)
	maps.Copy(b.tags, OwnerTags(b.in.Cluster, b.object))
	if len(b.tags) > maxTags {
		b.refuse("spec.tags", "with the Account's and Cairn's there are %d tags, and CloudFormation's limit is %d", len(b.tags), maxTags)
	}
}

// tagMainResource copies the stack's tags to the resource's own property, since CloudFormation propagates them unevenly.
// A tag in that property wins over spec.tags, and loses to the Account's and Cairn's.
func (b *builder) tagMainResource() {
	if b.awsType == nil || b.awsType.Tags == nil || b.awsType.Tags.Replaces || extrasByType[b.awsType.Type].untagged {
		return
	}
	property := b.awsType.Tags.Property
	own := b.main.Properties[property]
	switch style := b.awsType.Tags.Style; style {
	case catalog.TagMap:
		if entries, ok := own.(map[string]any); ok || own == nil {
			b.main.Properties[property] = b.withTagEntries(entries)
		}
	case catalog.TagList, catalog.TagASG:
		if items, ok := own.([]any); ok || own == nil {
			b.main.Properties[property] = b.withTagItems(items, style == catalog.TagASG)
		}
	default:
	}
}

func (b *builder) forcedTag(key string) bool {
	_, fromAccount := b.account.Tags[key]
	return fromAccount || stored.IsOwnerTag(key)
}

func (b *builder) withTagEntries(own map[string]any) map[string]any {
	entries := map[string]any{}
	maps.Copy(entries, own)
	for key, value := range b.tags {
		if _, set := own[key]; !set || b.forcedTag(key) {
			entries[key] = value
		}
	}
	return entries
}

func (b *builder) withTagItems(own []any, propagate bool) []any {
	var items []any
	kept := map[string]bool{}
	for _, item := range own {
		if key, _ := dig(item, "Key").(string); !b.forcedTag(key) {
			items, kept[key] = append(items, item), true
		}
	}
	for _, key := range sortedKeys(b.tags) {
		if kept[key] {
			continue
		}
		item := map[string]any{"Key": key, "Value": b.tags[key]}
		if propagate {
			item["PropagateAtLaunch"] = true
		}
		items = append(items, item)
	}
	return items
}
