// Package plan is "cairn plan".
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

type id = resolve.ID

// live is the cluster as it is.
type live interface {
	resolve.World
	// All lists the objects that could be listed. Object also finds others.
	All() []*v1alpha1.Resource
}

type action string

const (
	create     action = "Create"
	update     action = "Update"
	replace    action = "Replace"
	mayReplace action = "MayReplace"
	move       action = "Move"
	observe    action = "Observe"
	remove     action = "Delete"
	unchanged  action = "None"
	// failed is an object whose change would be refused, or could not be worked out.
	failed action = "Error"
)

// entry is what applying would do to one object.
type entry struct {
	id
	Action action `json:"action"`
	// InFile is false for a live object that changes because of what is in the file.
	InFile           bool              `json:"inFile"`
	WaitsForApproval bool              `json:"waitsForApproval"`
	Changes          []v1alpha1.Change `json:"changes,omitempty"`
	// Deletion is set for an object whose deletion reaches a stack.
	Deletion *deletion `json:"deletion,omitempty"`
	// MovedFrom is the object whose stack this one takes over.
	MovedFrom *id `json:"movedFrom,omitempty"`
	// SuggestedMovedFrom is the spec.movedFrom that would turn this creation, and a deletion, into a move.
	SuggestedMovedFrom *v1alpha1.MovedFrom `json:"suggestedMovedFrom,omitempty"`
	// After are the objects whose pending changes are made first.
	After []id `json:"after,omitempty"`
	// Settings are the changes to the spec outside its properties.
	Settings []v1alpha1.PropertyChange `json:"settings,omitempty"`
	// Pending is the plan that the live object already has.
	Pending *v1alpha1.Plan `json:"pendingPlan,omitempty"`
	Notes   []string       `json:"notes,omitempty"`
	Error   string         `json:"error,omitempty"`

	// imports is true if the object is created, and its resource exists.
	imports bool
	// located is true if Error is among the input's problems, with a file and a line.
	located bool
	// unknownAccount names the object's Account if its guards are not known.
	unknownAccount string
	// outputs are the keys that status.outputs will have. They are nil unless the stack is updated.
	outputs []string
	// newOutputs are those that an observed object is newly asked for.
	newOutputs []string
	// next is the object once the file is applied. It is nil for one that is refused.
	next *resolve.Resolution
	// stuck is true if its change waits for something that the file does not bring. That is final once it is ordered.
	stuck, ordered bool
}

func (e *entry) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.Notes, note) {
		e.Notes = append(e.Notes, note)
	}
}

// replaces also counts a pending plan, which applying leaves to be approved.
func (e *entry) replaces() bool {
	return e.Action == replace || e.Action == mayReplace || e.Pending != nil && changes.Replaces(e.Pending.Changes)
}

// renewsOutputs reports whether the outputs in status, if there are any, will not last.
func (e *entry) renewsOutputs() bool {
	return e != nil && (e.Action == create || e.Action == observe || e.replaces())
}

type planner struct {
	file   *bundle.Bundle
	live   live
	before *beforeWorld
	after  *afterWorld
	// entries holds nil for an object that the file leaves alone, and for one whose entry is being worked out.
	entries map[id]*entry
	// publishers maps a ConfigMap or a Secret to the object that writes it.
	publishers      map[id]id
	unknownAccounts map[string]bool
	// gone is all that is deleted from the cluster, and taken are the objects whose stacks go to others.
	gone, taken sets.Set[id]
	// sources holds the live object whose stack each object of the file takes over, and refusedMoves why one may not.
	sources      map[id]*v1alpha1.Resource
	refusedMoves map[id]resolve.Obstacle
}

// compute reports an entry for each object in the file, for each live object that would change, and for each deletion.
func compute(file *bundle.Bundle, cluster live, dropped ...dropped) report {
	p := &planner{
		file:            file,
		live:            cluster,
		entries:         map[id]*entry{},
		publishers:      map[id]id{},
		unknownAccounts: map[string]bool{},
		gone:            sets.New[id](),
		taken:           sets.New[id](),
		sources:         map[id]*v1alpha1.Resource{},
		refusedMoves:    map[id]resolve.Obstacle{},
	}
	hints := accountHints(cluster.All())
	p.before = &beforeWorld{World: cluster, file: file.World(), hints: hints}
	p.before.previewer = resolve.NewPreviewer(p.before, file.Cluster)
	p.after = &afterWorld{World: file.World(), planner: p, hints: hints}
	p.after.previewer = resolve.NewPreviewer(p.after, file.Cluster)
	for _, object := range cluster.All() {
		p.notePublisher(p.withOutputs(p.before, object))
		p.notePublisher(p.withOutputs(p.after, object))
	}
	for _, object := range file.Objects {
		p.notePublisher(p.withOutputs(p.after, object.Resource))
	}

	p.findMoves()
	deletions := p.drop(dropped)
	entries := p.rejectedBlueprints()
	for _, object := range file.Objects {
		if key := resolve.IDOf(object.Resource); !p.gone.Has(key) {
			entries = append(entries, p.entry(key))
		}
	}
	for _, object := range cluster.All() {
		if e := p.entry(resolve.IDOf(object)); e != nil && !e.InFile && !p.gone.Has(e.id) {
			entries = append(entries, e)
		}
	}
	for _, e := range entries {
		p.order(e)
		p.noteFamily(e)
	}
	p.describeDeletions(deletions)
	entries = append(entries, deletions...)
	p.suggestMoves(entries)
	r := report{Objects: entries, Warnings: p.noteUsers(), InputWarnings: file.Warnings(), problems: file.Err()}
	r.Warnings = append(r.Warnings, p.checkBaseIsLive(dropped)...)
	for _, name := range slices.Sorted(maps.Keys(p.unknownAccounts)) {
		r.Warnings = append(r.Warnings, "the Account "+name+" is missing or may not be read, so its tags, defaults and guards are left out")
	}
	return r
}

