package templates

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// MainResource is the logical ID of the resource that a catalog kind stands for.
const MainResource = stored.MainResource

// CloudFormation's limits.
const (
	maxInlineTemplate = 51_200
	maxTemplate       = 1_000_000
	maxParameters     = 200
	maxDynamic        = 60
	maxResources      = 500
	maxOutputs        = 200
)

// Input is all that a template depends on.
type Input struct {
	Object  *v1alpha1.Resource
	Cluster string
	// Account is nil only offline, and its guards then do not apply.
	Account *v1alpha1.AccountSpec
	// Blueprint is set for an instance of one.
	Blueprint *Blueprint
	// Template is the text of a Stack whose TemplateSource is a ConfigMap.
	Template string
}

// Need is a value that an object waits for.
type Need struct {
	Reference reference.Reference
	// Field is where the spec asks for it.
	Field string
	// Optional means that the value is empty if the object is deployed and has no such output.
	Optional bool
	// PreferPlanned means that the object's planned ARN will do, if it has one.
	PreferPlanned bool
}

// Rendered is an object's template, before the values of its references are known.
type Rendered struct {
	StackName string
	// Template is compact JSON.
	Template string
	Tags     map[string]string
	// Needs are the values that Bind must be given.
	Needs []Need
	// Outputs are the keys that status.outputs will have.
	Outputs     []string
	Publication Publication

	// DefaultDeletionPolicy applies when the spec sets none.
	DefaultDeletionPolicy v1alpha1.DeletionPolicy
	Approval              v1alpha1.Approval
	Drift                 v1alpha1.DriftPolicy
	// HoldsData is true if any resource in the template does.
	HoldsData bool

	plan *builder
}

// Render checks an object and builds its template. A refusal is of type Problems.
func Render(in Input) (*Rendered, error) {
	b := newBuilder(in)
	b.collectTags()
	switch {
	case in.Blueprint != nil:
		b.buildInstance()
	case in.Object.Kind == v1alpha1.KindStack:
		b.buildStack()
	default:
		b.buildCatalogKind()
	}
	if len(b.Problems) > 0 {
		return nil, b.Problems
	}
	b.checkSharing()
	publication := b.publication()
	b.guardResources()
	b.refuseEchoedSecrets()
	b.identifier = b.adoptedIdentifier()
	if err := b.freezeIdentity(); err != nil {
		return nil, err
	}
	// What follows depends on the catalog's opinions, which a later release may change. It stays out of the fingerprint.
	b.tagMainResource()
	b.protectResources()
	b.stampResource()
	body, err := b.body()
	if err != nil {
		return nil, err
	}
	b.checkLimits(body)
	if len(b.Problems) > 0 {
		return nil, b.Problems
	}
	object := in.Object
	return &Rendered{
		StackName:             StackName(in.Cluster, object.Namespace, object.Kind, object.Name),
		Template:              body,
		Tags:                  b.tags,
		Needs:                 b.needs,
		Outputs:               b.outputKeys(),
		Publication:           publication,
		DefaultDeletionPolicy: b.defaultPolicy,
		Approval:              cmp.Or(object.Spec.Approval, b.account.Defaults.Approval, b.defaultApproval()),
		Drift:                 cmp.Or(object.Spec.Drift, b.account.Defaults.Drift, v1alpha1.DriftReport),
		HoldsData:             b.holdsData,
		plan:                  b,
	}, nil
}

func (b *builder) buildCatalogKind() {
	spec := b.object.Spec
	var known bool
	if b.awsType, known = catalog.ByKind(b.object.Kind); !known {
		b.refuse("kind", "%s", UnknownKind(b.object.Kind))
		return
	}
	b.main = &resource{Type: b.awsType.Type}
	b.resources[MainResource] = b.main
	b.main.Properties = asMap(b.shaped(b.awsType.Properties, b.decode(spec.Properties, fieldProperties), fieldProperties))
	b.applyOverrides(b.decode(spec.Overrides, fieldOverrides))
	b.requireProperties()
	b.refuseForeignFields()
	if len(b.Problems) > 0 {
		return
	}
	b.addDefaultOutputs()
	b.addExtraOutputs()
	b.addAccess()
}

// refuseForeignFields repeats offline what the kind's CRD enforces in a cluster.
func (b *builder) refuseForeignFields() {
	spec, kind := b.object.Spec, b.object.Kind
	only := func(field string, set bool, kinds ...string) {
		if set && !slices.Contains(kinds, kind) {
			b.refuse("spec."+field, "%s has no such field; it is for %v", kind, kinds)
		}
	}
	only("template", spec.Template != "", v1alpha1.KindStack)
	only("parameters", spec.Parameters != nil, v1alpha1.KindStack)
	only("assumedBy", spec.AssumedBy != nil, "IAMRole")
	only("grants", len(spec.Grants) > 0, "IAMRole", "IAMRolePolicy", "IAMManagedPolicy")
	only("allowFrom", len(spec.AllowFrom) > 0, "SQSQueue", "SNSTopic", "LambdaFunction", "KMSKey")
}

func (b *builder) checkLimits(body string) {
	field := b.specField()
	switch size := len(body); {
	case size > maxTemplate:
		b.refuse(field, "the template is %d bytes and CloudFormation's limit is 1 MB (1,000,000 bytes): split it between objects", size)
	case size > maxInlineTemplate && !b.offline && b.account.TemplateBucket == "":
		b.refuse(field, "the template is %d bytes and CloudFormation's limit is 51,200 bytes: make it smaller, or have the Account name a templateBucket", size)
	}
	if count := len(b.declared); count > maxParameters {
		b.refuse(field, "the template needs %d parameters (one for each different reference, and Cairn's 3) and CloudFormation's limit is %d: use fewer", count, maxParameters)
	}
	if count := len(b.resources); count > maxResources {
		b.refuse(field, "the template has %d resources and CloudFormation's limit is %d: split it between objects", count, maxResources)
	}
	if count := len(b.outputs); count > maxOutputs {
		b.refuse(field, "the template has %d outputs and CloudFormation's limit is %d: use fewer", count, maxOutputs)
	}
	if b.dynamicCount > maxDynamic {
		b.refuse(field, "there are %d references to SSM and Secrets Manager and CloudFormation's limit is %d: use fewer", b.dynamicCount, maxDynamic)
	}
}

// UnknownKind says that a kind is neither in the catalog nor made by a Blueprint, and suggests the nearest.
func UnknownKind(kind string) string {
	if nearest := catalog.NearestKind(kind); nearest != "" {
		return fmt.Sprintf("there is no kind %s; did you mean %s?", kind, nearest)
	}
	return fmt.Sprintf("there is no kind %s; `cairn kinds` lists AWS's, and any other needs its Blueprint", kind)
}
