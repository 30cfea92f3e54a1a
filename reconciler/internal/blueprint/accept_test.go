package blueprint

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/crds"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

var errOutage = errors.New("etcd timed out")

func (s *scene) assertAccepted() {
	s.t.Helper()
	assert.Equal(s.t, stored.RevisionID(s.blueprint.Spec), s.blueprint.Status.Revision)
	s.assertCRDIsTheLatest()
}

func (s *scene) assertCRDIsTheLatest() {
	s.t.Helper()
	latest := s.find().Latest
	assert.Equal(s.t, s.blueprint.Status.Revision, latest.Revision)
	assert.Equal(s.t, crds.Properties(crds.ForBlueprint(s.kind, latest.Schema())), crds.Properties(s.stored))
}

func TestASettledBlueprintCallsNothingAndARestartWritesNothing(t *testing.T) {
	s := served(t, 1, delay)
	s.assertAccepted()
	s.woken = nil
	called := s.atCall(0, func() error { return nil })
	assert.True(t, s.sync().IsReady())
	assert.False(t, called())
	assert.Empty(t, s.woken)

	s.restart()
	assert.True(t, s.sync().IsReady())
	assert.Equal(t, 1, s.writes)
}

func TestAnEditThatWouldBreakAnInstanceIsRefusedWithoutAWrite(t *testing.T) {
	for name, parameters := range map[string][]string{
		"a parameter in use goes": {owner},
		"a value is ruled out":    {"Delay: {Type: String, Default: none, AllowedValues: [none]}"},
		"a parameter is required": {delay, "Team: {Type: String}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := served(t, 1, delay)
			require.True(t, s.apply("a", values{"delay": "long"}))
			s.list()
			s.edit(parameters...)
			outcome := s.sync()
			assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
			assert.Regexp(t, "would make shop/a invalid.*last good revision is still served", outcome.Message)
			assert.Equal(t, 1, s.writes)
			s.assertCRDIsTheLatest()
		})
	}
}

func TestAParameterThatOnlyHasItsDefaultCanGo(t *testing.T) {
	s := served(t, 1, delay, owner)
	s.edit(owner)
	assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason)
	s.assertAccepted()
	assert.Equal(t, values{"owner": "nobody"}, s.listed["a"], "the store has the instance as the last schema shows it")
}

// Whenever the instance is edited, either the API server refuses that, or the Blueprint's edit is refused.
func TestAnInstancesEditThatCrossesTheBlueprintsIsNeverLost(t *testing.T) {
	for name, c := range map[string]struct {
		instance string
		next     []string
	}{
		"the parameter goes":        {"a", []string{owner}},
		"the value is ruled out":    {"a", []string{owner, "Delay: {Type: String, Default: none, AllowedValues: [none]}"}},
		"the instance is a new one": {"new", []string{owner}},
	} {
		t.Run(name, func(t *testing.T) {
			winners := map[bool]int{}
			for n := 0; ; n++ {
				s := served(t, 1, delay, owner)
				s.edit(c.next...)
				instanceWon := false
				reached := s.atCall(n, func() error {
					instanceWon = s.apply(c.instance, values{"delay": "long"})
					return nil
				})
				outcome := s.sync()
				if !reached() {
					break
				}
				winners[instanceWon]++
				if !instanceWon {
					s.assertAccepted()
					continue
				}
				require.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason, "at call %d", n)
				assert.Equal(t, "long", s.read(c.instance)["delay"])
				s.assertCRDIsTheLatest()
				assert.True(t, s.apply(c.instance, values{"delay": "longer"}), "the parameter is still closed")

				writes := s.writes
				assert.Equal(t, outcome, s.sync())
				assert.Equal(t, writes, s.writes, "the refused edit is tried on the CRD again")
			}
			assert.Len(t, winners, 2, "one side always won, so the edits never crossed")
		})
	}
}

func TestARemovedParameterWithNoDefaultIsClosedToEveryValue(t *testing.T) {
	s := served(t, 0, "Team: {Type: String}", owner)
	s.edit(owner)
	var taken []bool
	s.beforeCall = func(name string) error {
		if name == "the end of AwaitListed" {
			taken = append(taken, s.apply("late", values{"team": "red"}), s.apply("plain", nil))
		}
		return nil
	}
	s.sync()
	assert.Equal(t, []bool{false, true, false, true}, taken)
}

