package publish

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// deployerAnnotations are left by Helm, a client-side kubectl apply and Argo CD. The chart's operator-policy.yaml lists them too.
var deployerAnnotations = []string{
	"meta.helm.sh/release-name", "kubectl.kubernetes.io/last-applied-configuration", "argocd.argoproj.io/tracking-id",
}

// takenOver is true for a target that someone else deploys or controls, which Cairn then never deletes. An edit alone is
// no takeover. Cairn does not apply on the server, so a manager that does, such as Flux, is someone else.
func takenOver(object client.Object) bool {
	if owner, uid := ownerOf(object); uid != "" && owner.Kind == "" {
		return true
	}
	for _, key := range deployerAnnotations {
		if _, present := object.GetAnnotations()[key]; present && !slices.Contains(listed(object, annotationWritten), key) {
			return true
		}
	}
	return slices.ContainsFunc(object.GetManagedFields(), func(manager metav1.ManagedFieldsEntry) bool {
		return manager.Operation == metav1.ManagedFieldsOperationApply
	})
}

// otherOwners lists an object's owners without its controller.
func otherOwners(object client.Object) []metav1.OwnerReference {
	isController := func(r metav1.OwnerReference) bool { return ptr.Deref(r.Controller, false) }
	return slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), isController)
}
