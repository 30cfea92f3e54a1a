package stored

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// MaxRevisionBytes bounds a Blueprint's template. No release has accepted a longer one. It may rise, and never fall.
const MaxRevisionBytes = 1 << 20

// RevisionID stands for a Blueprint's template and its secret outputs.
func RevisionID(spec v1alpha1.BlueprintSpec) string {
	return Digest(append([]string{spec.Template}, spec.SecretOutputs...)...)[:10]
}

// PackRevision returns a Blueprint's spec as its status keeps it. The spec must have passed templates.ParseBlueprint.
func PackRevision(spec v1alpha1.BlueprintSpec, id string) v1alpha1.BlueprintRevision {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Writing to memory cannot fail.
	_, _ = io.WriteString(writer, spec.Template)
	_ = writer.Close()
	return v1alpha1.BlueprintRevision{ID: id, Template: packed.Bytes(), SecretOutputs: spec.SecretOutputs}
}

// UnpackRevision returns the kind, template and secret outputs that were packed. It returns all of a template or an error.
func UnpackRevision(kind string, r v1alpha1.BlueprintRevision) (v1alpha1.BlueprintSpec, error) {
	text, err := inflate(r.Template)
	if err != nil {
		return v1alpha1.BlueprintSpec{}, fmt.Errorf("reading revision %s: %w", r.ID, err)
	}
	return v1alpha1.BlueprintSpec{Kind: kind, Template: string(text), SecretOutputs: r.SecretOutputs}, nil
}

func inflate(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, MaxRevisionBytes+1))
	if len(text) > MaxRevisionBytes {
		return nil, fmt.Errorf("its template is longer than the limit of %d bytes", MaxRevisionBytes)
	}
	return text, err
}
