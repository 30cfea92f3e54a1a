// Package world is all that a pass can read: the cluster, and the shared view of stacks. Each read first asks the board
// to wake the object when that thing changes, so a wake-up cannot be narrower than what was read.
//
// reader.go has the reads, and changes.go has the other half: what counts as a change to each.
package world

import (
	"slices"
	"sync"

	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/account"
	"github.com/cairn-operator/cairn/reconciler/internal/blueprint"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

// World is shared by all passes.
type World struct {
	Board *wake.Board
	// Cache holds namespaces.
	Cache      client.Reader
	Core       coreclient.CoreV1Interface
	Objects    *store.Objects
	Accounts   *account.Registry
	Blueprints *blueprint.Registry
	Sightings  *sightings.Registry

	mutex sync.Mutex
	// dependencies is what each object's last pass found that it waits for.
	dependencies map[resolve.ID][]resolve.ID
	// wanted holds the outputs that other objects have asked each one for.
	wanted map[resolve.ID][]string
	// roomFreed counts, for each quota, the times that it has come to have room again.
	roomFreed map[wake.Subject]int
}

// Forget drops what is kept for an object that is gone.
func (w *World) Forget(id resolve.ID) {
	w.Board.Forget(id)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.dependencies, id)
	delete(w.wanted, id)
}

func (w *World) setDependencies(id resolve.ID, dependencies []resolve.ID) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(dependencies) == 0 {
		delete(w.dependencies, id)
		return
	}
	if w.dependencies == nil {
		w.dependencies = map[resolve.ID][]resolve.ID{}
	}
	w.dependencies[id] = dependencies
}

func (w *World) want(output resolve.Output) {
	w.mutex.Lock()
	isNew := !slices.Contains(w.wanted[output.Object], output.Key)
	if isNew {
		if w.wanted == nil {
			w.wanted = map[resolve.ID][]string{}
		}
		w.wanted[output.Object] = append(w.wanted[output.Object], output.Key)
	}
	w.mutex.Unlock()
	if isNew {
		w.Board.Changed(wake.Wanted(output.Object))
	}
}
