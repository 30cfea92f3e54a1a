package live

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
)

// Identifier joins the parts of a primary identifier, given by their AWS names, as Cloud Control takes them.
func Identifier(t *catalog.Type, parts map[string]string) string {
	values := make([]string, len(t.PrimaryIdentifier))
	for i, name := range t.PrimaryIdentifier {
		values[i] = parts[name]
	}
	return strings.Join(values, "|")
}

// Parts undoes Identifier. It returns nil if the identifier does not have the type's number of parts.
func Parts(t *catalog.Type, identifier string) map[string]string {
	values := strings.SplitN(identifier, "|", len(t.PrimaryIdentifier))
	if identifier == "" || len(values) == 0 || len(values) != len(t.PrimaryIdentifier) {
		return nil
	}
	parts := map[string]string{}
	for i, name := range t.PrimaryIdentifier {
		parts[name] = values[i]
	}
	return parts
}

// PartsOfPhysicalID is Parts for what a stack calls its resource. It returns nil unless that is certain to be the primary identifier.
func PartsOfPhysicalID(t *catalog.Type, physicalID string) map[string]string {
	if t == nil || len(t.RefIdentifier) > 0 && !slices.Equal(t.RefIdentifier, t.PrimaryIdentifier) ||
		strings.Count(physicalID, "|") >= len(t.PrimaryIdentifier) {
		return nil
	}
	return Parts(t, physicalID)
}

// ResourceOfARN returns what follows the AWS account in an ARN, such as role/shop/worker.
func ResourceOfARN(id string) (resource string, isARN bool) {
	if fields := strings.SplitN(id, ":", 6); len(fields) == 6 && fields[0] == "arn" {
		return fields[5], true
	}
	return "", false
}

// NameIn returns the name that an ARN or a URL ends in, without the word for its type. Any other ID is its own name.
func NameIn(id string) string {
	if resource, isARN := ResourceOfARN(id); isARN {
		return resource[strings.IndexAny(resource, ":/")+1:]
	}
	if strings.Contains(id, "://") {
		return id[strings.LastIndex(id, "/")+1:]
	}
	return id
}
