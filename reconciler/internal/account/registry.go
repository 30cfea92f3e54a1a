package account

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/clusterscoped"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

// State is one generation of an Account, with its way to AWS. It is never changed once it is registered.
type State struct {
	resolve.Account
	UID types.UID
	// Session is nil while the Account cannot be used.
	Session *cfn.Session
}

// Registry holds the state of every Account that has been checked.
type Registry struct {
	cache client.Reader
	board *wake.Board
	queue clusterscoped.Queue

	mutex  sync.Mutex
	states map[string]*State
}

// NewRegistry returns an empty registry, which tells the board of every change.
func NewRegistry(cache client.Reader, board *wake.Board) *Registry {
	return &Registry{cache: cache, board: board, states: map[string]*State{}}
}

// Find returns an Account as it is in the cluster, or nil. Until the controller has caught up with an edit there is no
// session, so that a permission is never used after it is withdrawn.
func (r *Registry) Find(ctx context.Context, name string) (*State, error) {
	account := &v1alpha1.Account{}
	if err := r.cache.Get(ctx, client.ObjectKey{Name: name}, account, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if state := r.Checked(name); state != nil && state.UID == account.UID && state.Generation == account.Generation {
		return state, nil
	}
	if clusterscoped.IsReleased(account) {
		return nil, nil
	}
	state := newState(account)
	if len(account.Status.Conditions) == 0 {
		state.Problem = "it is connecting to AWS"
	} else {
		state.Unchecked = true
	}
	return state, nil
}

func newState(account *v1alpha1.Account) *State {
	spec := account.Spec
	return &State{
		Account: resolve.Account{Name: account.Name, Generation: account.Generation, Spec: &spec, Deleted: account.DeletionTimestamp != nil},
		UID:     account.UID,
	}
}

// Checked returns the last state that the controller found, or nil.
func (r *Registry) Checked(name string) *State {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.states[name]
}

// Usable says of each Account whether it has a session.
func (r *Registry) Usable() map[string]bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	usable := make(map[string]bool, len(r.states))
	for name, state := range r.states {
		usable[name] = state.Session != nil
	}
	return usable
}

// LostStack has an Account looked at again if it may have been waiting for its stacks to go.
func (r *Registry) LostStack(name string) {
	if state := r.Checked(name); state != nil && (state.Deleted || state.Session == nil) {
		r.queue.Add(name)
	}
}

// set registers a state, or removes one if it is nil, and closes the session that it replaces.
func (r *Registry) set(name string, state *State) {
	r.mutex.Lock()
	old := r.states[name]
	if state == nil {
		delete(r.states, name)
	} else {
		r.states[name] = state
	}
	r.mutex.Unlock()

	if old != nil && old.Session != nil && (state == nil || state.Session != old.Session) {
		old.Session.Close()
	}
	if !sameForObjects(old, state) {
		r.board.Changed(wake.Account(name))
	}
}

func sameForObjects(a, b *State) bool {
	return a != nil && b != nil && a.UID == b.UID && a.Generation == b.Generation && a.ID == b.ID && a.Problem == b.Problem &&
		a.Session.SameAs(b.Session)
}
