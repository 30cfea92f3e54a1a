package neighbours

import (
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
)

// cycleAdvice gives a way out that the cycle's kinds allow. names are the path's as they may be shown. An object that
// observes has no allowFrom, no planned ARN and no name to give.
func cycleAdvice(path []v1alpha1.ObjectReference, names []string, observes func(v1alpha1.ObjectReference) bool) string {
	canHelp := func(i int) bool { return (i == 1 || path[i].Namespace == path[0].Namespace) && !observes(path[i]) }
	// Some senders check their permission when they are made, so it is the receiver that must stop waiting.
	for i := 1; i < len(path); i++ {
		if advice := senderAdvice(path[i-1].Kind, path[i].Kind, names[i-1], names[i]); advice != "" && canHelp(i-1) && canHelp(i) {
			return advice
		}
	}
	for i := 1; i < len(path); i++ {
		if canHelp(i) && outputs.CanBePlanned(path[i].Kind) {
			return "Give one a literal AWS name and refer to its planned ARN, which does not wait: $(" + names[i] + "/plannedArn)"
		}
	}
	return "Remove one of the references, or move it into an object of its own, as an EC2SecurityGroupIngress holds a rule of a group"
}

// senderAdvice is "" unless the first kind's allowFrom can name the second.
func senderAdvice(receiverKind, senderKind, receiver, source string) string {
	receives, sender := services.OfKind(receiverKind).Access.Receives, services.SenderOfKind(senderKind)
	if receives == nil || !hasRoute(v1alpha1.Source{Kind: senderKind}, receiverKind) {
		return ""
	}
	pattern := fmt.Sprintf(`{arn: "arn:$(aws:partition):%s:$(aws:region):$(aws:accountId):%s"}`, sender.ARNService, sender.Pattern)
	switch planned := outputs.CanBePlanned(senderKind); {
	case planned && sender.Pattern != "":
		return fmt.Sprintf("Give %s a literal AWS name, so that allowFrom need not wait for it. If it has one, have %s allow %s instead",
			source, receiver, pattern)
	case planned:
		return fmt.Sprintf("Give %[1]s a literal AWS name. Then neither allowFrom nor $(%[1]s/plannedArn) waits for it", source)
	case sender.Pattern != "":
		return fmt.Sprintf("Give %s a literal AWS name, and have %s allow it by that NAME instead: allowFrom: [%s]", source, receiver, pattern)
	case receives.Form == services.ByPermissions:
		return fmt.Sprintf("Take %s out of the allowFrom of %s, and allow it with a LambdaPermission that refers to both", source, receiver)
	default:
		return fmt.Sprintf("Have %s allow {service: %s} instead, which covers this AWS account", receiver, sender.Principal)
	}
}
