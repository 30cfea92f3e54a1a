// Package compile runs the steps that turn an object into a template, and a template into a deployment, in their order.
package compile

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/access"
	"github.com/cairn-operator/cairn/templates/internal/adopt"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/imported"
	"github.com/cairn-operator/cairn/templates/internal/neighbours"
	"github.com/cairn-operator/cairn/templates/internal/observe"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/protect"
	"github.com/cairn-operator/cairn/templates/internal/publication"
	"github.com/cairn-operator/cairn/templates/internal/raw"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/internal/shape"
)

// Input is all that a template depends on.
type Input struct {
	Object  *v1alpha1.Resource
	Cluster string
	// Account is nil only offline, and its guards then do not apply.
	Account *v1alpha1.AccountSpec
	// Blueprint is set for an instance of one.
	Blueprint *raw.Blueprint
	// Template is the text of a Stack whose TemplateSource is a ConfigMap.
	Template string
	// Origin is the snapshot that a database starts from, or nil.
	Origin *v1alpha1.Origin
	// offers is a pointer, since users' programs may compare Inputs.
	offers *access.Offers
}

// WithOffers adds the outputs of the Blueprints' instances that grants name, by each grant's index. Without them it reaches nothing.
func (in Input) WithOffers(offers access.Offers) Input {
	in.offers = &offers
	return in
}

// Scope returns the object's scope. A Blueprint wins over a kind of the catalog with the same name.
func Scope(in Input) *scope.Scope {
	var awsType *catalog.Type
	if in.Blueprint == nil {
		awsType, _ = catalog.ByKind(in.Object.Kind)
	}
	return scope.New(in.Object, in.Cluster, in.Account, awsType)
}

// Compiled is a finished template, and what was learnt on the way to it.
type Compiled struct {
	Draft       *draft.Template
	Body        string
	Tags        map[string]string
	Publication publication.Publication
	Protection  protect.Result
	// Identifier names the resource to adopt, or is nil.
	Identifier map[string]string
	// StartEmpty lists the types of the resources that take final snapshots, and whose spec names no source of data.
	StartEmpty []string
	// Observation is set for an object that only reads.
	Observation *observe.Observation

	// restored is set if the template starts from the input's Origin.
	restored *restored
	input    Input
	edits    []imported.Edit
	// domainTags are the Tags with the keys that fingerprints cover.
	domainTags map[string]string
	isInstance bool
	digest     string
	pending    *access.Pending
}

// Render checks an object and builds its template. A refusal is of type Problems.
func Render(in Input) (*Compiled, error) { return render(in, "", nil) }

// render writes Cairn's tags with the given keys, or else with those of a new stack. The edits are those of an adoption.
func render(in Input, keys stored.TagKeys, edits []imported.Edit) (*Compiled, error) {
	in.Object = WithOutputs(in)
	if err := checkReferenceCount(&in.Object.Spec); err != nil {
		return nil, err
	}
	if in.Object.Spec.Observe != nil {
		return renderObserved(in)
	}
	problems := &problem.List{}
	t := draft.New(Scope(in), problems)
	c := &Compiled{Draft: t, input: in, edits: edits, domainTags: stackTags(t.Scope, problems), isInstance: in.Blueprint != nil}
	var serviceAccount *publication.ServiceAccount
	switch {
	case in.Blueprint != nil:
		raw.LoadInstance(t, in.Blueprint, problems)
		access.Offer(t, raw.Access(in.Blueprint), problems)
		serviceAccount = publication.BlueprintServiceAccount(t, raw.ServiceAccount(in.Blueprint), "blueprint.serviceAccount", problems)
	case in.Object.Kind == v1alpha1.KindStack:
		raw.LoadStack(t, in.Template, problems)
	case t.Type == nil:
		problems.Refuse("kind", "%s", UnknownKind(in.Object.Kind))
	default:
		serviceAccount = buildCatalogKind(t, ptr.Deref(in.offers, nil), problems)
	}
	if problems.Any() {
		return nil, problems.Err()
	}
	neighbours.CheckSharing(in.Object, problems)
	c.Publication = publication.Build(t, raw.SecretOutputs(in.Blueprint), problems)
	c.Publication.ServiceAccount = serviceAccount
	c.pending = access.Guard(t, problems)
	outputs.RefuseEchoedSecrets(t, problems)
	c.Identifier = adopt.Identifier(t.Scope, problems)
	adopt.CheckFilledIn(t, problems)
	if err := c.startFromOrigin(problems); err != nil {
		return nil, err
	}

	// The fingerprint covers the template as it is here. A later release may do what follows differently.
	var err error
	if c.digest, err = t.Digest(); err != nil {
		return nil, err
	}
	c.Tags = cmp.Or(keys, newStackKeys(t)).Write(c.domainTags)
	raw.DropBootstrapCheck(t)
	access.AddPermissions(t)
	tagMainResource(t, c.Tags)
	warnOfMoveTo(t)
	c.Protection = protect.Apply(t, problems)
	if len(edits) > 0 {
		t.Main.Properties = imported.Edited(t.Main.Properties, edits...)
	}
	stampResources(t)
	metadata := map[string]any{stored.MetadataGoverned: c.Protection.Governed}
	if len(t.Fixed) > 0 {
		metadata[stored.MetadataFixed] = t.Fixed
	}
	if c.Body, err = writeBody(t, metadata); err != nil {
		return nil, err
	}
	checkLimits(t, c.Body, problems)
	c.checkSecretCount(problems)
	if problems.Any() {
		return nil, problems.Err()
	}
	return c, nil
}

// buildCatalogKind returns the ServiceAccount that the resource trusts, or nil.
func buildCatalogKind(t *draft.Template, offers access.Offers, problems *problem.List) *publication.ServiceAccount {
	t.Main.Properties = shape.Properties(t.Scope, t.Params, problems)
	t.RefuseForeignFields(problems)
	if problems.Any() {
		return nil
	}
	outputs.AddDefaults(t)
	outputs.AddExtra(t, problems)
	return access.Add(t, offers, problems)
}

// UnknownKind says that a kind is neither in the catalog nor made by a Blueprint, and suggests the nearest.
func UnknownKind(kind string) string {
	if nearest := catalog.NearestKind(kind); nearest != "" {
		return fmt.Sprintf("there is no kind %s; did you mean %s?", kind, nearest)
	}
	return fmt.Sprintf("there is no kind %s; `cairn kinds` lists AWS's, and any other needs its Blueprint", kind)
}

// Approval is the spec's, or else the Account's default, or else the kind's.
func (c *Compiled) Approval() v1alpha1.Approval {
	return protect.Approval(&c.Draft.Object.Spec, c.Draft.Account.Defaults, c.MainType())
}

// MainType returns the AWS type of a catalog kind, and "" for a Blueprint's instance or a Stack.
func (c *Compiled) MainType() string {
	if main := c.Draft.Main; main != nil {
		return main.Type
	}
	return ""
}

// Pace is that of the slowest resource.
func (c *Compiled) Pace() time.Duration {
	var slowest time.Duration
	for _, r := range c.Draft.Resources {
		slowest = max(slowest, services.Of(r.Type).Pace)
	}
	return slowest
}
