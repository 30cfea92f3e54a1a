package resolve

import "github.com/cairn-operator/cairn/templates/reference"

// isSecretOutput is true for a reference to one of the secretOutputs of the revision that an instance's stack runs.
func (r *resolver) isSecretOutput(ref reference.Reference) bool {
	// Whatever cannot be read has already made the reference wait.
	object, _, _ := r.referent(ref.Target(), "")
	if object == nil || !IsInstance(object) || object.Status.Blueprint == nil {
		return false
	}
	blueprint, _ := r.world.Blueprint(ref.Kind)
	if blueprint == nil {
		return false
	}
	revision := blueprint.Revisions[object.Status.Blueprint.AppliedRevision]
	return revision != nil && revision.IsSecretOutput(ref.Key)
}
