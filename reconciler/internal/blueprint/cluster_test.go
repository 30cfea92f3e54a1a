package blueprint

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/crds"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

type values = map[string]any

// cluster is an API server and the store, for one kind. It implements Objects and CRDs, with Kubernetes' own pruning,
// defaulting and validation. It is as slow as it may be: a stored CRD takes effect only when that is awaited, and the
// store learns of an edit to a spec only from a listing.
type cluster struct {
	t    *testing.T
	kind string

	stored *definition
	// serving is the schema of spec.properties by which requests are handled.
	serving  *apiextensions.JSONSchemaProps
	etcd     map[string]values
	statuses map[string]v1alpha1.ResourceStatus
	writes   int

	state store.KindState
	// listed holds the properties that the store has for each instance.
	listed    map[string]values
	relisting bool

	// beforeCall runs ahead of each call that would reach the API server, and its error fails that call.
	beforeCall func(name string) error
	// conditions are those that a CRD gets when it is stored.
	conditions []apiextensionsv1.CustomResourceDefinitionCondition
	clash      *definition
}

func newCluster(t *testing.T, kind string) *cluster {
	return &cluster{
		t: t, kind: kind, etcd: map[string]values{}, statuses: map[string]v1alpha1.ResourceStatus{}, listed: map[string]values{},
		beforeCall: func(string) error { return nil },
		conditions: []apiextensionsv1.CustomResourceDefinitionCondition{{Type: apiextensionsv1.Established, Status: "True"}},
	}
}

func (c *cluster) Get(context.Context, string) (*definition, error) {
	return c.stored, c.beforeCall("Get")
}

func (c *cluster) Clash(context.Context, string) (*definition, error) { return c.clash, nil }

func (c *cluster) Apply(_ context.Context, wanted *definition) (*definition, error) {
	if err := c.beforeCall("Apply"); err != nil {
		return c.stored, err
	}
	if c.stored == nil || !maps.Equal(c.stored.Annotations, wanted.Annotations) {
		c.writes++
	}
	c.stored = wanted
	c.stored.Status.Conditions = c.conditions
	return c.stored, nil
}

func (c *cluster) AwaitSchema(context.Context, *definition) error {
	if err := c.beforeCall("AwaitSchema"); err != nil {
		return err
	}
	c.takeUpSchema()
	return nil
}

func (c *cluster) takeUpSchema() {
	external := crds.Properties(c.stored)
	c.serving = &apiextensions.JSONSchemaProps{}
	require.NoError(c.t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, c.serving, nil))
}

func (c *cluster) Relist(string) { c.relisting = true }

func (c *cluster) AwaitListed(context.Context, string) error {
	if err := c.beforeCall("AwaitListed"); err != nil {
		return err
	}
	if c.relisting {
		c.list()
	}
	c.relisting = false
	return c.beforeCall("the end of AwaitListed")
}

func (c *cluster) list() {
	c.state = store.KindState{Kind: store.Kind{Name: c.kind, Group: v1alpha1.BlueprintGroup}, Served: true, Listed: true}
	clear(c.listed)
	for name := range c.etcd {
		c.listed[name] = c.read(name)
	}
}

func (c *cluster) KindState(string) store.KindState { return c.state }

func (c *cluster) List(string, string) (instances []*v1alpha1.Resource) {
	for _, name := range slices.Sorted(maps.Keys(c.listed)) {
		properties, err := json.Marshal(c.listed[name])
		require.NoError(c.t, err)
		instances = append(instances, &v1alpha1.Resource{
			TypeMeta:   metav1.TypeMeta{APIVersion: c.state.Group + "/" + v1alpha1.Version, Kind: c.kind},
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Spec:       v1alpha1.ResourceSpec{Properties: &apiextensionsv1.JSON{Raw: properties}},
			Status:     c.statuses[name],
		})
	}
	return instances
}

// coerce prunes and defaults properties, and reports whether it dropped any.
func (c *cluster) coerce(properties values) (_ values, pruned bool) {
	structural, err := structuralschema.NewStructural(c.serving)
	require.NoError(c.t, err)
	coerced := values{}
	maps.Copy(coerced, properties)
	pruning.Prune(coerced, structural, false)
	pruned = len(coerced) < len(properties)
	defaulting.Default(coerced, structural)
	return coerced, pruned
}

func (c *cluster) read(name string) values {
	properties, _ := c.coerce(c.etcd[name])
	return properties
}

// apply creates or edits an instance as kubectl would, and reports whether the API server took that.
func (c *cluster) apply(name string, properties values) bool {
	coerced, pruned := c.coerce(properties)
	validator, _, err := validation.NewSchemaValidator(c.serving)
	require.NoError(c.t, err)
	if pruned || len(validation.ValidateCustomResource(nil, coerced, validator)) > 0 {
		return false
	}
	c.etcd[name] = coerced
	return true
}
