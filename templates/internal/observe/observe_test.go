package observe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
	"github.com/cairn-operator/cairn/templates/internal/publication"
)

const byID = "observe: {identifier: {vpcId: vpc-1}}"

var place = templates.Place{AccountID: "123456789012", Region: "eu-west-1", Partition: "aws"}

func render(t *testing.T, kind, spec string, prefixes ...string) (*templates.Rendered, error) {
	account := &v1alpha1.AccountSpec{Allow: v1alpha1.Allow{SecretPrefixes: prefixes}}
	return templates.Render(templates.Input{Object: fixture.Object(t, kind+"/seen", spec), Account: account})
}

func observation(t *testing.T, kind, spec string, prefixes ...string) *templates.Observation {
	rendered, err := render(t, kind, spec, prefixes...)
	require.NoError(t, err)
	return rendered.Observation()
}

func found(kind, identifier string, model map[string]any) *templates.Found {
	awsType, _ := catalog.ByKind(kind)
	return templates.ReadFound(awsType, place, identifier, model)
}

func TestAFieldThatMeansNothingIsRefusedByName(t *testing.T) {
	for _, field := range []string{
		"properties: {}", "overrides: {}", "template: a", "parameters: {}", "tags: {a: b}", "deletionPolicy: Delete", "approval: Always",
		"protect: false", "drift: Revert", "suspend: true", "adopt: {stack: a}", "movedFrom: {name: a}", "assumedBy: {serviceAccount: a}",
		"grants: [{kind: SQSQueue, name: a}]", "allowFrom: [{kind: SNSTopic, name: a}]", "restore: FinalSnapshot",
	} {
		name, _, _ := strings.Cut(field, ":")
		_, err := render(t, "EC2VPC", byID+", "+field)
		fixture.ProblemAt(t, err, "spec."+name, "means nothing with spec.observe")
	}
}

func TestWhatCannotBeSoughtIsRefused(t *testing.T) {
	for _, c := range []struct{ kind, spec, field, words string }{
		{"EC2VPC", "observe: {}", "spec.observe", "either identifier or tags"},
		{"EC2VPC", "observe: {stack: a}", "spec.observe", "either identifier or tags"},
		{"EC2VPC", "observe: {identifier: {id: a}}", "spec.observe.identifier", "exactly: vpcId"},
		{"EC2VPC", "observe: {identifier: {vpcId: a, VpcId: b}}", "spec.observe.identifier", "exactly: vpcId"},
		{"EC2VPC", "observe: {identifier: {vpcId: ' '}}", "spec.observe.identifier.vpcId", "empty"},
		{"EC2VPC", "observe: {identifier: {vpcId: " + strings.Repeat("a", 1025) + "}}", "spec.observe.identifier.vpcId", "1,024"},
		{"SSMParameter", `observe: {identifier: {name: '{"Name": "/bank/a"}'}}`, "spec.observe.identifier.name", "not JSON"},
		{"EC2VPC", "observe: {tags: {a: $(Secret/a/b)}}", "spec.observe.tags.a", "cannot be used here"},
		{"EC2VPC", "observe: {tags: {a: '$(ssm:/a)'}}", "spec.observe.tags.a", "cannot be used here"},
		{"KMSAlias", "observe: {tags: {a: b}}", "spec.observe.tags", "has no tags"},
		{"Stack", "observe: {tags: {a: b}}", "spec.observe", "by its name alone"},
		{"Stack", "observe: {stack: a}, outputs: {extra: [a]}", "spec.outputs.extra", "every output"},
		{"EC2VPC", byID + ", outputs: {extra: [cidr]}", "spec.outputs.extra[0]", "no attribute"},
		{"EC2VPC", byID + ", outputs: {service: {}}", "spec.outputs.service", "no endpoint"},
		{"EC2VPC", byID + ", outputs: {secret: {}}", "spec.outputs.secret", "no secret"},
	} {
		_, err := render(t, c.kind, c.spec)
		fixture.ProblemAt(t, err, c.field, c.words)
	}
}

func TestWhatIsSoughtMayHoldReferences(t *testing.T) {
	sought, err := observation(t, "EC2VPC", "observe: {tags: {a: $(ConfigMap/net/name), b: '$(aws:region)-$(cairn:namespace)', c: ''}}").
		Bind(templates.Values{Place: place, Lookup: func(templates.Need) string { return "main" }})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "main", "b": "eu-west-1-shop", "c": ""}, sought.Tags)
}

