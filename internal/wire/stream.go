package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// ReadList reads a page of a list, and holds only one item at a time. Each is valid only during its visit.
func ReadList(page io.Reader, visit func(item []byte) error) (metav1.ListMeta, error) {
	var meta metav1.ListMeta
	c := &cutter{in: bufio.NewReaderSize(page, 32<<10)}
	if !c.opens('{') {
		return meta, c.failure("a list")
	}
	for {
		key, end, err := c.cut()
		if err != nil || end == '}' {
			return meta, err
		}
		name := string(key)
		if name == `"items"` && c.peek() == '[' {
			if err := c.elements(visit); err != nil {
				return meta, err
			}
		}
		value, end, err := c.cut()
		if err == nil && name == `"metadata"` {
			err = json.Unmarshal(value, &meta)
		}
		if err != nil || end == '}' {
			return meta, err
		}
	}
}

// cutter cuts JSON into values, at any depth of nesting. It leaves their syntax to the decoder.
type cutter struct {
	in    *bufio.Reader
	value []byte
	err   error
}

// peek returns the next byte that is not a space, or 0.
func (c *cutter) peek() byte {
	for {
		next, err := c.in.Peek(1)
		if c.err = err; err != nil {
			return 0
		}
		if len(bytes.TrimSpace(next)) > 0 {
			return next[0]
		}
		_, _ = c.in.Discard(1) // It has just been seen.
	}
}

func (c *cutter) opens(bracket byte) bool {
	if c.peek() != bracket {
		return false
	}
	_, _ = c.in.Discard(1) // It has just been seen.
	return true
}

func (c *cutter) failure(wanted string) error {
	switch {
	case errors.Is(c.err, io.EOF):
		return io.ErrUnexpectedEOF
	case c.err != nil:
		return c.err
	default:
		return fmt.Errorf("the reply is not %s", wanted)
	}
}

// cut returns the text up to the next colon, comma or closing bracket that is not inside it, and that byte.
func (c *cutter) cut() (value []byte, end byte, err error) {
	c.value = c.value[:0]
	depth, inString, escaped := 0, false, false
	for {
		if _, c.err = c.in.Peek(1); c.err != nil {
			return nil, 0, c.failure("JSON")
		}
		chunk, _ := c.in.Peek(c.in.Buffered())
		for i, b := range chunk {
			switch {
			case escaped:
				escaped = false
			case inString:
				escaped, inString = b == '\\', b != '"'
			case b == '"':
				inString = true
			case b == '{' || b == '[':
				depth++
			case depth > 0 && (b == '}' || b == ']'):
				depth--
			case depth == 0 && (b == '}' || b == ']' || b == ',' || b == ':'):
				c.value = append(c.value, chunk[:i]...)
				_, err = c.in.Discard(i + 1)
				return bytes.TrimSpace(c.value), b, err
			}
		}
		c.value = append(c.value, chunk...)
		_, _ = c.in.Discard(len(chunk)) // It has just been seen.
	}
}

func (c *cutter) elements(visit func([]byte) error) error {
	if !c.opens('[') {
		return c.failure("a list")
	}
	for {
		element, end, err := c.cut()
		if err == nil && len(element) > 0 {
			err = visit(element)
		}
		if err != nil || end != ',' {
			return err
		}
	}
}

// EventDecoder is a watch.Decoder for a watch in JSON, in which the API server ends each event with a newline.
type EventDecoder struct {
	stream io.Closer
	lines  *bufio.Reader
	decode DecodeFunc
}

// DecodeFunc makes an object of its text, and keeps none of that.
type DecodeFunc func(text []byte) (runtime.Object, error)

// Object is a pointer to an object's Go type.
type Object[T any] interface {
	*T
	metav1.Object
	runtime.Object
}

// As is the DecodeFunc for one Go type.
func As[T any, P Object[T]](text []byte) (runtime.Object, error) {
	object := P(new(T))
	return object, Decode(text, object)
}

// NewEventDecoder returns a decoder that owns the stream.
func NewEventDecoder(stream io.ReadCloser, decode DecodeFunc) *EventDecoder {
	return &EventDecoder{stream, bufio.NewReader(stream), decode}
}

// Close ends the watch.
func (d *EventDecoder) Close() { _ = d.stream.Close() }

// Decode reads the next event.
func (d *EventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	line, err := d.lines.ReadBytes('\n')
	if errors.Is(err, io.EOF) && len(line) > 0 {
		return "", nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return "", nil, err
	}
	var eventType watch.EventType
	var object runtime.Object
	_ = json.Unmarshal(memberOf(line, "type"), &eventType) // What is no string is no type, either.
	switch text := memberOf(line, "object"); eventType {
	case watch.Error:
		object = &metav1.Status{}
		err = json.Unmarshal(text, object)
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		object, err = d.decode(text)
	default:
		err = errors.New("it has no known type")
	}
	if err != nil {
		return "", nil, fmt.Errorf("reading a watch event: %w", err)
	}
	return eventType, object, nil
}
