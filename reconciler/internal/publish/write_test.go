package publish

import (
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/kubetest"
)

// scene is a publisher and an API server. The publisher sees others' edits only after follow.
type scene struct {
	*Publisher
	t      *testing.T
	server *kubetest.Server
	// toRepair gets each owner that is woken.
	toRepair chan resolve.ID
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, server: kubetest.Start(t), toRepair: make(chan resolve.ID, 99)}
	core, err := coreclient.NewForConfigAndClient(s.server.Config, s.server.Client)
	require.NoError(t, err)
	s.Publisher = NewPublisher(core, []string{""}, func(_, owner resolve.ID) {
		if owner != (resolve.ID{}) {
			s.toRepair <- owner
		}
	})
	return s
}

func (s *scene) follow() {
	var listed sync.WaitGroup
	s.Follow(s.t.Context(), &listed)
	listed.Wait()
}

func (s *scene) awaitRepair() {
	s.t.Helper()
	select {
	case owner := <-s.toRepair:
		assert.Equal(s.t, resolve.IDOf(queue), owner)
	case <-time.After(time.Minute):
		s.t.Fatal("the owner was not woken")
	}
}

func targetOf(resource, name string) resolve.ID {
	return resolve.ID{Kind: resource, Namespace: "shop", Name: name}
}

func keyOf(resource, name string) kubetest.Key {
	return kubetest.Key{Resource: resource, Namespace: "shop", Name: name}
}

func hostContent(host string) Content {
	return Content{Data: map[string]string{KeyHost: host, KeyPort: "5432"}}
}

// write makes the target app, of any of the four resources, hold a value.
func (s *scene) write(resource, value string) error {
	if resource == ServiceAccounts {
		return s.bind(role, bindingTo(value))
	}
	return s.Write(s.t.Context(), queue, targetOf(resource, "app"), hostContent(value), func() {})
}

func (s *scene) configMap(name string) *corev1.ConfigMap {
	configMap := &corev1.ConfigMap{}
	if !s.server.Get(keyOf(ConfigMaps, name), configMap) {
		return nil
	}
	return configMap
}

func isConflict(err error) bool {
	_, is := errors.AsType[*ConflictError](err)
	return is
}

var allResources = []string{ConfigMaps, Secrets, Services, ServiceAccounts}

func TestOnlyAChangeIsWritten(t *testing.T) {
	for _, resource := range allResources {
		s := newScene(t)
		for _, value := range []string{"a", "a", "b", "b"} {
			require.NoError(t, s.write(resource, value))
		}
		assert.Len(t, s.server.Writes(), 2, resource)
	}
}

func TestEveryTargetTakesARefusalTheSameWay(t *testing.T) {
	quota := apierrors.NewForbidden(schema.GroupResource{}, "app", errors.New("exceeded quota"))
	terminating := apierrors.NewForbidden(schema.GroupResource{}, "app", errors.New("terminating"))
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
	for name, c := range map[string]struct {
		answer          error
		fails, conflict bool
	}{
		"a quota":               {quota, true, true},
		"a policy":              {apierrors.NewInvalid(schema.GroupKind{}, "app", nil), true, true},
		"a webhook":             {apierrors.NewBadRequest("denied"), true, true},
		"too large":             {apierrors.NewRequestEntityTooLargeError("3 MB"), true, true},
		"an outage":             {apierrors.NewServiceUnavailable("etcd"), true, false},
		"a namespace that ends": {terminating, false, false},
	} {
		for _, resource := range allResources {
			t.Run(name+"/"+resource, func(t *testing.T) {
				s := newScene(t)
				answerWrites := func(err error) {
					for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch} {
						s.server.Refuse(method, resource, err)
					}
				}
				for _, value := range []string{"created", "updated"} {
					answerWrites(c.answer)
					err := s.write(resource, value)
					assert.Equal(t, c.fails, err != nil, err)
					assert.Equal(t, c.conflict, isConflict(err), err)

					answerWrites(nil)
					require.NoError(t, s.write(resource, value))
					assert.Len(t, s.server.Writes(), 2, "a refused write was remembered as done")
				}
			})
		}
	}
}

