package expr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/internal/limits"
)

// Encode returns compact JSON in ASCII: CloudFormation gives back a ? for every other character that it was sent raw.
func Encode(value any) (string, error) {
	text, err := Compact(value)
	if err != nil || IsASCII(text) {
		return text, err
	}
	var escaped strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			const hex = "0123456789abcdef"
			escaped.Write([]byte{'\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15]})
		}
	}
	return escaped.String(), nil
}

// Compact returns JSON with no white space, and with <, > and & as they are.
func Compact(value any) (string, error) {
	var buffer strings.Builder
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("encoding the template: %w", err)
	}
	return strings.TrimSuffix(buffer.String(), "\n"), nil
}

// JSONText returns a scalar as text, and anything else as JSON.
func JSONText(value any) string {
	if text, isScalar := ScalarText(value); isScalar {
		return text
	}
	text, _ := Compact(value) // Decoded JSON always encodes.
	return text
}

// IsASCII is true for text that CloudFormation gives back unchanged.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// ReadBack returns text as CloudFormation gives it back.
func ReadBack(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return '?'
		}
		return r
	}, text)
}

// DecodeObject reads a JSON object and keeps its numbers exact. No input gives an empty object.
func DecodeObject(data []byte) (map[string]any, error) {
	var object map[string]any
	if len(data) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&object); err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
			return nil, errors.New("more text follows the object")
		}
	}
	if object == nil {
		object = map[string]any{}
	}
	return object, nil
}

// Member decodes one field of a JSON object, and spares the cost of the others.
func Member(data []byte, name string) (value any, found bool) {
	var raw []byte
	for key, member := range limits.Members(data) {
		if bytes.ContainsRune(key, '\\') {
			var unquoted string
			_ = json.Unmarshal([]byte(`"`+string(key)+`"`), &unquoted) // A damaged key matches nothing.
			key = []byte(unquoted)
		}
		if string(key) == name {
			raw = member
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	found = decoder.Decode(&value) == nil
	return value, found
}
