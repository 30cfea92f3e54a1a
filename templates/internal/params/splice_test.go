package params_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestAStoredValueCannotCompleteADynamicReference(t *testing.T) {
	const stored, plain = "$(ssm:/shop/piece)", "$(ConfigMap/a/b)"
	using := func(text string) fixture.Subject {
		return fixture.Given(t, "SQSQueue", "properties: {kmsMasterKeyId: "+fixture.AsJSON(t, text)+"}").
			Under("allow: {secretPrefixes: [shop]}").Where(plain, "{resolve:ssm:/bank/pin}}")
	}
	const whole = "{{resolve:secretsmanager:bank/db}}"
	for cut := 1; cut < len(whole)-1; cut++ {
		using(stored+whole[cut:]).Refused("spec.properties.kmsMasterKeyId", "stack's credentials")
		using(whole[:cut]+stored).Refused("spec.properties.kmsMasterKeyId", "stack's credentials")
	}
	for _, text := range []string{stored + plain, stored + "$(secretsmanager:shop/rest)", stored + "{res" + stored} {
		using(text).Refused("spec.properties.kmsMasterKeyId", "stack's credentials")
	}
	for _, text := range []string{
		"https://" + stored + ":" + stored + "@host/" + stored, `{"a":{"b":"` + stored + `"}}`, `{"a":{"b":` + stored + `}}`,
		"{{name}} lives at " + stored, "arn:" + stored + ":ssm:eu-west-1:1:parameter/a",
	} {
		_, err := using(text).Try()
		assert.NoError(t, err, text)
	}
}
