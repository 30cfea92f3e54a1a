package crd

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/cairn-operator/cairn/api/catalog"
)

type definition = apiextensionsv1.CustomResourceDefinition

func forKind(t *testing.T, kind string) *definition {
	t.Helper()
	for _, crd := range Core() {
		if crd.Spec.Names.Kind == kind {
			return crd
		}
	}
	typ, ok := catalog.ByKind(kind)
	require.True(t, ok, kind)
	return ForType(typ)
}

// at follows field names, looking through lists.
func at(crd *definition, path ...string) schema {
	s := *root(crd)
	for _, name := range path {
		if s.Items != nil {
			s = *s.Items.Schema
		}
		s = s.Properties[name]
	}
	return s
}

// assertInstallable runs what the API server runs on a CRD that kubectl applies.
func assertInstallable(t *testing.T, crd *definition) {
	t.Helper()
	encoded, err := json.Marshal(crd)
	require.NoError(t, err)
	assert.Less(t, len(encoded), apivalidation.TotalAnnotationSizeLimitB-1024, crd.Name)

	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	var internal apiextensions.CustomResourceDefinition
	require.NoError(t, apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil))
	assert.Empty(t, validation.ValidateCustomResourceDefinition(t.Context(), &internal), crd.Name)
}

func undescribed(s schema, path string) []string {
	var paths []string
	for name, field := range s.Properties {
		if field.Description == "" {
			paths = append(paths, path+"."+name)
		}
		paths = append(paths, undescribed(field, path+"."+name)...)
	}
	if s.Items != nil {
		paths = append(paths, undescribed(*s.Items.Schema, path)...)
	}
	if s.AdditionalProperties != nil {
		paths = append(paths, undescribed(*s.AdditionalProperties.Schema, path)...)
	}
	return paths
}

func TestEveryCRDIsValidAndDescribed(t *testing.T) {
	check := func(crd *definition) {
		assertInstallable(t, crd)
		// The API server forbids a description of metadata, and supplies its own.
		assert.Equal(t, []string{".metadata"}, undescribed(*root(crd), ""), crd.Name)
		assert.Equal(t, "cairn", crd.Labels["app.kubernetes.io/managed-by"], crd.Name)
		assert.NotNil(t, crd.Spec.Versions[0].Subresources.Status, crd.Name)
		assert.JSONEq(t, `{"observedGeneration": -1}`, string(at(crd, "status").Default.Raw), crd.Name)
	}
	for _, crd := range Core() {
		check(crd)
	}
	for _, entry := range catalog.Kinds() {
		typ, _ := catalog.ByKind(entry.Kind)
		check(ForType(typ))
	}
}

func TestNamesAndColumns(t *testing.T) {
	for kind, name := range map[string]string{"SQSQueue": "sqsqueues.sqs.cairn.dev", "Stack": "stacks.cairn.dev"} {
		crd := forKind(t, kind)
		assert.Equal(t, name, crd.Name)
		assert.Equal(t, crd.Spec.Names.Plural, Plural(kind))
		assert.Equal(t, apiextensionsv1.NamespaceScoped, crd.Spec.Scope)
		assert.Equal(t, []string{"aws"}, crd.Spec.Names.Categories)
		var columns []string
		for _, column := range crd.Spec.Versions[0].AdditionalPrinterColumns {
			columns = append(columns, column.Name)
		}
		assert.Equal(t, []string{"Ready", "Reason", "ID", "Age", "Drifted", "Message"}, columns)
	}
	assert.Equal(t, apiextensionsv1.ClusterScoped, forKind(t, "Account").Spec.Scope)
	assert.Empty(t, forKind(t, "Account").Spec.Names.Categories)
}

func TestSpecFieldsDependOnTheKind(t *testing.T) {
	optional := []string{"allowFrom", "assumedBy", "grants", "overrides", "parameters", "properties", "restore", "template"}
	fields := func(crd *definition) []string {
		names := slices.Sorted(maps.Keys(at(crd, "spec").Properties))
		return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(optional, name) })
	}
	for kind, want := range map[string][]string{
		"S3Bucket":         {"overrides", "properties"},
		"SQSQueue":         {"allowFrom", "overrides", "properties"},
		"IAMRole":          {"assumedBy", "grants", "overrides", "properties"},
		"IAMManagedPolicy": {"grants", "overrides", "properties"},
		"RDSDBCluster":     {"overrides", "properties", "restore"},
		"Stack":            {"parameters", "template"},
	} {
		assert.Equal(t, want, fields(forKind(t, kind)), kind)
	}
	assert.Equal(t, []string{"properties"}, fields(ForBlueprint("WorkQueue", schema{})))
}

func TestHashFollowsTheSpec(t *testing.T) {
	first := forKind(t, "SQSQueue")
	want := first.DeepCopy()
	*at(first, "spec", "properties", "delaySeconds").Maximum = 1
	clear(at(first, "spec").Properties)
	assert.Equal(t, want, forKind(t, "SQSQueue"), "an edit of one CRD must not reach the next")

	hash := func(fieldType string) string {
		return ForBlueprint("WorkQueue", schema{Properties: map[string]schema{"size": {Type: fieldType}}}).Annotations[AnnotationSchemaHash]
	}
	assert.Len(t, hash("string"), 64)
	assert.NotEqual(t, hash("string"), hash("number"))
}

func TestDescriptionsStateTheFacts(t *testing.T) {
	for _, c := range []struct {
		kind string
		path []string
		want string
	}{
		{"SQSQueue", []string{"visibilityTimeout"}, "An integer from 0 to 43200, or a reference. VisibilityTimeout in"},
		{"SQSQueue", []string{"fifoQueue"}, "A boolean. FifoQueue in"},
		{"SQSQueue", []string{"queueName"}, "Changing this replaces the resource."},
		{"SQSQueue", []string{"queueName"}, "aws-resource-sqs-queue.html#cfn-sqs-queue-queuename"},
		{"DynamoDBTable", []string{"importSourceSpecification", "inputFormat"}, "Changing this replaces the resource."},
		{"RDSDBInstance", []string{"engine"}, "Changing this may replace the resource."},
		{"DynamoDBTable", []string{"attributeDefinitions"}, "Changing this may replace the resource."},
		{"S3Bucket", []string{"versioningConfiguration", "status"}, "Known values: Enabled, Suspended."},
		{"WAFv2WebACL", []string{"rules", "statement", "notStatement", "statement"}, "when rendering"},
	} {
		assert.Contains(t, at(forKind(t, c.kind), append([]string{"spec", "properties"}, c.path...)...).Description, c.want)
	}
	assert.NotContains(t, at(forKind(t, "SQSQueue"), "spec", "properties", "delaySeconds").Description, "replace")
	assert.NotContains(t, at(forKind(t, "RDSDBInstance"), "spec", "properties", "multiAZ").Description, "replace")
}

func TestNoDefaultKindIsCut(t *testing.T) {
	entries, err := catalog.Select("default")
	require.NoError(t, err)
	for _, entry := range entries {
		typ, _ := catalog.ByKind(entry.Kind)
		encoded, err := json.Marshal(ForType(typ))
		require.NoError(t, err)
		assert.NotContains(t, string(encoded), "checks its fields when rendering", entry.Kind)
	}
}
