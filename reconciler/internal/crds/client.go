// Package crds installs Cairn's CRDs, and has the store serve each kind for as long as its CRD exists.
//
// Nothing here deletes a CRD, since that would delete its objects and so their stacks.
package crds

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// Client reads and writes CRDs.
type Client struct {
	definitions apiextensionsclient.CustomResourceDefinitionInterface
	metadata    metadata.ResourceInterface
	rest        rest.Interface
	// namespace is one in which the operator should be able to list objects, or "" for all.
	namespace string
}

// NewClient returns a client for an operator that serves the given namespace, among others; "" stands for all.
func NewClient(config *rest.Config, httpClient *http.Client, namespace string) (*Client, error) {
	binary := rest.CopyConfig(config)
	binary.ContentType = runtime.ContentTypeProtobuf
	extensions, err := apiextensionsclient.NewForConfigAndClient(binary, httpClient)
	if err != nil {
		return nil, err
	}
	names, err := metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	return &Client{
		definitions: extensions.CustomResourceDefinitions(),
		metadata:    names.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")),
		rest:        extensions.RESTClient(),
		namespace:   namespace,
	}, nil
}

// Get returns a CRD, or nil.
func (c *Client) Get(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	live, err := c.definitions.Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading the CRD %s: %w", name, err)
	default:
		return live, nil
	}
}

// IsEstablished reports whether the API server serves a CRD, which may be nil.
func IsEstablished(definition *apiextensionsv1.CustomResourceDefinition) bool {
	return definition != nil && apihelpers.IsCRDConditionTrue(definition, apiextensionsv1.Established)
}

// list drops the last-applied annotations, which hold whole schemas.
func (c *Client) list(ctx context.Context, options metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	list, err := c.metadata.List(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("listing CRDs: %w", err)
	}
	for i := range list.Items {
		store.StripBookkeeping(&list.Items[i])
	}
	return list, nil
}

// listOne asks for the first of a CRD's objects, as a table.
func (c *Client) listOne(ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	return c.rest.Get().AbsPath("apis", definition.Spec.Group, v1alpha1.Version).
		NamespaceIfScoped(c.namespace, c.namespace != "").Resource(definition.Spec.Names.Plural).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("limit", "1").Param("includeObject", "None").
		DoRaw(ctx)
}
