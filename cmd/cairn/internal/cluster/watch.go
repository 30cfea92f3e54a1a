package cluster

import (
	"context"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
)

// relistAfter paces reconnection, and polling for a user who may list but not watch.
const relistAfter = 2 * time.Second

// Watch sends edits that keep the snapshot current, until ctx ends. The receiver runs them, so the snapshot needs no lock.
func (s *Snapshot) Watch(ctx context.Context) <-chan func() {
	edits := make(chan func(), 256)
	send := func(edit func()) {
		select {
		case edits <- edit:
		case <-ctx.Done():
		}
	}
	for where, version := range s.listed {
		go s.follow(ctx, where, version, send)
	}
	return edits
}

func (s *Snapshot) follow(ctx context.Context, where scope, version string, send func(func())) {
	for {
		if version != "" {
			s.stream(ctx, where, version, send)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(relistAfter):
		}
		objects, listedAt, err := s.client.list(ctx, where)
		version = listedAt
		send(func() { s.replace(where, objects, listedAt, err) })
	}
}

// stream returns at any fault. The listing that follows repairs the snapshot, or records why it cannot.
func (s *Snapshot) stream(ctx context.Context, where scope, version string, send func(func())) {
	request := s.client.at(s.client.kinds[where.kind], where.namespace).request(http.MethodGet)
	watcher, err := fetch.Watch(ctx, request, metav1.ListOptions{ResourceVersion: version}, wire.As[v1alpha1.Resource])
	if err != nil {
		return
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*v1alpha1.Resource)
		switch {
		case !ok:
			return
		case event.Type == watch.Deleted:
			send(func() { delete(s.Objects, resolve.IDOf(object)) })
		default:
			send(func() { s.Objects[resolve.IDOf(object)] = object })
		}
	}
}
