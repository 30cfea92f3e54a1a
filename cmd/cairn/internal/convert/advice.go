package convert

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates"
)

// adviseOnSettings says what the output needs of the installation, and where Cairn's defaults are not the old owner's.
func (c *conversion) adviseOnSettings() {
	var regions, extraKinds, extraTypes, kept, bounded []string
	for _, o := range c.objects {
		if o.Spec.Region != "" {
			regions = append(regions, o.Spec.Region)
		}
		for _, part := range o.parts() {
			t, known := catalog.ByType(part.awsType)
			if !known {
				continue
			}
			switch {
			case services.Of(t.Type).Default:
			case o.awsType != nil:
				extraKinds = append(extraKinds, t.Kind)
			default:
				extraTypes = append(extraTypes, t.Kind)
			}
			if policy, _ := templates.Defaults(t); !part.hasDeletionPolicy && policy != v1alpha1.DeletionDelete {
				kept = append(kept, t.Kind)
			}
			if hasAccountsPath(t.Type) {
				bounded = append(bounded, t.Kind)
			}
		}
	}
	c.adviseOn(regions, "each of these must be the Account's region, or among its allowedRegions")
	c.adviseOn(extraKinds, "not installed by default; add each to --kinds of the operator and of `cairn bootstrap`")
	c.adviseOn(extraTypes, "a Blueprint makes these, which the default service role may not; add each to `cairn bootstrap --kinds`")
	c.adviseOn(kept, "where no deletion policy is written, Cairn keeps or snapshots the resource, which its old owner may have deleted")
	c.adviseOn(bounded, "these get the Account's rolePath in the place of /, which changes their ARNs; roles and users also get "+
		"its permissions boundary, which may deny what their policies allow")
}

// adviseOn adds one note for a list of names, if there are any.
func (c *conversion) adviseOn(names []string, message string) {
	if slices.Sort(names); len(names) > 0 {
		c.advise(strings.Join(slices.Compact(names), ", ") + ": " + message)
	}
}

// part is one AWS resource that an object makes.
type part struct {
	awsType           string
	hasDeletionPolicy bool
}

func (o *object) parts() []part {
	if o.awsType != nil {
		return []part{{o.awsType.Type, o.Spec.DeletionPolicy != ""}}
	}
	return o.templateParts
}
