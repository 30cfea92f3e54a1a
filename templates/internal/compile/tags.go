package compile

import (
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

const maxTags = 50

// tagText leaves out characters that a stack accepts and some resources then refuse, and those that AWS reads back as ?.
var tagText = regexp.MustCompile(`^[A-Za-z0-9 _.:/=+@-]+$`)

// CheckTags refuses tags that AWS would.
func CheckTags(tags map[string]string, problems *problem.List) {
	for _, key := range expr.SortedKeys(tags) {
		field := "spec.tags." + key
		value := tags[key]
		switch {
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			problems.Refuse(field, "AWS reserves the prefix aws:")
		case utf8.RuneCountInString(key) > 128 || !tagText.MatchString(key):
			problems.Refuse(field, "a tag's key is 1 to 128 ASCII letters, digits, spaces and _.:/=+@-")
		case utf8.RuneCountInString(value) > 256 || !tagText.MatchString(value):
			problems.Refuse(field, "a stack tag's value is 1 to 256 ASCII letters, digits, spaces and _.:/=+@-; for other text, "+
				"use the type's own tag property")
		}
	}
}

// stackTags merges the spec's tags, the Account's and Cairn's own. The later win.
func stackTags(s *scope.Scope, problems *problem.List) map[string]string {
	CheckTags(s.Object.Spec.Tags, problems)
	tags := map[string]string{}
	maps.Copy(tags, s.Object.Spec.Tags)
	maps.Copy(tags, s.Account.Tags)
	maps.Copy(tags, stored.OwnerTags(s.Cluster, s.Object))
	if len(tags) > maxTags {
		problems.Refuse("spec.tags", "with the Account's and Cairn's there are %d tags, and CloudFormation's limit is %d",
			len(tags), maxTags)
	}
	return tags
}

// tagMainResource copies the stack's tags to the resource's own property, since CloudFormation propagates them unevenly.
// A tag in that property wins over spec.tags, and loses to the Account's and Cairn's.
func tagMainResource(t *draft.Template, tags map[string]string) {
	if t.Type == nil || t.Type.Tags == nil || t.Type.Tags.Replaces || t.Facts().Untagged {
		return
	}
	g := tagger{tags, t.Account.Tags}
	property := t.Type.Tags.Property
	own := t.Main.Properties[property]
	switch style := t.Type.Tags.Style; style {
	case catalog.TagMap:
		if entries, ok := own.(map[string]any); ok || own == nil {
			t.Main.Properties[property] = g.withTagEntries(entries)
		}
	case catalog.TagList, catalog.TagASG:
		if items, ok := own.([]any); ok || own == nil {
			t.Main.Properties[property] = g.withTagItems(items, style == catalog.TagASG)
		}
	default:
	}
}

// tagger merges a stack's tags with those in a resource's own property.
type tagger struct{ tags, fromAccount map[string]string }

func (g tagger) forcedTag(key string) bool {
	_, fromAccount := g.fromAccount[key]
	return fromAccount || stored.IsOwnerTag(key)
}

func (g tagger) withTagEntries(own map[string]any) map[string]any {
	entries := map[string]any{}
	maps.Copy(entries, own)
	for key, value := range g.tags {
		if _, set := own[key]; !set || g.forcedTag(key) {
			entries[key] = value
		}
	}
	return entries
}

func (g tagger) withTagItems(own []any, propagate bool) []any {
	var items []any
	kept := map[string]bool{}
	for _, item := range own {
		if key, _ := expr.Dig(item, "Key").(string); !g.forcedTag(key) {
			items = append(items, item)
			kept[key] = true
		}
	}
	for _, key := range expr.SortedKeys(g.tags) {
		if kept[key] {
			continue
		}
		item := map[string]any{"Key": key, "Value": g.tags[key]}
		if propagate {
			item["PropagateAtLaunch"] = true
		}
		items = append(items, item)
	}
	return items
}
