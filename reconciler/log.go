package reconciler

import "github.com/go-logr/logr"

// managerLog keeps a clean shutdown from logging an error. The manager gives the lease up as it stops, reports that as
// a loss, and logs the report if it has not finished stopping yet. A real loss comes back from Start.
func managerLog(log logr.Logger) logr.Logger {
	if log.GetSink() == nil {
		return log
	}
	return log.WithSink(quietRelease{log.GetSink()})
}

type quietRelease struct{ logr.LogSink }

func (s quietRelease) Error(err error, message string, keysAndValues ...any) {
	if message == "error received after stop sequence was engaged" && err != nil && err.Error() == "leader election lost" {
		return
	}
	s.LogSink.Error(err, message, keysAndValues...)
}
