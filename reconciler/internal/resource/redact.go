package resource

import (
	"context"
	"fmt"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// redact removes the secrets that Cairn has sent, or is about to.
func redact(p *pass, message string) string {
	if p.deployment != nil {
		message = p.deployment.Redact(message)
	}
	if p.memo.call.redact != nil {
		message = p.memo.call.redact(message)
	}
	return message
}

// withoutSecrets makes a resource's failure fit to show. It covers what redact cannot know: the secrets that
// CloudFormation reads for itself, and those of an object that is being deleted.
func withoutSecrets(ctx context.Context, p *pass, aws cloud, reason string) string {
	const unreadable = "a secret that Cairn cannot read"
	rendered := p.rendered
	if rendered == nil && !resolve.IsInstance(p.object) {
		rendered, _ = templates.Render(templates.Input{Object: p.object, Cluster: p.cluster, Account: p.account()})
	}
	if rendered == nil {
		if p.memo.call.redact == nil && mayHaveSentSecrets(p) {
			return withheld(p, unreadable)
		}
		return redact(p, reason)
	}
	shown, err := rendered.RedactCurrent(redact(p, reason), func(ref reference.Reference) (string, error) {
		return currentSecret(ctx, p, aws, ref)
	})
	if err != nil {
		return withheld(p, unreadable)
	}
	return shown
}

func currentSecret(ctx context.Context, p *pass, aws cloud, ref reference.Reference) (string, error) {
	if ref.Dynamic() {
		value, err := readStored(ctx, aws, ref)
		if isAbsent(err) {
			return "", nil
		}
		return value, err
	}
	data, err := p.world.Data(ref.Source, p.id.Namespace, ref.Name)
	value, found := data[ref.Key]
	if err == nil && !found {
		err = fmt.Errorf("%s has gone", ref)
	}
	return value, err
}

func withheld(p *pass, mayQuote string) string {
	return "AWS's reason is not shown, since it may quote " + mayQuote + "; it is in the events of the stack " + p.status.Stack.Name
}

// maskedParameter is what AWS reads back for a parameter that holds a secret.
const maskedParameter = "****"

func mayHaveSentSecrets(p *pass) bool {
	for _, value := range p.facts.Stack.Parameters {
		if value == maskedParameter {
			return true
		}
	}
	return p.deployment != nil && p.deployment.HasSecrets()
}
