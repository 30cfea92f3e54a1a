package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// history is what happened in a round, for the summary and for a failure's report. It is safe for concurrent use.
type history struct {
	mutex    sync.Mutex
	began    time.Time
	lines    []line
	counts   map[string]int
	broken   []violation
	saves    map[string][]save
	births   map[string]time.Time
	previews map[string][]preview
	uses     []use
	seen     map[string]lastSeen
	claims   []claim
	// reads has when Cloud Control was last asked for each resource, by its ID.
	reads     map[string]time.Time
	imports   []begunImport
	sightings []sighting
}

type line struct {
	at time.Time
	// subject is an object's name, or empty for what concerns them all.
	subject string
	// text is a function, so that a line is formatted only if a failure prints it.
	text func() string
}

// save is a write of an object's status that the API server accepted, which proves that the operator had its latest version.
type save struct{ sent, answered time.Time }

// preview is a change set that AWS made.
type preview struct {
	name string
	at   time.Time
}

func newHistory() *history {
	return &history{
		began: time.Now(), counts: map[string]int{}, seen: map[string]lastSeen{}, reads: map[string]time.Time{},
		saves: map[string][]save{}, births: map[string]time.Time{}, previews: map[string][]preview{},
	}
}

func plain(text string) func() string { return func() string { return text } }

func (h *history) lock() (unlock func()) {
	h.mutex.Lock()
	return h.mutex.Unlock
}

func (h *history) add(subject, format string, args ...any) {
	h.addAt(time.Now(), subject, plain(fmt.Sprintf(format, args...)))
}

func (h *history) addAt(at time.Time, subject string, text func() string) {
	defer h.lock()()
	h.lines = append(h.lines, line{at, subject, text})
}

func (h *history) count(name string) {
	defer h.lock()()
	h.counts[name]++
}

func (h *history) counted() map[string]int {
	defer h.lock()()
	return maps.Clone(h.counts)
}

func (h *history) violate(v violation) {
	defer h.lock()()
	h.broken = append(h.broken, v)
}

func (h *history) violations() []violation {
	defer h.lock()()
	return slices.Clone(h.broken)
}

func (h *history) saved(object string, sent time.Time) {
	defer h.lock()()
	h.saves[object] = append(h.saves[object], save{sent, time.Now()})
}

func (h *history) statusSaves() map[string][]save {
	defer h.lock()()
	return maps.Clone(h.saves)
}

func (h *history) born(stackID string) {
	defer h.lock()()
	h.births[stackID] = time.Now()
}

func (h *history) stackBirths() map[string]time.Time {
	defer h.lock()()
	return maps.Clone(h.births)
}

func (h *history) previewed(object, name string) {
	defer h.lock()()
	h.previews[object] = append(h.previews[object], preview{name, time.Now()})
}

func (h *history) allPreviews() map[string][]preview {
	defer h.lock()()
	return maps.Clone(h.previews)
}

func (h *history) deleting(uses []use) {
	defer h.lock()()
	h.uses = append(h.uses, uses...)
}

func (h *history) usesAtDeletion() []use {
	defer h.lock()()
	return slices.Clone(h.uses)
}

// see changes what was last seen of an object, and returns what that was before.
func (h *history) see(object string, change func(*lastSeen)) lastSeen {
	defer h.lock()()
	before := h.seen[object]
	after := before
	change(&after)
	h.seen[object] = after
	return before
}

func (h *history) claimed(c claim) {
	defer h.lock()()
	h.claims = append(h.claims, c)
}

func (h *history) allClaims() []claim {
	defer h.lock()()
	return slices.Clone(h.claims)
}

func (h *history) read(id string) {
	defer h.lock()()
	h.reads[id] = time.Now()
}

func (h *history) beganImport(i begunImport, stackID string) {
	defer h.lock()()
	i.read = slices.MaxFunc([]time.Time{h.reads[i.before.ID], h.births[stackID]}, time.Time.Compare)
	h.imports = append(h.imports, i)
}

// endImports is for an object that has said Ready.
func (h *history) endImports(s slot, sim *cfntest.Server) {
	defer h.lock()()
	for at := range h.imports {
		if i := &h.imports[at]; i.slot == s && i.ready.IsZero() {
			i.after, _ = sim.Resource(i.before.Type, i.before.ID)
			i.ready = time.Now()
		}
	}
}

func (h *history) allImports() []begunImport {
	defer h.lock()()
	return slices.Clone(h.imports)
}

func (h *history) sighted(s sighting) {
	defer h.lock()()
	h.sightings = append(h.sightings, s)
}

func (h *history) allSightings() []sighting {
	defer h.lock()()
	return slices.Clone(h.sightings)
}

// of returns one object's lines and those that concern all, oldest first. A line that repeats is counted.
func (h *history) of(subject string) string {
	defer h.lock()()
	slices.SortStableFunc(h.lines, func(a, b line) int { return a.at.Compare(b.at) })
	var out strings.Builder
	last, repeats := "", 0
	flush := func() {
		if repeats > 0 {
			fmt.Fprintf(&out, "         (and %d more times)\n", repeats)
		}
	}
	for _, l := range h.lines {
		if l.subject != "" && l.subject != subject {
			continue
		}
		text := l.text()
		if text == last {
			repeats++
			continue
		}
		flush()
		last, repeats = text, 0
		fmt.Fprintf(&out, "%8.3f %s\n", l.at.Sub(h.began).Seconds(), text)
	}
	flush()
	return out.String()
}
