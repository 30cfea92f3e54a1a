package upgrade

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

const queue = "SQSQueue"

// site is a restored recording with today's operator running on it.
type site struct {
	recorded *recording.Recording
	// objects has the recorded objects that have a stack, as they were recorded.
	objects []*v1alpha1.Resource
	// observers has those with spec.observe, and theirs the resources that are in no stack at the start.
	observers []*v1alpha1.Resource
	theirs    []cfntest.Resource
	env       *harness.Env
	cloud     *recording.Replayed
}

// upgrade restores a recording in a cluster and a simulator of its own, and starts today's operator with --kinds.
// It adds the kinds of recording.Observed, some of which are not default ones.
func upgrade(t *testing.T, recorded *recording.Recording, kinds string) *site {
	cloud, err := recorded.AWS.Replay(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cloud.Stop()) })
	s := &site{recorded: recorded, env: harness.NewCluster(t), cloud: cloud}
	require.NoError(t, recorded.Kubernetes.Restore(t.Context(), s.env.Cluster))

	for _, object := range recorded.Kubernetes.Objects {
		if _, hasStack, _ := unstructured.NestedMap(object.Object, "status", "stack"); hasStack {
			s.objects = append(s.objects, asResource(t, object))
		}
		if _, observes, _ := unstructured.NestedMap(object.Object, "spec", "observe"); observes {
			s.observers = append(s.observers, asResource(t, object))
		}
		if _, inCatalog := catalog.Find(object.GetKind()); inCatalog && object.GetNamespace() == recording.Observed {
			kinds += "," + object.GetKind()
		}
	}
	s.plantDecoys(t)
	s.theirs = s.stackless()
	s.env.Cloud = cloud.Cloud
	s.env.StartOperator(harness.OperatorOptions{Kinds: kinds})
	return s
}

// plantDecoys makes a twin of each resource with tags. A build that lost a match would then find two.
func (s *site) plantDecoys(t *testing.T) {
	for _, resource := range s.recorded.AWS.Existing {
		if resource.Properties["Tags"] != nil {
			_, err := s.cloud.Sim.AddResource(cfntest.Place{}, resource.Type, resource.Properties)
			require.NoError(t, err)
		}
	}
}

func (s *site) stackless() []cfntest.Resource {
	return slices.DeleteFunc(s.cloud.Sim.Resources(""), func(resource cfntest.Resource) bool { return resource.Stack != "" })
}

func asResource(t *testing.T, object *unstructured.Unstructured) *v1alpha1.Resource {
	data, err := object.MarshalJSON()
	require.NoError(t, err)
	resource := &v1alpha1.Resource{}
	require.NoError(t, json.Unmarshal(data, resource))
	return resource
}

// in returns a test's view of one namespace.
func (s *site) in(t *testing.T, namespace string) *harness.Env {
	return s.env.For(t).In(namespace)
}

func keyOf(object *v1alpha1.Resource) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{Namespace: object.Namespace, Kind: object.Kind, Name: object.Name}
}

// where returns the recorded objects that pass a test.
func (s *site) where(keep func(*v1alpha1.Resource) bool) []*v1alpha1.Resource {
	return slices.DeleteFunc(slices.Clone(s.objects), func(object *v1alpha1.Resource) bool { return !keep(object) })
}

// object returns a recorded object.
func (s *site) object(t *testing.T, namespace, name string) *v1alpha1.Resource {
	found := s.where(func(object *v1alpha1.Resource) bool { return object.Namespace == namespace && object.Name == name })
	require.Len(t, found, 1, "recorded objects named %s/%s", namespace, name)
	return found[0]
}

// stack describes an object's stack as it is now. A deleted stack is the zero value.
func (s *site) stack(object *v1alpha1.Resource) recording.Stack {
	return recording.Stacks(s.cloud.Sim)[object.Status.Stack.Name]
}

// property returns a property of the live resource of an object that has only one.
func (s *site) property(t *testing.T, object *v1alpha1.Resource, name string) string {
	for _, resource := range s.cloud.Sim.Resources("") {
		if resource.Stack == object.Status.Stack.Name {
			return fmt.Sprint(resource.Properties[name])
		}
	}
	require.Fail(t, "no resource", "the stack of %s is empty", keyOf(object))
	return ""
}

// pass makes the operator look at some objects, and waits until it has acted on what it saw: it has written to the stack,
// or has stalled, or follows an operation, or has ended the drift check that it starts only once it finds nothing to do.
func (s *site) pass(t *testing.T, objects ...*v1alpha1.Resource) {
	token := rand.Text()
	written := map[*v1alpha1.Resource]int{}
	for _, object := range objects {
		written[object] = len(s.env.WritesTo(object))
		patch := fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationReconcileAt, token)
		s.in(t, object.Namespace).Patch(object.Kind, object.Name, patch)
	}
	for _, object := range objects {
		s.in(t, object.Namespace).Wait(object.Kind, object.Name, "looked at", func(now *v1alpha1.Resource) bool {
			status := now.Status
			switch {
			case status.LastHandledReconcileAt != token:
				return false
			case len(s.env.WritesTo(object)) > written[object]:
				return true
			case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
				return true
			case status.Operation != nil:
				return s.stack(object).InProgress()
			default:
				return harness.Reason(now) == v1alpha1.ReasonAvailable && status.Drift != nil && !status.Drift.Requested
			}
		})
	}
}
