package templates

import (
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// WithDeletionPolicy edits a deployed template so that deleting its stack follows the policy. It needs no rendering and
// no references, which may be gone by the time an object is deleted. Parameters lists the values that must change with it.
func WithDeletionPolicy(deployed Deployed, policy v1alpha1.DeletionPolicy) (template string, parameters map[string]string, err error) {
	document, err := decodeObject([]byte(deployed.Template))
	if err != nil {
		return "", nil, fmt.Errorf("reading the deployed template: %w", err)
	}
	if err := setDeletionPolicies(document, policy); err != nil {
		return "", nil, err
	}
	record := ReadRecord(deployed.Parameters)
	record.DeletionPolicy = policy
	// The stack no longer runs what its fingerprint stood for.
	record.Fingerprint = stored.FingerprintWithPolicy(record.Fingerprint, policy)
	template, err = encode(document)
	return template, stored.WriteRecord(record), err
}

func setDeletionPolicies(document map[string]any, policy v1alpha1.DeletionPolicy) error {
	governed, _ := dig(document, "Metadata", stored.MetadataKey, stored.MetadataGoverned).([]any)
	resources := asMap(document["Resources"])
	var problems Problems
	snapshots, subject := false, "stack"
	for _, logicalID := range sortedKeys(resources) {
		r := asMap(resources[logicalID])
		awsType, _ := r["Type"].(string)
		p := rawProtection(awsType, asMap(r["Properties"]), func(name string) bool { return resources[name] != nil })
		snapshots = snapshots || p.snapshots
		if r == nil || !slices.Contains(governed, any(logicalID)) && !p.overrules(r[attributeDeletion], policy) {
			continue
		}
		next := p.onDelete(awsType, policy)
		if policy == v1alpha1.DeletionSnapshot && next == v1alpha1.DeletionRetain {
			problems.refuse(fieldDeletion, "%s", noSnapshots(awsType))
		}
		r[attributeDeletion], subject = string(next), awsType
	}
	if policy == v1alpha1.DeletionSnapshot && !snapshots && len(governed) > 0 {
		problems.refuse(fieldDeletion, "%s", noSnapshots(subject))
	}
	return problems.err()
}
