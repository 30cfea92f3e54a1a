// Package reporttest keeps what a report.Reporter sends out, for tests.
package reporttest

import (
	"sync"

	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// Sent is what a Reporter has sent out.
type Sent struct {
	// Events are each like "Warning InvalidSpec: the message".
	Events []string
	// Log leaves out what is logged only for debugging.
	Log    string
	Errors int
}

// Recorder is safe for concurrent use, and its zero value is ready.
type Recorder struct {
	mutex sync.Mutex
	sent  Sent
}

// Reporter returns one that sends everything here.
func (r *Recorder) Reporter() report.Reporter {
	log := funcr.New(func(_, line string) { r.update(func(sent *Sent) { sent.Log += line + "\n" }) }, funcr.Options{})
	return report.Reporter{Events: events{recorder: r}, Log: log, Errors: counter{recorder: r}}
}

// Take returns what was sent since the last call.
func (r *Recorder) Take() (taken Sent) {
	r.update(func(sent *Sent) {
		taken = *sent
		*sent = Sent{}
	})
	return taken
}

func (r *Recorder) update(change func(*Sent)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.sent)
}

type events struct {
	record.EventRecorder
	recorder *Recorder
}

func (e events) Event(_ runtime.Object, kind, reason, message string) {
	e.recorder.update(func(sent *Sent) {
		sent.Events = append(sent.Events, kind+" "+reason+": "+message)
	})
}

type counter struct {
	prometheus.Counter
	recorder *Recorder
}

func (c counter) Inc() { c.recorder.update(func(sent *Sent) { sent.Errors++ }) }
