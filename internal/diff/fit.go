package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	// MaxStored is how many bytes of lines an object's status holds.
	MaxStored = 48 << 10
	// In a plan that is larger than that, a long value keeps this much of its start and of its end.
	keptHead, keptTail = 700, 300
	// keptContext is how much stays of what a long value has in common with the other side.
	keptContext = 60

	// LeftOut is the name of the line that says how many of a resource's lines are missing. No path can be the same.
	LeftOut = "(left out)"
	cutMark = ellipsis + "("
)

func leftOut(characters int) string {
	return fmt.Sprintf("%s%d characters left out)%s", cutMark, characters, ellipsis)
}

// Fit returns changes with at most MaxStored bytes of lines, and says in them what it leaves out. Every resource stays.
// Properties take turns, so that padding in one cannot push another out.
func Fit(changes []v1alpha1.Change) []v1alpha1.Change {
	total := 0
	for _, change := range changes {
		for _, line := range change.Properties {
			total += storedSize(line)
		}
	}
	if total <= MaxStored {
		return changes
	}
	kept, room := map[turn]v1alpha1.PropertyChange{}, MaxStored
	for _, t := range turns(changes) {
		line := shortened(changes[t.change].Properties[t.line])
		if size := storedSize(line); size <= room {
			kept[turn{change: t.change, line: t.line}] = line
			room -= size
		}
	}
	fitted := slices.Clone(changes)
	for i, change := range changes {
		var missing []string
		fitted[i].Properties = nil
		for j, line := range change.Properties {
			if shown, fits := kept[turn{change: i, line: j}]; fits {
				fitted[i].Properties = append(fitted[i].Properties, shown)
			} else {
				missing = append(missing, Top(line.Name))
			}
		}
		if len(missing) > 0 {
			fitted[i].Properties = append(fitted[i].Properties, v1alpha1.PropertyChange{Name: LeftOut, After: describeMissing(missing)})
		}
	}
	return fitted
}

func storedSize(line v1alpha1.PropertyChange) int {
	if size := len(line.Name) + len(line.Before) + len(line.After); size > MaxStored {
		return size
	}
	encoded, _ := json.Marshal(line) // Text always encodes.
	return len(encoded) + 1
}

// turn is one line. Round counts the earlier lines of its property, and rank the earlier properties of its resource.
type turn struct{ round, rank, change, line int }

func turns(changes []v1alpha1.Change) []turn {
	var all []turn
	for i, change := range changes {
		rounds, ranks := map[string]int{}, map[string]int{}
		for j, line := range change.Properties {
			top := Top(line.Name)
			if rounds[top] == 0 {
				ranks[top] = len(rounds)
			}
			all = append(all, turn{rounds[top], ranks[top], i, j})
			rounds[top]++
		}
	}
	slices.SortStableFunc(all, func(a, b turn) int { return cmp.Or(a.round-b.round, a.rank-b.rank) })
	return all
}

func describeMissing(properties []string) string {
	const named, maxName = 3, 40
	var names []string
	for _, name := range properties {
		name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
		if len(names) <= named && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > named {
		names[named] = "and others"
	}
	return fmt.Sprintf("%d more, in %s", len(properties), strings.Join(names, ", "))
}

// shortened cuts a line's long values around where they differ.
func shortened(line v1alpha1.PropertyChange) v1alpha1.PropertyChange {
	before, after := line.Before, line.After
	shared := min(len(before), len(after))
	start, end := 0, 0
	for start < shared && before[start] == after[start] {
		start++
	}
	for start+end < shared && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	start, end = max(start-keptContext, 0), max(end-keptContext, 0)
	line.Before, line.After = cut(before, start, end), cut(after, start, end)
	return line
}

// cut drops as many bytes as it is told from each end of a long value, and the middle if it is still long.
func cut(value string, start, end int) string {
	if len(value) <= keptHead+keptTail {
		return value
	}
	value = value[start : len(value)-end]
	if excess := len(value) - keptHead - keptTail; excess > 0 {
		value = value[:keptHead] + leftOut(excess) + value[len(value)-keptTail:]
	}
	return strings.Repeat(ellipsis, min(start, 1)) + strings.ToValidUTF8(value, "") + strings.Repeat(ellipsis, min(end, 1))
}

// IsCut reports whether a stored change lacks part of what differs.
func IsCut(change v1alpha1.Change) bool {
	return slices.ContainsFunc(change.Properties, func(line v1alpha1.PropertyChange) bool {
		return line.Name == LeftOut || isCutValue(line.Before) || isCutValue(line.After)
	})
}

func isCutValue(value string) bool {
	// The first release kept 120 characters and added three dots, and its plans may still be waiting.
	return strings.Contains(value, cutMark) || strings.HasSuffix(value, "...") && utf8.RuneCountInString(value) == 123
}
