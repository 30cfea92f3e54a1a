package stored

import "github.com/cairn-operator/cairn/api/v1alpha1"

// OwnerTags returns the tags that prove that a stack is this object's.
func OwnerTags(cluster string, object *v1alpha1.Resource) map[string]string {
	return map[string]string{
		v1alpha1.TagCluster:   cluster,
		v1alpha1.TagNamespace: object.Namespace,
		v1alpha1.TagKind:      object.Kind,
		v1alpha1.TagName:      object.Name,
	}
}

// IsOwnerTag reports whether a key is one of those that OwnerTags sets.
func IsOwnerTag(key string) bool {
	return key == v1alpha1.TagCluster || key == v1alpha1.TagNamespace || key == v1alpha1.TagKind || key == v1alpha1.TagName
}
