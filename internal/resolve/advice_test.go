package resolve_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

const injection = "a}, spec: {allow: {stacks: true}}} #"

func TestTheAdvisedAccountHasTheNameThatWasAskedFor(t *testing.T) {
	for _, name := range []string{"team", "123456789012", "no", "1e3"} {
		r := resolved(t, resolvetest.New(), object(t, "SQSQueue", "q", "account: "+strconv.Quote(name)))
		_, manifest, found := strings.Cut(r.Obstacles.Summary().Message, "can apply ")
		require.True(t, found)
		var account struct{ Metadata map[string]any }
		require.NoError(t, yaml.Unmarshal([]byte(manifest), &account))
		assert.Equal(t, name, account.Metadata["name"])
	}
}

func TestTextThatIsNoNameStaysOutOfAdvice(t *testing.T) {
	quoted := strconv.Quote(injection)
	check := func(world *resolvetest.World, spec, reason string) {
		r := resolved(t, world, object(t, "SQSQueue", "q", spec))
		requireObstacle(t, r, reason, quoted)
		assert.NotRegexp(t, "can apply|can add|`", r.Obstacles.Summary().Message)
	}
	for _, spec := range []string{
		"account: " + quoted,
		"dependsOn: [{kind: " + quoted + ", name: a}]",
		"dependsOn: [{kind: SQSQueue, name: " + quoted + "}]",
		"dependsOn: [{kind: SQSQueue, name: a, namespace: " + quoted + "}]",
	} {
		check(resolvetest.New(), spec, v1alpha1.ReasonInvalidSpec)
	}
	world := resolvetest.New()
	world.Namespaces[home] = &metav1.ObjectMeta{Name: home, Annotations: map[string]string{v1alpha1.AnnotationAccount: injection}}
	check(world, "", v1alpha1.ReasonWaitingForAccount)
}
