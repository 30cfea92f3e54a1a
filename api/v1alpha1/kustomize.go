package v1alpha1

// Kustomize says what has become of the names in a spec. Kustomize rewrites only whole fields, so Cairn does the rest.
type Kustomize struct {
	// Goes before each name in this namespace that the spec refers to or publishes. The component sets it from namePrefix.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9.]*)?$`
	Prefix string `json:"prefix,omitempty"`
	// Goes after each such name. The component sets it from nameSuffix.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([-a-z0-9.]*[a-z0-9])?$`
	Suffix string `json:"suffix,omitempty"`
	// The Secrets from secretGenerator that the spec refers to. Kustomize adds their hashes here.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=253
	Secrets []string `json:"secrets,omitempty"`
	// The same for the ConfigMaps from configMapGenerator.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=253
	ConfigMaps []string `json:"configMaps,omitempty"`
	// What is not part of the build and so keeps its name, each as Kind/name, such as ConfigMap/network.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=320
	// +kubebuilder:validation:items:Pattern=`^[A-Z][A-Za-z0-9]*/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Outside []string `json:"outside,omitempty"`
}
