package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Blueprint turns a CloudFormation template into a namespaced kind in blueprints.cairn.dev.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.pending[?(@.state=="Failed")].count`
// +kubebuilder:printcolumn:name="Wave",type=integer,JSONPath=`.status.wave`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Blueprint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The new kind and its template.
	Spec BlueprintSpec `json:"spec"`
	// Which revision is served, and how far its instances have followed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status BlueprintStatus `json:"status,omitzero"`
}

// BlueprintList is a list of Blueprints.
//
// +kubebuilder:object:root=true
type BlueprintList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Blueprint `json:"items"`
}

// BlueprintSpec describes a kind.
type BlueprintSpec struct {
	// The new kind's name, such as WorkQueue. It cannot change, and may not be one that a reference can already name.
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	// +kubebuilder:validation:MaxLength=56
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="kind cannot change: make another Blueprint"
	Kind string `json:"kind"`
	// A CloudFormation template in YAML or JSON. Its Parameters become spec.properties, and its Outputs become outputs.
	// +kubebuilder:validation:MinLength=1
	Template string `json:"template"`
	// Parameters that the platform fixes, under the template's own names. An instance cannot set them. They may hold $(cairn:...) and $(aws:...).
	// +optional
	// +kubebuilder:validation:Type=object
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
	// What every instance publishes, unless its own spec.outputs says otherwise. Names and data may hold $(cairn:name), and data $(self/OUTPUT).
	// +optional
	Outputs Outputs `json:"outputs,omitzero"`
	// Which of the template's resources a role's grant on an instance reaches. Without it, no grant can name an instance.
	// +optional
	Access BlueprintAccess `json:"access,omitzero"`
	// A ServiceAccount that Cairn creates beside each instance once its stack works, for a role that the template gives to pods.
	// It may hold $(cairn:name).
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Outputs that hold the ARN of a Secrets Manager secret made by the template. An instance's outputs.secret publishes their values.
	// +optional
	// +kubebuilder:validation:MaxItems=10
	SecretOutputs []string `json:"secretOutputs,omitempty"`
	// How many instances are updated at a time after an edit. Defaults to 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxConcurrentUpdates int32 `json:"maxConcurrentUpdates,omitempty"`
	// In which order instances get an edit, and whether they get it now. It is no part of a revision.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`
}

// BlueprintAccess says what each level of a grant reaches. A grant of readWrite reaches both lists.
type BlueprintAccess struct {
	// What a grant of read reaches.
	// +optional
	// +kubebuilder:validation:MaxItems=20
	Read []Reach `json:"read,omitempty"`
	// What a grant of write reaches.
	// +optional
	// +kubebuilder:validation:MaxItems=20
	Write []Reach `json:"write,omitempty"`
}

// IsZero is true for lists that are empty, so that they are stored as absent ones are.
func (a BlueprintAccess) IsZero() bool { return len(a.Read)+len(a.Write) == 0 }

// Reach is a grant on one resource of a Blueprint's template.
type Reach struct {
	// The resource's logical ID.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Resource string `json:"resource"`
	// The level of access to this resource. Defaults to that of the list.
	// +optional
	Access Access `json:"access,omitempty"`
	// For a database: the user to log in as with IAM authentication. Without it, the grant reads the database's managed secret.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	DBUser string `json:"dbUser,omitempty"`
}

// BlueprintStatus shows what is served and the progress of an edit.
type BlueprintStatus struct {
	// The generation that the conditions describe.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready, Reconciling and Stalled.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The revision being served: the last good one.
	// +optional
	Revision string `json:"revision,omitempty"`
	// How many instances there are.
	// +optional
	Instances int32 `json:"instances"`
	// How many of them run the served revision.
	// +optional
	Updated int32 `json:"updated"`
	// The last revision whose rollout finished. Under spec.rollout, a new instance gets it until its wave is reached.
	// +optional
	StableRevision string `json:"stableRevision,omitempty"`
	// How many instances' stacks run each revision, the most common first. It has at most 16 entries.
	// +optional
	Running []RevisionCount `json:"running,omitempty"`
	// The instances that are not yet Ready on the served revision, by what they wait for.
	// +optional
	Pending []PendingInstances `json:"pending,omitempty"`
	// The wave that the rollout has come to, counting from 1. It is absent once the rollout has finished.
	// +optional
	Wave int32 `json:"wave,omitempty"`
	// Under spec.rollout: each of its waves, and then one for all other namespaces.
	// +optional
	Waves []WaveStatus `json:"waves,omitempty"`
	// The served revision, and the earlier ones that instances still follow.
	// +optional
	Revisions []BlueprintRevision `json:"revisions,omitempty"`
}

// BlueprintRevision is one good version of a Blueprint.
type BlueprintRevision struct {
	// A digest of all that instances take from the Blueprint.
	ID string `json:"id"`
	// The template, and the settings that go with it, compressed with gzip.
	Template []byte `json:"template"`
	// The outputs that hold secrets.
	// +optional
	SecretOutputs []string `json:"secretOutputs,omitempty"`
}
