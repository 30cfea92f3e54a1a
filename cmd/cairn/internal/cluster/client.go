package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	ownschema "github.com/cairn-operator/cairn/cmd/cairn/internal/schema"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
	"github.com/cairn-operator/cairn/templates"
)

const requestTimeout = time.Minute

var (
	namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	accounts   = v1alpha1.GroupVersion.WithResource("accounts")
	blueprints = v1alpha1.GroupVersion.WithResource("blueprints")
)

// Client is one user's connection.
type Client struct {
	// Namespace is that of -n, or else of the context.
	Namespace string

	rest rest.Interface
	// kinds are Cairn's namespaced kinds that the cluster serves.
	kinds map[string]schema.GroupVersionResource
	// undiscovered holds Cairn's groups whose kinds the cluster failed to list.
	undiscovered map[string]error
}

func connect(ctx context.Context, config *rest.Config, namespace string) (*Client, error) {
	finder, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Client{Namespace: namespace, kinds: map[string]schema.GroupVersionResource{}, undiscovered: map[string]error{}}
	if c.rest, err = fetch.NewClient(config, nil); err != nil {
		return nil, err
	}
	_, lists, err := finder.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, fmt.Errorf("cannot use the cluster at %s: %w", config.Host, err)
	}
	for groupVersion, err := range failed {
		if bundle.IsCairnGroup(groupVersion.Group) {
			c.undiscovered[groupVersion.Group] = err
		}
	}
	for _, list := range lists {
		group, version, _ := strings.Cut(list.GroupVersion, "/")
		for _, resource := range list.APIResources {
			ours := bundle.IsCairnGroup(group) && version == v1alpha1.Version &&
				resource.Namespaced && !strings.Contains(resource.Name, "/")
			// A Blueprint keeps its kind's name even if the catalog has since gained it.
			if ours && c.kinds[resource.Kind].Group != v1alpha1.BlueprintGroup {
				c.kinds[resource.Kind] = schema.GroupVersionResource{Group: group, Version: version, Resource: resource.Name}
			}
		}
	}
	return c, ctx.Err()
}

// Installed reports whether the cluster serves a kind.
func (c *Client) Installed(kind string) bool {
	_, found := c.kinds[kind]
	return found
}

// NotInstalled says how to install a kind that the cluster does not serve.
func NotInstalled(kind string) string {
	if _, inCatalog := catalog.Find(kind); inCatalog {
		return fmt.Sprintf("the kind %s is not installed; an administrator can add it to the operator's --kinds", kind)
	}
	return fmt.Sprintf("the kind %s is not installed; it needs Cairn's CRDs and, unless it is Stack, its Blueprint", kind)
}

// GroupOf returns the API group that a kind is in, or would be in.
func (c *Client) GroupOf(kind string) string {
	if served, installed := c.kinds[kind]; installed {
		return served.Group
	}
	if entry, found := catalog.Find(kind); found {
		return entry.Group
	}
	if kind == v1alpha1.KindStack {
		return v1alpha1.Group
	}
	return v1alpha1.BlueprintGroup
}

// Identify reads KIND/NAME in the client's namespace. As with kubectl, KIND may be in any case, plural, or have its group.
func (c *Client) Identify(argument string) (v1alpha1.ObjectReference, error) {
	typed, name, _ := strings.Cut(argument, "/")
	if typed == "" || name == "" || strings.Contains(name, "/") {
		return v1alpha1.ObjectReference{}, ui.Usagef("%q is not KIND/NAME, such as SQSQueue/orders", argument)
	}
	typed, _, _ = strings.Cut(typed, ".")
	kinds := slices.Sorted(maps.Keys(c.kinds))
	for _, kind := range kinds {
		if strings.EqualFold(typed, kind) || strings.EqualFold(typed, c.kinds[kind].Resource) {
			return v1alpha1.ObjectReference{Kind: kind, Namespace: c.Namespace, Name: name}, nil
		}
	}
	if nearest := catalog.NearestKind(typed); strings.EqualFold(nearest, typed) {
		return v1alpha1.ObjectReference{}, errors.New(NotInstalled(nearest))
	}
	if suggestion := ownschema.Suggest(typed, kinds); suggestion != "" {
		return v1alpha1.ObjectReference{}, errors.New("there is no kind " + typed + suggestion)
	}
	return v1alpha1.ObjectReference{}, errors.New(templates.UnknownKind(typed))
}

// Get reads an object. It returns nil if there is none.
func (c *Client) Get(ctx context.Context, id v1alpha1.ObjectReference) (*v1alpha1.Resource, error) {
	if !c.Installed(id.Kind) {
		return nil, c.undiscovered[c.GroupOf(id.Kind)]
	}
	return get[v1alpha1.Resource](ctx, c.at(c.kinds[id.Kind], id.Namespace), id.Name)
}

// Annotate sets an annotation on the object that was read, and not on a later one of the same name.
func (c *Client) Annotate(ctx context.Context, object *v1alpha1.Resource, key, value string) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": object.UID, "annotations": map[string]string{key: value}}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := c.at(c.kinds[object.Kind], object.Namespace).request(http.MethodPatch).Name(object.Name).Param("fieldManager", "cairn-cli")
	return request.SetHeader("Content-Type", string(types.MergePatchType)).Body(patch).Do(ctx).Error()
}

// NeedsBlueprints says what a user lacks who may not read the Blueprint of an instance.
const NeedsBlueprints = "an instance is rendered from its Blueprint, and you lack the right to list blueprints.cairn.dev; " +
	"an administrator can give it with a ClusterRoleBinding to the chart's role cairn-view-blueprints"
