package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// skipped hides a field of an embedded struct from the decoder.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// wireObject decodes an object without what the reconciler never reads. Writes leave those fields as the API server has them.
type wireObject struct {
	v1alpha1.Resource
	Metadata struct {
		metav1.ObjectMeta
		ManagedFields   skipped `json:"managedFields"`
		Labels          skipped `json:"labels"`
		OwnerReferences skipped `json:"ownerReferences"`
	} `json:"metadata"`
}

func (w *wireObject) slim() *v1alpha1.Resource {
	object := w.Resource
	object.ObjectMeta = w.Metadata.ObjectMeta
	delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
	if len(object.Annotations) == 0 {
		object.Annotations = nil
	}
	return &object
}

type wireList struct {
	Metadata metav1.ListMeta `json:"metadata"`
	Items    []wireObject    `json:"items"`
}

// slim allocates each object by itself, so that none keeps its whole page in memory.
func (w *wireList) slim() runtime.Object {
	list := &metainternal.List{ListMeta: w.Metadata, Items: make([]runtime.Object, len(w.Items))}
	for i := range w.Items {
		list.Items[i] = w.Items[i].slim()
	}
	return list
}

// eventDecoder reads a watch, in which the API server ends each event with a newline.
type eventDecoder struct {
	stream io.Closer
	lines  *bufio.Reader
}

func newEventDecoder(stream io.ReadCloser) *eventDecoder {
	return &eventDecoder{stream, bufio.NewReader(stream)}
}

func (d *eventDecoder) Close() { _ = d.stream.Close() }

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	line, err := d.lines.ReadBytes('\n')
	if errors.Is(err, io.EOF) && len(line) > 0 {
		return "", nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return "", nil, err
	}
	var event struct {
		Type   watch.EventType
		Object wireObject
	}
	// A Status does not fit wireObject, but the decoder goes on past a mismatch and so still finds the type.
	err = json.Unmarshal(line, &event)
	if event.Type == watch.Error {
		failure := struct{ Object *metav1.Status }{&metav1.Status{}}
		err = json.Unmarshal(line, &failure)
		return event.Type, failure.Object, err
	}
	if err != nil {
		return "", nil, fmt.Errorf("reading a watch event: %w", err)
	}
	return event.Type, event.Object.slim(), nil
}

// StripBookkeeping drops the metadata that can be larger than the object itself.
func StripBookkeeping(object metav1.Object) {
	object.SetManagedFields(nil)
	delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}
