package resource

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

func TestExplain(t *testing.T) {
	failed := func(code string) error { return &awsError{"a read", &smithy.GenericAPIError{Code: code}} }
	type explanation struct {
		err error
		// The reasons for an object that is not Ready, and for one that is. "" says nothing.
		reason, ifReady string
	}
	each(t, map[string]explanation{
		"a cache is loading":  {resolve.ErrLoading, "", ""},
		"the view is loading": {&awsError{"a read", cfn.ErrNotLoaded}, "", ""},
		"a closed session":    {&awsError{"a read", cfn.ErrClosed}, "", ""},
		"an outage":           {failed("ServiceUnavailable"), v1alpha1.ReasonWaitingForAWS, ""},
		"throttling":          {failed("Throttling"), v1alpha1.ReasonWaitingForAWS, ""},
		"no permission":       {failed("AccessDenied"), v1alpha1.ReasonAccessDenied, v1alpha1.ReasonAccessDenied},
		"expired keys":        {failed("ExpiredToken"), v1alpha1.ReasonAccessDenied, v1alpha1.ReasonAccessDenied},
		"a target":            {&publish.ConflictError{}, v1alpha1.ReasonOutputConflict, v1alpha1.ReasonOutputConflict},
		"the spec":            {templates.Problems{{Reason: "NotAllowed"}}, v1alpha1.ReasonNotAllowed, v1alpha1.ReasonNotAllowed},
	}, func(b *bench, c explanation) {
		p := b.queue("{}").bare()
		for _, want := range []string{c.reason, c.ifReady} {
			outcome, err := explain(p, fmt.Errorf("wrapped: %w", c.err))
			require.NoError(b, err)
			require.Equal(b, want, cmp.Or(outcome, &report.Outcome{}).Reason)
			setOutcome(p, report.Ready(v1alpha1.ReasonAvailable, ""))
		}
	})
}

func TestACacheThatNeverLoadsBecomesAnError(t *testing.T) {
	onBench(t, func(b *bench) {
		b.Accounts[v1alpha1.DefaultAccount].Unchecked = true
		s := b.queue("{}")
		s.requireSteady(loadingPatience)
		s.mayFail = true
		s.until(v1alpha1.ReasonInternalError)
		b.Accounts[v1alpha1.DefaultAccount].Unchecked = false
		s.untilReady()
	})
}

func TestAWorkerReportsAnOutageThatKeepsTheLaneFull(t *testing.T) {
	onBench(t, func(b *bench) {
		other := b.apply("SNSTopic", "news", "{}")
		s := b.renaming()
		other.pass()
		b.sim.Inject(cfntest.Fault{Hang: true})
		other.until(v1alpha1.ReasonWaitingForAWS)
		require.True(b, s.onWorker().wantsLane)
		require.Equal(b, v1alpha1.ReasonWaitingForAWS, s.ready().Reason)
	})
}

func TestTheTwoRunsDoNotTakeTurnsToDescribeAnOutage(t *testing.T) {
	each(t, map[string]func(*bench) *subject{
		"the lane meets the outage": (*bench).renaming,
		"the lane meets something graver": func(b *bench) *subject {
			b.refusals[publish.Secrets] = &publish.ConflictError{}
			return b.key().until(v1alpha1.ReasonOutputConflict)
		},
	}, func(b *bench, needsLane func(*bench) *subject) {
		s := needsLane(b)
		b.refuse("", "ServiceUnavailable")
		s.runFor(10 * time.Minute)
		require.Error(b, b.session.Trouble())
		s.requireSteady(5 * time.Minute)
	})
}
