package simtypes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/simtypes"
)

func TestOnlyATypeWithAReadHandlerCanBeImported(t *testing.T) {
	for awsType, importable := range map[string]bool{
		"SQS::Queue": true, "RDS::DBCluster": true, "ElastiCache::ReplicationGroup": true, "CertificateManager::Certificate": true,
		"S3Files::FileSystem": true, "ApiGatewayV2::Stage": true, "ElastiCache::CacheCluster": true,
		"DocDB::DBInstance": true, "DocDB::DBSubnetGroup": true,
		"DocDB::DBCluster": false, "Route53::RecordSet": false, "SQS::QueuePolicy": false, "SNS::TopicPolicy": false,
	} {
		info, _ := simtypes.Lookup("AWS::" + awsType)
		assert.NotEmpty(t, info.Identifier, awsType)
		assert.Equal(t, importable, !info.NoImport, awsType)
	}
}

func TestATypeThatIsNewerThanTheSchemasStillGetsReplaced(t *testing.T) {
	info, _ := simtypes.Lookup("AWS::S3Files::FileSystem")
	assert.Contains(t, slices.Concat(info.Replacing, info.MayReplace), "Bucket")
}

func TestSomeTypesGiveAnyPropertyAsAnAttribute(t *testing.T) {
	topic, _ := simtypes.Lookup("AWS::SNS::Topic")
	assert.Contains(t, topic.Attributes, "DisplayName")
	role, _ := simtypes.Lookup("AWS::IAM::Role")
	assert.NotContains(t, role.Attributes, "Description")
}

