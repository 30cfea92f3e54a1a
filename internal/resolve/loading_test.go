package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

func TestNoPolicyIsClaimedWhileItsRivalsAreStillBeingListed(t *testing.T) {
	world := resolvetest.New()
	claimant := world.Put(object(t, "SQSQueuePolicy", "first", policySpec("url")))
	assert.NoError(t, resolve.PolicyOwnerRefusal(world, claimant))

	world.Kinds["SQSQueuePolicy"] = resolve.Kind{Installed: true, Loading: true}
	_, err := resolve.Resolve(world, resolve.Request{Object: claimant, Cluster: "test"})
	assert.ErrorIs(t, err, resolve.ErrLoading)
}
