package resource

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func ledgerSpec(fields, properties string) string {
	return `{properties: {engine: postgres, dbInstanceClass: db.t4g.micro, allocatedStorage: "20", masterUsername: app, ` +
		`manageMasterUserPassword: true, ` + properties + `}, ` + fields + `}`
}

func (b *bench) ledger(fields, properties string) *subject {
	return b.apply("RDSDBInstance", "ledger", ledgerSpec(fields, properties))
}

func TestDeletionProtectionIsSeenFirstAndLiftedThroughTheSpec(t *testing.T) {
	type resource struct{ kind, on, off, advice string }
	const balancer = "properties: {subnets: [a, b], loadBalancerAttributes: [{key: deletion_protection.enabled, value: '%t'}]}"
	const logs = "Parameters: {Keep: {Type: String}}\n" +
		"Resources: {Logs: {Type: 'AWS::Logs::LogGroup', DeletionPolicy: Delete, Properties: {DeletionProtectionEnabled: {Ref: Keep}}}}"
	on := ledgerSpec("", "deletionProtection: true")
	each(t, map[string]resource{
		"a database": {"RDSDBInstance", on, ledgerSpec("", "deletionProtection: false"), "spec.properties.deletionProtection to false"},
		"left out":   {"RDSDBInstance", on, ledgerSpec("", ""), ""},
		"overridden": {"RDSDBInstance", on, ledgerSpec("overrides: {DeletionProtection: false}", "deletionProtection: true"), ""},
		"invalid":    {"RDSDBInstance", on, "properties: {deletionProtection: false, colour: red}", ""},
		"a word": {
			"CognitoUserPool", "{deletionPolicy: Delete, properties: {deletionProtection: ACTIVE}}",
			"{deletionPolicy: Delete, properties: {deletionProtection: INACTIVE}}", "deletionProtection to INACTIVE",
		},
		"an attribute": {
			"ElasticLoadBalancingV2LoadBalancer", fmt.Sprintf(balancer, true), fmt.Sprintf(balancer, false),
			"loadBalancerAttributes[deletion_protection.enabled].value to false",
		},
		"a template": {
			v1alpha1.KindStack, fmt.Sprintf("{template: %q, parameters: {Keep: 'true'}}", logs),
			fmt.Sprintf("{template: %q, parameters: {Keep: 'false'}}", logs), "DeletionProtectionEnabled of Logs to false",
		},
	}, func(b *bench, c resource) {
		b.accountSpec().Allow.Stacks = true
		s := b.apply(c.kind, "ledger", c.on).untilReady()
		s.delete()
		s.until(v1alpha1.ReasonDeletionProtected).requireSteady(time.Hour)
		require.Contains(b, s.ready().Message, c.advice)
		require.Zero(b, b.calls("DeleteStack"))

		s.edit(c.off)
		s.untilGone()
		require.Empty(b, b.sim.Stacks())
		require.Equal(b, 1, b.calls("DeleteStack"))
	})
}

func TestAnInstancesDeletionProtectionIsLiftedByItsValueOrItsBlueprint(t *testing.T) {
	template := func(value string) string {
		return "{Parameters: {Keep: {Type: String}}, Resources: {Logs: {Type: 'AWS::Logs::LogGroup', DeletionPolicy: Delete, " +
			"Properties: {DeletionProtectionEnabled: " + value + "}}}}"
	}
	each(t, map[string]func(*subject){
		"its value":     func(s *subject) { s.edit("properties: {keep: 'false'}") },
		"its Blueprint": func(s *subject) { s.serveAsWorker(template("false"), false) },
	}, func(b *bench, lift func(*subject)) {
		b.serveAsWorker(template("{Ref: Keep}"), true)
		s := b.apply("Worker", "mail", "properties: {keep: 'true'}").untilReady()
		s.delete()
		lift(s.until(v1alpha1.ReasonDeletionProtected))
		s.untilGone()
		require.Empty(b, b.sim.Resources(""))
	})
}

func TestLiftingDeploysNothingElseOfTheSpec(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.ledger("", "deletionProtection: true").untilReady()
		id := s.physicalID()
		s.delete()
		s.edit(ledgerSpec("", "deletionProtection: false, dbName: other"))
		s.untilGone()
		var events []cfntest.Event
		for _, entry := range b.sim.Journal() {
			require.Equal(b, id, entry.ID)
			events = append(events, entry.Event)
		}
		require.Equal(b, []cfntest.Event{cfntest.Created, cfntest.Updated, cfntest.Snapshotted, cfntest.Deleted}, events)
	})
}

