package harness

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Main runs a package's tests, and then stops the cluster that they share.
func Main(m *testing.M) {
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping the cluster:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// Options says what New starts.
type Options struct {
	Operator  OperatorOptions
	Simulator cfntest.Options
	// Moto replaces the simulator with moto.
	Moto bool
	// Cloud replaces the simulator with one that the test has started, and will stop.
	Cloud *Cloud
	// Account is YAML that is merged into the Account's spec, such as `allow: {adopt: true}`.
	Account string
	// NoAccount leaves out the Account, and the namespace's annotation.
	NoAccount bool
	// Namespaced limits the operator to the test's namespace, through Roles.
	Namespaced bool
	// Proxy sends the operator's requests to the API server through this process, for RefuseRequests and its like.
	Proxy bool
	// OwnCluster is for a test that needs no CRDs, or would leave the cluster unfit for others.
	OwnCluster bool
}

// Env is a test's view of a cluster: one user, in one namespace. Its methods fail the test on an error.
type Env struct {
	Cluster   *Cluster
	Cloud     *Cloud
	Operator  *Operator
	User      *User
	Namespace string
	// Account is the name of the test's Account.
	Account string

	t     testing.TB
	proxy *proxy
}

// NewBare gives a test a namespace in the shared cluster, and neither a cloud nor an operator.
func NewBare(t testing.TB) *Env {
	t.Helper()
	shared.once.Do(func() { shared.cluster, shared.err = StartCluster(context.Background()) })
	require.NoError(t, shared.err)
	t.Cleanup(func() { require.NoError(t, shared.cluster.removeCairnObjects(context.Background(), true)) })
	return shared.cluster.NewEnv(t)
}

// NewEnv gives a test a namespace in a cluster that its caller will clear or stop.
func (c *Cluster) NewEnv(t testing.TB) *Env {
	t.Helper()
	return (&Env{Cluster: c, User: c.Admin, t: t}).NewNamespace()
}

// NewCluster is NewBare in a cluster of the test's own.
func NewCluster(t testing.TB) *Env {
	t.Helper()
	cluster, err := StartCluster(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cluster.Stop()) })
	return cluster.NewEnv(t)
}

// New gives a test a namespace, a cloud, a running operator and a Ready Account.
func New(t testing.TB, options Options) *Env {
	t.Helper()
	newEnv := NewBare
	if options.OwnCluster {
		newEnv = NewCluster
	}
	e := newEnv(t)
	e.Cloud = options.Cloud
	if e.Cloud == nil {
		e.StartCloud(options)
	}
	if !options.NoAccount {
		// This comes before the operator starts, so that its cache never holds the namespace without it.
		e.Account = e.Namespace
		e.PatchNamespace(fmt.Sprintf("metadata: {annotations: {%s: %s}}", v1alpha1.AnnotationAccount, e.Account))
	}
	if options.Namespaced {
		options.Operator.Namespaces = append([]string{e.Namespace}, options.Operator.Namespaces...)
	}
	if options.Proxy {
		user, err := e.Cluster.OperatorUser(t.Context(), options.Operator.Namespaces...)
		require.NoError(t, err)
		options.Operator.User = e.startProxy(user)
	}
	e.StartOperator(options.Operator)
	if !options.NoAccount {
		e.CreateAccount(e.Account, options.Account)
		e.WaitReady(v1alpha1.KindAccount, e.Account)
	}
	return e
}

// StartCloud starts the simulator or moto as e.Cloud, for a test that does not call New. It ends with the test.
func (e *Env) StartCloud(options Options) {
	e.t.Helper()
	if options.Moto {
		var err error
		e.Cloud, err = StartMoto(e.t.Context())
		require.NoError(e.t, err)
	} else {
		e.Cloud = StartSimulator(options.Simulator)
	}
	cloud := e.Cloud
	e.t.Cleanup(func() { require.NoError(e.t, cloud.Stop()) })
}

// CreateAccount makes an Account in Region, with YAML merged into its spec. It does not wait for it.
func (e *Env) CreateAccount(name, spec string) {
	e.t.Helper()
	account := &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.AccountSpec{Region: Region}}
	require.NoError(e.t, yaml.UnmarshalStrict([]byte(spec), &account.Spec))
	e.WaitServed(v1alpha1.KindAccount)
	require.NoError(e.t, e.Cluster.Admin.Client.Create(e.t.Context(), account))
}

// StartOperator starts an operator that ends with the test. The first becomes e.Operator.
func (e *Env) StartOperator(options OperatorOptions) *Operator {
	e.t.Helper()
	operator, err := e.Cluster.StartOperator(e.t.Context(), e.Cloud, options)
	require.NoError(e.t, err)
	e.t.Cleanup(func() {
		operator.Kill()
		if e.t.Failed() {
			e.t.Logf("the end of the operator's log:\n%s", operator.LogTail())
		}
	})
	if e.Operator == nil {
		e.Operator = operator
	}
	return operator
}

// Restart stops the operator if it is running, and starts it with e.Operator.Options.
func (e *Env) Restart() {
	e.t.Helper()
	require.NoError(e.t, e.Operator.Restart(e.t.Context()))
}

// NewNamespace returns the same view of a new namespace, which uses the same Account.
func (e *Env) NewNamespace() *Env {
	e.t.Helper()
	return e.CreateNamespace(RandomName(), e.Account)
}

// NewTeam returns the same view of a new namespace, which uses a new Account of the same name. It does not wait for it.
func (e *Env) NewTeam(accountSpec string) *Env {
	e.t.Helper()
	name := RandomName()
	e.CreateAccount(name, accountSpec)
	return e.CreateNamespace(name, name)
}

// CreateNamespace returns the same view of a new namespace, whose annotation names an Account unless that is "".
func (e *Env) CreateNamespace(name, account string) *Env {
	e.t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if account != "" {
		namespace.Annotations = map[string]string{v1alpha1.AnnotationAccount: account}
	}
	require.NoError(e.t, e.Cluster.Admin.Client.Create(e.t.Context(), namespace))
	other := e.In(name)
	other.Account = account
	return other
}

// RandomName returns a name that no other test uses. It begins with "test-".
func RandomName() string { return "test-" + rand.String(7) }

// In returns the same view of a namespace that exists.
func (e *Env) In(namespace string) *Env {
	other := *e
	other.Namespace = namespace
	return &other
}

// AsTenant returns the view of a developer who has the given roles of the chart, in this namespace alone.
func (e *Env) AsTenant(roles ...string) *Env {
	e.t.Helper()
	user, err := e.Cluster.Tenant(e.t.Context(), e.Namespace, roles...)
	require.NoError(e.t, err)
	other := *e
	other.User = user
	return &other
}

// For returns the same view for a subtest.
func (e *Env) For(t testing.TB) *Env {
	other := *e
	other.t = t
	return &other
}
