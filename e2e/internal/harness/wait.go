package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Eventually waits until done reports true.
func (e *Env) Eventually(what string, done func() bool) {
	e.t.Helper()
	e.wait(what, func(context.Context) (bool, error) { return done(), nil }, func() string { return "" })
}

// Wait waits until an object exists and satisfies done, and returns it.
func (e *Env) Wait(kind, name, what string, done func(*v1alpha1.Resource) bool) *v1alpha1.Resource {
	e.t.Helper()
	var resource *v1alpha1.Resource
	e.wait(fmt.Sprintf("%s/%s to be %s", kind, name, what), func(ctx context.Context) (found bool, err error) {
		if resource, err = e.User.Resource(ctx, e.Namespace, kind, name); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
			return false, nil
		}
		return err == nil && done(resource), err
	}, func() string { return e.describe(kind, name) })
	return resource
}

// WaitReady waits until an object is Ready at its present generation.
func (e *Env) WaitReady(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	return e.WaitCondition(kind, name, v1alpha1.ConditionReady, metav1.ConditionTrue)
}

// WaitReason waits until Ready has a reason, and a message with all the given words, at the object's present generation.
func (e *Env) WaitReason(kind, name, reason string, words ...string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, saying(reason, words), func(r *v1alpha1.Resource) bool {
		return Reason(r) == reason && containsAll(Message(r), words)
	})
}

// WaitMessage is WaitReason for any reason.
func (e *Env) WaitMessage(kind, name string, words ...string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, saying("observed", words), func(r *v1alpha1.Resource) bool {
		return Reason(r) != "" && containsAll(Message(r), words)
	})
}

// WaitAtRest waits until an object is Ready or Stalled at its present generation.
func (e *Env) WaitAtRest(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, "Ready or Stalled", func(r *v1alpha1.Resource) bool {
		return Reason(r) != "" && !meta.IsStatusConditionTrue(r.Status.Conditions, v1alpha1.ConditionReconciling)
	})
}

// AssertRefused checks that an object comes to rest with a reason and words, and that nothing was written to AWS for it.
func (e *Env) AssertRefused(kind, name, reason string, words ...string) {
	e.t.Helper()
	object := e.WaitAtRest(kind, name)
	assert.Equal(e.t, reason, Reason(object), "%s: %s", name, Message(object))
	for _, word := range words {
		assert.Contains(e.t, Message(object), word, name)
	}
	assert.Empty(e.t, e.Writes(kind, name), name)
}

// WaitOperation waits until an operation is saved in an object's status, whether or not AWS has answered the call.
func (e *Env) WaitOperation(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, "in an operation", func(r *v1alpha1.Resource) bool { return r.Status.Operation != nil })
}

// WaitPlan waits until an object shows a plan at its present generation.
func (e *Env) WaitPlan(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, "showing a plan", func(r *v1alpha1.Resource) bool { return Reason(r) != "" && r.Status.Plan != nil })
}

// WaitCondition waits until a condition has a status, and a message with all the given words, at the object's present generation.
func (e *Env) WaitCondition(kind, name, condition string, status metav1.ConditionStatus, words ...string) *v1alpha1.Resource {
	e.t.Helper()
	return e.Wait(kind, name, saying(condition+"="+string(status), words), func(r *v1alpha1.Resource) bool {
		found := meta.FindStatusCondition(r.Status.Conditions, condition)
		return r.Status.ObservedGeneration == r.Generation && found != nil && found.Status == status && containsAll(found.Message, words)
	})
}

// WaitDrifted is WaitCondition for Drifted.
func (e *Env) WaitDrifted(kind, name string, status metav1.ConditionStatus, words ...string) *v1alpha1.Resource {
	e.t.Helper()
	return e.WaitCondition(kind, name, v1alpha1.ConditionDrifted, status, words...)
}

