package bundle

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
)

// workload is a pod of the input, or something that makes pods.
type workload struct {
	document  manifest.Document
	namespace string
	// ignored is its annotation cairn.dev/ignore-warnings.
	ignored string
	// field is the path of the pod's spec.
	field string
	pod   corev1.PodSpec
}

// serviceAccount returns the one that its pods name, or "".
func (w workload) serviceAccount() string {
	return cmp.Or(w.pod.ServiceAccountName, w.pod.DeprecatedServiceAccount)
}

// workloads lists them in the order of the input.
func (b *Bundle) workloads() (all []workload) {
	for _, d := range b.foreign {
		if w, found := b.workloadOf(d); found {
			all = append(all, w)
		}
	}
	return all
}

// workloadOf goes by where a pod's spec is and not by the kind, so that other programs' workloads count too.
func (b *Bundle) workloadOf(d manifest.Document) (workload, bool) {
	if limits.Measure(d.JSON).Mappings > limits.Mappings {
		return workload{}, false
	}
	type template struct{ Spec corev1.PodSpec }
	var object struct {
		Metadata struct{ Annotations map[string]string }
		Spec     struct {
			corev1.PodSpec
			Template    template
			JobTemplate struct{ Spec struct{ Template template } }
		}
	}
	_ = json.Unmarshal(d.JSON, &object) // It is not Cairn's to check, and what can be read is enough for a warning.
	w := workload{document: d, namespace: cmp.Or(d.Namespace, b.DefaultNamespace)}
	w.ignored = object.Metadata.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	switch spec := object.Spec; {
	case len(spec.Containers) > 0:
		w.field, w.pod = "spec", spec.PodSpec
	case len(spec.Template.Spec.Containers) > 0:
		w.field, w.pod = "spec.template.spec", spec.Template.Spec
	default:
		w.field, w.pod = "spec.jobTemplate.spec.template.spec", spec.JobTemplate.Spec.Template.Spec
	}
	return w, len(w.pod.Containers) > 0
}
