package chaos

import (
	"slices"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// requests is what the driver asked for. Consent is judged from it alone.
type requests struct {
	versions map[slot][]version
	// plans holds each plan that the driver read, by its id.
	plans map[string]shownPlan
	// sources holds each cell's present setting and password. A setting of 0 means that the ConfigMap is deleted.
	sources map[int]source
	// accounts holds every spec that the Account has had, and blueprint the Blueprint's present one.
	accounts  []accountVersion
	blueprint blueprint
	// handmade has when each resource was made to be adopted, by its ID.
	handmade map[string]time.Time
	// tampered has the names of the resources that were changed or deleted in AWS.
	tampered map[slot][]string
	// changed has when each resource was changed in AWS, by its ID.
	changed map[string][]save
	// annexDeleted is true until that namespace has been made again.
	annexDeleted bool
}

type accountVersion struct {
	account
	from time.Time
}

func (r requests) account() account { return r.accounts[len(r.accounts)-1].account }

func newRequests() requests {
	return requests{
		versions: map[slot][]version{}, plans: map[string]shownPlan{}, sources: map[int]source{}, accounts: []accountVersion{{}},
		handmade: map[string]time.Time{}, tampered: map[slot][]string{}, changed: map[string][]save{},
	}
}

type source struct {
	setting  int
	password string
}

// version is an object between two of the driver's writes.
type version struct {
	spec
	// from is when its request was sent, and until is when the next was answered, so versions overlap. The last has no end.
	from, until time.Time
	// life counts the times that the object has been created.
	life     int
	approves string
	deleted  bool
	// stackID is the stack that the object showed when it was deleted.
	stackID string
}

type shownPlan struct {
	purpose v1alpha1.PlanPurpose
	changes []v1alpha1.Change
	// identity is what the spec asked for when the plan was shown.
	identity spec
}

func (r requests) latest(s slot) version {
	if versions := r.versions[s]; len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return version{}
}

func (r requests) add(s slot, next version, sent, answered time.Time) {
	if versions := r.versions[s]; len(versions) > 0 {
		versions[len(versions)-1].until = answered
	}
	next.from, next.until = sent, time.Time{}
	r.versions[s] = append(r.versions[s], next)
}

// during returns the versions that were in force at some moment of a period.
func (r requests) during(s slot, start, end time.Time) []version {
	var found []version
	for _, v := range r.versions[s] {
		if !v.from.After(end) && (v.until.IsZero() || !v.until.Before(start)) {
			found = append(found, v)
		}
	}
	return found
}

func (r requests) changedInAWS(id string, start, end time.Time) bool {
	return slices.ContainsFunc(r.changed[id], func(change save) bool { return !change.sent.After(end) && !change.answered.Before(start) })
}

// lifeOf returns the versions since the object was last created.
func (r requests) lifeOf(s slot) []version {
	versions := r.versions[s]
	return versions[slices.IndexFunc(versions, func(v version) bool { return v.life == r.latest(s).life }):]
}

func (r requests) lifeAt(s slot, at time.Time) (life int) {
	for _, v := range r.versions[s] {
		if v.from.Before(at) {
			life = v.life
		}
	}
	return life
}
