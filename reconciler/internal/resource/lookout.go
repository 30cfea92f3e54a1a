package resource

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
	"github.com/cairn-operator/cairn/templates"
)

// listingAge is how much older than its search a listing may be for an object to take its match from it.
const listingAge = 30 * time.Second

// lookout finds what an observed object names, among the shared reads. Its errors are a miss, errPending, or failures.
type lookout struct {
	p      *pass
	sought *templates.Sought
	digest string
	// since is set while reconcile-at asks for fresh reads.
	since time.Time
	// searching is set once a match by tags has to be chosen.
	searching bool
	// makers are those of the last thing that was found, and that the namespace may see.
	makers []resolve.ID
}

func newLookout(p *pass) *lookout {
	l := &lookout{p: p, sought: p.resolution.Sought, digest: soughtDigest(p.resolution.Sought, p.placement.Place)}
	asked, m := p.object.Annotations[v1alpha1.AnnotationReconcileAt], &p.memo.seeking
	if asked != "" && asked != p.status.LastHandledReconcileAt {
		if m.asked != asked {
			m.asked, m.askedAt = asked, p.now
		}
		l.since = m.askedAt
	}
	return l
}

func (l *lookout) noteAnswered() {
	l.p.memo.seeking.wasBlocked = false
	if !l.since.IsZero() {
		l.p.status.LastHandledReconcileAt = l.p.memo.seeking.asked
	}
}

func (l *lookout) find() (*templates.Found, error) {
	switch {
	case l.sought.Stack != "":
		return l.byStack()
	case l.sought.Tags != nil:
		return l.byTags()
	}
	found, err := l.resource(l.sought.Identifier, time.Time{})
	if found == nil && err == nil {
		return nil, l.waiting("there is no %s %s", l.p.id.Kind, l.sought.Identifier)
	}
	return found, err
}

// ask gives the last result through an outage, unless that is from before since, or lacks what is sought. One that lacks it is
// read again sooner.
func (l *lookout) ask(
	placement *resolve.Placement, question sightings.Question, since time.Time, lacks func(*sightings.Result) bool,
) (sightings.Answer, error) {
	p := l.p
	ask := sightings.Ask{Question: question, Tenant: p.id.Namespace, Since: slices.MaxFunc([]time.Time{since, l.since}, time.Time.Compare)}
	answer := p.world.Sighting(placement, ask)
	if answer.ResultAsOf.Before(since) {
		answer.Result = nil
	}
	if !answer.Pending && answer.Result != nil && lacks != nil && lacks(answer.Result) {
		ask.MaxAge = p.scale.Of(decide.NextLook(p.object, p.now))
		if answer = p.world.Sighting(placement, ask); answer.Err != nil {
			answer.Result = nil
		}
	}
	p.againAt(answer.Due)
	switch {
	case answer.Pending:
		return answer, errPending
	case answer.Result == nil:
		return answer, l.failure(question, answer.Err)
	default:
		return answer, nil
	}
}

func (l *lookout) failure(question sightings.Question, err error) error {
	const byIdentifier = "name the resource with spec.observe.identifier"
	if _, isBug := errors.AsType[*report.Panic](err); isBug {
		return err
	}
	switch class, cause := cfn.ClassOf(err), report.Cut(strings.TrimRight(err.Error(), ". "), report.MaxCause); {
	case question.About == sightings.Stack:
		return &awsError{"a read of the stack " + question.Name, err}
	case question.About == sightings.Holdings:
		return &awsError{"a list of the resources of this cluster's stacks", err}
	case class == cfn.AccessDenied:
		return miss{report.Stalled(v1alpha1.ReasonAccessDenied, "AWS refused a read of the %s: %s. %s, as `cairn bootstrap --observe %s` does",
			question.Type, cause, permissionAdvice, l.p.id.Kind)}
	case errors.Is(err, sightings.ErrTooMany):
		return l.invalid("the region has more than the limit of %s of the kind %s to search; %s",
			limits.Number(limits.Searched), l.p.id.Kind, byIdentifier)
	case question.About == sightings.Listing && (class == cfn.Unsupported || class == cfn.Invalid):
		return l.invalid("AWS's Cloud Control API cannot list every %s (%s); %s", question.Type, cause, byIdentifier)
	case question.About == sightings.Listing:
		return &awsError{"a search of every " + question.Type, err}
	case class == cfn.Unsupported:
		return l.invalid("AWS's Cloud Control API cannot read an %s in %s, so it cannot be observed; keep its values in a ConfigMap, "+
			"or observe a stack that has them as outputs", question.Type, l.p.placement.Region)
	case class == cfn.Invalid:
		return l.invalid("AWS refused to read it: %s", cause)
	default:
		return &awsError{"a read of the " + question.Type, err}
	}
}

func (l *lookout) invalid(format string, args ...any) error {
	return miss{report.Stalled(v1alpha1.ReasonInvalidSpec, "%s: %s", l.sought.Field(), fmt.Sprintf(format, args...))}
}

