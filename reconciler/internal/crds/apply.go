package crds

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// ErrNewer says that a later release has written a CRD, which is left as it is.
var ErrNewer = errors.New("a newer Cairn has written it")

// Apply creates or upgrades a CRD. It returns the CRD as it then is, also with ErrNewer.
func (c *Client) Apply(
	ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition,
) (live *apiextensionsv1.CustomResourceDefinition, err error) {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultBackoff, raced, func() (err error) {
		if live, err = c.Get(ctx, definition.Name); err != nil {
			return err
		}
		if live == nil {
			live, err = c.definitions.Create(ctx, definition, metav1.CreateOptions{FieldManager: store.FieldManager})
			return err
		}
		switch compare(live.Annotations, definition.Annotations) {
		case same:
			return nil
		case newer:
			return ErrNewer
		default:
			live, err = c.definitions.Update(ctx, upgraded(live, definition), metav1.UpdateOptions{FieldManager: store.FieldManager})
			return err
		}
	})
	if err != nil {
		return live, fmt.Errorf("installing the CRD %s: %w", definition.Name, err)
	}
	return live, nil
}

// age says whether a live CRD is older or newer than this build's.
type age int

const (
	older age = iota
	same
	newer
)

// compare goes by the CRDs' annotations. One with no version is from before there were any.
func compare(live, own map[string]string) age {
	version := func(annotations map[string]string) int {
		number, _ := strconv.Atoi(annotations[crd.AnnotationSchemaVersion])
		return number
	}
	sameSchema := live[crd.AnnotationSchemaHash] == own[crd.AnnotationSchemaHash]
	switch {
	case sameSchema && version(live) >= version(own):
		return same
	case version(live) > version(own):
		return newer
	default:
		return older
	}
}

// upgraded keeps the labels and annotations that others have set.
func upgraded(live, definition *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	live.Spec = definition.Spec
	live.Labels = labels.Merge(definition.Labels, live.Labels)
	live.Annotations = labels.Merge(live.Annotations, definition.Annotations)
	return live
}
