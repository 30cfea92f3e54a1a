package cfn_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func (w *world) addQueue(place cfntest.Place, name string) cfntest.Resource {
	made, err := w.sim.AddResource(place, "AWS::SQS::Queue", map[string]any{"QueueName": name, "DelaySeconds": 7})
	require.NoError(w, err)
	return made
}

func TestAResourceMadeElsewhereCanBeRead(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		made := w.addQueue(cfntest.Place{}, "orders")
		got, err := w.ReadResource(w.Context(), made.Type, made.ID)
		require.NoError(w, err)
		assert.Equal(w, made.ID, got.Identifier)
		assert.Equal(w, made.ARN, got.Properties["Arn"])
		assert.Equal(w, json.Number("7"), got.Properties["DelaySeconds"])

		foreign := w.addQueue(cfntest.Place{Account: "210987654321"}, "theirs")
		for _, tc := range []struct {
			awsType, id string
			want        cfn.Class
		}{
			{made.Type, made.ID + "-2", cfn.NotFound}, {made.Type, foreign.ARN, cfn.NotFound},
			{"AWS::SQS::QueuePolicy", "any", cfn.Unsupported}, {"AWS::No::Such", "any", cfn.Unsupported},
		} {
			_, err := w.ReadResource(w.Context(), tc.awsType, tc.id)
			assert.Equal(w, tc.want, cfn.ClassOf(err), tc)
		}
	})
}

func TestResourcesAreListedByThePage(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		var want, got []string
		for i := range 45 {
			want = append(want, w.addQueue(cfntest.Place{}, fmt.Sprint("q", i)).ID)
		}
		w.addQueue(cfntest.Place{Region: "eu-north-1"}, "elsewhere")
		for listing, more := (cfn.Listing{Type: "AWS::SQS::Queue"}), true; more; more = listing.Page != "" {
			page, next, err := w.ListResources(w.Context(), listing)
			require.NoError(w, err)
			for _, resource := range page {
				got = append(got, resource.Identifier)
			}
			listing.Page = next
		}
		assert.Equal(w, want, got)
		assert.Greater(w, w.sim.Counts()["ListResources"], 1)
	})
}

func TestBucketsAndRolesAreListedEverywhereAndOnlyRolesReadEverywhere(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		const home = "eu-north-1"
		for awsType, want := range map[string]error{"AWS::S3::Bucket": cfn.ErrOtherRegion, "AWS::IAM::Role": nil} {
			made, err := w.sim.AddResource(cfntest.Place{Region: home}, awsType, nil)
			require.NoError(w, err)
			listed, _, err := w.ListResources(w.Context(), cfn.Listing{Type: awsType})
			require.NoError(w, err)
			require.Len(w, listed, 1)
			_, err = w.ReadResource(w.Context(), awsType, made.ID)
			assert.Equal(w, want, err, awsType)
			_, err = w.In(home).ReadResource(w.Context(), awsType, made.ID)
			assert.NoError(w, err, awsType)
		}
		assert.Equal(w, cfn.NotFound, cfn.ClassOf(cfn.ErrOtherRegion))
	})
}

func TestCloudControlHasARateOfItsOwn(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{QPS: 4}, func(w *world) {
		made := w.addQueue(cfntest.Place{}, "orders")
		read := func(times int) time.Duration {
			start := time.Now()
			for range times {
				_, err := w.ReadResource(w.Context(), made.Type, made.ID)
				require.NoError(w, err)
			}
			return time.Since(start)
		}
		assert.InDelta(w, 10, read(100).Seconds(), 1.5)

		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "GetResource"}, RateLimit: 3})
		read(100)
		assert.Less(w, w.sim.Counts()["GetResource"], 230, "it slows down when it is throttled")
	})
}
