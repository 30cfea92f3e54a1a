// Package wire reads what the API server sends, for the operator and the command line alike.
//
// The API server stores more than Go's decoder takes, and a list or a watch fails as a whole if one object in it does.
// So objects are cut apart before they are decoded, and each part of one is decoded by itself. What cannot be read is
// left out, and the object then carries the reason: see Refusal and Damage.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/limits"
)

// Decode reads one object into an empty one, without its managed fields. The result shares no memory with the text. For
// Cairn's kinds, only metadata that no API server would send is an error, and a spec has the names that spec.kustomize gives.
func Decode(text []byte, into metav1.Object) error {
	switch object := into.(type) {
	case *v1alpha1.Resource:
		return decodeResource(text, object)
	case *v1alpha1.Account:
		return split(text).decode(&object.TypeMeta, &object.ObjectMeta, &object.Spec, &object.Status, limits.StatusBytes)
	case *v1alpha1.Blueprint:
		// Its status holds whole templates.
		return split(text).decode(&object.TypeMeta, &object.ObjectMeta, &object.Spec, &object.Status, math.MaxInt)
	default:
		all := members(text)
		for i, m := range all {
			if m.key == "metadata" {
				all[i].value = withoutManagedFields(m.value)
			}
		}
		return json.Unmarshal(joinMembers(all), into)
	}
}

func decodeResource(text []byte, object *v1alpha1.Resource) error {
	p := split(text)
	if err := p.decode(&object.TypeMeta, &object.ObjectMeta, &object.Spec, &object.Status, limits.StatusBytes); err != nil {
		return err
	}
	if Refusal(object) != nil && object.Spec.DeletionPolicy == "" && memberOf(p.spec, "deletionPolicy") != nil {
		// Someone has chosen a policy, and it cannot be read.
		object.Spec.DeletionPolicy = v1alpha1.DeletionRetain
	}
	limitMetadata(object)
	return nil
}

// parts point into an object's text.
type parts struct{ apiVersion, kind, metadata, spec, status []byte }

func split(text []byte) (p parts) {
	for key, value := range limits.Members(text) {
		switch string(key) {
		case "apiVersion":
			p.apiVersion = value
		case "kind":
			p.kind = value
		case "metadata":
			p.metadata = value
		case "spec":
			p.spec = value
		case "status":
			p.status = value
		}
	}
	return p
}

func (p parts) decode(typeMeta *metav1.TypeMeta, meta *metav1.ObjectMeta, spec, status any, maxStatus int) error {
	if !isObject(p.metadata) {
		return errors.New("the object has no metadata")
	}
	err := errors.Join(
		unmarshal(p.apiVersion, &typeMeta.APIVersion), unmarshal(p.kind, &typeMeta.Kind),
		json.Unmarshal(withoutManagedFields(p.metadata), meta))
	if err != nil {
		return fmt.Errorf("reading an object's metadata: %w", err)
	}
	meta.Annotations = Unmarked(meta.Annotations)
	if problem := decodeSpec(typeMeta.Kind, p.spec, spec); problem != nil {
		mark(meta, markRefusal, problem)
	}
	if problem := decodeStatus(p.status, status, maxStatus); problem != nil {
		mark(meta, markDamage, problem)
	}
	mendTimes(status, meta.CreationTimestamp)
	return nil
}

// unmarshal takes a part that is absent for an empty one. It copies the text, which a raw JSON field would hold on to.
func unmarshal(text []byte, into any) error {
	if len(text) == 0 {
		return nil
	}
	return json.Unmarshal(bytes.Clone(text), into)
}

// withoutManagedFields leaves out the one part of metadata that can be nested as deeply as the object.
func withoutManagedFields(metadata []byte) []byte {
	var kept []member
	for _, m := range members(metadata) {
		if m.key != "managedFields" {
			kept = append(kept, m)
		}
	}
	return joinMembers(kept)
}

func decodeSpec(kind string, text []byte, spec any) *Problem {
	var problem *Problem
	if excess, is := errors.AsType[*limits.Excess](limits.CheckSpec(kind, text)); is {
		problem = &Problem{Field: excess.Field, Message: excess.Message}
	} else if unmarshal(text, spec) != nil {
		// With room for everything, only what cannot be read is lost.
		field := salvage("spec", text, spec, math.MaxInt)
		problem = &Problem{Field: field, Message: "Cairn cannot read this value, which has the wrong type or is out of range: correct it"}
	} else if problem = followRenames(kind, spec); problem == nil {
		return nil
	}
	salvage("spec", text, spec, limits.KeptBytes)
	return problem
}

func followRenames(kind string, spec any) *Problem {
	if resource, is := spec.(*v1alpha1.ResourceSpec); is {
		return (*Problem)(kustomize.Apply(kind, resource))
	}
	return nil
}

func decodeStatus(text []byte, status any, maxBytes int) *Problem {
	const dropped = "Cairn leaves it out, and works it out again; give nobody else the right to write status"
	size := limits.Measure(text)
	switch {
	case size.Bytes > maxBytes:
		// Half, so that the status is within the limit when it is written back with more in it.
		field := salvage("status", text, status, maxBytes/2)
		return &Problem{Field: field, Message: "the status " + limits.Past(size.Bytes, "bytes", maxBytes, dropped)}
	case size.Depth < limits.Depth && unmarshal(text, status) == nil:
		return nil
	default:
		return &Problem{Field: salvage("status", text, status, math.MaxInt), Message: "this value cannot be read: " + dropped}
	}
}

// CheckStatus refuses to write a status that Decode would not read back whole.
func CheckStatus(object []byte) error {
	if size := limits.Measure(memberOf(object, "status")); size.Bytes > limits.StatusBytes {
		return errors.New("the status " + limits.Past(size.Bytes, "bytes", limits.StatusBytes, "split the object, or make a smaller change"))
	}
	return nil
}
