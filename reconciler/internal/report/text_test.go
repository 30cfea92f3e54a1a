package report_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

func TestConditionsAndEventsEscapeControlsWithinTheirLimits(t *testing.T) {
	message := strings.Repeat("\x1b", report.MaxMessage)
	var conditions []metav1.Condition
	report.Stalled("InvalidSpec", "%s", message).Apply(&conditions, 1)

	events := record.NewFakeRecorder(2)
	reporter := report.Reporter{Events: events, Log: logr.Discard(), Errors: prometheus.NewCounter(prometheus.CounterOpts{Name: "errors"})}
	reporter.Announce(&corev1.ObjectReference{}, report.Event{Message: message})
	reporter.Failed(&corev1.ObjectReference{}, errors.New(message))

	for _, text := range []string{conditions[0].Message, <-events.Events, <-events.Events} {
		assert.NotContains(t, text, "\x1b")
		assert.Contains(t, text, `\u001b`)
		assert.LessOrEqual(t, len(text), report.MaxMessage+len("..."))
	}
}
