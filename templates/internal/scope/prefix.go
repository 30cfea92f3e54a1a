package scope

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/problem"
)

// PrefixAllowed matches whole path segments, so that /shop does not open /shop-admin.
func (s *Scope) PrefixAllowed(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	path := strings.Trim(name, "/") + "/"
	// An ARN can name any secret, and its first word would pass for a namespace called arn.
	if name == "arn" || strings.Contains(path, "/../") {
		return s.Offline
	}
	return s.Offline || slices.ContainsFunc(s.Account.Allow.SecretPrefixes, func(prefix string) bool {
		prefix = strings.Trim(strings.ReplaceAll(prefix, "{namespace}", s.Object.Namespace), "/")
		return prefix == "" || strings.HasPrefix(path, prefix+"/")
	})
}

// CheckPrefix denies a name in SSM or Secrets Manager that the Account does not allow.
func (s *Scope) CheckPrefix(name, field string, problems *problem.List) {
	if !s.PrefixAllowed(name) {
		problems.Add(OutsidePrefix(name, field))
	}
}

// OutsidePrefix is the problem with a name that PrefixAllowed does not pass.
func OutsidePrefix(name, field string) problem.Problem {
	return problem.Problem{
		Reason:  v1alpha1.ReasonNotAllowed,
		Field:   field,
		Message: name + " is not under a prefix that the Account allows; an administrator can add one to spec.allow.secretPrefixes",
	}
}
