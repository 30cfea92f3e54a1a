package templates

import (
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// addAccess writes what assumedBy, grants and allowFrom ask for.
func (b *builder) addAccess() {
	switch b.object.Kind {
	case "IAMRole":
		b.addTrust()
		b.addRoleGrants()
	case "IAMRolePolicy", "IAMManagedPolicy":
		b.addPolicyGrants()
	default:
		b.addAllowFrom()
	}
	for _, o := range accessOutputs(b.main.Type) {
		if o.when(b) && !b.holdsSecret(o.value(b)) {
			b.outputs[o.key] = o.value(b)
		}
	}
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
func (b *builder) extendPolicy(property, beside string, statements []any) {
	if b.property(property) == nil {
		b.main.Properties[property] = policyOf(statements)
		return
	}
	document, _ := b.property(property).(map[string]any)
	switch written := document["Statement"].(type) {
	case []any:
		document["Statement"] = slices.Concat(written, statements)
	case map[string]any:
		document["Statement"] = append([]any{written}, statements...)
	default:
		b.refuse(b.fieldOf(MainResource, property), "beside %s it must be an object with a Statement, not text, so that Cairn can add to it", beside)
	}
}

// computed returns a user's text after a step: at once if it is literal, and otherwise as a parameter that Bind works out.
func (b *builder) computed(text, field, label string, step func(string) (string, error)) any {
	parts := b.parse(text, field)
	if !slices.ContainsFunc(parts, func(part reference.Part) bool { return part.Ref != nil }) {
		literal, _ := b.fill(parts, Place{}, nil) // Only a reference can fail.
		value, err := step(literal)
		if err != nil {
			b.refuse(field, "%v", err)
		}
		return value
	}
	for _, part := range parts {
		switch ref := part.Ref; {
		case ref == nil, ref.Source == reference.AWS, ref.Source == reference.Cairn:
		case ref.Split, ref.Source != reference.Object && ref.Source != reference.ConfigMap:
			b.refuse(field, "%s cannot be used here; use another object's output or a ConfigMap key", ref)
		default:
			if ref.Namespace == b.object.Namespace {
				ref.Namespace = ""
			}
			b.need(Need{Reference: *ref, Field: field})
		}
	}
	name := stored.LogicalName(label + " " + text)
	if b.parameters[name] == nil {
		b.parameters[name] = &parameter{field: field, parts: parts, steps: []func(string) (string, error){step}}
		b.declared[name] = cloudformation.Parameter{Type: "String"}
	}
	return refTo(name)
}

// outputOf is the need for one output of an object.
func outputOf(target v1alpha1.ObjectReference, key, field string) Need {
	return Need{
		Reference: reference.Reference{Source: reference.Object, Namespace: target.Namespace, Kind: target.Kind, Name: target.Name, Key: key},
		Field:     field,
	}
}

// regionalARN starts an ARN of a service in the region and account where an object lives.
func (b *builder) regionalARN(service string, target v1alpha1.ObjectReference, field string, rest ...any) any {
	where := []any{
		"arn:", partition, ":" + service + ":",
		b.valueOf(outputOf(target, outputRegion, field)), ":", b.valueOf(outputOf(target, outputAccountID, field)), ":",
	}
	return concat(append(where, rest...)...)
}

// checkNaming refuses an entry of grants or allowFrom that does not name its resource in exactly one way.
func (b *builder) checkNaming(target v1alpha1.ObjectReference, arn, field string) bool {
	switch {
	case (target.Name == "") == (arn == ""):
		b.refuse(field, "needs exactly one of name and arn")
	case arn != "" && target.Namespace != "":
		b.refuse(field+".namespace", "goes with name, not with arn")
	case arn == "" && len(validation.IsDNS1123Subdomain(target.Name)) > 0:
		b.refuse(field+".name", "must be the Kubernetes name of an object; for anything else, use arn")
	case target.Namespace != "" && len(validation.IsDNS1123Label(target.Namespace)) > 0:
		b.refuse(field+".namespace", "must be the name of a namespace")
	default:
		return true
	}
	return false
}

// servicePrincipal checks a principal. The few whose name differs by partition follow the stack's.
func (b *builder) servicePrincipal(service, field string) any {
	if len(validation.IsDNS1123Subdomain(service)) > 0 || strings.Count(service, ".") < 2 {
		b.refuse(field, "must be a service principal, such as lambda.amazonaws.com")
	}
	if name, _ := strings.CutSuffix(service, ".amazonaws.com"); slices.Contains([]string{"codedeploy", "elasticmapreduce", "logs"}, name) {
		return concat(name+".", urlSuffix)
	}
	return service
}
