package templates

import (
	"cmp"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/compare"
	"github.com/cairn-operator/cairn/templates/internal/compile"
	"github.com/cairn-operator/cairn/templates/internal/neighbours"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/raw"
	"github.com/cairn-operator/cairn/templates/internal/redact"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

type (
	// Input is all that a template depends on: the Object, its Cluster's name and its Account, and the Blueprint of an
	// instance or the Template of a Stack that keeps it in a ConfigMap. With no Account, its guards do not apply.
	Input = compile.Input
	// Need is a value that an object waits for: a Reference, and the Field that asks for it.
	Need = scope.Need
	// Place is where a stack lives: its AccountID, Region and Partition.
	Place = scope.Place
	// Problem is one reason why an object cannot be deployed: a Reason, a Field and a Message.
	Problem = problem.Problem
	// Problems is the error that this package returns for an object that it refuses.
	Problems = problem.Problems
)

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

	compiled *compile.Compiled
}

// Render checks an object and builds its template. A refusal is of type Problems.
func Render(in Input) (*Rendered, error) {
	c, err := compile.Render(in)
	if err != nil {
		return nil, err
	}
	object := in.Object
	return &Rendered{
		StackName:             stored.StackName(in.Cluster, object.Namespace, object.Kind, object.Name),
		Template:              c.Body,
		Tags:                  c.Tags,
		Needs:                 c.Draft.Params.Needs(),
		Outputs:               c.Draft.OutputKeys(),
		Publication:           c.Publication,
		DefaultDeletionPolicy: c.Protection.DefaultPolicy,
		Approval:              c.Approval(),
		Drift:                 cmp.Or(object.Spec.Drift, c.Draft.Account.Defaults.Drift, v1alpha1.DriftReport),
		HoldsData:             c.Protection.HoldsData,
		compiled:              c,
	}, nil
}

// MainType returns the AWS type of a catalog kind, and "" for a Blueprint's instance or a Stack.
func (r *Rendered) MainType() string { return r.compiled.MainType() }

// ServiceOutputs returns the keys that status.outputs may have beside Outputs. The operator reads them from the
// resource's own service.
func (r *Rendered) ServiceOutputs() []string { return outputs.FromService(r.compiled.Draft) }

// Offered returns the outputs by which an instance's stack will tell grants what they reach. Only AWS knows the values that
// are empty. A resource counts unless the instance is known to switch it off.
func (r *Rendered) Offered() map[string]string { return r.compiled.Offered() }

// Pace returns how long an operation on the stack usually takes, or zero for a few seconds.
func (r *Rendered) Pace() time.Duration { return r.compiled.Pace() }

// Identifier returns the resource that spec.adopt.identifier names, under AWS's names, or nil.
func (r *Rendered) Identifier() map[string]string { return r.compiled.Identifier }

// IdentifierOf turns the main resource's physical ID into what an import asks for, or nil if that cannot be done.
func (r *Rendered) IdentifierOf(physicalID string) map[string]string {
	return live.PartsOfPhysicalID(r.compiled.Draft.Type, physicalID)
}

// Dependencies lists the objects that must be deployed before this one, each with its namespace.
// A planned ARN waits for nothing, so it is not among them.
func (r *Rendered) Dependencies(planned func(Need) bool) []v1alpha1.ObjectReference {
	return neighbours.Dependencies(r.compiled.Draft.Object, r.Needs, planned)
}

// PropertyPath spells a path from AWS's drift report, such as /Tags/0/Value, as the user's manifest does.
func (r *Rendered) PropertyPath(logicalID, pointer string) string {
	return compare.PropertyPath(r.compiled.Draft.Type, logicalID, pointer)
}

// RedactCurrent removes the present values of the secrets that the template refers to: in Kubernetes, and in SSM or
// Secrets Manager under an allowed prefix. read returns a Secret's key, or a stored secret's whole value.
func (r *Rendered) RedactCurrent(message string, read func(reference.Reference) (string, error)) (string, error) {
	return redact.Current(message, r.Template, r.Needs, r.compiled.Draft.Scope, read)
}

// PlannedARN returns the ARN that an object with a literal AWS name will have. The error says why it has none.
func PlannedARN(in Input, place Place) (string, error) {
	return outputs.PlannedARN(compile.Scope(in), place)
}

// CheckTags refuses tags that AWS would. The error is of type Problems.
func CheckTags(tags map[string]string) error {
	var problems problem.List
	compile.CheckTags(tags, &problems)
	return problems.Err()
}

// Blueprint is a checked template that serves as a Kind. Its Revision is a digest of all that instances take from it.
type Blueprint = raw.Blueprint

// FixedAdvice is what an instance is told of a property that its Blueprint fixes.
const FixedAdvice = raw.FixedAdvice

// ParseBlueprint checks a Blueprint's spec. A refusal is of type Problems.
func ParseBlueprint(spec v1alpha1.BlueprintSpec) (*Blueprint, error) {
	return compile.ParseBlueprint(spec)
}

// CDKBootstrapCheck names the parameters and the rules with which a CDK template checks the CDK's own set-up, if nothing else
// reads them. Cairn does not send them to AWS.
func CDKBootstrapCheck(template *source.Template) (parameters, rules []string) {
	return raw.BootstrapCheck(template.Document)
}

// TemplateSource returns the ConfigMap key that holds a Stack's template, if the template is not inline.
func TemplateSource(object *v1alpha1.Resource) (reference.Reference, bool) {
	return raw.TemplateSource(object)
}
