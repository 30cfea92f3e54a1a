package ui

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestCleanLeavesNothingThatATerminalObeys(t *testing.T) {
	assert.Equal(t, `\u001b[31mred two lines na\u202eïve \u009b2J`, Clean("\x1b[31mred two\nlines na\u202eïve \u009b2J"))
}

func TestColourNeedsATerminal(t *testing.T) {
	assert.Equal(t, "text", PainterFor(&bytes.Buffer{}).Paint(Red, "text"))
	assert.Equal(t, "\x1b[31mte\\u001b[2Jxt\x1b[0m", Painter{On: true}.Paint(Red, "te\x1b[2Jxt"))
}

func TestJSONEscapesControlCharactersAndKeepsTheirMeaning(t *testing.T) {
	const text = "<é>\x1b\u009b\x7f\u202e"
	var out bytes.Buffer
	require.NoError(t, WriteJSON(&out, text))
	assert.Equal(t, `"<é>\u001b\u009b\u007f\u202e"`+"\n", out.String())
}

func TestYAMLMeansTheSameAsJSON(t *testing.T) {
	pieces := []string{
		"on", "No", "y", "null", "~", "012", "1e3", "0x1F", "1:30", "2010-09-09", "<<", "=",
		" ", "\n", "\t", "\r", "#", ": ", "- ", "é", "😀", "'", `"`, "|", "\u0085", "\u2028", "\ufeff", "a", "---",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		value := map[string]any{"k" + text: []any{text, map[string]any{"inner": text}}}
		document, err := ToYAML(value)
		require.NoError(t, err)
		var back map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &back), document)
		require.Equal(t, value, back, document)
	}
}

func TestYAMLKeepsEveryDigit(t *testing.T) {
	document, err := ToYAML(json.RawMessage(`{"big":123456789012345678901234567890,"float":1e+21,"on":null,"empty":{}}`))
	require.NoError(t, err)
	assert.Equal(t, "big: 123456789012345678901234567890\nfloat: 1.0e+21\n\"on\": null\nempty: {}\n", document)
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	source, sink := io.Pipe()
	t.Cleanup(func() { assert.NoError(t, sink.Close()) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := io.ReadAll(interruptible{ctx, source})
	assert.ErrorIs(t, err, context.Canceled)
}
