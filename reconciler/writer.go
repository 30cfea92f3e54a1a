package reconciler

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/internal/stored"
)

// identify returns what this cluster's writes are recorded under, or "" if the operator may not find that out.
func (o *operator) identify(ctx context.Context) (string, error) {
	system, err := o.world.Core.Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		o.options.Log.Error(err, "Cannot identify this cluster, so another with its name would not be noticed")
		return "", nil
	case err != nil:
		return "", fmt.Errorf("identifying the cluster: %w", err)
	default:
		return stored.WriterID(string(system.UID)), nil
	}
}
