package crds

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/catalog/naming"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// BlueprintCRD is the name of the CRD of a Blueprint's kind.
func BlueprintCRD(kind string) string { return naming.Plural(kind) + "." + v1alpha1.BlueprintGroup }

// ForBlueprint builds the CRD of a Blueprint's kind. Its first column's description is a mark that names the schema.
func ForBlueprint(kind string, properties apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
	definition := crd.ForBlueprint(kind, properties)
	column := &definition.Spec.Versions[0].AdditionalPrinterColumns[0]
	column.Description = "Whether AWS runs the spec. Schema " + definition.Annotations[crd.AnnotationSchemaHash]
	// The hash must cover the mark, or Apply would take the same CRD without one for up to date.
	definition.Annotations[crd.AnnotationSchemaHash] = fmt.Sprintf("%x", sha256.Sum256([]byte(column.Description)))
	return definition
}

// Properties returns the schema of spec.properties in the CRD of a Blueprint's kind. A nil CRD has an empty one.
func Properties(definition *apiextensionsv1.CustomResourceDefinition) apiextensionsv1.JSONSchemaProps {
	if definition == nil {
		return apiextensionsv1.JSONSchemaProps{}
	}
	schema, err := apihelpers.GetSchemaForVersion(definition, v1alpha1.Version)
	if err != nil || schema == nil || schema.OpenAPIV3Schema == nil {
		return apiextensionsv1.JSONSchemaProps{}
	}
	return schema.OpenAPIV3Schema.Properties["spec"].Properties["properties"]
}

// AwaitSchema returns once the API server handles requests by a CRD from ForBlueprint. That comes a moment after the
// CRD is stored, and no condition tells of it. So this lists the objects as a table until a column shows the mark.
func (c *Client) AwaitSchema(ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition) error {
	mark := definition.Spec.Versions[0].AdditionalPrinterColumns[0].Description
	err := wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		body, err := c.listOne(ctx, definition)
		if err != nil {
			return false, client.IgnoreNotFound(err)
		}
		var table metav1.Table
		if err := json.Unmarshal(body, &table); err != nil {
			return false, err
		}
		return slices.ContainsFunc(table.ColumnDefinitions, func(column metav1.TableColumnDefinition) bool {
			return column.Description == mark
		}), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the API server to serve the CRD %s: %w", definition.Name, err)
	}
	return nil
}

// Clash finds another Blueprint kind's CRD that has one of a kind's names, or returns nil. CRDs outlive their
// Blueprints, and the API server would store a second one with such a name but never serve it.
func (c *Client) Clash(ctx context.Context, kind string) (*apiextensionsv1.CustomResourceDefinition, error) {
	list, err := c.list(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	wanted := crd.ForBlueprint(kind, apiextensionsv1.JSONSchemaProps{}).Spec.Names
	for _, item := range list.Items {
		if _, group, _ := strings.Cut(item.Name, "."); group != v1alpha1.BlueprintGroup {
			continue
		}
		other, err := c.Get(ctx, item.Name)
		if err != nil {
			return nil, err
		}
		if other != nil && other.Spec.Names.Kind != kind && shareName(other.Spec.Names, wanted) {
			return other, nil
		}
	}
	return nil, nil
}

func shareName(a, b apiextensionsv1.CustomResourceDefinitionNames) bool {
	return slices.ContainsFunc([]string{a.Plural, a.Singular, a.Kind, a.ListKind}, func(name string) bool {
		return slices.Contains([]string{b.Plural, b.Singular, b.Kind, b.ListKind}, name)
	})
}

// fitsInstances is false for a CRD in the Blueprints' group that someone else wrote, and that Cairn could never list or
// write the status of, or that takes another kind's name. Serving it would hold up every deletion, or displace that kind.
func fitsInstances(definition *apiextensionsv1.CustomResourceDefinition) bool {
	kind := definition.Spec.Names.Kind
	_, inCatalog := catalog.Find(kind)
	_, fromCairn := definition.Annotations[crd.AnnotationSchemaHash]
	if inCatalog && !fromCairn || slices.Contains([]string{v1alpha1.KindStack, v1alpha1.KindAccount, v1alpha1.KindBlueprint}, kind) {
		return false
	}
	subresources, err := apihelpers.GetSubresourcesForVersion(definition, v1alpha1.Version)
	return err == nil && subresources != nil && subresources.Status != nil && definition.Spec.Scope == apiextensionsv1.NamespaceScoped
}
