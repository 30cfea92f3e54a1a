package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestALongOperationIsWaitedForQuietly(t *testing.T) {
	onBench(t, func(b *bench) {
		finish := b.sim.Hold(cfntest.Match{Action: "CreateStack"})
		s := b.queue("{}")
		s.runFor(time.Minute)
		require.Equal(b, "creating the stack", s.ready().Message)
		s.edit(slowQueue)
		s.pass()
		s.requireSteady(5 * time.Minute)
		require.Equal(b, 1, b.sim.Writes(), "an edit waits for the operation under way")
		finish()
		s.untilReady()
		require.Equal(b, 2, b.sim.Writes())
	})
}

func TestAnOutageDuringAnOperationSaysItsCause(t *testing.T) {
	type outage struct {
		fault        cfntest.Fault
		reason, says string
	}
	each(t, map[string]outage{
		"AWS hangs":    {cfntest.Fault{Hang: true}, v1alpha1.ReasonWaitingForAWS, "did not answer"},
		"expired keys": {cfntest.Fault{Code: "ExpiredToken"}, v1alpha1.ReasonAccessDenied, "expired or invalid"},
	}, func(b *bench, c outage) {
		s := b.queue("{}").until(v1alpha1.ReasonCreating)
		mend := b.sim.Inject(c.fault)
		s.runFor(30 * time.Second)
		require.Equal(b, c.reason, s.ready().Reason)
		require.Contains(b, s.ready().Message, c.says)
		s.requireSteady(2 * time.Minute)
		mend()
		s.untilReady()
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestAFullQuotaIsWaitedOutWithNoWrite(t *testing.T) {
	onBench(t, func(b *bench) {
		b.sim.SetStackQuota(1)
		first := b.apply("SNSTopic", "news", "{}").untilReady()
		first.runFor(2 * time.Hour)
		s := b.queue("{}").until(v1alpha1.ReasonQuotaExceeded)
		require.Contains(b, s.ready().Message, "quota of 1 stacks")
		require.Equal(b, 1, b.sim.Writes())
		first.delete()
		first.untilGone()
		s.untilReady()
	})
}
