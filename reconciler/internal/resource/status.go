package resource

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

func setOutcome(p *pass, outcome *report.Outcome) {
	p.status.ObservedGeneration = p.object.Generation
	outcome.Apply(&p.status.Conditions, p.object.Generation)
	sayRevision(p, outcome.IsReady())
	if !p.stackRead && p.saved.Status.Stack == nil {
		// A deletion takes a saved status.stack as proof that Cairn has looked for the stack, so none is saved before that.
		p.status.Stack = nil
	}
}

// keepUnsaid is for a pass with no outcome. It undoes the changes to status that would mislead beside the old conditions.
func keepUnsaid(p *pass) {
	if p.saved.Status.Stack == nil {
		// Nothing has been sent or said yet, and the next pass finds the same again.
		p.discardStatus()
	}
	unsayRevision(p)
}

func (p *pass) discardStatus() { *p.status = *p.saved.Status.DeepCopy() }

// saveStatus writes the status if it has changed, and announces the news in it.
func saveStatus(ctx context.Context, p *pass, k kube) (result, error) {
	if !p.observes() {
		notePasswordDoubt(p)
	}
	report.EscapeStatus(p.status)
	before := p.saved.Status
	// The first comparison is the cheap one. The second also treats an empty list as equal to a missing one.
	if !p.memo.unsure && (reflect.DeepEqual(before, *p.status) || equality.Semantic.DeepEqual(before, *p.status)) {
		return done{}, nil
	}
	saved, err := k.objects.UpdateStatus(ctx, p.object)
	if !apierrors.IsConflict(err) {
		p.memo.unsure = err != nil
	}
	if err != nil {
		return nil, fmt.Errorf("saving the status: %w", err)
	}
	*p.status = *saved.Status.DeepCopy()
	announceChanges(p, before)
	return accept(p, saved), nil
}

// confirmUnchanged comes before what cannot be undone and is no operation. It writes the saved status back, which changes
// nothing, and fails if the object has changed since the decision.
func confirmUnchanged(ctx context.Context, p *pass, k kube) (result, error) {
	saved, err := k.objects.UpdateStatus(ctx, p.saved.DeepCopy())
	if err != nil {
		return nil, fmt.Errorf("checking that the object has not changed: %w", err)
	}
	return accept(p, saved), nil
}

// accept takes in the reply to a write. If its spec is not the one that the pass went by, the cache had read that under
// an older schema, and nothing may be sent for it. The store has already queued the object again.
func accept(p *pass, saved *v1alpha1.Resource) result {
	p.saved, p.object.ObjectMeta = saved, saved.ObjectMeta
	if !reflect.DeepEqual(saved.Spec, p.object.Spec) {
		return postponed{}
	}
	return done{}
}

func announceChanges(p *pass, before v1alpha1.ResourceStatus) {
	if event := report.WarningNews(before.Conditions, p.status.Conditions); event != nil {
		p.announce(*event)
	}
	if event := report.News(before.Conditions, p.status.Conditions); event != nil {
		p.announce(*event)
	}
	old, now := resolve.ReadyCondition(before.Conditions), resolve.ReadyCondition(p.status.Conditions)
	if old.Status == metav1.ConditionFalse && now.Status == metav1.ConditionTrue {
		p.readyAfter = &readiness{first: len(before.Outputs) == 0, took: p.clock.Since(old.LastTransitionTime.Time)}
	}
	drifted := meta.FindStatusCondition(p.status.Conditions, v1alpha1.ConditionDrifted)
	if drifted != nil && drifted.Status == metav1.ConditionTrue && !meta.IsStatusConditionTrue(before.Conditions, v1alpha1.ConditionDrifted) {
		p.warn(drifted.Reason, drifted.Message)
	}
}

func addFinalizer(ctx context.Context, p *pass, k kube) (result, error) {
	if slices.Contains(p.object.Finalizers, v1alpha1.Finalizer) {
		return done{}, nil
	}
	finalizers := append(slices.Clone(p.object.Finalizers), v1alpha1.Finalizer)
	saved, err := k.objects.Patch(ctx, p.saved, store.MetadataPatch{Finalizers: &finalizers})
	if err != nil {
		return nil, fmt.Errorf("adding the finalizer: %w", err)
	}
	return accept(p, saved), nil
}

func removeFinalizer(ctx context.Context, p *pass, k kube) (result, error) {
	finalizers := slices.DeleteFunc(slices.Clone(p.object.Finalizers), func(name string) bool { return name == v1alpha1.Finalizer })
	if _, err := k.objects.Patch(ctx, p.saved, store.MetadataPatch{Finalizers: &finalizers}); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("removing the finalizer: %w", err)
	}
	p.memo.released = true
	return done{}, nil
}
