package resource

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// conditionWithheld is there while status.outputs lacks an output that holds a secret.
const conditionWithheld = "OutputsWithheld"

func withholding(p *pass) *metav1.Condition {
	return meta.FindStatusCondition(p.status.Conditions, conditionWithheld)
}

// screenOutputs removes the outputs that hold a secret. If it cannot tell yet, status must keep those that it has.
func screenOutputs(p *pass, outputs map[string]string) (screened bool) {
	known, before := &p.memo.known, withholding(p)
	if p.deployment != nil && givenBy(p.deployment).areDeployed(p) {
		rememberGiven(p)
	}
	// The message names the deployment, so that its outputs stay withheld once the secret has been rotated and forgotten.
	fingerprint := p.facts.Deployed().Fingerprint
	deployment := "deployment " + fingerprint[:min(len(fingerprint), 8)]
	judged := before != nil && strings.Contains(before.Message, deployment)
	isNew := func(key string) bool {
		have, found := p.status.Outputs[key]
		return found && have != outputs[key] || !found && !judged
	}
	keys := slices.Sorted(maps.Keys(outputs))
	hasNew := slices.ContainsFunc(keys, isNew)
	known.due = p.deployment != nil && len(p.deployment.StoredSecrets()) > 0 && known.checked != digestOutputs(outputs)
	known.urgent = hasNew
	if hasNew && (known.due || !knowsDeployedSecrets(p)) {
		return false
	}
	// What is published is judged again only beside its own template, which shows what is there by chance.
	current := p.deployment != nil && p.deployment.Fingerprint == fingerprint
	if current && before != nil && !judged {
		forgetEarlierSecrets(p)
	}
	hide := echoHider(p)
	held := slices.DeleteFunc(keys, func(key string) bool {
		if _, published := p.status.Outputs[key]; judged && !published {
			return false
		}
		return !current && !isNew(key) || hide(outputs[key]) == outputs[key]
	})
	if len(held) == 0 {
		meta.RemoveStatusCondition(&p.status.Conditions, conditionWithheld)
		return true
	}
	maps.DeleteFunc(outputs, func(key, _ string) bool { return slices.Contains(held, key) })
	meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
		Type: conditionWithheld, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonInvalidSpec,
		Message: fmt.Sprintf("status.outputs: withheld, since in %s AWS repeats a secret there: %s. Use a plain value or a ConfigMap in the "+
			"property that it comes from, and change the secret, which the stack's readers can see", deployment, printable.Few(held)),
	})
	return true
}

// forgetEarlierSecrets is for a new deployment of an object whose outputs were withheld. Its user was told to change the
// secret, and an output that still equals the old value would otherwise be withheld for as long as the operator runs.
func forgetEarlierSecrets(p *pass) {
	known := &p.memo.known
	known.given = slices.DeleteFunc(known.given, func(g givenSecrets) bool { return !maps.Equal(g.marks, givenBy(p.deployment).marks) })
	if len(p.deployment.StoredSecrets()) == 0 {
		known.stored = nil
	}
}

// readForOutputs returns the step that screenOutputs waits for, or nil. Outputs that are in status hold nothing up.
func readForOutputs(p *pass) result {
	known := &p.memo.known
	due := known.due && p.deployment != nil && p.facts.Owner == decide.Ours && decide.PhaseOf(p.facts.Stack) == decide.Usable
	known.due = false
	switch {
	case !due || p.facts.Deployed().Adopting():
		return nil
	case known.urgent:
		return awsStep(checkOutputs)
	default:
		return aside{step: checkOutputs, background: true}
	}
}

// checkOutputs lets outputs through where the operator may not read a secret, as with one that a Blueprint names.
func checkOutputs(ctx context.Context, p *pass, aws cloud) (result, error) {
	known := &p.memo.known
	if err := learnStored(ctx, p, aws); cfn.IsOutage(err) {
		if known.urgent {
			return nil, &awsError{"a read of the secrets to check the outputs for", err}
		}
		return done{}, nil
	}
	known.checked = digestOutputs(stackOutputs(p))
	takeOutputs(p)
	return done{}, nil
}

// noteWithheld keeps an object from being Ready without all its outputs.
func noteWithheld(p *pass) (result, error) {
	if held := withholding(p); held != nil {
		p.unpublished = report.Stalled(held.Reason, "%s", held.Message)
	}
	return done{}, nil
}
