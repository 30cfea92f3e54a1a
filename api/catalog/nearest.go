package catalog

import "strings"

// maxWord bounds the cost of a suggestion. No name in the catalog is longer.
const maxWord = 128

// maxCells bounds it among a user's own names, which may be many and long. The catalog's need far fewer.
const maxCells = 1 << 20

// Nearest returns the name that word most likely misspells, ignoring case, or
// "" when none is near. Of names that are equally near, the first wins.
func Nearest(word string, among []string) string {
	if word == "" || len(word) > maxWord {
		return ""
	}
	word = strings.ToLower(word)
	nearest := ""
	limit := min(max(len(word)/3, 1), 4)
	cells := 0
	for _, name := range among {
		if len(name) > len(word)+limit || len(name) < len(word)-limit {
			continue
		}
		if cells += len(word) * len(name); cells > maxCells {
			break
		}
		if distance := editDistance(word, strings.ToLower(name)); distance <= limit {
			nearest, limit = name, distance-1
		}
	}
	if nearest == "" {
		return shortestEndingIn(word, among)
	}
	return nearest
}

// NearestKind is Nearest among the kinds. It also knows an AWS type's name, and
// prefers a default kind for a word that lacks its service, such as Bucket.
func NearestKind(word string) string {
	word = strings.ReplaceAll(strings.TrimPrefix(word, "AWS::"), "::", "")
	entries := index()
	kinds := make([]string, len(entries))
	for i, entry := range entries {
		if strings.EqualFold(entry.Kind, word) {
			return entry.Kind
		}
		kinds[i] = entry.Kind
	}
	if kind := shortestEndingIn(strings.ToLower(word), defaultKinds); kind != "" {
		return kind
	}
	return Nearest(word, kinds)
}

// shortestEndingIn finds queueUrl for url: people leave out a name's first word.
func shortestEndingIn(word string, among []string) string {
	if len(word) < 3 {
		return ""
	}
	shortest := ""
	for _, name := range among {
		start := len(name) - len(word)
		endsInWord := start > 0 && 'A' <= name[start] && name[start] <= 'Z' && strings.EqualFold(name[start:], word)
		if endsInWord && (shortest == "" || len(name) < len(shortest)) {
			shortest = name
		}
	}
	return shortest
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
