package limits

import (
	"bytes"
	"iter"
)

// Size is what decoding some JSON would cost.
type Size struct {
	// Bytes leaves out spaces between values and counts an escape as one byte, so that it is the same for every encoder.
	Bytes int
	// Depth is 0 for a scalar.
	Depth int
	// Values counts keys too.
	Values int
	// Mappings counts the objects among them.
	Mappings int
}

// Measure reads JSON once, without recursion or allocation. It takes any bytes, and does not check their syntax.
func Measure(text []byte) Size {
	var size Size
	depth, inWord := 0, false
	for at := 0; at < len(text); at++ {
		wasInWord := inWord
		inWord = false
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			end, escaped := endOfString(text, at)
			size.Bytes += end - at - escaped
			size.Values++
			at = end
		case '{', '[':
			depth++
			size.Depth = max(size.Depth, depth)
			size.Values++
			if text[at] == '{' {
				size.Mappings++
			}
		case '}', ']':
			depth = max(depth-1, 0)
		case ',', ':':
		default:
			if inWord = true; !wasInWord {
				size.Values++
			}
		}
		size.Bytes++
	}
	return size
}

// endOfString returns the offset of the quote that closes the one at start, or of the last byte if none does. It also
// returns how many bytes the escapes take beyond one each.
func endOfString(text []byte, start int) (end, escaped int) {
	for end = start + 1; end < len(text); end++ {
		switch text[end] {
		case '"':
			return end, escaped
		case '\\':
			rest := len(`n`)
			if bytes.HasPrefix(text[end:], []byte(`\u`)) {
				rest = len(`u0000`)
			}
			rest = min(rest, len(text)-1-end)
			end += rest
			escaped += rest
		}
	}
	return len(text) - 1, escaped
}

// Members yields each key of a JSON object, as written, with its value. It works at any depth of nesting, where a
// decoder gives up. The slices point into text.
func Members(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return
		}
		var key []byte
		depth, start := 0, 0 // start is where the present member's value begins, or 0 before its colon
		for at := 0; at < len(text); at++ {
			c := text[at]
			if depth == 1 && start > 0 && (c == ',' || c == '}') {
				if !yield(key, bytes.TrimSpace(text[start:at])) {
					return
				}
				start = 0
			}
			switch c {
			case '"':
				end, _ := endOfString(text, at)
				if start == 0 && end > at {
					key = text[at+1 : end]
				}
				at = end
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return
				}
			case ':':
				if start == 0 {
					start = at + 1
				}
			}
		}
	}
}
