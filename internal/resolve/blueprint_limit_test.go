package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

func TestRevisionsPastTheLimitAreNotOpened(t *testing.T) {
	blueprint, parsed := &v1alpha1.Blueprint{}, map[string]*templates.Blueprint{}
	for i := range limits.Revisions + 1 {
		id := fmt.Sprint(i)
		parsed[id] = &templates.Blueprint{}
		blueprint.Status.Revisions = append(blueprint.Status.Revisions, v1alpha1.BlueprintRevision{ID: id})
		read, err := resolve.ReadBlueprint(blueprint, parsed)
		require.Len(t, read.Revisions, min(i+1, limits.Revisions))
		if i < limits.Revisions {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "past the limit of 16")
		}
	}
}
