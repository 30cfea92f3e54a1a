package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates"
)

// noteObjects tells each object's user what to do before applying it.
func (r *result) noteObjects() {
	byARN := map[string]*object{}
	for _, o := range r.objects {
		if len(o.missing) > 0 {
			o.notef("SUSPENDED, because AWS does not show %s; write what the resource has, then remove spec.suspend",
				strings.Join(o.missing, " and "))
		}
		var keys []string
		for _, s := range o.secrets {
			keys = append(keys, s.key)
		}
		if len(keys) > 0 {
			o.notef("it waits for the Secret %s, with the present value of: %s", o.secretName(), strings.Join(keys, ", "))
		}
		if names := overridden(r.manifestOf(o)); len(names) > 0 {
			o.notef("spec.overrides has what Cairn's catalog does not describe: %s. Remove any that is read-only", strings.Join(names, ", "))
		}
		if arn := o.outputs["arn"]; byARN[arn] != nil {
			o.notef("it is the same resource as %s; keep only one of them", byARN[arn])
		} else if arn != "" {
			byARN[arn] = o
		}
	}
}

// groups gathers names under headings, for one line each.
type groups map[string][]string

func (g groups) add(heading, name string) {
	if !slices.Contains(g[heading], name) {
		g[heading] = append(g[heading], name)
	}
}

// lines fills each heading's %s with its names. Of many it shows the first, unless all is set.
func (g groups) lines(all bool) (lines []string) {
	const shown = 5
	for _, heading := range slices.Sorted(maps.Keys(g)) {
		names := g[heading]
		if more := len(names) - shown; more > 1 && !all {
			names = append(names[:shown:shown], fmt.Sprintf("and %d more", more))
		}
		lines = append(lines, strings.Replace(heading, "%s", strings.Join(names, ", "), 1))
	}
	return lines
}

// advice returns the notes that are about several objects: what AWS did not show, and what the operator and the Account need.
func (r *result) advice() []string {
	hidden, settings, allowances := groups{}, groups{}, groups{}
	for _, o := range r.objects {
		kind, facts := o.awsType.Kind, services.Of(o.awsType.Type)
		for _, path := range o.hidden {
			hidden.add(kind+": AWS never shows %s. Write any that a resource has, or an update may reset it", path)
		}
		if !facts.Default {
			settings.add("the operator's --kinds must have %s", kind)
		}
		if r.observe {
			settings.add("the Account's allow.observe must have %s, as must `cairn bootstrap --observe`", kind)
			settings.add("the Account must allow the region %s", o.region)
		} else {
			settings.add("the Account needs allow.adopt, and must allow the region %s", o.region)
			r.addAllowances(o, allowances)
			o.addPathAndBoundary(allowances)
		}
		if facts.Secrets.Stored {
			allowances.add("the Account's allow.secretPrefixes must cover %s", o.awsName())
		}
	}
	notes := slices.Concat(hidden.lines(true), settings.lines(true), allowances.lines(false))
	if !r.observe && len(r.objects) > 0 {
		notes = append(notes, "without the reads of `cairn bootstrap --adopt`, each adoption waits for approval")
	}
	return notes
}

// addAllowances asks the guards themselves what an object needs.
func (r *result) addAllowances(o *object, g groups) {
	resource := r.resourceOf(o)
	refusals := func(allow v1alpha1.Allow) int {
		_, err := templates.Render(templates.Input{Object: resource, Account: &v1alpha1.AccountSpec{RolePath: "/", Allow: allow}})
		problems, _ := errors.AsType[templates.Problems](err)
		return len(problems)
	}
	if refusals(v1alpha1.Allow{Adopt: true}) == 0 {
		return
	}
	withBoth := refusals(v1alpha1.Allow{Stacks: true, UnboundedIAM: true})
	if refusals(v1alpha1.Allow{UnboundedIAM: true}) > withBoth {
		g.add("the Account needs allow.stacks for %s", o.String())
	}
	if refusals(v1alpha1.Allow{Stacks: true}) > withBoth {
		g.add("the Account needs allow.unboundedIAM for %s", o.String())
	}
}

// addPathAndBoundary says what an Account's own would do to an IAM resource.
func (o *object) addPathAndBoundary(g groups) {
	bounded := cmp.Or(services.GuardOf(o.awsType.Type).Bounded, &services.Bounded{})
	switch path, _ := o.properties[propertyPath].(string); {
	case !bounded.Path:
	case path == "/":
		g.add("%s: IAM cannot change the path /, so Cairn refuses it unless the Account has rolePath: /. `cairn bootstrap` makes no "+
			"service role for that, since it could change every role. Prefer --observe, or make a new one under the rolePath", o.String())
	default:
		g.add("%s: IAM cannot change the path "+path+", so Cairn refuses it unless it begins with the Account's rolePath", o.String())
	}
	switch boundary, _ := o.properties[propertyBoundary].(string); {
	case !bounded.Boundary:
	case boundary == "":
		g.add("%s: with no permissions boundary now, it would get the Account's, which may take rights away. That waits for approval",
			o.String())
	default:
		g.add("%s: Cairn refuses the boundary "+boundary+" if the Account has another", o.String())
	}
}