// WaitEvent waits until the object with a name has an Event with a reason, and a message with all the given words.
func (e *Env) WaitEvent(name, reason string, words ...string) corev1.Event {
	e.t.Helper()
	var events corev1.EventList
	found := -1
	e.wait(saying("the Event "+reason+" on "+name, words), func(ctx context.Context) (bool, error) {
		err := e.User.Client.List(ctx, &events, client.InNamespace(e.Namespace), client.MatchingFields{"involvedObject.name": name})
		found = slices.IndexFunc(events.Items, func(event corev1.Event) bool {
			return event.Reason == reason && containsAll(event.Message, words)
		})
		return found >= 0, err
	}, func() (text string) {
		for _, event := range events.Items {
			text += event.Reason + ": " + event.Message + "\n"
		}
		return text
	})
	return events.Items[found]
}

// WaitServed waits until clients can discover a kind, which is a moment after its CRD is established.
func (e *Env) WaitServed(kind string) {
	e.t.Helper()
	wanted := Object("", kind, "").GroupVersionKind()
	e.wait("the kind "+kind+" to be served", func(context.Context) (bool, error) {
		_, err := e.User.Client.RESTMapper().RESTMapping(wanted.GroupKind(), wanted.Version)
		if meta.IsNoMatchError(err) {
			return false, nil
		}
		return err == nil, err
	}, func() string { return "" })
}

// WaitGone waits until an object no longer exists.
// Kubernetes' garbage collector takes up to 30 seconds to notice a new CRD, and so to remove what its objects own.
func (e *Env) WaitGone(kind, name string) {
	e.t.Helper()
	object := Object(e.Namespace, kind, name)
	e.wait(fmt.Sprintf("%s/%s to be gone", kind, name), func(ctx context.Context) (bool, error) {
		err := e.User.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	}, func() string { return e.describe(kind, name) })
}

// ConfigMap waits until a ConfigMap exists, and returns its data.
func (e *Env) ConfigMap(name string) map[string]string {
	e.t.Helper()
	var configMap corev1.ConfigMap
	e.WaitExists(name, &configMap)
	return configMap.Data
}

// Secret waits until a Secret exists, and returns its data.
func (e *Env) Secret(name string) map[string]string {
	e.t.Helper()
	var secret corev1.Secret
	e.WaitExists(name, &secret)
	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data
}

// ServiceAccount waits until a ServiceAccount exists, and returns it.
func (e *Env) ServiceAccount(name string) *corev1.ServiceAccount {
	e.t.Helper()
	account := &corev1.ServiceAccount{}
	e.WaitExists(name, account)
	return account
}

// WaitExists waits until an object of a Go type, such as a Secret, exists in the namespace, and fills it in.
func (e *Env) WaitExists(name string, object client.Object) {
	e.t.Helper()
	e.wait(fmt.Sprintf("%T %s to exist", object, name), func(ctx context.Context) (bool, error) {
		err := e.User.Client.Get(ctx, client.ObjectKey{Namespace: e.Namespace, Name: name}, object)
		return err == nil, client.IgnoreNotFound(err)
	}, func() string { return "" })
}

func (e *Env) wait(what string, done func(context.Context) (bool, error), state func() string) {
	e.t.Helper()
	err := Poll(e.t.Context(), func(ctx context.Context) (bool, error) {
		finished, err := done(ctx)
		if !finished && err == nil && e.Operator != nil {
			err = e.Operator.crash()
		}
		return finished, err
	})
	if err != nil {
		e.t.Fatalf("waiting for %s: %v\n%s", what, err, state())
	}
}

func saying(what string, words []string) string {
	if len(words) == 0 {
		return what
	}
	return fmt.Sprintf("%s, saying %q", what, words)
}

func containsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (e *Env) describe(kind, name string) string {
	object := Object(e.Namespace, kind, name)
	if err := e.Cluster.Admin.Client.Get(e.t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
		return err.Error()
	}
	object.SetManagedFields(nil)
	text, err := yaml.Marshal(object)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
