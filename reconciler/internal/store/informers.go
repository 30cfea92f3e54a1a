package store

import (
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
)

// The kinds that the manager's cache holds.
var (
	accounts   = Kind{Name: v1alpha1.KindAccount, Group: v1alpha1.Group, Plural: "accounts"}
	blueprints = Kind{Name: v1alpha1.KindBlueprint, Group: v1alpha1.Group, Plural: "blueprints"}
)

// NamespaceMetadata returns an empty namespace, in the form in which the manager's cache holds them.
func NamespaceMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
}

// Informers has the manager's cache read as the store does: an Account or a Blueprint that cannot be decoded fails no
// list, and a restore is noticed.
type Informers struct {
	client    client
	onRestore func(evidence error)
	// states holds a KindState for each Kind that has had an answer.
	states sync.Map
}

// NewInformers returns informers that tell onRestore of an object which has gone back in time.
func NewInformers(config *rest.Config, onRestore func(evidence error)) (*Informers, error) {
	c, err := newClient(config, nil)
	return &Informers{client: c, onRestore: onRestore}, err
}

// New is controller-runtime's cache.Options.NewInformer.
func (i *Informers) New(
	standard cache.ListerWatcher, example runtime.Object, resync time.Duration, indexers cache.Indexers,
) cache.SharedIndexInformer {
	withContext := cache.ToListerWatcherWithContext(standard)
	name := example.GetObjectKind().GroupVersionKind().Kind
	source := Source{Name: name, List: withContext.ListWithContext, Watch: withContext.WatchWithContext}
	switch example.(type) {
	case *v1alpha1.Account:
		source = i.source(accounts, wire.As[v1alpha1.Account])
	case *v1alpha1.Blueprint:
		source = i.source(blueprints, wire.As[v1alpha1.Blueprint])
	}
	informer := cache.NewSharedIndexInformer(source.listerWatcher(), example, resync, indexers)
	// This fails only for an informer that has stopped.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(held, seen any) {
		if evidence := wentBack(source.Name, held.(metav1.Object), seen.(metav1.Object)); evidence != nil {
			i.onRestore(evidence)
		}
	}})
	return informer
}

func (i *Informers) source(kind Kind, decode wire.DecodeFunc) Source {
	return i.client.source(kind, "", decode).AfterList(func(err error) {
		i.states.Store(kind, KindState{Kind: kind, Served: true, Listed: err == nil, Failure: err})
	})
}

// KindStates says how the last listings of Accounts and Blueprints went.
func (i *Informers) KindStates() (states []KindState) {
	for _, kind := range []Kind{accounts, blueprints} {
		state := KindState{Kind: kind, Served: true, Loading: true}
		if known, answered := i.states.Load(kind); answered {
			state = known.(KindState)
		}
		states = append(states, state)
	}
	return states
}
