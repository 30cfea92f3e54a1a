package live_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
)

func kind(t *testing.T, name string) *catalog.Type {
	t.Helper()
	typ, found := catalog.ByKind(name)
	require.True(t, found, name)
	return typ
}

func TestAnIdentifierHasItsPartsInTheSchemasOrder(t *testing.T) {
	policy := kind(t, "IAMRolePolicy")
	parts := map[string]string{"RoleName": "worker", "PolicyName": "read"}
	assert.Equal(t, "read|worker", live.Identifier(policy, parts))
	assert.Equal(t, parts, live.Parts(policy, "read|worker"))
	assert.Nil(t, live.Parts(policy, "worker"))
	assert.Equal(t, map[string]string{"AlarmName": "a|b"}, live.Parts(kind(t, "CloudWatchAlarm"), "a|b"))
}

func TestTagsComeFromAListOrAMap(t *testing.T) {
	queue, want := kind(t, "SQSQueue"), map[string]string{"team": "shop", "empty": ""}
	list := []any{map[string]any{"Key": "team", "Value": "shop"}, map[string]any{"Key": "empty"}}
	assert.Equal(t, want, live.Tags(queue, live.Model{"Tags": list}))
	assert.Equal(t, want, live.Tags(kind(t, "SSMParameter"), live.Model{"Tags": map[string]any{"team": "shop", "empty": ""}}))
	assert.Nil(t, live.Tags(queue, live.Model{"QueueUrl": "u"}))
}

func TestAPhysicalIDIsAnIdentifierOnlyWhereThatIsCertain(t *testing.T) {
	assert.Equal(t, map[string]string{"BucketName": "old"}, live.PartsOfPhysicalID(kind(t, "S3Bucket"), "old"))
	assert.Nil(t, live.PartsOfPhysicalID(kind(t, "S3Bucket"), ""))
	assert.Nil(t, live.PartsOfPhysicalID(kind(t, "CloudWatchAlarm"), "a|b"))
	assert.Nil(t, live.PartsOfPhysicalID(nil, "old"))
}

func TestANameIsCutFromAnARNOrAURL(t *testing.T) {
	for id, name := range map[string]string{
		"arn:aws:sns:eu-west-1:1:news":               "news",
		"arn:aws:iam::1:policy/shop/read":            "shop/read",
		"arn:aws:rds:eu-west-1:1:cluster:orders":     "orders",
		"https://sqs.eu-west-1.amazonaws.com/1/jobs": "jobs",
		"/shop/a:b": "/shop/a:b",
	} {
		assert.Equal(t, name, live.NameIn(id), id)
	}
}
