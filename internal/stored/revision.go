package stored

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// The bounds of a revision. No release has accepted more. They may rise, and never fall.
const (
	// MaxRevisionBytes bounds a Blueprint's template.
	MaxRevisionBytes = 1 << 20
	// MaxSettingsBytes bounds what RevisionSettings returns.
	MaxSettingsBytes = 64 << 10
)

// withSettings is the gzip comment of a revision whose first line is its settings. To a release that knows no settings
// such a revision is no template, so that release cannot deploy it without them.
const withSettings = "settings"

// RevisionSettings returns, as one line of JSON, what instances take from a Blueprint beside its template and its secret
// outputs. It is empty if there is nothing.
func RevisionSettings(spec v1alpha1.BlueprintSpec) string {
	// The names are the spec's own, so that UnpackRevision reads them straight into one.
	text, _ := json.Marshal(struct { // What was decoded always encodes.
		Values         any                      `json:"values,omitempty"`
		Outputs        v1alpha1.Outputs         `json:"outputs,omitzero"`
		Access         v1alpha1.BlueprintAccess `json:"access,omitzero"`
		ServiceAccount string                   `json:"serviceAccount,omitempty"`
	}{asServed(spec.Values), spec.Outputs, spec.Access, spec.ServiceAccount})
	if string(text) == "{}" {
		return ""
	}
	return string(text)
}

// asServed decodes a mapping as the API server does, so that its order and its spelling make no new revision.
func asServed(mapping *apiextensionsv1.JSON) any {
	var decoded map[string]any
	if mapping == nil || kubejson.Unmarshal(mapping.Raw, &decoded) != nil || len(decoded) == 0 {
		return nil
	}
	return decoded
}

// RevisionID stands for a Blueprint's template, its secret outputs and its settings.
func RevisionID(spec v1alpha1.BlueprintSpec) string {
	parts := append([]string{spec.Template}, spec.SecretOutputs...)
	if settings := RevisionSettings(spec); settings != "" {
		parts = append(parts, settings)
	}
	return Digest(parts...)[:10]
}

// PackRevision returns a Blueprint's spec as its status keeps it. The spec must have passed templates.ParseBlueprint.
func PackRevision(spec v1alpha1.BlueprintSpec, id string) v1alpha1.BlueprintRevision {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	text := spec.Template
	if settings := RevisionSettings(spec); settings != "" {
		writer.Comment, text = withSettings, settings+"\n"+text
	}
	// Writing to memory cannot fail.
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return v1alpha1.BlueprintRevision{ID: id, Template: packed.Bytes(), SecretOutputs: spec.SecretOutputs}
}

// UnpackRevision returns the kind, and what was packed. It returns all of a revision or an error.
func UnpackRevision(kind string, r v1alpha1.BlueprintRevision) (v1alpha1.BlueprintSpec, error) {
	spec := v1alpha1.BlueprintSpec{Kind: kind, SecretOutputs: r.SecretOutputs}
	if err := inflate(r.Template, &spec); err != nil {
		return v1alpha1.BlueprintSpec{}, fmt.Errorf("reading revision %s: %w", r.ID, err)
	}
	return spec, nil
}

func inflate(packed []byte, into *v1alpha1.BlueprintSpec) error {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(reader, MaxSettingsBytes+MaxRevisionBytes+2))
	if err != nil {
		return err
	}
	if reader.Comment == withSettings {
		var settings []byte
		if settings, text, _ = bytes.Cut(text, []byte("\n")); len(settings) > MaxSettingsBytes {
			return fmt.Errorf("its settings are longer than the limit of %d bytes", MaxSettingsBytes)
		}
		decoder := json.NewDecoder(bytes.NewReader(settings))
		// A later release's setting must not be lost unseen.
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(into); err != nil {
			return fmt.Errorf("its settings: %w", err)
		}
	}
	if len(text) > MaxRevisionBytes {
		return fmt.Errorf("its template is longer than the limit of %d bytes", MaxRevisionBytes)
	}
	into.Template = string(text)
	return nil
}
