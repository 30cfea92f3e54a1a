package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates"
)

func TestOnlyASecretOutputOfAnInstanceCountsAsItsOwnSecret(t *testing.T) {
	revision, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: "Login", SecretOutputs: []string{"Made"}, Template: `
Resources: {S: {Type: 'AWS::SecretsManager::Secret'}}
Outputs: {Made: {Value: !Ref S}, Said: {Value: text}}`})
	require.NoError(t, err)
	login := deployed(object(t, "Login", "db", ""))
	login.Status.Outputs = map[string]string{"made": "generated", "said": "bank/db"}
	login.Status.Blueprint = &v1alpha1.InstanceStatus{Revision: revision.Revision, AppliedRevision: revision.Revision}
	world := resolvetest.New()
	world.Put(login)
	world.Blueprints["Login"] = &resolve.Blueprint{Latest: revision, Revisions: map[string]*templates.Blueprint{revision.Revision: revision}}

	opening := func(output string) *resolve.Resolution {
		return resolved(t, world, object(t, "SecretsManagerResourcePolicy", "open",
			`properties: {resourcePolicy: {}, secretId: "$(Login/db/`+output+`)"}`))
	}
	requireValue(t, opening("made"), "generated")
	requireObstacle(t, opening("said"), v1alpha1.ReasonNotAllowed, "secretPrefixes")
}
