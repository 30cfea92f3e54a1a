package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
)

func readItems(page io.Reader) (items []string, meta metav1.ListMeta, err error) {
	meta, err = ReadList(page, func(item []byte) error {
		items = append(items, string(item))
		return nil
	})
	return items, meta, err
}

func TestAListIsCutIntoItsItemsAtAnyDepth(t *testing.T) {
	want := []string{`{"a":"]},\"\\"}`, `{"b":` + nested(20_000) + `}`, `{}`}
	page := `{"apiVersion":"v1", "items" : [ ` + strings.Join(want, " ,\n") + ` ],"kind":"List","metadata":{"continue":"more"}}`
	items, meta, err := readItems(iotest.OneByteReader(strings.NewReader(page)))
	require.NoError(t, err)
	assert.Equal(t, want, items)
	assert.Equal(t, "more", meta.Continue)

	for _, empty := range []string{`{}`, `{"items":[]}`, `{"items":null}`} {
		items, _, err := readItems(strings.NewReader(empty))
		require.NoError(t, err)
		assert.Empty(t, items)
	}
}

// Half of a list would make the other half's objects look deleted.
func TestAListThatIsCutShortIsAnError(t *testing.T) {
	const page = `{"metadata":{"resourceVersion":"1"},"items":[{"a":"}"},{}]}`
	for length := range len(page) {
		_, _, err := readItems(strings.NewReader(page[:length]))
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF, page[:length])
	}
	_, _, err := readItems(strings.NewReader("<html>"))
	assert.ErrorContains(t, err, "not a list")
}

func events(text []byte) *EventDecoder {
	return NewEventDecoder(io.NopCloser(bytes.NewReader(text)), As[v1alpha1.Resource])
}

func event(eventType, object string) string {
	return `{"type":"` + eventType + `","object":` + object + "}\n"
}

func TestAWatchEventIsReadWholeOrNotAtAll(t *testing.T) {
	decoder := events([]byte(event("ADDED", queue("", `"overrides":`+nested(40_000), "")) + event("ERROR", `{"code":410}`) +
		event("MODIFIED", "7") + event("OTHER", queue("", "", "")) + `{"type":"ADDED","obj`))
	eventType, object, err := decoder.Decode()
	require.NoError(t, err)
	assert.Equal(t, watch.Added, eventType)
	assert.NotNil(t, Refusal(object.(*v1alpha1.Resource)))

	_, object, err = decoder.Decode()
	require.NoError(t, err)
	assert.Equal(t, &metav1.Status{Code: 410}, object)
	for _, want := range []string{"no metadata", "no known type", "unexpected EOF", "EOF"} {
		_, _, err = decoder.Decode()
		assert.ErrorContains(t, err, want)
	}
}

// FuzzEventDecoder checks that any bytes are safe to read, and that no spec or status fails a watch or a list. Whatever
// is read must be small enough to hold, and have a status that can be written back and then reads as it is.
func FuzzEventDecoder(f *testing.F) {
	for _, seed := range [][2]string{
		{`{"properties":{"a":"\"}"},"deletionPolicy":"Retain"}`, `{` + stack + `}`},
		{`{"overrides":` + nested(limits.Depth) + `,"suspend":1}`, `{"stack":{"references":[1,{"name":"a"}],"id":2},"outputs":{"a":[]}}`},
		{`[]`, `{"conditions":[{"lastTransitionTime":"2030-01-01t00:00:00z"},{"observedGeneration":1e30}],"drift":{"checkedAt":null}}`},
		{`null`, `{"operation":{"startedAt":"0000-01-01T00:00:00+01:00","leaves":[{}]},"failure":{"attempts":-1}}`},
		{event("BOOKMARK", `{"metadata":{"resourceVersion":"1"}}`) + event("ERROR", `{"status":"Failure"}`), `{"items":[{},"\\"]}`},
	} {
		f.Add([]byte(seed[0]), []byte(seed[1]))
	}
	f.Fuzz(func(t *testing.T, spec, status []byte) {
		for decoder, err := events(spec), error(nil); err == nil; {
			_, _, err = decoder.Decode()
		}
		_, _, _ = readItems(bytes.NewReader(status))

		// An API server sends valid JSON on one line.
		text, err := json.Marshal(map[string]json.RawMessage{
			"metadata": []byte(`{"name":"a","creationTimestamp":"` + created + `"}`), "spec": spec, "status": status,
		})
		if err != nil {
			return
		}
		items, _, err := readItems(strings.NewReader(`{"items":[` + string(text) + `]}`))
		require.NoError(t, err)
		require.Equal(t, []string{string(text)}, items)
		_, read, err := events([]byte(event("ADDED", string(text)))).Decode()
		require.NoError(t, err)
		object := read.(*v1alpha1.Resource)
		require.Equal(t, "a", object.Name)
		require.Less(t, limits.Measure([]byte(encoded(t, object.Spec))).Depth, limits.Depth)

		again := decoded(t, encoded(t, object))
		require.Nil(t, Damage(again))
		require.Equal(t, encoded(t, object.Status), encoded(t, again.Status))
	})
}
