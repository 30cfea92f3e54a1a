package report_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/report/reporttest"
)

var (
	errBroken = errors.New("etcd is full")
	queue     = &corev1.ObjectReference{Kind: "SQSQueue", Namespace: "shop", Name: "orders"}
)

func TestReconcilingAndStalledArePresentOnlyWhileTrue(t *testing.T) {
	conditions := []metav1.Condition{{Type: v1alpha1.ConditionDrifted, Status: metav1.ConditionTrue, Reason: "Kept"}}
	apply := func(outcome *report.Outcome) (shown []string) {
		outcome.Apply(&conditions, 4)
		for _, c := range conditions {
			shown = append(shown, fmt.Sprintf("%s=%s %s %d", c.Type, c.Status, c.Reason, c.ObservedGeneration))
		}
		return shown
	}
	assert.Equal(t, []string{"Drifted=True Kept 0", "Ready=False A 4", "Reconciling=True A 4"}, apply(report.Working("A", "")))
	assert.Equal(t, []string{"Drifted=True Kept 0", "Ready=False B 4", "Stalled=True B 4"}, apply(report.Stalled("B", "")))
	assert.Equal(t, []string{"Drifted=True Kept 0", "Ready=True C 4"}, apply(report.Ready("C", "")))
}

func TestAnObstacleThatEndsByItselfDoesNotStall(t *testing.T) {
	assert.Nil(t, report.Blocked(nil))
	waits := report.Blocked(resolve.Obstacles{{Reason: v1alpha1.ReasonWaitingForReference, Message: "100%"}})
	assert.Equal(t, report.Working(v1alpha1.ReasonWaitingForReference, "100%%"), waits)
	assert.True(t, report.Blocked(resolve.Obstacles{{Reason: v1alpha1.ReasonInvalidSpec}}).IsStalled())
}

func TestOnlyANewReasonOrANewCauseOfAStallIsNews(t *testing.T) {
	news := func(old, now *report.Outcome) *report.Event {
		var before, after []metav1.Condition
		old.Apply(&before, 1)
		now.Apply(&after, 1)
		return report.News(before, after)
	}
	assert.Equal(t, &report.Event{Reason: "B", Message: "b"}, news(report.Working("A", "a"), report.Ready("B", "b")))
	assert.Equal(t, &report.Event{Warning: true, Reason: "A", Message: "b"}, news(report.Stalled("A", "a"), report.Stalled("A", "b")))
	assert.Nil(t, news(report.Stalled("A", "a"), report.Stalled("A", "a")))
	assert.Nil(t, news(report.Working("A", "1 of 3"), report.Working("A", "2 of 3")))
	assert.Nil(t, news(report.Ready("A", "a"), report.Working(v1alpha1.ReasonInternalError, "b")), "Failed has announced it")
}

func TestEveryErrorIsAnnouncedAndAReadyObjectSitsOutTwo(t *testing.T) {
	first := report.Judge(errBroken, 1, false)
	assert.True(t, first.Announce)
	require.NotNil(t, first.Outcome)
	assert.Equal(t, v1alpha1.ReasonInternalError, first.Outcome.Reason)
	assert.Contains(t, first.Outcome.Message, "etcd is full")

	assert.Equal(t, report.Verdict{Announce: true, RetryIn: 2 * time.Second}, report.Judge(errBroken, 2, true))
	assert.Equal(t, first.Outcome, report.Judge(errBroken, 3, true).Outcome)
}

func TestRetriesDoubleFromASecondToTwoMinutes(t *testing.T) {
	for n, want := range map[int]time.Duration{1: time.Second, 4: 8 * time.Second, 8: 2 * time.Minute, 100_000: 2 * time.Minute} {
		assert.Equal(t, want, report.Judge(errBroken, n, false).RetryIn, n)
	}
}

func TestALostRaceIsQuietUntilItKeepsHappening(t *testing.T) {
	var resource schema.GroupResource
	for _, cause := range []error{
		apierrors.NewConflict(resource, "a", errBroken), apierrors.NewNotFound(resource, "a"), apierrors.NewAlreadyExists(resource, "a"),
	} {
		err := fmt.Errorf("saving: %w", cause)
		assert.Equal(t, report.Verdict{RetryIn: time.Second}, report.Judge(err, 10, false))
		lasting := report.Judge(err, 11, false)
		assert.True(t, lasting.Announce)
		assert.NotNil(t, lasting.Outcome)
	}
}

func stumble() (err error) {
	defer report.Recover(&err)
	panic("no such index")
}

func TestAPanicIsCountedAndOnlyTheLogHasItsTrace(t *testing.T) {
	var recorder reporttest.Recorder
	recorder.Reporter().Failed(queue, fmt.Errorf("in a step: %w", stumble()))
	sent := recorder.Take()
	assert.Equal(t, 1, sent.Errors)
	assert.Contains(t, sent.Log, "report_test.stumble")
	require.Len(t, sent.Events, 1)
	assert.Regexp(t, "^Warning InternalError: .*no such index", sent.Events[0])
	assert.NotContains(t, sent.Events[0], "stumble")
}

func TestRoutineNewsOfANamespacedObjectStaysOutOfTheLog(t *testing.T) {
	var recorder reporttest.Recorder
	reporter := recorder.Reporter()
	reporter.Announce(queue, report.Event{Reason: "Available", Message: "routine"})
	reporter.Announce(queue, report.Event{Warning: true, Reason: "InvalidSpec", Message: "wrong"})
	reporter.Announce(&corev1.ObjectReference{Kind: "Account", Name: "prod"}, report.Event{Reason: "Available", Message: "reached"})
	sent := recorder.Take()
	assert.Equal(t, []string{"Normal Available: routine", "Warning InvalidSpec: wrong", "Normal Available: reached"}, sent.Events)
	assert.NotContains(t, sent.Log, "routine")
	assert.Contains(t, sent.Log, "wrong")
	assert.Contains(t, sent.Log, "reached")
	assert.Zero(t, sent.Errors)
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	assert.Equal(t, "abc", report.Cut("abc", 3))
	assert.Equal(t, "a...", report.Cut("aéb", 2))

	var conditions []metav1.Condition
	report.Stalled("A", "a%s", strings.Repeat("é", report.MaxMessage)).Apply(&conditions, 1)
	assert.LessOrEqual(t, len(conditions[0].Message), report.MaxMessage+len("..."))
	assert.True(t, utf8.ValidString(conditions[0].Message))
}
