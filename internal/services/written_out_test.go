package services

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/catalog"
)

func TestTheBooleansThatDecideATemplatesOutputsAreWrittenOut(t *testing.T) {
	for _, kind := range Kinds(func(*Type) bool { return true }) {
		own := OfKind(kind)
		awsType, _ := catalog.ByKind(kind)
		outputs := func(name string, value any) (present []bool) {
			never := func(any) bool { return false }
			c := Config{Properties: Properties{"Engine": "redis", name: value}, IsSecret: never, IsOwnRegion: never}
			for _, o := range own.Outputs {
				present = append(present, o.When == nil || o.When(c))
			}
			for _, attribute := range awsType.Attributes {
				when := own.Secrets.Sensitive[attribute.Name]
				present = append(present, when == nil || when(c))
			}
			return present
		}
		var deciding []string
		for _, field := range awsType.Properties.Fields {
			if field.Shape.Kind != catalog.Boolean {
				continue
			}
			referred := outputs(field.Name, struct{}{})
			if !slices.Equal(referred, outputs(field.Name, true)) || !slices.Equal(referred, outputs(field.Name, false)) {
				deciding = append(deciding, field.Name)
			}
		}
		assert.ElementsMatch(t, deciding, own.WrittenOut, kind)
	}
}
