package inventory

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
)

// hold is an old owner's hold on one of the Resources, or on a part of it.
type hold struct {
	resource int
	handle   handle
}

// sorter decides what each entry is.
type sorter struct {
	Inventory
	// known finds Resources by whatever a part may call them.
	known map[alias][]int
}

type alias struct{ awsType, text string }

// maxNamesakes bounds the search among resources of one name, in different places.
const maxNamesakes = 1000

const unmanaged = "; it stays as it is in AWS, and no manifest holds it"

func sortOut(entries []*entry) *Inventory {
	s := sorter{known: map[alias][]int{}}
	shareProviders(entries)
	// Parts come second, since a file may list one before its whole.
	var parts []*entry
	for _, e := range entries {
		e.counterparts = slices.DeleteFunc(slices.Clone(e.counterparts), func(c services.Counterpart) bool { return !c.Holds(e.field) })
		switch {
		case e.leftOut != nil:
		case slices.ContainsFunc(e.counterparts, func(c services.Counterpart) bool { return c.Part }):
			parts = append(parts, e)
		default:
			s.addWhole(e)
		}
	}
	for _, e := range parts {
		s.addPart(e)
	}
	for _, e := range entries {
		if e.leftOut != nil {
			s.LeftOut = append(s.LeftOut, *e.leftOut)
		}
		s.LeftOut = append(s.LeftOut, e.besides...)
	}
	return &s.Inventory
}

func (s *sorter) addWhole(e *entry) {
	// One with a condition is the exception to one without.
	var main *services.Counterpart
	for i, c := range e.counterparts {
		if !c.Part && !c.Beside && (main == nil || main.If == "" && c.If != "") {
			main = &e.counterparts[i]
		}
	}
	if main == nil {
		e.leave("Cairn knows no kind for this type; if there is one, import it with --kind and --id")
		return
	}
	at, ok := s.add(e, *main)
	if !ok {
		return
	}
	s.holds = append(s.holds, hold{at, e.handle})
	for _, c := range e.counterparts {
		if !c.Beside || e.leftOut != nil {
			continue
		}
		beside := *e
		beside.address += " (its " + services.KindOf(c.Type) + ")"
		if c.Unmanaged {
			beside.leave("released with its object%s", unmanaged)
		} else if _, ok := s.add(&beside, c); !ok {
			// It does not stay with its owner, which lets go of all of an object.
			beside.leftOut.Message = "CloudFormation cannot import the kind" + unmanaged
		}
		if beside.leftOut != nil {
			e.besides = append(e.besides, *beside.leftOut)
		}
	}
}

// add returns the entry's place among the Resources, if it has one.
func (s *sorter) add(e *entry, c services.Counterpart) (int, bool) {
	t, _ := catalog.ByType(c.Type)
	if services.ElsewhereOf(c.Type).NoImport {
		e.leave("CloudFormation cannot import the kind %s, so it stays with its owner", t.Kind)
		return 0, false
	}
	identifier := map[string]string{}
	for i, name := range t.PrimaryIdentifier {
		values := e.values(c.Identifier[i])
		if len(values) == 0 {
			e.leave("the file does not give its %s; export what it refers to as well, or import it with --kind %s and --id", name, t.Kind)
			return 0, false
		}
		identifier[name] = values[0]
	}
	id := live.Identifier(t, identifier)
	for _, at := range s.known[alias{c.Type, id}] {
		if r := s.Resources[at]; r.Region == e.region && e.mayBe(r.place()) && maps.Equal(r.Identifier, identifier) {
			e.leave("the same %s as %s, and released with it", r.Kind, r.Address)
			return at, true
		}
	}
	at := len(s.Resources)
	s.Resources = append(s.Resources, Resource{
		Kind: t.Kind, Identifier: identifier, Region: e.region, AccountID: e.account,
		Name: e.name, Namespace: e.namespace, Address: e.address,
	})
	for _, text := range slices.Compact([]string{id, e.field("id"), e.field("name"), e.field(externalName), e.arn}) {
		if key := (alias{c.Type, text}); text != "" && len(s.known[key]) < maxNamesakes {
			s.known[key] = append(s.known[key], at)
		}
	}
	return at, true
}

// addPart leaves a part to its whole. If the file lacks that, the part may have a kind of its own.
func (s *sorter) addPart(e *entry) {
	var kinds []string
	for _, c := range e.counterparts {
		if !c.Part {
			continue
		}
		kinds = append(kinds, services.KindOf(c.Type))
		if at, found := s.wholeOf(e, c); found {
			s.holds = append(s.holds, hold{at, e.handle})
			e.leave("part of %s, and released with it", s.Resources[at].Address)
			if c.Unmanaged {
				e.leftOut.Message += unmanaged
			}
			return
		}
	}
	if len(kinds) < len(e.counterparts) {
		s.addWhole(e)
		return
	}
	e.leave("part of a resource (%s) that is not taken from this file, so it stays with its owner", strings.Join(kinds, " or "))
}

func (s *sorter) wholeOf(e *entry, c services.Counterpart) (int, bool) {
	for _, text := range e.values(c.Identifier[0]) {
		for _, at := range s.known[alias{c.Type, text}] {
			if e.mayBe(s.Resources[at].place()) {
				return at, true
			}
		}
	}
	return 0, false
}
