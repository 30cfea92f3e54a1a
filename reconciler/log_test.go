package reconciler

import (
	"errors"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGivingUpTheLeaseIsNotLoggedAsAnError(t *testing.T) {
	const whileStopping = "error received after stop sequence was engaged"
	var lines []string
	log := managerOptions(nil, Options{Log: funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{})}).Logger
	log.Error(errors.New("leader election lost"), whileStopping)
	log.Error(errors.New("a worker failed"), whileStopping)
	require.Len(t, lines, 1)
	assert.Contains(t, lines[0], "a worker failed")
}
