package stored_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// The expected values in this file come from the first release. A failure means that the code is wrong, never the value.

func TestNames(t *testing.T) {
	long := strings.Repeat("a", 250)
	assert.Equal(t, "cairn-prod-shop-orders-v2-sqsqueue-54ae6bbfca98", stored.StackName("prod", "shop", "SQSQueue", "orders.v2"))
	assert.Equal(t, "cairn-prod-shop-"+long[:99]+"-ba2cb82d29bc", stored.StackName("prod", "shop", "SQSQueue", long))
	assert.Equal(t, "orders-sqsqueue", stored.TargetName("orders", "SQSQueue", 63))
	assert.Equal(t, long[:54]+"-e181598a", stored.TargetName(long, "SQSQueue", 63))
	assert.Equal(t, "SQSQueueOrdersArnPlannedfd6235b9", stored.LogicalName("$(SQSQueue/orders/arn) planned"))
	assert.Equal(t, "A"+long[:59]+"f84414a1", stored.LogicalName("é "+long))
	assert.Equal(t, "AllowSNSTopicNewsa0aad06c", stored.SenderName("SNSTopic", "", "news", "", ""))
	assert.Equal(t, "ClientSecretCarrier", stored.CarrierName("clientSecret"))
	assert.Equal(t, "DbClusterIdentifier", stored.OutputName("dbClusterIdentifier"))
	assert.Equal(t, "dbClusterIdentifier", stored.OutputKey("DbClusterIdentifier"))
	assert.Equal(t, []string{"Main", "Placeholder", "Policy", "PodIdentity"},
		[]string{stored.MainResource, stored.PlaceholderResource, stored.PolicyResource, stored.PodIdentityResource})
	assert.Equal(t, "Cairn.DeletionPolicyOf", stored.MetadataKey+"."+stored.MetadataGoverned)
}

func TestOwnerTags(t *testing.T) {
	object := &v1alpha1.Resource{}
	object.Kind, object.Namespace, object.Name = "SQSQueue", "shop", "orders"
	tags := stored.OwnerTags("prod", object)
	assert.Equal(t, map[string]string{
		"cairn.dev/cluster": "prod", "cairn.dev/namespace": "shop", "cairn.dev/kind": "SQSQueue", "cairn.dev/name": "orders",
	}, tags)
	for key := range tags {
		assert.True(t, stored.IsOwnerTag(key), key)
	}
	assert.False(t, stored.IsOwnerTag("cairn.dev/other"))
}

