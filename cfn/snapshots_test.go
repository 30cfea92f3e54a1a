package cfn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

const instanceType = "AWS::RDS::DBInstance"

// withSnapshots knows every type, as one that takes snapshots and has any property.
var withSnapshots = cfntest.Options{Types: func(string) (cfntest.TypeInfo, bool) { return cfntest.TypeInfo{Snapshots: true}, true }}

func snapshotted(name, awsType, properties string) cfn.Request {
	return cfn.Request{Name: name, Tags: map[string]string{"team": "shop"}, Template: `{"Resources":{"Main":{"Type":"` + awsType +
		`","DeletionPolicy":"Snapshot","Properties":{` + properties + `}}},"Outputs":{"Id":{"Value":{"Ref":"Main"}}}}`}
}

// createAndDelete returns the ID that the stack's resource had.
func (w *world) createAndDelete(r cfn.Request) string {
	stackID := w.create(r, cfn.StatusCreateComplete)
	stack, _ := w.sim.Stack(r.Name)
	w.pass(time.Minute)
	require.NoError(w, w.Delete(w.Context(), cfn.Deletion{Name: r.Name, StackID: stackID}))
	w.await(r.Name, "")
	return stack.Outputs["Id"]
}

func TestEachServiceListsTheSnapshotsOfADeletedResource(t *testing.T) {
	for _, awsType := range []string{
		instanceType, "AWS::RDS::DBCluster", "AWS::DocDB::DBCluster", "AWS::Neptune::DBCluster", "AWS::EC2::Volume",
		"AWS::ElastiCache::CacheCluster", "AWS::ElastiCache::ReplicationGroup",
	} {
		simulate(t, withSnapshots, cfn.Options{}, func(w *world) {
			require.True(w, cfn.ListsSnapshots(awsType))
			source := w.createAndDelete(snapshotted("cairn-a", awsType, ""))
			w.sim.SetSnapshotTime(time.Hour)
			w.createAndDelete(snapshotted("cairn-b", awsType, ""))

			own, err := w.Snapshots(w.Context(), awsType, source)
			require.NoError(w, err, awsType)
			require.Len(w, own, 1, awsType)
			assert.Equal(w, w.sim.Snapshots()[0].Name, own[0].Name, awsType)
			assert.WithinDuration(w, w.sim.Snapshots()[0].Taken, own[0].Taken, time.Second, awsType)

			all, err := w.Snapshots(w.Context(), awsType, "")
			require.NoError(w, err, awsType)
			require.Len(w, all, 2, awsType)
			assert.False(w, all[0].Available(), awsType)
			assert.True(w, all[1].Available(), awsType)
			assert.Equal(w, source, all[1].Source, awsType)

			w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "Describe*Snapshots"}, Code: "AccessDenied", Message: "not you"})
			_, err = w.Snapshots(w.Context(), awsType, source)
			assert.Equal(w, cfn.AccessDenied, cfn.ClassOf(err), awsType)
			assert.ErrorContains(w, err, "not you", awsType)
		})
	}
}

func TestSnapshotsAreReadFromEveryPage(t *testing.T) {
	simulate(t, withSnapshots, cfn.Options{}, func(w *world) {
		w.create(snapshotted("cairn-a", instanceType, `"DBInstanceIdentifier":"db","MasterUsername":"app"`), cfn.StatusCreateComplete)
		for i := range 150 {
			require.NoError(w, w.sim.AddSnapshot(instanceType, "db", fmt.Sprint("manual-", i)))
			w.sim.Advance(time.Minute)
		}
		all, err := w.Snapshots(w.Context(), instanceType, "db")
		require.NoError(w, err)
		require.Len(w, all, 150)
		assert.Equal(w, "manual-149", all[0].Name)
		assert.Equal(w, map[string]string{"MasterUsername": "app", "StorageEncrypted": "false", "KmsKeyId": ""}, all[0].Settings)
	})
}

// rdsFront answers the calls to RDS itself, in memory, and notes where they were addressed.
func rdsFront(sim *cfntest.Server, host *string) inMemory {
	return inMemory{http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/rds/") {
			sim.ServeHTTP(w, r)
			return
		}
		*host = r.URL.Host
		_, _ = w.Write([]byte("<html>Sign in to the proxy</html>"))
	})}
}

func TestAThrottledServiceSlowsItsOwnCallsAndNotCloudFormations(t *testing.T) {
	simulate(t, withSnapshots, cfn.Options{QPS: 4}, func(w *world) {
		seconds := func(call func() error) float64 {
			start := time.Now()
			for range 40 {
				require.NoError(w, call())
			}
			return time.Since(start).Seconds()
		}
		list := func() error { _, err := w.Snapshots(w.Context(), instanceType, ""); return err }
		assert.InDelta(w, 10, seconds(list), 1.5)

		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "DescribeDBSnapshots"}, RateLimit: 1})
		seconds(list)
		assert.Less(w, w.sim.Counts()["DescribeDBSnapshots"], 100, "it slows down when it is throttled")
		assert.InDelta(w, 10, seconds(func() error { _, err := w.ImportKeys(w.Context(), instanceType); return err }), 1.5)
	})
}

func TestAnAnswerThatIsNoListingIsNotTakenForAnEmptyOne(t *testing.T) {
	var host string
	sim := cfntest.New(cfntest.Options{})
	cfg := configFor(sim)
	cfg.BaseEndpoint, cfg.HTTPClient = nil, rdsFront(sim, &host)
	simulate(t, cfntest.Options{}, cfn.Options{AWS: cfg}, func(w *world) {
		_, err := w.Snapshots(w.Context(), instanceType, "")
		assert.Equal(w, cfn.Unavailable, cfn.ClassOf(err))
		assert.Equal(w, "rds.us-east-1.amazonaws.com", host)
	})
}

func TestTenuresTellAWorkingResourceFromAFailedCreate(t *testing.T) {
	simulate(t, withSnapshots, cfn.Options{}, func(w *world) {
		r := snapshotted("cairn-a", instanceType, `"DBInstanceIdentifier":"db"`)
		w.createAndDelete(r)
		// The database is made, and the stack then fails on its output.
		r.Template = strings.Replace(r.Template, `{"Ref":"Main"}`, `{"Fn::Split":[",",{"Ref":"Main"}]}`, 1)
		w.create(r, cfn.StatusRollbackComplete)
		require.Len(w, w.sim.Snapshots(), 2)

		held, complete, err := w.Tenures(w.Context(), &cfn.LeftoverSearch{Wanted: func(string) bool { return true }})
		require.NoError(w, err)
		require.True(w, complete)
		require.Len(w, held, 2)
		first, second := held[0], held[1]
		if second.From.Before(first.From) {
			first, second = second, first
		}
		assert.True(w, first.Worked && !first.Failed, "%+v", first)
		assert.True(w, second.Failed && !second.Worked, "%+v", second)
		assert.Equal(w, "db", first.PhysicalID)
		assert.Equal(w, r.Tags, first.Tags)
		assert.WithinRange(w, w.sim.Snapshots()[0].Taken, first.From, first.Until.Add(time.Second))
	})
}
