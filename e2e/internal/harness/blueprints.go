package harness

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// ServeBlueprint makes a Blueprint whose name is its kind in lower case, and waits until it takes instances.
// more is the rest of its spec.
func (e *Env) ServeBlueprint(kind, template, more string) {
	e.t.Helper()
	e.CreateReady(v1alpha1.KindBlueprint, strings.ToLower(kind), fmt.Sprintf("kind: %s, template: %q, %s", kind, template, more))
	definition := &apiextensionsv1.CustomResourceDefinition{}
	e.WaitExists(crd.Plural(kind)+"."+v1alpha1.BlueprintGroup, definition)
	require.True(e.t, apihelpers.IsCRDConditionTrue(definition, apiextensionsv1.Established), "a Ready Blueprint takes instances")
	e.WaitServed(kind)
}

// EditBlueprint replaces a Blueprint's template.
func (e *Env) EditBlueprint(name, template string) {
	e.t.Helper()
	e.Patch(v1alpha1.KindBlueprint, name, fmt.Sprintf("spec: {template: %q}", template))
}

// Blueprint waits until a Blueprint exists, and returns it.
func (e *Env) Blueprint(name string) *v1alpha1.Blueprint {
	e.t.Helper()
	blueprint := &v1alpha1.Blueprint{}
	e.WaitExists(name, blueprint)
	return blueprint
}
