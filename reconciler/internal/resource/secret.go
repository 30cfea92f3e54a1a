package resource

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// secretInterval leaves room, within the promised 5 minutes, for a busy account and one failed read.
const secretInterval = 3 * time.Minute

// secretGrace is the rest of those 5 minutes.
const secretGrace = 2 * time.Minute

// secretState says when the Secret must next be read from AWS.
type secretState struct {
	inputs string
	due    time.Time
	// writtenFor is the passwordInputs at the last write.
	writtenFor string
	secretFindings
}

// checkSecret reads AWS again when that is due, or when the Secret or its inputs have changed.
func (job *publishing) checkSecret(_ context.Context, p *pass, k kube) (result, error) {
	if job.Secret == nil {
		return done{}, nil
	}
	if state := p.memo.secret; state.inputs == job.secretInputs(p, k) && p.now.Before(state.due) && state.peers.areCurrent(p) {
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
	sources := fmt.Sprint(p.object.Generation, p.status.Outputs, job.values)
	if follows := p.status.Blueprint; follows != nil {
		sources += follows.Revision + follows.AppliedRevision
	}
	return stored.ShortDigest(live, sources, p.revision(), passwordInputs(p))
}

func (job *publishing) readSecret(ctx context.Context, p *pass, aws cloud) (result, error) {
	if len(p.status.Passwords) > 0 && !p.passwordsRead && hasLiveStack(p) {
		// The secret may have been made again, and status would not know its new ARN.
		return inOrder{awsStep(readPasswords), awsStep(job.readSecret)}, nil
	}
	if err := databasesAreListed(p); err != nil {
		return noteTarget(p, err)
	}
	if wait := awaitRestoredPeers(p); wait != nil {
		p.unpublished = cmp.Or(p.unpublished, wait)
		return done{}, nil
	}
	publication, usable, err := job.withDeployedLogin(ctx, p, aws)
	if err != nil || !usable {
		return noteTarget(p, err)
	}
	reader := &acceptedReader{p: p, aws: aws, secretFindings: secretFindings{peers: peerStates{}}}
	job.contents.Read = func(ref reference.Reference) (string, error) {
		value, err := reader.read(ctx, ref)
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
	data, err := publication.SecretData(job.contents)
	if err != nil {
		p.again(time.Minute)
		return noteTarget(p, err)
	}
	return kubeStep(func(ctx context.Context, p *pass, k kube) (result, error) {
		return job.writeSecret(ctx, p, k, data, reader.secretFindings)
	}), nil
}

// withDeployedLogin is for a spec that may name a password which the database has not been given.
func (job *publishing) withDeployedLogin(ctx context.Context, p *pass, aws cloud) (_ templates.Publication, usable bool, err error) {
	switch {
	case job.settled, p.facts.InSync() && p.status.Operation == nil:
		return job.Publication, true, nil
	case job.HasStoredLogin() && loginMayBeChanging(p):
		return job.Publication, false, nil
	}
	return job.AsDeployed(p.status.Outputs, func() (string, error) {
		deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
		return deployed.Template, err
	})
}

func (job *publishing) writeSecret(ctx context.Context, p *pass, k kube, data map[string]string, found secretFindings) (result, error) {
	if err := writeTarget(ctx, p, k, publish.Secrets, job.Secret, data); err != nil {
		p.again(time.Minute)
		return noteTarget(p, err)
	}
	p.memo.secret = secretState{
		inputs: job.secretInputs(p, k), due: found.rotations.nextRead(p), writtenFor: passwordInputs(p), secretFindings: found,
	}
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

func isAbsent(err error) bool {
	class := cfn.ClassOf(err)
	return class == cfn.NotFound || class == cfn.Invalid
}
