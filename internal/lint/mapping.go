package lint

import (
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
)

func (c *checker) mapping(at *place, mapping map[string]any, shape *catalog.Shape, rule *constraint) {
	known := 0
	// A misspelt key is one mistake, so the key that was meant is not also missing.
	var meant []string
	for _, key := range sortedKeys(mapping) {
		if isSet(mapping[key]) {
			known++
		}
		inner, listed := rule.Fields[key]
		switch field := shape.FieldNamed(key); {
		case field != nil:
			c.walk(at.key(key), mapping[key], field.Shape, inner)
		case listed:
			c.walk(at.key(key), mapping[key], shape.Elem, inner)
		case rule.Closed || shape.Kind == catalog.Object && !rule.Open:
			meant = append(meant, c.unknownKey(at, key, keysOf(shape, rule)))
		default:
			c.key(at.key(key), rule.Keys)
			c.walk(at.key(key), mapping[key], shape.Elem, rule.Values)
		}
		if c.full() {
			return
		}
	}
	c.size(at, known, len(mapping), rule, "key")
	required := slices.Clone(rule.Required)
	for _, field := range shape.Fields {
		if field.Required {
			required = append(required, field.Name)
		}
	}
	c.require(at, mapping, slices.DeleteFunc(required, func(name string) bool { return slices.Contains(meant, name) })...)
	if !slices.ContainsFunc(rule.Some, func(name string) bool { return slices.Contains(meant, name) }) {
		c.some(at, mapping, rule)
	}
	c.exclusive(at, mapping, rule.Exclusive)
	c.companions(at, mapping, rule)
}

func keysOf(shape *catalog.Shape, rule *constraint) []string {
	if shape.Kind != catalog.Object {
		return sortedKeys(rule.Fields)
	}
	var names []string
	for _, field := range shape.Fields {
		names = append(names, field.Name)
	}
	return names
}

// unknownKey returns the key that was probably meant, or "".
func (c *checker) unknownKey(at *place, key string, keys []string) string {
	nearest := catalog.Nearest(key, keys)
	switch {
	case nearest != "":
		// Only a template or overrides can hold a key that the catalog lacks, and both use AWS's names.
		c.report(at.key(key), "is not a key that AWS lists; did you mean %s?", nearest)
	case len(keys) > 0 && len(keys) <= maxListed:
		c.report(at.key(key), "is not a key that AWS lists; use %s", sentence(keys, "or"))
	default:
		c.report(at.key(key), "is not a key that AWS lists. Remove it, or look it up in AWS's reference")
	}
	return nearest
}

func (c *checker) key(at *place, rule *constraint) {
	if rule == nil {
		return
	}
	for _, finding := range c.try(at, at.step, rule).findings {
		c.add(Finding{Path: at.path(), Message: "the key " + finding.Message, OfKey: true})
	}
}

func (c *checker) require(at *place, mapping map[string]any, names ...string) {
	for _, name := range names {
		if value, set := mapping[name]; !set {
			c.report(at.key(name), "is required")
		} else if !isSet(value) {
			c.unsure = true
		}
	}
}

// present returns the keys that are surely set, and whether another may be.
func (c *checker) present(mapping map[string]any, names []string) (sure []string, maybe bool) {
	for _, name := range names {
		if value, set := mapping[name]; isSet(value) {
			sure = append(sure, name)
		} else if set {
			maybe, c.unsure = true, true
		}
	}
	return sure, maybe
}

func (c *checker) some(at *place, mapping map[string]any, rule *constraint) {
	if sure, maybe := c.present(mapping, slices.Concat(rule.Some, rule.Newer)); len(rule.Some) > 0 && len(sure) == 0 && !maybe {
		c.report(at, "needs %s", c.spellAll(at, rule.Some, "or"))
	}
}

func (c *checker) exclusive(at *place, mapping map[string]any, names []string) {
	if sure, _ := c.present(mapping, names); len(sure) > 1 {
		c.report(at, "sets %s, of which AWS takes only one", c.spellAll(at, sure, "and"))
	}
}

func (c *checker) companions(at *place, mapping map[string]any, rule *constraint) {
	needing, _ := c.present(mapping, sortedKeys(rule.Needs))
	for _, name := range needing {
		for _, needed := range rule.Needs[name] {
			if _, set := mapping[needed]; !set {
				c.report(at.key(needed), "is required with %s", c.spell(at, name)[0])
			}
		}
	}
	excluding, _ := c.present(mapping, sortedKeys(rule.Excludes))
	for _, name := range excluding {
		excluded, _ := c.present(mapping, rule.Excludes[name])
		for _, other := range excluded {
			c.report(at.key(other), "cannot be set with %s. Remove one", c.spell(at, name)[0])
		}
	}
}
