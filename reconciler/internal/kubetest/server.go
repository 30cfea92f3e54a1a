// Package kubetest is a small API server in memory, for tests of code that talks to one through a REST client.
//
// It keeps objects of any kind, with resource versions, UIDs and watches. It has no schemas, finalizers or admission.
package kubetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

// Key is where an object is kept. Its resource is a plural, such as configmaps.
type Key struct{ Resource, Namespace, Name string }

// Server is safe for concurrent use.
type Server struct {
	Config *rest.Config
	Client *http.Client

	t       testing.TB
	decoder runtime.Decoder

	mutex   sync.Mutex
	objects map[Key]*unstructured.Unstructured
	// history holds every change. The nth has the resource version n.
	history []change
	// grown is closed, and replaced, at each change.
	grown    chan struct{}
	refusals map[string]error
	writes   []string
}

type change struct {
	key    Key
	kind   watch.EventType
	object *unstructured.Unstructured
}

// Start returns an empty server, which stops with the test. Clients must end their watches with the test's context.
func Start(t testing.TB) *Server {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	s := &Server{
		t: t, decoder: serializer.NewCodecFactory(scheme).UniversalDeserializer(),
		objects: map[Key]*unstructured.Unstructured{}, grown: make(chan struct{}), refusals: map[string]error{},
	}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.Config = &rest.Config{Host: listener.URL, QPS: -1}
	s.Client = listener.Client()
	return s
}

// Put creates or replaces an object, as someone else would.
func (s *Server) Put(resource string, object metav1.Object) {
	s.t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		s.t.Fatal(err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.save(Key{resource, object.GetNamespace(), object.GetName()}, fields)
}

// Get reads an object, and reports whether there is one.
func (s *Server) Get(key Key, into any) bool {
	s.t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	object := s.objects[key]
	if object == nil {
		return false
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into); err != nil {
		s.t.Error(err)
	}
	return true
}

// Delete removes an object that exists, as someone else would.
func (s *Server) Delete(key Key) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.remove(key)
}

// Refuse answers one HTTP method on a resource with an error. A nil error ends that. Watches are never refused.
func (s *Server) Refuse(method, resource string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refusals[method+" "+resource] = err
}

// Writes returns the requests to write since the last call, each like "PUT configmaps/app". Refused ones count.
func (s *Server) Writes() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

func (s *Server) save(key Key, fields map[string]any) *unstructured.Unstructured {
	object, kind := &unstructured.Unstructured{Object: fields}, watch.Added
	object.SetName(key.Name)
	object.SetNamespace(key.Namespace)
	object.SetUID(types.UID(fmt.Sprint("uid-", len(s.history))))
	object.SetGeneration(1)
	if old := s.objects[key]; old != nil {
		kind = watch.Modified
		object.SetUID(old.GetUID())
		object.SetGeneration(old.GetGeneration())
		if fmt.Sprint(old.Object["spec"]) != fmt.Sprint(fields["spec"]) {
			object.SetGeneration(old.GetGeneration() + 1)
		}
	}
	if key.Resource == definitions {
		establish(object)
	}
	s.objects[key] = object
	s.record(change{key, kind, object})
	return object
}

func (s *Server) remove(key Key) {
	s.record(change{key, watch.Deleted, s.objects[key].DeepCopy()})
	delete(s.objects, key)
}

func (s *Server) record(c change) {
	s.history = append(s.history, c)
	c.object.SetResourceVersion(strconv.Itoa(len(s.history)))
	close(s.grown)
	s.grown = make(chan struct{})
}

