package ui

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"

	"github.com/cairn-operator/cairn/internal/printable"
)

// colourCode matches what a Painter adds to text.
var colourCode = regexp.MustCompile(`\x1b\[(0|2|3[1-3])m`)

// Clean makes untrusted text one line, with its control characters escaped.
func Clean(text string) string { return printable.Line(text) }

// Warnf writes one line about something that does not stop the command.
func Warnf(w io.Writer, format string, args ...any) {
	// There is nowhere left to report a broken standard error.
	_, _ = fmt.Fprintln(w, "warning:", Clean(fmt.Sprintf(format, args...)))
}

// Count returns "1 object" or "2 objects".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := beneath(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Height returns the number of lines in a terminal, and 0 for any other stream.
func Height(stream any) int {
	if file, ok := beneath(stream).(*os.File); ok {
		if _, height, err := term.GetSize(int(file.Fd())); err == nil {
			return height
		}
	}
	return 0
}

// Colour is an ANSI colour.
type Colour string

// The colours in use.
const (
	Plain  Colour = ""
	Faint  Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Painter colours text, or with its zero value leaves it plain.
type Painter struct{ On bool }

// PainterFor colours only on a terminal, and never with NO_COLOR set.
func PainterFor(w io.Writer) Painter {
	return Painter{On: IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Paint cleans text and colours it.
func (p Painter) Paint(colour Colour, text string) string {
	text = Clean(text)
	if !p.On || colour == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

// Table lines up columns. Cells may be painted. The last cell of a row is not padded and sets no width.
func Table(rows [][]string) string {
	width := func(cell string) int { return len([]rune(colourCode.ReplaceAllString(cell, ""))) }
	widths := map[int]int{}
	for _, row := range rows {
		for i := range len(row) - 1 {
			widths[i] = max(widths[i], width(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", max(widths[i]-width(cell), 0)+2))
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return table.String()
}
