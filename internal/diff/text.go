package diff

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// ellipsis stands for text that is the same on both sides. Users cannot write it, since Show would escape it.
	ellipsis = "…"
	// contextWords is how many words and signs are shown on each side of a difference.
	contextWords = 12
	// maxText is the longest text that is taken apart: CloudFormation's limit for a whole template.
	maxText = 1 << 20
)

var word = regexp.MustCompile(`(?s)\w{1,64}|.`)

func maskedOf(value any) Masked {
	if masked, ok := value.(Masked); ok {
		return masked
	}
	text, _ := value.(string)
	return Masked{Text: text}
}

func (w *walker) texts(at place, before, after any) {
	old, next := maskedOf(before), maskedOf(after)
	sameSources := old.Labels == next.Labels && old.Identity != "" && next.Identity != ""
	if sameSources && old.Identity != next.Identity {
		w.add(at, Secret, Secret)
		if old.Text == next.Text {
			return
		}
	}
	if old.Text == next.Text || max(len(old.Text), len(next.Text)) > maxText {
		w.add(at, Show(before), Show(after))
		return
	}
	oldDocument, nextDocument := document(old.Text), document(next.Text)
	switch {
	case oldDocument != nil && nextDocument != nil && !equal(oldDocument, nextDocument):
		at.depth++
		w.walk(at, oldDocument, nextDocument)
	case max(len(old.Text), len(next.Text)) <= short, old.Text == Secret, next.Text == Secret:
		w.add(at, Show(before), Show(after))
	case strings.Contains(old.Text, "\n") || strings.Contains(next.Text, "\n"):
		w.textLines(at, old.Text, next.Text)
	default:
		w.words(at, old.Text, next.Text)
	}
}

// textLines compares scripts. A removed line has its old number, and any other its new one.
func (w *walker) textLines(at place, before, after string) {
	if !w.afford(itemWork * (strings.Count(before, "\n") + strings.Count(after, "\n"))) {
		return
	}
	old, next := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for _, g := range align(old, next) {
		if g.old.len() == g.next.len() {
			for n, i := range g.next.indexes() {
				w.words(at.at("line %d", i+1), old[g.old.from+n], next[i])
			}
			continue
		}
		for _, i := range g.old.indexes() {
			w.add(at.at("line %d", i+1), quote(old[i]), "")
		}
		for _, i := range g.next.indexes() {
			w.add(at.at("line %d", i+1), "", quote(next[i]))
		}
	}
}

// words shows each difference of two long lines with a little of what is around it.
func (w *walker) words(at place, before, after string) {
	if before == after {
		return
	}
	if max(len(before), len(after)) <= short {
		w.add(at, quote(before), quote(after))
		return
	}
	if !w.afford(itemWork / 2 * (len(before) + len(after))) {
		return
	}
	old, next := word.FindAllString(before, -1), word.FindAllString(after, -1)
	counted, position := 0, 1
	for _, g := range joinNear(align(old, next)) {
		for ; counted < g.next.from; counted++ {
			position += utf8.RuneCountInString(next[counted])
		}
		w.add(at.at("character %d", position), excerpt(old, g.old), excerpt(next, g.next))
	}
}

// joinNear makes one gap of those whose excerpts would overlap.
func joinNear(gaps []gap) []gap {
	var joined []gap
	for _, g := range gaps {
		if last := len(joined) - 1; last >= 0 && g.old.from-joined[last].old.to <= 2*contextWords {
			joined[last].old.to, joined[last].next.to = g.old.to, g.next.to
		} else {
			joined = append(joined, g)
		}
	}
	return joined
}

func excerpt(words []string, differing span) string {
	from, to := max(differing.from-contextWords, 0), min(differing.to+contextWords, len(words))
	shown := quote(strings.Join(words[from:to], ""))
	if from > 0 {
		shown = ellipsis + shown
	}
	if to < len(words) {
		shown += ellipsis
	}
	return shown
}

// document reads text that is a JSON object or list. It returns nil for any other, and for one that would lose something
// by being read: a repeated key, or half of a surrogate pair.
func document(text string) any {
	trimmed := strings.TrimSpace(text)
	if !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") || !json.Valid([]byte(text)) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return read(decoder, 0)
}

// read takes the next value from valid JSON.
func read(decoder *json.Decoder, depth int) any {
	token, err := decoder.Token()
	opening, isComposite := token.(json.Delim)
	switch text, _ := token.(string); {
	case err != nil, depth > maxDepth, strings.ContainsRune(text, utf8.RuneError):
		return nil
	case token == nil:
		return null{}
	case !isComposite:
		return token
	}
	parts := []any{}
	for decoder.More() {
		part := read(decoder, depth+1)
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	if _, err := decoder.Token(); err != nil {
		return nil
	}
	if opening == '[' {
		return parts
	}
	fields := map[string]any{}
	for pair := range slices.Chunk(parts, 2) {
		key, _ := pair[0].(string)
		if fields[key] != nil {
			return nil
		}
		fields[key] = pair[1]
	}
	return fields
}
