package compile

import (
	"maps"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// stampResources uses Cairn's parameters in a resource's Metadata. CloudFormation ignores some differences, such as one
// in outputs or policies alone, but never one there.
func stampResources(t *draft.Template) {
	stamp := map[string]any{}
	for _, name := range stored.RecordParameters() {
		stamp[strings.TrimPrefix(name, stored.MetadataKey)] = expr.Ref(name)
	}
	for _, r := range stampedResources(t) {
		metadata := map[string]any{}
		maps.Copy(metadata, expr.AsMap(r.Attributes["Metadata"]))
		metadata[stored.MetadataKey] = stamp
		r.Attributes["Metadata"] = metadata
	}
}

// stampedResources returns one resource that always exists and can be updated, or else all of them.
func stampedResources(t *draft.Template) []*draft.Resource {
	if t.Main != nil {
		return []*draft.Resource{t.Main}
	}
	var all []*draft.Resource
	for _, logicalID := range expr.SortedKeys(t.Resources) {
		r := t.Resources[logicalID]
		if r.Attributes["Condition"] == nil && !strings.HasPrefix(r.Type, "AWS::CloudFormation::WaitCondition") {
			return []*draft.Resource{r}
		}
		all = append(all, r)
	}
	return all
}
