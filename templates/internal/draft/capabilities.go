package draft

import (
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// Capabilities returns only the acknowledgements that the template needs.
func (t *Template) Capabilities() []string {
	if t.expands() {
		return []string{"CAPABILITY_AUTO_EXPAND", "CAPABILITY_NAMED_IAM"}
	}
	var needed []string
	for _, r := range t.Resources {
		if !strings.HasPrefix(r.Type, "AWS::IAM::") {
			continue
		}
		needed = []string{"CAPABILITY_IAM"}
		for _, name := range []string{"RoleName", "UserName", "GroupName", "ManagedPolicyName", "InstanceProfileName"} {
			if r.Properties[name] != nil {
				return []string{"CAPABILITY_NAMED_IAM"}
			}
		}
	}
	return needed
}

// CapabilitiesOf returns the acknowledgements that a deployed template needs to be sent again.
func CapabilitiesOf(template string) []string {
	document, _ := expr.DecodeObject([]byte(template)) // CloudFormation refuses what cannot be read here.
	t := &Template{Document: document, Resources: map[string]*Resource{}}
	for logicalID, r := range expr.AsMap(document["Resources"]) {
		awsType, _ := expr.Dig(r, "Type").(string)
		t.Add(logicalID, awsType, expr.AsMap(expr.Dig(r, "Properties")))
	}
	return t.Capabilities()
}

// expands is true if CloudFormation will run more than the template shows.
func (t *Template) expands() bool {
	for _, r := range t.Resources {
		if r.Type == "AWS::CloudFormation::Stack" {
			return true
		}
	}
	return t.UsesTransform()
}

// UsesTransform is true if a macro rewrites the template, or any part of it, before CloudFormation runs it.
func (t *Template) UsesTransform() bool {
	if t.Document == nil {
		return false
	}
	found := t.Document["Transform"] != nil
	look := func(value any) { found = found || expr.AsMap(value)["Fn::Transform"] != nil }
	expr.Walk(t.Document, look)
	for _, r := range t.Resources {
		expr.Walk(r.Properties, look)
		expr.Walk(r.Attributes, look)
	}
	return found
}
