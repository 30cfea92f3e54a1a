package cfn_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

const otherAccount, teamRole = "111122223333", "arn:aws:iam::111122223333:role/team"

func TestConnectChecksEachTimeAndSharesTheSession(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		assert.True(w, w.SameAs(w.connect(cfn.Credentials{}, cfntest.DefaultRegion)))
		elsewhere := w.In("eu-west-1")
		assert.Equal(w, map[string]int{"GetCallerIdentity": 2}, w.sim.Counts())
		assert.True(w, elsewhere.SameAs(w.In("eu-west-1")))
		assert.False(w, elsewhere.SameAs(w.Session))

		w.sim.RevokeKey("test")
		_, err := w.pool.Connect(w.Context(), cfn.Credentials{}, cfntest.DefaultRegion)
		assert.Equal(w, cfn.BadCredentials, cfn.ClassOf(err))
		assert.ErrorContains(w, err, "set AWS_ACCESS_KEY_ID")
	})
}

func TestAnAssumedRoleIsCachedAndRefreshed(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		w.sim.SetRole(teamRole, cfntest.Role{ExternalID: "open sesame"})
		_, err := w.pool.Connect(w.Context(), cfn.Credentials{RoleARN: teamRole}, "eu-west-1")
		assert.Equal(w, cfn.AccessDenied, cfn.ClassOf(err))
		assert.ErrorContains(w, err, "cannot assume role "+teamRole)

		w.sim.ResetCalls()
		team := w.connect(cfn.Credentials{RoleARN: teamRole, ExternalID: "open sesame"}, "eu-west-1")
		assert.Equal(w, otherAccount, team.AccountID())
		assert.Contains(w, team.CallerARN(), "assumed-role/team/")
		assumed := func() int {
			_, err := team.List(w.Context())
			require.NoError(w, err)
			return w.sim.Counts()["AssumeRole"]
		}
		assert.Equal(w, 1, assumed())
		w.pass(time.Hour)
		assert.Equal(w, 2, assumed())

		w.sim.ExpireSessions()
		assert.Equal(w, 3, assumed(), "keys that AWS refused are fetched again, and the call goes through")
	})
}

// rotatingKeys is a cache, such as the SDK puts before a pod's web identity, whose every fetch gives a new key: key-1, key-2 and so on.
func rotatingKeys() aws.CredentialsProvider {
	var fetches atomic.Int32
	return aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: fmt.Sprint("key-", fetches.Add(1)), SecretAccessKey: "test"}, nil
	}))
}

func TestOwnKeysThatExpireAreFetchedAgain(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		cfg := configFor(w.sim)
		cfg.Credentials = rotatingKeys()
		w.start(cfn.Options{AWS: cfg})

		w.sim.ExpireKey("key-1")
		assert.Contains(w, w.connect(cfn.Credentials{}, cfntest.DefaultRegion).CallerARN(), "key-2")
		w.sim.ExpireKey("key-2")
		assert.Equal(w, otherAccount, w.connect(cfn.Credentials{RoleARN: teamRole}, cfntest.DefaultRegion).AccountID())
		w.sim.ExpireKey("key-3")
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
	})
}

func TestKeysThatStayExpiredAreNotAMissingPermission(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		ctx := w.Context()
		id := w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		w.sim.ExpireKey("test")
		errorOf := func(_ any, err error) error { return err }
		for name, err := range map[string]error{
			"connect":  errorOf(w.pool.Connect(ctx, cfn.Credentials{}, cfntest.DefaultRegion)),
			"assume":   errorOf(w.pool.Connect(ctx, cfn.Credentials{RoleARN: teamRole}, cfntest.DefaultRegion)),
			"read":     errorOf(w.Refresh(ctx, "cairn-a")),
			"failures": errorOf(w.Failures(ctx, id)),
			"drift":    errorOf(w.DetectDrift(ctx, id)),
			"secret":   errorOf(w.Secret(ctx, "shop/db")),
			"write":    w.Update(ctx, queue("cairn-a", 60)),
			"upload":   w.Update(ctx, cfn.Request{Template: strings.Repeat(" ", 60_000), TemplateBucket: "templates"}),
		} {
			assert.Equal(w, cfn.BadCredentials, cfn.ClassOf(err), name)
			assert.ErrorContains(w, err, "expired", name)
		}
	})
}

