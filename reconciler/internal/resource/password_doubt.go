package resource

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/templates"
)

// notePasswordDoubt keeps the condition PasswordUnconfirmed. It runs at every save, so the condition is there before an
// operation is sent.
func notePasswordDoubt(p *pass) {
	reason, message := passwordDoubt(p)
	if reason != "" {
		meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
			Type: v1alpha1.ConditionPasswordUnconfirmed, Status: metav1.ConditionTrue, Reason: reason, Message: message,
		})
		return
	}
	if doubtHasEnded(p) {
		meta.RemoveStatusCondition(&p.status.Conditions, v1alpha1.ConditionPasswordUnconfirmed)
	}
}

// doubtHasEnded is for a pass that has found no reason for one, which may be only because it knows too little.
func doubtHasEnded(p *pass) bool {
	switch secret := p.memo.secret; {
	case !isInDoubt(p), !followsPasswords(p):
		return false
	case doubtsOnlyARotation(p) && secret.writtenFor != "":
		return true
	default:
		published := p.outputs().Secret == nil || secret.writtenFor == passwordInputs(p)
		return p.status.Operation == nil && isAtRest(p) && passwordsAreRead(p) && published
	}
}

// doubtsOnlyARotation is true if the condition rests on the last read for the Secret, and not on the stack.
func doubtsOnlyARotation(p *pass) bool {
	doubt := meta.FindStatusCondition(p.status.Conditions, v1alpha1.ConditionPasswordUnconfirmed)
	return doubt != nil && (doubt.Reason == v1alpha1.ReasonPasswordRotationDue || doubt.Reason == v1alpha1.ReasonPasswordRotating)
}

func isInDoubt(p *pass) bool {
	return meta.IsStatusConditionTrue(p.status.Conditions, v1alpha1.ConditionPasswordUnconfirmed)
}

// followsPasswords is false for a pass that can tell only whether the Secret is overdue.
func followsPasswords(p *pass) bool { return p.stackRead && !p.facts.Deleting() }

func passwordDoubt(p *pass) (reason, message string) {
	if followsPasswords(p) && hasLiveStack(p) {
		if reason, message = databaseDoubt(p); reason != "" {
			return reason, message
		}
	}
	switch secret := p.memo.secret; {
	case p.outputs().Secret == nil:
		return "", ""
	case !followsPasswords(p) && isInDoubt(p) && !doubtsOnlyARotation(p):
		// A pass that knew more has said why.
		return "", ""
	case secret.heldFor != "":
		return v1alpha1.ReasonPasswordPending, fmt.Sprintf("%s is not known to have the new password. "+
			"Until it is, the Secret keeps the earlier version, if AWS still has that", secret.heldFor)
	case secretIsOverdue(p):
		return v1alpha1.ReasonPasswordNotPublished, "Cairn has not been able to bring the Secret up to date, so it may lack a rotation"
	default:
		return secret.rotations.doubt()
	}
}

func takesPasswords(p *pass) bool {
	if p.rendered == nil {
		return mayTakePasswords(p.object)
	}
	return p.rendered.TakesPasswords()
}

func databaseDoubt(p *pass) (reason, message string) {
	if changesPassword(p) {
		return v1alpha1.ReasonPasswordChanging, "an update is changing the password. The Secret gets the new one once the database has it"
	}
	if reason, message = givenDoubt(p); reason != "" {
		return reason, message
	}
	for _, have := range p.status.Passwords {
		switch password, _ := passwordOf(p, have.Source); {
		case password.Pending != "":
			return v1alpha1.ReasonPasswordPending, fmt.Sprintf("%s has a new version, which the database is not known to have. "+
				"Pods keep the earlier one until it is: see Ready", have.Source)
		case password.Given.Pinned:
			return v1alpha1.ReasonPasswordChanging, "a change of the password has not ended: see Ready"
		case password.Assumed && password.Seen.Untold:
			reason, message = v1alpha1.ReasonPasswordAssumed, fmt.Sprintf("Cairn takes the current version of %s for a rotation's. "+
				"To tell, it needs secretsmanager:DescribeSecret", have.Source)
		case password.Assumed:
			reason, message = v1alpha1.ReasonPasswordAssumed, fmt.Sprintf("nothing shows that the database was given the current "+
				"version of %s. The next new password or rotation settles it", have.Source)
		}
	}
	return reason, message
}

// givenDoubt is about a password in a Kubernetes Secret, which pods have as soon as it changes.
func givenDoubt(p *pass) (reason, message string) {
	if p.rendered == nil || p.facts.Deployed().Adopting() {
		return "", ""
	}
	for _, name := range p.rendered.PasswordParameters() {
		if p.deployment == nil {
			return v1alpha1.ReasonPasswordAssumed, "Cairn cannot tell whether the password in the Kubernetes Secret has changed: see Ready"
		}
		if stored.MarksOf(p.facts.Deployed()).Of(name) != stored.MarksOf(p.deployment.Record).Of(name) {
			return v1alpha1.ReasonPasswordPending, "the database has not been given the password that is in the Kubernetes Secret: see Ready"
		}
	}
	return "", ""
}

// changesPassword is true during an operation that gives a database another password, or may.
func changesPassword(p *pass) bool {
	operation := p.status.Operation
	switch {
	case operation == nil:
		// Nothing says what an operation does that began before the status was lost.
		return p.memo.found && p.facts.Stack.Updated.After(p.facts.Stack.Created) && decide.PhaseOf(p.facts.Stack) != decide.Usable &&
			takesPasswords(p)
	case operation.Type == v1alpha1.OperationSetPassword:
		return true
	case operation.Type != v1alpha1.OperationUpdate && operation.Type != v1alpha1.OperationRevertDrift:
		return false
	case p.status.Plan != nil && slices.ContainsFunc(p.status.Plan.Changes, func(change v1alpha1.Change) bool {
		return services.Of(change.Type).Secrets.Accepts && change.OldResource != "" || takesPasswords(p) && templates.RenewsPassword(change)
	}):
		return true
	default:
		return p.deployment != nil && sourcesDiffer(p)
	}
}

// sourcesDiffer is true if the spec takes a password from elsewhere than the stack did.
func sourcesDiffer(p *pass) bool {
	wanted := wantedSources(p)
	return len(wanted) != len(p.status.Passwords) || slices.ContainsFunc(wanted, func(source templates.PasswordSource) bool {
		_, inStatus := passwordOf(p, source.ID())
		return !inStatus
	})
}

// loginMayBeChanging is true while the stack's template may name a password that the database does not have yet.
func loginMayBeChanging(p *pass) bool {
	operation := p.status.Operation
	if operation == nil {
		return decide.PhaseOf(p.facts.Stack) == decide.Busy
	}
	return p.deployment == nil || p.deployment.Fingerprint != operation.Fingerprint || changesPassword(p)
}

// secretIsOverdue is true once the Secret has gone unwritten for longer than a rotation may take to reach it.
func secretIsOverdue(p *pass) bool {
	state := &p.memo.secret
	if len(p.status.Outputs) == 0 || !takesPasswords(p) {
		return false
	}
	if state.due.IsZero() {
		state.due = p.now
	}
	return p.now.After(state.due.Add(secretGrace))
}
