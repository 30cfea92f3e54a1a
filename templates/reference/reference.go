// Package reference reads the $(...) syntax by which an object names a value from elsewhere.
package reference

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Source is where a reference's value comes from. Prefixed sources equal their prefix.
type Source string

// The sources.
const (
	Object         Source = "object"
	Self           Source = "self"
	ConfigMap      Source = "ConfigMap"
	Secret         Source = "Secret"
	AWS            Source = "aws"
	Cairn          Source = "cairn"
	AccountValue   Source = "cairn:values"
	SSM            Source = "ssm"
	SSMSecure      Source = "ssm-secure"
	SecretsManager Source = "secretsmanager"
)

// PlannedARN is the output that needs only the other object's spec, not its stack.
const PlannedARN = "plannedArn"

// ObjectName is the key, under cairn:, of the object's own name.
const ObjectName = "name"

// Reference names one value.
type Reference struct {
	Source Source
	// Namespace and Kind are set only for an Object, and Namespace only when the reference gives one.
	Namespace, Kind string
	// Name is that of the object, ConfigMap, Secret, parameter or AWS secret.
	Name string
	// Key is the output, the data key, the name after aws:, cairn: or cairn:values., or a secret's JSON key.
	Key string
	// Split asks for a comma-separated value to be spliced into a list.
	Split bool
}

// Part is a run of plain text, or one reference.
type Part struct {
	Text string
	Ref  *Reference
}

// IsObjectName is true for $(cairn:name).
func (p Part) IsObjectName() bool {
	return p.Ref != nil && p.Ref.Source == Cairn && p.Ref.Key == ObjectName
}

// Target returns the object that an Object reference names.
func (r Reference) Target() v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{Kind: r.Kind, Name: r.Name, Namespace: r.Namespace}
}

// Dynamic reports whether the value is kept in SSM or Secrets Manager.
func (r Reference) Dynamic() bool {
	return r.Source == SSM || r.Source == SSMSecure || r.Source == SecretsManager
}

// IsPlain reports whether the value is looked up and is no secret: an object's output, a ConfigMap's key or an Account's value.
func (r Reference) IsPlain() bool {
	return r.Source == Object || r.Source == ConfigMap || r.Source == AccountValue
}

// String returns the reference as a user writes it.
func (r Reference) String() string {
	var body string
	switch r.Source {
	case Object:
		body = r.Target().String() + "/" + r.Key
	case Self:
		body = "self/" + r.Key
	case ConfigMap, Secret:
		body = string(r.Source) + "/" + r.Name + "/" + r.Key
	case AWS, Cairn:
		body = string(r.Source) + ":" + r.Key
	case AccountValue:
		body = string(r.Source) + "." + r.Key
	default:
		body = string(r.Source) + ":" + r.Name
		if r.Key != "" {
			body += "#" + r.Key
		}
	}
	if r.Split {
		body = "split:" + body
	}
	return "$(" + body + ")"
}

// Escape returns text that Parse reads back as the same plain text.
func Escape(text string) string { return strings.ReplaceAll(text, "$(", "$$(") }

// IsIn reports whether text holds a reference, or something that is meant as one.
func IsIn(text string) bool {
	parts, err := Parse(text)
	return err != nil || slices.ContainsFunc(parts, func(part Part) bool { return part.Ref != nil })
}

// Parse splits text into plain runs and references. Text that only resembles a reference, such as $(date), stays text.
func Parse(text string) ([]Part, error) {
	var parts []Part
	var plain strings.Builder
	flush := func() {
		if plain.Len() > 0 {
			parts = append(parts, Part{Text: plain.String()})
			plain.Reset()
		}
	}
	for {
		before, after, found := strings.Cut(text, "$(")
		plain.WriteString(before)
		if !found {
			flush()
			return parts, nil
		}
		text = after
		if strings.HasSuffix(before, "$") {
			plain.WriteByte('(')
			continue
		}
		body := after[:bodyLength(after)]
		ref, err := read(body, strings.HasPrefix(after[len(body):], ")"))
		if err != nil {
			return nil, err
		}
		if ref == nil {
			plain.WriteString("$(")
			continue
		}
		flush()
		parts = append(parts, Part{Ref: ref})
		text = after[len(body)+1:]
	}
}

func bodyLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("/:._#@+=-", rune(c)) {
			return i
		}
	}
	return len(text)
}

const maxLength = 1024

var (
	kindName     = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	objectName   = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)
	keyName      = regexp.MustCompile(`^[-._a-zA-Z0-9]+$`)
	parameterRef = regexp.MustCompile(`^/?[\w.-]+(/[\w.-]+)*(:[0-9]+)?$`)
	secretName   = regexp.MustCompile(`^/?[\w+=.@-]+(/[\w+=.@-]+)*$`)

	contextNames = map[Source][]string{AWS: {"accountId", "region", "partition"}, Cairn: {"cluster", "namespace", ObjectName, "values.KEY"}}
)

