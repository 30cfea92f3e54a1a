package chaos

import (
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

const (
	stackType = "AWS::CloudFormation::Stack"
	// handleType fills a placeholder stack. It is a URL that expires, and nothing in the account.
	handleType = "AWS::CloudFormation::WaitConditionHandle"
)

// checkAccounted is the invariant that everything in the account, but what others made, belongs to a live object or a Leftover.
func (w world) checkAccounted() (found []violation) {
	objects := slices.Concat(slices.Collect(maps.Values(w.others))...)
	objects = slices.AppendSeq(objects, maps.Values(w.objects))
	for _, stack := range w.stacks {
		held := slices.ContainsFunc(objects, func(object *v1alpha1.Resource) bool {
			return object.Status.Stack != nil && object.Status.Stack.ID == stack.ID
		})
		foreign := slices.ContainsFunc(w.foreign.stacks, func(theirs cfntest.Stack) bool { return theirs.ID == stack.ID })
		// A Leftover of an earlier stack with this name may stay until the next look in AWS.
		listsThisOne := func(left v1alpha1.LeftoverSpec) bool {
			return left.Type == stackType && left.ID == stack.Name && (left.StackID == "" || left.StackID == stack.ID)
		}
		switch {
		case !held && !foreign && !w.lists(stackType, stack.Name, false):
			found = append(found, violated(accountedFor, objectIn(stack.Name), "nothing lists the stack %s", stack.Name))
		case held && slices.ContainsFunc(w.leftovers, listsThisOne):
			found = append(found, violated(accountedFor, objectIn(stack.Name), "a Leftover lists its stack, which is in use"))
		}
	}
	for _, resource := range w.resources {
		// A resource that is in a stack belongs to whatever that does.
		loose := resource.Stack == "" && resource.Type != handleType
		if from := w.lastStackOf(resource); loose && from != "" && !w.lists(resource.Type, resource.ID, false) {
			found = append(found, violated(accountedFor, objectIn(from), "nothing lists the %s %s", resource.Type, resource.ID))
		}
	}
	for _, snapshot := range w.snapshots {
		if !w.lists(snapshot.Type, snapshot.Name, true) {
			found = append(found, violated(accountedFor, objectIn(snapshot.Name), "nothing lists the snapshot %s", snapshot.Name))
		}
	}
	return found
}

func (w world) lists(awsType, id string, isSnapshot bool) bool {
	return slices.ContainsFunc(w.leftovers, func(left v1alpha1.LeftoverSpec) bool {
		return left.Type == awsType && left.ID == id && (left.Reason == v1alpha1.LeftFinalSnapshot) == isSnapshot
	})
}

// lastStackOf is empty for a resource that no stack has made or imported.
func (w world) lastStackOf(resource cfntest.Resource) string {
	for _, entry := range slices.Backward(w.journal) {
		if entry.Type == resource.Type && entry.ID == resource.ID && (entry.Event == cfntest.Created || entry.Event == cfntest.Imported) {
			return entry.Stack
		}
	}
	return ""
}
