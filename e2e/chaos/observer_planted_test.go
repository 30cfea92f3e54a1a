package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// These tests plant violations beside the database of soundWorld, to show that the checks of observers can fail.

// observes adds an observer by tags that has shown the queue "first" since second 1, and its follower.
func (w *world) observes() {
	w.observers = []*observer{{name: "observer0", follower: "follower0", kind: queue, byTags: true, uid: "1"}}
	w.others = map[string][]*v1alpha1.Resource{
		"observer0": {saying(v1alpha1.ReasonAvailable)}, "follower0": {saying(v1alpha1.ReasonAvailable)},
	}
	w.only("follower0").Status.Outputs = map[string]string{"id": "topic"}
	w.resources = append(w.resources, cfntest.Resource{Type: kinds[topic].awsType, ID: "topic", Properties: fields{}})
	w.ownerMakes("first")
	w.observerShows(1, "first")
}

func (w *world) ownerMakes(id string) {
	resource := func() cfntest.Resource {
		return cfntest.Resource{Type: kinds[queue].awsType, ID: id, ARN: "arn:" + id, Properties: fields{"Tags": soughtTag}}
	}
	w.resources = append(w.resources, resource())
	w.observers[0].made = append(w.observers[0].made, &theirs{Resource: resource()})
}

func (w *world) observerShows(at int, id string) {
	w.sightings = append(w.sightings, sighting{"observer0", w.observers[0].uid, id, second(at)})
	w.only("observer0").Status.Outputs = map[string]string{"id": id, "arn": "arn:" + id}
	w.configMaps["observer0-sqsqueue"] = map[string]string{"ID": id, "ARN": "arn:" + id}
	w.live(topic, "topic")["DisplayName"] = "arn:" + id
}

func (w *world) live(kind, id string) fields {
	resource, _ := w.resource(kinds[kind].awsType, id)
	return resource.Properties
}

func (w *world) firstGoes(at int) { w.observers[0].made[0].deleted = second(at) }

func TestTheChecksOfObserversCanFail(t *testing.T) {
	moves := func(w *world) { w.ownerMakes("decoy"); w.observerShows(5, "decoy") }
	for name, c := range map[string]struct {
		breaks  []invariant
		history func(*world)
	}{
		"a decoy that is ignored":      {nil, func(w *world) { w.ownerMakes("decoy") }},
		"a decoy that is taken":        {[]invariant{pinHolds}, moves},
		"a move after the match went":  {nil, func(w *world) { w.firstGoes(4); moves(w) }},
		"a move before the match went": {[]invariant{pinHolds}, func(w *world) { w.firstGoes(6); moves(w) }},
		"a new object's new match":     {nil, func(w *world) { w.observers[0].uid = "2"; moves(w) }},
		"a stranger's resource":        {[]invariant{pinHolds}, func(w *world) { w.observerShows(2, "other"); w.observerShows(3, "first") }},
		"a stack for an observer": {[]invariant{onlyRead}, func(w *world) {
			w.calls = []cfntest.Call{{Action: "CreateStack", Stack: "cairn-test-shop-observer0", Write: true}}
		}},
		"a resource changed": {[]invariant{onlyRead}, func(w *world) { w.live(queue, "first")["DelaySeconds"] = 1 }},
		"a resource deleted": {[]invariant{onlyRead}, func(w *world) { w.resources = w.resources[:len(w.resources)-1] }},
		"an old output": {[]invariant{showsLive}, func(w *world) {
			w.live(queue, "first")["KmsMasterKeyId"], w.observers[0].made[0].Properties["KmsMasterKeyId"] = "key", "key"
		}},
		"no ConfigMap":               {[]invariant{showsLive}, func(w *world) { delete(w.configMaps, "observer0-sqsqueue") }},
		"Ready with nothing to show": {[]invariant{causeHolds, allReady}, func(w *world) { w.firstGoes(4) }},
		"Ambiguous despite a pin": {[]invariant{causeHolds}, func(w *world) {
			w.ownerMakes("decoy")
			w.others["observer0"][0] = saying(v1alpha1.ReasonAmbiguous)
		}},
		"a follower left behind":      {[]invariant{matchesAWS}, func(w *world) { w.live(topic, "topic")["DisplayName"] = "arn:old" }},
		"an observer that never goes": {[]invariant{noStuckObject}, func(w *world) { w.observers[0].released = true }},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.breaks, brokenBy(func(w *world) { w.observes(); c.history(w) })) })
	}
}