// read returns nil for a body that is plain text, and an error for one that is meant as a reference and is not one.
func read(body string, closed bool) (*Reference, error) {
	inner, split := strings.CutPrefix(body, "split:")
	ref, problem := readPrefixed(inner)
	if ref == nil && problem == "" {
		ref, problem = readPath(inner, closed)
	}
	switch {
	case ref == nil && problem == "" && !split:
		return nil, nil
	case len(body) > maxLength:
		body, problem = body[:40]+"...", fmt.Sprintf("it is longer than %d characters", maxLength)
	case !closed:
		problem = "it has no closing parenthesis, or holds a character that names cannot have"
	case problem == "" && split && (ref == nil || !ref.IsPlain()):
		problem = "split: takes an object's output, a ConfigMap key or an Account's value"
	}
	if problem != "" {
		return nil, fmt.Errorf("$(%s) is not a valid reference: %s (for plain text, write $$( in place of $()", body, problem)
	}
	ref.Split = split
	return ref, nil
}

func readPrefixed(body string) (*Reference, string) {
	prefix, rest, found := strings.Cut(body, ":")
	if !found {
		return nil, ""
	}
	if key, isValue := strings.CutPrefix(body, string(AccountValue)+"."); isValue {
		if !keyName.MatchString(key) {
			return nil, "write one of the keys of the Account's spec.values, such as $(cairn:values.vpc)"
		}
		return &Reference{Source: AccountValue, Key: key}, ""
	}
	switch source := Source(prefix); source {
	case AWS, Cairn:
		if !slices.Contains(contextNames[source], rest) {
			return nil, fmt.Sprintf("the names under %s: are %s", prefix, strings.Join(contextNames[source], ", "))
		}
		return &Reference{Source: source, Key: rest}, ""
	case SSM, SSMSecure:
		if !parameterRef.MatchString(rest) || hasDotSegment(rest) {
			return nil, "write a parameter's name, such as $(" + prefix + ":/shop/key)"
		}
		return &Reference{Source: source, Name: rest}, ""
	case SecretsManager:
		name, key, hasKey := strings.Cut(rest, "#")
		if !secretName.MatchString(name) || hasDotSegment(name) || hasKey && !keyName.MatchString(key) {
			return nil, "write a secret's name and an optional JSON key, such as $(secretsmanager:shop/db#password)"
		}
		return &Reference{Source: source, Name: name, Key: key}, ""
	default:
		return nil, ""
	}
}

func hasDotSegment(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "." || segment == ".." })
}

func readPath(body string, closed bool) (*Reference, string) {
	segments := strings.SplitN(body, "/", 6)
	if len(segments) < 2 {
		return nil, ""
	}
	if segments[0] == string(Self) && len(segments) != 4 {
		if len(segments) != 2 || !keyName.MatchString(segments[1]) {
			return nil, "write $(self/OUTPUT)"
		}
		return &Reference{Source: Self, Key: segments[1]}, ""
	}
	namespace := ""
	if len(segments) > 2 && objectName.MatchString(segments[0]) && kindName.MatchString(segments[1]) {
		namespace, segments = segments[0], segments[1:]
	}
	kind := segments[0]
	wellFormed := len(segments) == 3 && objectName.MatchString(segments[1]) && keyName.MatchString(segments[2])
	if !wellFormed || !closed || !kindName.MatchString(kind) {
		return nil, misspelling(kind, wellFormed)
	}
	ref := &Reference{Source: Object, Namespace: namespace, Kind: kind, Name: segments[1], Key: segments[2]}
	if source := Source(kind); source == ConfigMap || source == Secret {
		if namespace != "" {
			return nil, "a " + kind + " is read only from the object's own namespace"
		}
		ref.Source, ref.Kind = source, ""
	}
	return ref, ""
}

// misspelling says what is wrong with a path that begins with a kind's name. Other paths are plain text.
func misspelling(kind string, wellFormed bool) string {
	if _, known := catalog.Find(kind); known || kind == string(ConfigMap) || kind == string(Secret) {
		return "write $(" + kind + "/NAME/KEY), with the name in lower case"
	}
	if name, known := spellings()[strings.ToLower(kind)]; known && wellFormed {
		return "the kind is spelled " + name
	}
	return ""
}

// spellings holds each kind under its name in lower case.
var spellings = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{"configmap": string(ConfigMap), "secret": string(Secret)}
	for _, entry := range catalog.Kinds() {
		kinds[strings.ToLower(entry.Kind)] = entry.Kind
	}
	return kinds
})
