package cfn_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/awsconfig"
)

const queueTemplate = `{"Parameters":{"Timeout":{"Type":"String"}},
"Resources":{"Main":{"Type":"AWS::SQS::Queue","Properties":{"VisibilityTimeout":{"Ref":"Timeout"}}}},
"Outputs":{"Id":{"Value":{"Ref":"Main"}}}}`

func queue(name string, timeout int) cfn.Request {
	return cfn.Request{
		Name: name, Template: queueTemplate,
		Parameters: map[string]string{"Timeout": strconv.Itoa(timeout)}, Tags: map[string]string{"team": "shop"},
	}
}

// world is a pool and a simulator that share a fake clock and talk in memory.
type world struct {
	*testing.T
	*cfn.Session
	sim  *cfntest.Server
	pool *cfn.Pool
	stop func()

	mu      sync.Mutex
	changes map[string]int
	changed chan struct{}
}

// simulate runs a test on synctest's clock, which jumps whenever all goroutines wait.
func simulate(t *testing.T, simOpts cfntest.Options, opts cfn.Options, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, sim: cfntest.New(simOpts), changed: make(chan struct{}, 1)}
		w.start(opts)
		defer func() { w.stop() }()
		test(w)
	})
}

func configFor(sim *cfntest.Server) *aws.Config {
	return new(awsconfig.From(aws.Config{
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
		BaseEndpoint: aws.String("http://127.0.0.1"),
		HTTPClient:   inMemory{sim},
	}))
}

// start replaces the pool, as a restart would.
func (w *world) start(opts cfn.Options) {
	if w.stop != nil {
		w.stop()
	}
	w.changes = map[string]int{}
	opts.StackPrefix = "cairn-"
	opts.OnChange = w.onChange
	if opts.AWS == nil {
		opts.AWS = configFor(w.sim)
	}
	ctx, cancel := context.WithCancel(w.Context())
	pool, err := cfn.NewPool(ctx, opts)
	require.NoError(w, err)
	w.pool = pool
	w.stop = func() { cancel(); pool.Wait() }
	w.Session = w.connect(cfn.Credentials{}, cfntest.DefaultRegion)
}

func (w *world) connect(c cfn.Credentials, region string) *cfn.Session {
	s, err := w.pool.Hold(w.Context(), c, region)
	require.NoError(w, err)
	return s
}

func (w *world) onChange(_, _, name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changes[name]++
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *world) changesOf(name string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.changes[name]
}

// until looks again only after OnChange, so it also proves that OnChange fires.
// It returns the simulated time that passed.
func (w *world) until(what string, done func() bool) time.Duration {
	w.Helper()
	start := time.Now()
	deadline := time.After(time.Hour)
	for !done() {
		select {
		case <-w.changed:
		case <-deadline:
			require.FailNow(w, "never saw "+what)
		}
	}
	return time.Since(start)
}

// pass moves the fake clock on.
func (w *world) pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// is reports whether the view shows a status, where "" means no stack.
func (w *world) is(name string, want cfn.Status) bool {
	stack, err := w.Stack(name)
	return err == nil && (stack == nil && want == "" || stack != nil && stack.Status == want)
}

func (w *world) await(name string, want cfn.Status) time.Duration {
	w.Helper()
	return w.until(fmt.Sprintf("%s in status %q", name, want), func() bool { return w.is(name, want) })
}

func (w *world) load() { w.await("cairn-none", "") }

func (w *world) create(r cfn.Request, want cfn.Status) string {
	w.Helper()
	id, err := w.Create(w.Context(), r)
	require.NoError(w, err)
	w.await(r.Name, want)
	return id
}

type inMemory struct{ handler http.Handler }

func (m inMemory) Do(r *http.Request) (response *http.Response, err error) {
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // a panic's value
			err = io.ErrUnexpectedEOF
		} else if cause != nil {
			panic(cause)
		}
	}()
	if r.Body == nil {
		r.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	m.handler.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}
