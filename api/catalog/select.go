package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const selectHelp = `list kinds (SQSQueue), services (sqs/*), "default" or "*", with commas between them`

// Select returns the types in a list such as "SQSQueue,sns/*,default" or "*",
// each once and sorted by kind.
func Select(list string) ([]Entry, error) {
	selected := map[string]bool{}
	for term := range strings.SplitSeq(list, ",") {
		if term = strings.TrimSpace(term); term == "" {
			continue
		}
		kinds, err := expand(term)
		if err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			selected[kind] = true
		}
	}
	if len(selected) == 0 {
		return nil, errors.New("no kind is named: " + selectHelp)
	}
	return slices.Clone(slices.DeleteFunc(Kinds(), func(e Entry) bool { return !selected[e.Kind] })), nil
}

func expand(term string) ([]string, error) {
	if term == "default" {
		return defaultKinds, nil
	}
	if _, ok := Find(term); ok {
		return []string{term}, nil
	}
	service, isService := strings.CutSuffix(term, "/*")
	var kinds []string
	for _, entry := range index() {
		if term == "*" || isService && strings.EqualFold(service, entry.service()) {
			kinds = append(kinds, entry.Kind)
		}
	}
	switch {
	case len(kinds) > 0:
		return kinds, nil
	case isService:
		return nil, unknown("service", term, Nearest(term, servicePatterns()))
	}
	return nil, unknown("kind", term, nearestTerm(term))
}

func nearestTerm(term string) string {
	if pattern := strings.ToLower(term) + "/*"; slices.Contains(servicePatterns(), pattern) {
		return pattern
	}
	if word := Nearest(term, []string{"default"}); word != "" {
		return word
	}
	return NearestKind(term)
}

func servicePatterns() []string {
	var patterns []string
	for _, entry := range index() {
		patterns = append(patterns, entry.service()+"/*")
	}
	return slices.Compact(patterns)
}

func unknown(what, term, nearest string) error {
	if nearest != "" {
		return fmt.Errorf("unknown %s %q: did you mean %q?", what, term, nearest)
	}
	return fmt.Errorf("unknown %s %.80q: %s; \"cairn kinds\" shows every kind", what, term, selectHelp)
}
