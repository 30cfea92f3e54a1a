package imported

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

func decoded(t *testing.T, text string) map[string]any {
	t.Helper()
	object, err := expr.DecodeObject([]byte(text))
	require.NoError(t, err)
	return object
}

func specOf(t *testing.T, kind, properties string) Spec {
	t.Helper()
	awsType, found := catalog.ByKind(kind)
	require.True(t, found, kind)
	return Spec{t: awsType, state: &evaluate.State{}, properties: decoded(t, properties)}
}

// importOf returns the finding, and the properties with which the resource is imported.
func importOf(t *testing.T, kind, properties, model string) (*Finding, map[string]any) {
	t.Helper()
	found := specOf(t, kind, properties).Check(Existing{Model: decoded(t, model)}, stored.Record{})
	stack, _, err := found.AsLive(evaluate.Deployed{
		Template: `{"Parameters": {}, "Resources": {"Main": {"Properties": ` + properties + `}}}`, Parameters: map[string]string{},
	})
	require.NoError(t, err)
	return found, expr.AsMap(expr.Dig(decoded(t, stack.Template), "Resources", "Main", "Properties"))
}

func TestALaterTemplateSpellsWhatWouldReplaceAsTheImportDid(t *testing.T) {
	const model = `{"RepositoryName": "app", "EncryptionConfiguration": {"EncryptionType": "KMS", "KmsKey": "k"}}`
	found, first := importOf(t, "ECRRepository", `{}`, model)
	require.Equal(t, decoded(t, model), first)
	for _, later := range []string{`{}`, model, `{"EncryptionConfiguration": {"EncryptionType": "KMS"}}`} {
		spec := specOf(t, "ECRRepository", later)
		next, edits := spec.Fit(found.Adoption)
		assert.Equal(t, first, Edited(spec.properties, edits...), later)
		assert.Equal(t, found.Adoption, next, later)
	}
	next, edits := specOf(t, "ECRRepository", `{"EncryptionConfiguration": {"EncryptionType": "AES256"}}`).Fit(found.Adoption)
	assert.Nil(t, next)
	assert.Nil(t, edits)
}

func TestTakingBackWhatTheSpecWroteIsAChange(t *testing.T) {
	const fifo = `{"QueueName": "a.fifo", "FifoQueue": true}`
	found, _ := importOf(t, "SQSQueue", fifo, fifo)
	next, _ := specOf(t, "SQSQueue", `{"QueueName": "a.fifo"}`).Fit(found.Adoption)
	assert.Nil(t, next)
}

func TestAValueThatIsNotKnownEndsNoAdoption(t *testing.T) {
	found, _ := importOf(t, "SQSQueue", `{}`, `{"QueueName": "a.fifo", "FifoQueue": true}`)
	spec := specOf(t, "SQSQueue", `{}`)
	spec.properties["QueueName"] = diff.Call{}
	_, edits := spec.Fit(found.Adoption)
	assert.Equal(t, []Edit{{[]string{"FifoQueue"}, true}}, edits)
}

func TestALiveValueThatCloudFormationWouldRunEntersNoTemplate(t *testing.T) {
	found, properties := importOf(t, "SQSQueue", `{}`,
		`{"QueueName": "{{resolve:secretsmanager:other}}", "RedrivePolicy": {"Fn::ImportValue": "other"}, "DelaySeconds": 9}`)
	assert.Equal(t, decoded(t, `{"DelaySeconds": 9}`), properties)
	assert.Empty(t, found.Adoption.Kept)
}

func TestAValueThatIsTooLongToKeepMustBeWritten(t *testing.T) {
	long := strings.Repeat("a", stored.MaxAdoption)
	found, _ := importOf(t, "EC2SecurityGroup", `{}`, `{"GroupDescription": "`+long+`"}`)
	assert.Empty(t, found.Adoption.Kept)
	assert.Equal(t, v1alpha1.ReplacesAlways, found.Change.Properties[0].Replaces)
	assert.Contains(t, found.Change.Note, "write groupDescription: ")
}

func TestAWriteOnlyValueIsSentOnlyWhereThatIsSafe(t *testing.T) {
	for name, c := range map[string]struct {
		kind, properties, model, imported, unconfirmed string
	}{
		"a secret's value":    {"SecretsManagerSecret", `{"SecretString": "hunter2"}`, `{}`, "", "SecretString"},
		"a new password":      {"SecretsManagerSecret", `{"GenerateSecretString": {"PasswordLength": 9}}`, `{}`, "", "GenerateSecretString"},
		"one that replaces":   {"EC2VPC", `{"Ipv4IpamPoolId": "pool"}`, `{}`, "", "Ipv4IpamPoolId"},
		"one that is needed":  {"EC2LaunchTemplate", `{"LaunchTemplateData": {"ImageId": "a"}}`, `{}`, "", "LaunchTemplateData"},
		"a directive":         {"ECRRepository", `{"EmptyOnDelete": true}`, `{}`, "", ""},
		"an optional one":     {"SSMParameter", `{"Type": "String", "Tier": "Advanced"}`, `{"Type": "String"}`, `{"Type": "String"}`, ""},
		"in a required whole": {"LambdaFunction", `{"Code": {"S3Bucket": "a", "S3Key": "b"}}`, `{"Code": {}}`, `{"Code": {}}`, ""},
	} {
		found, imported := importOf(t, c.kind, c.properties, c.model)
		sends := c.imported != ""
		assert.Equal(t, decoded(t, cmp.Or(c.imported, c.properties)), imported, name)
		line := found.Change.Properties[0].Name
		assert.Equal(t, []bool{sends, sends, sends}, []bool{found.Waits, found.Differs, diff.IsOverwritten(line)}, name)
		assert.True(t, diff.IsUnchecked(line), name)
		assert.Equal(t, c.unconfirmed, strings.Join(expr.SortedKeys(found.Unconfirmed), " "), name)
	}
}

func TestATemplateThatLackedATrueValueGoesOnWithoutIt(t *testing.T) {
	const model = `{"RepositoryName": "app", "EncryptionConfiguration": {"EncryptionType": "KMS", "KmsKey": "k"}}`
	const named = `{"RepositoryName": "app"}`
	adoption := specOf(t, "ECRRepository", model).Recall(decoded(t, `{"RepositoryName": {"Ref": "P"}}`), decoded(t, model), stored.Record{})
	for _, later := range []string{named, model} {
		spec := specOf(t, "ECRRepository", later)
		next, edits := spec.Fit(adoption)
		assert.Equal(t, decoded(t, named), Edited(spec.properties, edits...), later)
		assert.Equal(t, adoption, next, later)
	}
	next, edits := specOf(t, "ECRRepository", strings.Replace(model, `"KMS", "KmsKey": "k"`, `"AES256"`, 1)).Fit(adoption)
	assert.Nil(t, next, "a default that the resource does not have is a change")
	assert.Nil(t, edits)
}

func TestEveryReplacingPathOfEveryTypeThatTheCatalogKnowsIsCovered(t *testing.T) {
	for _, entry := range catalog.Kinds() {
		awsType, _ := catalog.ByKind(entry.Kind)
		fixed := fixedPaths(awsType)
		for _, replacing := range awsType.ReplacingPaths() {
			covered := slices.ContainsFunc(fixed, func(path []string) bool { return overlap(path, replacing.Path) })
			property := replacing.Path[0]
			if replacing.Certain && awsType.Properties.FieldNamed(property) != nil && !takesStackTags(awsType, property) {
				assert.True(t, covered, "%s %v", entry.Kind, replacing.Path)
			}
		}
	}
}
