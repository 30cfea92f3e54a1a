package publish

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func annotatedWith(key string) func(*metav1.ObjectMeta) {
	return func(m *metav1.ObjectMeta) { m.Annotations[key] = "shop" }
}

func managedBy(operation metav1.ManagedFieldsOperationType) func(*metav1.ObjectMeta) {
	return func(m *metav1.ObjectMeta) {
		m.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "someone", Operation: operation}}
	}
}

func TestAServiceAccountThatIsTakenOverOutlivesItsRole(t *testing.T) {
	controlled := func(m *metav1.ObjectMeta) {
		m.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "App", Name: "a", UID: "a", Controller: new(true)}}
		m.Annotations[annotationCreated] = "true"
	}
	for name, c := range map[string]struct {
		change func(*metav1.ObjectMeta)
		stays  bool
	}{
		"Helm":               {annotatedWith("meta.helm.sh/release-name"), true},
		"kubectl apply":      {annotatedWith("kubectl.kubernetes.io/last-applied-configuration"), true},
		"Argo CD":            {annotatedWith("argocd.argoproj.io/tracking-id"), true},
		"a server-side tool": {managedBy(metav1.ManagedFieldsOperationApply), true},
		"another controller": {controlled, true},
		"a note":             {annotatedWith("note"), false},
		"an edit":            {managedBy(metav1.ManagedFieldsOperationUpdate), false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			require.NoError(t, s.bind(role, bindingTo("arn")))
			for _, account := range []*corev1.ServiceAccount{s.serviceAccount(), earlierServiceAccount()} {
				c.change(&account.ObjectMeta)
				s.server.Put(ServiceAccounts, account)
				require.NoError(t, s.Unbind(t.Context(), role, "app"))
				left := s.serviceAccount()
				require.Equal(t, c.stays, left != nil)
				if c.stays {
					assert.False(t, metav1.IsControlledBy(left, role))
					assert.NotContains(t, left.Annotations, annotationCreated)
					assert.NotContains(t, left.Annotations, roleAnnotation)
				}
			}
		})
	}
}

func TestATargetThatIsTakenOverLosesItsOwnerAndStays(t *testing.T) {
	s, target := newScene(t), targetOf(ConfigMaps, "app")
	write := func() { require.NoError(t, s.Write(t.Context(), queue, target, hostContent("db"), func() {})) }
	write()
	s.follow()
	taken := s.configMap("app")
	annotatedWith("meta.helm.sh/release-name")(&taken.ObjectMeta)
	s.server.Put(ConfigMaps, taken)
	s.awaitRepair()
	write()
	assert.Empty(t, s.configMap("app").OwnerReferences)

	rewritten := s.configMap("app").ResourceVersion
	write()
	assert.Equal(t, rewritten, s.configMap("app").ResourceVersion)

	require.NoError(t, s.Prune(t.Context(), queue, nil))
	assert.Equal(t, "db", s.configMap("app").Data[KeyHost])
	assert.NotContains(t, s.configMap("app").Labels, v1alpha1.LabelPublished)
}

func TestAnAnnotationFromTheSpecIsNoTakeover(t *testing.T) {
	_, object := written(ConfigMaps, "shop", Content{Annotations: map[string]string{"meta.helm.sh/release-name": "shop"}})
	assert.False(t, takenOver(object))
}
