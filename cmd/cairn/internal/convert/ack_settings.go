package convert

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// ACK takes an object's region, AWS account and deletion policy from the object, or else from its Namespace, or else
// from the controller's flags.

const ackDefaults = "where an object and its Namespace name no region, AWS account or deletion policy, ACK follows its controller's " +
	"flags and Cairn the Account, by which deleting an object deletes a resource that holds no data; " +
	"convert the Namespaces too, and check that the flags and the Account agree"

// isACKAnnotation is true for the annotations of ACK's runtime, and of one of its controllers.
func isACKAnnotation(key string) bool {
	return strings.HasPrefix(key, ackAnnotation) || strings.Contains(key, "."+ackAnnotation)
}

func annotations(in *input) map[string]any {
	if in == nil {
		return nil
	}
	return asMap(get(in.tree, "metadata.annotations"))
}

func annotation(in *input, name string) any { return annotations(in)[ackAnnotation+name] }

// takeFlag takes an annotation that is true or false, which ACK reads in any case.
func takeFlag(in *input, name string) bool {
	return strings.EqualFold(take(annotation(in, name)), "true")
}

func isNamespace(in *input) bool { return in.group == "v1" && in.kind == "Namespace" }

// convertNamespace reports the annotations that no object can carry. readACKSettings applies the others.
func (c *conversion) convertNamespace(in *input) {
	in.original = &branch{}
	for _, key := range sortedKeys(annotations(in)) {
		field, value := joinPath("metadata.annotations", key), peek(annotations(in)[key])
		switch _, name, _ := strings.Cut(key, ackAnnotation); {
		case !isACKAnnotation(key):
		case key == ackAnnotation+"default-region", name == "deletion-policy" && key != ackAnnotation+name:
			in.note(field, "%q is written into the converted objects that it applies to; Cairn does not read it for later ones", value)
		case name == "owner-account-id":
			in.lose(field, "Cairn's Account chooses the AWS account; have one for %s select this namespace, or name it in spec.account", value)
		default:
			in.lose(field, "only ACK reads this; Cairn's Account chooses credentials and endpoints, and must lead where %q does", value)
		}
	}
	in.note("", "a Namespace is not converted; keep applying it as it is")
}

func (c *conversion) readACKSettings(o *object, service string) {
	in, namespace := o.from, c.namespaces[o.from.namespace]
	status := get(in.tree, "status.ackResourceMetadata")

	// ACK stays in the region where it made a resource, whatever the annotations say later. IAM has no regions.
	var actual string
	if service != "iam" {
		actual = cmp.Or(peek(get(status, "region")), parseARN(o.known["arn"]).Region)
		o.Spec.Region = peek(annotation(namespace, "default-region"))
	}
	asked := annotation(in, "region")
	o.Spec.Region = cmp.Or(actual, peek(asked), o.Spec.Region)
	leave(asked, "the resource is in "+actual+", as its status says")
	takeIf(asked, o.Spec.Region)

	if id := cmp.Or(peek(get(status, "ownerAccountID")), parseARN(o.known["arn"]).AccountID); id != "" {
		c.advise(fmt.Sprintf("ACK's objects in the namespace %q have resources in the AWS account %s; their Account must lead there",
			o.Namespace, id))
	}

	policy := annotation(in, "deletion-policy")
	if policy == nil {
		policy = annotations(namespace)[service+"."+ackAnnotation+"deletion-policy"]
	}
	switch value := take(policy); {
	case policy == nil:
	case value == "delete":
		o.Spec.DeletionPolicy = v1alpha1.DeletionDelete
	default:
		o.Spec.DeletionPolicy = v1alpha1.DeletionRetain
		if value != "retain" {
			in.note("metadata.annotations", "the deletion policy %q became Retain, since ACK deletes only for \"delete\"", value)
		}
	}
	if policy == nil || o.Spec.Region == "" && service != "iam" {
		c.advise(ackDefaults)
	}
}

// explainACKAnnotation says why one that no converter has taken is left.
func explainACKAnnotation(key string) string {
	switch key {
	case "ecr." + ackAnnotation + "force-delete":
		return "to delete a repository with its images, set deletionPolicy: Purge, which the Account must allow"
	case ackAnnotation + "owner-account-id", ackAnnotation + "team-id", ackAnnotation + "endpoint-url":
		return "only ACK reads this; Cairn's Account chooses credentials and endpoints"
	default:
		return "only ACK reads this, and Cairn has nothing like it"
	}
}
