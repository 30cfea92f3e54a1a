package resolve_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

func allowing(kinds []string) *resolvetest.World {
	world := resolvetest.New()
	world.Accounts["default"].Spec.Allow.Kinds = kinds
	return world
}

func TestWhichKindsMayUseAnAccount(t *testing.T) {
	namesake := object(t, "SQSQueue", "instance", "")
	namesake.APIVersion = v1alpha1.BlueprintGroup + "/" + v1alpha1.Version
	objects := []*v1alpha1.Resource{
		object(t, "SQSQueue", "queue", ""), object(t, "SNSTopic", "topic", ""), object(t, "AthenaWorkGroup", "rare", ""),
		object(t, "Stack", "stack", ""), object(t, "Inbox", "inbox", ""), namesake,
	}
	all := []string{"queue", "topic", "rare", "stack", "inbox", "instance"}
	for name, c := range map[string]struct{ kinds, want []string }{
		"unset":              {nil, all},
		"everything":         {[]string{"*"}, all},
		"empty":              {[]string{}, nil},
		"blank":              {[]string{""}, nil},
		"misspelt":           {[]string{"SNSTopik", "snstopic", "sns", "SNS*", "/*", "SNSTopic"}, []string{"topic"}},
		"a service":          {[]string{"SQS/*"}, []string{"queue"}},
		"the default kinds":  {[]string{"default"}, []string{"queue", "topic"}},
		"joined with commas": {[]string{"Stack, athena/*"}, []string{"rare", "stack"}},
		"one Blueprint":      {[]string{"Inbox"}, []string{"inbox"}},
		"all Blueprints":     {[]string{"blueprints/*"}, []string{"inbox", "instance"}},
	} {
		var allowed []string
		for _, o := range objects {
			if !slices.ContainsFunc(resolved(t, allowing(c.kinds), o).Obstacles, refusesTheKind) {
				allowed = append(allowed, o.Name)
			}
		}
		assert.Equal(t, c.want, allowed, name)
	}
}

func refusesTheKind(o resolve.Obstacle) bool {
	return o.Reason == v1alpha1.ReasonNotAllowed && o.Field == "kind" && slices.Contains(strings.Fields(o.Message), "spec.allow.kinds")
}

func TestAllowKindsSelectsWhatTheFlagDoes(t *testing.T) {
	for _, entry := range []string{"default", "ec2/*", "S3/*", "S3Bucket"} {
		want, err := catalog.Select(entry)
		require.NoError(t, err)
		var got []catalog.Entry
		for _, kind := range catalog.Kinds() {
			o := &v1alpha1.Resource{}
			o.APIVersion, o.Kind = kind.Group+"/"+v1alpha1.Version, kind.Kind
			if resolve.CoversKind(entry, o) {
				got = append(got, kind)
			}
		}
		assert.Equal(t, want, got, entry)
	}
}

func TestAWithdrawnKindIsRefusedAndCanStillBeDeleted(t *testing.T) {
	world, queue := allowing([]string{"sns/*"}), deployed(object(t, "SQSQueue", "q", ""))
	r := resolved(t, world, queue)
	requireObstacle(t, r, v1alpha1.ReasonNotAllowed, "the Account default does not allow the kind SQSQueue")
	assert.Nil(t, r.Deployment)
	assert.NotNil(t, r.Placement, "its stack is still followed")
	requireObstacle(t, previewed(t, world, queue), v1alpha1.ReasonNotAllowed, "spec.allow.kinds")

	placement, obstacles, err := resolve.Place(world, queue, resolvetest.Cluster)
	require.NoError(t, err)
	assert.Empty(t, obstacles)
	assert.NotNil(t, placement)
}

func TestAKindBringsOnlyItsOwnCompanions(t *testing.T) {
	world := allowing([]string{"SQSQueue"})
	r := resolved(t, world, object(t, "SQSQueue", "q", "allowFrom: [{service: sns.amazonaws.com}], "+
		"overrides: {Type: 'AWS::SNS::Topic', Resources: {More: {Type: 'AWS::SNS::Topic'}}}"))
	require.Empty(t, r.Obstacles)
	var template struct {
		Resources map[string]struct{ Type string }
	}
	require.NoError(t, json.Unmarshal([]byte(r.Deployment.Template), &template))
	var types []string
	for _, resource := range template.Resources {
		types = append(types, resource.Type)
	}
	assert.ElementsMatch(t, []string{"AWS::SQS::Queue", "AWS::SQS::QueuePolicy"}, types)
}

func TestIdleKinds(t *testing.T) {
	idle := func(kinds []string) []string {
		spec := &v1alpha1.AccountSpec{Allow: v1alpha1.Allow{Kinds: kinds}}
		assert.Empty(t, resolve.CheckAccount(spec), "the Account stays usable")
		return resolve.IdleKinds(spec, func(kind string) bool { return kind == "Inbox" })
	}
	assert.Empty(t, idle(nil))
	assert.Empty(t, idle([]string{"*", "default", "Stack", "blueprints/*", "Inbox", "sqs/*,S3Bucket"}))
	assert.Contains(t, idle([]string{})[0], "no kind may use")
	assert.Len(t, idle(slices.Repeat([]string{"Outbox"}, 50)), 5)

	notes := idle([]string{"SQSQueue", "SNSTopik", "sqss/*"})
	require.Len(t, notes, 2)
	assert.Regexp(t, `^spec.allow.kinds\[1\].*did you mean "SNSTopic"`, notes[0])
	assert.Regexp(t, `^spec.allow.kinds\[2\].*did you mean "sqs/\*"`, notes[1])
}

func TestAnEmptyListOfKindsSurvivesEncoding(t *testing.T) {
	text, err := json.Marshal((&v1alpha1.Allow{Kinds: []string{}}).DeepCopy())
	require.NoError(t, err)
	assert.JSONEq(t, `{"kinds": []}`, string(text))
}
