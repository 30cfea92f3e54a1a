package publication

import (
	"maps"
	"net/url"
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/reference"
)

// SecretData returns the Secret's keys. It reads only secrets that the stack made or that an allowed prefix covers.
func (p Publication) SecretData(c Contents) (map[string]string, error) {
	r := &secretReader{Contents: c, read: map[reference.Reference]string{}, objects: map[reference.Reference]map[string]any{}}
	data := map[string]string{}
	for _, document := range p.documents {
		whole, err := r.field(secretField{output: document.output})
		if err != nil {
			return nil, err
		}
		// A value that is not a JSON object has no keys of its own.
		object, _ := expr.DecodeObject([]byte(whole))
		for _, key := range expr.SortedKeys(object) {
			if name := outputs.EnvName(key); name != "" {
				data[document.prefix+name] = expr.JSONText(object[key])
			}
		}
		data[document.prefix+"VALUE"] = whole
	}
	own, err := p.fillData(p.Secret, c, func(ref reference.Reference) (string, error) {
		if ref.Dynamic() {
			return r.field(secretField{reference: ref})
		}
		if field, found := p.fields[ref.Key]; found {
			return r.field(field)
		}
		if _, isOutput := c.Outputs[ref.Key]; isOutput || len(p.documents) == 0 {
			return c.output(ref.Key)
		}
		return r.field(p.documents[0].field(ref.Key))
	})
	maps.Copy(data, own)
	return data, err
}

func (d secretDocument) field(name string) secretField {
	key, escaped := strings.CutSuffix(name, "Escaped")
	if key == "value" {
		key = ""
	}
	return secretField{output: d.output, jsonKey: key, escaped: escaped}
}

// secretReader reads each secret once, so that a rotation cannot give one Secret an old name and a new password.
type secretReader struct {
	Contents
	read map[reference.Reference]string
	// objects holds those of them that have been decoded.
	objects map[reference.Reference]map[string]any
}

func (r *secretReader) field(f secretField) (string, error) {
	if f.plain != "" {
		value, err := r.output(f.plain)
		return f.format(value), err
	}
	whole := f.reference
	if f.output != "" {
		arn, err := r.output(f.output)
		if err != nil {
			return "", err
		}
		whole = reference.Reference{Source: reference.SecretsManager, Name: arn, Key: f.jsonKey}
	}
	key := whole.Key
	whole.Key = ""
	value, seen := r.read[whole]
	if !seen {
		var err error
		if value, err = r.Read(whole); err != nil {
			return "", err
		}
		r.read[whole] = value
	}
	if key != "" {
		object := r.objects[whole]
		if object == nil {
			object, _ = expr.DecodeObject([]byte(value))
			r.objects[whole] = object
		}
		if object[key] == nil {
			return "", problem.Invalid(fieldSecret, "the secret %s is not a JSON object with the key %s", whole.Name, key)
		}
		value = expr.JSONText(object[key])
	}
	return f.format(value), nil
}

func (f secretField) format(value string) string {
	if !f.escaped {
		return value
	}
	// QueryEscape leaves no reserved character, but writes a space as a plus sign.
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}
