package changes

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// What is shown in place of a value.
const (
	knownAfterApply = "(known after apply)"
	notKnown        = "(not known)"
)

// Labelled puts words in place of the tokens that stand for two resolutions' unknown values. Before may be nil.
func Labelled(changes []v1alpha1.Change, before, after *resolve.Resolution) []v1alpha1.Change {
	old, next := labelsOf(before, after), labelsOf(after, nil)
	for _, change := range changes {
		for i, p := range change.Properties {
			change.Properties[i].Before, change.Properties[i].After = old(p.Before), next(p.After)
		}
	}
	return changes
}

// labelsOf returns what relabels a value of one resolution. Later is the resolution that follows it, or nil.
func labelsOf(resolution, later *resolve.Resolution) func(shown string) string {
	if resolution == nil {
		return func(shown string) string { return shown }
	}
	labels := map[string]string{}
	for need, value := range resolution.Values {
		switch {
		case !value.Unknown:
		case value.Planned:
			labels[resolve.UnknownAccountID], labels[resolve.UnknownRegion] = "<account>", "<region>"
		case later != nil && later.Values[need] != value:
			labels[value.Text] = notKnown
		default:
			labels[value.Text] = knownAfterApply
		}
	}
	if resolution.Placement.Unknown {
		labels[resolve.UnknownAccountID], labels[resolve.UnknownRegion] = "<account>", "<region>"
	}
	var pairs []string
	// The longest go first, since one could hold another by chance.
	for _, token := range slices.SortedFunc(maps.Keys(labels), func(x, y string) int { return len(y) - len(x) }) {
		pairs = append(pairs, strconv.Quote(token), labels[token], token, labels[token])
	}
	return strings.NewReplacer(pairs...).Replace
}
