package publish

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

const roleAnnotation = "eks.amazonaws.com/role-arn"

var role = &v1alpha1.Resource{
	TypeMeta:   metav1.TypeMeta{APIVersion: "iam.cairn.dev/v1alpha1", Kind: "IAMRole"},
	ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "worker", UID: "role"},
}

// bindingTo asks for the ServiceAccount app, in a namespace whose only other objects are named rival.
func bindingTo(arn string) Binding {
	return Binding{
		ServiceAccount: templates.ServiceAccount{Name: "app", RoleAnnotation: roleAnnotation}, RoleARN: arn,
		Exists: func(kind, name string) bool { return (kind == role.Kind || kind == "Service") && name == "rival" },
	}
}

func (s *scene) bind(role *v1alpha1.Resource, binding Binding) error {
	_, err := s.Bind(s.t.Context(), role, binding)
	return err
}

func (s *scene) putServiceAccount(annotations map[string]string) {
	metadata := metav1.ObjectMeta{Namespace: "shop", Name: "app", Annotations: annotations}
	s.server.Put(ServiceAccounts, &corev1.ServiceAccount{ObjectMeta: metadata})
}

func (s *scene) serviceAccount() *corev1.ServiceAccount {
	account := &corev1.ServiceAccount{}
	if !s.server.Get(keyOf(ServiceAccounts, "app"), account) {
		return nil
	}
	return account
}

func TestAServiceAccountThatCairnMadeGoesWithItsRole(t *testing.T) {
	s := newScene(t)
	require.NoError(t, s.bind(role, bindingTo("arn")))
	assert.Equal(t, "arn", s.serviceAccount().Annotations[roleAnnotation])
	assert.Empty(t, s.serviceAccount().OwnerReferences, "the garbage collector would not ask who has it now")

	for range 2 {
		require.NoError(t, s.Unbind(t.Context(), role, "app"))
		assert.Nil(t, s.serviceAccount())
	}
}

func TestTheDefaultServiceAccountOutlivesItsRole(t *testing.T) {
	s, binding := newScene(t), bindingTo("arn")
	binding.Name = "default"
	require.NoError(t, s.bind(role, binding))
	require.NoError(t, s.Unbind(t.Context(), role, "default"))
	left := &corev1.ServiceAccount{}
	require.True(t, s.server.Get(keyOf(ServiceAccounts, "default"), left))
	assert.Empty(t, left.OwnerReferences)
	assert.Empty(t, left.Annotations)
}

func TestAChartsServiceAccountGetsOnlyAnnotationsAndIsGivenBack(t *testing.T) {
	s := newScene(t)
	charts := map[string]string{"meta.helm.sh/release-name": "shop"}
	s.putServiceAccount(charts)
	binding := bindingTo("arn")
	binding.Annotations = map[string]string{"audience": "sts"}
	require.NoError(t, s.bind(role, binding))
	assert.Equal(t, "sts", s.serviceAccount().Annotations["audience"])
	assert.Empty(t, s.serviceAccount().OwnerReferences)

	require.NoError(t, s.bind(role, bindingTo("arn")))
	want := map[string]string{roleAnnotation: "arn", annotationWritten: roleAnnotation, v1alpha1.AnnotationOwner: "IAMRole/worker"}
	maps.Copy(want, charts)
	assert.Equal(t, want, s.serviceAccount().Annotations)

	require.NoError(t, s.Unbind(t.Context(), role, "app"))
	assert.Equal(t, charts, s.serviceAccount().Annotations)
}

func TestPodsAreNeverMovedFromARoleThatStillExists(t *testing.T) {
	for name, c := range map[string]struct {
		annotations map[string]string
		refusal     string
	}{
		"another object's":   {map[string]string{v1alpha1.AnnotationOwner: "IAMRole/rival"}, "already belongs to IAMRole/rival"},
		"an instance's":      {map[string]string{v1alpha1.AnnotationOwner: "Service/rival"}, "needs another ServiceAccount"},
		"annotated by hand":  {map[string]string{roleAnnotation: "other"}, "already names another role"},
		"a deleted object's": {map[string]string{v1alpha1.AnnotationOwner: "IAMRole/gone", roleAnnotation: "other"}, ""},
		"naming this role":   {map[string]string{roleAnnotation: "arn"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.putServiceAccount(c.annotations)
			require.NoError(t, s.Unbind(t.Context(), role, "app"))
			assert.Empty(t, s.server.Writes(), "it let go of what it never had")

			err := s.bind(role, bindingTo("arn"))
			if c.refusal == "" {
				require.NoError(t, err)
				assert.Equal(t, "arn", s.serviceAccount().Annotations[roleAnnotation])
				return
			}
			assert.True(t, isConflict(err), err)
			assert.ErrorContains(t, err, c.refusal)
			assert.Empty(t, s.server.Writes())
		})
	}
}

func TestAServiceAccountThatIsNotCairnsToCreateIsAwaitedAndNeverDeleted(t *testing.T) {
	s, binding := newScene(t), bindingTo("arn")
	binding.NeverCreate = true
	bound, err := s.Bind(t.Context(), role, binding)
	require.NoError(t, err)
	assert.Equal(t, Awaited, bound)
	assert.Empty(t, s.server.Writes())

	require.NoError(t, s.bind(role, bindingTo("arn")))
	require.NoError(t, s.bind(role, binding))
	require.NoError(t, s.Unbind(t.Context(), role, "app"))
	assert.NotNil(t, s.serviceAccount())
}

func TestAnEarlierReleasesServiceAccountLosesItsOwnerReferenceAndStillGoesWithItsRole(t *testing.T) {
	s := newScene(t)
	s.server.Put(ServiceAccounts, earlierServiceAccount())
	bound, err := s.Bind(t.Context(), role, bindingTo("arn"))
	require.NoError(t, err)
	assert.Equal(t, InTime, bound)
	assert.Empty(t, s.serviceAccount().OwnerReferences)
	require.NoError(t, s.Unbind(t.Context(), role, "app"))
	assert.Nil(t, s.serviceAccount())
}

func earlierServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: "app", Annotations: bindingTo("arn").annotations(role),
		OwnerReferences: []metav1.OwnerReference{ownerReference(role)},
	}}
}

func TestWhenARoleComesTooLateForPods(t *testing.T) {
	irsa, association, broker := bindingTo("arn"), bindingTo("arn"), bindingTo("arn")
	association.RoleAnnotation = ""
	broker.RoleAnnotation, broker.Brokered = "", true
	bound := map[string]string{v1alpha1.AnnotationOwner: ownerName(role)}
	for name, c := range map[string]struct {
		binding     Binding
		annotations map[string]string
		inStatus    string
		late        bool
	}{
		"IRSA, not annotated":             {irsa, nil, "", true},
		"IRSA, awaited and not annotated": {irsa, nil, "app", true},
		"IRSA, annotated by the chart":    {irsa, map[string]string{roleAnnotation: "arn"}, "", false},
		"IRSA, a replaced role":           {irsa, bindingTo("old").annotations(role), "app", true},
		"Pod Identity, there first":       {association, nil, "", true},
		"Pod Identity, awaited":           {association, nil, "app", false},
		"Pod Identity, moved or restored": {association, bound, "", false},
		"a broker":                        {broker, nil, "", false},
	} {
		asking := role.DeepCopy()
		asking.Status.ServiceAccount = c.inStatus
		live := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Annotations: c.annotations}}
		assert.Equal(t, c.late, c.binding.comesLate(live, asking), name)
	}
}
