package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

func (p *Publisher) request(verb string, target resolve.ID) *rest.Request {
	return p.core.RESTClient().Verb(verb).Namespace(target.Namespace).Resource(target.Kind)
}

// Write makes a target hold the content, unless it is someone else's. It calls beforeRead ahead of looking at one that
// is in the way, so that the caller can watch for its removal.
func (p *Publisher) Write(ctx context.Context, owner *v1alpha1.Resource, target resolve.ID, content Content, beforeRead func()) error {
	wanted, known := entry{resolve.IDOf(owner), p.digest(owner.UID, content)}, p.get(target)
	if known == wanted || known == (entry{wanted.owner, p.digest(uidTakenOver, content)}) {
		return nil
	}
	var err error
	if known == (entry{}) {
		object := kinds[target.Kind].empty().(client.Object)
		object.SetName(target.Name)
		err = p.send(ctx, p.request(http.MethodPost, target), target, wanted, fill(object, target, owner, content))
	}
	if known != (entry{}) || apierrors.IsAlreadyExists(err) {
		beforeRead()
		err = p.update(ctx, owner, target, content)
	}
	k := kinds[target.Kind]
	return judgeWrite("spec.outputs."+k.field, k.name, target.Name, err)
}

func (p *Publisher) update(ctx context.Context, owner *v1alpha1.Resource, target resolve.ID, content Content) error {
	object, err := read(ctx, p.core, target)
	if err != nil {
		return err
	}
	if has, _ := ownerOf(object); has != resolve.IDOf(owner) {
		k := kinds[target.Kind]
		return conflict("the %s %s exists and is not this object's, so Cairn will not touch it; delete it, or set spec.outputs.%s.name",
			k.name, target.Name, k.field)
	}
	return p.replace(ctx, target, fill(object, target, owner, content))
}

func (p *Publisher) replace(ctx context.Context, target resolve.ID, object client.Object) error {
	return p.send(ctx, p.request(http.MethodPut, target).Name(target.Name), target, p.entryOf(target.Kind, object), object)
}

// send records the target first. Recording it afterwards could undo the news of an edit that came right after the write.
func (p *Publisher) send(ctx context.Context, request *rest.Request, target resolve.ID, wanted entry, object client.Object) error {
	old := p.set(target, wanted)
	err := request.Param("fieldManager", store.FieldManager).Body(object).Do(ctx).Error()
	if err != nil && p.get(target) == wanted {
		p.set(target, old)
	}
	return err
}

func fill(object client.Object, target resolve.ID, owner *v1alpha1.Resource, content Content) client.Object {
	objectLabels, annotations := labels.Merge(object.GetLabels(), nil), labels.Merge(object.GetAnnotations(), nil)
	replace := func(into, wanted map[string]string, list string) {
		for _, key := range listed(object, list) {
			delete(into, key)
		}
		maps.Copy(into, wanted)
		delete(annotations, list)
		if len(wanted) > 0 {
			annotations[list] = strings.Join(slices.Sorted(maps.Keys(wanted)), ",")
		}
	}
	replace(objectLabels, content.Labels, annotationLabels)
	replace(annotations, content.Annotations, annotationWritten)
	objectLabels[v1alpha1.LabelPublished] = "true"
	object.SetLabels(objectLabels)
	object.SetAnnotations(annotations)
	setOwner(object, owner)
	kinds[target.Kind].setData(object, content.Data)
	return object
}

// setOwner keeps the garbage collector away from a target that has been taken over.
func setOwner(object client.Object, owner *v1alpha1.Resource) {
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{v1alpha1.AnnotationOwner: ownerName(owner)}))
	owners := otherOwners(object)
	if !takenOver(object) {
		owners = append(owners, ownerReference(owner))
	}
	object.SetOwnerReferences(owners)
}

// Prune removes an object's targets, except those listed.
func (p *Publisher) Prune(ctx context.Context, owner *v1alpha1.Resource, keep []resolve.ID) error {
	p.mutex.Lock()
	owned := slices.Clone(p.byOwner[resolve.IDOf(owner)])
	p.mutex.Unlock()
	var failures []error
	for _, target := range owned {
		if slices.Contains(keep, target) {
			continue
		}
		object, err := read(ctx, p.core, target)
		if has, _ := ownerOf(object); err == nil && has == resolve.IDOf(owner) {
			err = p.remove(ctx, target, object)
		}
		if client.IgnoreNotFound(err) != nil {
			failures = append(failures, fmt.Errorf("removing the %s %s: %w", kinds[target.Kind].name, target.Name, err))
		}
	}
	return errors.Join(failures...)
}

// remove deletes a target, or only takes Cairn's marks off one that has been taken over.
func (p *Publisher) remove(ctx context.Context, target resolve.ID, object client.Object) error {
	if !takenOver(object) {
		return p.request(http.MethodDelete, target).Name(target.Name).Body(ifUnchanged(object)).Do(ctx).Error()
	}
	object.SetOwnerReferences(otherOwners(object))
	delete(object.GetLabels(), v1alpha1.LabelPublished)
	for _, key := range []string{v1alpha1.AnnotationOwner, annotationWritten, annotationLabels} {
		delete(object.GetAnnotations(), key)
	}
	return p.request(http.MethodPut, target).Name(target.Name).Param("fieldManager", store.FieldManager).Body(object).Do(ctx).Error()
}

// ifUnchanged stops a deletion if the object has been taken over or made anew since it was read.
func ifUnchanged(object client.Object) *metav1.DeleteOptions {
	same := metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	return &metav1.DeleteOptions{Preconditions: &same}
}

// ConflictError says that a target cannot be written until something outside Cairn changes.
type ConflictError struct{ message string }

func (e *ConflictError) Error() string { return e.message }

func conflict(format string, args ...any) error { return &ConflictError{fmt.Sprintf(format, args...)} }

// judgeWrite is the one rule for every target. A refusal, such as a quota's or an admission policy's, is a conflict.
func judgeWrite(field, kind, name string, err error) error {
	_, isConflict := errors.AsType[*ConflictError](err)
	switch {
	case err == nil, apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return nil
	case isConflict:
		return err
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return conflict("%s: Kubernetes refused the %s %s: %v. Cairn keeps trying", field, kind, name, err)
	default:
		return fmt.Errorf("writing the %s %s: %w", kind, name, err)
	}
}
