package templates

import (
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// MainResource is the logical ID of the resource that a catalog kind stands for.
//
// Deprecated: It keeps working. Cairn's own code uses stored.MainResource.
const MainResource = stored.MainResource

// StackPrefix begins the name of every stack that Cairn makes.
//
// Deprecated: It keeps working. Cairn's own code uses stored.StackPrefix.
const StackPrefix = stored.StackPrefix

// The fingerprints of a stack that is part way through an adoption.
//
// Deprecated: It keeps working. Cairn's own code uses stored.Record.Adopting.
const (
	FingerprintPlaceholder = stored.FingerprintPlaceholder
	FingerprintImported    = stored.FingerprintImported
)

// StackName returns an object's stack name. It leaves out the UID, so that a rebuilt cluster finds the same stacks.
//
// Deprecated: It keeps working. Cairn's own code uses stored.StackName.
func StackName(cluster, namespace, kind, name string) string {
	return stored.StackName(cluster, namespace, kind, name)
}

// OwnerTags returns the tags that prove that a stack is this object's.
//
// Deprecated: It keeps working. Cairn's own code uses stored.OwnerTags.
func OwnerTags(cluster string, object *v1alpha1.Resource) map[string]string {
	return stored.OwnerTags(cluster, object)
}

// ReadRecord reads a stack's parameters.
//
// Deprecated: It keeps working. Cairn's own code uses stored.ReadRecord.
func ReadRecord(parameters map[string]string) Record { return stored.ReadRecord(parameters) }

// RevisionOf returns the revision that ParseBlueprint would give, without parsing.
//
// Deprecated: It keeps working. Cairn's own code uses stored.RevisionID.
func RevisionOf(spec v1alpha1.BlueprintSpec) string { return stored.RevisionID(spec) }
