// Package access writes who may do what: a role's trust, grants and allowFrom. Its guards hold every template to what
// the Account allows.
package access

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/publication"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// writer adds access to one template.
type writer struct {
	*draft.Template
	problems *problem.List
}

// Add writes what a catalog kind's assumedBy, grants and allowFrom ask for. It returns the ServiceAccount that a role
// trusts, or nil.
func Add(t *draft.Template, offers Offers, problems *problem.List) *publication.ServiceAccount {
	w := writer{t, problems}
	own := t.Facts().Access
	var serviceAccount *publication.ServiceAccount
	if own.Trusts {
		serviceAccount = w.addTrust()
	}
	switch own.HoldsGrants {
	case services.InInlinePolicy:
		w.addRoleGrants(offers)
	case services.InPolicyDocument:
		w.addPolicyGrants(offers)
	case services.NoGrants:
	}
	if own.Receives != nil {
		w.addAllowFrom(own.Receives)
	}
	w.warnOfPartialSecretARNs()
	return serviceAccount
}

// statement is one statement of an IAM policy. Its values may be intrinsics.
type statement = map[string]any

func allow(actions []string, resources ...any) statement {
	s := statement{"Effect": "Allow", "Action": anyList(actions)}
	if len(resources) > 0 {
		s["Resource"] = resources
	}
	return s
}

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

func policyOf(statements []any) map[string]any {
	return map[string]any{"Version": "2012-10-17", "Statement": statements}
}

// extendPolicy adds statements to a policy property, after any that the user wrote there.
func (w writer) extendPolicy(property, beside string, statements []any) {
	if w.Property(property) == nil {
		w.Main.Properties[property] = policyOf(statements)
		return
	}
	document, _ := w.Property(property).(map[string]any)
	switch written := document["Statement"].(type) {
	case []any:
		document["Statement"] = slices.Concat(written, statements)
	case map[string]any:
		document["Statement"] = append([]any{written}, statements...)
	default:
		w.problems.Refuse(w.FieldOf(stored.MainResource, property),
			"beside %s it must be an object with a Statement, not text, so that Cairn can add to it", beside)
	}
}

// regionalARN starts an ARN of a service in the region and account where an object lives.
func (w writer) regionalARN(service string, named v1alpha1.ObjectReference, field string, rest ...any) any {
	where := []any{
		"arn:", expr.Partition, ":" + service + ":",
		w.Params.ValueOf(scope.OutputOf(named, scope.OutputRegion, field)), ":", w.Params.ValueOf(scope.OutputOf(named,
			scope.OutputAccountID, field)), ":",
	}
	return expr.Concat(append(where, rest...)...)
}

// checkNaming refuses an entry of grants or allowFrom that does not name its resource in exactly one way.
func (w writer) checkNaming(named v1alpha1.ObjectReference, arn, field string) bool {
	switch {
	case (named.Name == "") == (arn == ""):
		w.problems.Refuse(field, "needs exactly one of name and arn")
	case arn != "" && named.Namespace != "":
		w.problems.Refuse(field+".namespace", "goes with name, not with arn")
	case arn == "" && len(validation.IsDNS1123Subdomain(named.Name)) > 0:
		w.problems.Refuse(field+".name", "must be the Kubernetes name of an object; for anything else, use arn")
	case named.Namespace != "" && len(validation.IsDNS1123Label(named.Namespace)) > 0:
		w.problems.Refuse(field+".namespace", "must be the name of a namespace")
	default:
		return true
	}
	return false
}

// servicePrincipal checks a principal. The few whose name differs by partition follow the stack's.
func (w writer) servicePrincipal(service, field string) any {
	if len(validation.IsDNS1123Subdomain(service)) > 0 || strings.Count(service, ".") < 2 {
		w.problems.Refuse(field, "must be a service principal, such as lambda.amazonaws.com")
	}
	if name, _ := strings.CutSuffix(service, ".amazonaws.com"); services.IsPrincipalPrefix(name) {
		return expr.Concat(name+".", expr.URLSuffix)
	}
	return service
}

var arnParts = regexp.MustCompile(`^arn:[a-z-]+:([a-z0-9-]+):([a-z0-9-]*):([0-9]{12})?:(\S+)$`)

// arnFields are the parts of an ARN after its partition.
type arnFields struct{ service, region, account, resource string }

func parseARN(text string) (arnFields, bool) {
	parts := arnParts.FindStringSubmatch(text)
	if parts == nil {
		return arnFields{}, false
	}
	return arnFields{parts[1], parts[2], parts[3], parts[4]}, true
}

// IsARN reports whether text has the form of an ARN.
func IsARN(text string) bool { return arnParts.MatchString(text) }
