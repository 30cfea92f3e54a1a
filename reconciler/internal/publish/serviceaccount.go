package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/templates"
)

// defaultServiceAccount is Kubernetes' own, and outlives a role even if Cairn was first to create it in a new namespace.
const defaultServiceAccount = "default"

// Binding asks for a ServiceAccount that may assume a role.
type Binding struct {
	templates.ServiceAccount
	RoleARN string
	// Exists reports whether another object of the namespace still exists.
	Exists func(kind, name string) bool
}

// Bind creates a role's ServiceAccount, or annotates one that exists.
func (p *Publisher) Bind(ctx context.Context, role *v1alpha1.Resource, binding Binding) error {
	annotations := binding.annotations(role)
	accounts := p.core.ServiceAccounts(role.Namespace)
	live, err := accounts.Get(ctx, binding.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		created := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: binding.Name, Annotations: annotations}}
		if binding.Name != defaultServiceAccount {
			created.OwnerReferences = []metav1.OwnerReference{ownerReference(role)}
		}
		_, err = accounts.Create(ctx, created, metav1.CreateOptions{FieldManager: store.FieldManager})
	case err == nil:
		if err := binding.checkFree(live, role); err != nil {
			return err
		}
		err = p.annotate(ctx, live, annotations)
	}
	return judgeWrite("spec.assumedBy.serviceAccount", "ServiceAccount", binding.Name, err)
}

func (b Binding) annotations(role *v1alpha1.Resource) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, b.Annotations)
	if b.RoleAnnotation != "" {
		annotations[b.RoleAnnotation] = b.RoleARN
	}
	annotations[annotationWritten] = strings.Join(slices.Sorted(maps.Keys(annotations)), ",")
	annotations[v1alpha1.AnnotationOwner] = ownerName(role)
	return annotations
}

// checkFree keeps Cairn from moving running pods to another role.
func (b Binding) checkFree(live *corev1.ServiceAccount, role *v1alpha1.Resource) error {
	owner := live.Annotations[v1alpha1.AnnotationOwner]
	kind, name, owned := strings.Cut(owner, "/")
	named := live.Annotations[b.RoleAnnotation]
	switch {
	case owner == ownerName(role), owned && !b.Exists(kind, name):
		return nil
	case owned:
		return conflict("the ServiceAccount %s already belongs to %s, and can have one role; add these grants to that role with an IAMRolePolicy",
			live.Name, owner)
	case named != "" && named != b.RoleARN:
		return conflict("the ServiceAccount %s already names another role; remove its annotation %s", live.Name, b.RoleAnnotation)
	default:
		return nil
	}
}

// Unbind deletes a ServiceAccount that Cairn made for a role, and takes Cairn's annotations off any other.
func (p *Publisher) Unbind(ctx context.Context, role *v1alpha1.Resource, name string) error {
	accounts := p.core.ServiceAccounts(role.Namespace)
	live, err := accounts.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil, live.Annotations[v1alpha1.AnnotationOwner] != ownerName(role):
	case metav1.IsControlledBy(live, role):
		err = accounts.Delete(ctx, name, *metav1.NewPreconditionDeleteOptions(string(live.UID)))
	default:
		err = p.annotate(ctx, live, nil)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("letting go of the ServiceAccount %s: %w", name, err)
	}
	return nil
}

// annotate sets Cairn's annotations to exactly these, and touches nothing else: a chart may own the rest.
func (p *Publisher) annotate(ctx context.Context, live *corev1.ServiceAccount, annotations map[string]string) error {
	changes := annotationChanges(live, annotations)
	if len(changes) == 0 {
		return nil
	}
	patch, err := json.Marshal(map[string]store.MetadataPatch{"metadata": {ResourceVersion: live.ResourceVersion, Annotations: changes}})
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: store.FieldManager}
	_, err = p.core.ServiceAccounts(live.Namespace).Patch(ctx, live.Name, types.MergePatchType, patch, options)
	return err
}

// annotationChanges has nil for an annotation to remove.
func annotationChanges(live *corev1.ServiceAccount, annotations map[string]string) map[string]*string {
	changes := map[string]*string{}
	for _, name := range append(listed(live, annotationWritten), annotationWritten, v1alpha1.AnnotationOwner) {
		_, present := live.Annotations[name]
		if _, wanted := annotations[name]; present && !wanted {
			changes[name] = nil
		}
	}
	for name, value := range annotations {
		if have, present := live.Annotations[name]; !present || have != value {
			changes[name] = &value
		}
	}
	return changes
}
