package cluster

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
)

// collection is one resource in one namespace, or with an empty namespace in all.
type collection struct {
	rest      rest.Interface
	resource  schema.GroupVersionResource
	namespace string
}

func (c *Client) at(resource schema.GroupVersionResource, namespace string) collection {
	return collection{c.rest, resource, namespace}
}

func (c collection) request(verb string) *rest.Request {
	root := "apis"
	if c.resource.Group == "" {
		root = "api"
	}
	request := c.rest.Verb(verb).AbsPath(root, c.resource.Group, c.resource.Version)
	return request.NamespaceIfScoped(c.namespace, c.namespace != "").Resource(c.resource.Resource)
}

// get returns nil if there is no such object.
func get[T any, P wire.Object[T]](ctx context.Context, from collection, name string) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	object := new(T)
	if err := fetch.Do(ctx, from.request(http.MethodGet).Name(name), P(object)); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return object, nil
}

// list reads every page, and returns the version that a watch may start from.
func list[T any, P wire.Object[T]](ctx context.Context, from collection) (items []*T, version string, err error) {
	for options := (metav1.ListOptions{Limit: 500}); ; {
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		page, err := fetch.List(pageCtx, from.request(http.MethodGet), options, wire.As[T, P])
		cancel()
		if err != nil {
			return nil, "", err
		}
		for _, item := range page.Items {
			items = append(items, item.(P))
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return items, page.ResourceVersion, nil
		}
	}
}
