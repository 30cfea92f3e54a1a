package bundle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Offline is a World that knows only which kinds Cairn ships.
type Offline struct{}

// Namespace implements resolve.World.
func (Offline) Namespace(string) (*metav1.ObjectMeta, error) { return nil, resolve.ErrUnknown }

// Account implements resolve.World.
func (Offline) Account(string) (*resolve.Account, error) { return nil, resolve.ErrUnknown }

// Blueprint implements resolve.World.
func (Offline) Blueprint(string) (*resolve.Blueprint, error) { return nil, resolve.ErrUnknown }

// Data implements resolve.World.
func (Offline) Data(reference.Source, string, string) (map[string]string, error) {
	return nil, resolve.ErrUnknown
}

// Kind implements resolve.World.
func (Offline) Kind(kind string) (resolve.Kind, error) {
	_, inCatalog := catalog.Find(kind)
	return resolve.Kind{Installed: inCatalog || kind == v1alpha1.KindStack}, nil
}

// Object implements resolve.World.
func (Offline) Object(resolve.ID) (*v1alpha1.Resource, error) { return nil, resolve.ErrUnknown }

// Objects implements resolve.World.
func (Offline) Objects(string, string) []*v1alpha1.Resource { return nil }

// Dependencies implements resolve.World.
func (Offline) Dependencies(resolve.ID) []resolve.ID { return nil }

// Pending implements resolve.World.
func (Offline) Pending(string, reference.Reference) bool { return false }

// applied is the World around the input, once the input has been applied to it.
type applied struct {
	*Bundle
	previewer *resolve.Previewer
	// listings holds the answers of Objects, by an ID with no name.
	listings map[resolve.ID][]*v1alpha1.Resource
}

func (w *applied) Namespace(name string) (*metav1.ObjectMeta, error) {
	if namespace := w.namespaces[name]; namespace != nil {
		return namespace, nil
	}
	return w.Around.Namespace(name)
}

func (w *applied) Account(name string) (*resolve.Account, error) {
	live, err := w.Around.Account(name)
	spec := w.accounts[name]
	if spec == nil || err != nil && !errors.Is(err, resolve.ErrUnknown) {
		return live, err
	}
	account := &resolve.Account{Name: name, Spec: spec}
	if live != nil {
		account.Deleted = live.Deleted
		if live.Spec == nil || live.Spec.AssumeRoleARN == spec.AssumeRoleARN {
			account.ID, account.Partition = live.ID, live.Partition
		}
	}
	if role, err := arn.Parse(spec.AssumeRoleARN); err == nil {
		account.ID, account.Partition = role.AccountID, role.Partition
	}
	return account, nil
}

func (w *applied) Blueprint(kind string) (*resolve.Blueprint, error) {
	if declared := w.blueprints[kind]; declared != nil && declared.served != nil {
		return declared.served, nil
	}
	return w.Around.Blueprint(kind)
}

func (w *applied) Data(source reference.Source, namespace, name string) (map[string]string, error) {
	if data := w.configMaps[namespace+"/"+name]; data != nil && source == reference.ConfigMap {
		return data, nil
	}
	return w.Around.Data(source, namespace, name)
}

func (w *applied) Kind(kind string) (resolve.Kind, error) {
	if w.groupOf(kind) == v1alpha1.BlueprintGroup {
		return resolve.Kind{Installed: true, FromBlueprint: true}, nil
	}
	return w.Around.Kind(kind)
}

func (w *applied) Object(id resolve.ID) (*v1alpha1.Resource, error) {
	if object := w.byID[id]; object != nil {
		return object.Resource, nil
	}
	return w.Around.Object(id)
}

func (w *applied) Objects(kind, namespace string) []*v1alpha1.Resource {
	where := resolve.ID{Kind: kind, Namespace: namespace}
	if listing, seen := w.listings[where]; seen {
		return listing
	}
	listing := slices.DeleteFunc(slices.Clone(w.Around.Objects(kind, namespace)), func(live *v1alpha1.Resource) bool {
		return w.byID[resolve.IDOf(live)] != nil
	})
	for _, object := range w.Bundle.Objects {
		if object.Kind == kind && object.Namespace == namespace {
			listing = append(listing, object.Resource)
		}
	}
	slices.SortFunc(listing, func(a, b *v1alpha1.Resource) int { return cmp.Compare(a.Name, b.Name) })
	w.listings[where] = listing
	return listing
}

func (w *applied) Dependencies(id resolve.ID) []resolve.ID { return w.previewer.Dependencies(id) }

// Pending is true for every output of the input's objects, since only a plan can tell which of today's will last.
func (w *applied) Pending(namespace string, ref reference.Reference) bool {
	id := resolve.ID{Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
	return ref.Source == reference.Object && w.byID[id] != nil
}
