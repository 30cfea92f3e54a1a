package resource

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/templates/reference"
)

// secretInterval leaves room, within the promised 5 minutes, for a busy account and one failed read.
const secretInterval = 3 * time.Minute

// secretState says when the Secret must next be read from AWS.
type secretState struct {
	inputs string
	due    time.Time
}

// checkSecret reads AWS again when that is due, or when the Secret or its inputs have changed.
func (job *publishing) checkSecret(_ context.Context, p *pass, k kube) (result, error) {
	if job.Secret == nil {
		return done{}, nil
	}
	if state := p.memo.secret; state.inputs == job.secretInputs(p, k) && p.now.Before(state.due) {
		p.againAt(state.due)
		return done{}, nil
	}
	if job.settled {
		// Ready promises that the Secret is there.
		return awsStep(job.readSecret), nil
	}
	return aside{step: job.readSecret}, nil
}

func (job *publishing) secretInputs(p *pass, k kube) string {
	live := k.targets.Digest(targetID(p, publish.Secrets, job.Secret.Name))
	sources := fmt.Sprint(p.object.Generation, p.status.Outputs, job.values, p.status.Blueprint)
	return stored.ShortDigest(live, sources, p.status.Stack.Revision, p.status.LastHandledReconcileAt)
}

func (job *publishing) readSecret(ctx context.Context, p *pass, aws cloud) (result, error) {
	if !job.settled && job.HasStoredLogin() {
		// The spec may name a password that the database has not been given.
		if decide.PhaseOf(p.facts.Stack) == decide.Busy {
			return done{}, nil
		}
		deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
		if err != nil || !job.LoginIsIn(deployed.Template) {
			return noteTarget(p, err)
		}
	}
	job.contents.Read = func(ref reference.Reference) (string, error) {
		value, err := readStored(ctx, aws, ref)
		if isAbsent(err) {
			return "", &absentSecretError{ref, err}
		} else if err != nil {
			return "", &awsError{"a read of " + ref.Name, err}
		}
		if ref.Source != reference.SSM {
			rememberPublished(p, value)
		}
		return value, nil
	}
	data, err := job.SecretData(job.contents)
	if err != nil {
		p.again(time.Minute)
		return noteTarget(p, err)
	}
	return kubeStep(func(ctx context.Context, p *pass, k kube) (result, error) { return job.writeSecret(ctx, p, k, data) }), nil
}

func (job *publishing) writeSecret(ctx context.Context, p *pass, k kube, data map[string]string) (result, error) {
	if err := writeTarget(ctx, p, k, publish.Secrets, job.Secret, data); err != nil {
		p.again(time.Minute)
		return noteTarget(p, err)
	}
	p.memo.secret = secretState{inputs: job.secretInputs(p, k), due: p.now.Add(p.scale.Of(secretInterval))}
	p.againAt(p.memo.secret.due)
	return done{}, nil
}

// absentSecretError says that a stored secret has no value yet.
type absentSecretError struct {
	ref reference.Reference
	err error
}

func (e *absentSecretError) Error() string {
	return fmt.Sprintf("spec.outputs.secret: waiting for %s to have a value in AWS: %v", e.ref.Name, e.err)
}

func readStored(ctx context.Context, aws cloud, ref reference.Reference) (string, error) {
	if ref.Source == reference.SecretsManager {
		return aws.Secret(ctx, ref.Name)
	}
	return aws.Parameter(ctx, ref.Name)
}

func isAbsent(err error) bool {
	class := cfn.ClassOf(err)
	return class == cfn.NotFound || class == cfn.Invalid
}