func TestCallsFailClosedWhenTheKeysMoveToAnotherAccount(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		keys := &credentials.StaticCredentialsProvider{Value: aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}}
		cfg := configFor(w.sim)
		cfg.Credentials = keys
		w.start(cfn.Options{AWS: cfg})
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		w.pass(time.Minute)

		w.sim.AddKey("moved", otherAccount)
		keys.Value.AccessKeyID = "moved"
		w.sim.ResetCalls()
		_, err := w.Create(w.Context(), queue("cairn-b", 30))
		assert.Equal(w, cfn.BadCredentials, cfn.ClassOf(err))
		assert.ErrorContains(w, err, "now belong to AWS account "+otherAccount)
		w.pass(10 * time.Minute)
		assert.Equal(w, map[string]int{"GetCallerIdentity": 1}, w.sim.Counts())
		assert.False(w, w.is("cairn-a", ""), "the stack must not seem to be gone")
		assert.Equal(w, otherAccount, w.connect(cfn.Credentials{}, cfntest.DefaultRegion).AccountID())
	})
}

// poolFromEnvironment points a clean environment at a simulator on loopback.
func poolFromEnvironment(t *testing.T, env map[string]string) *cfn.Pool {
	server := httptest.NewServer(cfntest.New(cfntest.Options{}))
	t.Cleanup(server.Close)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "none"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "none"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	for name, value := range env {
		t.Setenv(name, value)
	}
	pool, err := cfn.NewPool(t.Context(), cfn.Options{})
	require.NoError(t, err)
	t.Cleanup(pool.Wait)
	return pool
}

func TestAnEmptyEnvironmentGetsOneLineOfAdvice(t *testing.T) {
	pool := poolFromEnvironment(t, nil)
	_, err := pool.Connect(t.Context(), cfn.Credentials{}, "")
	assert.EqualError(t, err, "no AWS region: name one, or set AWS_REGION")
	_, err = pool.Connect(t.Context(), cfn.Credentials{}, "eu-west-1")
	assert.Equal(t, cfn.BadCredentials, cfn.ClassOf(err))
	assert.Regexp(t, `^no AWS credentials: set AWS_ACCESS_KEY_ID .*$`, err.Error())
}

func TestKeysAndRegionComeFromTheEnvironment(t *testing.T) {
	pool := poolFromEnvironment(t, map[string]string{"AWS_ACCESS_KEY_ID": "mine", "AWS_SECRET_ACCESS_KEY": "x", "AWS_REGION": "eu-west-1"})
	s, err := pool.Connect(t.Context(), cfn.Credentials{}, "")
	require.NoError(t, err)
	assert.Equal(t, "eu-west-1", s.Region())
	assert.Contains(t, s.CallerARN(), "user/mine")
}

// pipes is a listener whose connections are in memory.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

// On a real clock net/http would give up a connection whenever its writer had not run for 50 ms.
func TestServicesShareOneKeptAliveConnection(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		listener := make(pipes)
		server := &http.Server{Handler: w.sim}
		go func() { assert.ErrorIs(w, server.Serve(listener), http.ErrServerClosed) }()
		defer func() { assert.NoError(w, server.Close()) }()
		var connections atomic.Int32
		cfg := configFor(w.sim)
		cfg.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
				connections.Add(1)
				ours, theirs := net.Pipe()
				listener <- theirs
				return ours, nil
			}
		})
		w.start(cfn.Options{AWS: cfg})
		for range 25 {
			_, err := w.List(w.Context())
			require.NoError(w, err)
			_, err = w.Secret(w.Context(), "missing")
			require.Equal(w, cfn.NotFound, cfn.ClassOf(err))
		}
		assert.EqualValues(w, 1, connections.Load(), "for 51 calls to three services")
	})
}
