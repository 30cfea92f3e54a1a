package run

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemoryIsReturnedOnceAfterEachBurstAndNeverDuringOne(t *testing.T) {
	var detector burstDetector
	var total uint64
	var ended []int
	for i, allocated := range []uint64{burstBytes, burstBytes, 0, 0, calmBytes, 0, burstBytes, calmBytes - 1, 0} {
		total += allocated
		if detector.ended(total) {
			ended = append(ended, i)
		}
	}
	assert.Equal(t, []int{2, 7}, ended)
}

func TestOnlyALargeHeapIsCollectedMoreOften(t *testing.T) {
	for mebibytes, want := range map[uint64]int{0: 100, 32: 100, 40: 80, 64: 50, 4096: 50} {
		assert.Equal(t, want, gcPercent(mebibytes<<20), "%d MiB", mebibytes)
	}
}
