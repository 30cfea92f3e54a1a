package resource

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
)

const generatesKey = "{properties: {generateSecretString: {passwordLength: 32}}, outputs: {secret: {name: key}}}"

func (b *bench) key() *subject { return b.apply("SecretsManagerSecret", "key", generatesKey) }

func (b *bench) publishedKey() []string {
	return slices.Collect(maps.Values(b.targets[inShop(publish.Secrets, "key")].data))
}

func TestASecretIsReadOnlyWhenItIsDueOrHasChanged(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.key().untilReady()
		value, _ := b.sim.Secret(cfntest.Place{}, s.status().Outputs["id"])
		require.Contains(b, b.publishedKey(), value)
		require.False(b, s.onWorker().wantsLane)

		delete(b.targets, inShop(publish.Secrets, "key"))
		s.pass()
		require.Contains(b, b.publishedKey(), value)

		b.sim.SetSecret(cfntest.Place{}, s.status().Outputs["id"], "rotated")
		s.requireSteady(secretInterval + time.Second)
		require.Contains(b, b.publishedKey(), "rotated")
		require.Equal(b, 3, b.calls("GetSecretValue"))
	})
}

func TestAnObjectIsNotReadyUntilItsSecretIsThere(t *testing.T) {
	each(t, map[string]struct{ code, reason string }{
		"no value yet":  {"ResourceNotFoundException", v1alpha1.ReasonWaitingForReference},
		"no permission": {"AccessDeniedException", v1alpha1.ReasonAccessDenied},
		"an outage":     {"ServiceUnavailable", v1alpha1.ReasonWaitingForAWS},
	}, func(b *bench, c struct{ code, reason string }) {
		mend := b.refuse("GetSecretValue", c.code)
		s := b.key().until(c.reason)
		s.requireSteady(2 * time.Minute)
		require.Empty(b, s.told(v1alpha1.ReasonAvailable))
		mend()
		s.untilReady()
		require.NotEmpty(b, b.publishedKey())
	})
}

func TestAReadyObjectKeepsItsSecretThroughAnOutage(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.key().untilReady()
		b.refuse("GetSecretValue", "ServiceUnavailable")
		s.requireSteady(secretInterval + time.Minute)
		require.Greater(b, b.calls("GetSecretValue"), 4)
		require.NotEmpty(b, b.publishedKey())
	})
}

func TestOutputsThatATenantWroteNameNoSecretToRead(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.key().untilReady()
		b.sim.Hold(cfntest.Match{Action: "UpdateStack"})
		s.edit(strings.Replace(generatesKey, "{generate", "{description: new, generate", 1))
		s.runFor(10 * time.Second)
		require.Equal(b, "UPDATE_IN_PROGRESS", s.status().Stack.Status)

		other := b.sim.SetSecret(cfntest.Place{}, "other", "not yours")
		s.change(func(object *v1alpha1.Resource) {
			for name := range object.Status.Outputs {
				object.Status.Outputs[name] = other
			}
		})
		s.pass()
		require.NotContains(b, b.publishedKey(), "not yours")
	})
}

func TestASessionThatClosesDoesNotMakeAnObjectReadyWithoutItsSecret(t *testing.T) {
	onBench(t, func(b *bench) {
		b.refuse("GetSecretValue", "ResourceNotFoundException")
		s := b.key().until(v1alpha1.ReasonWaitingForReference)
		closed, err := b.pool.Connect(b.Context(), cfn.Credentials{RoleARN: "arn:aws:iam::123456789012:role/old"}, resolvetest.Region)
		require.NoError(b, err)
		closed.Close()
		s.execute(b.Context(), closed)
		require.False(b, s.is(v1alpha1.ConditionReady))
	})
}
