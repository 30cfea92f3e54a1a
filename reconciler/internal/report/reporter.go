package report

import (
	"errors"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Reporter sends one controller's news out.
type Reporter struct {
	Events record.EventRecorder
	Log    logr.Logger
	Errors prometheus.Counter
}

// Announce records an Event, and logs it. What is routine for a namespaced object is logged only for debugging.
func (r Reporter) Announce(about *corev1.ObjectReference, event Event) {
	kind, level := corev1.EventTypeNormal, 0
	if event.Warning {
		kind = corev1.EventTypeWarning
	} else if about.Namespace != "" {
		level = 1
	}
	r.Log.V(level).Info(shown(event.Message, MaxMessage), "object", nameOf(about), "reason", event.Reason)
	r.Events.Event(about, kind, event.Reason, shown(event.Message, maxEvent))
}

// Failed logs and counts an error of Cairn's own, and records an Event for it.
func (r Reporter) Failed(about *corev1.ObjectReference, err error) {
	log := r.Log.WithValues("object", nameOf(about))
	if recovered, panicked := errors.AsType[*Panic](err); panicked {
		log = log.WithValues("trace", recovered.Stack)
	}
	log.Error(err, "Pass failed and will be repeated")
	r.Errors.Inc()
	r.Events.Event(about, corev1.EventTypeWarning, v1alpha1.ReasonInternalError, shown(failureMessage(err), maxEvent))
}

func nameOf(about *corev1.ObjectReference) string {
	return v1alpha1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}.String()
}
