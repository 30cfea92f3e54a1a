package chaos

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// checkOnlyRead holds at any moment.
func (w world) checkOnlyRead() (found []violation) {
	for _, c := range w.calls {
		if c.Write && isObserver(objectIn(c.Stack)) {
			found = append(found, violated(onlyRead, objectIn(c.Stack), "has sent %s", c.Action))
		}
	}
	for _, o := range w.observers {
		for _, left := range o.where((*theirs).exists) {
			if now, _ := w.resource(left.Type, left.ID); !reflect.DeepEqual(now, left.Resource) {
				found = append(found, violated(onlyRead, o.name, "its owner left %+v, and AWS has %+v", left.Resource, now))
			}
		}
	}
	return found
}

// checkPins holds at any moment. An object that is made again begins with no pin.
func (w world) checkPins() (found []violation) {
	for _, o := range w.observers {
		pinned := map[types.UID]*theirs{}
		for _, seen := range w.sightings {
			if seen.name != o.name {
				continue
			}
			before, now := pinned[seen.uid], o.find(seen.id)
			switch {
			case now == nil:
				found = append(found, violated(pinHolds, o.name, "showed %s, which it never looked for", seen.id))
			case o.byTags && before != nil && before != now && (before.exists() || before.deleted.After(seen.at)):
				found = append(found, violated(pinHolds, o.name, "left %s for %s at %.3f", before.ID, now.ID, seen.at.Sub(w.began).Seconds()))
			}
			pinned[seen.uid] = now
		}
	}
	return found
}

// candidates returns what an observer has to choose from. With exactly one it is Ready.
func (o *observer) candidates(sightings []sighting) []*theirs {
	if !o.byTags {
		return o.where(func(t *theirs) bool { return t.exists() && t == o.made[len(o.made)-1] })
	}
	if pinned := o.shows(sightings); pinned != nil && pinned.exists() {
		return []*theirs{pinned}
	}
	return o.where((*theirs).tagged)
}

func (w world) only(name string) *v1alpha1.Resource {
	if objects := w.others[name]; len(objects) > 0 {
		return objects[0]
	}
	return &v1alpha1.Resource{}
}

// checkObserverEnds is for when the faults have ended. What is in AWS leaves an observer one thing to say.
func (w world) checkObserverEnds() (found []violation) {
	for _, o := range w.observers {
		object, candidates := w.only(o.name), o.candidates(w.sightings)
		reasons := []string{v1alpha1.ReasonWaitingForResource, v1alpha1.ReasonAvailable, v1alpha1.ReasonAmbiguous}
		switch {
		case o.released:
		case harness.Reason(object) != reasons[min(len(candidates), 2)]:
			found = append(found, staleCause(o.name, object))
		case len(candidates) == 1:
			found = append(found, w.checkShows(o, candidates[0])...)
		}
	}
	return found
}

func (w world) checkShows(o *observer, live *theirs) []violation {
	var wrong differences
	outputs, published := w.only(o.name).Status.Outputs, w.configMaps[o.name+"-"+strings.ToLower(o.kind)]
	for _, want := range []struct {
		output, key string
		value       any
	}{{"id", "ID", live.ID}, {"arn", "ARN", live.ARN}, {"encryptionKey", "ENCRYPTION_KEY", live.Properties["KmsMasterKeyId"]}} {
		wrong.equal("output "+want.output, outputs[want.output], want.value)
		wrong.equal("ConfigMap's "+want.key, published[want.key], want.value)
	}
	if len(wrong) > 0 {
		return []violation{violated(showsLive, o.name, "is Ready, but %s", strings.Join(wrong, "; "))}
	}
	return nil
}

// checkObservers is for a quiet system. Until its release, each observer has found one resource, and its follower uses that.
func (w world) checkObservers() []violation {
	found := w.checkObserverEnds()
	for _, o := range w.observers {
		follower, candidates := w.only(o.follower), o.candidates(w.sightings)
		switch {
		case o.released:
			found = append(found, w.checkGone(o.name)...)
			found = append(found, w.checkGone(o.follower)...)
		case len(candidates) != 1:
			found = append(found, violated(allReady, o.name, "has %d resources to choose from", len(candidates)))
		case !isReady(follower):
			found = append(found, violated(allReady, o.follower, "is %s: %s", harness.Reason(follower), harness.Message(follower)))
		default:
			live, _ := w.resource(kinds[topic].awsType, follower.Status.Outputs["id"])
			if uses := textOf(live.Properties["DisplayName"]); uses != candidates[0].ARN {
				found = append(found, violated(matchesAWS, o.follower, "is Ready, but uses %q and not %s", uses, candidates[0].ARN))
			}
		}
	}
	return found
}

func (w world) checkGone(name string) []violation {
	switch object := w.only(name); {
	case len(w.others[name]) > 0:
		return []violation{violated(noStuckObject, name, "is %s: %s", harness.Reason(object), harness.Message(object))}
	case slices.ContainsFunc(w.stacks, func(stack cfntest.Stack) bool { return objectIn(stack.Name) == name }):
		return []violation{violated(noStackLeft, name, "is gone, and its stack is not")}
	default:
		return nil
	}
}
