package compile

import (
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/problem"
)

// CloudFormation's limits.
const (
	maxInlineTemplate = 51_200
	maxTemplate       = 1_000_000
	maxParameters     = 200
	maxDynamic        = 60
	maxResources      = 500
	maxOutputs        = 200
)

func checkLimits(t *draft.Template, body string, problems *problem.List) {
	field := t.SpecField()
	switch size := len(body); {
	case size > maxTemplate:
		problems.Refuse(field, "the template is %d bytes and CloudFormation's limit is 1 MB (1,000,000 bytes): split it between objects",
			size)
	case size > maxInlineTemplate && !t.Offline && t.Account.TemplateBucket == "":
		problems.Refuse(field, "the template is %d bytes and CloudFormation's limit is 51,200 bytes: make it smaller, "+
			"or have the Account name a templateBucket", size)
	}
	if count := len(t.Params.Declared); count > maxParameters {
		problems.Refuse(field, "the template needs %d parameters (one for each different reference, "+
			"and Cairn's 3) and CloudFormation's limit is %d: use fewer", count, maxParameters)
	}
	if count := len(t.Resources); count > maxResources {
		problems.Refuse(field, "the template has %d resources and CloudFormation's limit is %d: split it between objects", count,
			maxResources)
	}
	if count := len(t.Outputs); count > maxOutputs {
		problems.Refuse(field, "the template has %d outputs and CloudFormation's limit is %d: use fewer", count, maxOutputs)
	}
	if count := t.Params.DynamicCount; count > maxDynamic {
		problems.Refuse(field, "there are %d references to SSM and Secrets Manager and CloudFormation's limit is %d: use fewer",
			count, maxDynamic)
	}
}