func TestDigests(t *testing.T) {
	assert.Equal(t, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", stored.Digest())
	assert.Equal(t, "5310a58788781ab25d5ad7c3f85035824b4eb7bdfa394e0ac2186271472b5492", stored.Digest("a", "bc"))
	assert.Equal(t, "430fb1b4ac43316e", stored.ShortDigest("ab", "c"))
	assert.Equal(t, "8d94a912f99b9b53e7dc23b9a5db921f", stored.Seal("cairn-prod-shop-db", "hunter2"))

	template := stored.TemplateDigest(`{"resources":{}}`, v1alpha1.DeletionRetain)
	assert.Equal(t, "204251b4270cc8e54ce82548ce84c97edf0c264698786591e41491a29d98f992", template)
	assert.Equal(t, "f6e2c381fb76eef8fb7ceb91daf549b5",
		stored.Fingerprint(template, map[string]string{"B": "2", "A": "1"}, map[string]string{"team": "shop"}))
	assert.Equal(t, "e8091fd5bfcfa1634bd8e336cb762a86", stored.FingerprintWithPolicy("abc", v1alpha1.DeletionDelete))
	assert.Equal(t, "50690c8335f80a1d1c12cd33e133ffd4", stored.ReplaceFingerprint("{}"))
	assert.Equal(t, "89a6a030", stored.AccountDigest("[null]"))
	assert.Equal(t, "b8639493", stored.OutputsDigest([]string{"arn", "id"}))
}

func TestRecord(t *testing.T) {
	parameters := map[string]string{
		"CairnFingerprint":        "f",
		"CairnReplaceFingerprint": "r",
		"CairnRecord":             "account=a1&default=Snapshot&deletion=Retain&outputs=o1&p8641218=sealed&uses=shop:KMSKey:main",
	}
	marks := stored.Marks{}
	marks.Set("Password", "sealed")
	record := stored.WithMarks(stored.Record{
		Fingerprint: "f", ReplaceFingerprint: "r", DeletionPolicy: "Retain", DefaultPolicy: "Snapshot", Account: "a1", Outputs: "o1",
		Uses: []v1alpha1.ObjectReference{{Namespace: "shop", Kind: "KMSKey", Name: "main"}},
	}, marks)
	assert.Equal(t, parameters, stored.WriteRecord(record))
	assert.Equal(t, record, stored.ReadRecord(parameters))
	assert.Equal(t, "sealed", stored.MarksOf(stored.ReadRecord(parameters)).Of("Password"))

	parameters["CairnRecord"] += "&later=1&%zz"
	assert.Equal(t, record, stored.ReadRecord(parameters), "unknown and damaged keys are passed over")
}

func TestRecordKeepsTheUsesThatFit(t *testing.T) {
	var record stored.Record
	for i := range 500 {
		record.Uses = append(record.Uses, v1alpha1.ObjectReference{Namespace: "shop", Kind: "KMSKey", Name: fmt.Sprintf("key-%03d", i)})
	}
	parameters := stored.WriteRecord(record)
	assert.LessOrEqual(t, len(parameters["CairnRecord"]), 4096)
	assert.Equal(t, record.Uses[:162], stored.ReadRecord(parameters).Uses)
}

func TestAdoptionStages(t *testing.T) {
	for fingerprint, want := range map[string][3]bool{
		"placeholder": {true, false, true}, "imported": {false, true, true}, "f6e2c381": {}, "": {},
	} {
		r := stored.ReadRecord(map[string]string{"CairnFingerprint": fingerprint})
		assert.Equal(t, want, [3]bool{r.Placeholder(), r.Imported(), r.Adopting()}, fingerprint)
	}
}

func TestReleasedRevisionOpens(t *testing.T) {
	packed, err := base64.StdEncoding.DecodeString("H4sIAAAAAAAA/wpKLc4vLUpOLbZSqK7lAgQAAP//t1bQOQ4AAAA=")
	require.NoError(t, err)
	revision := v1alpha1.BlueprintRevision{ID: "b10cc8a90e", Template: packed, SecretOutputs: []string{"Login"}}
	spec, err := stored.UnpackRevision("Widget", revision)
	require.NoError(t, err)
	assert.Equal(t, v1alpha1.BlueprintSpec{Kind: "Widget", Template: "Resources: {}\n", SecretOutputs: []string{"Login"}}, spec)
	assert.Equal(t, revision.ID, stored.RevisionID(spec))

	for _, length := range []int{0, 12, len(packed) - 1} {
		revision.Template = packed[:length]
		_, err = stored.UnpackRevision("Widget", revision)
		assert.ErrorContains(t, err, "reading revision b10cc8a90e", "cut to %d bytes", length)
	}
}

func TestRevisionIsWholeOrRefused(t *testing.T) {
	spec := v1alpha1.BlueprintSpec{Kind: "Widget", Template: strings.Repeat("#", 1<<20)}
	unpacked, err := stored.UnpackRevision("Widget", stored.PackRevision(spec, "longest"))
	require.NoError(t, err)
	assert.Len(t, unpacked.Template, 1<<20, "the longest that the first release accepted")

	spec.Template = strings.Repeat("#", stored.MaxRevisionBytes+1)
	_, err = stored.UnpackRevision("Widget", stored.PackRevision(spec, "longer"))
	assert.ErrorContains(t, err, "longer than the limit")
}

func TestARevisionCarriesItsSettings(t *testing.T) {
	with := func(values string) v1alpha1.BlueprintSpec {
		return v1alpha1.BlueprintSpec{
			Kind: "Widget", Template: "Resources: {}\n", SecretOutputs: []string{"Login"}, Values: &apiextensionsv1.JSON{Raw: []byte(values)},
		}
	}
	assert.Equal(t, "b10cc8a90e", stored.RevisionID(with(`{}`)), "as with no values")
	spec := with(`{"A":["x\ny"],"B":2}`)
	assert.Equal(t, stored.RevisionID(spec), stored.RevisionID(with(`{"B": 2.0, "A": ["x\ny"]}`)))
	assert.NotEqual(t, stored.RevisionID(spec), stored.RevisionID(with(`{"A":["x\ny"],"B":3}`)))

	before := stored.RevisionID(spec)
	spec.Outputs.Secret = &v1alpha1.Target{}
	assert.NotEqual(t, before, stored.RevisionID(spec))
	unpacked, err := stored.UnpackRevision("Widget", stored.PackRevision(spec, "id"))
	require.NoError(t, err)
	assert.Equal(t, spec, unpacked)

	_, err = stored.UnpackRevision("Widget", stored.PackRevision(with(`{"A":"`+strings.Repeat("x", stored.MaxSettingsBytes)+`"}`), "id"))
	assert.ErrorContains(t, err, "settings are longer than the limit")
}

// A field of the API that is renamed or moved would give every Blueprint with settings a new revision.
func TestARevisionsSettingsKeepTheirText(t *testing.T) {
	const text = `{"values":{"A":["x"],"B":2},"outputs":{"extra":["e"],` +
		`"configMap":{"name":"c","data":{"K":"v"},"labels":{"l":"v"},"annotations":{"a":"v"},"disabled":true},` +
		`"secret":{"name":"s"},"service":{"name":"h"}},` +
		`"access":{"read":[{"resource":"R","access":"write","dbUser":"u"}],"write":[{"resource":"W"}]},"serviceAccount":"pods"}`
	spec := v1alpha1.BlueprintSpec{Template: "Resources: {}\n"}
	require.NoError(t, json.Unmarshal([]byte(text), &spec))
	assert.Equal(t, stored.Digest(spec.Template, text)[:10], stored.RevisionID(spec))
}

func TestASupplementIsStoredOnlyWhereItFits(t *testing.T) {
	record := stored.Record{ReplaceSupplement: stored.ReplaceSupplement("{}")}
	assert.Equal(t, "50690c8335f80a1d", stored.ReadRecord(stored.WriteRecord(record)).ReplaceSupplement)
	record.Account = strings.Repeat("a", stored.MaxParameterValue-len("account=&default=&deletion=&outputs="))
	assert.Len(t, stored.WriteRecord(record)[stored.ParameterRecord], stored.MaxParameterValue)
}