// The change set follows the schema. The update follows the handler, and the two can differ.
func TestWhatAnUpdateReplaces(t *testing.T) {
	const (
		instance, cluster, cache, table = "RDS::DBInstance", "RDS::DBCluster", "ElastiCache::ReplicationGroup", "DynamoDB::Table"

		id     = `"KeySchema":[{"AttributeName":"id","KeyType":"HASH"}],"AttributeDefinitions":[{"AttributeName":"id","AttributeType":`
		online = `},"UpdatePolicy":{"UseOnlineResharding":true`
	)
	required := map[string]string{
		cache: `"ReplicationGroupDescription":"d",`, "Batch::JobQueue": `"Priority":1,`,
	}
	for _, tc := range []struct {
		awsType, from, to string
		previewed         types.Replacement
		replaced          bool
	}{
		{instance, `"DBName":"a"`, `"DBName":"b"`, "True", true},
		{instance, `"EngineVersion":"16"`, `"EngineVersion":"17"`, "False", false},
		{instance, `"MultiAZ":false,"StorageType":"gp2"`, `"MultiAZ":true,"StorageType":"gp3"`, "Conditional", false},
		{instance, `"BackupRetentionPeriod":1`, `"BackupRetentionPeriod":0,"DBParameterGroupName":"p"`, "Conditional", false},
		{instance, `"Engine":"mysql"`, `"Engine":"mariadb"`, "Conditional", true},
		{instance, `"Engine":"mysql"`, `"Port":"1"`, "Conditional", true},
		{instance, `"Engine":"aurora"`, `"Engine":"aurora-mysql"`, "Conditional", false},
		{instance, `"Engine":"Oracle-SE1"`, `"Engine":"oracle-se2"`, "Conditional", false},
		{instance, `"Engine":"oracle-ee"`, `"Engine":"oracle-ee-cdb"`, "Conditional", false},
		{instance, `"Engine":"oracle-ee-cdb"`, `"Engine":"oracle-ee"`, "Conditional", true},
		{instance, `"AvailabilityZone":"a"`, `"AvailabilityZone":"b"`, "Conditional", true},
		{instance, `"AvailabilityZone":"a"`, `"MultiAZ":false`, "Conditional", true},
		{instance, `"AvailabilityZone":"a"`, `"MultiAZ":true`, "Conditional", false},
		{instance, `"Engine":"mysql"`, `"Engine":"mysql","PerformanceInsightsKMSKeyId":"a"`, "Conditional", false},
		{instance, `"PerformanceInsightsKMSKeyId":"a"`, `"PerformanceInsightsKMSKeyId":"b"`, "Conditional", true},
		{instance, `"DBSnapshotIdentifier":"a"`, `"DBSnapshotIdentifier":"b"`, "Conditional", true},
		{instance, `"SourceDBInstanceIdentifier":"a"`, `"MultiAZ":true`, "Conditional", false},
		{instance, `"UseLatestRestorableTime":false`, `"UseLatestRestorableTime":true`, "Conditional", true},
		{instance, `"UseLatestRestorableTime":true`, `"UseLatestRestorableTime":false`, "Conditional", false},
		{cluster, `"Engine":"aurora"`, `"Engine":"aurora-mysql"`, "Conditional", false},
		{cluster, `"Engine":"aurora-mysql"`, `"Engine":"aurora-postgresql"`, "Conditional", true},
		{cluster, `"Port":1`, `"GlobalClusterIdentifier":"g"`, "Conditional", true},
		{cluster, `"GlobalClusterIdentifier":"g"`, `"Port":1`, "Conditional", false},
		{cluster, `"MasterUsername":"a"`, `"MasterUsername":"b"`, "Conditional", true},
		{cache, `"Engine":"redis"`, `"Engine":"valkey"`, "False", false},
		{cache, `"AuthToken":"a"`, `"AuthToken":"b"`, "Conditional", false},
		{cache, `"Engine":"redis"`, `"Engine":"redis","AuthToken":"a"`, "Conditional", true},
		{cache, `"NumNodeGroups":2`, `"NumNodeGroups":3`, "False", true},
		{cache, `"NumNodeGroups":2`, `"NumNodeGroups":3` + online, "False", false},
		{table, id + `"S"}]`, id + `"N"}]`, "False", true},
		{table, id + `"S"}]`, id + `"S"},{"AttributeName":"day","AttributeType":"N"}]`, "False", false},
		{table, id + `"S"}]`, strings.ReplaceAll(id, `"id"`, `"key"`) + `"S"}]`, "Conditional", true},
		{"Batch::JobQueue", `"Tags":{"a":"1"}`, `"Tags":{"a":"2"}`, "True", true},
	} {
		sim := cfntest.New(cfntest.Options{Types: simtypes.Lookup})
		source, err := sim.AddResource(cfntest.Place{Region: "eu-west-1"}, "AWS::"+instance, map[string]any{"DBInstanceIdentifier": "source"})
		require.NoError(t, err)
		for _, snapshot := range []string{"a", "b"} {
			require.NoError(t, sim.AddSnapshot(source.Type, source.ID, snapshot))
		}
		client, name, about := connect(t, sim), new("s"), tc.awsType+" from "+tc.from+" to "+tc.to
		body := func(properties string) *string {
			return new(`{"Resources":{"Main":{"Type":"AWS::` + tc.awsType + `","Properties":{` + required[tc.awsType] + properties + `}}}}`)
		}
		_, err = client.CreateStack(t.Context(), &cloudformation.CreateStackInput{StackName: name, TemplateBody: body(tc.from)})
		require.NoError(t, err, about)
		before, _ := sim.Stack(*name)
		_, err = client.CreateChangeSet(t.Context(),
			&cloudformation.CreateChangeSetInput{StackName: name, ChangeSetName: name, TemplateBody: body(tc.to)})
		require.NoError(t, err, about)
		set, err := client.DescribeChangeSet(t.Context(), &cloudformation.DescribeChangeSetInput{StackName: name, ChangeSetName: name})
		require.NoError(t, err, about)
		require.Len(t, set.Changes, 1, about)
		assert.Equal(t, tc.previewed, set.Changes[0].ResourceChange.Replacement, about)

		_, err = client.ExecuteChangeSet(t.Context(), &cloudformation.ExecuteChangeSetInput{StackName: name, ChangeSetName: name})
		require.NoError(t, err, about)
		after, _ := sim.Stack(*name)
		assert.EqualValues(t, types.StackStatusUpdateComplete, after.Status, about)
		assert.Equal(t, tc.replaced, before.Resources["Main"] != after.Resources["Main"], about)
	}
}
