package printable

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFewCountsWhatIsPastTheFifth(t *testing.T) {
	assert.Equal(t, "a, b, c, d, e", Few(strings.Split("abcde", "")))
	assert.Equal(t, "a, b, c, d, e and 2 more", Few(strings.Split("abcdefg", "")))
}
