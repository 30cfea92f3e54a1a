package recording

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// TargetKinds are the core kinds that an object can publish.
var TargetKinds = []string{"ConfigMap", "Secret", "Service", "ServiceAccount"}

// CaptureKubernetes takes down every CRD, the given namespaces, and the custom resources and targets that are in those
// namespaces or in none. No operator may be running.
func CaptureKubernetes(ctx context.Context, cluster *harness.Cluster, namespaces []string) (Kubernetes, error) {
	k := Kubernetes{ManagedFields: map[types.UID][]metav1.ManagedFieldsEntry{}}
	var crds apiextensionsv1.CustomResourceDefinitionList
	if err := cluster.Admin.Client.List(ctx, &crds); err != nil {
		return k, err
	}
	kinds := []schema.GroupVersionKind{{Version: "v1", Kind: "Namespace"}}
	for _, crd := range crds.Items {
		crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		crd.ResourceVersion = ""
		k.CRDs = append(k.CRDs, &crd)
		kinds = append(kinds, schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.Kind})
	}
	for _, kind := range TargetKinds {
		kinds = append(kinds, schema.GroupVersionKind{Version: "v1", Kind: kind})
	}
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := cluster.Admin.Client.List(ctx, list); err != nil {
			return k, err
		}
		for _, object := range list.Items {
			if belongs(&object, namespaces) {
				k.ManagedFields[object.GetUID()] = object.GetManagedFields()
				k.Objects = append(k.Objects, withoutBookkeeping(&object))
			}
		}
	}
	return k, nil
}

// AddDeleted adds an object whose stack was retained.
func (k *Kubernetes) AddDeleted(object *unstructured.Unstructured) {
	k.Deleted = append(k.Deleted, withoutBookkeeping(object))
}

func belongs(object *unstructured.Unstructured, namespaces []string) bool {
	switch {
	case object.GetKind() == "Namespace":
		return slices.Contains(namespaces, object.GetName())
	case object.GetKind() == "ServiceAccount" && object.GetName() == "default":
		return false // Kubernetes makes it.
	default:
		return object.GetNamespace() == "" || slices.Contains(namespaces, object.GetNamespace())
	}
}

func withoutBookkeeping(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	object.SetResourceVersion("")
	return object
}

// Restore puts the CRDs and the objects into an empty cluster.
func (k Kubernetes) Restore(ctx context.Context, cluster *harness.Cluster) error {
	for _, crd := range k.CRDs {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		if err != nil {
			return err
		}
		if err := cluster.Restore(ctx, &unstructured.Unstructured{Object: fields}); err != nil {
			return err
		}
	}
	if err := cluster.WaitDiscovered(ctx, k.CRDs...); err != nil {
		return err
	}
	for _, object := range k.Objects {
		object = object.DeepCopy()
		object.SetManagedFields(k.ManagedFields[object.GetUID()])
		if err := cluster.Restore(ctx, object); err != nil {
			return err
		}
	}
	return nil
}
