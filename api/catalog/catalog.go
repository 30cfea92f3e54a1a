// Package catalog describes every CloudFormation resource type: its kind, its
// properties and attributes, and what replaces it.
//
// The facts live in data/, which hack/cataloggen writes. A type is parsed on
// first use and then shared, so callers must not change what they are given.
package catalog

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-operator/cairn/api/catalog/naming"
)

var (
	//go:embed data/index.txt
	indexText string
	//go:embed data/services
	serviceFiles embed.FS

	index       = sync.OnceValue(func() []Entry { return must(parseIndex(indexText)) })
	parsedTypes sync.Map // kind to *Type
)

// Entry names one type in Kubernetes and in AWS.
type Entry struct {
	Kind     string // SQSQueue
	Group    string // sqs.cairn.dev
	Type     string // AWS::SQS::Queue
	Plural   string // sqsqueues
	ListKind string // SQSQueueList; not Kind+"List" where that is too long or taken
}

// Kinds lists every type, sorted by kind.
func Kinds() []Entry {
	return slices.Clone(index())
}

// Find looks a kind up without parsing its type.
func Find(kind string) (Entry, bool) {
	entries := index()
	i, ok := slices.BinarySearchFunc(entries, kind, func(e Entry, kind string) int {
		return strings.Compare(e.Kind, kind)
	})
	if !ok {
		return Entry{}, false
	}
	return entries[i], true
}

// ByKind returns the type of a kind such as SQSQueue. It is safe for concurrent use.
func ByKind(kind string) (*Type, bool) {
	entry, ok := Find(kind)
	if !ok {
		return nil, false
	}
	parsed, ok := parsedTypes.Load(entry.Kind)
	if !ok {
		parsed, _ = parsedTypes.LoadOrStore(entry.Kind, must(loadType(entry)))
	}
	return parsed.(*Type), true
}

// ByType returns a type such as AWS::SQS::Queue. It is safe for concurrent use.
func ByType(awsType string) (*Type, bool) {
	entry, ok := Find(strings.ReplaceAll(strings.TrimPrefix(awsType, "AWS::"), "::", ""))
	if !ok || entry.Type != awsType {
		return nil, false
	}
	return ByKind(entry.Kind)
}

// LowerCamel is our spelling of an AWS property or attribute: QueueUrl is
// queueUrl, and Endpoint.Address is endpointAddress. Prefer Field.Key and
// Attribute.Key, which differ from it where two names of a type would collide.
func LowerCamel(awsName string) string {
	return naming.LowerCamel(awsName)
}

func (e Entry) service() string {
	service, _, _ := strings.Cut(e.Group, ".")
	return service
}

func loadType(entry Entry) (*Type, error) {
	file, err := serviceFiles.ReadFile("data/services/" + entry.service() + ".txt")
	if err != nil {
		return nil, err
	}
	return parseType(entry, file)
}

// must panics on damaged data, which is part of the binary and never a user's input.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("the embedded catalog is damaged (run make generate): %v", err))
	}
	return value
}
