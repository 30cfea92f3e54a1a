// Package limits says how large the input may be, for the operator and the command line alike. docs/limits.md lists the
// limits. Each is above what can really be deployed, so it may rise and must not fall.
package limits

import (
	"fmt"
	"strconv"
)

// Limits on an object.
const (
	// Depth bounds the nesting of objects and lists.
	Depth = 256
	// Values bounds the keys and values in a spec. Decoded, each takes many times the room of its text.
	Values = 100_000
	// Mappings bounds how many of those values are mappings, which take the most.
	Mappings = 30_000
	// SpecBytes bounds a spec. Its properties all go into a template, which CloudFormation limits to this.
	SpecBytes = 1_000_000
	// TemplateBytes bounds a template as people write it, with its comments.
	TemplateBytes = 1 << 20
	// TemplateSpecBytes bounds the spec of a Stack or a Blueprint: a template, and room for the rest.
	TemplateSpecBytes = TemplateBytes + 128<<10
	// Revisions bounds those that are opened from a Blueprint's status, where a kilobyte of gzip may hold a whole template.
	Revisions = 16
	// KeptRevisions keeps a Blueprint's status within etcd's limit on one object.
	KeptRevisions = 8
	// SmallSpecBytes is no limit. A longer spec deploys only through an Account's templateBucket, or is mostly comments,
	// so it is rare and not worth holding in memory.
	SmallSpecBytes = 64 << 10
)

// Limits on references, and on what they and a template's functions stand for.
const (
	// References bounds those in a spec, with repeats.
	References = 10_000
	// Referents bounds the different objects, ConfigMaps, Secrets and stored secrets that they name. Each may cost a call.
	Referents = 300
	// Upstream bounds the objects that are searched for a pending change before an edit is deployed, the nearest first.
	Upstream = 2 * Referents
	// PasswordSources bounds the stored passwords that are followed in one stack. It is CloudFormation's limit on dynamic references.
	PasswordSources = 60
	// DataBytes bounds the ConfigMaps and Secrets that are read for one stack, or for one object's targets.
	DataBytes = 8 << 20
	// ExpandedBytes bounds what references and functions add to a template.
	ExpandedBytes = 4 << 20
	// TracedBytes bounds what the check on secrets builds. It follows every branch, where a template takes one.
	TracedBytes = 4 * ExpandedBytes
	// TargetBytes is Kubernetes' limit on the values of a ConfigMap or a Secret.
	TargetBytes = 1 << 20
)

// Limits on an Account's values, which every namespace of it gets a copy of. Its CRD repeats them, and limits their number.
const (
	ValueKeyLength = 63
	ValueLength    = 1024
)

// Limits on what spec.observe looks for.
const (
	// SoughtBytes bounds a part of an identifier, and a tag's key or value. It is Cloud Control's limit on an identifier.
	SoughtBytes = 1024
	// Searched bounds the resources of one type, in one region, among which tags are looked for. Each may cost a call.
	Searched = 10_000
)

// CloudFormation's limits on a template.
const (
	Parameters = 200
	Resources  = 500
	Outputs    = 200
	// ParameterBytes bounds one parameter's value.
	ParameterBytes = 4096
)

// Limits on the text of manifests and templates.
const (
	// FileBytes bounds one file, before and after its aliases are expanded.
	FileBytes = 16 << 20
	// FileValues bounds its keys and values, likewise.
	FileValues = 1_000_000
	// InputBytes bounds all the files together.
	InputBytes = 128 << 20
	// DocumentBytes bounds one object in a file. The API server takes no request over 3 MiB.
	DocumentBytes = 4 << 20
	// DocumentValues bounds its keys and values: a spec's, and room for the rest.
	DocumentValues = Values + Values/5
	// AmbiguousValues bounds the different unquoted values of one object, and keys of one file, that may or may not be
	// text, such as 0x1F or 1.5. Each is put to kubectl's own library, which is slow.
	AmbiguousValues = 10_000
	// Conditions bounds those of a template, which may all depend on each other.
	Conditions = 2000
	// DocumentTokens bounds one YAML document while it is being read. A line such as "key: value" has four.
	DocumentTokens = 2 * Values
)

// Limits on the file that says which resources to import.
const (
	// StateBytes bounds Terraform's state. Exported objects have the limits of manifests.
	StateBytes = 128 << 20
	// StateEntries bounds its instances, of any provider.
	StateEntries = 50_000
	// AddressBytes bounds what an owner calls a resource, and each part of its identifier. It is AWS's limit on an ARN.
	AddressBytes = 2048
)

// Limits on a refusal.
const (
	// Problems is how many are reported of one object.
	Problems = 20
	// MessageBytes bounds the text of each.
	MessageBytes = 1000
)

// ErrExpanded is the refusal for passing ExpandedBytes.
var ErrExpanded = fmt.Errorf("references and functions expand to more than the limit of %d MiB: use fewer or shorter ones",
	ExpandedBytes>>20)

// ErrTraced is the refusal for passing TracedBytes.
var ErrTraced = fmt.Errorf("references and functions expand to more than the limit of %d MiB, or of %d MiB over all branches: "+
	"use fewer or shorter ones", ExpandedBytes>>20, TracedBytes>>20)

// Excess is the error for input that is past a limit. It holds none of that input.
type Excess struct {
	// Field is a path such as spec.overrides.
	Field string
	// Message gives the limit and the fix.
	Message string
}

func (e *Excess) Error() string { return e.Field + ": " + e.Message }

// Past words a refusal, such as "has 1,200 bytes, and the limit is 1,000: split it".
func Past(count int, unit string, limit int, fix string) string {
	return fmt.Sprintf("has %s %s, and the limit is %s: %s", Number(count), unit, Number(limit), fix)
}

// Number writes a count with commas between the thousands.
func Number(count int) string {
	text := strconv.Itoa(count)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
