package agreement

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	defaultSeed   = 1
	defaultRounds = 16
)

func TestMain(m *testing.M) { harness.Main(m) }

func fromEnvironment(t *testing.T, name string, fallback int) int {
	text, set := os.LookupEnv(name)
	if !set {
		return fallback
	}
	number, err := strconv.Atoi(text)
	require.NoError(t, err, name)
	return number
}

func TestPlanAndTheOperatorAgree(t *testing.T) {
	seed := fromEnvironment(t, "CAIRN_SEED", defaultSeed)
	rounds := fromEnvironment(t, "CAIRN_AGREEMENT_ROUNDS", defaultRounds)
	s := newStage(t, uint64(seed))
	seen := map[string]int{}
	for round := 1; round <= rounds; round++ {
		edits := s.app.draw(round)
		t.Logf("CAIRN_SEED=%d, round %d: %v", seed, round, edits)
		for _, o := range s.play(edits) {
			seen[o.State]++
			for what, happened := range map[string]bool{"written": o.Written, "replaced": o.Replaced, "approved": o.Approved} {
				if happened {
					seen[what]++
				}
			}
		}
	}
	t.Logf("outcomes compared: %v", seen)
	if !t.Failed() && seed == defaultSeed && rounds >= defaultRounds {
		assert.Len(t, seen, 6, "the edits must bring about every state and every event")
	}
}

// The states in which an object comes to rest.
const (
	stateReady   = "ready"
	stateWaiting = "waiting"
	stateRefused = "refused"
)

// outcome is what a round does to one object.
type outcome struct {
	State string
	// Written is true if its stack was created or updated, and Approved if that first waited for approval.
	Written, Approved bool
	// Replaced is true if its resource has a new physical ID.
	Replaced bool
}

// entry is one object in the JSON of `cairn plan`.
type entry struct {
	v1alpha1.ObjectReference
	Action, Error    string
	WaitsForApproval bool
	Changes          []v1alpha1.Change
	Notes            []string
}

// foretells turns a plan's entry into an outcome. It takes the real one where the plan says only "may".
func (e entry) foretells(actual outcome) outcome {
	if strings.Contains(e.Error, "that ConfigMap has no key") {
		// The operator waits for a key. Plan has the ConfigMap in its input, and so knows that none is coming.
		return outcome{State: stateWaiting}
	}
	if e.Action == "Error" || e.notes("it is refused unless") {
		return outcome{State: stateRefused}
	}
	if e.notes("has no value yet") || e.notes("waiting for") {
		return outcome{State: stateWaiting}
	}
	expected := outcome{State: stateReady, Written: e.writes(), Approved: e.WaitsForApproval}
	for _, change := range e.Changes {
		if change.Resource == "Main" || change.Resource == "Queue" {
			expected.Replaced = change.Action == v1alpha1.ActionReplace || change.Action == v1alpha1.ActionMayReplace && actual.Replaced
		}
	}
	return expected
}

// writes is false for an update of only such settings as stay in Kubernetes.
func (e entry) writes() bool {
	return len(e.Changes) > 0 || e.notes("its stack is updated")
}

func (e entry) notes(words string) bool {
	return slices.ContainsFunc(e.Notes, func(note string) bool { return strings.Contains(note, words) })
}

// play plans and applies edits, and compares the two. It leaves the application Ready.
func (s *stage) play(edits []edit) map[id]outcome {
	earlier := maps.Clone(s.app.values)
	var edited, visiting []*document
	for _, e := range edits {
		if e.gap == "" {
			visiting = append(visiting, e.document)
			continue
		}
		s.app.values[e.setting] = e.value
		if !slices.Contains(edited, e.document) {
			edited = append(edited, e.document)
		}
	}
	file := slices.Concat(edited, visiting)
	together := len(file) > 1
	if s.app.random.IntN(4) == 0 {
		// As a user would who keeps the application in one folder.
		file = slices.Concat(s.app.documents, visiting)
	}
	manifests := s.app.manifests(file)

	planned, text := s.plan(manifests)
	actual := s.deploy(manifests, slices.Concat(s.app.documents, visiting), together)
	allReady, agreed := true, true
	for key, o := range actual {
		allReady = allReady && o.State == stateReady
		if expected := planned[key].foretells(o); planned != nil && expected != o {
			s.t.Errorf("%.80s:\n  planned %+v\n  actual  %+v\n  %s", key, expected, o, harness.Message(s.get(key)))
			agreed = false
		}
	}
	if planned == nil && allReady {
		s.t.Error("plan refused input that the operator took")
		agreed = false
	}
	if !agreed {
		s.t.Logf("the input:\n%s\nthe plan:\n%s", manifests, text)
	}

	for _, d := range visiting {
		s.Remove(d.kind, d.name)
	}
	if !allReady {
		for _, e := range edits {
			if !e.safe && e.gap != "" {
				s.app.values[e.setting] = earlier[e.setting]
			}
		}
		s.deployReady(edited)
	}
	return actual
}

// plan returns no entries if the command refuses the input whole.
func (s *stage) plan(manifests string) (entries map[id]entry, text string) {
	path := filepath.Join(s.t.TempDir(), "input.yaml")
	require.NoError(s.t, os.WriteFile(path, []byte(manifests), 0o600))
	text, failure := s.Cairn("plan", "-f", path, "-o", "json")
	if failure != nil && text == "" {
		return nil, failure.Error()
	}
	var report struct{ Objects []entry }
	require.NoError(s.t, json.Unmarshal([]byte(text), &report))
	entries = map[id]entry{}
	for _, e := range report.Objects {
		entries[e.ObjectReference] = e
	}
	hasError := slices.ContainsFunc(report.Objects, func(e entry) bool { return e.Action == "Error" })
	assert.Equal(s.t, hasError, failure != nil, "the exit code: %v", failure)
	return entries, harness.JSON(s.t, report.Objects)
}
