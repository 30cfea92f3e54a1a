package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

func TestAPlannedARNIsNoDependency(t *testing.T) {
	world := resolvetest.New()
	world.Put(object(t, "SNSTopic", "named", "properties: {topicName: named}"))
	unnamed := world.Put(object(t, "SNSTopic", "unnamed", ""))
	for spec, want := range map[string][]resolve.ID{
		"allowFrom: [{kind: SNSTopic, name: named}]":                 nil,
		"allowFrom: [{kind: SNSTopic, name: absent}]":                nil,
		"allowFrom: [{kind: SNSTopic, name: unnamed}]":               {resolve.IDOf(unnamed)},
		"properties: {kmsMasterKeyId: $(SNSTopic/named/plannedArn)}": nil,
		"dependsOn: [{kind: SNSTopic, name: unnamed}]":               {resolve.IDOf(unnamed)},
	} {
		queue := object(t, "SQSQueue", "q", spec)
		assert.Equal(t, want, resolved(t, world, queue).Dependencies, spec)
		alone, err := resolve.Dependencies(world, queue, resolvetest.Cluster)
		require.NoError(t, err)
		assert.Equal(t, want, alone, spec)
	}
}

func TestACycleStopsOnlyAnObjectWithANewDependency(t *testing.T) {
	world := resolvetest.New()
	a, b := world.Put(parameter(t, "a", "$(SSMParameter/b/id)")), world.Put(parameter(t, "b", "$(SSMParameter/a/id)"))
	r := resolved(t, world, a)
	requireObstacle(t, r, v1alpha1.ReasonReferenceCycle, "spec.properties.value: these objects wait for each other")
	assert.Equal(t, []resolve.ID{resolve.IDOf(a), resolve.IDOf(b), resolve.IDOf(a)}, r.Obstacles[0].Cycle)

	deployed(a, b)
	deployed(b)
	assert.Empty(t, resolved(t, world, a).Obstacles)
	requireObstacle(t, resolved(t, world, b), v1alpha1.ReasonReferenceCycle, "SSMParameter/b -> SSMParameter/a -> SSMParameter/b")
}

func TestAPreviewerFindsTheObstaclesThatResolveDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cycles := 0
	for range 30 {
		const size = 6
		world := resolvetest.New()
		for i := range size {
			var text strings.Builder
			for range random.IntN(3) {
				fmt.Fprintf(&text, "$(SSMParameter/p%d/id)", random.IntN(size+1))
			}
			world.Put(parameter(t, fmt.Sprint("p", i), "text"+text.String()))
		}
		previewer := resolve.NewPreviewer(world, resolvetest.Cluster)
		for _, o := range world.Objects("SSMParameter", home) {
			want := resolved(t, world, o).Obstacles
			got, err := previewer.Resolve(o)
			require.NoError(t, err)
			require.Equal(t, want, got.Obstacles)
			cycles += len(want.Refusals())
		}
	}
	assert.Positive(t, cycles)
}
