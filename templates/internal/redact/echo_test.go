package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/redact"
)

func TestOnlyAValueThatIsNotThereByChanceCountsAsAnEcho(t *testing.T) {
	public := func() []string { return []string{"cairn-prod-shop-Postgres-1"} }
	for _, c := range []struct{ secret, text, want string }{
		{"Tr0ub4dor", "family/xTr0ub4dory:1", "family/x(secret)y:1"},
		{"Tr0ub4dor", "tr0ub4dor.abc.rds.amazonaws.com", "(secret).abc.rds.amazonaws.com"},
		{"Tr0ub4dor\n", "family/Tr0ub4dor", "family/(secret)"},
		{"two words&more", "https://host/?a=two+words%26more", "https://host/?a=(secret)"},
		{"Tr0ub4dor", "VHIwdWI0ZG9y", "(secret)"},
		{"hunter2", "family/hunter2:1", "family/(secret):1"},
		{"hunter2", "family/hunter22", ""},
		{"app", "family/app:1", ""},
		{"5432", "5432", ""},
		{"543210", "id-543210", ""},
		{"postgres", "cairn-prod-shop-postgres-1.rds.amazonaws.com", ""},
		{"master", "master.cache.amazonaws.com", ""},
	} {
		if c.want == "" {
			c.want = c.text
		}
		assert.Equal(t, c.want, redact.Echoes([]string{c.secret}, public)(c.text), c.secret)
	}
}
