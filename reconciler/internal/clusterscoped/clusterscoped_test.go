package clusterscoped

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/report/reporttest"
)

var (
	errBroken = errors.New("etcd is full")
	prod      = client.ObjectKey{Name: "prod"}
)

// scene is one Account, and the Rules for it.
type scene struct {
	t          *testing.T
	cluster    client.Client
	reconciler *Reconciler[*v1alpha1.Account]
	recorder   reporttest.Recorder

	// These say how the rules answer.
	sync  func(*v1alpha1.Account) (Result, error)
	inUse string
	// These say how the API server and its cache misbehave.
	statusError, patchError error
	stale                   *v1alpha1.Account

	syncs int
	gone  []string
}

func newScene(t *testing.T, finalizers ...string) *scene {
	scheme := runtime.NewScheme()
	require.NoError(t, v1alpha1.AddToScheme(scheme))
	account := &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: prod.Name, Generation: 3, Finalizers: finalizers}}
	cluster := fake.NewClientBuilder().WithScheme(scheme).WithObjects(account).WithStatusSubresource(account).Build()
	s := &scene{t: t, cluster: cluster}
	s.answer(Result{Outcome: report.Ready(v1alpha1.ReasonAvailable, "reached")}, nil)
	started := make(chan struct{})
	close(started)
	s.reconciler = &Reconciler[*v1alpha1.Account]{
		Kind: v1alpha1.KindAccount, Rules: s, Client: interceptor.NewClient(cluster, s.faults()),
		Reporter: s.recorder.Reporter(), Started: started,
	}
	return s
}

func (s *scene) faults() interceptor.Funcs {
	return interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			if s.stale != nil {
				s.stale.DeepCopyInto(into.(*v1alpha1.Account))
				return nil
			}
			return c.Get(ctx, key, into)
		},
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
			if s.patchError != nil {
				return s.patchError
			}
			return c.Patch(ctx, object, patch)
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, object client.Object, _ ...client.SubResourceUpdateOption) error {
			if s.statusError != nil {
				return s.statusError
			}
			return c.Status().Update(ctx, object)
		},
	}
}

func (*scene) New() *v1alpha1.Account           { return &v1alpha1.Account{} }
func (s *scene) InUse(*v1alpha1.Account) string { return s.inUse }
func (s *scene) Gone(name string)               { s.gone = append(s.gone, name) }

func (*scene) Status(account *v1alpha1.Account) (*[]metav1.Condition, *int64) {
	return &account.Status.Conditions, &account.Status.ObservedGeneration
}

func (s *scene) Sync(_ context.Context, account *v1alpha1.Account) (Result, error) {
	s.syncs++
	return s.sync(account)
}

func (s *scene) answer(result Result, err error) {
	s.sync = func(*v1alpha1.Account) (Result, error) { return result, err }
}

// pass returns the time until the next.
func (s *scene) pass() time.Duration {
	s.t.Helper()
	result, err := s.reconciler.Reconcile(s.t.Context(), reconcile.Request{NamespacedName: prod})
	require.NoError(s.t, err)
	return result.RequeueAfter
}

func (s *scene) account() *v1alpha1.Account {
	s.t.Helper()
	account := s.New()
	require.NoError(s.t, s.cluster.Get(s.t.Context(), prod, account))
	return account
}

func (s *scene) ready() metav1.Condition {
	return resolve.ReadyCondition(s.account().Status.Conditions)
}

func TestASettledObjectIsWrittenAndAnnouncedOnce(t *testing.T) {
	s := newScene(t)
	assert.Zero(t, s.pass())
	settled := s.account()
	assert.Equal(t, []string{v1alpha1.Finalizer}, settled.Finalizers)
	assert.EqualValues(t, 3, settled.Status.ObservedGeneration)

	s.pass()
	assert.Equal(t, settled, s.account())
	assert.Equal(t, []string{"Normal Available: reached"}, s.recorder.Take().Events)
}

func TestWhatIsNotReadyAlwaysHasANextPass(t *testing.T) {
	for _, outcome := range []*report.Outcome{nil, report.Working("A", "a"), report.Stalled("B", "b")} {
		s := newScene(t)
		s.answer(Result{Outcome: outcome}, nil)
		assert.InDelta(t, 20, s.pass().Seconds(), 5, outcome)
		s.answer(Result{Outcome: outcome, Again: time.Second}, nil)
		assert.Equal(t, time.Second, s.pass())
	}
}

func TestErrorsAndPanicsReachStatusAnEventAndTheCounter(t *testing.T) {
	for name, breakIt := range map[string]func(*scene){
		"an error":            func(s *scene) { s.answer(Result{}, errBroken) },
		"a refused finalizer": func(s *scene) { s.patchError = errBroken },
		"a panic": func(s *scene) {
			s.sync = func(account *v1alpha1.Account) (Result, error) {
				account.Status.AccountID = "half done"
				panic(errBroken)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			breakIt(s)
			assert.Equal(t, time.Second, s.pass())
			assert.Equal(t, v1alpha1.ReasonInternalError, s.ready().Reason)
			assert.Contains(t, s.ready().Message, "etcd is full")
			assert.Empty(t, s.account().Status.AccountID)
			sent := s.recorder.Take()
			assert.Equal(t, 1, sent.Errors)
			assert.Equal(t, []string{"Warning InternalError: " + s.ready().Message}, sent.Events)
			assert.Equal(t, 2*time.Second, s.pass())
		})
	}
}

