package resource

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

const eventPodsMayLackRole = "PodsMayLackRole"

// associationLag is how long EKS may go on admitting pods without a Pod Identity association that has just been made.
const associationLag = 15 * time.Second

// newAssociation is the wait for EKS to learn of one ServiceAccount's association.
type newAssociation struct {
	serviceAccount string
	knownBy        time.Time
}

// bindServiceAccount also lets go of the one that the role had before.
func (job *publishing) bindServiceAccount(ctx context.Context, p *pass, k kube) (result, error) {
	wanted := job.ServiceAccount
	if old := p.status.ServiceAccount; old != "" && (wanted == nil || wanted.Name != old) {
		if err := k.targets.Unbind(ctx, p.object, old); err != nil {
			return nil, err
		}
		p.status.ServiceAccount = ""
	}
	if wanted == nil || wanted.ByAssociation() && awaitsAssociation(p, wanted.Name) {
		return done{}, nil
	}
	p.world.WatchTarget(targetID(p, publish.ServiceAccounts, wanted.Name))
	exists := func(kind, name string) bool {
		other, err := p.world.Object(resolve.ID{Kind: kind, Namespace: p.id.Namespace, Name: name})
		return other != nil || err != nil
	}
	bound, err := k.targets.Bind(ctx, p.object, publish.Binding{ServiceAccount: *wanted, RoleARN: p.status.Outputs["arn"], Exists: exists})
	if err != nil {
		return noteTarget(p, err)
	}
	p.status.ServiceAccount, p.awaitsServiceAccount = wanted.Name, bound == publish.Awaited
	if bound == publish.Late {
		p.warn(eventPodsMayLackRole, fmt.Sprintf("the ServiceAccount %[1]s existed before it led to this role. EKS gives a pod its role "+
			"only when the pod is created, so earlier pods lack it. List them with `kubectl get pods -n %[2]s --field-selector "+
			"spec.serviceAccountName=%[1]s`, and replace them, as with `kubectl rollout restart -n %[2]s deployment/NAME`",
			wanted.Name, p.id.Namespace))
	}
	return done{}, nil
}

// awaitsAssociation holds back the ServiceAccount and Ready, since either lets pods start.
func awaitsAssociation(p *pass, name string) bool {
	if p.status.ServiceAccount == name {
		p.memo.association = newAssociation{}
		return false
	}
	wait := &p.memo.association
	if wait.serviceAccount != name {
		*wait = newAssociation{name, p.now.Add(p.scale.Of(associationLag))}
	}
	if !p.now.Before(wait.knownBy) {
		return false
	}
	p.againAt(wait.knownBy)
	if p.unpublished == nil {
		reason := v1alpha1.ReasonUpdating
		if resolve.ReadyCondition(p.status.Conditions).Reason == v1alpha1.ReasonCreating {
			reason = v1alpha1.ReasonCreating
		}
		p.unpublished = report.Working(reason, "giving EKS a few seconds to learn of the Pod Identity association")
	}
	return true
}

// awaitedNote is for Ready's message. The role is Ready meanwhile, or whoever waits for that to install a chart would wait for ever.
func awaitedNote(p *pass) string {
	if !p.awaitsServiceAccount {
		return ""
	}
	return fmt.Sprintf(". Waiting for someone to create the ServiceAccount %s, since createServiceAccount is false", p.status.ServiceAccount)
}
