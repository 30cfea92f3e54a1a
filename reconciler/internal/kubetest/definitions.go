package kubetest

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

const definitions = "customresourcedefinitions"

// establish serves a CRD at once.
func establish(definition *unstructured.Unstructured) {
	definition.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Established", "status": "True"}}}
}

func (s *Server) eachDefinition(visit func(apiextensionsv1.CustomResourceDefinitionSpec)) {
	for key, object := range s.objects {
		if key.Resource != definitions {
			continue
		}
		var definition apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &definition); err != nil {
			s.t.Error(err)
		}
		visit(definition.Spec)
	}
}

// discover lists the groups that CRDs define, or the resources in one of them.
func (s *Server) discover(urlPath string) any {
	var groups metav1.APIGroupList
	var resources metav1.APIResourceList
	s.eachDefinition(func(spec apiextensionsv1.CustomResourceDefinitionSpec) {
		version := metav1.GroupVersionForDiscovery{GroupVersion: spec.Group + "/" + spec.Versions[0].Name, Version: spec.Versions[0].Name}
		groups.Groups = append(groups.Groups, metav1.APIGroup{Name: spec.Group, Versions: []metav1.GroupVersionForDiscovery{version}})
		if urlPath == "/apis/"+version.GroupVersion {
			resources.GroupVersion = version.GroupVersion
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: spec.Names.Plural})
		}
	})
	if urlPath == "/apis" {
		return groups
	}
	return resources
}

// table has a resource's columns, and no rows.
func (s *Server) table(resource string) (table metav1.Table) {
	s.eachDefinition(func(spec apiextensionsv1.CustomResourceDefinitionSpec) {
		if spec.Names.Plural != resource {
			return
		}
		for _, column := range spec.Versions[0].AdditionalPrinterColumns {
			described := metav1.TableColumnDefinition{Name: column.Name, Description: column.Description}
			table.ColumnDefinitions = append(table.ColumnDefinitions, described)
		}
	})
	return table
}