func TestAParametersValueNeedsAPrefix(t *testing.T) {
	const spec = "observe: {tags: {a: b}}, outputs: {extra: [value]}"
	parameter := func(kind string) *templates.Found {
		return found("SSMParameter", "/shop/url", map[string]any{"Name": "/shop/url", "Type": kind, "Value": "text"})
	}
	outputs, _, err := observation(t, "SSMParameter", spec, "shop").Publish(parameter("String"))
	require.NoError(t, err)
	assert.Equal(t, "text", outputs["value"])
	assert.Equal(t, "arn:aws:ssm:eu-west-1:123456789012:parameter/shop/url", outputs["arn"])

	outputs, _, err = observation(t, "SSMParameter", spec, "bank").Publish(parameter("String"))
	fixture.ProblemAt(t, err, "spec.outputs.extra", "secretPrefixes")
	assert.NotContains(t, outputs, "value")

	outputs, _, err = observation(t, "SSMParameter", spec, "shop").Publish(parameter("SecureString"))
	fixture.ProblemAt(t, err, "spec.outputs.extra", "secret")
	assert.NotContains(t, outputs, "value")

	_, err = observation(t, "SSMParameter", "observe: {identifier: {name: /shop/url}}, outputs: {extra: [value]}").Bind(templates.Values{})
	fixture.ProblemAt(t, err, "spec.outputs.extra", "secretPrefixes")
}

func TestOnlyOutputsAreKeptOfARead(t *testing.T) {
	for _, read := range []*templates.Found{
		found("LambdaFunction", "f", map[string]any{"Environment": map[string]any{"Variables": map[string]any{"KEY": "hunter2"}}}),
		found("CognitoUserPoolClient", "pool|client", map[string]any{"ClientSecret": "hunter2"}),
	} {
		assert.NotContains(t, fmt.Sprintf("%+v", *read), "hunter2")
	}
}

func TestAStacksTargetsAreCheckedOnceItIsRead(t *testing.T) {
	stack := observation(t, "Stack", "observe: {stack: db}, outputs: {service: {}, configMap: {data: {A: $(self/host)}}}")
	_, targets, err := stack.Publish(&templates.Found{Outputs: map[string]string{"id": "a", "host": "db.example.com"}})
	require.NoError(t, err)
	assert.Equal(t, "host", targets.Service.Host)
	_, _, err = stack.Publish(&templates.Found{Outputs: map[string]string{"id": "a"}})
	assert.ErrorContains(t, err, "has no output host")
}

func TestOutputsThatGiveOneKeyAlwaysGiveOneValue(t *testing.T) {
	stack := observation(t, "Stack", "observe: {stack: db}")
	// Go ranges over a map in a new order each time.
	for range 100 {
		outputs := templates.StatusOutputs("", v1alpha1.StackStatus{}, map[string]string{"DBUrl": "a", "DbURL": "b", "DbUrl": "c"})
		require.Equal(t, "c", outputs["dbUrl"])
		_, targets, err := stack.Publish(&templates.Found{Outputs: outputs})
		require.NoError(t, err)
		data, err := targets.ConfigMapData(publication.Contents{Outputs: outputs})
		require.NoError(t, err)
		require.Equal(t, "c", data["DB_URL"])
	}
}

func TestEveryKindCanBeReadFromAnyModel(t *testing.T) {
	fixture.EachKind(t, func(awsType *catalog.Type) {
		odd := map[string]any{}
		for _, field := range awsType.Properties.Fields {
			odd[field.Name] = map[string]any{"Fn::Select": []any{}}
		}
		for _, model := range []map[string]any{{}, odd} {
			assert.NotEmpty(t, templates.ReadFound(awsType, place, "name", model).Outputs["id"], awsType.Type)
		}
	})
}

func TestAnAttributeWhoseKeyIsTakenIsPublishedAsAStackWould(t *testing.T) {
	ipSet := found("WAFv2IPSet", "a|1|REGIONAL", map[string]any{"Name": "a", "Id": "1", "Scope": "REGIONAL"})
	member := found("OrganizationsAccount", "999", map[string]any{"AccountId": "999"})
	for _, c := range []struct {
		kind, extra string
		found       *templates.Found
		want        map[string]string
		warns       bool
	}{
		{"WAFv2IPSet", "", ipSet, map[string]string{"id": "a|1|REGIONAL", "idAttribute": ""}, false},
		{"WAFv2IPSet", "idAttribute", ipSet, map[string]string{"id": "a|1|REGIONAL", "idAttribute": "1"}, false},
		{"WAFv2IPSet", "id", ipSet, map[string]string{"id": "a|1|REGIONAL", "idAttribute": "1"}, true},
		{"OrganizationsAccount", "", member, map[string]string{"accountId": place.AccountID}, false},
		{"OrganizationsAccount", "accountIdAttribute", member,
			map[string]string{"accountId": place.AccountID, "accountIdAttribute": "999"}, false},
		{"OrganizationsAccount", "accountId", member, map[string]string{"accountId": "999", "accountIdAttribute": "999"}, true},
	} {
		rendered, err := render(t, c.kind, "observe: {tags: {a: b}}, outputs: {extra: ["+c.extra+"]}")
		require.NoError(t, err)
		outputs, _, err := rendered.Observation().Publish(c.found)
		require.NoError(t, err)
		for key, value := range c.want {
			assert.Equal(t, value, outputs[key], "%s with [%s]", key, c.extra)
		}
		assert.Equal(t, c.warns, len(rendered.ObservationWarnings()) > 0, c.extra)
	}
}
