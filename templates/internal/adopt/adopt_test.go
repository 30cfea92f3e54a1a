package adopt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestAnImportAddsOnlyARetainedResourceToThePlaceholder(t *testing.T) {
	d := fixture.Given(t, "S3Bucket", "{deletionPolicy: Delete, adopt: {identifier: {bucketName: old}}, properties: {bucketName: old}}").
		Deploy()
	assert.Equal(t, map[string]string{"BucketName": "old"}, d.Identifier())
	assert.Equal(t, d.Identifier(), d.IdentifierOf("old"))
	require.NoError(t, d.CheckImport(d.Identifier()))
	fixture.ProblemAt(t, d.CheckImport(map[string]string{"BucketName": "other"}), "spec.properties.bucketName", "another resource")

	placeholder, err := d.Placeholder()
	require.NoError(t, err)
	imported, err := d.Imported()
	require.NoError(t, err)
	assert.Equal(t, fixture.Fields{"Placeholder": fixture.Fields{"Type": "AWS::CloudFormation::WaitConditionHandle"}},
		fixture.PartOf(t, placeholder.Template, "Resources"))
	assert.Equal(t, fixture.Fields{"Placeholder": nil, "Main": "Retain"}, fixture.DeletionPolicies(t, imported.Template))
	for fingerprint, stack := range map[string]templates.Deployed{stored.FingerprintPlaceholder: placeholder,
		stored.FingerprintImported: imported} {
		assert.Equal(t, fingerprint, stored.ReadRecord(stack.Parameters).Fingerprint)
		assert.Equal(t, d.Tags, stack.Tags)
		assert.Nil(t, fixture.PartOf(t, stack.Template, "Outputs"))
	}
	comparison, err := d.Compare(imported)
	require.NoError(t, err)
	assert.False(t, comparison.Destructive())

	fixture.Given(t, "S3Bucket", "adopt: {identifier: {name: old}}").Refused("spec.adopt.identifier", "exactly: bucketName")
	fixture.StackOf(t, "adopt: {identifier: {name: old}}", fixture.RawBucket).Refused("spec.adopt.identifier", "cannot be imported")
	_, err = fixture.StackOf(t, "", fixture.RawBucket).Deploy().Imported()
	assert.ErrorContains(t, err, "cannot be imported")
}
