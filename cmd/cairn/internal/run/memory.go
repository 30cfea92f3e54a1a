package run

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	memoryCheckInterval = time.Second
	// A burst is this many bytes of allocation, and is over once an interval passes with less than calmBytes.
	burstBytes = 8 << 20
	calmBytes  = 256 << 10

	defaultGCPercent = 100
	leastGCPercent   = 50
	headroomBytes    = 32 << 20
)

// tendMemory paces the collector, and gives free memory back to the system after each burst of work. Left alone, Go
// keeps up to twice the live heap, and takes minutes to shrink from a peak.
func tendMemory(ctx context.Context) {
	ticker := time.NewTicker(memoryCheckInterval)
	defer ticker.Stop()
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var bursts burstDetector
	percent := defaultGCPercent
	userPaces := os.Getenv("GOGC") != ""
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(samples)
		if wanted := gcPercent(samples[1].Value.Uint64()); wanted != percent && !userPaces {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		if bursts.ended(samples[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

// gcPercent lowers GOGC as the live heap grows. Long-lived values are scattered among a burst's garbage, so most of
// what the heap grows by between collections could never be returned to the system.
func gcPercent(liveBytes uint64) int {
	return max(leastGCPercent, int(defaultGCPercent*headroomBytes/max(liveBytes, headroomBytes)))
}

// burstDetector finds the end of a burst. It holds the total bytes allocated at the last check, and when the last burst ended.
type burstDetector struct{ last, atEnd uint64 }

func (d *burstDetector) ended(allocated uint64) bool {
	calm := allocated-d.last < calmBytes
	d.last = allocated
	if !calm || allocated-d.atEnd < burstBytes {
		return false
	}
	d.atEnd = allocated
	return true
}
