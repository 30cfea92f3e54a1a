package sightings

import (
	"context"
	"errors"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/listing"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

// Source is the way to one AWS account and region. It has no call that writes. *cfn.Session implements it.
type Source interface {
	listing.Source
	AccountID() string
	Region() string
	Partition() string
	ReadResource(ctx context.Context, awsType, identifier string) (cfn.LiveResource, error)
	Describe(ctx context.Context, nameOrID string) (*cfn.Stack, error)
	Held() []*cfn.Stack
	Resources(ctx context.Context, stackID string) ([]cfn.Resource, error)
}

// About is the sort of a question.
type About int

// The sorts.
const (
	// Resource asks for the one of a Type whose identifier is the Name.
	Resource About = iota
	// Listing asks for the tags of every resource of a Type.
	Listing
	// Stack asks for the one with the Name.
	Stack
	// Holdings asks which resources of a Type are in this cluster's stacks.
	Holdings
)

// Question is something to read.
type Question struct {
	About About
	// Type is one from the catalog.
	Type, Name string
}

// Result has the fields of its question's sort.
type Result struct {
	// Found and Stack are nil if there is none.
	Found *templates.Found
	Stack *cfn.Stack
	// Tagged holds the tags of each listed resource that has any, by its identifier. Unread counts those that AWS would not show.
	Tagged map[string]map[string]string
	Unread int
	// Makers holds the objects whose stacks have a resource, by its physical ID.
	Makers map[string][]resolve.ID
}

// ErrTooMany ends a search that has passed limits.Searched.
var ErrTooMany = errors.New("there are too many resources to search")

// reading makes at most one call each time. It returns neither a result nor an error if it has more to do, and can be
// called again after an error.
type reading func(context.Context, Source) (*Result, error)

// newReading needs the mutex.
func (r *Registry) newReading(key Key) reading {
	t, _ := catalog.ByType(key.Type)
	switch key.About {
	case Resource:
		return readResource(t, key.Name)
	case Listing:
		return (&search{t: t, pages: listing.Of(t, nil), result: Result{Tagged: map[string]map[string]string{}}}).step
	case Stack:
		return readStack(key.Name)
	default:
		key.Question = Question{}
		if r.contents[key] == nil {
			r.contents[key] = &contents{}
		}
		return (&census{t: t, cluster: r.options.Cluster, contents: r.contents[key]}).step
	}
}

func readResource(t *catalog.Type, identifier string) reading {
	return func(ctx context.Context, source Source) (*Result, error) {
		resource, err := source.ReadResource(ctx, t.Type, identifier)
		if cfn.ClassOf(err) == cfn.NotFound {
			return &Result{}, nil
		} else if err != nil {
			return nil, err
		}
		place := templates.Place{AccountID: source.AccountID(), Region: source.Region(), Partition: source.Partition()}
		return &Result{Found: templates.ReadFound(t, place, resource.Identifier, resource.Properties)}, nil
	}
}

func readStack(name string) reading {
	return func(ctx context.Context, source Source) (*Result, error) {
		stack, err := source.Describe(ctx, name)
		if err != nil {
			return nil, err
		} else if stack == nil {
			return &Result{}, nil
		}
		return &Result{Stack: &cfn.Stack{ID: stack.ID, Name: stack.Name, Status: stack.Status, Tags: stack.Tags, Outputs: stack.Outputs}}, nil
	}
}

// search lists a type, and reads each resource whose tags the listing does not show.
type search struct {
	t     *catalog.Type
	pages *listing.Pages
	// size counts resources and pages, since a page may be empty.
	size   int
	unread []string
	// read counts the resources whose tags are known, and refusal is why the last of the others' were not shown.
	read    int
	refusal error
	result  Result
}

func (s *search) step(ctx context.Context, source Source) (*Result, error) {
	switch {
	case s.size > limits.Searched:
		return nil, ErrTooMany
	case s.pages.More():
		return nil, s.listPage(ctx, source)
	case len(s.unread) > 0:
		return nil, s.readNext(ctx, source)
	case s.read == 0 && s.refusal != nil:
		return nil, s.refusal
	default:
		return &s.result, nil
	}
}

func (s *search) listPage(ctx context.Context, source Source) error {
	entries, err := s.pages.Next(ctx, source)
	if err != nil {
		return err
	}
	s.size += max(len(entries), 1)
	for _, entry := range entries {
		if entry.NeedsRead() {
			s.unread = append(s.unread, entry.Identifier)
		} else {
			s.result.Tagged[entry.Identifier], s.read = entry.Tags, s.read+1
		}
	}
	return nil
}

// readNext passes over a resource that AWS will not show, such as a key whose policy keeps the operator out.
func (s *search) readNext(ctx context.Context, source Source) error {
	resource, err := source.ReadResource(ctx, s.t.Type, s.unread[0])
	switch cfn.ClassOf(err) {
	case "":
		s.read++
		if tags := live.Tags(s.t, resource.Properties); len(tags) > 0 {
			s.result.Tagged[s.unread[0]] = tags
		}
	case cfn.NotFound:
	case cfn.AccessDenied, cfn.Invalid:
		s.result.Unread, s.refusal = s.result.Unread+1, err
	default:
		return err
	}
	s.unread = s.unread[1:]
	return nil
}
