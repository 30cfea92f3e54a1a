package blueprint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/crds"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// schemaTimeout bounds the wait for the API server to take up a schema, which holds up the other Blueprints.
const schemaTimeout = 30 * time.Second

// errNotEstablished keeps a Blueprint from being Ready before the API server takes its instances.
var errNotEstablished = errors.New("the CRD is not established yet")

// accept makes the spec the latest revision, unless it is broken or would break an instance. Either way, the CRD ends
// up with the latest revision's schema.
func (c *Controller) accept(ctx context.Context, blueprint *v1alpha1.Blueprint, e *entry) (refusal *report.Outcome, err error) {
	if problem := wire.Refusal(blueprint); problem != nil {
		refusal = invalid("%s", problem)
	} else if _, problems := resolve.ReadRollout(blueprint); problems != nil {
		refusal = invalid("%v", problems)
	} else if stored.RevisionID(blueprint.Spec) != e.latestID() {
		if refusal, err = c.tryRevision(ctx, blueprint, e); err != nil {
			return nil, err
		}
	}
	// After a restart or a refused edit the CRD may be another revision's, and at any time it may have been deleted.
	if e.Latest == nil || e.installed == e.latestID() && c.Objects.KindState(e.kind).Served {
		return refusal, nil
	}
	again, err := c.install(ctx, e.kind, e.Latest.Schema())
	if err != nil && !errors.Is(err, crds.ErrNewer) {
		return nil, err
	}
	if again == nil {
		e.installed = e.latestID()
	}
	return cmp.Or(refusal, again), nil
}

