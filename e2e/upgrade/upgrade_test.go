package upgrade

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

func TestUpgrade(t *testing.T) {
	releases, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		t.Run("from "+release.Name(), func(t *testing.T) { testUpgradeFrom(t, release.Name()) })
	}
}

func read(t *testing.T, release string) *recording.Recording {
	recorded, err := recording.Read(filepath.Join("testdata", release))
	require.NoError(t, err)
	return recorded
}

func testUpgradeFrom(t *testing.T, release string) {
	s := upgrade(t, read(t, release), "default")
	steps := []struct {
		name string
		test func(*testing.T)
	}{
		{"the CRDs become today's", s.testCRDsAreTodays},
		{"an update that never reached AWS is sent once", s.testUnsentUpdateIsSent},
		{"what is settled is left as it is", s.testSettledIsUntouched},
		{"operations in flight finish and are not sent again", s.testOperationsFinish},
		{"the rollout finishes within its limit", s.testRolloutFinishes},
		{"the waiting plan is approved by its recorded ID", s.testPlanIsApproved},
		{"the retained stack is attached with no write", s.testRetainedStackIsAttached},
		{"a changed Secret updates its stack", s.testChangedSecretUpdates},
		{"the adopted resource is edited", s.testAdoptedIsEdited},
		{"every object is edited in place", s.testEverythingIsEdited},
		{"every object is deleted before what it depends on", s.testEverythingIsDeleted},
	}
	for _, step := range steps {
		// Each step starts from where the last one ended.
		if !t.Run(step.name, step.test) {
			return
		}
	}
	assert.Empty(t, s.env.Operator.LoggedErrors())
}
