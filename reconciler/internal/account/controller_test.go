package account

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/awsconfig"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

const (
	roleHere      = "arn:aws:iam::" + cfntest.DefaultAccount + ":role/cairn"
	roleElsewhere = "arn:aws:iam::210987654321:role/cairn"
)

// scene is the Account prod, the objects around it, and a simulated AWS.
type scene struct {
	*Controller
	t       *testing.T
	sim     *cfntest.Server
	cache   client.Client
	account *v1alpha1.Account

	objects  []*v1alpha1.Resource
	unlisted store.Unlisted
	// afterRead, if set, runs after each read of the objects or of what is unlisted.
	afterRead func()
	// woken counts the wake-ups of an object that reads the Account.
	woken int
	// asked holds the Accounts for which a pass was asked.
	asked requests
}

type requests struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	names []string
}

func (r *requests) AddAfter(request reconcile.Request, _ time.Duration) {
	r.names = append(r.names, request.Name)
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, sim: cfntest.New(cfntest.Options{}), afterRead: func() {}}
	server := httptest.NewServer(s.sim)
	t.Cleanup(server.Close)
	config := awsconfig.From(aws.Config{BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")})
	pool, err := cfn.NewPool(t.Context(), cfn.Options{AWS: &config, MinPoll: time.Millisecond})
	require.NoError(t, err)
	t.Cleanup(pool.Wait)

	scheme := runtime.NewScheme()
	require.NoError(t, v1alpha1.AddToScheme(scheme))
	s.account = &v1alpha1.Account{
		ObjectMeta: metav1.ObjectMeta{Name: "prod", UID: "first", Generation: 1, Finalizers: []string{v1alpha1.Finalizer}},
		Spec:       v1alpha1.AccountSpec{Region: cfntest.DefaultRegion},
	}
	s.cache = fake.NewClientBuilder().WithScheme(scheme).Build()
	require.NoError(t, s.cache.Create(t.Context(), s.account))

	board := wake.NewBoard(func(resolve.ID) { s.woken++ })
	board.Begin(resolve.ID{Name: "reader"}).Add(wake.Account("prod"))
	s.Controller = &Controller{Registry: NewRegistry(s.cache, board), Objects: s, Pool: pool}
	require.NoError(t, s.Registry.queue.Start(t.Context(), &s.asked))
	return s
}

func (s *scene) Each(visit func(*v1alpha1.Resource)) {
	defer s.afterRead()
	for _, object := range s.objects {
		visit(object)
	}
}

func (s *scene) Unlisted() store.Unlisted {
	defer s.afterRead()
	return s.unlisted
}

func (s *scene) addStack(name, account string) {
	object := &v1alpha1.Resource{TypeMeta: metav1.TypeMeta{Kind: "SQSQueue"}, ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	object.Status.Stack = &v1alpha1.StackStatus{ID: "stack", Account: account, AccountID: cfntest.DefaultAccount}
	s.objects = append(s.objects, object)
}

func (s *scene) edit(change func(*v1alpha1.Account)) {
	change(s.account)
	s.account.Generation++
	require.NoError(s.t, s.cache.Update(s.t.Context(), s.account))
}

func (s *scene) sync() *report.Outcome {
	s.t.Helper()
	result, err := s.Sync(s.t.Context(), s.account)
	require.NoError(s.t, err)
	result.Outcome.Apply(&s.account.Status.Conditions, s.account.Generation)
	return result.Outcome
}

func (s *scene) find() *State {
	s.t.Helper()
	state, err := s.Registry.Find(s.t.Context(), "prod")
	require.NoError(s.t, err)
	return state
}

// connected syncs, and returns the session that objects then get.
func (s *scene) connected() *cfn.Session {
	s.t.Helper()
	require.Equal(s.t, v1alpha1.ReasonAvailable, s.sync().Reason)
	session := s.find().Session
	require.False(s.t, isClosed(session))
	return session
}

func (s *scene) failSTS(code string) (mend func()) {
	return s.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "GetCallerIdentity"}, Code: code})
}

func isClosed(session *cfn.Session) bool { return errors.Is(session.Trouble(), cfn.ErrClosed) }

func TestRepeatedChecksWakeNobodyAndDeletionClosesEveryHold(t *testing.T) {
	s := newScene(t)
	first := s.connected()
	assert.Equal(t, v1alpha1.AccountStatus{AccountID: cfntest.DefaultAccount, Partition: "aws", Conditions: s.account.Status.Conditions},
		s.account.Status)
	s.connected()
	s.connected()
	assert.False(t, isClosed(first), "a pass may still be using it")
	assert.Equal(t, 1, s.woken)
	assert.Equal(t, map[string]bool{"prod": true}, s.Registry.Usable())

	s.Gone("prod")
	assert.True(t, isClosed(first))
	assert.Equal(t, 2, s.woken)
	assert.Empty(t, s.Registry.Usable())
}

func TestOtherCredentialsCloseTheSession(t *testing.T) {
	s := newScene(t)
	for _, change := range []func(*v1alpha1.Account){
		func(a *v1alpha1.Account) { a.Spec.AssumeRoleARN = roleHere },
		func(a *v1alpha1.Account) { a.Spec.ExternalID = "secret" },
	} {
		old := s.connected()
		s.edit(change)
		s.connected()
		assert.True(t, isClosed(old))
	}
}

