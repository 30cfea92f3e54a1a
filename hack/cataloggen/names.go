package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog/naming"
)

// assignKeys names the fields and sorts them by key.
func (o *object) assignKeys() error {
	for _, f := range o.fields {
		f.key = naming.LowerCamel(f.name)
	}
	slices.SortFunc(o.fields, func(a, b *field) int { return strings.Compare(a.key, b.key) })
	for i := 1; i < len(o.fields); i++ {
		if a, b := o.fields[i-1], o.fields[i]; a.key == b.key {
			return fmt.Errorf("%s and %s would both be %s: mend one in api/catalog/naming", a.name, b.name, a.key)
		}
	}
	return nil
}

// attributeKeys numbers the attribute with more dots where two would share a key
// (CertificateAuthorityData and CertificateAuthority.Data). Case does not tell
// keys apart, since they become the names of environment variables.
func attributeKeys(names []string) map[string]string {
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	keys, taken := map[string]string{}, map[string]bool{}
	for _, name := range names {
		key := naming.LowerCamel(name)
		for n := 2; taken[strings.ToLower(key)]; n++ {
			key = naming.LowerCamel(name) + strconv.Itoa(n)
		}
		keys[name], taken[strings.ToLower(key)] = key, true
	}
	return keys
}

type attribute struct {
	name, key, form string
	sensitive       bool
}

func buildAttributes(r specResource) ([]attribute, error) {
	sensitive := sensitiveAttributes[r.CloudFormationType]
	for _, name := range sensitive {
		if _, ok := r.Attributes[name]; !ok {
			return nil, fmt.Errorf("sensitiveAttributes names %s, which the type does not have", name)
		}
	}
	names := slices.Sorted(maps.Keys(r.Attributes))
	keys := attributeKeys(names)
	var attributes []attribute
	for _, name := range names {
		attributes = append(attributes, attribute{name, keys[name], attributeForm(r.Attributes[name].Type), slices.Contains(sensitive, name)})
	}
	return attributes, nil
}

func attributeForm(t specType) string {
	switch t.Type {
	case "string", "integer", "number", "boolean", "date-time":
		return "text"
	case "array":
		if attributeForm(*t.Element) == "text" {
			return "list"
		}
	}
	return "complex"
}

type entry struct {
	kind, group, awsType, plural, listKind string
}

// service is the lower-case service of an AWS type, which names its group and its file.
func service(awsType string) string {
	return strings.ToLower(strings.Split(awsType, "::")[1])
}

// buildIndex names every type. The API server serves neither of two CRDs in a
// group that share a kind, list kind, singular or plural.
func buildIndex(resources []*resource) ([]entry, error) {
	var entries []entry
	taken := map[string]bool{}
	for _, r := range resources {
		kind := strings.ReplaceAll(strings.TrimPrefix(r.CloudFormationType, "AWS::"), "::", "")
		if taken[strings.ToLower(kind)] {
			return nil, fmt.Errorf("two types would be the kind %s", kind)
		}
		taken[strings.ToLower(kind)] = true
		entries = append(entries, entry{kind: kind, group: service(r.CloudFormationType) + ".cairn.dev", awsType: r.CloudFormationType})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.kind, b.kind) })
	claim := func(candidates ...string) string {
		for _, name := range candidates {
			if !taken[strings.ToLower(name)] {
				taken[strings.ToLower(name)] = true
				return name
			}
		}
		return ""
	}
	for i := range entries {
		e := &entries[i]
		if e.plural = naming.Plural(e.kind); e.plural != strings.ToLower(e.kind) {
			e.plural = claim(e.plural, strings.ToLower(e.kind)+"items")
		}
		e.listKind = claim(naming.ListKind(e.kind), naming.ListKind(e.kind+"Item"))
		if e.plural == "" || e.listKind == "" {
			return nil, fmt.Errorf("no plural or list kind is free for %s", e.kind)
		}
	}
	return entries, nil
}
