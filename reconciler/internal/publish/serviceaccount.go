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
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/templates"
)

// defaultServiceAccount is Kubernetes' own, and outlives a role even if Cairn was first to create it in a new namespace.
const defaultServiceAccount = "default"

// annotationCreated marks a ServiceAccount that goes with its role. An owner reference would not do: the garbage collector
// follows that without asking Cairn, also when the ServiceAccount has been taken over.
const annotationCreated = "cairn.dev/created"

// Binding asks for a ServiceAccount that may assume a role.
type Binding struct {
	templates.ServiceAccount
	RoleARN string
	// Exists reports whether another object of the namespace still exists.
	Exists func(kind, name string) bool
}

// Bound says how a ServiceAccount was found.
type Bound int

const (
	// InTime means that every pod with the ServiceAccount can have the role.
	InTime Bound = iota
	// Late means that the ServiceAccount let pods in before EKS would give them the role.
	Late
	// Awaited means that the ServiceAccount does not exist, and is not Cairn's to create.
	Awaited
)

// Bind creates a role's ServiceAccount, or annotates one that exists.
func (p *Publisher) Bind(ctx context.Context, role *v1alpha1.Resource, binding Binding) (Bound, error) {
	bound := InTime
	live, err := p.core.ServiceAccounts(role.Namespace).Get(ctx, binding.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) && binding.NeverCreate:
		return Awaited, nil
	case apierrors.IsNotFound(err):
		err = p.createServiceAccount(ctx, role, binding)
	case err == nil:
		if binding.comesLate(live, role) {
			bound = Late
		}
		err = p.bindExisting(ctx, live, role, binding)
	}
	field := "spec.assumedBy.serviceAccount"
	if resolve.IsInstance(role) {
		field = "blueprint.serviceAccount"
	}
	return bound, judgeWrite(field, "ServiceAccount", binding.Name, err)
}

func (p *Publisher) createServiceAccount(ctx context.Context, role *v1alpha1.Resource, binding Binding) error {
	created := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: binding.Name, Annotations: binding.annotations(role)}}
	if binding.Name != defaultServiceAccount {
		created.Annotations[annotationCreated] = "true"
	}
	_, err := p.core.ServiceAccounts(role.Namespace).Create(ctx, created, metav1.CreateOptions{FieldManager: store.FieldManager})
	return err
}

func (p *Publisher) bindExisting(ctx context.Context, live *corev1.ServiceAccount, role *v1alpha1.Resource, binding Binding) error {
	if err := binding.checkFree(live, role); err != nil {
		return err
	}
	if err := p.dropOwnerReference(ctx, live, role); err != nil {
		return err
	}
	annotations := binding.annotations(role)
	if mark, made := live.Annotations[annotationCreated]; made && !binding.NeverCreate && !takenOver(live) {
		annotations[annotationCreated] = mark
	}
	return p.annotate(ctx, live, annotations)
}

// dropOwnerReference gives a ServiceAccount that an earlier release made the annotation in its place.
func (p *Publisher) dropOwnerReference(ctx context.Context, live *corev1.ServiceAccount, role *v1alpha1.Resource) error {
	if !metav1.IsControlledBy(live, role) {
		return nil
	}
	return p.patchMetadata(ctx, live, map[string]any{
		"ownerReferences": otherOwners(live), "annotations": map[string]string{annotationCreated: "true"},
	})
}

// comesLate is true if pods may have been admitted that EKS did not give this role. It decides from the ServiceAccount
// alone, since the operator may not read pods.
func (b Binding) comesLate(live *corev1.ServiceAccount, role *v1alpha1.Resource) bool {
	if b.ByAssociation() {
		// Status has the name from when the association first worked, also while the ServiceAccount is awaited.
		return role.Status.ServiceAccount != b.Name && live.Annotations[v1alpha1.AnnotationOwner] != ownerName(role)
	}
	return b.RoleAnnotation != "" && live.Annotations[b.RoleAnnotation] != b.RoleARN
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
		advice := "add these grants to that role with an IAMRolePolicy"
		// An instance has no grants, and an IAMRolePolicy cannot name the role inside one.
		if kind != role.Kind || resolve.IsInstance(role) {
			advice = "one of the two needs another ServiceAccount, which for an instance means another name"
		}
		return conflict("the ServiceAccount %s already belongs to %s, and can have one role; %s", live.Name, owner, advice)
	case named != "" && named != b.RoleARN:
		return conflict("the ServiceAccount %s already names another role; remove its annotation %s", live.Name, b.RoleAnnotation)
	default:
		return nil
	}
}

// Unbind deletes a ServiceAccount that Cairn made and nobody has taken over, and takes Cairn's marks off any other.
func (p *Publisher) Unbind(ctx context.Context, role *v1alpha1.Resource, name string) error {
	accounts := p.core.ServiceAccounts(role.Namespace)
	live, err := accounts.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil, live.Annotations[v1alpha1.AnnotationOwner] != ownerName(role):
	case (live.Annotations[annotationCreated] != "" || metav1.IsControlledBy(live, role)) && !takenOver(live):
		err = accounts.Delete(ctx, name, *ifUnchanged(live))
	default:
		if err = p.dropOwnerReference(ctx, live, role); err == nil {
			err = p.annotate(ctx, live, nil)
		}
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
	return p.patchMetadata(ctx, live, map[string]any{"annotations": changes})
}

// patchMetadata fails if the ServiceAccount has changed since it was read. Otherwise it brings live up to date.
func (p *Publisher) patchMetadata(ctx context.Context, live *corev1.ServiceAccount, metadata map[string]any) error {
	metadata["resourceVersion"] = live.ResourceVersion
	patch, err := json.Marshal(map[string]any{"metadata": metadata})
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: store.FieldManager}
	patched, err := p.core.ServiceAccounts(live.Namespace).Patch(ctx, live.Name, types.MergePatchType, patch, options)
	if err == nil {
		*live = *patched
	}
	return err
}

// annotationChanges has nil for an annotation to remove.
func annotationChanges(live *corev1.ServiceAccount, annotations map[string]string) map[string]*string {
	changes := map[string]*string{}
	for _, name := range append(listed(live, annotationWritten), annotationWritten, annotationCreated, v1alpha1.AnnotationOwner) {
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
