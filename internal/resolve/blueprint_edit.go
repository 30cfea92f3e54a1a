package resolve

import (
	"cmp"
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Breaks returns why an instance that is valid under the latest revision would not be under the next, or would lose a
// value, or nil. The account is the instance's own, or nil if that is not known.
func (b *Blueprint) Breaks(next *templates.Blueprint, instance *v1alpha1.Resource, cluster string, account *v1alpha1.AccountSpec) error {
	if b.Latest == nil || instance.DeletionTimestamp != nil {
		return nil
	}
	before := templates.Input{Object: instance, Cluster: cluster, Account: account}
	after := before
	after.Object = next.WithoutFixed(instance)
	if lost := b.losesValue(next, before, after); lost != nil || wire.Refusal(instance) != nil {
		return lost
	}
	rendered, refusal := b.Render(after, next)
	if refusal != nil {
		if _, already := b.Render(before, b.Latest); already != nil {
			return nil //nolint:nilerr // The next revision is not what breaks it.
		}
		return refusal
	}
	if _, refusal = tryValues(after, rendered); refusal != nil && b.fingerprint(before, b.Latest) != "" {
		return refusal
	}
	return nil
}

// Breakage says which instances an edit of their Blueprint would break, with the first one's cause. It is "" if none.
func Breakage(instances []*v1alpha1.Resource, breaks func(*v1alpha1.Resource) error) string {
	var names []string
	var first error
	for _, instance := range instances {
		if why := breaks(instance); why != nil {
			names, first = append(names, instance.Namespace+"/"+instance.Name), cmp.Or(first, why)
		}
	}
	if first == nil {
		return ""
	}
	return fmt.Sprintf("this change would make %s invalid (%.900v). Change them first. "+
		"A parameter that is new, or is to be removed, needs a Default", printable.Few(names), first)
}

// losesValue is for a property that the next revision fixes. The API server drops it at once, long before the instance's
// turn, and that must not change the stack.
func (b *Blueprint) losesValue(next *templates.Blueprint, before, after templates.Input) error {
	instance := before.Object
	if after.Object == instance {
		return nil
	}
	followed := b.followedBy(instance)
	chosen := next.FixedIn(followed.WithoutDefaults(b.trim(instance, followed), next))
	if len(chosen) == 0 {
		return nil
	}
	advice := "take that out of it or, if the values are the same, remove the Default first"
	// Without a Default to fall back on, the instance takes the next revision at once.
	if _, err := b.Render(after, followed); err != nil {
		if now := b.fingerprint(before, followed); now != "" && now == b.fingerprint(after, next) {
			return nil
		}
		advice = "give it that same value first, written out and not read from a ConfigMap or another object"
	}
	return fmt.Errorf("it sets spec.properties.%s, which spec.values would fix; %s, "+
		"and then fix the parameter in an edit that changes nothing else", chosen[0], advice)
}

// fingerprint is "" for an instance that the revision refuses. It is for comparing with another of its own.
func (b *Blueprint) fingerprint(in templates.Input, revision *templates.Blueprint) string {
	rendered, err := b.Render(in, revision)
	if err != nil {
		return ""
	}
	deployment, err := tryValues(in, rendered)
	if err != nil {
		return ""
	}
	return deployment.Fingerprint
}

// tryValues binds an instance to what is known without a lookup: where its stack is, and its Account's values.
func tryValues(in templates.Input, rendered *templates.Rendered) (*templates.Deployment, error) {
	known := map[reference.Reference]string{}
	for _, need := range rendered.Needs {
		if ref := need.Reference; ref.Source == reference.AccountValue && in.Account != nil {
			text, found := in.Account.Values[ref.Key]
			if !found {
				return nil, fmt.Errorf("%s: its Account has no value %.80s: %s", need.Field, ref.Key, listKeys(in.Account.Values))
			}
			known[ref] = text
		}
	}
	values := templates.Values{
		Place:        templates.Place{AccountID: UnknownAccountID, Region: UnknownRegion, Partition: PartitionOf("")},
		UnknownPlace: true,
		Seal:         stored.StandInSeal,
		Unknown: func(need templates.Need) bool {
			_, found := known[need.Reference]
			return !found
		},
		Lookup: func(need templates.Need) string {
			if text, found := known[need.Reference]; found {
				return text
			}
			return unknown(need.Reference, false).Text
		},
	}
	if stack := in.Object.Status.Stack; HasStack(in.Object) {
		values.Place = templates.Place{AccountID: stack.AccountID, Region: stack.Region, Partition: PartitionOf(stack.ID)}
		values.UnknownPlace = false
	}
	return rendered.Bind(values)
}