func (p *planner) entry(key id) *entry {
	if e, seen := p.entries[key]; seen {
		return e
	}
	p.entries[key] = nil
	e := &entry{id: key, InFile: p.file.Object(key) != nil}
	current, err := p.live.Object(key)
	switch {
	case e.InFile && err == nil:
		if err = p.planEdit(e, p.current(key), p.file.Object(key)); err == nil {
			p.noteMove(e)
		}
	case e.InFile:
		err = fmt.Errorf("the live object cannot be read: %w", err)
	case current == nil || current.DeletionTimestamp != nil || p.taken.Has(key) || !p.touches(current):
		return nil
	default:
		var affected bool
		if affected, err = p.planEffect(e, current); err == nil && !affected {
			return nil
		}
	}
	if err != nil {
		e.Action = failed
		e.Error = err.Error()
	}
	p.entries[key] = e
	return e
}

// planEdit fills in the entry of an object in the file. Current is nil for a new one.
func (p *planner) planEdit(e *entry, current *v1alpha1.Resource, desired *bundle.Object) error {
	next, err := p.after.previewer.Resolve(desired.Resource)
	if err != nil {
		return err
	}
	if obstacle, refused := p.refusedMoves[e.id]; refused {
		next.Obstacles = append(next.Obstacles, obstacle)
	}
	// Resolve has refused what status shows, which is nothing for an object that has never got far.
	if changed := resolve.CheckObserveKept(desired.Resource, current); changed != nil && !slices.ContainsFunc(next.Obstacles,
		func(o resolve.Obstacle) bool { return o.Message == changed.Message }) {
		next.Obstacles = append(next.Obstacles, *changed)
	}
	if problems := p.file.Judge(desired, next, p.after); len(problems) > 0 {
		e.located = true
		return refusal(problems)
	}
	if !isDeployed(current) {
		return p.describe(e, current, nil, next)
	}
	previous, err := p.before.previewer.Resolve(current)
	if err != nil {
		return err
	}
	if e.Settings, err = settings(current.Spec, desired.Spec); err != nil {
		return err
	}
	return p.describe(e, current, previous, next)
}

// planEffect fills in the entry of a live object that is not in the file. Troubles that it has anyway are left out.
func (p *planner) planEffect(e *entry, current *v1alpha1.Resource) (affected bool, err error) {
	previous, err := p.before.previewer.Resolve(current)
	if err != nil {
		return false, err
	}
	next, err := p.after.previewer.Resolve(current)
	if err != nil {
		return false, err
	}
	if problems := p.file.Problems(current, next); len(problems) > 0 {
		if len(p.file.Problems(current, previous)) > 0 {
			return false, nil
		}
		return true, refusal(problems)
	}
	p.file.WarnOfEffect(current, previous.Deployment, next.Deployment)
	wasHeld, isHeld := len(previous.Obstacles) > 0, len(p.waits(next)) > 0
	switch {
	case isDeployed(current):
		err = p.describe(e, current, previous, next)
		return e.Action != unchanged || isHeld && !wasHeld, err
	case wasHeld && !isHeld:
		// The file supplies or mends all that has kept its stack from being made.
		return true, p.describe(e, current, nil, next)
	default:
		return false, nil
	}
}

// current returns the live object that has, or will give, an object's stack. It is nil if there is none.
func (p *planner) current(key id) *v1alpha1.Resource {
	object, _ := p.live.Object(key)
	return cmp.Or(p.sources[key], object)
}

func isDeployed(object *v1alpha1.Resource) bool {
	return object != nil && len(object.Status.Outputs) > 0
}

func refusal(problems resolve.Obstacles) error {
	var all templates.Problems
	for _, problem := range problems {
		all = append(all, templates.Problem{Reason: problem.Reason, Field: problem.Field, Message: problem.Message})
	}
	return all
}

// touches reports whether the file can change a live object that is not in it.
func (p *planner) touches(object *v1alpha1.Resource) bool {
	// What refuses an object need not be in its spec: it may be a rival for a policy.
	refused := resolve.ReadyCondition(object.Status.Conditions).Reason == v1alpha1.ReasonInvalidSpec
	return refused || p.file.Governs(object) || slices.ContainsFunc(resolve.Mentions(object), func(need templates.Need) bool {
		switch ref := need.Reference; ref.Source {
		case reference.Object:
			return p.entry(resolve.Qualified(ref.Target(), object)) != nil
		case reference.ConfigMap:
			return p.file.HasConfigMap(object.Namespace, ref.Name) || p.after.Pending(object.Namespace, ref)
		case reference.Secret:
			return p.after.Pending(object.Namespace, ref)
		default:
			return false
		}
	})
}
