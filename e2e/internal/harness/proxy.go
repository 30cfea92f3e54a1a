package harness

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Requests selects requests to the API server. An empty field matches anything.
type Requests struct {
	// Verbs are RBAC's, separated by spaces, such as "list watch".
	Verbs string
	// Resource is a plural, with its subresource if it has one, such as sqsqueues or sqsqueues/status.
	Resource string
	// Name never matches a create, whose path has none.
	Namespace, Name string
}

func (r Requests) match(request Requests) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	return (r.Verbs == "" || slices.Contains(strings.Fields(r.Verbs), request.Verbs)) &&
		fits(r.Resource, request.Resource) && fits(r.Namespace, request.Namespace) && fits(r.Name, request.Name)
}

// parseRequest reads a path such as /apis/GROUP/VERSION/namespaces/NAMESPACE/RESOURCE/NAME/SUBRESOURCE.
func parseRequest(r *http.Request) (request Requests) {
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	prefix := 3
	if parts[0] == "api" {
		prefix = 2
	}
	parts = parts[min(prefix, len(parts)):]
	if len(parts) > 2 && parts[0] == "namespaces" {
		request.Namespace = parts[1]
		parts = parts[2:]
	}
	if len(parts) > 1 {
		request.Name = parts[1]
		parts = slices.Delete(parts, 1, 2)
	}
	request.Resource = strings.Join(parts, "/")
	switch {
	case r.Method == http.MethodPost:
		request.Verbs = "create"
	case r.Method == http.MethodPut:
		request.Verbs = "update"
	case r.Method != http.MethodGet:
		request.Verbs = strings.ToLower(r.Method)
	case r.URL.Query().Has("watch"):
		request.Verbs = "watch"
	case request.Name == "":
		request.Verbs = "list"
	default:
		request.Verbs = "get"
	}
	return request
}

// proxy stands between the operator and the API server, so that a test can refuse requests or fix the order of a race.
type proxy struct {
	next  *httputil.ReverseProxy
	mutex sync.Mutex
	rules []*Rule
}

// Rule is something that the proxy does to some requests, until Lift is called or the test ends.
type Rule struct {
	// Lift ends the rule, and lets go of what it holds.
	Lift func()

	requests Requests
	// A rule sets at most one of these.
	refusal        *metav1.Status
	holds, freezes bool

	lifted  chan struct{}
	matched atomic.Int64
}

// Matched counts the requests that the rule has met.
func (r *Rule) Matched() int { return int(r.matched.Load()) }

func (r *Rule) awaitLift(ctx context.Context) {
	select {
	case <-r.lifted:
	case <-ctx.Done():
	}
}

// RefuseRequests answers the operator's requests with an HTTP status and a message. A watch that is already open goes on.
func (e *Env) RefuseRequests(requests Requests, code int, message string) *Rule {
	status := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "", 0, false).ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	status.Message = message
	return e.addRule(&Rule{requests: requests, refusal: &status})
}

// HoldRequests keeps the operator's requests from the API server until the rule is lifted.
func (e *Env) HoldRequests(requests Requests) *Rule {
	return e.addRule(&Rule{requests: requests, holds: true})
}

// CountRequests lets the operator's requests through, for the sake of Rule.Matched.
func (e *Env) CountRequests(requests Requests) *Rule { return e.addRule(&Rule{requests: requests}) }

// FreezeWatches keeps back what the operator's watches on a resource say, so that its cache falls behind.
func (e *Env) FreezeWatches(resource string) *Rule {
	return e.addRule(&Rule{requests: Requests{Verbs: "watch", Resource: resource}, freezes: true})
}

func (e *Env) addRule(rule *Rule) *Rule {
	p := e.proxy
	require.NotNil(e.t, p, "the test needs Options.Proxy")
	rule.lifted = make(chan struct{})
	rule.Lift = sync.OnceFunc(func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(other *Rule) bool { return other == rule })
		close(rule.lifted)
	})
	e.t.Cleanup(rule.Lift)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.rules = append(p.rules, rule)
	return rule
}

func (p *proxy) rulesFor(request Requests) []*Rule {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(p.rules), func(rule *Rule) bool { return !rule.requests.match(request) })
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := parseRequest(r)
	for _, rule := range p.rulesFor(request) {
		rule.matched.Add(1)
		if rule.refusal != nil {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(int(rule.refusal.Code))
			_ = json.NewEncoder(w).Encode(rule.refusal) // fails only if the operator has gone
			return
		}
		if rule.holds {
			rule.awaitLift(r.Context())
		}
	}
	next := *p.next
	next.ModifyResponse = func(response *http.Response) error {
		response.Body = freezableBody{ReadCloser: response.Body, thaw: func() { p.awaitThaw(r.Context(), request) }}
		return nil
	}
	next.ServeHTTP(w, r)
}

func (p *proxy) awaitThaw(ctx context.Context, request Requests) {
	for _, rule := range p.rulesFor(request) {
		if rule.freezes {
			rule.awaitLift(ctx)
		}
	}
}

// freezableBody waits after each read, because a watch is already blocked in one when it is frozen.
type freezableBody struct {
	io.ReadCloser
	thaw func()
}

func (b freezableBody) Read(buffer []byte) (int, error) {
	defer b.thaw()
	return b.ReadCloser.Read(buffer)
}

// startProxy returns the same user, with a kubeconfig that leads through a new proxy.
func (e *Env) startProxy(user *User) *User {
	e.t.Helper()
	upstream, err := url.Parse(user.Config.Host)
	require.NoError(e.t, err)
	transport, err := rest.TransportFor(user.Config)
	require.NoError(e.t, err)
	e.proxy = &proxy{next: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport: transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}}
	server := httptest.NewServer(e.proxy)
	e.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})

	proxied, err := e.Cluster.Through(user, server.URL)
	require.NoError(e.t, err)
	return proxied
}

// Through returns the same user, with a kubeconfig that leads to a proxy. The proxy must add the user's credentials.
func (c *Cluster) Through(user *User, proxyURL string) (*User, error) {
	path, err := c.newFile("kubeconfig-*")
	if err != nil {
		return nil, err
	}
	proxied := *user
	proxied.Kubeconfig = path
	const name = "proxy"
	return &proxied, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: proxyURL}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name}},
		CurrentContext: name,
	}, path)
}
