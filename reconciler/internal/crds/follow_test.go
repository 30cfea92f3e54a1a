package crds

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/kubetest"
	"github.com/cairn-operator/cairn/reconciler/internal/report/reporttest"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

const patience = time.Minute

// follow returns once the CRDs that are there have been listed.
func (s *scene) follow(installed Installed) *store.Objects {
	objects, err := store.NewObjects(s.server.Config, s.server.Client, []string{""}, func(store.Change) {}, func(string) {})
	require.NoError(s.t, err)
	follower := &Follower{Client: s.Client, Objects: objects, Installed: installed, Reporter: new(reporttest.Recorder).Reporter()}
	var listed sync.WaitGroup
	follower.Start(s.t.Context(), &listed)
	listed.Wait()
	return objects
}

func (s *scene) await(what string, holds func() bool) {
	s.t.Helper()
	require.Eventually(s.t, holds, patience, time.Millisecond, what)
}

// catchUp returns once the follower has seen every change so far.
func (s *scene) catchUp(objects *store.Objects) {
	s.t.Helper()
	s.server.Put(definitions, withoutProperties("Sentinel"))
	s.await("the sentinel is served", func() bool { return objects.KindState("Sentinel").Served })
	s.server.Delete(kubetest.Key{Resource: definitions, Name: BlueprintCRD("Sentinel")})
	s.await("the sentinel is dropped", func() bool { return !objects.KindState("Sentinel").Served })
}

func TestAKindIsServedForAsLongAsItsCRDExists(t *testing.T) {
	s := newScene(t)
	s.installQueues()
	lookAlike := todaysQueues()
	lookAlike.Name = "snstopics.sns.example.com"
	s.server.Put(definitions, lookAlike)
	s.server.Put(definitions, withoutProperties(v1alpha1.KindStack))
	objects := s.follow(nil)
	assert.Equal(t, store.Kind{Name: queueKind, Group: "sqs.cairn.dev", Plural: "sqsqueues"}, objects.KindState(queueKind).Kind)
	assert.Equal(t, v1alpha1.Group, objects.KindState(v1alpha1.KindStack).Group)
	assert.False(t, objects.KindState(v1alpha1.KindAccount).Served)
	assert.False(t, objects.KindState("SNSTopic").Served)

	s.server.Delete(kubetest.Key{Resource: definitions, Name: queueCRD})
	s.catchUp(objects)
	assert.False(t, objects.KindState(queueKind).Served)
}

func TestTheBlueprintsCRDWinsANameInEitherOrder(t *testing.T) {
	fromCatalog, fromBlueprint := todaysQueues(), withoutProperties(queueKind)
	for _, order := range [][]*definition{{fromCatalog, fromBlueprint}, {fromBlueprint, fromCatalog}} {
		s := newScene(t)
		objects := s.follow(nil)
		for _, definition := range order {
			s.server.Put(definitions, definition)
		}
		// The follower keeps CRDs in a map, so a rule that went by its order would win only now and then.
		for range 8 {
			s.server.Put(definitions, fromCatalog)
			s.catchUp(objects)
			require.Equal(t, v1alpha1.BlueprintGroup, objects.KindState(queueKind).Group)
		}
		s.server.Delete(kubetest.Key{Resource: definitions, Name: fromBlueprint.Name})
		s.catchUp(objects)
		assert.Equal(t, fromCatalog.Spec.Group, objects.KindState(queueKind).Group)
	}
}

func TestAnEditedCRDHasItsObjectsListedAgain(t *testing.T) {
	s := newScene(t)
	s.server.Put(definitions, withoutProperties("Inbox"))
	objects := s.follow(nil)
	require.NoError(t, objects.AwaitListed(t.Context(), "Inbox"))
	// Only a listing can tell the store of this.
	s.server.Refuse(http.MethodGet, "inboxes", errForbidden)
	s.server.Put(definitions, ForBlueprint("Inbox", sized))
	s.await("a listing is tried", func() bool { return objects.KindState("Inbox").Failure != nil })
}

