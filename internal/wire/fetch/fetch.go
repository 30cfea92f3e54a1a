// Package fetch sends requests to the API server, and has package wire read the replies.
package fetch

import (
	"cmp"
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/internal/wire"
)

// NewClient returns a client for any path of the API server, which speaks JSON. It makes its own HTTP client if given nil.
func NewClient(config *rest.Config, httpClient *http.Client) (*rest.RESTClient, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.ContentType = runtime.ContentTypeJSON
	config.AcceptContentTypes = runtime.ContentTypeJSON
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	if httpClient == nil {
		return rest.UnversionedRESTClientFor(config)
	}
	return rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
}

// Do sends a request whose reply is one object.
func Do(ctx context.Context, request *rest.Request, into metav1.Object) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	text, _ := result.Raw()
	return wire.Decode(text, into)
}

// List reads one page. Only what decode returns stays in memory.
func List(ctx context.Context, request *rest.Request, options metav1.ListOptions, decode wire.DecodeFunc) (*metainternal.List, error) {
	page, err := withOptions(request, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = page.Close() }()
	list := &metainternal.List{}
	list.ListMeta, err = wire.ReadList(page, func(item []byte) error {
		object, err := decode(item)
		list.Items = append(list.Items, object)
		return err
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

// Watch starts a watch.
func Watch(ctx context.Context, request *rest.Request, options metav1.ListOptions, decode wire.DecodeFunc) (watch.Interface, error) {
	options.Watch = true
	stream, err := withOptions(request, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(wire.NewEventDecoder(stream, decode), reporter), nil
}

func withOptions(request *rest.Request, options metav1.ListOptions) *rest.Request {
	request.SetHeader("Accept", runtime.ContentTypeJSON)
	return request.SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}
