// Package store keeps what the reconciler knows of the cluster, in as little memory as will do.
//
// An informer for each of hundreds of kinds would hold whole objects, queues and goroutines. Here a reflector writes
// straight into one store, and other people's ConfigMaps and Secrets are never kept at all.
package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
)

// Source lists and watches one resource. Its functions return objects of one Go type.
type Source struct {
	Name  string
	List  func(context.Context, metav1.ListOptions) (runtime.Object, error)
	Watch func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// AfterList returns a source that tells of how each page of a list has ended. One that has only lost its place is left out.
func (s Source) AfterList(tell func(error)) Source {
	list := s.List
	s.List = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := list(ctx, options)
		if !errors.Is(ctx.Err(), context.Canceled) && !apierrors.IsResourceExpired(err) {
			tell(err)
		}
		return page, err
	}
	return s
}

// NamesSource reports which objects change, and never lists them: it reads one, to learn where the watch should start.
func NamesSource(resource metadata.ResourceInterface, name, selector string) Source {
	return Source{
		Name: name,
		List: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, err := resource.List(ctx, metav1.ListOptions{Limit: 1})
			if err != nil {
				return nil, err
			}
			return &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: list.ResourceVersion}}, nil
		},
		Watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			return resource.Watch(ctx, options)
		},
	}
}

// Listed counts one first listing in a wait group. The function that it returns marks it done, as does a shutdown.
func Listed(ctx context.Context, group *sync.WaitGroup) func() {
	group.Add(1)
	done := sync.OnceFunc(group.Done)
	context.AfterFunc(ctx, done)
	return done
}

// Sink receives what a Source sees.
type Sink[T runtime.Object] struct {
	Put, Remove func(T)
	// Reset gets everything, at the start and whenever the watch has lost its place.
	Reset func([]T)
}

// Follow feeds a sink until the context ends.
func Follow[T runtime.Object](ctx context.Context, source Source, sink Sink[T]) {
	options := cache.ReflectorOptions{Name: source.Name, TypeDescription: source.Name}
	reflector := cache.NewReflectorWithOptions(source.listerWatcher(), nil, sinkStore[T]{sink}, options)
	reflector.WatchListPageSize = 250
	// This is the reflector's own loop, except that being stopped is not logged as a failure.
	backoff := wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 6, Cap: 15 * time.Second}
	_ = backoff.DelayWithReset(clock.RealClock{}, 2*time.Minute).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
		}
		return false, nil
	})
}

// pageTimeout ends a request that hangs. The API server's own limit is a minute.
const pageTimeout = 2 * time.Minute

// listerWatcher resumes a watch only after one that ran its full time, and lists again after any other. Whatever cut that
// short may have changed the past: etcd was restored, or a schema changed as the watch began.
func (s Source) listerWatcher() cache.ListerWatcher {
	var resumeFrom atomic.Pointer[time.Time]
	return pagedLister{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			resumeFrom.Store(nil)
			// Only a consistent list is paged, and a new leader must not start from a stale one.
			options.ResourceVersion, options.ResourceVersionMatch = "", ""
			ctx, cancel := context.WithTimeout(ctx, pageTimeout)
			defer cancel()
			return s.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			term := time.Duration(ptr.Deref(options.TimeoutSeconds, 0)) * time.Second
			// The API server's clock may run a little faster.
			if due := resumeFrom.Swap(new(time.Now().Add(term - time.Second))); due != nil && time.Now().Before(*due) {
				return nil, apierrors.NewResourceExpired("the last watch was cut short")
			}
			return s.Watch(ctx, options)
		},
	}}
}

// pagedLister turns streaming lists off, since they would bypass each Source's own List.
type pagedLister struct{ *cache.ListWatch }

func (pagedLister) IsWatchListSemanticsUnSupported() bool { return true }

type sinkStore[T runtime.Object] struct{ sink Sink[T] }

func (s sinkStore[T]) Add(object any) error { return s.Update(object) }
func (s sinkStore[T]) Resync() error        { return nil }

func (s sinkStore[T]) Update(object any) error {
	if typed, ok := object.(T); ok {
		s.sink.Put(typed)
	}
	return nil
}

func (s sinkStore[T]) Delete(object any) error {
	if typed, ok := object.(T); ok {
		s.sink.Remove(typed)
	}
	return nil
}

func (s sinkStore[T]) Replace(objects []any, _ string) error {
	all := make([]T, 0, len(objects))
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			all = append(all, typed)
		}
	}
	s.sink.Reset(all)
	return nil
}
