package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog/naming"
	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

// nameFields gives a key to each field that has none, and sorts the fields by key.
func nameFields(r *resource) error {
	for _, o := range r.Objects() {
		for _, f := range o.Fields {
			f.Key = cmp.Or(f.Key, naming.LowerCamel(f.Name))
		}
		slices.SortFunc(o.Fields, func(a, b *field) int { return strings.Compare(a.Key, b.Key) })
		for i := 1; i < len(o.Fields); i++ {
			if a, b := o.Fields[i-1], o.Fields[i]; a.Key == b.Key {
				return fmt.Errorf("%s and %s would both be %s: mend one in api/catalog/naming", a.Name, b.Name, a.Key)
			}
		}
	}
	return nil
}

// nameAttributes gives a key to each attribute that has none. Where two would share a key (CertificateAuthorityData and
// CertificateAuthority.Data), the newer one gets a number, or else the one with more dots. Case does not tell keys apart,
// since they become the names of environment variables.
func nameAttributes(r *resource) {
	slices.SortFunc(r.Attributes, func(a, b catalogfile.Attribute) int { return strings.Compare(a.Name, b.Name) })
	taken := map[string]bool{}
	var unnamed []*catalogfile.Attribute
	for i, a := range r.Attributes {
		if a.Key == "" {
			unnamed = append(unnamed, &r.Attributes[i])
		} else {
			taken[strings.ToLower(a.Key)] = true
		}
	}
	slices.SortStableFunc(unnamed, func(a, b *catalogfile.Attribute) int { return strings.Count(a.Name, ".") - strings.Count(b.Name, ".") })
	for _, a := range unnamed {
		a.Key = naming.LowerCamel(a.Name)
		for n := 2; taken[strings.ToLower(a.Key)]; n++ {
			a.Key = naming.LowerCamel(a.Name) + strconv.Itoa(n)
		}
		taken[strings.ToLower(a.Key)] = true
	}
}

// findAttribute returns nil if the type has no attribute of that AWS name.
func findAttribute(r *resource, name string) *catalogfile.Attribute {
	for i := range r.Attributes {
		if r.Attributes[i].Name == name {
			return &r.Attributes[i]
		}
	}
	return nil
}

// service is the lower-case service of an AWS type, which names its group and its file.
func service(awsType string) string {
	return strings.ToLower(strings.Split(awsType, "::")[1])
}

// nameKinds names each type that has no kind. The API server serves neither of two CRDs in a group that share a kind,
// list kind, singular or plural.
func nameKinds(resources []*resource) error {
	taken := takenNames{}
	var unnamed []*resource
	for _, r := range resources {
		if r.Kind == "" {
			unnamed = append(unnamed, r)
		} else {
			taken.claim(r.Kind)
			taken.claim(r.Plural)
			taken.claim(r.ListKind)
		}
	}
	for _, r := range unnamed {
		r.Group = service(r.AWSType) + ".cairn.dev"
		r.Kind = strings.ReplaceAll(strings.TrimPrefix(r.AWSType, "AWS::"), "::", "")
		if taken.claim(r.Kind) == "" {
			return fmt.Errorf("%s would be the kind %s, which is already a name of another type", r.AWSType, r.Kind)
		}
	}
	slices.SortFunc(unnamed, func(a, b *resource) int { return strings.Compare(a.Kind, b.Kind) })
	for _, r := range unnamed {
		r.Plural = naming.Plural(r.Kind)
		if r.Plural != strings.ToLower(r.Kind) {
			r.Plural = taken.claim(r.Plural, strings.ToLower(r.Kind)+"items")
		}
		r.ListKind = taken.claim(naming.ListKind(r.Kind), naming.ListKind(r.Kind+"Item"))
		if r.Plural == "" || r.ListKind == "" {
			return fmt.Errorf("no plural or list kind is free for %s", r.Kind)
		}
	}
	return nil
}

// takenNames holds names in lower case.
type takenNames map[string]bool

// claim takes the first name that is free, and returns "" if none is.
func (t takenNames) claim(candidates ...string) string {
	for _, name := range candidates {
		if !t[strings.ToLower(name)] {
			t[strings.ToLower(name)] = true
			return name
		}
	}
	return ""
}
