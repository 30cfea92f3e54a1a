package schema

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// metadataSchema stands in for ObjectMeta, which a CRD does not describe.
var metadataSchema = func() *props {
	text := props{Type: "string"}
	texts := props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &text}}
	listOf := func(item props) props {
		return props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	}
	owner := props{Type: "object", Properties: map[string]props{
		"apiVersion": text, "kind": text, "name": text, "uid": text, "controller": {Type: "boolean"}, "blockOwnerDeletion": {Type: "boolean"},
	}}
	return &props{Type: "object", Required: []string{"name"}, Properties: map[string]props{
		"name": text, "generateName": text, "namespace": text, "selfLink": text, "uid": text, "resourceVersion": text,
		"creationTimestamp": text, "deletionTimestamp": text, "generation": {Type: "integer"}, "deletionGracePeriodSeconds": {Type: "integer"},
		"labels": texts, "annotations": texts, "finalizers": listOf(text), "ownerReferences": listOf(owner),
		"managedFields": listOf(props{Type: "object", XPreserveUnknownFields: ptr.To(true)}),
	}}
}()

// Metadata returns the schema of an object's metadata.
func Metadata() apiextensionsv1.JSONSchemaProps { return *metadataSchema.DeepCopy() }

func (c *checker) metadata(value any, namespaced bool) metav1.ObjectMeta {
	if value == nil {
		value = map[string]any{}
	}
	earlier := len(c.faults)
	c.value(metadataSchema, value, "metadata")
	var meta metav1.ObjectMeta
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &meta)
	}
	if err != nil && len(c.faults) == earlier {
		c.refuse("metadata", "%v", err)
	}
	if !namespaced {
		meta.Namespace = ""
	}
	faults := validation.ValidateObjectMeta(&meta, meta.Namespace != "", validation.NameIsDNSSubdomain, field.NewPath("metadata"))
	for _, fault := range faults {
		if !c.full() && !slices.ContainsFunc(c.faults[earlier:], func(have Fault) bool { return have.Field == fault.Field }) {
			advice, _, _ := strings.Cut(fault.ErrorBody(), " (e.g.")
			c.refuse(fault.Field, "%s", advice)
		}
	}
	return meta
}
