package printable

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestControlsAreEscapedOnce(t *testing.T) {
	for text, want := range map[string]string{
		`naïve 😀 \u001b`:           `naïve 😀 \u001b`,
		"\x1b[2J\a\x00\x7f":        `\u001b[2J\u0007\u0000\u007f`,
		"\u009b2J\u0085":           `\u009b2J\u0085`,
		"a\u202eb\u2066c\u2028":    `a\u202eb\u2066c\u2028`,
		"one\r\ntwo\tthree":        "one  two three",
		"a lone \x9b is no letter": "a lone \ufffd is no letter",
	} {
		assert.Equal(t, want, Line(text))
		assert.Equal(t, want, Line(want))
	}
	assert.Equal(t, "one\\u000d\n\ttwo", Lines("one\r\n\ttwo"))
}
