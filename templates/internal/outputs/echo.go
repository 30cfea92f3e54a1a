package outputs

import (
	"slices"
	"strings"
	"sync"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
)

const echoed = "would show a secret in the stack's outputs, which status and the ConfigMap repeat"

// RefuseEchoedSecrets refuses a secret wherever AWS would give it back in clear: in an output, a physical ID or Metadata.
func RefuseEchoedSecrets(t *draft.Template, problems *problem.List) {
	for _, key := range expr.SortedKeys(t.Outputs) {
		if t.Params.HoldsSecret(t.Outputs[key]) {
			problems.Refuse(t.SpecField(), "the output %s %s; remove the output, or take the secret out of it", key, echoed)
		} else if readsCredential(t, t.Outputs[key]) {
			problems.Refuse(t.SpecField(), "the output %s would show a credential to anyone who can read the stack or the object; "+
				"store it in an AWS::SecretsManager::Secret and output that secret's ARN", key)
		}
	}
	for _, name := range expr.SortedKeys(expr.AsMap(t.Document["Outputs"])) {
		if export := expr.Dig(t.Document, "Outputs", name, "Export"); t.Params.HoldsSecret(export) || readsCredential(t, export) {
			problems.Refuse(t.SpecField(), "AWS shows the export name of %s in clear, and it holds a secret; choose another name", name)
		}
	}
	read := sync.OnceValue(func() map[string][]string { return attributesRead(t) })
	for _, logicalID := range expr.SortedKeys(t.Resources) {
		r := t.Resources[logicalID]
		if t.Params.HoldsSecret(r.Attributes["Metadata"]) {
			problems.Refuse(t.SpecField(), "AWS shows the Metadata of %s in clear, and it holds a secret; "+
				"keep it in an AWS::SecretsManager::Secret, and put that secret's ARN there", logicalID)
		}
		awsType, known := catalog.ByType(r.Type)
		for _, name := range expr.SortedKeys(r.Properties) {
			if known && t.Params.HoldsSecret(r.Properties[name]) && (identifies(awsType, name) || echoes(t, read()[logicalID], r, name)) {
				problems.Refuse(t.FieldOf(logicalID, name), "%s; use a plain value or a ConfigMap there", echoed)
			}
		}
	}
}

// readsCredential is true for an expression that reads a sensitive attribute, or an ID that is made from one.
func readsCredential(t *draft.Template, value any) bool {
	return slices.ContainsFunc(expr.NamesUsed(value), func(name string) bool {
		logicalID, attribute, isAttribute := strings.Cut(name, ".")
		r := t.Resources[logicalID]
		return r != nil && (isAttribute && isCredential(r.Type, attribute) || !isAttribute && IDIsCredential(r.Type))
	})
}

func isCredential(awsType, attributeName string) bool {
	t, known := catalog.ByType(awsType)
	if !known {
		return false
	}
	attribute, _ := t.Attribute(attributeName)
	return attribute.Sensitive
}

// IDIsCredential is true for a type whose physical ID holds a credential.
func IDIsCredential(awsType string) bool {
	t, known := catalog.ByType(awsType)
	sensitive := func(name string) bool { return isCredential(awsType, name) }
	return known && (slices.ContainsFunc(t.RefIdentifier, sensitive) || slices.ContainsFunc(t.PrimaryIdentifier, sensitive))
}

// identifies is true for a property that becomes part of the resource's ID or ARN.
func identifies(t *catalog.Type, property string) bool {
	short := t.Type[strings.LastIndex(t.Type, ":")+1:]
	return slices.Contains(t.PrimaryIdentifier, property) || slices.Contains(t.RefIdentifier, property) ||
		strings.Contains(t.ARNTemplate, "${"+property+"}") ||
		slices.Contains([]string{"Name", short + "Name", short + "Identifier", services.Of(t.Type).ARN.Name}, property)
}

func echoes(t *draft.Template, attributes []string, r *draft.Resource, property string) bool {
	return slices.ContainsFunc(attributes, func(attribute string) bool {
		path := strings.Split(attribute, ".")
		return path[0] == property && t.Params.HoldsSecret(expr.Extract(r.Properties, path))
	})
}

// attributesRead lists, by logical ID, the attributes that outputs read.
func attributesRead(t *draft.Template) map[string][]string {
	read := map[string][]string{}
	for _, value := range t.Outputs {
		for _, name := range expr.NamesUsed(value) {
			if logicalID, attribute, isAttribute := strings.Cut(name, "."); isAttribute {
				read[logicalID] = append(read[logicalID], attribute)
			}
		}
	}
	return read
}
