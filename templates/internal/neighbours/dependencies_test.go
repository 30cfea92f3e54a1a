package neighbours_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestSharedWithMatchesWholeNamesAndPatterns(t *testing.T) {
	object := fixture.Given(t, "KMSKey", "sharedWith: [web, pr-*]").Object
	for namespace, shared := range map[string]bool{"shop": true, "web": true, "pr-12": true, "web-2": false, "xpr-1": false} {
		assert.Equal(t, shared, templates.SharedWith(object, namespace), namespace)
	}
}

func TestDependenciesLeaveOutPlannedARNsAndPublishedValues(t *testing.T) {
	rendered, err := templates.Render(fixture.Given(t, "SQSQueue", `
dependsOn: [{kind: KMSKey, name: a}]
properties: {redrivePolicy: [$(KMSKey/a/arn), $(platform/KMSKey/a/id), $(S3Bucket/b/plannedArn), $(ConfigMap/c/d)]}
outputs: {configMap: {data: {X: $(SNSTopic/t/arn)}}}`).Input)
	require.NoError(t, err)
	assert.Equal(t, []v1alpha1.ObjectReference{{Kind: "KMSKey", Name: "a", Namespace: "shop"},
		{Kind: "KMSKey", Name: "a", Namespace: "platform"}},
		rendered.Dependencies(func(templates.Need) bool { return false }))
}

func TestACycleShowsItsShortestPath(t *testing.T) {
	node := func(name rune) v1alpha1.ObjectReference {
		return v1alpha1.ObjectReference{Kind: "Q", Name: string(name),
			Namespace: map[bool]string{true: "other", false: "shop"}[name == 'y']}
	}
	edges := map[string]string{"a": "bc", "b": "c", "c": "d", "d": "a", "e": "a", "s": "s", "w": "x", "x": "y", "y": "w"}
	cycle := func(start rune) []v1alpha1.ObjectReference {
		return templates.FindCycle(node(start), func(from v1alpha1.ObjectReference) (next []v1alpha1.ObjectReference) {
			for _, name := range edges[from.Name] {
				next = append(next, node(name))
			}
			return next
		})
	}
	assert.Regexp(t, `Q/a -> Q/c -> Q/d -> Q/a\. .*\$\(Q/c/plannedArn\)`, templates.CycleMessage(cycle('a')))
	assert.Contains(t, templates.CycleMessage(cycle('s')), "Q/s -> Q/s")
	assert.Contains(t, templates.CycleMessage(cycle('w')), "Q/w -> Q/x -> an object in other -> Q/w")
	assert.Nil(t, cycle('e'))
}
