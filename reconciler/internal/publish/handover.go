package publish

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// HandOver gives an object's targets to another of its namespace, as they are. The heir later removes those that it does
// not want, so pods never lack one. A ServiceAccount goes along only if both roles name it.
func (p *Publisher) HandOver(ctx context.Context, from, to *v1alpha1.Resource) error {
	p.mutex.Lock()
	owned := slices.Clone(p.byOwner[resolve.IDOf(from)])
	p.mutex.Unlock()
	for _, target := range owned {
		object, err := read(ctx, p.core, target)
		if has, _ := ownerOf(object); err == nil && has == resolve.IDOf(from) {
			setOwner(object, to)
			err = p.replace(ctx, target, object)
		}
		if k := kinds[target.Kind]; client.IgnoreNotFound(err) != nil {
			return judgeWrite("spec.outputs."+k.field, k.name, target.Name, err)
		}
	}
	if by := to.Spec.AssumedBy; by != nil && by.ServiceAccount != "" {
		err := p.handOverServiceAccount(ctx, by.ServiceAccount, from, to)
		return judgeWrite("spec.assumedBy.serviceAccount", "ServiceAccount", by.ServiceAccount, client.IgnoreNotFound(err))
	}
	return nil
}

// handOverServiceAccount keeps the ServiceAccount's UID, to which the tokens of running pods are bound.
func (p *Publisher) handOverServiceAccount(ctx context.Context, name string, from, to *v1alpha1.Resource) error {
	if from.Status.ServiceAccount != name && (from.Spec.AssumedBy == nil || from.Spec.AssumedBy.ServiceAccount != name) {
		return nil
	}
	live, err := p.core.ServiceAccounts(from.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil || live.Annotations[v1alpha1.AnnotationOwner] != ownerName(from) {
		return err
	}
	metadata := map[string]any{"annotations": map[string]string{v1alpha1.AnnotationOwner: ownerName(to)}}
	if metav1.IsControlledBy(live, from) {
		setOwner(live, to)
		metadata["ownerReferences"] = live.OwnerReferences
	}
	return p.patchMetadata(ctx, live, metadata)
}
