package store

import (
	"context"
	"encoding/json"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
)

// FieldManager is the name under which Cairn writes.
const FieldManager = "cairn"

// client reads and writes objects of any kind as v1alpha1.Resource. Kinds come and go at run time, and a scheme cannot.
type client struct{ rest rest.Interface }

func newClient(config *rest.Config, httpClient *http.Client) (client, error) {
	restClient, err := fetch.NewClient(config, httpClient)
	return client{restClient}, err
}

func (c client) request(verb string, kind Kind, namespace string) *rest.Request {
	request := c.rest.Verb(verb).AbsPath("apis", kind.Group, v1alpha1.Version)
	return request.NamespaceIfScoped(namespace, namespace != "").Resource(kind.Plural)
}

func read(ctx context.Context, request *rest.Request) (*v1alpha1.Resource, error) {
	object := &v1alpha1.Resource{}
	if err := fetch.Do(ctx, request, object); err != nil {
		return nil, err
	}
	return slim(object), nil
}

func (c client) get(ctx context.Context, kind Kind, object *v1alpha1.Resource) (*v1alpha1.Resource, error) {
	return read(ctx, c.request(http.MethodGet, kind, object.Namespace).Name(object.Name))
}

func (c client) write(ctx context.Context, request *rest.Request, body any) (*v1alpha1.Resource, error) {
	data, err := json.Marshal(body)
	if err == nil {
		err = wire.CheckStatus(data)
	}
	if err != nil {
		return nil, err
	}
	return read(ctx, request.Param("fieldManager", FieldManager).Body(data))
}

func (c client) updateStatus(ctx context.Context, kind Kind, object *v1alpha1.Resource) (*v1alpha1.Resource, error) {
	body := v1alpha1.Resource{TypeMeta: object.TypeMeta, ObjectMeta: object.ObjectMeta, Status: object.Status}
	body.Annotations = wire.Unmarked(body.Annotations)
	request := c.request(http.MethodPut, kind, object.Namespace).Name(object.Name).SubResource("status")
	return c.write(ctx, request.SetHeader("Content-Type", runtime.ContentTypeJSON), body)
}

// MetadataPatch changes an object's metadata, provided that nothing else has changed it since it was read.
type MetadataPatch struct {
	ResourceVersion string    `json:"resourceVersion"`
	Finalizers      *[]string `json:"finalizers,omitempty"`
	// An annotation with a nil value is removed.
	Annotations map[string]*string `json:"annotations,omitempty"`
}

func (c client) patch(ctx context.Context, kind Kind, object *v1alpha1.Resource, patch MetadataPatch) (*v1alpha1.Resource, error) {
	patch.ResourceVersion = object.ResourceVersion
	request := c.request(http.MethodPatch, kind, object.Namespace).Name(object.Name)
	return c.write(ctx, request.SetHeader("Content-Type", string(types.MergePatchType)), map[string]MetadataPatch{"metadata": patch})
}

func (c client) source(kind Kind, namespace string, decode wire.DecodeFunc) Source {
	return Source{
		Name: kind.Name,
		List: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return fetch.List(ctx, c.request(http.MethodGet, kind, namespace), options, decode)
		},
		Watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return fetch.Watch(ctx, c.request(http.MethodGet, kind, namespace), options, decode)
		},
	}
}