func TestDeletionProtectionHoldsWhileTheSpecIsUnclear(t *testing.T) {
	each(t, map[string]string{
		"a missing value": ledgerSpec("overrides: {DeletionProtection: $(ConfigMap/none/key)}", "dbName: ledger"),
		"a mistake":       "properties: {colour: red}",
	}, func(b *bench, spec string) {
		s := b.ledger("", "deletionProtection: true").untilReady()
		s.delete()
		s.edit(spec)
		s.until(v1alpha1.ReasonDeletionProtected)
		s.edit("deletionPolicy: Retain")
		s.untilGone()
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestNothingIsLiftedBeforeAProtectedDeletionIsApproved(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.ledger("protect: true", "deletionProtection: true").untilReady()
		s.delete()
		s.edit(ledgerSpec("protect: true", "deletionProtection: false"))
		s.untilPlan(v1alpha1.PlanDelete, "")
		require.Contains(b, s.status().Plan.Changes[0].Note, "deletion protection")
		require.Zero(b, b.calls("UpdateStack"))
		s.approve()
		s.untilGone()
	})
}

func TestNoBucketIsEmptiedWhileDeletionProtectionHoldsItsStack(t *testing.T) {
	template := func(on bool) string {
		return fmt.Sprintf("Resources: {Files: {Type: 'AWS::S3::Bucket', Properties: {BucketName: files}}, "+
			"Logs: {Type: 'AWS::Logs::LogGroup', Properties: {DeletionProtectionEnabled: %t}}}", on)
	}
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Purge = true
		s := b.rawStack(template(true), "deletionPolicy: Purge").untilReady()
		require.NoError(b, b.sim.Fill("files", cfntest.Object{Key: "accounts"}))
		s.delete()
		s.until(v1alpha1.ReasonDeletionProtected)
		require.Len(b, b.sim.Contents("files"), 1)

		s.edit(stackSpec(template(false), "deletionPolicy: Purge"))
		s.untilGone()
		require.Empty(b, b.sim.Resources(""))
	})
}

func TestAFailedLiftIsTriedAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.ledger("", "deletionProtection: true").untilReady()
		mend := b.breakResources(cfntest.OnUpdate, "it is busy")
		s.delete()
		s.edit(ledgerSpec("", "deletionProtection: false"))
		s.until(v1alpha1.ReasonDeleteFailed).runFor(time.Minute)
		require.Zero(b, b.calls("DeleteStack"))
		mend()
		s.untilGone()
	})
}

func TestAStackThatDeletionProtectionHasWreckedIsImportedAndThenDeleted(t *testing.T) {
	onBench(t, func(b *bench) {
		spec := ledgerSpec("", "deletionProtection: true")
		s := b.apply("RDSDBInstance", "ledger", spec).untilReady()
		require.NoError(b, b.sim.DeleteStack(s.stack().ID))
		s.runFor(time.Minute)
		s = s.retainAndApply(spec).untilPlan(v1alpha1.PlanReimport, "")
		s.approve()
		s.untilReady().delete()
		s.edit(ledgerSpec("", "deletionProtection: false"))
		s.untilGone()
		require.Empty(b, b.sim.Resources("AWS::RDS::DBInstance"))
	})
}

func TestDeletionProtectionThatWasTurnedOnInAWSIsTurnedOffThere(t *testing.T) {
	each(t, map[string]string{"plain": "", "protected": "protect: true"}, func(b *bench, fields string) {
		s := b.ledger(fields, "").untilReady()
		id := s.physicalID()
		setInAWS := func(on bool) {
			require.NoError(b, b.sim.EditResource("AWS::RDS::DBInstance", id, map[string]any{"DeletionProtection": on}))
		}
		setInAWS(true)
		s.delete()
		if fields != "" {
			s.untilPlan(v1alpha1.PlanDelete, "").approve()
		}
		s.until(v1alpha1.ReasonDeleteFailed).runFor(2 * time.Hour)
		require.Contains(b, s.until(v1alpha1.ReasonDeleteFailed).ready().Message, "deletion protection off in AWS")

		setInAWS(false)
		s.annotate(v1alpha1.AnnotationReconcileAt, "now")
		require.True(b, s.follow(time.Minute, func() bool { return s.object() == nil }))
		require.Empty(b, b.sim.Resources("AWS::RDS::DBInstance"))
		require.Len(b, b.sim.Snapshots(), 1)
	})
}

func TestAKindWithNoDeletionProtectionIsDeletedWithNoFurtherRead(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		s.delete()
		s.untilGone()
		require.Zero(b, b.calls("GetTemplate")+b.calls(setTermination))
	})
}
