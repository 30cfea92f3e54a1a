package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/cairn-operator/cairn/reconciler/internal/serving"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// errRestored ends the operator. Every cache and memo may hold what is no longer true, and a new process has none.
var errRestored = errors.New("etcd has gone back in time, as after a restore, so Cairn must start again")

// caches is what must be in place before the manager is made, for its cache and the store to stay true.
type caches struct {
	informers *store.Informers
	sentinel  *store.Sentinel
	restored  func(evidence error)
}

// guardCaches gives a manager's cache the store's way of reading, and has stop called if etcd is restored. It changes
// config, so that watches can be cut.
func guardCaches(config *rest.Config, into *manager.Options, stop context.CancelCauseFunc) (c caches, err error) {
	c.restored = func(evidence error) { stop(fmt.Errorf("%w: %w", errRestored, evidence)) }
	c.sentinel = &store.Sentinel{}
	config.Wrap(c.sentinel.Wrap)
	c.informers, err = store.NewInformers(config, c.restored)
	into.Cache.NewInformer = c.informers.New
	return c, err
}

func (o *operator) watchForRestore(ctx context.Context) {
	o.world.Objects.OnRestore = o.caches.restored
	go func() {
		if evidence := o.caches.sentinel.Run(ctx, o.names); evidence != nil {
			o.caches.restored(evidence)
		}
	}()
}

func (o *operator) servingStatus() *serving.Status {
	leading := o.manager.Elected()
	if !o.options.LeaderElect {
		// The manager says so too, but only a moment after its probes begin to answer.
		alone := make(chan struct{})
		close(alone)
		leading = alone
	}
	return &serving.Status{
		Leading: leading, Started: o.started, Patience: o.options.scale().Of(30 * time.Second),
		Kinds: func() []store.KindState {
			return slices.Concat(o.world.Objects.KindStates(), o.caches.informers.KindStates())
		},
	}
}
