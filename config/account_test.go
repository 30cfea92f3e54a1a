package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheChartPassesAllowedKindsToItsAccount(t *testing.T) {
	for list, want := range map[string]string{`["sqs/*"]`: "kinds:\n    - sqs/*\n", `[]`: "kinds: []\n"} {
		out, err := run(t, "helm", "template", "cairn", "chart", requiredValues, "--show-only=templates/account.yaml",
			"--set-json=account.spec.allow.kinds="+list)
		require.NoError(t, err, out)
		assert.Contains(t, out, want)
	}
}
