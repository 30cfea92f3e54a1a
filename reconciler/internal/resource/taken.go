package resource

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
)

// CloudFormation imports nothing that a stack has. So where a name is taken by one of Cairn's stacks, the advice is to
// take over that stack. AWS's early validation does not say which it is.

// holderAmong returns the Cairn stack that has the name which a failure is about, or nil.
func holderAmong(p *pass, stacks []*cfn.Stack, cause string) *cfn.Stack {
	name, stackName := cfn.TakenName(cause)
	isName := func(output string) bool {
		return output == name || strings.HasSuffix(output, "/"+name) || strings.HasSuffix(output, ":"+name)
	}
	for _, stack := range stacks {
		cluster, owner := stored.OwnerOf(stack.Tags)
		if cluster == "" || stack.Name == p.status.Stack.Name {
			continue
		}
		publishes := owner.Kind == p.id.Kind && slices.ContainsFunc(slices.Collect(maps.Values(stack.Outputs)), isName)
		if stack.Name == stackName || stackName == "" && publishes {
			return stack
		}
	}
	return nil
}

// holderOfName answers from memory.
func holderOfName(p *pass, cause string) *cfn.Stack {
	if name, _ := cfn.TakenName(cause); name == "" || p.view == nil {
		return nil
	}
	stacks := p.view.Held()
	if p.memo.holder != nil {
		stacks = append(stacks, p.memo.holder)
	}
	return holderAmong(p, stacks, cause)
}

// listForHolder reads the stacks afresh at a first failure, since the view hears of another cluster's only now and then.
func listForHolder(ctx context.Context, p *pass, aws cloud, cause string) {
	if name, _ := cfn.TakenName(cause); name != "" && p.facts.Failure() == nil && holderOfName(p, cause) == nil {
		// Without the listing, the advice is the general one.
		stacks, _ := aws.List(ctx)
		p.memo.holder = holderAmong(p, stacks, cause)
	}
}

// takenAdvice says whose a taken name is and what to do, or "". It names no object of another namespace.
func takenAdvice(p *pass, cause string) string {
	holder := holderOfName(p, cause)
	if holder == nil || p.facts.Deleting() {
		return ""
	}
	cluster, owner := stored.OwnerOf(holder.Tags)
	whose := "an object in another namespace"
	if owner.Namespace == p.id.Namespace {
		whose = resolve.NameFrom(owner, p.id.Namespace)
	}
	if cluster != p.cluster {
		whose += " of the cluster " + cluster
	}
	remedy := "Choose another name"
	if adopt := p.object.Spec.Adopt; adopt != nil && len(adopt.Identifier) > 0 && !resolve.HasWorked(p.object) {
		remedy = "A resource has one owner, so delete this object"
	}
	advice := "It belongs to " + whose + ". " + remedy
	field := resolve.FieldMovedFrom
	if p.object.Spec.Adopt != nil {
		field += ", in place of spec.adopt,"
	}
	switch {
	case resolve.HasWorked(p.object) || owner.Kind != p.id.Kind:
		return advice
	case cluster != p.cluster && owner == p.id:
		return fmt.Sprintf("%s or, to move it to this cluster, set spec.adopt to {stack: %s}", advice, holder.Name)
	case cluster != p.cluster:
		return advice + ": only an object of the same namespace and name can take over another cluster's stack, with spec.adopt.stack"
	case owner.Namespace == p.id.Namespace:
		return fmt.Sprintf("%s or, if this object is that one renamed, set %s to {name: %s}", advice, field, owner.Name)
	default:
		return fmt.Sprintf("%s or, if it is moving here, set %s and have its owner give it the annotation %s: %s",
			advice, field, v1alpha1.AnnotationMoveTo, p.id.Namespace)
	}
}
