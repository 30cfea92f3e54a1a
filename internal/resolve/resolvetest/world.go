// Package resolvetest holds a World in memory, for tests.
package resolvetest

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates/reference"
)

// What the default Account leads to, and the cluster's name.
const (
	Cluster   = "test"
	AccountID = "123456789012"
	Region    = "eu-west-1"
)

// World answers from its fields. Every namespace exists, and every kind of the catalog is installed.
type World struct {
	Namespaces map[string]*metav1.ObjectMeta
	Accounts   map[string]*resolve.Account
	Blueprints map[string]*resolve.Blueprint
	// Datas is keyed as in ConfigMap/NAMESPACE/NAME.
	Datas map[string]map[string]string
	// Kinds overrides what is said of a kind.
	Kinds map[string]resolve.Kind
	All   map[resolve.ID]*v1alpha1.Resource
}

// New returns a World that holds only a usable Account named default.
func New() *World {
	account := &resolve.Account{Name: v1alpha1.DefaultAccount, Spec: &v1alpha1.AccountSpec{Region: Region}, ID: AccountID, Partition: "aws"}
	return &World{
		Namespaces: map[string]*metav1.ObjectMeta{},
		Accounts:   map[string]*resolve.Account{account.Name: account},
		Blueprints: map[string]*resolve.Blueprint{},
		Datas:      map[string]map[string]string{},
		Kinds:      map[string]resolve.Kind{},
		All:        map[resolve.ID]*v1alpha1.Resource{},
	}
}

// Put adds or replaces an object, and returns it.
func (w *World) Put(object *v1alpha1.Resource) *v1alpha1.Resource {
	w.All[resolve.IDOf(object)] = object
	return object
}

// Namespace implements resolve.World.
func (w *World) Namespace(name string) (*metav1.ObjectMeta, error) {
	if namespace := w.Namespaces[name]; namespace != nil {
		return namespace, nil
	}
	return &metav1.ObjectMeta{Name: name}, nil
}

// Account implements resolve.World.
func (w *World) Account(name string) (*resolve.Account, error) { return w.Accounts[name], nil }

// Blueprint implements resolve.World.
func (w *World) Blueprint(kind string) (*resolve.Blueprint, error) { return w.Blueprints[kind], nil }

// Data implements resolve.World.
func (w *World) Data(source reference.Source, namespace, name string) (map[string]string, error) {
	return w.Datas[string(source)+"/"+namespace+"/"+name], nil
}

// Kind implements resolve.World.
func (w *World) Kind(name string) (resolve.Kind, error) {
	if kind, overridden := w.Kinds[name]; overridden {
		return kind, nil
	}
	_, inCatalog := catalog.Find(name)
	fromBlueprint := w.Blueprints[name] != nil
	return resolve.Kind{Installed: inCatalog || fromBlueprint || name == v1alpha1.KindStack, FromBlueprint: fromBlueprint}, nil
}

// Object implements resolve.World.
func (w *World) Object(id resolve.ID) (*v1alpha1.Resource, error) { return w.All[id], nil }

// Objects implements resolve.World.
func (w *World) Objects(kind, namespace string) []*v1alpha1.Resource {
	var found []*v1alpha1.Resource
	for _, id := range slices.SortedFunc(maps.Keys(w.All), resolve.CompareIDs) {
		if id.Kind == kind && id.Namespace == namespace {
			found = append(found, w.All[id])
		}
	}
	return found
}

// Dependencies implements resolve.World.
func (w *World) Dependencies(id resolve.ID) []resolve.ID {
	if w.All[id] == nil {
		return nil
	}
	dependencies, _ := resolve.Dependencies(w, w.All[id], Cluster) // This World never fails.
	return dependencies
}

// Pending implements resolve.World.
func (w *World) Pending(string, reference.Reference) bool { return false }