func (l *lookout) waiting(format string, args ...any) error {
	place := l.p.placement
	return miss{report.Working(v1alpha1.ReasonWaitingForResource, "%s: in %s of AWS account %s, %s. Cairn keeps looking",
		l.sought.Field(), place.Region, place.AccountID, fmt.Sprintf(format, args...))}
}

func (l *lookout) notShared() error {
	return miss{report.Blocked(resolve.NotSharedWith(l.p.id.Namespace, l.sought.Field()))}
}

// resource returns nil if there is none, and refuses one that the namespace may not see.
func (l *lookout) resource(identifier string, since time.Time) (*templates.Found, error) {
	question := sightings.Question{About: sightings.Resource, Type: l.sought.Type, Name: identifier}
	answer, err := l.ask(l.p.placement, question, since, func(r *sightings.Result) bool { return r.Found == nil })
	if err != nil || answer.Found == nil {
		return nil, err
	}
	makers, err := l.makersOf(answer.Found, answer.FoundAt)
	if err != nil {
		return nil, err
	}
	if err := l.admit(makers); err != nil {
		return nil, err
	}
	return answer.Found, nil
}

// admit refuses what the namespace may not see, and otherwise notes its makers.
func (l *lookout) admit(makers []resolve.ID) error {
	if visible, err := l.maySee(makers); err != nil {
		return err
	} else if !visible {
		return l.notShared()
	}
	l.makers = makers
	return nil
}

// record is status.observed for what find has returned.
func (l *lookout) record(found *templates.Found) v1alpha1.Observed {
	place := l.p.placement
	record := v1alpha1.Observed{Identifier: found.Identifier, Sought: l.digest, AccountID: place.AccountID, Region: place.Region}
	for _, maker := range slices.Compact(slices.SortedFunc(slices.Values(l.makers), resolve.CompareIDs)) {
		if maker.Namespace != l.p.id.Namespace {
			record.MadeBy = append(record.MadeBy, maker)
		}
	}
	return record
}

func (l *lookout) maySee(makers []resolve.ID) (bool, error) {
	for _, maker := range makers {
		if visible, err := resolve.MaySee(l.p.world, l.p.id.Namespace, maker); !visible {
			return false, err
		}
	}
	return true, nil
}

func (l *lookout) makersIn(tags map[string]string) []resolve.ID {
	if maker, found := resolve.MakerOf(tags, l.p.cluster); found {
		return []resolve.ID{maker}
	}
	return nil
}

// makersOf lists the objects of this cluster that made a resource. If it shows no tags, or is of a type that Cairn does not tag,
// only the stacks can tell. A search asks them too, since a template can give a decoy any tags, Cairn's included.
func (l *lookout) makersOf(found *templates.Found, since time.Time) ([]resolve.ID, error) {
	p, makers := l.p, l.makersIn(found.Tags)
	t, _ := catalog.ByType(l.sought.Type)
	tagsTell := makers != nil || len(found.Tags) > 0 && !services.Of(t.Type).Untagged && !t.Tags.Replaces
	if tagsTell && !l.searching {
		return makers, nil
	}
	regions := []string{p.placement.Region}
	if resolve.IsGlobal(t.Kind) {
		regions = append([]string{p.account().Region}, p.account().AllowedRegions...)
	}
	for _, region := range regions {
		there := *p.placement
		there.Region = region
		// The view holds every stack only once it can say that one is missing.
		if _, err := p.world.View(&there).Stack(there.StackName); errors.Is(err, cfn.ErrNotLoaded) {
			return nil, errPending
		} else if err != nil {
			return nil, &awsError{"a list of this cluster's stacks", err}
		}
		answer, err := l.ask(&there, sightings.Question{About: sightings.Holdings, Type: l.sought.Type}, since, nil)
		if err != nil {
			return nil, err
		}
		for _, id := range []string{found.Identifier, found.Outputs["id"], found.Outputs["arn"]} {
			if id != "" {
				makers = append(makers, answer.Makers[id]...)
			}
		}
	}
	return makers, nil
}

