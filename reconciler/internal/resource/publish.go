package resource

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// publishAll writes every target of a stack that runs the spec, and then removes those that are no longer wanted. A
// target that cannot be written holds up no other, nor the rest of the pass.
func publishAll(p *pass) (result, error) { return publishTargets(p.rendered.Publication), nil }

func publishTargets(targets templates.Publication) result {
	job := &publishing{Publication: targets, settled: true}
	write := func(p *pass) (result, error) {
		p.published = true
		return inOrder{localStep(job.start), kubeStep(job.bindServiceAccount), kubeStep(job.prune)}, nil
	}
	return inOrder{localStep(job.tendServiceOutputs), localStep(job.awaitServiceOutputs), localStep(write)}
}

// keepPublishing repairs the targets from the last good outputs, whatever else is wrong with the object.
func keepPublishing(p *pass) (result, error) {
	if p.published || p.facts.Deleting() || len(p.status.Outputs) == 0 || p.status.Stack == nil && !p.observes() {
		return done{}, nil
	}
	if wire.Refusal(p.object) != nil || wire.Damage(p.object) != nil {
		// What could be read of the object may not be what its targets were written from.
		return done{}, nil
	}
	job := &publishing{}
	if p.rendered != nil && !p.observes() {
		job.Publication = p.rendered.Publication
	} else if last, ok := templates.LastPublication(p.input); ok {
		job.Publication = last
	} else {
		return done{}, nil
	}
	// Outputs say which secret to read. They are trusted only if they came from AWS, and from the revision that was rendered.
	if follows := p.status.Blueprint; !outputsAreTheStacks(p) || follows != nil && follows.AppliedRevision != follows.Revision {
		job.Secret = nil
	}
	return inOrder{localStep(job.tendServiceOutputs), localStep(job.start)}, nil
}

// publishing is the writing of one object's targets.
type publishing struct {
	templates.Publication
	// settled is true if the stack runs the spec.
	settled  bool
	values   resolve.Values
	contents templates.Contents
}

func (job *publishing) start(p *pass) (result, error) {
	found, err := resolve.Lookup(p.world, resolve.Request{Object: p.object, Cluster: p.cluster}, job.Needs)
	if err != nil {
		return nil, err
	}
	p.world.Want(found.Wanted)
	if len(found.Obstacles) > 0 {
		p.unpublished = report.Blocked(found.Obstacles)
		return done{}, nil
	}
	job.values = found.Values
	job.contents = templates.Contents{Place: lastPlace(p), Outputs: p.status.Outputs, Lookup: found.Values.Text}
	return inOrder{kubeStep(job.writeConfigMap), kubeStep(job.writeService), kubeStep(job.checkSecret)}, nil
}

// lastPlace is where the outputs in status are from. They cannot say so themselves: a stack may have an output named Region.
func lastPlace(p *pass) templates.Place {
	known, observed := p.status.Stack, p.status.Observed
	switch {
	case p.placement != nil && (known != nil || p.found != nil):
		return p.placement.Place
	case known != nil:
		return templates.Place{AccountID: known.AccountID, Region: known.Region, Partition: resolve.PartitionOf(known.ID)}
	case observed == nil:
		return templates.Place{}
	case p.placement != nil:
		return templates.Place{AccountID: observed.AccountID, Region: observed.Region, Partition: p.placement.Partition}
	default:
		partition := resolve.PartitionOf(cmp.Or(p.status.Outputs["arn"], p.status.Outputs["id"]))
		return templates.Place{AccountID: observed.AccountID, Region: observed.Region, Partition: partition}
	}
}

// noteTarget keeps the gravest reason why a target was not written, and goes on. An error of Cairn's own ends the pass.
func noteTarget(p *pass, err error) (result, error) {
	if err == nil {
		return done{}, nil
	}
	outcome, err := explain(p, err)
	if err != nil {
		return nil, err
	}
	if outcome == nil && !resolve.IsReady(p.object) {
		// There is nothing to say, but the object must not become Ready without this target.
		return postponed{}, nil
	}
	if p.unpublished == nil || outcome.IsStalled() && !p.unpublished.IsStalled() {
		p.unpublished = outcome
	}
	return done{}, nil
}

func targetID(p *pass, resource, name string) resolve.ID {
	return resolve.ID{Kind: resource, Namespace: p.id.Namespace, Name: name}
}

func writeTarget(ctx context.Context, p *pass, k kube, resource string, target *templates.Target, data map[string]string) error {
	id := targetID(p, resource, target.Name)
	content := publish.Content{Labels: target.Labels, Annotations: target.Annotations, Data: data}
	return k.targets.Write(ctx, p.object, id, content, func() { p.world.WatchTarget(id) })
}

func (job *publishing) writeConfigMap(ctx context.Context, p *pass, k kube) (result, error) {
	if job.ConfigMap == nil {
		return done{}, nil
	}
	data, err := job.ConfigMapData(job.contents)
	if err == nil {
		err = writeTarget(ctx, p, k, publish.ConfigMaps, job.ConfigMap, data)
	}
	return noteTarget(p, err)
}

func (job *publishing) writeService(ctx context.Context, p *pass, k kube) (result, error) {
	if job.Service == nil {
		return done{}, nil
	}
	data, err := serviceData(job.Service, p.status.Outputs)
	if err == nil {
		err = writeTarget(ctx, p, k, publish.Services, &templates.Target{Name: job.Service.Name}, data)
	}
	return noteTarget(p, err)
}

func serviceData(service *templates.Service, outputs map[string]string) (map[string]string, error) {
	// A load balancer's DNS name has capitals, which Kubernetes refuses.
	host, port := strings.ToLower(outputs[service.Host]), outputs[service.Port]
	if host == "" {
		message := fmt.Sprintf("the stack has no output %s in this configuration", service.Host)
		return nil, templates.Problems{{Reason: v1alpha1.ReasonInvalidSpec, Field: "spec.outputs.service", Message: message}}
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		port = ""
	}
	return map[string]string{publish.KeyHost: host, publish.KeyPort: port}, nil
}

// prune waits until every new target is in place, so that pods always have the old or the new.
func (job *publishing) prune(ctx context.Context, p *pass, k kube) (result, error) {
	if p.unpublished != nil {
		return done{}, nil
	}
	var keep []resolve.ID
	if job.ConfigMap != nil {
		keep = append(keep, targetID(p, publish.ConfigMaps, job.ConfigMap.Name))
	}
	if job.Service != nil {
		keep = append(keep, targetID(p, publish.Services, job.Service.Name))
	}
	if job.Secret != nil {
		keep = append(keep, targetID(p, publish.Secrets, job.Secret.Name))
	}
	return done{}, k.targets.Prune(ctx, p.object, keep)
}

// unpublish removes every target.
func unpublish(_ context.Context, p *pass, _ kube) (result, error) {
	if by := p.object.Spec.AssumedBy; by != nil {
		// Status lacks the name after a crash, a restore or half a move.
		p.status.ServiceAccount = cmp.Or(p.status.ServiceAccount, by.ServiceAccount)
	}
	nothing := &publishing{}
	return inOrder{kubeStep(nothing.bindServiceAccount), kubeStep(nothing.prune)}, nil
}