func TestWhatAnOlderOperatorWritesBackIsUndone(t *testing.T) {
	s := newScene(t)
	objects := s.follow(s.installQueues())
	for _, todays := range append(crd.Core(), todaysQueues()) {
		old := todays.DeepCopy()
		// It keeps the annotations that it does not know, and so today's version.
		old.Annotations[crd.AnnotationSchemaHash] = "old"
		s.server.Put(definitions, old)
		s.await(todays.Name+" is put back", func() bool { return compare(s.live(todays.Name).Annotations, todays.Annotations) == same })
	}

	s.server.Put(definitions, queuesOf(+1))
	s.catchUp(objects)
	done, err := (&Follower{Client: s.Client}).reinstall(t.Context(), queueCRD)
	assert.True(t, done)
	assert.NoError(t, err)
	assert.Equal(t, queuesOf(+1).Annotations, s.live(queueCRD).Annotations, "a reinstall that came late went backwards")
}

func TestTheNeverReadMarkStaysUntilTheKindHasBeenListed(t *testing.T) {
	s := newScene(t)
	s.server.Refuse(http.MethodGet, "sqsqueues", errForbidden)
	objects := s.follow(s.installQueues())
	s.await("every listing has ended", func() bool { return len(objects.Unlisted().Loading) == 0 })
	assert.Zero(t, objects.Unlisted())
	done, err := (&Follower{Client: s.Client, Objects: objects}).unmark(t.Context(), queueCRD, queueKind)
	require.NoError(t, err)
	assert.False(t, done)
	assert.Contains(t, s.live(queueCRD).Annotations, annotationNeverRead)

	s.server.Refuse(http.MethodGet, "sqsqueues", nil)
	objects.Relist(queueKind)
	s.await("the mark is gone", func() bool { return s.live(queueCRD).Annotations[annotationNeverRead] == "" })
}

func TestWorkThatKeepsFailingIsReportedAndSlowsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recorder reporttest.Recorder
		var seconds []float64
		start := time.Now()
		follower := &Follower{Reporter: recorder.Reporter()}
		follower.keepTrying(t.Context(), &metav1.ObjectMeta{Name: queueCRD}, func(context.Context, string) (bool, error) {
			seconds = append(seconds, time.Since(start).Seconds())
			if len(seconds) < 7 {
				return true, errors.New("etcd is full")
			}
			return true, nil
		})
		assert.Equal(t, []float64{0, 1, 3, 7, 15, 30, 45}, seconds)
		sent := recorder.Take()
		assert.Equal(t, 6, sent.Errors)
		assert.Len(t, sent.Events, 6)
	})
}

func TestACRDThatCouldNotBeABlueprintsIsLeftAlone(t *testing.T) {
	for name, change := range map[string]func(*definition){
		"with no namespaces":  func(d *definition) { d.Spec.Scope = "Cluster" },
		"of another version":  func(d *definition) { d.Spec.Versions[0].Name = "v1" },
		"with no status":      func(d *definition) { d.Spec.Versions[0].Subresources = nil },
		"named as a core one": func(d *definition) { d.Spec.Names.Kind = v1alpha1.KindAccount },
		"named as AWS's":      func(d *definition) { d.Spec.Names.Kind, d.Annotations = queueKind, nil },
	} {
		s := newScene(t)
		foreign := withoutProperties("Widget")
		change(foreign)
		s.server.Put(definitions, foreign)
		assert.False(t, s.follow(nil).KindState(foreign.Spec.Names.Kind).Served, name)
	}
}

func TestACRDThatCannotBeUpgradedStopsNoOtherKind(t *testing.T) {
	s := newScene(t)
	foreign := todaysQueues()
	foreign.Spec.Scope, foreign.Annotations = "Cluster", nil
	s.server.Put(definitions, foreign)
	s.server.Refuse(http.MethodPut, definitions, apierrors.NewInvalid(schema.GroupKind{}, queueCRD, nil))
	queues, _ := catalog.Find(queueKind)
	topics, _ := catalog.Find("SNSTopic")
	installed, err := s.Install(t.Context(), []catalog.Entry{queues, topics}, logr.Discard())
	require.NoError(t, err)
	assert.True(t, s.follow(installed).KindState("SNSTopic").Served)
}
