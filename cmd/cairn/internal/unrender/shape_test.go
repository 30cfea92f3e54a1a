package unrender

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/catalog"
)

// A stack holds the value of a reference as text.
func TestTextBecomesTheNumberThatItsFieldTakes(t *testing.T) {
	for _, c := range []struct {
		kind catalog.ShapeKind
		text string
		want any
	}{
		{catalog.Boolean, "$(ConfigMap/a/b)", nil},
		{catalog.Number, "12.5", json.Number("12.5")},
		{catalog.Number, "$(Secret/a/b)", "$(Secret/a/b)"},
		{catalog.Integer, "12.5", nil},
		{catalog.String, "true", "true"},
	} {
		got, whole := shaped(&catalog.Shape{Kind: c.kind}, c.text)
		assert.Equal(t, c.want, got, c.text)
		assert.Equal(t, c.want != nil, whole, c.text)
	}
}