func TestAFailureAtAnyCallLosesNoValueAndIsMendedByTheNextPass(t *testing.T) {
	for name, c := range map[string]struct{ inUse, revert, restart bool }{
		"the edit stands":             {},
		"the edit stands, restart":    {restart: true},
		"the edit is undone":          {revert: true},
		"the edit is undone, restart": {revert: true, restart: true},
		"a value is in use":           {inUse: true},
		"a value is in use, restart":  {inUse: true, restart: true},
	} {
		t.Run(name, func(t *testing.T) {
			for n := 0; ; n++ {
				s := served(t, 1, delay, owner)
				first := s.blueprint.Status.Revision
				if c.inUse {
					require.True(t, s.apply("a", values{"delay": "long"}))
				}
				s.edit(owner)
				reached := s.atCall(n, func() error { return errOutage })
				_, err := s.trySync()
				if !reached() {
					require.Greater(t, n, 5)
					break
				}
				require.ErrorIs(t, err, errOutage)
				assert.Equal(t, first, s.find().Latest.Revision)
				s.takeUpSchema()
				if c.revert {
					s.edit(delay, owner)
				}
				if c.restart {
					s.restart()
					s.list()
				}
				s.sync()
				s.assertCRDIsTheLatest()
				assert.Equal(t, c.inUse || c.revert, s.blueprint.Status.Revision == first, "at call %d", n)
				if c.inUse {
					assert.Equal(t, "long", s.read("a")["delay"])
				}
			}
		})
	}
}

func TestANewDefaultIsKnownBeforeItShowsAndTheRevisionOnlyOnceItIsSaved(t *testing.T) {
	s := served(t, 1, delay)
	first := s.blueprint.Status.Revision
	s.edit(delay, owner)
	s.beforeCall = func(name string) error {
		if name == "Apply" {
			assert.Contains(t, s.find().Revisions, stored.RevisionID(s.blueprint.Spec))
		}
		return nil
	}
	result, err := s.controller.Sync(t.Context(), s.blueprint)
	require.NoError(t, err)
	assert.Equal(t, first, s.find().Latest.Revision)
	assert.Empty(t, s.turns())

	s.woken = nil
	result.Saved()
	s.assertAccepted()
	assert.Subset(t, s.woken, []string{"reader", "a"})
}

func TestARecreatedBlueprintKeepsTheValuesInUse(t *testing.T) {
	s := served(t, 2, delay, owner)
	require.True(t, s.apply("b", values{"delay": "long"}))
	s.recreate(owner)
	outcome := s.sync()
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
	assert.Contains(t, outcome.Message, "make shop/b invalid (spec.properties.delay is set")
	assert.Equal(t, "long", s.read("b")["delay"])
	assert.Nil(t, s.find())

	s.edit(delay, owner)
	assert.True(t, s.sync().IsReady())
	s.assertAccepted()
}

func TestAnEstablishedKindSurvivesTheCatalogGainingItsName(t *testing.T) {
	s := newScene(t, "SQSQueue", delay)
	s.state = store.KindState{Kind: store.Kind{Group: "sqs.cairn.dev"}, Served: true, Listed: true}
	s.listed["orders"] = nil
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, s.sync().Reason, "a new Blueprint took the catalog's name")
	assert.Nil(t, s.stored)
	assert.Empty(t, s.controller.InUse(s.blueprint))

	// Its CRD is from before the catalog had the name.
	s.list()
	assert.True(t, s.sync().IsReady())
	s.restart()
	s.state = store.KindState{}
	s.edit(delay, owner)
	assert.True(t, s.sync().IsReady())
	s.assertAccepted()
	assert.Equal(t, "SQSQueue", s.find().Latest.Kind)
}

func TestAKindThatIsTakenOrRefusedIsNotServed(t *testing.T) {
	for why, takeIt := range map[string]func(*scene){
		"the Blueprint other already serves the kind InBox": func(s *scene) {
			other := &v1alpha1.Blueprint{ObjectMeta: metav1.ObjectMeta{Name: "other"}, Spec: v1alpha1.BlueprintSpec{Kind: "InBox"}}
			other.Status.Revision = "1"
			require.NoError(t, s.cache.Create(t.Context(), other))
		},
		"could not tell it from the kind INBOX": func(s *scene) { s.clash = crds.ForBlueprint("INBOX", apiextensionsv1.JSONSchemaProps{}) },
		"refused the name: in use": func(s *scene) {
			s.conditions = []apiextensionsv1.CustomResourceDefinitionCondition{{Type: "NamesAccepted", Status: "False", Message: "in use"}}
		},
		"refused the kind that it makes": func(s *scene) {
			s.failCall("Apply", fmt.Errorf("installing: %w", apierrors.NewInvalid(schema.GroupKind{}, "inboxes", nil)))
		},
	} {
		s := newScene(t, "Inbox", delay)
		takeIt(s)
		outcome := s.sync()
		assert.True(t, outcome.IsStalled(), why)
		assert.Contains(t, outcome.Message, why)
		assert.Nil(t, s.find(), why)
	}
}

