package compile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestABrokenSpecKeepsItsSecretOnlyWithinTheGuards(t *testing.T) {
	const (
		managed = "manageMasterUserPassword: true"
		stored  = `masterUserPassword: "$(secretsmanager:shop/db#password)"`
		allowed = "allow: {secretPrefixes: [shop]}"
	)
	broken := func(login, data string) fixture.Subject {
		s := fixture.Given(t, "RDSDBInstance", "{properties: {broken: 1, engine: postgres, masterUsername: app, "+login+
			"}, outputs: {service: {}, secret: {data: {"+data+"}}}}")
		s.Object.Status.Outputs = map[string]string{"endpointAddress": "db.example.com", "endpointPort": "5432"}
		return s
	}
	for name, c := range map[string]struct {
		fixture.Subject
		kept bool
	}{
		"a managed password":        {broken(managed, ""), true},
		"a login under a prefix":    {broken(stored, "").Under(allowed), true},
		"a login outside a prefix":  {broken(stored, ""), false},
		"a key outside a prefix":    {broken(managed, `A: "$(ssm:/admin)"`).Under(allowed), false},
		"a secret named by a spec":  {broken(managed+", masterUserSecret: {secretArn: other}", ""), false},
		"no Account to check it by": {broken(stored, "").Offline(), false},
	} {
		publication, usable := templates.LastPublication(c.Input)
		require.True(t, usable, name)
		assert.Equal(t, c.kept, publication.Secret != nil, name)
		assert.NotNil(t, publication.Service, name)
	}
}

func TestNoBrokenSpecOfAnyKindLosesItsConfigMap(t *testing.T) {
	for _, spec := range []string{"{properties: [1], outputs: {secret: {}, service: {}}}", "{overrides: {Ref: a}, outputs: {secret: {}}}"} {
		fixture.EachKind(t, func(awsType *catalog.Type) {
			publication, usable := templates.LastPublication(fixture.Given(t, awsType.Kind, spec).Input)
			assert.True(t, usable && publication.ConfigMap != nil, awsType.Kind)
		})
	}
}