func TestSomeoneElsesObjectIsWatchedAndLeftAlone(t *testing.T) {
	s := newScene(t)
	s.server.Put(ConfigMaps, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app"}})
	theirs, watched := s.configMap("app"), false
	err := s.Write(t.Context(), queue, targetOf(ConfigMaps, "app"), hostContent("a"), func() { watched = true })
	assert.True(t, isConflict(err), err)
	assert.True(t, watched)
	require.NoError(t, s.Prune(t.Context(), queue, nil))
	assert.Equal(t, theirs, s.configMap("app"))

	s.server.Delete(keyOf(ConfigMaps, "app"))
	assert.NoError(t, s.write(ConfigMaps, "a"))
}

func TestAnotherObjectsTargetIsNotTakenOver(t *testing.T) {
	s := newScene(t)
	require.NoError(t, s.write(ConfigMaps, "a"))
	err := s.Write(t.Context(), role, targetOf(ConfigMaps, "app"), hostContent("b"), func() {})
	assert.True(t, isConflict(err), err)
	require.NoError(t, s.Prune(t.Context(), role, nil))
	assert.Equal(t, "a", s.configMap("app").Data[KeyHost])
}

func TestARestartWritesNothingAndAnEditIsRepairedAroundOthersLabels(t *testing.T) {
	s := newScene(t)
	content := Content{Labels: map[string]string{"old": "1"}, Data: map[string]string{KeyHost: "a"}}
	_, object := written(ConfigMaps, "shop", content)
	s.server.Put(ConfigMaps, object)
	s.follow()
	s.awaitRepair()
	require.NoError(t, s.Write(t.Context(), queue, targetOf(ConfigMaps, "app"), content, func() {}))
	assert.Empty(t, s.server.Writes())

	edited := s.configMap("app")
	edited.Data[KeyHost] = "edited"
	edited.Labels["backup"] = "nightly"
	s.server.Put(ConfigMaps, edited)
	s.awaitRepair()
	require.NoError(t, s.write(ConfigMaps, "a"))
	repaired := s.configMap("app")
	assert.Equal(t, "a", repaired.Data[KeyHost])
	assert.Contains(t, repaired.Labels, "backup")
	assert.NotContains(t, repaired.Labels, "old")

	s.server.Delete(keyOf(ConfigMaps, "app"))
	s.awaitRepair()
	require.NoError(t, s.write(ConfigMaps, "a"))
	assert.NotNil(t, s.configMap("app"))
}

func TestPruningDeletesOnlyWhatIsUnwantedAndStillTheOwners(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"kept", "unwanted", "released", "deleted"} {
		require.NoError(t, s.Write(t.Context(), queue, targetOf(ConfigMaps, name), Content{}, func() {}))
	}
	s.server.Put(ConfigMaps, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "released"}})
	s.server.Delete(keyOf(ConfigMaps, "deleted"))
	keep := []resolve.ID{targetOf(ConfigMaps, "kept")}

	s.server.Refuse(http.MethodDelete, ConfigMaps, errors.New("etcd is full"))
	assert.ErrorContains(t, s.Prune(t.Context(), queue, keep), "removing the ConfigMap unwanted")
	s.server.Refuse(http.MethodDelete, ConfigMaps, nil)
	s.server.Writes()
	require.NoError(t, s.Prune(t.Context(), queue, keep))
	assert.Equal(t, []string{"DELETE configmaps/unwanted"}, s.server.Writes())
}

func TestAnEmptyConfigMapReadsDifferentlyFromAMissingOne(t *testing.T) {
	s := newScene(t)
	data, err := Read(t.Context(), s.core, targetOf(ConfigMaps, "app"))
	assert.True(t, apierrors.IsNotFound(err), err)
	assert.Nil(t, data)

	s.server.Put(ConfigMaps, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app"}})
	data, err = Read(t.Context(), s.core, targetOf(ConfigMaps, "app"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{}, data)
}
