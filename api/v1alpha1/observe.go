package v1alpha1

// Reasons of Ready that only an observed object has.
const (
	// ReasonWaitingForResource says that what the object names does not exist, or has no outputs yet.
	ReasonWaitingForResource = "WaitingForResource"
	// ReasonAmbiguous says that several resources have the tags. Stalled is then true.
	ReasonAmbiguous = "Ambiguous"
)

// Observe names one resource or stack that Cairn only reads.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type Observe struct {
	// The resource's primary identifier, such as {vpcId: vpc-0abc}. Values may hold references.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=10
	Identifier map[string]string `json:"identifier,omitempty"`
	// Tags that exactly one resource of the kind has. Values may hold references. The match is kept while it exists.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=10
	Tags map[string]string `json:"tags,omitempty"`
	// The name of a stack that was made elsewhere.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-zA-Z][-a-zA-Z0-9]{0,127}$`
	Stack string `json:"stack,omitempty"`
}

// Observed marks an object that has had spec.observe, and says what it last found.
type Observed struct {
	// The resource's primary identifier, with | between its parts, or the stack's name.
	// +optional
	Identifier string `json:"identifier,omitempty"`
	// A digest of what was looked for, and where. A match by tags is kept while this stays the same.
	// +optional
	Sought string `json:"sought,omitempty"`
	// The AWS account that it was found in.
	// +optional
	AccountID string `json:"accountId,omitempty"`
	// The region that it was found in.
	// +optional
	Region string `json:"region,omitempty"`
	// The objects of other namespaces that made it. Whatever refers to this object needs their sharedWith too.
	// +optional
	MadeBy []ObjectReference `json:"madeBy,omitempty"`
}

// IsObserved is true for an object that only reads. It also goes by status, whose outputs outlast an edit of the spec.
func (r *Resource) IsObserved() bool {
	return r != nil && (r.Spec.Observe != nil || r.Status.Observed != nil)
}
