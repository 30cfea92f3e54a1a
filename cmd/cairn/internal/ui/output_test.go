package ui

import (
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputEscapesHoweverTextIsSplit(t *testing.T) {
	const text = "é😀\t\x1b[31m\u202e\u009b\n"
	for cut := range len(text) {
		var stream strings.Builder
		output := NewOutput(&stream)
		for _, part := range []string{text[:cut], text[cut:]} {
			n, err := io.WriteString(output, part)
			require.NoError(t, err)
			require.Len(t, part, n)
		}
		assert.Equal(t, "é😀\t"+`\u001b[31m\u202e\u009b`+"\n", stream.String())
	}
}

func TestATerminalObeysOnlyCairn(t *testing.T) {
	var stream strings.Builder
	require.NoError(t, Redraw(&Output{stream: &stream, coloured: true}, Painter{On: true}.Paint(Red, "a")+"\x1b[8m\x1b[2J"))
	assert.Equal(t, "\x1b[H\x1b[2J\x1b[31ma\x1b[0m"+`\u001b[8m\u001b[2J`, stream.String())
}

func TestAnEscapedLogIsStillJSON(t *testing.T) {
	const text = "\x1b\x7f\u009b\u202e"
	var stream strings.Builder
	slog.New(slog.NewJSONHandler(NewOutput(&stream), nil)).Info(text)
	assert.False(t, strings.ContainsAny(stream.String(), text))
	var line struct{ Msg string }
	require.NoError(t, json.Unmarshal([]byte(stream.String()), &line))
	assert.Equal(t, text, line.Msg)
}
