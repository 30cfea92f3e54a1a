package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/cairn-operator/cairn/templates/source/syntax"
)

const byteOrderMark = "\ufeff"

// DecodeText turns UTF-8, UTF-16 or UTF-32, with or without a byte-order mark,
// into UTF-8 without one. It refuses other encodings, which it could only guess.
func DecodeText(data []byte) ([]byte, error) {
	text := data
	if wide := wideEncoding(data); wide != nil {
		var err error
		if text, err = wide.NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
		// The decoder replaces what it cannot read, which only a round trip shows.
		if again, err := wide.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data) {
			return nil, errors.New("damaged UTF-16 or UTF-32 text; save the file as UTF-8")
		}
	}
	line := 0
	for row := range bytes.Lines(text) {
		line++
		if !utf8.Valid(row) || bytes.IndexByte(row, 0) >= 0 {
			column := bytes.IndexAny(row, "\x00\ufffd") + 1
			return nil, &syntax.Error{Line: line, Column: column, Message: "not UTF-8 or UTF-16 text; save the file as UTF-8"}
		}
	}
	return withoutMarks(text), nil
}

// withoutMarks looks at every line, since files that were joined with cat keep a mark at the start of each part.
func withoutMarks(text []byte) []byte {
	if !bytes.Contains(text, []byte(byteOrderMark)) {
		return text
	}
	kept := make([]byte, 0, len(text))
	for row := range bytes.Lines(text) {
		kept = append(kept, bytes.TrimLeft(row, byteOrderMark)...)
	}
	return kept
}

// wideEncoding detects UTF-16 and UTF-32 by the byte-order mark, or else by the zero bytes of the first character,
// which in a manifest is ASCII. It returns nil for UTF-8.
func wideEncoding(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0 && data[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case len(data) >= 4 && data[2] == 0 && data[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case data[0] == 0, data[0] == 0xFE && data[1] == 0xFF:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case data[1] == 0, data[0] == 0xFF && data[1] == 0xFE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}