// keyOf reads a path such as /apis/GROUP/VERSION/namespaces/NAMESPACE/RESOURCE/NAME. Discovery's have no resource.
func keyOf(urlPath string) Key {
	parts, prefix := strings.Split(strings.Trim(urlPath, "/"), "/"), 3
	if parts[0] == "api" {
		prefix = 2
	}
	parts = append(parts[min(prefix, len(parts)):], "", "")
	if parts[0] == "namespaces" && len(parts) > 4 {
		return Key{parts[2], parts[1], parts[3]}
	}
	return Key{Resource: parts[0], Name: parts[1]}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	answer, err := s.answer(r)
	if err != nil {
		status := apierrors.NewInternalError(err).Status()
		if known, is := errors.AsType[*apierrors.StatusError](err); is {
			status = known.Status()
		}
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		w.WriteHeader(int(status.Code))
		answer = status
	} else if r.URL.Query().Has("watch") {
		s.stream(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) answer(r *http.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := keyOf(r.URL.Path)
	if r.Method != http.MethodGet {
		s.writes = append(s.writes, r.Method+" "+path.Join(key.Resource, key.Name))
	}
	resource, old := schema.GroupResource{Resource: key.Resource}, s.objects[key]
	switch refusal := s.refusals[r.Method+" "+key.Resource]; {
	case refusal != nil && !r.URL.Query().Has("watch"):
		return nil, refusal
	case key.Resource == "":
		return s.discover(r.URL.Path), nil
	case r.Method == http.MethodGet && key.Name == "":
		return s.list(r), nil
	case r.Method != http.MethodPost && old == nil:
		return nil, apierrors.NewNotFound(resource, key.Name)
	case r.Method == http.MethodGet:
		return shown(r, old), nil
	case r.Method == http.MethodDelete:
		s.remove(key)
		return shown(r, old), nil
	}
	object, err := s.decode(r)
	switch {
	case err != nil:
		return nil, err
	case r.Method == http.MethodPost:
		key.Name = object.GetName()
		if s.objects[key] != nil {
			return nil, apierrors.NewAlreadyExists(resource, key.Name)
		}
	case object.GetResourceVersion() != "" && object.GetResourceVersion() != old.GetResourceVersion():
		return nil, apierrors.NewConflict(resource, key.Name, errors.New("the object has been modified"))
	case r.Method == http.MethodPatch:
		object.Object = merged(old.DeepCopy().Object, object.Object)
	}
	return shown(r, s.save(key, object.Object)), nil
}

func (s *Server) decode(r *http.Request) (*unstructured.Unstructured, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	if r.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
		return object, json.Unmarshal(body, &object.Object)
	}
	typed, _, err := s.decoder.Decode(body, nil, nil)
	if err != nil {
		return nil, err
	}
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return object, err
}

// merged applies a JSON merge patch.
func merged(fields, patch map[string]any) map[string]any {
	if fields == nil {
		fields = map[string]any{}
	}
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(fields, name)
		case map[string]any:
			inner, _ := fields[name].(map[string]any)
			fields[name] = merged(inner, value)
		default:
			fields[name] = value
		}
	}
	return fields
}

func wantsMetadata(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
}

func shown(r *http.Request, object *unstructured.Unstructured) map[string]any {
	if wantsMetadata(r) {
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": object.Object["metadata"]}
	}
	return object.Object
}

func selects(r *http.Request, key Key, object *unstructured.Unstructured) bool {
	scope := keyOf(r.URL.Path)
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	inScope := key.Resource == scope.Resource && (scope.Namespace == "" || scope.Namespace == key.Namespace)
	return err == nil && inScope && selector.Matches(labels.Set(object.GetLabels()))
}

func (s *Server) list(r *http.Request) any {
	if strings.Contains(r.Header.Get("Accept"), "as=Table") {
		return s.table(keyOf(r.URL.Path).Resource)
	}
	var items []any
	for _, key := range slices.SortedFunc(maps.Keys(s.objects), func(a, b Key) int { return strings.Compare(a.Name, b.Name) }) {
		if selects(r, key, s.objects[key]) {
			items = append(items, shown(r, s.objects[key]))
		}
	}
	list := map[string]any{"metadata": metav1.ListMeta{ResourceVersion: strconv.Itoa(len(s.history))}, "items": items}
	if wantsMetadata(r) {
		list["apiVersion"] = "meta.k8s.io/v1"
		list["kind"] = "PartialObjectMetadataList"
	}
	return list
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	seen, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	for {
		s.mutex.Lock()
		changes, grown := s.history[seen:], s.grown
		s.mutex.Unlock()
		seen += len(changes)
		for _, c := range changes {
			if selects(r, c.key, c.object) {
				_ = json.NewEncoder(w).Encode(map[string]any{"type": c.kind, "object": shown(r, c.object)})
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-grown:
		case <-r.Context().Done():
			return
		}
	}
}
