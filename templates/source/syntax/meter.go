package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-operator/cairn/internal/limits"
)

// maxFileTokens leaves room for the tokens of limits.FileValues keys and values.
const maxFileTokens = limits.FileValues / limits.Values * limits.DocumentTokens

// meter feeds a text to a decoder, and cuts it off once a document is past a limit. A decoder builds all of a document
// before anyone can look at it, in up to 170 times the room of its text.
type meter struct {
	text []byte
	// single holds the whole text to the limits of one document.
	single bool
	// decoder is nil for JSON, which is measured exactly before it is decoded.
	decoder *yaml.Decoder

	offset, tokens int
	// counted is the decoder's own count at the last read.
	counted int
	// startOffset and startTokens are those at which the present document began. isBulk is set once it turns out to be.
	startOffset, startTokens int
	isBulk                   bool

	refusal error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.offset == len(m.text) {
		return 0, io.EOF
	}
	chunk := m.text[m.offset:min(m.offset+len(p), m.offset+chunkBytes, len(m.text))]
	switch {
	case m.decoder != nil && !m.countTokens():
		m.refusal = errNoCounters
	case m.tokens > maxFileTokens:
		m.refuse(m.offset, "the file", maxFileTokens, "YAML tokens")
	case m.tokens-m.startTokens > limits.DocumentTokens && !m.inBulk(m.offset):
		m.refuse(m.offset, "the document", limits.DocumentTokens, "YAML tokens (about four to a line)")
	case m.offset-m.startOffset > limits.DocumentBytes && !m.inBulk(m.offset):
		m.refuse(m.offset, "the document", limits.DocumentBytes, "bytes")
	}
	if m.refusal != nil {
		return 0, m.refusal
	}
	m.offset += len(chunk)
	return copy(p, chunk), nil
}

// chunkBytes is how much a decoder gets between two checks.
const chunkBytes = 512

var errNoCounters = errors.New("this build's YAML library does not say how much it has read, so no YAML is read: use JSON")

// countTokens reads the library's own counters, and reports whether they are there. A count of bytes cannot stand in for
// them: it does not tell a long text, which is cheap, from as many bytes of values.
func (m *meter) countTokens() bool {
	parser := field(reflect.ValueOf(m.decoder), "parser", "parser")
	parsed, comments := field(parser, "tokens_parsed"), field(parser, "comments")
	if !parsed.CanInt() || comments.Kind() != reflect.Slice {
		return false
	}
	count := number(parsed) + commentTokens*comments.Len()
	fresh := max(count-m.counted, 0)
	// A ? alone makes two nodes, a key and a value, where any other token makes at most one.
	bare := bytes.Count(m.text[max(m.offset-chunkBytes, 0):m.offset], []byte("?"))
	m.counted, m.tokens = count, m.tokens+fresh+min(fresh, bare)
	return true
}

// commentTokens is what a block of comments counts as. The library keeps them in a list that it copies as it grows.
const commentTokens = 4

// bulkSigns are in a list of objects and in a CRD, either of which may honestly be as large as its file.
var bulkSigns = []string{"\nitems:", "\n- ", `"items"`, "CustomResourceDefinition"}

func (m *meter) inBulk(end int) bool {
	if m.single || m.isBulk {
		return m.isBulk
	}
	// The decoder reads ahead, so the document began a little before that offset.
	seen := m.text[max(m.startOffset-2*chunkBytes, 0):end]
	m.isBulk = bytes.HasPrefix(bytes.TrimSpace(m.text), []byte("[")) && hasOutsideComments(seen, `"kind"`)
	for _, sign := range bulkSigns {
		m.isBulk = m.isBulk || hasOutsideComments(seen, sign)
	}
	return m.isBulk
}

// hasOutsideComments takes a # after a quote on its line for text, as it may be, so that no honest list is refused.
func hasOutsideComments(text []byte, sign string) bool {
	for {
		at := bytes.Index(text, []byte(sign))
		if at < 0 {
			return false
		}
		line := text[bytes.LastIndexAny(text[:at+1], "\r\n")+1 : at+1]
		if first := bytes.IndexAny(line, `#"'`); first < 0 || line[first] != '#' {
			return true
		}
		end := bytes.IndexAny(text[at:], "\r\n")
		if end < 0 {
			return false
		}
		text = text[at+end:]
	}
}

func (m *meter) refuse(offset int, subject string, limit int, unit string) {
	m.refusal = errorAt(m.text, offset, fmt.Sprintf("%s has more than the limit of %s %s; split it", subject, limits.Number(limit), unit))
}

// nextDocument starts the count again.
func (m *meter) nextDocument() {
	if !m.single {
		m.startOffset, m.startTokens, m.isBulk = m.offset, m.tokens, false
	}
}

// A %TAG directive's prefix is copied into every value that uses it, and each directive is compared with all the others.
const maxTagDirectives, maxTagDirective = 100, 100

func checkTagDirectives(text []byte) error {
	for count, at := 0, 0; ; at++ {
		found := bytes.Index(text[at:], []byte("%TAG"))
		if found < 0 {
			return nil
		}
		at += found
		// Only at the start of a line is it a directive. YAML has line breaks outside ASCII too.
		if at > 0 && text[at-1] >= ' ' && text[at-1] <= '~' {
			continue
		}
		line := text[at:min(at+maxTagDirective+1, len(text))]
		if count++; count > maxTagDirectives || len(line) > maxTagDirective && !bytes.ContainsAny(line, "\r\n") {
			message := fmt.Sprintf("the limit is %d %%TAG directives of %d bytes each; remove them", maxTagDirectives, maxTagDirective)
			return errorAt(text, at, message)
		}
	}
}

// field follows unexported fields of the YAML library. It returns the zero Value where there is none.
func field(v reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}

func number(v reflect.Value) int {
	if !v.CanInt() {
		return 0
	}
	return int(v.Int())
}
