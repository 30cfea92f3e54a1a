package redact

import (
	"regexp"
	"strings"
	"sync"
)

const (
	// A value of tellingLength is not in an ID by chance. One of wordLength is not there by chance as a whole word,
	// unless it is a number.
	tellingLength = 8
	wordLength    = 6
	// commonWords are in AWS's own IDs and host names.
	commonWords = "amazonaws.com.cn cloudfront.net execute-api lambda-url secretsmanager serverless cluster-ro clustercfg master replica " +
		"default parameter function stream"
)

// Echoes returns a function that hides the secrets in an output or an ID. Unlike a message, such text is of no use once
// it is altered, so a value counts only if it is not there by chance: it is long enough, and is in no public text.
func Echoes(secrets []string, public func() []string) func(text string) string {
	patterns := map[string]func() *regexp.Regexp{}
	var forms []string
	everyones := sync.OnceValue(func() string { return strings.ToLower(commonWords + "\n" + strings.Join(public(), "\n")) })
	for _, form := range formsOf(secrets) {
		form = strings.ToLower(form)
		if len(form) < wordLength || len(form) < tellingLength && strings.Trim(form, "0123456789") == "" || patterns[form] != nil {
			continue
		}
		forms = append(forms, form)
		patterns[form] = sync.OnceValue(func() *regexp.Regexp {
			switch {
			case strings.Contains(everyones(), form):
				return nil
			case len(form) < tellingLength:
				return regexp.MustCompile(`(?i)(^|[^a-z0-9])` + regexp.QuoteMeta(form) + `($|[^a-z0-9])`)
			default:
				return regexp.MustCompile(`(?i)` + regexp.QuoteMeta(form))
			}
		})
	}
	return func(text string) string {
		lower := strings.ToLower(text)
		for _, form := range forms {
			if strings.Contains(lower, form) && patterns[form]() != nil {
				text = patterns[form]().ReplaceAllString(text, "${1}"+Hidden+"${2}")
				lower = strings.ToLower(text)
			}
		}
		return text
	}
}