func TestALostCallKeepsOnlyASessionOfTheSameCredentials(t *testing.T) {
	for name, c := range map[string]struct {
		code   string
		change func(*v1alpha1.Account)
		reason string
	}{
		"an outage":    {"ServiceUnavailable", func(*v1alpha1.Account) {}, v1alpha1.ReasonAvailable},
		"throttling":   {"Throttling", func(*v1alpha1.Account) {}, v1alpha1.ReasonAvailable},
		"a refusal":    {"InvalidClientTokenId", func(*v1alpha1.Account) {}, v1alpha1.ReasonAccessDenied},
		"another role": {"ServiceUnavailable", func(a *v1alpha1.Account) { a.Spec.AssumeRoleARN = roleHere }, v1alpha1.ReasonWaitingForAWS},
		"a new object": {"ServiceUnavailable", func(a *v1alpha1.Account) { a.UID = "second" }, v1alpha1.ReasonWaitingForAWS},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			old := s.connected()
			mend := s.failSTS(c.code)
			c.change(s.account)
			outcome := s.sync()
			assert.Equal(t, c.reason, outcome.Reason)
			assert.Equal(t, !outcome.IsReady(), isClosed(old))
			assert.Equal(t, outcome.IsReady(), s.Registry.Usable()["prod"])
			assert.Equal(t, outcome.IsReady(), s.woken == 1, "objects are woken only if they lose the session")

			mend()
			assert.True(t, s.sync().IsReady())
			assert.False(t, isClosed(s.Registry.Checked("prod").Session))
		})
	}
}

func TestCredentialsThatReachAnotherAWSAccountAreNotUsedWhileThereAreStacks(t *testing.T) {
	s := newScene(t)
	s.addStack("orders", "prod")
	old := s.connected()
	s.edit(func(a *v1alpha1.Account) { a.Spec.AssumeRoleARN = roleElsewhere })
	assert.Equal(t, v1alpha1.ReasonAccountChanged, s.sync().Reason)
	assert.Nil(t, s.find().Session)
	assert.Equal(t, "210987654321", s.find().ID)
	assert.Equal(t, cfntest.DefaultAccount, s.account.Status.AccountID)
	assert.True(t, isClosed(old))

	probe, err := s.Pool.Hold(t.Context(), cfn.Credentials{RoleARN: roleElsewhere}, cfntest.DefaultRegion)
	require.NoError(t, err)
	probe.Close()
	assert.True(t, isClosed(probe), "the refused session is still held")

	s.objects = nil
	s.Registry.LostStack("prod")
	assert.Equal(t, []string{"prod"}, s.asked.names)
	s.connected()
	assert.Equal(t, "210987654321", s.account.Status.AccountID)
	s.Registry.LostStack("prod")
	assert.Len(t, s.asked.names, 1, "a working Account waits for nothing")
}

func TestAnInvalidSpecCallsNobody(t *testing.T) {
	s := newScene(t)
	s.account.Spec.NamespaceSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "team", Operator: "Near"}}
	outcome := s.sync()
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
	assert.Equal(t, outcome.Message, s.find().Problem)
	assert.Empty(t, s.sim.Calls())
}

func TestAnEditShowsAtOnceAndHasNoSessionUntilItIsChecked(t *testing.T) {
	s := newScene(t)
	assert.Equal(t, "it is connecting to AWS", s.find().Problem)
	s.connected()
	s.edit(func(a *v1alpha1.Account) { a.Spec.AllowedRegions = []string{"eu-west-1"} })
	state := s.find()
	assert.True(t, state.Unchecked)
	assert.Nil(t, state.Session)
	assert.Equal(t, []string{"eu-west-1"}, state.Spec.AllowedRegions)

	s.connected()
	assert.Equal(t, 2, s.woken)
}

func TestAnAccountThatOnlyAnotherFinalizerKeepsIsNotFound(t *testing.T) {
	s := newScene(t)
	s.connected()
	s.edit(func(a *v1alpha1.Account) { a.Finalizers = []string{"example.com/backup"} })
	require.NoError(t, s.cache.Delete(t.Context(), s.account))
	assert.Nil(t, s.find())
}

func TestADeletionWaitsForStacksAndForKindsThatMayHaveThem(t *testing.T) {
	s := newScene(t)
	s.addStack("other", "staging")
	s.addStack("unborn", "prod")
	s.objects[1].Status.Stack.ID = ""
	assert.Empty(t, s.InUse(s.account))

	s.unlisted.Unreadable = []string{"SNSTopic"}
	assert.Contains(t, s.InUse(s.account), "cannot list SNSTopic")
	s.addStack("orders", "prod")
	assert.Equal(t, "for the stacks of shop/SQSQueue/orders", s.InUse(s.account))
}

func TestAListingThatEndsDuringTheCheckDoesNotFreeTheAccount(t *testing.T) {
	s := newScene(t)
	s.unlisted.Unreadable = []string{"SQSQueue"}
	s.afterRead = func() {
		s.unlisted = store.Unlisted{}
		s.addStack("orders", "prod")
	}
	assert.NotEmpty(t, s.InUse(s.account))
}

// A guard that was left out of the spec would otherwise be no guard.
func TestAnAccountThatIsTooLargeToReadGivesNoSession(t *testing.T) {
	s := newScene(t)
	text := `{"metadata":{"name":"prod"},"spec":{"region":"eu-west-1","rolePath":"` + strings.Repeat("x", limits.SpecBytes) + `"}}`
	account := &v1alpha1.Account{}
	require.NoError(t, wire.Decode([]byte(text), account))
	result, err := s.Sync(t.Context(), account)
	require.NoError(t, err)
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, result.Outcome.Reason)
	assert.Nil(t, s.Registry.Checked("prod").Session)
	assert.Contains(t, s.Registry.Checked("prod").Problem, "spec.rolePath")
}
