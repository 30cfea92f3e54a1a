// Package blueprint serves each Blueprint's last good revision, and lets its instances follow an edit a few at a time.
package blueprint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/account"
	"github.com/cairn-operator/cairn/reconciler/internal/clusterscoped"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// Objects is the store, as far as the controller uses it.
type Objects interface {
	List(kind, namespace string) []*v1alpha1.Resource
	KindState(kind string) store.KindState
	Relist(kind string)
	AwaitListed(ctx context.Context, kind string) error
}

// CRDs is the client of CRDs, as far as the controller uses it.
type CRDs interface {
	Get(ctx context.Context, name string) (*definition, error)
	Apply(ctx context.Context, wanted *definition) (live *definition, err error)
	AwaitSchema(ctx context.Context, live *definition) error
	Clash(ctx context.Context, kind string) (*definition, error)
}

type definition = apiextensionsv1.CustomResourceDefinition

// Controller holds the rules for Blueprints.
type Controller struct {
	Cluster  string
	Registry *Registry
	Objects  Objects
	CRDs     CRDs
	Accounts *account.Registry
}

// AddTo has a manager run the controller once started is closed.
func (c *Controller) AddTo(mgr manager.Manager, reporter report.Reporter, scale pace.Scale, started <-chan struct{}) error {
	return builder.ControllerManagedBy(mgr).
		For(c.New()).
		WatchesRawSource(&c.Registry.queue).
		Watches(store.NamespaceMetadata(), handler.EnqueueRequestsFromMapFunc(c.Registry.withWaves),
			builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Complete(&clusterscoped.Reconciler[*v1alpha1.Blueprint]{
			Kind: v1alpha1.KindBlueprint, Rules: c, Client: mgr.GetClient(), Reporter: reporter, Scale: scale, Started: started,
		})
}

// New implements clusterscoped.Rules.
func (*Controller) New() *v1alpha1.Blueprint { return &v1alpha1.Blueprint{} }

// Status implements clusterscoped.Rules.
func (*Controller) Status(blueprint *v1alpha1.Blueprint) (*[]metav1.Condition, *int64) {
	return &blueprint.Status.Conditions, &blueprint.Status.ObservedGeneration
}

// Gone implements clusterscoped.Rules.
func (c *Controller) Gone(name string) { c.Registry.set(name, entry{}) }

// InUse implements clusterscoped.Rules.
func (c *Controller) InUse(blueprint *v1alpha1.Blueprint) string {
	kind := blueprint.Spec.Kind
	state, instances := c.Objects.KindState(kind), c.instances(kind)
	switch {
	case blueprint.Status.Revision == "":
		return ""
	case len(instances) > 0:
		return "for its instances: " + few(instances)
	case state.Loading || state.Failure != nil:
		return "until Cairn can list " + kind + ", which may still have instances"
	default:
		return ""
	}
}

// instances leaves out the objects of a catalog kind whose name a refused Blueprint asks for.
func (c *Controller) instances(kind string) []*v1alpha1.Resource {
	return slices.DeleteFunc(c.Objects.List(kind, ""), func(object *v1alpha1.Resource) bool { return !resolve.IsInstance(object) })
}

// shortly is the wait for something that the API server does within moments.
const shortly = 50 * time.Millisecond

// Sync implements clusterscoped.Rules.
func (c *Controller) Sync(ctx context.Context, blueprint *v1alpha1.Blueprint) (clusterscoped.Result, error) {
	if c.Objects.KindState(blueprint.Spec.Kind).Loading {
		return clusterscoped.Result{Again: shortly}, nil
	}
	e, unreadable := c.load(blueprint)
	saved := e
	refusal, err := c.accept(ctx, blueprint, &e)
	if state := c.Objects.KindState(e.kind); err == nil && e.Latest != nil && !state.Listed && state.Failure != nil {
		// A rollout that saw no instances would drop the revisions that they follow.
		err = fmt.Errorf("listing the objects of the kind %s: %w", e.kind, state.Failure)
	}
	outcome := refusal
	if err == nil && e.Latest != nil {
		outcome, err = c.rollOut(ctx, blueprint, &e, refusal)
	}
	if errors.Is(err, errNotEstablished) {
		return clusterscoped.Result{Again: shortly}, nil
	} else if err != nil {
		// Instances go on with what was saved before. The CRD may be in any state.
		saved.installed = ""
		c.Registry.set(e.name, saved)
		return clusterscoped.Result{}, err
	}
	if unreadable != nil {
		outcome.Message += fmt.Sprintf(" (%v)", unreadable)
	}
	// No instance may follow a revision that a restart would not know.
	return clusterscoped.Result{Outcome: outcome, Saved: func() { c.Registry.set(e.name, e) }}, nil
}

// rollOut brings a Blueprint's status up to date with its instances, and the entry with whose turn it is.
func (c *Controller) rollOut(
	ctx context.Context, blueprint *v1alpha1.Blueprint, e *entry, refusal *report.Outcome,
) (*report.Outcome, error) {
	status, instances := &blueprint.Status, c.instances(e.kind)
	waves, err := c.wavesOf(ctx, e.Rollout, instances)
	if err != nil {
		return nil, err
	}
	warnings := e.served.warningsOf(e.Latest, e.IgnoredWarnings)
	report.SetWarnings(&status.Conditions, blueprint.Generation, warnings)
	r := nextForRollout(facts{
		revision: status.Revision, rules: e.Rollout, instances: instances, waves: waves, admitted: e.admitted,
		atOnce: int(cmp.Or(blueprint.Spec.MaxConcurrentUpdates, defaultConcurrentUpdates)), doubtful: isDoubtful(warnings),
		// An edit that mends the template and ends a pause must not, if it is refused, let the old template go on.
		halted: refusal != nil && (e.Rollout != nil || wire.Refusal(blueprint) != nil),
	})
	r.describe(status)
	e.admitted, e.Stable = r.turns, status.StableRevision
	e.Rollout, _ = resolve.ReadRollout(blueprint) // A problem is in the refusal.
	status.Revisions = r.kept(*status, e.Needed(e.Latest, instances))
	if refusal == nil {
		return r.outcome(e.kind, *status), nil
	}
	refusal.Message += ". The last good revision is still served"
	if r.halted && !r.finished {
		refusal.Message += ", but its rollout waits until this is mended"
	}
	return refusal, nil
}

// load builds an entry from the Blueprint's status. Its error names the revisions that it had to leave out.
func (c *Controller) load(blueprint *v1alpha1.Blueprint) (entry, error) {
	old := c.Registry.named(blueprint.Name)
	if old.kind != blueprint.Spec.Kind {
		old = entry{}
	}
	revisions, unreadable := resolve.ReadBlueprint(blueprint, old.Revisions)
	e := entry{name: blueprint.Name, kind: blueprint.Spec.Kind, Blueprint: *revisions, served: old.served, edit: old.edit}
	if old.latestID() == e.latestID() {
		e.admitted, e.installed = old.admitted, old.installed
	}
	return e, unreadable
}
