package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/internal/stored"
)

const home = "shop"

// object builds one in the namespace shop. The spec is YAML in flow style, without its braces.
func object(t *testing.T, kind, name, spec string) *v1alpha1.Resource {
	t.Helper()
	group := v1alpha1.BlueprintGroup
	if entry, found := catalog.Find(kind); found {
		group = entry.Group
	} else if kind == v1alpha1.KindStack {
		group = v1alpha1.Group
	}
	o := &v1alpha1.Resource{}
	text := fmt.Sprintf("{apiVersion: %s/v1alpha1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}",
		group, kind, home, name, spec)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), o))
	return o
}

// parameter is an object that holds any text.
func parameter(t *testing.T, name, value string) *v1alpha1.Resource {
	t.Helper()
	return object(t, "SSMParameter", name, fmt.Sprintf("properties: {type: String, value: %q}", value))
}

// deployed gives an object the status of a Ready one, whose stack depends on others.
func deployed(o *v1alpha1.Resource, uses ...*v1alpha1.Resource) *v1alpha1.Resource {
	name := stored.StackName(resolvetest.Cluster, o.Namespace, o.Kind, o.Name)
	stack := &v1alpha1.StackStatus{
		ID: "arn:aws:cloudformation:eu-west-1:123456789012:stack/" + name, Name: name,
		Account: v1alpha1.DefaultAccount, AccountID: resolvetest.AccountID, Region: resolvetest.Region,
	}
	for _, used := range uses {
		stack.References = append(stack.References, resolve.IDOf(used))
	}
	o.Status = v1alpha1.ResourceStatus{
		Stack:      stack,
		Outputs:    map[string]string{"id": "id-" + o.Name, "arn": "arn-" + o.Name},
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonAvailable}},
	}
	return o
}

func request(o *v1alpha1.Resource) resolve.Request {
	seal := func(stack, secret string) string { return stored.Digest(stack, secret) }
	return resolve.Request{Object: o, Cluster: resolvetest.Cluster, Seal: seal}
}

func resolved(t *testing.T, world resolve.World, o *v1alpha1.Resource) *resolve.Resolution {
	t.Helper()
	resolution, err := resolve.Resolve(world, request(o))
	require.NoError(t, err)
	return resolution
}

// requireObstacle checks what the object's status would say.
func requireObstacle(t *testing.T, r *resolve.Resolution, reason, words string) {
	t.Helper()
	summary := r.Obstacles.Summary()
	require.NotNil(t, summary, "no obstacle")
	require.Equal(t, reason, summary.Reason, summary.Message)
	require.Contains(t, summary.Message, words)
}

// onlyValue returns the value of an object's one reference.
func onlyValue(t *testing.T, r *resolve.Resolution) resolve.Value {
	t.Helper()
	require.Len(t, r.Values, 1)
	var only resolve.Value
	for _, only = range r.Values {
		break
	}
	return only
}

func requireValue(t *testing.T, r *resolve.Resolution, want string) {
	t.Helper()
	require.Empty(t, r.Obstacles)
	require.NotNil(t, r.Deployment)
	require.Equal(t, want, onlyValue(t, r).Text)
}
