package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestNothingIsHashedForAnObjectThatIsRefused(t *testing.T) {
	bind := func(references, value string) (hashed int, err error) {
		rendered, err := templates.Render(fixture.Given(t, "SQSQueue", "overrides: {X: '"+references+"'}").Offline().Input)
		require.NoError(t, err)
		seal := func(string) string { hashed++; return strings.Repeat("a", 32) }
		_, err = rendered.Bind(templates.Values{Place: fixture.Place, Lookup: func(templates.Need) string { return value }, Seal: seal})
		return hashed, err
	}
	hashed, err := bind(numbered("$(Secret/a/k%d)", 95), "v")
	require.NoError(t, err)
	assert.Equal(t, 95, hashed)

	for _, c := range []struct{ references, value, want string }{
		{"$(Secret/a/b)", strings.Repeat("v", 4097), "4,096 bytes"},
		{numbered("$(Secret/a/k%d)", 90) + numbered("$(ConfigMap/a/k%d)", 90), "é", "too many references to Secrets"},
		{strings.Repeat("$(Secret/a/b)", 2000), strings.Repeat("v", 4096), "limit of 4 MiB"},
	} {
		hashed, err := bind(c.references, c.value)
		require.ErrorContains(t, err, c.want)
		assert.Zero(t, hashed, c.want)
	}
}