// byTags keeps to its match for as long as that exists, so that nobody can tag a decoy.
func (l *lookout) byTags() (*templates.Found, error) {
	p, pinned := l.p, ""
	if last := p.status.Observed; last.Sought == l.digest && last.Identifier != "" {
		if found, err := l.resource(last.Identifier, time.Time{}); found != nil || err != nil {
			return found, err
		}
		pinned = last.Identifier
	}
	l.searching = true
	if p.memo.seeking.since.IsZero() {
		p.memo.seeking.since = p.now
	}
	var m matches
	var failure error
	lacks := func(listing *sightings.Result) bool {
		m, failure = l.matchesIn(listing, pinned)
		return len(m.visible) != 1
	}
	question := sightings.Question{About: sightings.Listing, Type: l.sought.Type}
	listing, err := l.ask(p.placement, question, p.memo.seeking.since.Add(-listingAge), lacks)
	switch {
	case err != nil || failure != nil:
		return nil, errors.Join(err, failure)
	case len(m.visible) > 1:
		return nil, miss{report.Stalled(v1alpha1.ReasonAmbiguous, "%s: %d resources have these tags: %s. Add a tag that tells them apart, "+
			"or name one with spec.observe.identifier", l.sought.Field(), len(m.visible), printable.Few(m.visible))}
	case len(m.visible) == 1:
		found, err := l.resource(m.visible[0], listing.ResultAsOf)
		if err != nil || found != nil && live.HasTags(found.Tags, l.sought.Tags) && l.searchCovers(l.makers) {
			return found, err
		}
		// The listing is out of date.
		_, _ = l.ask(p.placement, question, time.Time{}, func(*sightings.Result) bool { return true })
	case m.hidden:
		return nil, l.notShared()
	case m.passedOver:
		return nil, l.waiting("no %s has these tags, but for what another namespace of this cluster made. If that is meant, "+
			"add the tag %s with that namespace's name, or use spec.observe.identifier", p.id.Kind, v1alpha1.TagNamespace)
	case listing.Unread > 0:
		return nil, l.waiting("no %s has these tags, but for %d whose tags AWS would not show", p.id.Kind, listing.Unread)
	}
	return nil, l.waiting("no %s has these tags", p.id.Kind)
}

// matches is what a listing has with the tags that are sought.
type matches struct {
	visible []string
	// passedOver is set if one is of a namespace that the search does not cover, and hidden if one that it covers is not shared.
	passedOver, hidden bool
}

func (l *lookout) matchesIn(listing *sightings.Result, gone string) (m matches, _ error) {
	for identifier, tags := range listing.Tagged {
		if identifier == gone || !live.HasTags(tags, l.sought.Tags) {
			continue
		}
		makers, err := l.makersOf(&templates.Found{Identifier: identifier, Tags: tags}, time.Time{})
		if err != nil {
			return matches{}, err
		}
		if !l.searchCovers(makers) {
			m.passedOver = true
			continue
		}
		switch allowed, err := l.maySee(makers); {
		case err != nil:
			return matches{}, err
		case allowed:
			m.visible = append(m.visible, identifier)
		default:
			m.hidden = true
		}
	}
	slices.Sort(m.visible)
	return m, nil
}

// searchCovers is false for what another namespace made, unless the tags that are sought name that namespace. Any tenant can give
// its resource any tags and share it with all, so sharing alone would let it plant a decoy, or make a match ambiguous.
func (l *lookout) searchCovers(makers []resolve.ID) bool {
	named := stored.NamespaceIn(l.sought.Tags)
	return !slices.ContainsFunc(makers, func(maker resolve.ID) bool { return maker.Namespace != l.p.id.Namespace && maker.Namespace != named })
}

func (l *lookout) byStack() (*templates.Found, error) {
	p, name := l.p, l.sought.Stack
	answer, err := l.ask(p.placement, sightings.Question{About: sightings.Stack, Name: name}, time.Time{}, func(r *sightings.Result) bool {
		return !decide.HasOutputs(r.Stack) || r.Stack.Status.InProgress()
	})
	if err != nil {
		return nil, err
	}
	stack := answer.Stack
	if stack == nil {
		return nil, l.waiting("there is no stack %s", name)
	}
	makers := l.makersIn(stack.Tags)
	if err := l.admit(makers); err != nil {
		return nil, err
	}
	if !decide.HasOutputs(stack) {
		if decide.PhaseOf(stack) == decide.Busy && p.status.Observed.Sought == l.digest && resolve.IsReady(p.object) {
			return nil, errPending
		}
		return nil, l.waiting("the stack %s is in %s, and has no outputs", name, stack.Status)
	}
	if len(makers) > 0 {
		// The object that made the stack holds back any output with one of its secrets in it, so its status speaks for the stack.
		if maker, err := p.world.Object(makers[0]); err != nil {
			return nil, err
		} else if resolve.HasStack(maker) && maker.Status.Stack.ID == stack.ID && len(maker.Status.Outputs) > 0 {
			return &templates.Found{Identifier: name, Outputs: maps.Clone(maker.Status.Outputs)}, nil
		} else if makers[0].Namespace != p.id.Namespace || maker != nil && !maker.IsObserved() {
			return nil, l.waiting("the object of the stack %s does not publish its outputs", name)
		}
	}
	// A stack of another cluster's Cairn spells its outputs by its kind.
	made, _ := resolve.MakerOf(stack.Tags, p.cluster)
	place := v1alpha1.StackStatus{ID: stack.ID, AccountID: p.placement.AccountID, Region: p.placement.Region}
	return &templates.Found{Identifier: name, Outputs: templates.StatusOutputs(made.Kind, place, stack.Outputs)}, nil
}
