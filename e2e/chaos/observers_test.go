package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file drives spec.observe: the objects, and whoever owns their resources in AWS.

// soughtTag is the key of the tag that an observer looks for. The value is the observer's name.
const soughtTag = "role"

// observer is an object that only reads. Its follower is a topic whose display name is the observer's ARN.
type observer struct {
	name, follower, kind string
	byTags               bool
	// uid is the present object's, or empty while there is none.
	uid types.UID
	// made has every resource that was made for it to find, oldest first. Without byTags, its spec names the last.
	made []*theirs
	// released is set when the round's end deletes both objects.
	released bool
}

// theirs is a resource as its owner last left it.
type theirs struct {
	cfntest.Resource
	// deleted is when its deletion was about to be sent.
	deleted time.Time
}

func (t *theirs) exists() bool { return t.deleted.IsZero() }

func (t *theirs) tagged() bool { return t.exists() && t.Properties["Tags"] != nil }

func (o *observer) where(keep func(*theirs) bool) []*theirs {
	return slices.DeleteFunc(slices.Clone(o.made), func(t *theirs) bool { return !keep(t) })
}

func (o *observer) find(id string) *theirs {
	if i := slices.IndexFunc(o.made, func(t *theirs) bool { return t.ID == id }); i >= 0 {
		return o.made[i]
	}
	return nil
}

func (o *observer) manifest() fields {
	if o.byTags {
		return fields{"observe": fields{"tags": fields{soughtTag: o.name}}}
	}
	return fields{"observe": fields{"identifier": fields{kinds[o.kind].identifier: o.made[len(o.made)-1].ID}}}
}

func (r *round) addObservers() {
	r.observers = []*observer{{kind: queue}, {kind: queue, byTags: true}, {kind: topic, byTags: true}}
	for i, o := range r.observers {
		o.name, o.follower = fmt.Sprint("observer", i), fmt.Sprint("follower", i)
		r.supply(o)
		r.applyObserver(o)
		r.put(harness.Object(r.namespace, topic, o.follower), fields{"properties": fields{"displayName": "$(" + o.kind + "/" + o.name + "/arn)"}})
	}
}

func onObserver(do func(*round, *observer) bool) func(*round) bool {
	return func(r *round) bool {
		return slices.ContainsFunc(r.random.Perm(len(r.observers)), func(i int) bool { return do(r, r.observers[i]) })
	}
}

func (r *round) applyObserver(o *observer) {
	r.log.add(o.name, "driver: applies %v", o.manifest())
	object := harness.Object(r.namespace, o.kind, o.name)
	r.put(object, o.manifest())
	o.uid = object.GetUID()
}

func (r *round) deleteObserver(o *observer) {
	r.log.add(o.name, "driver: deletes the object")
	require.NoError(r.t, client.IgnoreNotFound(r.kube.Delete(r.ctx, harness.Object(r.namespace, o.kind, o.name))))
	o.uid = ""
}

// recreateObserver loses the pin, and leaves a ConfigMap of the old object for the new one to meet.
func (r *round) recreateObserver(o *observer) bool {
	r.deleteObserver(o)
	r.applyObserver(o)
	return true
}

// supply makes another resource with the tags. An observer by identifier is pointed at it.
func (r *round) supply(o *observer) {
	kind := kinds[o.kind]
	made, err := r.cloud.Sim.AddResource(cfntest.Place{}, kind.awsType, fields{
		kind.awsName: o.name + "-" + r.newName(), "Tags": []any{fields{"Key": soughtTag, "Value": o.name}},
	})
	require.NoError(r.t, err)
	r.log.add(o.name, "driver: makes %s in AWS", made.ID)
	if o.made = append(o.made, &theirs{Resource: made}); !o.byTags && o.uid != "" {
		r.applyObserver(o)
	}
}

func (r *round) editTheirs(o *observer, t *theirs, changes fields) {
	r.log.add(o.name, "driver: gives %s %v in AWS", t.ID, changes)
	require.NoError(r.t, r.cloud.Sim.EditResource(t.Type, t.ID, changes))
	edited, _ := r.cloud.Sim.Resource(t.Type, t.ID)
	// Whatever else has changed was not the driver's doing, and must stay visible.
	for name := range changes {
		if t.Properties[name] = edited.Properties[name]; edited.Properties[name] == nil {
			delete(t.Properties, name)
		}
	}
}

func (r *round) deleteTheirs(o *observer, t *theirs) {
	r.log.add(o.name, "driver: deletes %s in AWS", t.ID)
	t.deleted = time.Now()
	require.NoError(r.t, r.cloud.Sim.DeleteResource(t.Type, t.ID))
}

// shown returns the resource whose outputs an observer has, if that still exists.
func (r *round) shown(o *observer) *theirs {
	if t := o.shows(r.log.allSightings()); t != nil && t.exists() {
		return t
	}
	return nil
}

// plantDecoy may also take the tags off the match, which leaves the decoy as all that a new search would find.
func (r *round) plantDecoy(o *observer) bool {
	match := r.shown(o)
	if !o.byTags || match == nil {
		return false
	}
	r.supply(o)
	if r.random.IntN(2) == 0 {
		r.editTheirs(o, match, fields{"Tags": nil})
	}
	return true
}

// vanish deletes what an observer shows. Most often something takes its place.
func (r *round) vanish(o *observer) bool {
	match := r.shown(o)
	if match == nil {
		// So that a round does not spend the rest of its time with nothing to observe.
		r.leaveOne(o)
		return false
	}
	r.deleteTheirs(o, match)
	if r.random.IntN(3) > 0 && (!o.byTags || len(o.where((*theirs).tagged)) == 0) {
		r.supply(o)
	}
	return true
}

// rekey changes an output of a resource that stays the same one.
func (r *round) rekey(o *observer) bool {
	match := r.shown(o)
	if match != nil {
		r.editTheirs(o, match, fields{"KmsMasterKeyId": "arn:aws:kms:" + match.Region + ":" + match.Account + ":key/" + r.newName()})
	}
	return match != nil
}

// leaveOne takes a step towards exactly one resource for an observer to find.
func (r *round) leaveOne(o *observer) {
	switch candidates := o.candidates(r.log.allSightings()); {
	case len(candidates) == 0:
		r.supply(o)
	case len(candidates) > 1:
		r.editTheirs(o, candidates[0], fields{"Tags": nil})
	}
}

// mendObserver never asks the observer for another look: the resync must do.
func (r *round) mendObserver(o *observer, w world) {
	if !o.released {
		r.leaveOne(o)
	}
	for _, follower := range w.others[o.follower] {
		r.helpAlong(follower, true)
	}
}

func (r *round) releaseObserver(o *observer) {
	o.released = true
	r.deleteObserver(o)
	require.NoError(r.t, r.kube.Delete(r.ctx, harness.Object(r.namespace, topic, o.follower)))
}

// isObserver takes what objectIn has found.
func isObserver(subject string) bool { return strings.HasPrefix(subject, "observer") }

// sighting is a status of an observer that has outputs, and that the API server accepted.
type sighting struct {
	name string
	uid  types.UID
	id   string
	at   time.Time
}

// shows returns the resource of the present object's last sighting, or nil.
func (o *observer) shows(sightings []sighting) *theirs {
	for _, seen := range slices.Backward(sightings) {
		if seen.name == o.name && seen.uid == o.uid {
			return o.find(seen.id)
		}
	}
	return nil
}