// tryRevision checks the instances twice. The first check spares the CRD a write. But an instance may be edited at the
// same moment, so they are checked again once the CRD lets in no more edits that the revision would refuse.
func (c *Controller) tryRevision(ctx context.Context, blueprint *v1alpha1.Blueprint, e *entry) (*report.Outcome, error) {
	state := c.Objects.KindState(e.kind)
	established := blueprint.Status.Revision != "" || state.Group == v1alpha1.BlueprintGroup
	next, err := resolve.ParseRevision(blueprint.Spec, established)
	if problems, refused := errors.AsType[templates.Problems](err); refused {
		return report.Stalled(problems.Reason(), "%v", problems), nil
	} else if err != nil {
		return nil, err
	}
	if e.Latest == nil {
		if refusal, err := c.checkKindFree(ctx, blueprint); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if refusal := c.checkWarnings(e, next); refusal != nil {
		return refusal, nil
	}
	if full := e.CheckRoom(next, c.instances(e.kind)); full != nil {
		return invalid("spec.template: %v", full), nil
	}
	live, err := c.CRDs.Get(ctx, crds.BlueprintCRD(e.kind))
	if err != nil {
		return nil, err
	}
	before := crds.Properties(live)
	removed := removedProperties(before, next.Schema())
	// The API server is about to fill in the new revision's defaults. An instance on an older revision must leave those out.
	e.Revisions[next.Revision] = next
	if refusal := c.checkInstances(e, next, removed); refusal != nil {
		return refusal, nil
	}
	e.installed = ""
	c.Registry.set(e.name, *e)

	refusal, err := c.installAndCheck(ctx, e, next, removed)
	if errors.Is(err, crds.ErrNewer) {
		name := crds.BlueprintCRD(e.kind)
		return report.Working(v1alpha1.ReasonRollingOut, "the edit waits for the newer Cairn that has written the CRD %s", name), nil
	}
	if refusal != nil || err != nil {
		return refusal, err
	}
	e.Latest = next
	e.installed = next.Revision
	e.admitted = nil
	status := &blueprint.Status
	status.Revision = next.Revision
	status.Revisions = slices.DeleteFunc(status.Revisions, func(r v1alpha1.BlueprintRevision) bool { return r.ID == next.Revision })
	status.Revisions = append(status.Revisions, stored.PackRevision(blueprint.Spec, next.Revision))
	return nil, nil
}

func (c *Controller) installAndCheck(
	ctx context.Context, e *entry, next *templates.Blueprint, removed properties,
) (*report.Outcome, error) {
	if refusal, err := c.install(ctx, e.kind, closing(next.Schema(), removed)); refusal != nil || err != nil {
		return refusal, err
	}
	if refusal := c.checkInstances(e, next, removed); refusal != nil || len(removed) == 0 {
		return refusal, nil
	}
	return c.install(ctx, e.kind, next.Schema())
}

// install returns once the store holds the instances as they read under a schema.
func (c *Controller) install(ctx context.Context, kind string, schema apiextensionsv1.JSONSchemaProps) (*report.Outcome, error) {
	live, err := c.CRDs.Apply(ctx, crds.ForBlueprint(kind, schema))
	switch {
	case apierrors.IsInvalid(err):
		return invalid("spec.template: Kubernetes refused the kind that it makes: %v", errors.Unwrap(err)), nil
	case err != nil:
		return nil, err
	case crds.IsEstablished(live):
	case apihelpers.IsCRDConditionFalse(live, apiextensionsv1.NamesAccepted):
		why := apihelpers.FindCRDCondition(live, apiextensionsv1.NamesAccepted).Message
		return invalid("spec.kind: Kubernetes refused the name: %s", why), nil
	default:
		return nil, errNotEstablished
	}
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	if err := c.CRDs.AwaitSchema(ctx, live); err != nil {
		return nil, err
	}
	c.Objects.Relist(kind)
	return nil, c.Objects.AwaitListed(ctx, kind)
}

// checkInstances refuses a revision that would break an instance, or drop a value that one has chosen.
func (c *Controller) checkInstances(e *entry, next *templates.Blueprint, removed properties) *report.Outcome {
	// Breaks judges those that are fixed, which an instance may have set to the same value.
	removed = maps.Clone(removed)
	maps.DeleteFunc(removed, func(key string, _ apiextensionsv1.JSONSchemaProps) bool { return next.Fixes(key) })
	why := resolve.Breakage(c.instances(e.kind), func(instance *v1alpha1.Resource) error {
		return cmp.Or(e.Breaks(next, instance, c.Cluster, c.accountOf(instance)), removed.usedBy(instance))
	})
	if why == "" {
		return nil
	}
	return invalid("spec: %s", why)
}

func (c *Controller) accountOf(instance *v1alpha1.Resource) *v1alpha1.AccountSpec {
	if instance.Status.Stack == nil {
		return nil
	}
	if state := c.Accounts.Checked(instance.Status.Stack.Account); state != nil {
		return state.Spec
	}
	return nil
}

// checkKindFree compares CRDs' names, since two kinds that differ only in capitals would share one.
func (c *Controller) checkKindFree(ctx context.Context, blueprint *v1alpha1.Blueprint) (*report.Outcome, error) {
	all, err := c.Registry.list(ctx)
	if err != nil {
		return nil, err
	}
	for _, other := range all {
		serves := other.Status.Revision != "" || c.Registry.named(other.Name).Latest != nil
		if other.Name != blueprint.Name && serves && crds.BlueprintCRD(other.Spec.Kind) == crds.BlueprintCRD(blueprint.Spec.Kind) {
			return invalid("spec.kind: the Blueprint %s already serves the kind %s; choose another name", other.Name, other.Spec.Kind), nil
		}
	}
	clash, err := c.CRDs.Clash(ctx, blueprint.Spec.Kind)
	if clash == nil {
		return nil, err
	}
	return invalid("spec.kind: Kubernetes could not tell it from the kind %s, or from a list of those (CRD %s); choose another name",
		clash.Spec.Names.Kind, clash.Name), nil
}

func invalid(format string, args ...any) *report.Outcome {
	return report.Stalled(v1alpha1.ReasonInvalidSpec, format, args...)
}
