package adopt

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
)

// Family names the types that may stand for one another's resources, as a global table does for a table.
func Family(awsType string) string {
	service, _, _ := strings.Cut(strings.TrimPrefix(awsType, "AWS::"), "::")
	if service == "DocDB" || service == "Neptune" {
		return "RDS"
	}
	return service
}

// Names reports whether an import's identifier may mean the resource with this type and physical ID. AWS often takes
// a name, an ARN or a URL alike, and in any case.
func Names(t *catalog.Type, identifier map[string]string, awsType, physicalID string) bool {
	if t == nil || physicalID == "" || Family(awsType) != Family(t.Type) {
		return false
	}
	var wanted []string
	for _, names := range [][]string{t.PrimaryIdentifier, t.RefIdentifier} {
		values := make([]string, len(names))
		for i, name := range names {
			values[i] = identifier[name]
		}
		wanted = append(wanted, spellings(strings.Join(values, "|"), t.Type)...)
	}
	return slices.ContainsFunc(spellings(physicalID, awsType), func(id string) bool { return id != "" && slices.Contains(wanted, id) })
}

// HoldsName reports whether a part of an identifier is this name, or ends in it as an ARN or a URL does.
func HoldsName(t *catalog.Type, identifier map[string]string, name string) bool {
	for _, part := range identifier {
		if name != "" && slices.Contains(spellings(part, t.Type), strings.Trim(strings.ToLower(name), "/")) {
			return true
		}
	}
	return false
}

// spellings reduces an ID to the names that it may hold.
func spellings(id, awsType string) []string {
	id = strings.Trim(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(id)), ":*"), "/")
	found := []string{id}
	if resource, isARN := live.ResourceOfARN(id); isARN {
		// The word for a type may also be the start of a name with a slash in it.
		found = append(found, resource)
	}
	if name := live.NameIn(id); name != id {
		found = append(found, strings.Trim(name, "/"))
	}
	if name := found[len(found)-1]; awsType == services.TypeSecret && len(found) > 1 && strings.Contains(name, "-") {
		found = append(found, name[:strings.LastIndex(name, "-")])
	}
	return found
}
