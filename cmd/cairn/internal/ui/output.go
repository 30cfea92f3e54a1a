package ui

import (
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/internal/printable"
)

// Output is a standard stream that escapes control characters, whichever command or log wrote them. Only on a terminal
// do a Painter's colours pass.
type Output struct {
	stream   io.Writer
	coloured bool

	mutex sync.Mutex
	// partial is the start of a character that the next write ends.
	partial string
}

// NewOutput wraps a stream.
func NewOutput(stream io.Writer) *Output {
	return &Output{stream: stream, coloured: PainterFor(stream).On}
}

// Write implements io.Writer.
func (o *Output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	text := o.partial + string(data)
	end := len(text)
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if !utf8.FullRuneInString(text[i:]) {
			end = i
		}
	}
	text, o.partial = text[:end], text[end:]

	var escaped strings.Builder
	from := 0
	if o.coloured {
		for _, code := range colourCode.FindAllStringIndex(text, -1) {
			escaped.WriteString(printable.Lines(text[from:code[0]]) + text[code[0]:code[1]])
			from = code[1]
		}
	}
	escaped.WriteString(printable.Lines(text[from:]))
	if _, err := io.WriteString(o.stream, escaped.String()); err != nil {
		return 0, err
	}
	return len(data), nil
}

// beneath returns the stream that an Output wraps, and any other as it is.
func beneath(stream any) any {
	if output, isOutput := stream.(*Output); isOutput {
		return output.stream
	}
	return stream
}

// Redraw replaces what a terminal shows.
func Redraw(w io.Writer, screen string) error {
	if _, err := io.WriteString(beneath(w).(io.Writer), "\x1b[H\x1b[2J"); err != nil {
		return err
	}
	_, err := io.WriteString(w, screen)
	return err
}
