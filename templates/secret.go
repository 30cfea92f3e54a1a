package templates

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/secretsmanager"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// secretField is one secret value that $(self/...) may name.
type secretField struct {
	// output holds the ARN of a secret that this stack made. If it is empty, the value comes from the reference.
	output    string
	reference reference.Reference
	// plain names an output that is itself the value, and no secret.
	plain string
	// jsonKey picks one key of a JSON secret.
	jsonKey string
	// escaped asks for the form that a URL can hold.
	escaped bool
}

// secretDocument is a secret that this stack made, published as VALUE and by its JSON keys, after a prefix.
type secretDocument struct{ output, prefix string }

// addField makes $(self/NAME) available, and $(self/NAMEEscaped) for URLs.
func (p *Publication) addField(name string, field secretField) {
	if p.fields == nil {
		p.fields = map[string]secretField{}
	}
	p.fields[name] = field
	field.escaped = true
	p.fields[name+"Escaped"] = field
}

// addKey gives the Secret a default key. Its text is Cairn's own, and may hold $(self/...).
func (p *Publication) addKey(key, text string) {
	parts, err := reference.Parse(text)
	if err != nil {
		p.plan.refuse(fieldSecret, "%v", err)
	}
	p.Secret.data[key] = parts
}

// request makes the fingerprint cover an output that the Secret is read through.
func (b *builder) request(key string, value any) {
	b.outputs[key] = value
	b.requested = append(b.requested, key)
}

func (b *builder) addSecretDefaults(p *Publication) {
	switch {
	case b.in.Blueprint != nil:
		for i, name := range b.in.Blueprint.secretOutputs {
			document := secretDocument{output: catalog.LowerCamel(name)}
			if i > 0 {
				document.prefix = EnvName(document.output) + "_"
			}
			p.documents = append(p.documents, document)
		}
	case b.awsType != nil:
		b.carrySensitiveAttributes(p)
		if own := extrasByType[b.awsType.Type].secret; own != nil {
			own(b, p)
		}
	}
	if len(p.Secret.data)+len(p.documents)+len(b.object.Spec.Outputs.Secret.Data) == 0 && len(b.Problems) == 0 {
		b.refuse(fieldSecret, "this %s has no secret of its own; give the Secret keys under data, or remove it", b.object.Kind)
	}
}

// carrySensitiveAttributes stores each credential in a companion secret, since anyone who can describe a stack reads its outputs.
func (b *builder) carrySensitiveAttributes(p *Publication) {
	for _, attribute := range b.awsType.Attributes {
		if !attribute.Sensitive || attribute.Form != catalog.AttributeText || !b.hasAttribute(attribute) {
			continue
		}
		logicalID := stored.CarrierName(attribute.Key)
		description := attribute.Key + " of " + b.object.Kind + " " + b.object.Namespace + "/" + b.object.Name
		b.addCompanion(logicalID, &secretsmanager.Secret{Description: &description}, map[string]any{"SecretString": getAtt(MainResource, attribute.Name)})
		b.request(attribute.Key+"Arn", refTo(logicalID))
		p.addField(attribute.Key, secretField{output: attribute.Key + "Arn"})
		p.addKey(EnvName(attribute.Key), "$(self/"+attribute.Key+")")
	}
}

func (b *builder) hasAttribute(attribute catalog.Attribute) bool {
	when := extrasByType[b.awsType.Type].sensitive[attribute.Name]
	return when == nil || when(b)
}

// storedLogin lists where the spec says that a database's user name and password are kept.
func (p Publication) storedLogin() (refs []reference.Reference) {
	for _, field := range p.fields {
		if field.reference.Dynamic() && !field.escaped {
			refs = append(refs, field.reference)
		}
	}
	return refs
}

// HasStoredLogin reports whether the Secret repeats a login that the spec keeps in SSM or Secrets Manager.
func (p Publication) HasStoredLogin() bool { return len(p.storedLogin()) > 0 }

// LoginIsIn reports whether a deployed template reads its login from where the Secret would.
func (p Publication) LoginIsIn(template string) bool {
	return !slices.ContainsFunc(p.storedLogin(), func(ref reference.Reference) bool { return !strings.Contains(template, dynamicText(ref)) })
}

// SecretData returns the Secret's keys. It reads only secrets that the stack made or that an allowed prefix covers.
func (p Publication) SecretData(c Contents) (map[string]string, error) {
	r := &secretReader{Contents: c, read: map[reference.Reference]string{}}
	data := map[string]string{}
	for _, document := range p.documents {
		whole, err := r.field(secretField{output: document.output})
		if err != nil {
			return nil, err
		}
		// A value that is not a JSON object has no keys of its own.
		object, _ := decodeObject([]byte(whole))
		for _, key := range sortedKeys(object) {
			if name := EnvName(key); name != "" {
				data[document.prefix+name] = jsonText(object[key])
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
}

func (r *secretReader) field(f secretField) (string, error) {
	if f.plain != "" {
		value, err := r.output(f.plain)
		return f.format(value), err
	}
	source := f.reference
	if f.output != "" {
		arn, err := r.output(f.output)
		if err != nil {
			return "", err
		}
		source = reference.Reference{Source: reference.SecretsManager, Name: arn, Key: f.jsonKey}
	}
	key := source.Key
	source.Key = ""
	value, seen := r.read[source]
	if !seen {
		var err error
		if value, err = r.Read(source); err != nil {
			return "", err
		}
		r.read[source] = value
	}
	if key != "" {
		object, _ := decodeObject([]byte(value))
		if object[key] == nil {
			return "", Problems{{v1alpha1.ReasonInvalidSpec, fieldSecret, fmt.Sprintf("the secret %s is not a JSON object with the key %s", source.Name, key)}}
		}
		value = jsonText(object[key])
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

func jsonText(value any) string {
	if text, isScalar := scalarText(value); isScalar {
		return text
	}
	text, _ := compact(value) // Decoded JSON always encodes.
	return text
}
