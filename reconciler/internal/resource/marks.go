package resource

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// maxRetainedFor bounds the annotation retained-for. Past it, one entry stands for all the rest and is never removed.
const maxRetainedFor = 20

// markDependencies tells what a retained stack depends on that it must be retained too.
func markDependencies(ctx context.Context, p *pass, k kube) (result, error) {
	return done{}, setMarks(ctx, p, k, resolve.References(p.object), true)
}

// unmarkDependencies removes those marks once the stack has an object again, or is gone. An object that found its stack
// searches for them, since its spec may no longer name all that was marked.
func unmarkDependencies(ctx context.Context, p *pass, k kube) (result, error) {
	marked := p.dependencies
	if p.memo.marksRemain {
		// The references must be in status before the marks that stand in for them go.
		if next, err := saveStatus(ctx, p, k); next != (done{}) {
			return next, err
		}
		own := p.id.String()
		marked = p.world.Search(func(object *v1alpha1.Resource) bool { return slices.Contains(marksOf(object), own) })
	}
	if err := setMarks(ctx, p, k, marked, false); err != nil {
		return nil, err
	}
	p.memo.marksRemain = false
	return done{}, nil
}

func setMarks(ctx context.Context, p *pass, k kube, ids []resolve.ID, marked bool) error {
	for _, id := range ids {
		object, err := p.world.Object(id)
		if err != nil {
			return err
		}
		if object == nil || id == p.id {
			continue
		}
		before := marksOf(object)
		after := withMark(before, p.id.String(), marked)
		if slices.Equal(before, after) {
			continue
		}
		patch := store.MetadataPatch{Annotations: map[string]*string{v1alpha1.AnnotationRetainedFor: nil}}
		if len(after) > 0 {
			patch.Annotations[v1alpha1.AnnotationRetainedFor] = new(strings.Join(after, ","))
		}
		if _, err := k.objects.Patch(ctx, object, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("changing the annotation %s of %s: %w", v1alpha1.AnnotationRetainedFor, id, err)
		}
	}
	return nil
}

func marksOf(object *v1alpha1.Resource) []string {
	return strings.FieldsFunc(object.Annotations[v1alpha1.AnnotationRetainedFor], func(r rune) bool { return r == ',' })
}

// withMark returns the marks with one added or removed.
func withMark(marks []string, mark string, present bool) []string {
	if !present {
		return slices.DeleteFunc(slices.Clone(marks), func(other string) bool { return other == mark })
	}
	if len(marks) >= maxRetainedFor && !slices.Contains(marks, mark) {
		mark = "others"
	}
	if slices.Contains(marks, mark) {
		return marks
	}
	return append(slices.Clone(marks), mark)
}
