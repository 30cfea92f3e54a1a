package store

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/internal/resolve"
)

const patience = time.Minute

var queues = Kind{Name: "SQSQueue", Group: "sqs.cairn.dev", Plural: "sqsqueues"}

func queueID(name string) resolve.ID {
	return resolve.ID{Kind: queues.Name, Namespace: "shop", Name: name}
}

// queueJSON is a queue whose UID is its name. Its stack refers to the other queues that are named.
func queueJSON(name string, version int, references ...string) string {
	keys := make([]resolve.ID, len(references))
	for i, reference := range references {
		keys[i] = queueID(reference)
	}
	encoded, _ := json.Marshal(keys)
	return fmt.Sprintf(`{"apiVersion":"sqs.cairn.dev/v1alpha1","kind":"SQSQueue",`+
		`"metadata":{"namespace":"shop","name":%[1]q,"uid":%[1]q,"resourceVersion":"%[2]d"},`+
		`"status":{"stack":{"references":%[3]s}}}`, name, version, encoded)
}

func page(next string, items ...string) string {
	return fmt.Sprintf(`{"metadata":{"resourceVersion":"1","continue":%q},"items":[%s]}`, next, strings.Join(items, ","))
}

type reply struct {
	code int
	body string
}

// scriptedServer is an API server whose every answer the test gives, so that it can order a reply against the watch.
type scriptedServer struct {
	t              *testing.T
	objects        *Objects
	lists, replies chan reply
	events         chan string
	writes         chan string
	changes        chan Change

	mutex sync.Mutex
	kinds []string
}

func serve(t *testing.T) *scriptedServer {
	s := &scriptedServer{
		t: t, lists: make(chan reply, 9), replies: make(chan reply, 9),
		events: make(chan string, 9), writes: make(chan string, 9), changes: make(chan Change, 99),
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	onKind := func(kind string) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.kinds = append(s.kinds, kind)
	}
	config := &rest.Config{Host: server.URL, QPS: -1}
	var err error
	s.objects, err = NewObjects(config, server.Client(), []string{""}, func(c Change) { s.changes <- c }, onKind)
	require.NoError(t, err)
	s.objects.Serve(t.Context(), queues)
	return s
}

// serveLoaded returns once the store holds the items.
func serveLoaded(t *testing.T, items ...string) *scriptedServer {
	s := serve(t)
	s.lists <- reply{http.StatusOK, page("", items...)}
	s.waitTold(1)
	for range items {
		receive(t, s.changes)
	}
	return s
}

func (s *scriptedServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	answers := s.lists
	switch {
	case r.URL.Query().Has("watch"):
		s.stream(w, r)
		return
	case r.Method != http.MethodGet:
		body, _ := io.ReadAll(r.Body)
		s.writes <- fmt.Sprint(r.Method, " ", r.URL.Path, " ", string(body))
		answers = s.replies
	}
	select {
	case answer := <-answers:
		w.WriteHeader(answer.code)
		_, _ = io.WriteString(w, answer.body)
	case <-r.Context().Done():
	}
}

func (s *scriptedServer) stream(w http.ResponseWriter, r *http.Request) {
	for http.NewResponseController(w).Flush() == nil {
		select {
		case event := <-s.events:
			_, _ = fmt.Fprintln(w, event)
		case <-r.Context().Done():
			return
		}
	}
}

func (s *scriptedServer) send(eventType, object string) {
	s.events <- fmt.Sprintf(`{"type":%q,"object":%s}`, eventType, object)
}

// waitTold waits until the store has announced a kind so many times.
func (s *scriptedServer) waitTold(times int) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return len(s.kinds) == times
	}, patience, time.Millisecond)
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return value
}
