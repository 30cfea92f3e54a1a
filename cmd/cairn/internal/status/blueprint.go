package status

import (
	"cmp"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
)

// identify also takes Blueprint/NAME, which is in no namespace.
func identify(client *cluster.Client, argument string) (id, error) {
	typed, name, _ := strings.Cut(argument, "/")
	typed, _, _ = strings.Cut(strings.ToLower(typed), ".")
	if (typed == "blueprint" || typed == "blueprints") && name != "" && !strings.Contains(name, "/") {
		return id{Kind: v1alpha1.KindBlueprint, Name: name}, nil
	}
	return client.Identify(argument)
}

// buildForBlueprint puts a Blueprint, which may be missing or unread, above the pending instances that its status names.
func buildForBlueprint(key id, blueprint *v1alpha1.Blueprint, unread error, get func(id) (*v1alpha1.Resource, error)) *graph {
	n := read(key, func(id) (*v1alpha1.Resource, error) {
		if blueprint == nil {
			return nil, unread
		}
		status := v1alpha1.ResourceStatus{ObservedGeneration: blueprint.Status.ObservedGeneration, Conditions: blueprint.Status.Conditions}
		return &v1alpha1.Resource{ObjectMeta: blueprint.ObjectMeta, Status: status}, nil
	})
	if unread != nil {
		// A watch must not take a failed read for the end of the rollout.
		n.State = progressing
	}
	blueprint = cmp.Or(blueprint, &v1alpha1.Blueprint{})
	n.AWSID = blueprint.Status.Revision
	for _, pending := range blueprint.Status.Pending {
		for _, instance := range pending.Instances {
			namespace, name, _ := strings.Cut(instance, "/")
			n.References = append(n.References, id{Kind: blueprint.Spec.Kind, Namespace: namespace, Name: name})
		}
	}
	g := build(n.References, "", get)
	g.asked, g.nodes[key], g.blueprint = []id{key}, n, n
	return g
}
