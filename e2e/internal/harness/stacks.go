package harness

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/stored"
)

// StackName is the name that the operator gives to the stack of an object in the namespace.
func (e *Env) StackName(kind, name string) string {
	return stored.StackName(e.clusterName(), e.Namespace, kind, name)
}

func (e *Env) clusterName() string {
	if e.Operator == nil {
		return ClusterName
	}
	return cmp.Or(e.Operator.Options.ClusterName, ClusterName)
}

// stackNameOf prefers the name in the object's status, since an adopted stack keeps its own.
func (e *Env) stackNameOf(object *v1alpha1.Resource) string {
	if stack := object.Status.Stack; stack != nil && stack.Name != "" {
		return stack.Name
	}
	return stored.StackName(e.clusterName(), object.Namespace, object.Kind, object.Name)
}

// OwnsStack reports whether a stack is named after an object in the namespace.
func (e *Env) OwnsStack(name string) bool { return strings.Contains(name, "-"+e.Namespace+"-") }

// Stack returns an object's stack, which must exist. The object need not exist any more.
func (e *Env) Stack(object *v1alpha1.Resource) cfntest.Stack {
	e.t.Helper()
	stack, found := e.Cloud.Sim.Stack(e.stackNameOf(object))
	require.True(e.t, found, "AWS has no stack %s", e.stackNameOf(object))
	return stack
}

// HasStack reports whether an object's stack exists.
func (e *Env) HasStack(object *v1alpha1.Resource) bool {
	_, found := e.Cloud.Sim.Stack(e.stackNameOf(object))
	return found
}

// Stacks lists the stacks of the namespace.
func (e *Env) Stacks() []cfntest.Stack {
	return slices.DeleteFunc(e.Cloud.Sim.Stacks(), func(stack cfntest.Stack) bool { return !e.OwnsStack(stack.Name) })
}

// CreateStack makes a stack from a template, parameters and tags, as someone other than the operator would.
func (e *Env) CreateStack(name string, stack cfntest.Stack) {
	e.t.Helper()
	input := &cloudformation.CreateStackInput{StackName: &name, TemplateBody: &stack.Template}
	for key, value := range stack.Parameters {
		input.Parameters = append(input.Parameters, types.Parameter{ParameterKey: &key, ParameterValue: &value})
	}
	for key, value := range stack.Tags {
		input.Tags = append(input.Tags, types.Tag{Key: &key, Value: &value})
	}
	_, err := cloudformation.NewFromConfig(e.Cloud.Config()).CreateStack(e.t.Context(), input)
	require.NoError(e.t, err)
}

// Live waits until an object of a catalog kind is Ready, and returns its resource in AWS.
func (e *Env) Live(kind, name string) cfntest.Resource {
	e.t.Helper()
	stack := e.Stack(e.WaitReady(kind, name))
	resources := e.Cloud.Sim.Resources("")
	i := slices.IndexFunc(resources, func(r cfntest.Resource) bool {
		return r.Stack == stack.Name && r.ID == stack.Resources[stored.MainResource]
	})
	require.GreaterOrEqual(e.t, i, 0, "the stack %s has no resource", stack.Name)
	return resources[i]
}

// Resource returns a resource in AWS by its ID, name or ARN. It must exist.
func (e *Env) Resource(awsType, id string) cfntest.Resource {
	e.t.Helper()
	resource, found := e.Cloud.Sim.Resource(awsType, id)
	require.True(e.t, found, "AWS has no %s %s", awsType, id)
	return resource
}

// Property returns a property of a resource in AWS: a string as it is, and anything else as JSON.
func (e *Env) Property(awsType, id, name string) string {
	e.t.Helper()
	value := e.Resource(awsType, id).Properties[name]
	if text, isText := value.(string); isText {
		return text
	}
	return JSON(e.t, value)
}

// Fate lists what CloudFormation has done to an object's resource, oldest first, leaving out updates.
func (e *Env) Fate(object *v1alpha1.Resource) (events []cfntest.Event) {
	for _, entry := range e.Cloud.Sim.Journal() {
		if entry.ID == object.Status.Outputs["id"] && entry.Event != cfntest.Updated {
			events = append(events, entry.Event)
		}
	}
	return events
}

// Calls lists the calls to AWS that match, oldest first.
func (e *Env) Calls(matches func(cfntest.Call) bool) []cfntest.Call {
	return slices.DeleteFunc(e.Cloud.Sim.Calls(), func(call cfntest.Call) bool { return !matches(call) })
}

// Writes lists the actions that have tried to change the stack of an object in the namespace, oldest first.
func (e *Env) Writes(kind, name string) []string { return e.writes(e.StackName(kind, name)) }

// WritesTo is Writes for an object that has been read, which may be in another namespace or have adopted its stack.
func (e *Env) WritesTo(object *v1alpha1.Resource) []string { return e.writes(e.stackNameOf(object)) }

func (e *Env) writes(stack string) (actions []string) {
	for _, call := range e.Calls(func(call cfntest.Call) bool { return call.Write && call.Stack == stack }) {
		actions = append(actions, call.Action)
	}
	return actions
}

// NamespaceWrites lists the calls that have tried to change any stack of the namespace.
func (e *Env) NamespaceWrites() []cfntest.Call {
	return e.Calls(func(call cfntest.Call) bool { return call.Write && e.OwnsStack(call.Stack) })
}

// UpdatedStacks names the stacks of the namespace that AWS has been asked to update.
func (e *Env) UpdatedStacks() (stacks []string) {
	for _, call := range e.NamespaceWrites() {
		if call.Action == "UpdateStack" && !slices.Contains(stacks, call.Stack) {
			stacks = append(stacks, call.Stack)
		}
	}
	return stacks
}

// Inject adds a fault to the simulator, until mend is called or the test ends.
func (e *Env) Inject(fault cfntest.Fault) (mend func()) {
	mend = e.Cloud.Sim.Inject(fault)
	e.t.Cleanup(mend)
	return mend
}

// Fail makes the resources of an object's stack fail in a phase, until mend is called or the test ends.
func (e *Env) Fail(kind, name string, phase cfntest.Phase, message string) (mend func()) {
	return e.Inject(cfntest.Fault{Match: cfntest.Match{Stack: e.StackName(kind, name)}, Fail: phase, Message: message})
}

// Hold keeps the operations on an object's stack in progress, until release is called.
func (e *Env) Hold(kind, name string) (release func()) {
	return e.Cloud.Sim.Hold(cfntest.Match{Stack: e.StackName(kind, name)})
}
