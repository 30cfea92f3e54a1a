package raw

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// origin says where one byte of a text came from.
type origin = byte

const (
	byAuthor origin = 'a'
	// byUser is a value that an instance or a Stack gave, or anything made from one.
	byUser origin = 'u'
	// ownSecret is the ARN of a secret that this stack made, or that an object it refers to did.
	ownSecret origin = 'o'
	// token stands for a value that a preview does not know.
	token origin = '?'
)

// form is a value as CloudFormation would build it, with expr.AnyText or expr.AnyName where only it can know. It is
// a text, or else a list. An object counts as a list of its keys and values.
type form struct {
	text string
	// origins has a byte for each of the text's, and one for an empty text.
	origins []origin

	isList bool
	items  []forms
	// uneven is true for a list in which an item may really be several.
	uneven bool
}

// forms are those that one expression may take.
type forms []form

func textBy(text string, by origin) form {
	return form{text: text, origins: bytes.Repeat([]byte{by}, max(len(text), 1))}
}

func (s form) slice(start, end int) form {
	return form{text: s.text[start:end], origins: s.origins[start:end]}
}

func (s form) has(by origin) bool {
	return slices.Contains(s.origins, by) || slices.ContainsFunc(s.items, func(item forms) bool { return item.has(by) })
}

func (all forms) has(by origin) bool {
	return slices.ContainsFunc(all, func(s form) bool { return s.has(by) })
}

func (s form) isKnown() bool {
	return !s.isList && !strings.ContainsAny(s.text, expr.AnyText+expr.AnyName) && !s.has(token)
}

// known returns the text of an expression that can have only one.
func (all forms) known() (string, bool) {
	if len(all) != 1 {
		return "", false
	}
	return all[0].text, all[0].isKnown()
}

// source is the origin of a value that is chosen by these.
func (all forms) source() origin {
	switch {
	case all.has(token):
		return token
	case all.has(byUser):
		return byUser
	default:
		return byAuthor
	}
}

// concat joins texts. A user who leaves a value empty has chosen too, so the byte before it counts as theirs.
func concat(pieces []form) form {
	size := 0
	for _, piece := range pieces {
		size += len(piece.text)
	}
	var text strings.Builder
	text.Grow(size)
	origins := make([]origin, 0, size)
	emptied := false
	for _, piece := range pieces {
		text.WriteString(piece.text)
		origins = append(origins, piece.origins[:len(piece.text)]...)
		if piece.text == "" && piece.has(byUser) {
			emptied = true
			if len(origins) > 0 {
				origins[len(origins)-1] = byUser
			}
		}
	}
	if text.Len() == 0 && emptied {
		return textBy("", byUser)
	}
	return form{text: text.String(), origins: origins}
}

// split cuts a text. A part of a secret's ARN is no longer that secret's.
func (s form) split(separator string) form {
	list := form{isList: true, uneven: !s.isKnown()}
	s.origins = bytes.ReplaceAll(s.origins, []byte{ownSecret}, []byte{byUser})
	empty := textBy("", forms{s}.source())
	start := 0
	for text := range strings.SplitSeq(s.text, separator) {
		piece := empty
		if text != "" {
			piece = s.slice(start, start+len(text))
		}
		list.items = append(list.items, forms{piece})
		start += len(text) + len(separator)
	}
	return list
}
