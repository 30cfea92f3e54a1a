package resource

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/world"
	"github.com/cairn-operator/cairn/templates"
)

// Options are the settings that passes go by.
type Options struct {
	Cluster string
	// Writer tells this cluster from others with its name. It is empty if that is not known.
	Writer string
	// DriftInterval is the mean time between drift checks of a stack. Zero checks only on request.
	DriftInterval time.Duration
	Scale         pace.Scale
	Clock         clock.PassiveClock
}

// turn is what a pass may do where it runs.
type turn struct {
	// calls is set in an AWS account's lane. It is the context of calls to AWS, and may end before the pass does.
	calls context.Context
	// mayHash is set in the lane for hashing secrets.
	mayHash bool
	// resolved is set on a shared worker, and lets the next object of the namespace begin.
	resolved func()
}

// pass is the state of one look at one object. It holds no way to write anywhere: steps are handed those.
type pass struct {
	cluster       string
	driftInterval time.Duration
	scale         pace.Scale
	clock         clock.PassiveClock
	now           time.Time
	world         surroundings
	memo          *memo
	turn          turn

	id resolve.ID
	// saved is the object as the API server has it. object shares its spec, and has the status being worked on.
	saved, object *v1alpha1.Resource
	status        *v1alpha1.ResourceStatus

	// What resolve found. Each pointer is nil if something stood in its way, which blocked then says.
	placement  *resolve.Placement
	view       world.View
	input      templates.Input
	rendered   *templates.Rendered
	deployment *templates.Deployment
	// asNew is the deployment for a stack that is yet to be made. The two differ at most in the form of their tags,
	// and in what an adoption keeps.
	asNew        *templates.Deployment
	dependencies []resolve.ID
	blocked      *report.Outcome
	resolution   *resolve.Resolution
	// found is what an observed object has found in this pass.
	found *templates.Found

	whereabouts whereabouts
	// heir is the object that is to have the stack of this one, which is being deleted.
	heir *v1alpha1.Resource
	// inUse completes "the deletion waits ...", or is empty.
	inUse string

	facts     decide.Facts
	decisions int
	// stackRead is set once the stack has been read. If there was none, quota is the room for one at that moment.
	stackRead bool
	quota     world.Quota
	// unsent is an operation that was saved and never sent, and that this pass may take up again.
	unsent *v1alpha1.Operation
	// forgotten is an operation that this pass has dropped, since the stack shows no sign of it.
	forgotten *v1alpha1.Operation
	// inherited is the protection of the stacks that have held the resource to import.
	inherited stored.Protect
	// finding is how the spec stands to that resource, once this pass has read it.
	finding *templates.Finding
	// holdsNoData and refusing are what a deletion has found in the deployed template.
	holdsNoData bool
	refusing    refusing
	// wantsHashing asks for the pass to be run again where it may hash secrets.
	wantsHashing bool
	// passwordsRead is set once this pass has read the stored passwords.
	passwordsRead bool
	// keepChangeSet is set by a step that still needs the open change set.
	keepChangeSet bool
	// published is set once the targets have been tried, and unpublished says why one of them could not be written.
	published   bool
	unpublished *report.Outcome
	// awaitsServiceAccount is set if a role's ServiceAccount is missing, and is someone else's to create.
	awaitsServiceAccount bool

	// What the controller announces, counts and schedules when the pass is over.
	news []news
	// readyAfter is set if the pass made its object Ready.
	readyAfter *readiness
	nextPass   time.Time
}

// news is an Event about the pass's object, or about another.
type news struct {
	report.Event
	about *corev1.ObjectReference
}

type readiness struct {
	first bool
	took  time.Duration
}

func newPass(options Options, world surroundings, m *memo, saved *v1alpha1.Resource) *pass {
	object := *saved
	object.Status = *saved.Status.DeepCopy()
	p := &pass{
		cluster: options.Cluster, driftInterval: options.DriftInterval, scale: options.Scale, clock: options.Clock, now: options.Clock.Now(),
		world: world, memo: m, id: resolve.IDOf(saved), saved: saved, object: &object, status: &object.Status,
	}
	p.facts = decide.Facts{Now: p.now, Object: p.object, Writer: options.Writer}
	if m.uid != saved.UID {
		*m = newMemo(saved, p.now.Add(p.scale.Of(unknownLag)))
	}
	return p
}

// again asks for another pass after a time, which tests may shrink.
func (p *pass) again(after time.Duration) { p.againAt(p.clock.Now().Add(p.scale.Of(after))) }

func (p *pass) againAt(when time.Time) {
	if when.IsZero() {
		when = p.now
	}
	if p.nextPass.IsZero() || when.Before(p.nextPass) {
		p.nextPass = when
	}
}

func (p *pass) announce(event report.Event) { p.news = append(p.news, news{event, p.reference()}) }

func (p *pass) warn(reason, message string) {
	p.announce(report.Event{Warning: true, Reason: reason, Message: message})
}

func (p *pass) reference() *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: p.object.APIVersion, Kind: p.id.Kind, Namespace: p.id.Namespace, Name: p.id.Name, UID: p.object.UID,
	}
}

// account returns the spec of the Account that the object is placed in.
func (p *pass) account() *v1alpha1.AccountSpec { return p.placement.Account.Spec }

// block leaves the pass with nothing to deploy.
func (p *pass) block(why *report.Outcome) {
	p.blocked, p.deployment, p.facts.Desired = why, nil, nil
}
