package main

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// stage is where the situations are acted out, one namespace after another.
// It keeps the first error and then does nothing more, so that a situation reads as a list of steps.
type stage struct {
	ctx   context.Context
	user  *harness.User
	cloud *recording.Tap

	namespace  string
	namespaces []string
	deleted    []*unstructured.Unstructured
	err        error
}

func (s *stage) do(what string, step func() error) {
	if s.err != nil {
		return
	}
	if err := step(); err != nil {
		s.err = fmt.Errorf("%s in the namespace %s: %w", what, s.namespace, err)
	}
}

// enter makes the namespace of the next steps, which uses an Account.
func (s *stage) enter(namespace, account string) {
	s.namespace = namespace
	s.namespaces = append(s.namespaces, namespace)
	s.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s, annotations: {cairn.dev/account: %s}}}`, namespace, account)
}

func (s *stage) apply(format string, args ...any) {
	s.do("applying a manifest", func() error {
		objects, err := harness.Decode("---\n" + fmt.Sprintf(format, args...))
		s.applyObjects(objects)
		return err
	})
}

func (s *stage) applyObjects(objects []*unstructured.Unstructured) {
	for _, object := range objects {
		s.do("applying "+object.GetKind()+"/"+object.GetName(), func() error {
			// Discovery learns of a Blueprint's kind a moment after the Blueprint is Ready.
			return harness.Poll(s.ctx, func(ctx context.Context) (bool, error) {
				applied := client.ApplyConfigurationFromUnstructured(object.DeepCopy())
				err := client.NewNamespacedClient(s.user.Client, s.namespace).Apply(ctx, applied, client.FieldOwner("kubectl"))
				if meta.IsNoMatchError(err) {
					return false, nil
				}
				return true, err
			})
		})
	}
}

func (s *stage) delete(kind, name string) {
	s.do("deleting "+kind+"/"+name, func() error { return s.user.Client.Delete(s.ctx, harness.Object(s.namespace, kind, name)) })
}

// deleteAndKeep deletes an object, waits until it is gone, and keeps what it was for the recording.
func (s *stage) deleteAndKeep(kind, name string) {
	object := harness.Object(s.namespace, kind, name)
	key := client.ObjectKeyFromObject(object)
	s.do("reading "+kind+"/"+name, func() error { return s.user.Client.Get(s.ctx, key, object) })
	s.deleted = append(s.deleted, object)
	s.delete(kind, name)
	s.do("waiting for "+kind+"/"+name+" to go", func() error {
		return harness.Poll(s.ctx, func(ctx context.Context) (bool, error) {
			err := s.user.Client.Get(ctx, key, object.DeepCopy())
			return err != nil, client.IgnoreNotFound(err)
		})
	})
}

func (s *stage) wait(kind, name, what string, done func(*v1alpha1.Resource) bool) {
	s.do("waiting for "+kind+"/"+name+" to be "+what, func() error {
		last := &v1alpha1.Resource{}
		err := harness.Poll(s.ctx, func(ctx context.Context) (bool, error) {
			object, err := s.user.Resource(ctx, s.namespace, kind, name)
			if err != nil {
				return false, err
			}
			last = object
			return done(object), nil
		})
		if err != nil {
			return fmt.Errorf("%w; it says %q", err, harness.Message(last))
		}
		return nil
	})
}

// waitReason also waits until the object has no change set open and no drift check to finish.
func (s *stage) waitReason(kind, name, reason string) {
	s.wait(kind, name, reason, func(object *v1alpha1.Resource) bool {
		status := object.Status
		previewing := status.Stack != nil && status.Stack.ChangeSet != ""
		checking := status.Drift != nil && (status.Drift.Requested || status.Drift.DetectionID != "")
		return harness.Reason(object) == reason && !previewing && !checking
	})
}

func (s *stage) waitReady(kind, name string) { s.waitReason(kind, name, v1alpha1.ReasonAvailable) }

// waitInFlight waits until an object shows that AWS is at work on its stack.
func (s *stage) waitInFlight(kind, name string) {
	s.wait(kind, name, "in flight", func(object *v1alpha1.Resource) bool {
		return object.Status.Operation != nil && strings.HasSuffix(object.Status.Stack.Status, "_IN_PROGRESS")
	})
}

// stackOf matches the calls and operations of an object's stack.
func (s *stage) stackOf(name string) cfntest.Match {
	return cfntest.Match{Stack: "*-" + s.namespace + "-" + name + "-*"}
}
