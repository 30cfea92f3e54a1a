package compile

import (
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/raw"
)

// CloudFormation's limits.
const (
	maxInlineTemplate = 51_200
	maxTemplate       = limits.SpecBytes
	maxDynamic        = 60
)

func lacksBucket(t *draft.Template, body string) bool {
	return len(body) > maxInlineTemplate && !t.Offline && t.Account.TemplateBucket == ""
}

// writeBody shortens a template only if it could not be sent otherwise.
func writeBody(t *draft.Template, metadata map[string]any) (string, error) {
	body, err := t.Body(metadata)
	if err != nil || !lacksBucket(t, body) {
		return body, err
	}
	raw.DropConsoleForm(t)
	return t.Body(metadata)
}

func checkLimits(t *draft.Template, body string, problems *problem.List) {
	field := t.SpecField()
	switch size := len(body); {
	case size > maxTemplate:
		problems.Refuse(field, "the template is %d bytes and CloudFormation's limit is 1 MB (1,000,000 bytes): split it between objects",
			size)
	case lacksBucket(t, body):
		problems.Refuse(field, "the template is %d bytes and CloudFormation's limit is 51,200 bytes: make it smaller, "+
			"or have the Account name a templateBucket, which `cairn bootstrap --template-bucket` makes", size)
	}
	if count := len(t.Params.Declared); count > limits.Parameters {
		problems.Refuse(field, "the template needs %d parameters (one for each different reference, "+
			"and Cairn's 3) and CloudFormation's limit is %d: use fewer", count, limits.Parameters)
	}
	if count := len(t.Outputs); count > limits.Outputs {
		problems.Refuse(field, "the template has %d outputs and CloudFormation's limit is %d: use fewer", count, limits.Outputs)
	}
	if count := t.Params.DynamicCount; count > maxDynamic {
		problems.Refuse(field, "there are %d references to SSM and Secrets Manager and CloudFormation's limit is %d: use fewer",
			count, maxDynamic)
	}
}

// checkSecretCount refuses, before any is read or hashed, more Secrets than the record has room to mark.
func (c *Compiled) checkSecretCount(problems *problem.List) {
	marks := stored.Marks{}
	for _, name := range c.secretParameters() {
		marks.Set(name, stored.StandInSeal(""))
	}
	if len(marks) > 0 {
		c.checkRecordFits(c.record(params.Bound{Marks: marks}, nil), problems)
	}
}

func (c *Compiled) secretParameters() []string {
	var names []string
	for name := range c.Draft.Params.Declared {
		if p := c.Draft.Params.Get(name); p != nil && p.Secret {
			names = append(names, name)
		}
	}
	return names
}

func (c *Compiled) checkRecordFits(record stored.Record, problems *problem.List) {
	if len(stored.WriteRecord(record)[stored.ParameterRecord]) > stored.MaxParameterValue {
		problems.Refuse(c.Draft.SpecField(), "there are too many references to Secrets and to text that is not ASCII: their %d hashes "+
			"pass CloudFormation's limit of 4,096 bytes in one parameter, which has room for 95; use fewer", len(stored.MarksOf(record)))
	}
}
