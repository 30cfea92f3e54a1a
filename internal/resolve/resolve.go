// Package resolve works out what an object asks of AWS: where its stack goes, its template, and the values of its
// references. Where it cannot, it says why.
//
// The operator, `cairn render` and `cairn plan` all call Resolve, and differ only in the World that they give it.
package resolve

import (
	"cmp"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

// Request names an object to resolve.
type Request struct {
	// Object's status says where its stack is, what that already depends on, and which revision an instance follows.
	Object  *v1alpha1.Resource
	Cluster string
	// StackName, if set, is that of a stack which has been found for an object whose status has none.
	StackName string
	// Seal hashes a secret for the stack of the given name.
	Seal func(stackName, secret string) string
	// Preview goes on past obstacles, to find them all. A value that is waited for counts as unknown.
	Preview bool
	// LastRefusal is optional, and belongs to this object.
	LastRefusal *LastRefusal
}

// Resolution is as much as could be worked out. Each pointer is nil if an obstacle came before it.
type Resolution struct {
	Placement *Placement
	// Input is what the template was rendered from, or would have been.
	Input    templates.Input
	Rendered *templates.Rendered
	// Revision is the one that an instance is to follow. It is empty if that cannot be said.
	Revision string
	// Delay is set if spec.rollout keeps a later revision from the instance.
	Delay *Delay
	// Dependencies must be deployed before this object, and must outlive it.
	Dependencies []ID
	Values       Values
	// Wanted are default outputs that other objects' stacks predate. Nothing else makes those objects add them.
	Wanted []Output
	// Deployment is nil if there is an obstacle, except in a preview.
	Deployment *templates.Deployment
	// Sought takes its place for an object with spec.observe.
	Sought *templates.Sought

	Obstacles Obstacles

	// outputsRead holds each referent's outputs as they were when the values were taken.
	outputsRead map[ID]map[string]string
	// observedReferents are those that only observed at any reading, even if an object of that name has since taken their place.
	observedReferents map[ID]bool
}

// Output names one output of an object.
type Output struct {
	Object ID
	Key    string
}

// resolver holds one call's work.
type resolver struct {
	Request
	Resolution
	world World
	// previewer is nil for a call that stands alone.
	previewer *Previewer
}

func newResolver(world World, request Request) *resolver {
	r := &resolver{Request: request, world: world}
	r.Input = templates.Input{Object: request.Object, Cluster: request.Cluster, Origin: OriginOf(request.Object)}
	return r
}

// Resolve works out an object's deployment. Its error is ErrLoading or a failure of the World, never the user's mistake.
func Resolve(world World, request Request) (*Resolution, error) {
	r := newResolver(world, request)
	return r.run(r.place, r.render, r.findReferences, r.checkPolicyOwner, r.bind)
}

func (r *resolver) run(stages ...func() error) (*Resolution, error) {
	for _, stage := range stages {
		if err := stage(); err != nil {
			return nil, err
		}
		if len(r.Obstacles) > 0 && !r.Preview {
			break
		}
	}
	// A copy, so that whoever keeps the result does not keep the World.
	resolution := r.Resolution
	return &resolution, nil
}

func (r *resolver) place() error {
	placement, obstacles, err := locate(r.world, r.Request)
	if err != nil {
		return err
	}
	placement.StackName = cmp.Or(r.StackName, placement.StackName)
	r.Obstacles = obstacles
	if len(obstacles) == 0 || r.Preview {
		r.Placement = placement
		r.Input.Account = placement.Account.Spec
		r.Obstacles.add(checkKindAllowed(placement.Account, r.Object))
	}
	return nil
}

func (r *resolver) findReferences() error {
	if r.Rendered == nil {
		return nil
	}
	r.Obstacles.add(checkPlaceUnchanged(r.Object))
	r.Obstacles.add(checkMovedFrom(r.Object))
	if err := r.findDependencies(); err != nil {
		return err
	}
	r.Obstacles.add(r.checkCycle())
	if err := r.lookUp(r.Rendered.Needs, forStack); err != nil {
		return err
	}
	return r.checkDependsOn()
}

func (r *resolver) checkPolicyOwner() error {
	if r.Rendered == nil {
		return nil
	}
	around := &neighbours{world: r.world, of: r.Object}
	refusal := templates.CheckPolicyOwner(r.Object, around)
	if around.err != nil {
		return around.err
	}
	return r.Obstacles.addProblems(refusal)
}

func (r *resolver) bind() error {
	if r.Rendered == nil {
		return nil
	}
	values := templates.Values{
		Place: r.Placement.Place, UnknownPlace: r.Placement.Unknown,
		Lookup: r.Values.Text, Unknown: r.Values.IsUnknown,
		Dependencies: r.Dependencies, IsSecretOutput: r.isSecretOutput, IsObserved: r.readAsObserved,
	}
	if observation := r.Rendered.Observation(); observation != nil {
		sought, err := observation.Bind(values)
		r.Sought = sought
		return r.Obstacles.addProblems(err)
	}
	if seal, stackName := r.Seal, r.Placement.StackName; seal != nil {
		values.Seal = func(secret string) string { return seal(stackName, secret) }
	}
	deployment, err := r.Rendered.Bind(values)
	r.Deployment = deployment
	return r.Obstacles.addProblems(err)
}
