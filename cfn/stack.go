package cfn

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// Stack is one reading of a stack. It is shared: never change it or its maps.
//
// Between an accepted Create and the first read, the view holds what is known
// by then: ID, Name, Tags, RoleARN and the status CREATE_IN_PROGRESS.
type Stack struct {
	ID, Name string
	Status   Status
	Reason   string
	// Updated is zero until the first update.
	Created, Updated          time.Time
	Tags, Parameters, Outputs map[string]string
	RoleARN                   string
	// Revision differs whenever an operation has begun, moved on or ended. It
	// is opaque, and the same in every process.
	Revision string

	operations string // IDs of the latest operations, sorted and joined
	deletion   int64  // when the latest deletion began, in Unix milliseconds
}

// List reads the live stacks that have the pool's prefix, without the view.
func (s *Session) List(ctx context.Context) ([]*Stack, error) {
	var all []*Stack
	for token := ""; ; {
		p, err := s.listPage(ctx, token)
		if err != nil {
			return nil, err
		}
		all = append(all, p.stacks...)
		token = p.next
		if token == "" {
			return all, nil
		}
	}
}

type page struct {
	stacks  []*Stack
	foreign int // live stacks without the prefix
	// created has the creation time of every stack on the page, in AWS's order.
	created []time.Time
	next    string
}

func (s *Session) listPage(ctx context.Context, token string) (page, error) {
	out, err := read(ctx, s, "DescribeStacks", s.stacks().DescribeStacks, &cloudformation.DescribeStacksInput{NextToken: optional(token)})
	if err != nil {
		return page{}, err
	}
	p := page{next: aws.ToString(out.NextToken)}
	for i := range out.Stacks {
		p.created = append(p.created, aws.ToTime(out.Stacks[i].CreationTime))
		switch raw := &out.Stacks[i]; {
		case raw.StackStatus == types.StackStatusDeleteComplete:
		case strings.HasPrefix(aws.ToString(raw.StackName), s.pool.opts.StackPrefix):
			p.stacks = append(p.stacks, newStack(raw, &s.pool.words))
		default:
			p.foreign++
		}
	}
	return p, nil
}

// describe reads one stack, and returns nil if it is missing. Only its ID finds a deleted one.
func (s *Session) describe(ctx context.Context, nameOrID string) (*Stack, error) {
	out, err := read(ctx, s, "DescribeStacks", s.stacks().DescribeStacks, &cloudformation.DescribeStacksInput{StackName: &nameOrID})
	if err != nil {
		return nil, ignore(err, NotFound)
	}
	for i := range out.Stacks {
		if raw := &out.Stacks[i]; raw.StackStatus != types.StackStatusDeleteComplete || aws.ToString(raw.StackId) == nameOrID {
			return newStack(raw, &s.pool.words), nil
		}
	}
	return nil, nil
}

func newStack(raw *types.Stack, words *interner) *Stack {
	s := &Stack{
		ID:         aws.ToString(raw.StackId),
		Name:       aws.ToString(raw.StackName),
		Status:     Status(words.intern(string(raw.StackStatus))),
		Reason:     words.intern(oneLine(aws.ToString(raw.StackStatusReason))),
		Created:    aws.ToTime(raw.CreationTime),
		Updated:    aws.ToTime(raw.LastUpdatedTime),
		RoleARN:    words.intern(aws.ToString(raw.RoleARN)),
		Tags:       toMap(raw.Tags, words, func(t types.Tag) (k, v *string) { return t.Key, t.Value }),
		Parameters: toMap(raw.Parameters, words, func(p types.Parameter) (k, v *string) { return p.ParameterKey, p.ParameterValue }),
		Outputs:    toMap(raw.Outputs, words, func(o types.Output) (k, v *string) { return o.OutputKey, o.OutputValue }),
	}
	if name := nameInID(s.ID); name == s.Name {
		s.Name = name // shares the ID's bytes
	}
	if raw.DeletionTime != nil {
		s.deletion = raw.DeletionTime.UnixMilli()
	}
	ids := make([]string, len(raw.LastOperations))
	for i, op := range raw.LastOperations {
		ids[i] = aws.ToString(op.OperationId)
	}
	slices.Sort(ids)
	s.operations = strings.Join(ids, ",")
	s.Revision = s.revision()
	return s
}

// revision hashes the parameters too, because two updates can have the same time.
func (s *Stack) revision() string {
	text := fmt.Appendf(nil, "%s %s %d %d %d %s", s.ID, s.Status, s.Created.UnixMilli(), s.Updated.UnixMilli(), s.deletion, s.operations)
	for _, key := range slices.Sorted(maps.Keys(s.Parameters)) {
		text = fmt.Appendf(text, "\x00%s=%s", key, s.Parameters[key])
	}
	h := fnv.New64a()
	_, _ = h.Write(text) // a hash never fails
	return strconv.FormatUint(h.Sum64(), 36)
}

// sameAs reports whether two readings, which may be nil, say the same.
func (s *Stack) sameAs(o *Stack) bool {
	if s == nil || o == nil {
		return s == o
	}
	return s.Revision == o.Revision && s.Reason == o.Reason && s.RoleARN == o.RoleARN &&
		maps.Equal(s.Tags, o.Tags) && maps.Equal(s.Outputs, o.Outputs)
}

// repeatedBy reports whether a reading differs only by lacking the operations,
// which AWS does not promise in every kind of answer.
func (s *Stack) repeatedBy(read *Stack) bool {
	if s == nil || read == nil || s.operations == "" || read.operations != "" {
		return false
	}
	filled := *read
	filled.operations = s.operations
	filled.Revision = filled.revision()
	return s.sameAs(&filled)
}

// nameInID returns the name in arn:...:stack/NAME/UUID, or the text itself if
// it is no stack ID.
func nameInID(id string) string {
	_, rest, ok := strings.Cut(id, ":stack/")
	if !ok {
		return id
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}

func toMap[T any](items []T, words *interner, pair func(T) (k, v *string)) map[string]string {
	if len(items) == 0 {
		return nil
	}
	m := make(map[string]string, len(items))
	for _, item := range items {
		k, v := pair(item)
		m[words.intern(aws.ToString(k))] = words.intern(aws.ToString(v))
	}
	return m
}

// interner lets stacks share the strings that they have in common. It starts
// over when full, so that strings which occur once cannot make it grow.
type interner struct {
	mu    sync.Mutex
	words map[string]string
}

func (in *interner) intern(s string) string {
	const maxWords, maxLength = 4096, 128
	if s == "" || len(s) > maxLength {
		return s
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if known, ok := in.words[s]; ok {
		return known
	}
	if in.words == nil || len(in.words) >= maxWords {
		in.words = map[string]string{}
	}
	in.words[s] = s
	return s
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
