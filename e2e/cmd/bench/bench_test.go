package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTableJudgesUnroundedFiguresAgainstTheirTargets(t *testing.T) {
	fleet := func(size, calls, writes int, cpu time.Duration) *fleetResult {
		return &fleetResult{size: size, create: cost{calls: calls, kubeWrites: kubeWrites{writes: writes}, cpu: cpu}}
	}
	table := markdown(results{
		base: fleet(1000, 2200, 5001, 4*time.Second), large: fleet(10000, 11000, 0, 50*time.Second),
		moto: fleet(1000, 0, 0, 7*time.Second), peer: fleet(1000, 9000, 4000, 14*time.Second),
		throttled: &fleetResult{size: 1000, untilReady: 300*time.Second + time.Millisecond},
		flood:     &floodResult{toCreateStack: []time.Duration{time.Second, 2001 * time.Millisecond}, objects: 9, busy: 1.5, peak: 99},
	}.rows(settings{}))
	for _, line := range []string{
		"| AWS calls per object created, 1000 at once | 2.2 or less | 2.20 | 9.00 | met |",
		"| 5 or less | 5.001 (and 0.00 Events) | 4.000 (and 0.00 Events) | MISSED |",
		"| half the peer's | 7.00 ms | 14.00 ms | met |",
		"| CPU per object, 10000 against 1000 | 1.2 times or less | 1.25 times (5.00 ms) | - | MISSED |",
		"| AWS calls per object, 10000 against 1000 | 1.2 times or less | 0.50 times (1.10 calls) | - | met |",
		"| 2000 ms or less | 2001 ms (median 1000, of 2) (9 objects in the flood, 1.5 cores busy, peak 99 MiB) | - | MISSED |",
		"| 300 s or less | 300 s (0.00 calls each) | - | MISSED |",
	} {
		assert.Contains(t, table, line)
	}
	assert.NotContains(t, table, "restart", "a row that did not run is not shown")
}

func TestPercentileUsesTheNearestRank(t *testing.T) {
	var samples []time.Duration
	for i := range 100 {
		samples = append(samples, time.Duration(100-i))
	}
	assert.EqualValues(t, 99, percentile(samples, 99))
	assert.EqualValues(t, 100, percentile(samples[:10], 99))
}

func TestAuditLogCountsEachWholeLineOnce(t *testing.T) {
	dir := t.TempDir()
	log, _, err := newAuditLog(dir)
	require.NoError(t, err)
	const text = `{"objectRef":{"resource":"events","namespace":"bench"}}
{"objectRef":{"resource":"accounts"}}
{"objectRef":{"resource":"sqsqueues","namespace":"bench"}}
`
	read := func(written string) kubeWrites {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "audit.log"), []byte(written), 0o600))
		total, err := log.read()
		require.NoError(t, err)
		return total
	}
	assert.Equal(t, kubeWrites{writes: 1, events: 1}, read(text[:len(text)-9]))
	assert.Equal(t, kubeWrites{writes: 2, objectWrites: 1, events: 1}, read(text))
}

func TestSettingsAreRefusedBeforeAnythingStarts(t *testing.T) {
	for want, change := range map[string]func(*settings){
		`there is no "lateny"`: func(s *settings) { s.rows = []string{"lateny"} },
		"at least 1":           func(s *settings) { s.samples = 0 },
		"together":             func(s *settings) { s.peer = "peer" },
		"missing-peer":         func(s *settings) { s.peer, s.peerCRDs = "missing-peer", "." },
	} {
		s := settings{rows: rowGroups, size: 1, large: 1, unrelated: 1, samples: 1}
		require.NoError(t, s.check())
		change(&s)
		assert.ErrorContains(t, s.check(), want)
	}
}
