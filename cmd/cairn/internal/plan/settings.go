package plan

import (
	"bytes"
	"encoding/json"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/diff"
)

// settings compares the parts of two specs that are not rendered into properties.
func settings(old, next v1alpha1.ResourceSpec) ([]v1alpha1.PropertyChange, error) {
	var fields [2]map[string]any
	for i, spec := range []v1alpha1.ResourceSpec{old, next} {
		spec.Properties, spec.Overrides, spec.Parameters, spec.Template = nil, nil, nil, ""
		encoded, err := json.Marshal(spec)
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		if err := decoder.Decode(&fields[i]); err != nil {
			return nil, err
		}
		// An empty spec would be listed as a value of its own.
		fields[i]["properties"] = true
	}
	return new(diff.Lister).Values("spec", fields[0], fields[1]), nil
}
