package stored

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// AccessOutputs begins the key of each output that Cairn adds for grants on a Blueprint's instances. They come from the
// stack, so they always describe the revision that it runs. No ConfigMap shows them.
const AccessOutputs = "cairnAccess"

// These begin an instance's outputs about one resource, whose logical ID follows.
const (
	// AccessTo holds a Reached.
	AccessTo = AccessOutputs + "To"
	// AccessARN holds the resource's ARN, or that of a database's secret. AccessKey holds KeyLabel and the KMS key of that.
	AccessARN = AccessOutputs + "Arn"
	AccessKey = AccessOutputs + "Key"
	// AccessLogin holds the ID by which IAM knows a database.
	AccessLogin = AccessOutputs + "Login"
)

// KeyLabel begins the value of an output AccessKey. A condition or an empty parameter may leave a resource with no key, and
// CloudFormation does not promise to take an empty output.
const KeyLabel = "key="

// IsAccessOutput is true for a key that begins with AccessOutputs.
func IsAccessOutput(key string) bool { return strings.HasPrefix(key, AccessOutputs) }

// HeldGrant is the output by which a role's or a policy's stack says that it has a grant on an instance.
func HeldGrant(instance v1alpha1.ObjectReference, level v1alpha1.Access) string {
	return AccessOutputs + "Held" + ShortDigest(instance.Namespace, instance.Kind, instance.Name, string(level))
}

// Reached says what grants on an instance give on one of its resources.
type Reached struct {
	// Kind is the catalog's for the resource's type.
	Kind string
	// Read and Write are the resource's entries in the Blueprint's two lists. One that is absent has no Access.
	Read, Write v1alpha1.Reach
}

// String is the value of the output AccessTo.
func (r Reached) String() string {
	query := url.Values{
		"kind": {r.Kind}, "read": {string(r.Read.Access)}, "readAs": {r.Read.DBUser},
		"write": {string(r.Write.Access)}, "writeAs": {r.Write.DBUser},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return query.Encode()
}

// ReadReached returns what an instance's outputs offer, in order of logical ID.
func ReadReached(outputs map[string]string) (all []Reached) {
	for _, key := range slices.Sorted(maps.Keys(outputs)) {
		if logicalID, describes := strings.CutPrefix(key, AccessTo); describes {
			query, _ := url.ParseQuery(outputs[key]) // What cannot be read gives nothing.
			entry := func(level string) v1alpha1.Reach {
				return v1alpha1.Reach{Resource: logicalID, Access: v1alpha1.Access(query.Get(level)), DBUser: query.Get(level + "As")}
			}
			all = append(all, Reached{Kind: query.Get("kind"), Read: entry("read"), Write: entry("write")})
		}
	}
	return all
}

// At returns what a grant of one level gives on the resource.
func (r Reached) At(level v1alpha1.Access) []v1alpha1.Reach {
	var given []v1alpha1.Reach
	if level != v1alpha1.AccessWrite && r.Read.Access != "" {
		given = append(given, r.Read)
	}
	if level != v1alpha1.AccessRead && r.Write.Access != "" {
		given = append(given, r.Write)
	}
	if len(given) < 2 || r.Read.DBUser != r.Write.DBUser {
		return given
	}
	if r.Read.Access != r.Write.Access {
		given[0].Access = v1alpha1.AccessReadWrite
	}
	return given[:1]
}

// Reaches reports whether a grant of one level reaches anything in an instance with these outputs.
func Reaches(outputs map[string]string, level v1alpha1.Access) bool {
	return slices.ContainsFunc(ReadReached(outputs), func(r Reached) bool { return len(r.At(level)) > 0 })
}
