package bootstrap

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
)

// keepSecrets is what a stack needs for the companion secret that holds a sensitive attribute.
var keepSecrets = []string{
	"secretsmanager:CreateSecret", "secretsmanager:DeleteSecret", "secretsmanager:DescribeSecret",
	"secretsmanager:TagResource", "secretsmanager:UntagResource", "secretsmanager:UpdateSecret",
}

// rights is what a set of kinds needs.
type rights struct {
	// own are the kinds' own actions, related those in other services, and data those that only workloads use.
	own, related, data []string
	// reads and taggedReads are for drift detection.
	reads       []string
	taggedReads []services.TaggedReads
	// iam is what the IAM kinds need.
	iam services.TypeRights
	// linked are the services that make a service-linked role on first use.
	linked []string
	// leftOut are the kinds that get no rights, and unread the services that get no reads for drift.
	leftOut, unread []string
}

func selectRights(kinds []catalog.Entry) rights {
	var r rights
	for _, kind := range kinds {
		r.add(kind)
	}
	r.linked = sortedSet(r.linked)
	r.unread = sortedSet(r.unread)
	return r
}

func (r *rights) add(kind catalog.Entry) {
	name := services.NameOf(kind.Type)
	service, own := services.Named(name).Rights, services.Of(kind.Type).Rights
	if services.NeedsAllowance(kind.Type) || service.None {
		r.leftOut = append(r.leftOut, kind.Kind)
		return
	}
	if services.GuardOf(kind.Type).Bounded != nil {
		r.iam.Bounded = append(r.iam.Bounded, own.Bounded...)
		r.iam.ByPath = append(r.iam.ByPath, own.ByPath...)
		r.iam.Reads = append(r.iam.Reads, own.Reads...)
	} else {
		r.own = append(r.own, ownActions(name, service, own)...)
		if len(service.Reads) == 0 {
			r.unread = append(r.unread, name)
		}
	}
	r.related = slices.Concat(r.related, service.Related, own.Related)
	if carriesSecret(kind) {
		r.related = append(r.related, keepSecrets...)
	}
	r.data = append(r.data, service.Data...)
	r.reads = slices.Concat(r.reads, service.Reads, own.Reads)
	if own.TaggedReads != nil {
		r.taggedReads = append(r.taggedReads, *own.TaggedReads)
	}
	for _, principal := range service.Linked {
		r.linked = append(r.linked, principal+".amazonaws.com")
	}
}

// ownActions is the whole service, unless the type names fewer.
func ownActions(name string, service services.ServiceRights, own services.TypeRights) []string {
	if len(own.Own) > 0 {
		return own.Own
	}
	if len(service.Prefixes) == 0 {
		return []string{strings.ToLower(name) + ":*"}
	}
	var wildcards []string
	for _, prefix := range service.Prefixes {
		wildcards = append(wildcards, prefix+":*")
	}
	return wildcards
}

// carriesSecret is true if a kind's stack may hold a companion secret for a sensitive attribute.
func carriesSecret(kind catalog.Entry) bool {
	t, known := catalog.ByKind(kind.Kind)
	return known && slices.ContainsFunc(t.Attributes, func(a catalog.Attribute) bool { return a.Sensitive })
}

func sortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// spaced writes lists of actions as allow and deny take them.
func spaced(lists ...[]string) string { return strings.Join(slices.Concat(lists...), " ") }
