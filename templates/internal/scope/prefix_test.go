package scope_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

func TestOnlyAPrefixThatSpellsItOutOpensSSMsPathToSecretsManager(t *testing.T) {
	const gateway = "/aws/reference/secretsmanager/"
	for _, c := range []struct {
		namespace, prefix, name string
		allowed                 bool
	}{
		{"aws", "/{namespace}", gateway + "bank/db", false},
		{"aws", "{namespace}", "aws/reference/secretsmanager/bank/db:1", false},
		{"aws", "/{namespace}", "/aws//Reference/secretsmanager/bank/db", false},
		{"aws", "/{namespace}", "/aws/./reference/secretsmanager/bank/db", false},
		{"reference", "/aws/{namespace}", gateway + "bank/db", false},
		{"shop", "/aws", gateway + "bank/db", false},
		{"shop", gateway + "{namespace}", gateway + "bank/db", false},
		{"shop", gateway + "{namespace}", gateway + "shop/db", true},
		{"shop", "/", gateway + "bank/db", true},
		{"shop", "/aws", "/aws/service/ami", true},
		{"aws", "/{namespace}", "aws/db", true},
	} {
		object := fixture.BareObject("SQSQueue")
		object.Namespace = c.namespace
		account := &v1alpha1.AccountSpec{Allow: v1alpha1.Allow{SecretPrefixes: []string{c.prefix}}}
		assert.Equal(t, c.allowed, scope.New(object, "demo", account, nil).PrefixAllowed(c.name), "%+v", c)
	}
}
