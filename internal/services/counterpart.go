package services

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Owner is another tool that manages AWS resources.
type Owner string

// The owners whose files `cairn import --from` reads.
const (
	Terraform Owner = "Terraform"
	// Upbound is the Crossplane provider that is generated from Terraform's, and Contrib the older one that is not.
	Upbound Owner = "Upbound"
	Contrib Owner = "crossplane-contrib"
	ACK     Owner = "ACK"
)

// Counterpart says what one of an Owner's types is in AWS's terms.
type Counterpart struct {
	Owner Owner
	// Name is a Terraform type, or the first word of an API group with a kind, as in sqs/Queue.
	Name string
	// Type is AWS's.
	Type string
	// Identifier has a formula for each part of the type's primary identifier.
	Identifier []Formula
	// If is a FIELD that must not be empty, or FIELD=VALUE.
	If string
	// Part is true for a setting of a resource of the Type. Its one formula gives that resource's identifier, ARN, ID or name.
	Part bool
	// Unmanaged is true for what no imported object holds: a Part that is no property of the Type, or resources Beside one that
	// the owner does not identify.
	Unmanaged bool
	// Beside is true for a second resource that the owner keeps in the same object.
	Beside bool
}

// Formula makes text of an owner's fields. {FIELD} is one of them, {FIELD|last} what follows its last slash or colon, and
// {FIELD|without PREFIX} what follows a prefix that it may have. " or " separates alternatives.
type Formula string

var placeholder = regexp.MustCompile(`\{([^|}]+)\|?([^}]*)\}`)

// Fill returns each alternative whose fields are all set.
func (p Formula) Fill(field func(name string) string) []string {
	var values []string
	for alternative := range strings.SplitSeq(string(p), " or ") {
		complete := true
		value := placeholder.ReplaceAllStringFunc(alternative, func(match string) string {
			name, filter, _ := strings.Cut(match[1:len(match)-1], "|")
			text := field(name)
			if prefix, strips := strings.CutPrefix(filter, "without "); strips {
				text = strings.TrimPrefix(text, prefix)
			} else if filter == "last" {
				text = text[strings.LastIndexAny(text, "/:")+1:]
			}
			complete = complete && text != ""
			return text
		})
		if complete {
			values = append(values, value)
		}
	}
	return values
}

// Holds reports whether the condition does, for an object with these fields.
func (c Counterpart) Holds(field func(name string) string) bool {
	if name, want, compares := strings.Cut(c.If, "="); compares {
		return field(name) == want
	}
	return c.If == "" || field(c.If) != ""
}

// Fields lists those that the formulas and the condition read.
func (c Counterpart) Fields() []string {
	var names []string
	for _, formula := range c.Identifier {
		for _, match := range placeholder.FindAllStringSubmatch(string(formula), -1) {
			names = append(names, match[1])
		}
	}
	if name, _, _ := strings.Cut(c.If, "="); name != "" {
		names = append(names, name)
	}
	return names
}

// Elsewhere is what other tools call one AWS type.
type Elsewhere struct {
	// NoImport is true for a type without a read handler, which CloudFormation cannot import.
	NoImport bool
	// Lacking are the owners that have no such type.
	Lacking []Owner
	are     []group
}

// ElsewhereOf is empty for a type that no owner's file is read for.
func ElsewhereOf(awsType string) Elsewhere { return elsewhere()[awsType] }

var counterparts = sync.OnceValue(func() map[Owner]map[string][]Counterpart {
	index := map[Owner]map[string][]Counterpart{Terraform: {}, Upbound: {}, Contrib: {}, ACK: {}}
	for _, awsType := range slices.Sorted(maps.Keys(elsewhere())) {
		for _, c := range slices.Concat(elsewhere()[awsType].are...) {
			c.Type = awsType
			index[c.Owner][c.Name] = append(index[c.Owner][c.Name], c)
		}
	}
	return index
})

// Counterparts lists all of an owner's, in no order.
func Counterparts(owner Owner) []Counterpart {
	return slices.Concat(slices.Collect(maps.Values(counterparts()[owner]))...)
}

// CounterpartsNamed lists what one of an owner's types may be.
func CounterpartsNamed(owner Owner, name string) []Counterpart { return counterparts()[owner][name] }

// group is counterparts that are written down together.
type group []Counterpart

func are(groups ...group) Elsewhere { return Elsewhere{are: groups} }

func (e Elsewhere) lacking(owners ...Owner) Elsewhere {
	e.Lacking = owners
	return e
}

func (e Elsewhere) noImport() Elsewhere {
	e.NoImport = true
	return e
}

// tf takes Terraform's types and Upbound's kinds, which have the same fields, separated by spaces.
func tf(names string, identifier ...Formula) group {
	var g group
	for name := range strings.FieldsSeq(names) {
		owner := Terraform
		if strings.Contains(name, "/") {
			owner = Upbound
		}
		g = append(g, Counterpart{Owner: owner, Name: name, Identifier: identifier})
	}
	return g
}

func ack(name string, identifier ...Formula) group {
	return group{{Owner: ACK, Name: name, Identifier: identifier}}
}

func contrib(name string, identifier ...Formula) group {
	return group{{Owner: Contrib, Name: name, Identifier: identifier}}
}

func (g group) with(change func(*Counterpart)) group {
	for i := range g {
		change(&g[i])
	}
	return g
}

func (g group) when(condition string) group { return g.with(func(c *Counterpart) { c.If = condition }) }
func (g group) beside() group               { return g.with(func(c *Counterpart) { c.Beside = true }) }
func (g group) part() group                 { return g.with(func(c *Counterpart) { c.Part = true }) }
func (g group) unmanagedPart() group {
	return g.part().with(func(c *Counterpart) { c.Unmanaged = true })
}

// ackHolds is for resources that ACK keeps in one of an object's fields, any of these.
func ackHolds(name string, fields ...string) group {
	var g group
	for _, field := range fields {
		g = append(g, Counterpart{Owner: ACK, Name: name, If: field, Beside: true, Unmanaged: true})
	}
	return g
}