func TestAReadyObjectSitsOutErrorsUnlessThreeComeInARow(t *testing.T) {
	s := newScene(t)
	works := s.sync
	for range 2 {
		s.sync = works
		s.pass()
		s.answer(Result{}, errBroken)
		s.pass()
		s.pass()
		assert.Equal(t, metav1.ConditionTrue, s.ready().Status)
	}
	s.pass()
	assert.Equal(t, v1alpha1.ReasonInternalError, s.ready().Reason)
	assert.Equal(t, 5, s.recorder.Take().Errors)
}

func TestNothingFollowsFromAStatusThatWasNotSaved(t *testing.T) {
	s := newScene(t)
	var seenWhenSaved []string
	s.answer(Result{Outcome: report.Ready("A", "a"), Saved: func() { seenWhenSaved = append(seenWhenSaved, s.ready().Reason) }}, nil)

	s.statusError = apierrors.NewConflict(schema.GroupResource{}, prod.Name, errBroken)
	assert.Equal(t, raceRetry, s.pass())
	assert.Zero(t, s.recorder.Take(), "a lost race is no error")

	s.statusError = errBroken
	assert.Positive(t, s.pass())
	sent := s.recorder.Take()
	assert.Equal(t, 1, sent.Errors)
	require.Len(t, sent.Events, 1)
	assert.Contains(t, sent.Events[0], "saving the status: etcd is full")

	s.statusError = nil
	s.pass()
	assert.Equal(t, []string{"A"}, seenWhenSaved)
}

func TestAPassWaitsForTheCacheToShowTheLastWrite(t *testing.T) {
	s := newScene(t)
	versions := []*v1alpha1.Account{s.account()}
	works := s.sync
	s.sync = func(account *v1alpha1.Account) (Result, error) {
		versions = append(versions, account.DeepCopy())
		return works(account)
	}
	s.pass()
	for _, s.stale = range versions {
		assert.Equal(t, raceRetry, s.pass())
	}
	assert.Equal(t, 1, s.syncs)

	s.stale = nil
	s.pass()
	assert.Equal(t, 2, s.syncs)
}

func TestADeletionWaitsWhileTheObjectIsInUse(t *testing.T) {
	s := newScene(t)
	s.pass()
	s.inUse = "for its stacks"
	require.NoError(t, s.cluster.Delete(t.Context(), s.account()))
	assert.Positive(t, s.pass())
	assert.Equal(t, "the deletion waits for its stacks", s.ready().Message)
	assert.Equal(t, 2, s.syncs, "its users still need it to work")
	assert.Empty(t, s.gone)

	s.inUse = ""
	s.pass()
	assert.True(t, apierrors.IsNotFound(s.cluster.Get(t.Context(), prod, s.New())))
	s.pass()
	assert.Contains(t, s.gone, prod.Name)
	_, remembered := s.reconciler.memos.Load(prod.Name)
	assert.False(t, remembered)
}

func TestAReleasedObjectIsGoneEvenIfAnotherFinalizerKeepsIt(t *testing.T) {
	s := newScene(t, "example.com/backup")
	s.pass()
	require.NoError(t, s.cluster.Delete(t.Context(), s.account()))
	assert.False(t, IsReleased(s.account()))
	s.pass()
	assert.Equal(t, []string{"example.com/backup"}, s.account().Finalizers)
	assert.True(t, IsReleased(s.account()))
	assert.Equal(t, []string{prod.Name}, s.gone)
}

func TestAShutdownIsNoErrorAndNoPassComesBeforeTheStart(t *testing.T) {
	s := newScene(t)
	ctx, stop := context.WithCancel(t.Context())
	s.sync = func(*v1alpha1.Account) (Result, error) {
		stop()
		return Result{}, ctx.Err()
	}
	for range 2 {
		_, err := s.reconciler.Reconcile(ctx, reconcile.Request{NamespacedName: prod})
		require.NoError(t, err)
		s.reconciler.Started = make(chan struct{})
	}
	assert.Equal(t, 1, s.syncs)
	assert.Zero(t, s.recorder.Take())
}

func TestABurstOfRequestsMakesOnePass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[reconcile.Request]())
		defer work.ShutDown()
		var queue Queue
		queue.Add("before the start")
		require.NoError(t, queue.Start(t.Context(), work))
		queue.Add(prod.Name)
		queue.Add(prod.Name)
		synctest.Wait()
		assert.Zero(t, work.Len())

		request, _ := work.Get()
		assert.Equal(t, prod, request.NamespacedName)
		work.Done(request)
		synctest.Wait()
		assert.Zero(t, work.Len())
	})
}

func TestAStatusThatCannotBeReadIsWrittenOverEachTime(t *testing.T) {
	s := newScene(t, v1alpha1.Finalizer)
	s.pass()
	for range 2 {
		stored, err := json.Marshal(s.account())
		require.NoError(t, err)
		s.stale = s.New()
		require.NoError(t, wire.Decode(bytes.Replace(stored, []byte(`"status":{`), []byte(`"status":{"partition":7,`), 1), s.stale))
		s.reconciler.memos.Clear()
		assert.Equal(t, report.AfterDamage, s.pass())
		assert.NotEqual(t, s.stale.ResourceVersion, s.account().ResourceVersion)
		assert.Equal(t, v1alpha1.ReasonInvalidStatus, s.ready().Reason)
		assert.Contains(t, s.ready().Message, "status.partition")
	}
	s.stale = nil
	s.pass()
	assert.Equal(t, v1alpha1.ReasonAvailable, s.ready().Reason)
}
