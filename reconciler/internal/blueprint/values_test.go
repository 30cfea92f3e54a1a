package blueprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

const requiredOwner = "Owner: {Type: String, MaxLength: 4}"

func (s *scene) fix(values string) {
	s.blueprint.Spec.Values = &apiextensionsv1.JSON{Raw: []byte(values)}
}

// ownerUnder returns the value that the instance a gives the parameter Owner under a revision, or "" for the default.
func (s *scene) ownerUnder(revision string) string {
	s.t.Helper()
	found := s.find()
	rendered, err := found.Render(templates.Input{Object: s.List(s.kind, "")[0]}, found.Revisions[revision])
	require.NoError(s.t, err)
	deployment, err := rendered.Bind(templates.Values{})
	require.NoError(s.t, err)
	return deployment.Parameters["Owner"]
}

func TestAParameterMovesIntoValuesAndOutAgainByTurns(t *testing.T) {
	s := served(t, 1, owner)
	open := s.blueprint.Status.Revision
	s.fix(`{"Owner": "$(cairn:namespace)"}`)
	assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason)
	s.assertAccepted()
	fixed := s.blueprint.Status.Revision
	assert.False(t, s.apply("b", values{"owner": "me"}))
	assert.Empty(t, s.ownerUnder(open))
	assert.Equal(t, "shop", s.ownerUnder(fixed))

	s.finish("a")
	s.restart()
	s.fix(`{}`)
	assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason)
	assert.Equal(t, values{"owner": "nobody"}, s.listed["a"])
	assert.Equal(t, "shop", s.ownerUnder(fixed), "the API server's default does not go ahead of the turn")
	assert.Empty(t, s.ownerUnder(open))
}

func TestFixingAParameterLosesNoValueThatAnInstanceChose(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		chosen, fixed string
		refusal       string
	}{
		"another value":               {[]string{owner}, []string{owner}, "me", "us", "it sets spec.properties.owner"},
		"a Default would step in":     {[]string{owner}, []string{owner}, "us", "us", "remove the Default first"},
		"another value, and required": {[]string{requiredOwner}, []string{requiredOwner}, "me", "us", "that same value first, written out"},
		"the edit changes more":       {[]string{requiredOwner}, []string{requiredOwner, delay}, "us", "us", "changes nothing else"},
		"the same value":              {[]string{requiredOwner}, []string{requiredOwner}, "shop", "$(cairn:namespace)", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := served(t, 0, c.before...)
			require.True(t, s.apply("a", values{"owner": c.chosen}))
			s.finish("a")
			s.list()
			s.edit(c.after...)
			s.fix(`{"Owner": "` + c.fixed + `"}`)
			outcome := s.sync()
			assert.Equal(t, c.chosen, s.ownerUnder(s.blueprint.Status.Revision))
			if c.refusal == "" {
				s.assertAccepted()
				return
			}
			assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
			assert.Contains(t, outcome.Message, c.refusal)
			s.assertCRDIsTheLatest()
		})
	}
}

func TestAValueThatDoesNotFitOneInstanceIsRefusedOnTheBlueprint(t *testing.T) {
	s := served(t, 1, delay)
	s.edit(delay, requiredOwner)
	s.fix(`{"Owner": "team-$(cairn:name)"}`)
	assert.Regexp(t, "would make shop/a invalid.*blueprint.values.Owner.*at most 4", s.sync().Message)
}

func TestAnEditThatPutsAReferenceInADefaultIsHeldBack(t *testing.T) {
	const team = "Team: {Type: String, Default: $(cairn:namespace)}"
	s := served(t, 1, delay)
	s.edit(delay, team)
	outcome := s.sync()
	assert.Equal(t, v1alpha1.ReasonLikelyMistake, outcome.Reason)
	assert.Contains(t, outcome.Message, "spec.values")

	s = served(t, 1, team)
	s.edit(delay, team)
	assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason, "one that is served already holds nothing back")
}
