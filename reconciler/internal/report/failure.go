package report

import (
	"fmt"
	"runtime/debug"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Panic is a recovered panic.
type Panic struct {
	Cause any
	Stack string
}

func (p *Panic) Error() string {
	return fmt.Sprintf("a bug in Cairn, whose log has the trace: %v", p.Cause)
}

// Recover turns a panic into an error, so that one object's fault stops no other. Defer it directly.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = &Panic{Cause: cause, Stack: string(debug.Stack())}
	}
}

const (
	// quietRaces is how often in a row a write may lose to another before that counts as an error.
	quietRaces = 10
	// readyPatience is how many errors in a row a Ready object sits out, so that a hiccup does not unready every object.
	readyPatience = 2
)

// Verdict is what to do about an error of Cairn's own: one that is neither the spec's fault nor AWS's.
type Verdict struct {
	// Announce asks for the log line, the Event and the count.
	Announce bool
	// Outcome is nil if the conditions should stay as they are.
	Outcome *Outcome
	RetryIn time.Duration
}

// Judge decides about an object's nth error in a row, counting from 1.
func Judge(err error, n int, wasReady bool) Verdict {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		// A cache was behind, and its watch is about to bring the newer object.
		if n <= quietRaces {
			return Verdict{RetryIn: time.Second}
		}
		n -= quietRaces
	}
	verdict := Verdict{Announce: true, RetryIn: min(time.Second<<min(n-1, 7), 2*time.Minute)}
	if !wasReady || n > readyPatience {
		verdict.Outcome = Working(v1alpha1.ReasonInternalError, "%s", failureMessage(err))
	}
	return verdict
}

func failureMessage(err error) string {
	return Cut(err.Error(), MaxCause) + ". Cairn keeps trying; if this lasts, tell an administrator"
}
