package resource

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/templates"
)

func publishesTo(name string) string { return "outputs: {configMap: {name: " + name + "}}" }

func TestARefusedTargetIsTriedAgainAndStopsNoDriftCheck(t *testing.T) {
	onBench(t, func(b *bench) {
		b.options.DriftInterval = time.Minute
		b.refusals[publish.ConfigMaps] = &publish.ConflictError{}
		s := b.queue("{}").until(v1alpha1.ReasonOutputConflict)
		s.runFor(5 * time.Minute)
		require.GreaterOrEqual(b, b.calls("DetectStackDrift"), 3)
		require.Len(b, s.told(v1alpha1.ReasonOutputConflict), 1)

		b.options.DriftInterval = 0
		s.runFor(time.Minute)
		require.NotZero(b, s.pass())
		clear(b.refusals)
		s.untilReady()
	})
}

func TestAnOldTargetStaysUntilTheNewOneIsInPlace(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue(publishesTo("old")).untilReady()
		b.refusals[publish.ConfigMaps] = &publish.ConflictError{}
		s.edit(publishesTo("new"))
		s.until(v1alpha1.ReasonOutputConflict)
		require.Contains(b, b.targets, inShop(publish.ConfigMaps, "old"))

		clear(b.refusals)
		s.untilReady()
		require.Equal(b, []resolve.ID{inShop(publish.ConfigMaps, "new")}, slices.Collect(maps.Keys(b.targets)))
	})
}

func TestTargetsAreRepairedWhateverElseIsWrong(t *testing.T) {
	each(t, map[string]func(*subject){
		"a broken spec":   func(s *subject) { s.edit("properties: {colour: red}") },
		"a waiting plan":  func(s *subject) { s.edit(renamedQueue) },
		"no more Account": func(s *subject) { clear(s.Accounts) },
	}, func(b *bench, upset func(*subject)) {
		s := b.queue(namedQueue).untilReady()
		published := maps.Clone(b.targets)
		require.NotEmpty(b, published)
		upset(s)
		s.runFor(time.Minute)
		clear(b.targets)
		s.pass()
		require.False(b, s.is(v1alpha1.ConditionReady))
		require.Equal(b, published, b.targets)
	})
}

func TestAServiceAccountFollowsItsRole(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.UnboundedIAM = true
		b.accountSpec().WorkloadIdentity = &v1alpha1.WorkloadIdentity{IRSA: &v1alpha1.IRSA{Issuer: "https://oidc.example.com/cluster"}}
		b.refusals[publish.ServiceAccounts] = &publish.ConflictError{}
		s := b.apply("IAMRole", "worker", "assumedBy: {serviceAccount: old}").until(v1alpha1.ReasonOutputConflict)
		require.Empty(b, s.status().ServiceAccount)
		clear(b.refusals)
		s.untilReady()

		s.edit("assumedBy: {serviceAccount: new}")
		s.untilReady()
		require.NotContains(b, b.targets, inShop(publish.ServiceAccounts, "old"))
		require.Equal(b, s.status().Outputs["arn"], b.targets[inShop(publish.ServiceAccounts, "new")].data["role"])
		s.delete()
		s.untilGone()
		require.Empty(b, b.targets)
	})
}

func TestPodsAreHeldBackUntilEKSKnowsTheAssociation(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.UnboundedIAM = true
		b.accountSpec().WorkloadIdentity = &v1alpha1.WorkloadIdentity{PodIdentity: &v1alpha1.PodIdentity{ClusterName: "prod"}}
		s := b.apply("IAMRole", "worker", "assumedBy: {serviceAccount: app}").until(v1alpha1.ReasonCreating)
		for range 600 {
			if len(s.status().Outputs) == 0 {
				s.runFor(time.Second)
			}
		}
		require.Contains(b, b.targets, inShop(publish.ConfigMaps, "worker-iamrole"))
		require.NotContains(b, b.targets, inShop(publish.ServiceAccounts, "app"))
		require.False(b, s.is(v1alpha1.ConditionReady))

		s.runFor(associationLag + time.Second)
		require.Contains(b, b.targets, inShop(publish.ServiceAccounts, "app"))
		require.True(b, s.is(v1alpha1.ConditionReady))
	})
}

func TestServiceData(t *testing.T) {
	service := &templates.Service{Host: "address", Port: "port"}
	for port, want := range map[string]string{"5432": "5432", "": "", "0": "", "70000": "", "none": ""} {
		data, err := serviceData(service, map[string]string{"address": "DB.example.com", "port": port})
		require.NoError(t, err)
		require.Equal(t, map[string]string{publish.KeyHost: "db.example.com", publish.KeyPort: want}, data)
	}
	_, err := serviceData(service, nil)
	require.ErrorContains(t, err, "no output address")
}

func TestOneRefusedTargetHoldsUpNoOther(t *testing.T) {
	onBench(t, func(b *bench) {
		b.refusals[publish.ConfigMaps] = &publish.ConflictError{}
		spec := "{properties: {replicationGroupDescription: x}, outputs: {service: {name: cache}}}"
		b.apply("ElastiCacheReplicationGroup", "cache", spec).until(v1alpha1.ReasonOutputConflict)
		require.NotEmpty(b, b.targets[inShop(publish.Services, "cache")].data[publish.KeyHost])
	})
}
