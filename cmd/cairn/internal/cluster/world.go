package cluster

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Surroundings is the cluster as a World with no objects. It reads Accounts, Namespaces, Blueprints and ConfigMaps on
// demand, each once. What it cannot read is not known, and Err says if that was for more than a lack of rights. It
// never reads a Secret.
type Surroundings struct {
	bundle.Offline
	ctx    context.Context
	client *Client

	accounts   map[string]reading[v1alpha1.Account]
	namespaces map[string]reading[metav1.PartialObjectMetadata]
	configMaps map[string]reading[corev1.ConfigMap]
	blueprints *reading[map[string]*resolve.Blueprint]
	listed     map[string][]*corev1.ConfigMap
	guards     published
	denied     map[string]bool
	err        error
}

// reading is the result of one read. Both fields are nil for what does not exist.
type reading[T any] struct {
	value *T
	err   error
}

// Surroundings returns a reader that lasts for one command.
func (c *Client) Surroundings(ctx context.Context) *Surroundings {
	return &Surroundings{
		ctx:        ctx,
		client:     c,
		accounts:   map[string]reading[v1alpha1.Account]{},
		namespaces: map[string]reading[metav1.PartialObjectMetadata]{},
		configMaps: map[string]reading[corev1.ConfigMap]{},
		listed:     map[string][]*corev1.ConfigMap{},
		denied:     map[string]bool{},
	}
}

// Err returns the first failure that was not for lack of rights.
func (s *Surroundings) Err() error { return s.err }

// Denied reports whether the user was refused a read of this kind.
func (s *Surroundings) Denied(kind string) bool { return s.denied[kind] }

// note keeps a failure to read, and returns what a World says of it.
func (s *Surroundings) note(kind string, err error) error {
	switch {
	case err == nil, apierrors.IsNotFound(err):
		return nil
	case apierrors.IsForbidden(err):
		s.denied[kind] = true
	case s.err == nil:
		s.err = fmt.Errorf("reading a %s: %w", kind, err)
	}
	return resolve.ErrUnknown
}

func cached[T any](s *Surroundings, cache map[string]reading[T], kind, key string, read func() (*T, error)) (*T, error) {
	if _, seen := cache[key]; !seen {
		value, err := read()
		cache[key] = reading[T]{value, s.note(kind, err)}
	}
	return cache[key].value, cache[key].err
}

// Accounts lists the Accounts by name.
func (s *Surroundings) Accounts() []*v1alpha1.Account {
	all, _, err := list[v1alpha1.Account](s.ctx, s.client.at(accounts, ""))
	_ = s.note(v1alpha1.KindAccount, err) // The caller asks Err and Denied.
	for _, account := range all {
		s.accounts[account.Name] = reading[v1alpha1.Account]{value: account}
	}
	return all
}

// Account implements resolve.World. What the operator found when it tried the credentials is in the Account's status.
func (s *Surroundings) Account(name string) (*resolve.Account, error) {
	live, err := cached(s, s.accounts, v1alpha1.KindAccount, name, func() (*v1alpha1.Account, error) {
		return get[v1alpha1.Account](s.ctx, s.client.at(accounts, ""), name)
	})
	if live == nil {
		if shared := s.guards.account(name); err != nil && shared != nil {
			return shared, nil
		}
		return nil, err
	}
	account := &resolve.Account{
		Name: name, Generation: live.Generation, Spec: &live.Spec,
		ID: live.Status.AccountID, Partition: live.Status.Partition, Deleted: live.DeletionTimestamp != nil,
	}
	if ready := resolve.ReadyCondition(live.Status.Conditions); ready.Status == metav1.ConditionFalse && !account.Deleted {
		account.Problem = ready.Message
	}
	return account, nil
}

// Namespace implements resolve.World.
func (s *Surroundings) Namespace(name string) (*metav1.ObjectMeta, error) {
	namespace, err := cached(s, s.namespaces, "Namespace", name, func() (*metav1.PartialObjectMetadata, error) {
		return get[metav1.PartialObjectMetadata](s.ctx, s.client.at(namespaces, ""), name)
	})
	if namespace == nil {
		if shared := s.guards.namespace(name); err != nil && shared != nil {
			return shared, nil
		}
		return nil, err
	}
	return &namespace.ObjectMeta, nil
}

