package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func TestAPlanShowsWhatAnEditDoesToGrantsOnInstances(t *testing.T) {
	offering := func(read string) string {
		return item("", "Blueprint", "b", `kind: Widget, access: {read: [`+read+`]}, template: '{
    Parameters: {Size: {Type: Number, Default: 1}}, Conditions: {Large: {"Fn::Equals": [{Ref: Size}, 9]}},
    Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: {Ref: Size}}}, T: {Type: "AWS::SNS::Topic", Condition: Large}}}'`)
	}
	role := item("iam.", "IAMRole", "r", "assumedBy: {services: [ec2.amazonaws.com]}, grants: [{kind: Widget, name: w, access: read}]")
	both := offering("{resource: Q}, {resource: T}")
	live := both + widget("") + role

	offline, err := clitest.Load(t, live, nil)
	require.NoError(t, err)
	assert.Contains(t, offline.Objects[1].Rendered.Template, "sqs:ReceiveMessage")
	assert.NotContains(t, offline.Objects[1].Rendered.Template, "sns:")
	offline, err = clitest.Load(t, both+role, nil)
	require.NoError(t, err)
	assert.Contains(t, offline.Objects[0].Rendered.Template, "sns:Subscribe", "an instance that is elsewhere may have it")
	_, err = clitest.Load(t, offering("")+widget("")+role, nil)
	require.ErrorContains(t, err, "lists nothing for read in its spec.access")

	follows := map[string]action{"w": update, "r": update}
	for name, c := range map[string]struct {
		file  string
		want  map[string]action
		shows string
	}{
		"nothing":                      {live, map[string]action{"w": unchanged, "r": unchanged}, ""},
		"an edit that leaves the role": {widget("size: 2"), map[string]action{"w": update}, ""},
		"a resource is switched on":    {widget("size: 9"), follows, "sns:Subscribe"},
		"a level is changed":           {offering("{resource: Q, access: write}"), follows, "sqs:SendMessage"},
		"access is taken away":         {offering("") + role, follows, "reaches nothing"},
	} {
		r := planOf(t, clitest.Deploy(t, live), c.file)
		assert.Equal(t, c.want, outcomes(r), name)
		assert.NoError(t, r.verdict(""), name)
		assert.Contains(t, r.text(ui.Painter{})+fmt.Sprint(r.InputWarnings), c.shows, name)
	}
}
