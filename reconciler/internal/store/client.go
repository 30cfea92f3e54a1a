package store

import (
	"context"
	"encoding/json"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// FieldManager is the name under which Cairn writes.
const FieldManager = "cairn"

// client reads and writes objects of any kind as v1alpha1.Resource. Kinds come and go at run time, and a scheme cannot.
type client struct{ rest rest.Interface }

func newClient(config *rest.Config, httpClient *http.Client) (client, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.ContentType = runtime.ContentTypeJSON
	config.AcceptContentTypes = runtime.ContentTypeJSON
	restClient, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return client{restClient}, err
}

func (c client) request(verb string, kind Kind, namespace string) *rest.Request {
	request := c.rest.Verb(verb).AbsPath("apis", kind.Group, v1alpha1.Version)
	return request.NamespaceIfScoped(namespace, namespace != "").Resource(kind.Plural)
}

func decode(result rest.Result, into any) error {
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return json.Unmarshal(body, into)
}

func (c client) write(ctx context.Context, request *rest.Request, body any) (*v1alpha1.Resource, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var saved wireObject
	if err := decode(request.Param("fieldManager", FieldManager).Body(data).Do(ctx), &saved); err != nil {
		return nil, err
	}
	return saved.slim(), nil
}

func (c client) updateStatus(ctx context.Context, kind Kind, object *v1alpha1.Resource) (*v1alpha1.Resource, error) {
	body := v1alpha1.Resource{TypeMeta: object.TypeMeta, ObjectMeta: object.ObjectMeta, Status: object.Status}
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

func (c client) source(kind Kind, namespace string) Source {
	get := func(options metav1.ListOptions) *rest.Request {
		request := c.request(http.MethodGet, kind, namespace)
		return request.SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
	}
	return Source{
		Name: kind.Name,
		List: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			var page wireList
			if err := decode(get(options).Do(ctx), &page); err != nil {
				return nil, err
			}
			return page.slim(), nil
		},
		Watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			stream, err := get(options).Stream(ctx)
			if err != nil {
				return nil, err
			}
			reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
			return watch.NewStreamWatcher(newEventDecoder(stream), reporter), nil
		},
	}
}
