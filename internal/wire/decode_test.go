package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
)

const (
	created = "2030-01-02T03:04:05Z"
	stack   = `"stack":{"id":"arn","name":"n","defaultDeletionPolicy":"Snapshot","references":[{"kind":"KMSKey","name":"key"}]}`
)

var wholeStack = &v1alpha1.StackStatus{
	ID: "arn", Name: "n", DefaultDeletionPolicy: v1alpha1.DeletionSnapshot,
	References: []v1alpha1.ObjectReference{{Kind: "KMSKey", Name: "key"}},
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
func long(length int) string  { return `"` + strings.Repeat("x", length) + `"` }

// queue takes the members of each part.
func queue(metadata, spec, status string) string {
	if metadata != "" {
		metadata += ","
	}
	return fmt.Sprintf(`{"kind":"SQSQueue","metadata":{%s"name":"a","creationTimestamp":%q},"spec":{%s},"status":{%s}}`,
		metadata, created, spec, status)
}

func decoded(t *testing.T, text string) *v1alpha1.Resource {
	t.Helper()
	object := &v1alpha1.Resource{}
	require.NoError(t, Decode([]byte(text), object))
	return object
}

func encoded(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestAnOrdinaryObjectReadsAsWithTheStandardDecoder(t *testing.T) {
	text := []byte(queue(`"labels":{"a":"b"}`, `"properties":{"a":["}"]},"suspend":true`,
		stack+`,"conditions":[{"type":"Ready","lastTransitionTime":"2031-01-01T00:00:00+02:00"}]`))
	var want, got v1alpha1.Resource
	require.NoError(t, json.Unmarshal([]byte(string(text)), &want))
	require.NoError(t, Decode(text, &got))
	clear(text)
	assert.Equal(t, want, got)
}

func TestARefusedSpecKeepsWhatItsDeletionNeeds(t *testing.T) {
	const short = `"deletionPolicy":"Delete","account":"prod","sharedWith":["bank"],`
	for _, c := range []struct{ spec, field, why string }{
		{`"overrides":{"X":` + nested(20_000) + `}`, "spec.overrides", "levels of nesting"},
		{`"overrides":{"X":` + nested(limits.Depth) + `}`, "spec.overrides", "levels of nesting"},
		{`"properties":{"X":` + long(limits.SpecBytes) + `}`, "spec.properties", "bytes"},
		{`"tags":{"a":` + long(limits.SpecBytes) + `}`, "spec.tags", "bytes"},
		{`"suspend":"yes","template":` + long(100_000), "spec.suspend", "wrong type"},
	} {
		object := decoded(t, queue("", short+c.spec, stack))
		require.NotNil(t, Refusal(object), c.field)
		assert.Equal(t, c.field, Refusal(object).Field)
		assert.Contains(t, Refusal(object).Message, c.why)
		assert.Equal(t, v1alpha1.ResourceSpec{DeletionPolicy: "Delete", Account: "prod", SharedWith: []string{"bank"}}, object.Spec)
		assert.Equal(t, wholeStack, object.Status.Stack)
		assert.Nil(t, Damage(object))
	}
}

// Without it, a deletion would not wait for other namespaces' stacks.
func TestARefusedSpecKeepsSharedWithAheadOfShorterFields(t *testing.T) {
	const third = limits.KeptBytes / 3
	object := decoded(t, queue("", `"suspend":1,"account":`+long(third)+`,"region":`+long(third)+`,"sharedWith":[`+long(third+9)+`]`, ""))
	assert.Len(t, object.Spec.SharedWith, 1)
}

func TestADeletionPolicyThatCannotBeReadRetains(t *testing.T) {
	assert.Equal(t, v1alpha1.DeletionRetain, decoded(t, queue("", `"deletionPolicy":["Retain"]`, stack)).Spec.DeletionPolicy)
	assert.Empty(t, decoded(t, queue("", `"tags":1`, stack)).Spec.DeletionPolicy)
}

func TestNoOtherPartOfAStatusTakesTheStackWithIt(t *testing.T) {
	for _, c := range []struct{ status, field string }{
		{`"conditions":[{"type":"Ready","lastTransitionTime":"2030-01-01t00:00:00z"}]`, "status.conditions"},
		{`"conditions":"none"`, "status.conditions"},
		{`"failure":{"attempts":4294967296}`, "status.failure"},
		{`"observedGeneration":1e30`, "status.observedGeneration"},
		{`"plan":{"id":"p","changes":7}`, "status.plan"},
		{`"outputs":{"a":` + long(limits.StatusBytes) + `}`, "status.outputs"},
		{`"\u001b":` + nested(20_000), "status.*"},
	} {
		object := decoded(t, queue("", `"suspend":true`, c.status+","+stack))
		require.NotNil(t, Damage(object), c.field)
		assert.Equal(t, c.field, Damage(object).Field)
		assert.JSONEq(t, encoded(t, v1alpha1.ResourceStatus{Stack: wholeStack}), encoded(t, object.Status))
		assert.Nil(t, Refusal(object))
	}
}

func TestWhatCanBeReadOfAStackAndAnOperationIsKept(t *testing.T) {
	object := decoded(t, queue("", "", `"stack":{"id":"arn","status":`+long(limits.StatusBytes)+`,"references":[7,{"name":"key"}]},`+
		`"operation":{"type":"Delete","startedAt":"2030-01-01T00:00:00+99:99"}`))
	assert.Equal(t, &v1alpha1.StackStatus{ID: "arn", References: []v1alpha1.ObjectReference{{Name: "key"}}}, object.Status.Stack)
	assert.Equal(t, &v1alpha1.Operation{Type: v1alpha1.OperationDelete, StartedAt: object.CreationTimestamp}, object.Status.Operation)
}

func TestEveryTimeInAStatusCanBeWrittenBack(t *testing.T) {
	for _, moment := range []string{"0001-01-01T00:00:00Z", "0000-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00"} {
		object := decoded(t, queue("", "", fmt.Sprintf(`"conditions":[{"lastTransitionTime":%[1]q}],"drift":{"checkedAt":%[1]q}`, moment)))
		assert.Equal(t, 2, strings.Count(encoded(t, object.Status), created), moment)
	}
}

func TestManagedFieldsAreNeverDecoded(t *testing.T) {
	metadata := `"managedFields":[{"fieldsV1":` + nested(20_000) + `}]`
	assert.Nil(t, Refusal(decoded(t, queue(metadata, "", ""))))
	var configMap corev1.ConfigMap
	require.NoError(t, Decode([]byte(`{"metadata":{"name":"a",`+metadata+`},"data":{"k":"v"}}`), &configMap))
	assert.Equal(t, map[string]string{"k": "v"}, configMap.Data)
}

func TestABlueprintKeepsItsKindAndItsLongRevisions(t *testing.T) {
	var blueprint v1alpha1.Blueprint
	text := `{"kind":"Blueprint","metadata":{},"spec":{"kind":"Lane","maxConcurrentUpdates":4294967296},` +
		`"status":{"revisions":[{"id":"bad","template":"%"},{"id":"good","template":` + long(1<<20) + `}]}}`
	require.NoError(t, Decode([]byte(text), &blueprint))
	assert.Equal(t, "spec.maxConcurrentUpdates", Refusal(&blueprint).Field)
	assert.Equal(t, "Lane", blueprint.Spec.Kind)
	require.Len(t, blueprint.Status.Revisions, 1)
	assert.Equal(t, "good", blueprint.Status.Revisions[0].ID)
}

func TestOnlyALargeObjectThatWasRefusedBeforeItHadAStackIsAbridged(t *testing.T) {
	const stalled = `"conditions":[{"type":"Stalled","reason":"NotAllowed"}]`
	large := `"account":"prod","template":` + long(limits.SmallSpecBytes)
	for name, text := range map[string]string{
		"small":        queue("", `"template":"t"`, stalled),
		"with a stack": queue("", large, stalled+","+stack),
		"edited since": queue(`"generation":2`, large, stalled),
		"waiting":      queue("", large, `"conditions":[{"type":"Stalled","reason":"QuotaExceeded"}]`),
	} {
		object := decoded(t, text)
		assert.Same(t, object, Abridge(object), name)
	}
	whole := decoded(t, queue("", large, stalled))
	short := Abridge(whole)
	assert.Equal(t, v1alpha1.ResourceSpec{Account: "prod"}, short.Spec)
	assert.True(t, IsAbridged(short))
	assert.NotNil(t, Refusal(short))
	assert.Equal(t, decoded(t, queue("", large, stalled)), whole)
}

func TestLongMetadataIsRefusedAndNotHeld(t *testing.T) {
	const retained = `"annotations":{"cairn.dev/retained-for":"shop/SQSQueue/b"`
	for _, metadata := range []string{
		retained + `},"finalizers":["cairn.dev/finalizer"` + strings.Repeat(`,"a/b"`, 10_000) + `]`,
		retained + `,"cairn.dev/approve":` + long(limits.MetadataBytes) + `},"finalizers":["cairn.dev/finalizer"]`,
	} {
		whole := decoded(t, queue(metadata, "", stack))
		assert.Equal(t, "metadata", Refusal(whole).Field)
		short := Abridge(whole)
		assert.True(t, IsAbridged(short))
		assert.Equal(t, []string{v1alpha1.Finalizer}, short.Finalizers)
		assert.Equal(t, map[string]string{v1alpha1.AnnotationRetainedFor: "shop/SQSQueue/b"}, Unmarked(short.Annotations))
	}
	assert.Nil(t, Refusal(decoded(t, queue(`"annotations":{"other":`+long(200_000)+`}`, "", ""))))
}

func TestASpecIsReadWithTheNamesThatKustomizeGave(t *testing.T) {
	const uses = `"deletionPolicy":"Retain","properties":{"a":"$(Secret/db/k)"},`
	object := decoded(t, queue("", uses+`"kustomize":{"prefix":"dev-"}`, ""))
	require.Nil(t, Refusal(object))
	assert.JSONEq(t, `{"a":"$(Secret/dev-db/k)"}`, string(object.Spec.Properties.Raw))

	object = decoded(t, queue("", uses+`"kustomize":{"prefix":"dev-","secrets":["db","dev-db"]}`, ""))
	require.NotNil(t, Refusal(object))
	assert.Equal(t, "spec.kustomize.secrets", Refusal(object).Field)
	assert.Equal(t, v1alpha1.DeletionRetain, object.Spec.DeletionPolicy)
}
