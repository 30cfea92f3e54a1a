package resolve

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Selects reports whether a namespace may use an Account.
func Selects(account *v1alpha1.AccountSpec, namespace *metav1.ObjectMeta) bool {
	return checkNamespace(&Account{Spec: account}, namespace) == nil
}
