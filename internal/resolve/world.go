package resolve

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/reference"
)

// World is everything beside an object that its deployment depends on. It is read-only, and so is all that it returns.
//
// A method returns nil for what does not exist. It returns ErrUnknown or ErrLoading where it cannot tell.
type World interface {
	Namespace(name string) (*metav1.ObjectMeta, error)
	Account(name string) (*Account, error)
	// Blueprint finds the Blueprint that serves a kind.
	Blueprint(kind string) (*Blueprint, error)
	// Data reads a ConfigMap or a Secret. One that exists is never nil.
	Data(source reference.Source, namespace, name string) (map[string]string, error)

	// Kind says where a kind's objects come from.
	Kind(kind string) (Kind, error)
	Object(id ID) (*v1alpha1.Resource, error)
	// Objects lists, in order of name, the known objects of a kind in a namespace. They show who claims a policy.
	// Callers rely only on the fields that ListingDiffers compares.
	Objects(kind, namespace string) []*v1alpha1.Resource
	// Dependencies lists the objects that another object waits for, as far as they are known.
	Dependencies(id ID) []ID

	// Pending reports whether a value will be made anew before an object in the namespace can use it, so that today's
	// says nothing. Only a World that looks ahead, as a plan's does, has such values.
	Pending(namespace string, ref reference.Reference) bool
}

var (
	// ErrUnknown says that a World will never be able to tell: it is offline, or may not look. Resolve goes on without
	// the answer.
	ErrUnknown = errors.New("not known")
	// ErrLoading says that a World will be able to tell shortly. Resolve stops and returns it.
	ErrLoading = errors.New("still loading")
)

// Account is an Account as its objects see it.
type Account struct {
	Name       string
	Generation int64
	// Spec is nil if the World knows only where the Account leads. Its guards then do not apply.
	Spec *v1alpha1.AccountSpec
	// Region stands in for that of a nil Spec.
	Region string
	// ID and Partition are of the AWS account that its credentials reach. They are empty until that is known.
	ID, Partition string
	// Problem says why the Account cannot be used, if it cannot.
	Problem string
	// Unchecked is true while the credentials of this generation have yet to be tried.
	Unchecked bool
	Deleted   bool
}

// Kind is what a World knows of one kind.
type Kind struct {
	Installed bool
	// FromBlueprint is true for a Blueprint's kind. A Blueprint keeps its name if the catalog later gains the same.
	FromBlueprint bool
	// Loading is true until the objects of an installed kind have been listed for the first time.
	Loading bool
	// Unreadable says why the objects of an installed kind cannot be listed, if they cannot.
	Unreadable string
}