func TestNothingIsSaidUntilTheKindIsEstablishedAndListed(t *testing.T) {
	s := newScene(t, "Inbox", delay)
	established := s.conditions
	s.conditions = nil
	assert.Nil(t, s.sync())
	s.conditions = established
	s.state.Loading = true
	assert.Nil(t, s.sync())
	assert.Empty(t, s.blueprint.Status.Revision)
	s.state.Loading = false
	assert.True(t, s.sync().IsReady())
}

func TestADeletedCRDIsInstalledAgain(t *testing.T) {
	s := served(t, 0, delay)
	s.stored = nil
	s.state = store.KindState{}
	assert.True(t, s.sync().IsReady())
	s.assertAccepted()
}

func TestAnEditWaitsForANewerOperatorWhileTheLastRevisionIsServed(t *testing.T) {
	s := served(t, 1, delay)
	s.restart()
	s.failCall("Apply", crds.ErrNewer)
	assert.True(t, s.sync().IsReady())
	s.edit(delay, owner)
	assert.Contains(t, s.sync().Message, "waits for the newer Cairn")
	s.assertCRDIsTheLatest()
}

func TestInstancesThatCannotBeListedKeepTheirRevisionsAndTheirBlueprint(t *testing.T) {
	s := served(t, 1, delay)
	s.edit(delay, owner)
	s.sync()
	s.restart()
	clear(s.listed)
	s.state.Listed = false
	s.state.Failure = errOutage
	// With a newer operator's CRD, no installation waits for a listing.
	s.failCall("Apply", crds.ErrNewer)
	_, err := s.trySync()
	assert.ErrorIs(t, err, errOutage)
	assert.Len(t, s.blueprint.Status.Revisions, 2)
	assert.Contains(t, s.controller.InUse(s.blueprint), "until Cairn can list Inbox")

	s.list()
	assert.Equal(t, "for its instances: shop/a", s.controller.InUse(s.blueprint))
	clear(s.listed)
	assert.Empty(t, s.controller.InUse(s.blueprint))
}

func TestAfterARestartInstancesWaitForTheControllerUnlessTheBlueprintIsReleased(t *testing.T) {
	s := served(t, 0, delay)
	s.blueprint.Finalizers = []string{"example.com/backup"}
	require.NoError(t, s.cache.Create(t.Context(), s.blueprint))
	s.restart()
	_, err := s.controller.Registry.Find(t.Context(), s.kind)
	assert.ErrorIs(t, err, resolve.ErrLoading)
	s.sync()
	assert.NotNil(t, s.find())

	require.NoError(t, s.cache.Delete(t.Context(), s.blueprint))
	s.woken = nil
	s.controller.Gone(s.blueprint.Name)
	assert.Nil(t, s.find())
	assert.Equal(t, []string{"reader"}, s.woken)
}

func TestAnUnreadableRevisionIsNamedAndTheSpecTakesItsPlace(t *testing.T) {
	s := served(t, 0, delay)
	s.blueprint.Status.Revisions[0].Template = []byte("not gzip")
	s.restart()
	assert.Contains(t, s.sync().Message, "cannot be read")
	s.restart()
	assert.NotContains(t, s.sync().Message, "cannot be read")
	s.assertAccepted()
}

func TestASpecThatCannotBeDecodedLeavesTheLastRevisionServed(t *testing.T) {
	s := served(t, 1, delay)
	revision := s.blueprint.Status.Revision
	s.edit(delay, owner)
	s.blueprint.Spec.MaxConcurrentUpdates = 7
	stored, err := json.Marshal(s.blueprint)
	require.NoError(t, err)
	s.blueprint = &v1alpha1.Blueprint{}
	require.NoError(t, wire.Decode([]byte(strings.Replace(string(stored), `Updates":7`, `Updates":7e20`, 1)), s.blueprint))

	outcome := s.sync()
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
	assert.Regexp(t, "^spec.maxConcurrentUpdates: .* still served$", outcome.Message)
	assert.Equal(t, revision, s.blueprint.Status.Revision)
}
