package crd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// admit prunes, defaults and validates an object as the API server does, and lists its faults.
func admit(t *testing.T, crd *definition, manifest string) (object map[string]any, faults []string) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(manifest), &object))
	var internal apiextensions.JSONSchemaProps
	require.NoError(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(root(crd), &internal, nil))
	structural, err := structuralschema.NewStructural(&internal)
	require.NoError(t, err)
	validator, _, err := validation.NewSchemaValidator(&internal)
	require.NoError(t, err)

	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, path := range pruning.PruneWithOptions(object, structural, true, options) {
		faults = append(faults, "unknown field "+path)
	}
	defaulting.Default(object, structural)
	for _, fault := range validation.ValidateCustomResource(nil, object, validator) {
		faults = append(faults, fault.Error())
	}
	return object, faults
}

func TestGoodObjectsAreKeptWhole(t *testing.T) {
	for _, c := range []struct{ kind, manifest string }{
		{"SQSQueue", `{}`},
		{"SQSQueue", `spec: {properties: {delaySeconds: 0, visibilityTimeout: 43200}}`},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: $(ConfigMap/limits/queue.timeout)}}`},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: "$(ssm:/shop/timeout)"}}`},
		{"SQSQueue", `spec: {properties: {redrivePolicy: {maxReceiveCount: 5}}, overrides: {Newer: {Field: 1}}}`},
		{"ECSService", `spec: {properties: {deploymentConfiguration: {canaryConfiguration: {canaryPercent: $(ConfigMap/a/b)}}}}`},
		{"S3Bucket", `spec: {properties: {versioningConfiguration: {status: NewerThanTheCatalog}}}`},
		{"IAMRole", `spec: {assumedBy: {serviceAccount: worker}}`},
		{"RDSDBInstance", `spec: {deletionPolicy: Snapshot, restore: FinalSnapshot}`},
		{"StepFunctionsStateMachine", `spec: {properties: {roleArn: r, definitionSubstitutions: {A: a, B: 1, C: true}}}`},
		{"WAFv2RuleGroup", `spec: {properties: {capacity: 1, scope: REGIONAL,
  visibilityConfig: &v {cloudWatchMetricsEnabled: true, metricName: m, sampledRequestsEnabled: true},
  rules: [{name: r, priority: 1, visibilityConfig: *v, statement: {notStatement: {statement: {geoMatchStatement: {}}}}}]}}`},
		{"DynamoDBTable", `spec: {observe: {identifier: {tableName: orders}}}`},
		{"EC2Subnet", `spec: {observe: {tags: {tier: private}}}`},
		{"Stack", `spec: {observe: {stack: network}}`},
		{"Stack", `spec: {template: "Resources: {}", parameters: {Size: 1}, deletionPolicy: Snapshot}`},
	} {
		_, faults := admit(t, forKind(t, c.kind), c.manifest)
		assert.Empty(t, faults, c.manifest)
	}
}

func TestBadObjectsAreRefused(t *testing.T) {
	for _, c := range []struct{ kind, manifest, want string }{
		{"SQSQueue", `spec: {properties: {visibilityTimeout: 43201}}`, "less than or equal to 43200"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: -1}}`, "greater than or equal to 0"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: 1.5}}`, "must be of type integer"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: true}}`, "must be of type integer"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: "60"}}`, "should match"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: $(date)}}`, "should match"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: $(ConfigMap/a/b)0}}`, "should match"},
		{"SQSQueue", `spec: {properties: {visibilityTimeout: $(ConfigMap/a/b)$(ConfigMap/a/c)}}`, "should match"},
		{"SQSQueue", `spec: {properties: {fifoQueue: "true"}}`, "must be of type boolean"},
		{"RDSDBInstance", `spec: {properties: {publiclyAccessible: $(ConfigMap/a/b)}}`, "must be of type boolean"},
		{"SQSQueue", `spec: {properties: {tags: {team: shop}}}`, "must be of type array"},
		{"SQSQueue", `spec: {properties: {QueueName: orders}}`, "unknown field spec.properties.QueueName"},
		{"SQSQueue", `spec: {deletionPolicy: Snapshot}`, `Unsupported value: "Snapshot"`},
		{"ECSService", `spec: {properties: {deploymentConfiguration: {canaryConfiguration: {canaryPercent: 100.5}}}}`,
			"less than or equal to 100"},
		{"DynamoDBTable", `{}`, "spec: Required"},
		{"DynamoDBTable", `spec: {}`, "spec.properties: Required"},
		{"DynamoDBTable", `spec: {properties: {keySchema: [{keyType: HASH}]}}`, "attributeName: Required"},
		{"DynamoDBTable", `spec: {observe: {}}`, "at least 1 properties"},
		{"DynamoDBTable", `spec: {observe: {tags: {}}}`, "at least 1 properties"},
		{"DynamoDBTable", `spec: {observe: {identifier: {tableName: a}, tags: {a: b}}}`, "at most 1"},
		{"DynamoDBTable", `spec: {observe: {stack: network}}`, "unknown field spec.observe.stack"},
		{"Stack", `spec: {observe: {tags: {a: b}}}`, "unknown field spec.observe.tags"},
		{"Stack", `spec: {}`, "spec.template: Required"},
	} {
		_, faults := admit(t, forKind(t, c.kind), c.manifest)
		assert.Contains(t, fmt.Sprint(faults), c.want, c.manifest)
	}
}

func TestBlueprintDefaultsApplyWithoutASpec(t *testing.T) {
	properties := schema{Properties: map[string]schema{
		"name":    {Type: "string"},
		"retries": {Type: "integer", Default: &apiextensionsv1.JSON{Raw: []byte("5")}},
	}}
	crd := ForBlueprint("WorkQueue", properties)
	assert.Equal(t, "workqueues.blueprints.cairn.dev", crd.Name)
	assertInstallable(t, crd)
	object, faults := admit(t, crd, `{}`)
	assert.Empty(t, faults)
	assert.Equal(t, map[string]any{"properties": map[string]any{"retries": int64(5)}}, object["spec"])

	properties.Required = []string{"name"}
	crd = ForBlueprint("WorkQueue", properties)
	assertInstallable(t, crd)
	_, faults = admit(t, crd, `{}`)
	assert.Contains(t, fmt.Sprint(faults), "spec: Required")
}
