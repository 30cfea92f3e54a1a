// Package listing goes through the resources of one type in AWS, for the operator's search by tags and for "cairn import".
package listing

import (
	"context"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/live"
)

// Source gives one page of a listing. *cfn.Session implements it.
type Source interface {
	ListResources(context.Context, cfn.Listing) (resources []cfn.LiveResource, next string, err error)
}

// Entry is a listed resource.
type Entry struct {
	Identifier string
	Tags       map[string]string
}

// NeedsRead is true if only a read can tell the resource's tags. A listing that shows none may only have left them out.
func (e Entry) NeedsRead() bool { return len(e.Tags) == 0 }

// MayHave is false if the listing shows that the resource lacks one of the tags.
func (e Entry) MayHave(tags map[string]string) bool {
	return e.NeedsRead() || live.HasTags(e.Tags, tags)
}

// Pages is one pass through a listing.
type Pages struct {
	awsType *catalog.Type
	next    cfn.Listing
	fetched map[string]bool
}

// Of begins a listing. within names the parent of a type that is listed only within one, and is otherwise nil.
func Of(t *catalog.Type, within map[string]string) *Pages {
	return &Pages{awsType: t, next: cfn.Listing{Type: t.Type, Within: within}, fetched: map[string]bool{}}
}

// More is false after the last page, and once AWS names a page that it has given before.
func (p *Pages) More() bool { return !p.fetched[p.next.Page] }

// Next makes one call. A page may be empty. After an error it asks for the same page again.
func (p *Pages) Next(ctx context.Context, source Source) ([]Entry, error) {
	resources, next, err := source.ListResources(ctx, p.next)
	if err != nil {
		return nil, err
	}
	p.fetched[p.next.Page] = true
	p.next.Page = next
	entries := make([]Entry, len(resources))
	for i, resource := range resources {
		entries[i] = Entry{Identifier: resource.Identifier, Tags: live.Tags(p.awsType, resource.Properties)}
	}
	return entries, nil
}