// Data implements resolve.World.
func (s *Surroundings) Data(source reference.Source, namespace, name string) (map[string]string, error) {
	if source != reference.ConfigMap {
		return nil, resolve.ErrUnknown
	}
	configMap, err := cached(s, s.configMaps, "ConfigMap", namespace+"/"+name, func() (*corev1.ConfigMap, error) {
		return get[corev1.ConfigMap](s.ctx, s.client.at(configMaps, namespace), name)
	})
	if configMap == nil {
		return nil, err
	}
	return maps.Collect(maps.All(configMap.Data)), nil
}

// GroupOf is Client.GroupOf.
func (s *Surroundings) GroupOf(kind string) string { return s.client.GroupOf(kind) }

// Kind implements resolve.World.
func (s *Surroundings) Kind(kind string) (resolve.Kind, error) {
	group := s.client.GroupOf(kind)
	if !s.client.Installed(kind) && s.client.undiscovered[group] != nil {
		return resolve.Kind{}, resolve.ErrUnknown
	}
	installed := s.client.Installed(kind)
	return resolve.Kind{Installed: installed, FromBlueprint: installed && group == v1alpha1.BlueprintGroup}, nil
}

// ConfigMaps lists those of a namespace.
func (s *Surroundings) ConfigMaps(namespace string) []*corev1.ConfigMap {
	if _, seen := s.listed[namespace]; !seen {
		all, _, err := list[corev1.ConfigMap](s.ctx, s.client.at(configMaps, namespace))
		_ = s.note("ConfigMap", err) // The caller asks Err.
		s.listed[namespace] = all
	}
	return s.listed[namespace]
}

// Blueprint implements resolve.World. Each instance stays on the revision that it follows now.
func (s *Surroundings) Blueprint(kind string) (*resolve.Blueprint, error) {
	if s.blueprints == nil {
		all, _, err := list[v1alpha1.Blueprint](s.ctx, s.client.at(blueprints, ""))
		byKind := servedKinds(all)
		s.blueprints = &reading[map[string]*resolve.Blueprint]{&byKind, s.note(v1alpha1.KindBlueprint, err)}
	}
	return (*s.blueprints.value)[kind], s.blueprints.err
}

// servedKinds finds the Blueprint of each kind. One that the operator has yet to accept counts if no other has the kind.
func servedKinds(all []*v1alpha1.Blueprint) map[string]*resolve.Blueprint {
	byKind := map[string]*resolve.Blueprint{}
	for _, blueprint := range all {
		kind := blueprint.Spec.Kind
		read, _ := resolve.ReadBlueprint(blueprint, nil) // The operator, too, goes on without a revision that it cannot read.
		read.HasTurn = func(resolve.ID) bool { return false }
		if read.Latest != nil {
			byKind[kind] = read
		} else if first, err := resolve.ParseRevision(blueprint.Spec, false); err == nil && byKind[kind] == nil {
			read.Latest = first
			read.Revisions = map[string]*templates.Blueprint{first.Revision: first}
			byKind[kind] = read
		}
	}
	return byKind
}

// World is the cluster as it is: its surroundings, and the objects of a snapshot or beyond it.
type World struct {
	*Surroundings
	snapshot *Snapshot
	all      []*v1alpha1.Resource
	byScope  map[scope][]*v1alpha1.Resource
	fetched  map[resolve.ID]reading[v1alpha1.Resource]
}

// World returns a reader that lasts for one command.
func (s *Snapshot) World(ctx context.Context) *World {
	w := &World{
		Surroundings: s.client.Surroundings(ctx),
		snapshot:     s,
		all:          s.Sorted(),
		byScope:      map[scope][]*v1alpha1.Resource{},
		fetched:      map[resolve.ID]reading[v1alpha1.Resource]{},
	}
	for _, object := range w.all {
		where := scope{object.Kind, object.Namespace}
		w.byScope[where] = append(w.byScope[where], object)
	}
	return w
}

// All returns the objects that could be listed, by namespace, kind and name.
func (w *World) All() []*v1alpha1.Resource { return w.all }

// Object implements resolve.World. Its error is an ErrUnknown that reads as the cause.
func (w *World) Object(id resolve.ID) (*v1alpha1.Resource, error) {
	if _, seen := w.fetched[id]; !seen {
		object, err := w.snapshot.Get(w.ctx, id)
		if err != nil {
			err = unreadError{err}
		}
		w.fetched[id] = reading[v1alpha1.Resource]{object, err}
	}
	return w.fetched[id].value, w.fetched[id].err
}

type unreadError struct{ error }

func (unreadError) Is(other error) bool { return other == resolve.ErrUnknown }

// Objects implements resolve.World.
func (w *World) Objects(kind, namespace string) []*v1alpha1.Resource {
	return w.byScope[scope{kind, namespace}]
}
