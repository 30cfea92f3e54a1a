package bundle

import (
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/templates"
)

// AnyCluster stands for the cluster's name where that is not known.
const AnyCluster = "cluster"

// CheckClusterName refuses a --cluster-name that no stack could carry as a tag.
func CheckClusterName(name string) error {
	if templates.CheckTags(map[string]string{"cluster": name}) != nil {
		return ui.Usagef("--cluster-name %q cannot be a tag's value; give the name that the operator runs with", name)
	}
	return nil
}
