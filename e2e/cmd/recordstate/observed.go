package main

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// madeWith has what the samples expect of a resource beside its tags.
var madeWith = map[string]map[string]any{
	"EC2VPC":                             {"CidrBlock": "10.1.0.0/16"},
	"ElasticLoadBalancingV2LoadBalancer": {"Type": "network"},
}

func (s *stage) observed(samples []*unstructured.Unstructured) {
	if len(samples) == 0 {
		return // The release is from before spec.observe.
	}
	s.namespace = recording.Observed
	for _, sample := range samples {
		s.do("making what "+sample.GetKind()+"/"+sample.GetName()+" observes", func() error { return s.makeSought(sample) })
	}
	s.settle(recording.Observed, samples)
}

// makeSought makes the resource that a sample observes, if any. AWS chooses an identifier, so the sample is given that.
func (s *stage) makeSought(sample *unstructured.Unstructured) error {
	observe, observes, _ := unstructured.NestedMap(sample.Object, "spec", "observe")
	entry, inCatalog := catalog.Find(sample.GetKind())
	if !observes || !inCatalog {
		return nil
	}
	properties := map[string]any{}
	maps.Copy(properties, madeWith[sample.GetKind()])
	sought, _, _ := unstructured.NestedStringMap(observe, "tags")
	var tags []any
	for _, key := range slices.Sorted(maps.Keys(sought)) {
		tags = append(tags, map[string]any{"Key": key, "Value": strings.ReplaceAll(sought[key], "$(cairn:namespace)", recording.Observed)})
	}
	if tags != nil {
		properties["Tags"] = tags
	}
	id, err := s.cloud.AddResource(recording.Resource{Type: entry.Type, Properties: properties})
	if err != nil {
		return err
	}
	identifier, _, _ := unstructured.NestedStringMap(observe, "identifier")
	for key := range identifier {
		return unstructured.SetNestedField(sample.Object, id, "spec", "observe", "identifier", key)
	}
	return nil
}
