package upgrade

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// difference is one thing that a takeover should have left as it was.
type difference struct {
	// subject is an object, a target, or a stack that no recorded object has.
	subject, aspect string
	before, after   any
}

func (d difference) String() string {
	return fmt.Sprintf("%s: %s was %+v, and is %+v", d.subject, d.aspect, d.before, d.after)
}

type differences []difference

func (d *differences) compare(subject, aspect string, before, after any) {
	if !reflect.DeepEqual(before, after) {
		*d = append(*d, difference{subject, aspect, before, after})
	}
}

// compareKeys allows for keys that a release adds.
func (d *differences) compareKeys(subject, aspect string, before, after map[string]string) {
	for key, value := range before {
		d.compare(subject, aspect+" "+key, value, after[key])
	}
}

// takeoverDifferences has the operator look at every object that had no operation, and lists what it has changed.
func (s *site) takeoverDifferences(t *testing.T) differences {
	settled := s.where(func(object *v1alpha1.Resource) bool { return object.Status.Operation == nil })
	require.NotEmpty(t, settled)
	s.pass(t, settled...)

	var found differences
	for _, object := range settled {
		found = append(found, s.objectDifferences(t, object)...)
	}
	for _, object := range s.observers {
		found = append(found, s.observerDifferences(t, object)...)
	}
	for _, object := range s.recorded.Kubernetes.Objects {
		if object.GetAPIVersion() == "v1" && slices.Contains(recording.TargetKinds, object.GetKind()) {
			found = append(found, s.targetDifferences(t, object)...)
		}
	}
	for _, call := range s.cloud.Sim.Calls() {
		owns := func(object *v1alpha1.Resource) bool { return object.Status.Stack.Name == call.Stack }
		if call.Write && !slices.ContainsFunc(s.objects, owns) {
			found.compare(call.Stack, "writes", "none", call.Action)
		}
	}
	return found
}

func (s *site) objectDifferences(t *testing.T, before *v1alpha1.Resource) (found differences) {
	subject := keyOf(before).String()
	after := s.in(t, before.Namespace).Get(before.Kind, before.Name)
	found.compare(subject, "writes", []string(nil), s.env.WritesTo(before))
	found.compare(subject, "stack", s.recorded.AWS.Stacks[before.Status.Stack.Name], s.stack(before))
	found.compare(subject, "stack ID", before.Status.Stack.ID, after.Status.Stack.ID)
	found.compare(subject, "reason", harness.Reason(before), harness.Reason(after))
	found.compare(subject, "plan", planID(before), planID(after))
	found.compare(subject, "generation", before.Generation, after.Generation)
	found.compare(subject, "finalizers", before.Finalizers, after.Finalizers)
	found.compareKeys(subject, "annotation", before.Annotations, after.Annotations)
	found.compareKeys(subject, "output", before.Status.Outputs, after.Status.Outputs)
	return found
}

func (s *site) observerDifferences(t *testing.T, before *v1alpha1.Resource) (found differences) {
	subject, token, e := keyOf(before).String(), rand.Text(), s.in(t, before.Namespace)
	e.Patch(before.Kind, before.Name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationReconcileAt, token))
	e.Wait(before.Kind, before.Name, "read again", func(now *v1alpha1.Resource) bool { return now.Status.LastHandledReconcileAt == token })
	after := e.Get(before.Kind, before.Name)
	found.compare(subject, "match", before.Status.Observed, after.Status.Observed)
	found.compare(subject, "reason", harness.Reason(before), harness.Reason(after))
	found.compare(subject, "finalizers", before.Finalizers, after.Finalizers)
	found.compareKeys(subject, "output", before.Status.Outputs, after.Status.Outputs)
	return found
}

func planID(object *v1alpha1.Resource) string {
	if object.Status.Plan == nil {
		return ""
	}
	return object.Status.Plan.ID
}

func (s *site) targetDifferences(t *testing.T, before *unstructured.Unstructured) (found differences) {
	subject := before.GetNamespace() + "/" + before.GetKind() + "/" + before.GetName()
	after := harness.Object(before.GetNamespace(), before.GetKind(), before.GetName())
	require.NoError(t, client.IgnoreNotFound(s.env.User.Client.Get(t.Context(), client.ObjectKeyFromObject(after), after)))
	data := func(target *unstructured.Unstructured) map[string]string {
		values, _, err := unstructured.NestedStringMap(target.Object, "data")
		require.NoError(t, err)
		return values
	}
	found.compare(subject, "UID", before.GetUID(), after.GetUID())
	owners := before.GetOwnerReferences()
	if before.GetKind() == "ServiceAccount" && len(owners) > 0 {
		// An annotation takes the place of the reference, which the garbage collector would follow after a takeover too.
		found.compare(subject, "mark", "true", after.GetAnnotations()["cairn.dev/created"])
		owners = nil
	}
	found.compare(subject, "owners", owners, after.GetOwnerReferences())
	found.compare(subject, "spec", before.Object["spec"], after.Object["spec"])
	found.compareKeys(subject, "label", before.GetLabels(), after.GetLabels())
	found.compareKeys(subject, "annotation", before.GetAnnotations(), after.GetAnnotations())
	found.compareKeys(subject, "key", data(before), data(after))
	return found
}

func (s *site) testCRDsAreTodays(t *testing.T) {
	todays := append(crd.Core(), crd.Leftover())
	for _, definition := range s.recorded.Kubernetes.CRDs {
		if awsType, inCatalog := catalog.ByKind(definition.Spec.Names.Kind); inCatalog {
			todays = append(todays, crd.ForType(awsType))
		}
	}
	for _, want := range todays {
		var live apiextensionsv1.CustomResourceDefinition
		require.NoError(t, s.env.User.Client.Get(t.Context(), client.ObjectKeyFromObject(want), &live))
		assert.Equal(t, want.Annotations[crd.AnnotationSchemaHash], live.Annotations[crd.AnnotationSchemaHash], want.Name)
	}
}

func (s *site) testSettledIsUntouched(t *testing.T) {
	for _, found := range s.takeoverDifferences(t) {
		t.Error(found)
	}
}
