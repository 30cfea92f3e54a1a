package scope

import (
	"errors"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Outputs that every object has. Cairn knows the last two without asking the stack.
const (
	OutputID        = "id"
	OutputARN       = "arn"
	OutputRegion    = "region"
	OutputAccountID = "accountId"
)

// Place is where a stack lives.
type Place struct{ AccountID, Region, Partition string }

// Need is a value that an object waits for.
type Need struct {
	Reference reference.Reference
	// Field is where the spec asks for it.
	Field string
	// Optional means that the value is empty if the object is deployed and has no such output.
	Optional bool
	// PreferPlanned means that the object's planned ARN will do, if it has one.
	PreferPlanned bool
}

// OutputOf is the need for one output of an object.
func OutputOf(object v1alpha1.ObjectReference, key, field string) Need {
	ref := reference.Reference{Source: reference.Object, Namespace: object.Namespace, Kind: object.Kind, Name: object.Name, Key: key}
	return Need{Reference: ref, Field: field}
}

// WholeReference returns the reference that makes up all of a text, if one does.
func WholeReference(text string) (reference.Reference, bool) {
	if !strings.HasPrefix(text, "$(") {
		return reference.Reference{}, false
	}
	parts, err := reference.Parse(text)
	if err != nil || len(parts) != 1 || parts[0].Ref == nil {
		return reference.Reference{}, false
	}
	return *parts[0].Ref, true
}

// Local drops the object's own namespace from a reference, so that one value has one name.
func (s *Scope) Local(ref reference.Reference) reference.Reference {
	if ref.Namespace == s.Object.Namespace {
		ref.Namespace = ""
	}
	return ref
}

// CairnValue returns the value of a cairn: reference.
func (s *Scope) CairnValue(ref reference.Reference) string {
	switch ref.Key {
	case "cluster":
		return s.Cluster
	case reference.ObjectName:
		return s.Object.Name
	default:
		return s.Object.Namespace
	}
}

// AccountValue returns the value of a cairn:values reference, for what must be known before Bind. The template itself takes
// it as a parameter, where it is checked as any other text from outside.
func (s *Scope) AccountValue(ref reference.Reference) (value string, found bool) {
	value, found = s.Account.Values[ref.Key]
	return value, found && ref.Source == reference.AccountValue
}

// ErrTooLong is why Fill gives up. The caller words it, since it knows whose limit that is.
var ErrTooLong = errors.New("the text is too long once its references are filled in")

// Fill joins parts into text of at most limit bytes, which it measures before it builds. It knows the values of aws: and
// cairn: references, and asks for the others.
func (s *Scope) Fill(parts []reference.Part, place Place, limit int, lookup func(reference.Reference) (string, error)) (string, error) {
	pieces := make([]string, len(parts))
	for i, part := range parts {
		switch ref := part.Ref; {
		case ref == nil:
			pieces[i] = part.Text
		case ref.Source == reference.Cairn:
			pieces[i] = s.CairnValue(*ref)
		case ref.Source == reference.AWS:
			pieces[i] = map[string]string{"accountId": place.AccountID, "region": place.Region, "partition": place.Partition}[ref.Key]
		default:
			var err error
			if pieces[i], err = lookup(*ref); err != nil {
				return "", err
			}
		}
		if limit -= len(pieces[i]); limit < 0 {
			return "", ErrTooLong
		}
	}
	return strings.Join(pieces, ""), nil
}

// DynamicText is a reference to SSM or Secrets Manager as CloudFormation spells it.
func DynamicText(ref reference.Reference) string {
	if ref.Key != "" {
		return "{{resolve:secretsmanager:" + ref.Name + ":SecretString:" + ref.Key + "}}"
	}
	return "{{resolve:" + string(ref.Source) + ":" + ref.Name + "}}"
}
