package redact_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
	"github.com/cairn-operator/cairn/templates/reference"
)

func TestRedactRemovesASecretHoweverAWSQuotesIt(t *testing.T) {
	d := fixture.Given(t, "SQSQueue", "properties: {kmsMasterKeyId: $(Secret/a/b)}").Where("$(Secret/a/b)", fixture.PlantedSecret).Deploy()
	for _, quoted := range []string{fixture.PlantedSecret, strings.ReplaceAll(fixture.PlantedSecret, `"`, `\"`),
		strings.ReplaceAll(fixture.PlantedSecret, "é", "?")} {
		assert.Equal(t, "value (secret) is bad", d.Redact("value "+quoted+" is bad"))
	}
	assert.Equal(t, "value (secret)", d.Redact("value "+fixture.PlantedSecret[:13]+"..."))
}

func TestRedactCurrentReadsEverySecretThatTheTemplateRefersTo(t *testing.T) {
	rendered, err := templates.Render(fixture.Given(t, "SecretsManagerSecret",
		`properties: {secretString: "$(Secret/a/b) $(secretsmanager:shop/db#password) $(ssm-secure:/shop/key) $(ssm:/shop/plain)"}`).
		Under("allow: {secretPrefixes: [shop]}").Input)
	require.NoError(t, err)
	values := map[string]string{"a": "one", "shop/db": `{"username":"app","password":"two"}`, "/shop/key": "three", "/shop/plain": "four"}
	shown, err := rendered.RedactCurrent("app gave one, two, three, four",
		func(ref reference.Reference) (string, error) { return values[ref.Name], nil })
	require.NoError(t, err)
	assert.Regexp(t, `^app gave .*, four$`, shown)
	assert.NotRegexp(t, "one|two|three", shown)

	shown, err = rendered.RedactCurrent("one", func(reference.Reference) (string, error) { return "", errors.ErrUnsupported })
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.Empty(t, shown)
}
