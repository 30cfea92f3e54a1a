package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates/reference"
)

// fullWorld has every ConfigMap and Secret, each with a small key and a megabyte beside it.
type fullWorld struct {
	*resolvetest.World
	reads int
}

var megabyte = strings.Repeat("x", 1<<20)

func (w *fullWorld) Data(reference.Source, string, string) (map[string]string, error) {
	w.reads++
	return map[string]string{"small": "v", "large": megabyte}, nil
}

func referring(t *testing.T, format string, count int) *v1alpha1.Resource {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return object(t, "SQSQueue", "q", "overrides: {X: '"+text.String()+"'}")
}

func TestCountsAreRefusedBeforeAnythingIsRead(t *testing.T) {
	for words, o := range map[string]*v1alpha1.Resource{
		"room for 95":             referring(t, "$(Secret/s%d/small)", 100),
		"301 different referents": referring(t, "$(ConfigMap/c%d/small)", 301),
		"10,000 references":       referring(t, "$(ConfigMap/c/small)%d", 10_001),
	} {
		world := &fullWorld{World: resolvetest.New()}
		requireObstacle(t, resolved(t, world, o), v1alpha1.ReasonInvalidSpec, words)
		assert.Zero(t, world.reads, words)
	}
}

func TestReadingStopsAtTheLimit(t *testing.T) {
	world := &fullWorld{World: resolvetest.New()}
	assert.Empty(t, resolved(t, world, referring(t, "$(ConfigMap/c%d/small)", 7)).Obstacles)
	world.reads = 0
	requireObstacle(t, resolved(t, world, referring(t, "$(ConfigMap/c%d/small)", 100)), v1alpha1.ReasonInvalidSpec, "limit of 8 MiB")
	assert.Equal(t, 8, world.reads)
}
