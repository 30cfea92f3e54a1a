package main

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// ungranted stands in for IAM, which the simulator does not evaluate.
var ungranted = cfntest.Fault{Match: cfntest.Match{Action: "ListResources", Type: ungrantedType}, Code: "AccessDenied"}

func TestEachQuestionOnCloudControlNoticesAnotherAnswer(t *testing.T) {
	fault := func(action, awsType, code string) func(*cfntest.Server) {
		return func(sim *cfntest.Server) {
			sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: action, Type: awsType}, Code: code})
		}
	}
	// beforeEach changes the newest resource of a type just before it is asked about.
	beforeEach := func(awsType string, change func(sim *cfntest.Server, id string) error) func(*cfntest.Server) {
		return func(sim *cfntest.Server) {
			sim.Hook(func(call cfntest.Call) {
				if all := sim.Resources(awsType); call.Type == awsType && len(all) > 0 {
					assert.NoError(t, change(sim, all[len(all)-1].ID))
				}
			}, nil)
		}
	}
	for says, tc := range map[string]struct {
		check  func(context.Context, *cloud, *finding) error
		differ func(*cfntest.Server)
	}{
		"VisibilityTimeout is 31": {checkLiveReads, beforeEach(queueType, func(sim *cfntest.Server, id string) error {
			return sim.EditResource(queueType, id, map[string]any{"VisibilityTimeout": 31})
		})},
		"the SNSTopic is listed": {checkLiveListing, beforeEach(topicType, func(sim *cfntest.Server, id string) error {
			return sim.DeleteResource(topicType, id)
		})},
		"a missing bucket":                 {checkLiveRefusals, fault("GetResource", "AWS::S3::Bucket", "GeneralServiceException")},
		"reading the SecretsManagerSecret": {checkOperatorReads, fault("GetResource", sampleSecret.awsType, "AccessDenied")},
		"reading it from us-west-2":        {checkOtherRegions, fault("GetResource", sampleBucket.awsType, "GeneralServiceException")},
		"SQSQueue":                         {checkReadableKinds, fault("GetTemplateSummary", "", "ValidationError")},
		"10 of 10":                         {checkLiveRates, fault("GetResource", "", "Throttling")},
	} {
		sim, opts := simulated(t)
		opts.operatorRole = "arn:aws:iam::123456789012:role/operator"
		sim.Sim.Inject(ungranted)
		usual, other := &finding{verdict: holds}, &finding{verdict: holds}
		require.NoError(t, tc.check(t.Context(), connected(t, sim, opts, "awscheck-one"), usual))
		assert.Equal(t, holds, usual.verdict, usual.seen)

		sim, _ = simulated(t)
		sim.Sim.Inject(ungranted)
		tc.differ(sim.Sim)
		require.NoError(t, tc.check(t.Context(), connected(t, sim, opts, "awscheck-two"), other))
		assert.Equal(t, broken, other.verdict, says)
		assert.Regexp(t, says+`.*\(not as assumed\)`, strings.Join(other.seen, "\n"))
	}
}
