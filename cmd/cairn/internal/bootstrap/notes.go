package bootstrap

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
)

// writeNotes says what the template lacks. crowdedOut are the services whose reads it had no room for.
func (o options) writeNotes(w io.Writer, selected rights, crowdedOut []string) {
	note(w, "the service role has no rights for %s; attach your own policy to it if you need them", selected.leftOut)
	for _, reason := range slices.Sorted(maps.Keys(selected.withheld)) {
		note(w, "the service role is not given %s, although these kinds' handlers declare them: "+reason, sortedSet(selected.withheld[reason]))
	}
	for _, service := range sortedSet(selected.unmade) {
		if !slices.Contains(o.linkedRoles, service) {
			note(w, "CloudFormation does not make the service-linked role that %[1]s needs in a VPC; "+
				"unless the account has it, add --linked-role %[1]s", []string{service})
		}
	}
	if o.drift {
		note(w, "--drift knows no configuration reads for %s; attach your own policy to the operator's role", selected.unread())
	}
	note(w, "the template has no room for the reads of %s; name fewer --kinds, or attach your own policy to the operator's role", crowdedOut)
	const byPrefix = "--secret-prefix opens secrets and parameters by path"
	if o.adopt {
		var each []liveReads
		for _, one := range selected.drift {
			// A default kind with no reads has no read handler, and cannot be adopted.
			if len(one.adoption.actions) > 0 || !services.Of(one.awsType).Default {
				each = append(each, one.adoption)
			}
		}
		noteReach(w, "--adopt", "that adoption then waits for approval, and "+byPrefix, each)
	}
	noteReach(w, "--observe", byPrefix, selected.observed)
}

func note(w io.Writer, format string, names []string) {
	const shown = 8
	if len(names) == 0 {
		return
	}
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	_, _ = fmt.Fprintf(w, "note: "+format+"\n", list) // A broken standard error must not lose the template.
}
