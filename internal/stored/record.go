package stored

import (
	"net/url"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// The parameters that hold a stack's record.
const (
	ParameterFingerprint        = "CairnFingerprint"
	ParameterReplaceFingerprint = "CairnReplaceFingerprint"
	ParameterRecord             = "CairnRecord"
)

// Cairn's keys in a template.
const (
	// MetadataKey is Cairn's entry in the Metadata of a template or a resource.
	MetadataKey = "Cairn"
	// MetadataGoverned, under the template's MetadataKey, lists the resources whose DeletionPolicy Cairn sets.
	MetadataGoverned = "DeletionPolicyOf"
	// MetadataFixed, likewise, lists the parameters that a Blueprint's values set, if there are any.
	MetadataFixed = "FixedParameters"
)

// The fingerprints of a stack that is part way through an adoption.
const (
	FingerprintPlaceholder = "placeholder"
	FingerprintImported    = "imported"
)

// MaxParameterValue is CloudFormation's limit on one parameter, in bytes.
const MaxParameterValue = 4096

const markPrefix = "p"

// RecordParameters lists the parameters that hold a stack's record.
func RecordParameters() []string {
	return []string{ParameterFingerprint, ParameterReplaceFingerprint, ParameterRecord}
}

// Record is what a stack's parameters say about its deployment.
type Record struct {
	// Fingerprint covers the resources, parameter values, requested outputs and tags.
	Fingerprint string
	// ReplaceFingerprint covers only what can replace or remove a resource.
	ReplaceFingerprint string
	// ReplaceSupplement covers what was found to do so after a type's release. Most stacks have none.
	ReplaceSupplement string
	// DeletionPolicy is the one that the template carries.
	DeletionPolicy v1alpha1.DeletionPolicy
	// DefaultPolicy is the one that it would carry if the spec set none.
	DefaultPolicy v1alpha1.DeletionPolicy
	// Account is a digest of what the Account put into the deployment.
	Account string
	// Outputs is a digest of the outputs' names, default ones included.
	Outputs string
	// Uses lists the objects that the stack depends on, as far as they fit, so that an object with no status can learn them.
	Uses []v1alpha1.ObjectReference
	// Protect says whether destroying the resources needs an approved plan. No fingerprint covers it.
	Protect Protect
	// Origin is the snapshot that spec.restore chose, or nil.
	Origin *v1alpha1.Origin
	// Adoption is nil unless the resource was imported, and has been read. No fingerprint covers it.
	Adoption *v1alpha1.Adoption
	// Unconfirmed has a digest of each property that an import could neither check nor send. No fingerprint covers it.
	Unconfirmed map[string]string

	marks   Marks
	writers Writers
	given   map[string]Given
}

// Placeholder is true for the empty stack with which an adoption starts.
func (r Record) Placeholder() bool { return r.Fingerprint == FingerprintPlaceholder }

// Imported is true once an adoption has imported its resource, and until the first update.
func (r Record) Imported() bool { return r.Fingerprint == FingerprintImported }

// Adopting is true at either stage of an adoption.
func (r Record) Adopting() bool { return r.Placeholder() || r.Imported() }

// Marks stand for the parameter values that AWS does not read back: secrets, and text that is not ASCII.
type Marks map[string]string

// Of returns a parameter's mark, or "".
func (m Marks) Of(parameter string) string { return m[markKey(parameter)] }

// Set marks a parameter: a secret with its Seal, and other text with its ShortDigest.
func (m Marks) Set(parameter, mark string) { m[markKey(parameter)] = mark }

// markKey is short, since all marks share one parameter.
func markKey(parameter string) string { return markPrefix + Digest(parameter)[:7] }

// MarksOf returns a record's marks. Like WithMarks and WriteRecord it is no method, since Record is public as templates.Record.
func MarksOf(r Record) Marks { return r.marks }

// WithMarks returns the record with these marks.
func WithMarks(r Record, marks Marks) Record {
	r.marks = marks
	return r
}

// ReadRecord reads a stack's parameters. It passes over keys that it does not know.
func ReadRecord(parameters map[string]string) Record {
	// A damaged record reads as partly empty, and an empty field only ever makes Cairn more careful.
	values, _ := url.ParseQuery(parameters[ParameterRecord])
	record := Record{
		Fingerprint:        parameters[ParameterFingerprint],
		ReplaceFingerprint: parameters[ParameterReplaceFingerprint],
		ReplaceSupplement:  values.Get("supplement"),
		DeletionPolicy:     v1alpha1.DeletionPolicy(values.Get("deletion")),
		DefaultPolicy:      v1alpha1.DeletionPolicy(values.Get("default")),
		Account:            values.Get("account"),
		Outputs:            values.Get("outputs"),
		Protect:            readProtect(values),
		Origin:             readOrigin(values),
		Adoption:           readAdoption(values),
		Unconfirmed:        readPairs(values, "unconfirmed"),
		writers:            readWriters(values),
		given:              readGiven(values),
	}
	for _, used := range values["uses"] {
		if parts := strings.Split(used, ":"); len(parts) == 3 {
			record.Uses = append(record.Uses, v1alpha1.ObjectReference{Namespace: parts[0], Kind: parts[1], Name: parts[2]})
		}
	}
	for key := range values {
		if strings.HasPrefix(key, markPrefix) {
			if record.marks == nil {
				record.marks = Marks{}
			}
			record.marks[key] = values.Get(key)
		}
	}
	return record
}

// WriteRecord returns the parameters that hold a record. It leaves out the writers, the supplement and those of Uses that do not fit.
func WriteRecord(r Record) map[string]string {
	values := url.Values{
		"deletion": {string(r.DeletionPolicy)},
		"default":  {string(r.DefaultPolicy)},
		"account":  {r.Account},
		"outputs":  {r.Outputs},
	}
	writeOrigin(values, r.Origin)
	writeAdoption(values, r.Adoption)
	for key, mark := range r.marks {
		values.Set(key, mark)
	}
	r.Protect.write(values)
	encoded := values.Encode()
	if writers := r.writers.encode(); len(encoded)+len(writers) <= MaxParameterValue {
		encoded += writers
	}
	if entry := "&supplement=" + url.QueryEscape(r.ReplaceSupplement); r.ReplaceSupplement != "" && len(encoded+entry) <= MaxParameterValue {
		encoded += entry
	}
	encoded = appendUnconfirmed(appendGiven(encoded, r.given), r.Unconfirmed)
	for _, used := range r.Uses {
		// A query may hold a colon as it is, which keeps the list readable.
		entry := "&uses=" + url.QueryEscape(used.Namespace) + ":" + url.QueryEscape(used.Kind) + ":" + url.QueryEscape(used.Name)
		if len(encoded)+len(entry) <= MaxParameterValue {
			encoded += entry
		}
	}
	return map[string]string{
		ParameterFingerprint:        r.Fingerprint,
		ParameterReplaceFingerprint: r.ReplaceFingerprint,
		ParameterRecord:             encoded,
	}
}
