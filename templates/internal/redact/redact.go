// Package redact takes secrets out of what AWS says.
package redact

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Hidden is shown in the place of a secret.
const Hidden = "(secret)"

// storedSecret matches a dynamic reference to a secret whose name and key are written out.
var storedSecret = regexp.MustCompile(`\{\{resolve:(secretsmanager|ssm-secure):([\w/+=.@-]+)(?::SecretString:([^:}"]+))?[:}]`)

// Current removes the present values of the secrets that the template refers to: in Kubernetes, and in SSM or
// Secrets Manager under an allowed prefix. read returns a Secret's key, or a stored secret's whole value.
func Current(
	message, template string, needs []scope.Need, s *scope.Scope, read func(reference.Reference) (string, error),
) (string, error) {
	var refs []reference.Reference
	for _, need := range needs {
		if need.Reference.Source == reference.Secret {
			refs = append(refs, need.Reference)
		}
	}
	for _, ref := range Stored(template) {
		if s.PrefixAllowed(ref.Name) {
			refs = append(refs, ref)
		}
	}
	var secrets []string
	for _, ref := range refs {
		value, err := read(ref)
		if err != nil {
			return "", err
		}
		secrets = append(secrets, Values(ref, value)...)
	}
	return Secrets(message, secrets), nil
}

// Stored lists the secrets in SSM and Secrets Manager whose names a template writes out.
func Stored(template string) (refs []reference.Reference) {
	for _, match := range storedSecret.FindAllStringSubmatch(template, -1) {
		if ref := (reference.Reference{Source: reference.Source(match[1]), Name: match[2], Key: match[3]}); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Values returns a secret's whole value, and the part of it that a reference picks.
func Values(ref reference.Reference, whole string) []string {
	if object, _ := expr.DecodeObject([]byte(whole)); ref.Dynamic() && object[ref.Key] != nil {
		return []string{whole, expr.JSONText(object[ref.Key])}
	}
	return []string{whole}
}

// formsOf lists, longest first, the spellings in which AWS may give secrets back.
func formsOf(secrets []string) []string {
	var forms []string
	for _, secret := range secrets {
		quoted, _ := expr.Compact(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1], expr.ReadBack(secret), strings.Join(strings.Fields(secret), " "))
		if len(secret) >= wordLength {
			forms = append(forms, strings.ToLower(secret), strings.ToUpper(secret), url.QueryEscape(secret), url.PathEscape(secret),
				base64.RawStdEncoding.EncodeToString([]byte(secret)))
		}
	}
	forms = slices.DeleteFunc(forms, func(form string) bool { return form == "" })
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(forms)
}

// Secrets removes these values from a message, in each form in which AWS may quote them.
func Secrets(message string, secrets []string) string {
	forms := formsOf(secrets)
	// One pass, so that a short secret is not found in what stands for another, nor in a message that is redacted twice.
	pairs := []string{}
	for _, form := range forms {
		pairs = append(pairs, form, Hidden)
	}
	message = strings.NewReplacer(append(pairs, Hidden, Hidden)...).Replace(message)
	for _, form := range forms {
		message = redactCut(message, form)
	}
	return message
}

// redactCut removes the start of a secret from a message that was cut part way through it.
func redactCut(message, secret string) string {
	const telling = 12
	if len(secret) > telling {
		if before, _, found := strings.Cut(message, secret[:telling]); found {
			return before + Hidden
		}
	}
	return message
}
