package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Resource is an object of any kind that becomes a stack: a kind from the catalog, a Blueprint's kind, or Stack.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Resource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should exist in AWS.
	// +optional
	Spec ResourceSpec `json:"spec,omitzero"`
	// What Cairn last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ResourceStatus `json:"status,omitzero"`
}

// ResourceList is a list of objects of one kind.
//
// +kubebuilder:object:root=true
type ResourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Resource `json:"items"`
}

// Stack runs a raw CloudFormation template, where the Account allows it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Stack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What should exist in AWS.
	Spec ResourceSpec `json:"spec"`
	// What Cairn last saw.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ResourceStatus `json:"status,omitzero"`
}

// StackList is a list of Stacks.
//
// +kubebuilder:object:root=true
type StackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Stack `json:"items"`
}

// DeletionPolicy says what becomes of a resource when its object is deleted.
//
// +kubebuilder:validation:Enum=Delete;Retain;Snapshot;Purge
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete   DeletionPolicy = "Delete"
	DeletionRetain   DeletionPolicy = "Retain"
	DeletionSnapshot DeletionPolicy = "Snapshot"
	// DeletionPurge deletes the contents too, and keeps nothing that is replaced. It is never an Account's default.
	DeletionPurge DeletionPolicy = "Purge"
)

// Approval says which updates wait for a person.
//
// +kubebuilder:validation:Enum=OnReplace;Always;Never
type Approval string

// The approval modes.
const (
	ApprovalOnReplace Approval = "OnReplace"
	ApprovalAlways    Approval = "Always"
	ApprovalNever     Approval = "Never"
)

// DriftPolicy says what to do about changes made outside Cairn.
//
// +kubebuilder:validation:Enum=Report;Revert;Ignore
type DriftPolicy string

// The drift policies.
const (
	DriftReport DriftPolicy = "Report"
	DriftRevert DriftPolicy = "Revert"
	DriftIgnore DriftPolicy = "Ignore"
)

// ResourceSpec is the spec that every kind shares. Each kind's CRD keeps only the fields that apply to it.
type ResourceSpec struct {
	// The AWS type's properties. Any string may hold references such as $(S3Bucket/assets/arn).
	// +optional
	// +kubebuilder:validation:Type=object
	Properties *apiextensionsv1.JSON `json:"properties,omitempty"`
	// Raw CloudFormation properties, under AWS's own names, merged last. For a field that is newer than Cairn's catalog.
	// +optional
	// +kubebuilder:validation:Type=object
	Overrides *apiextensionsv1.JSON `json:"overrides,omitempty"`
	// A CloudFormation template in YAML or JSON, or one reference to a key that holds it: $(ConfigMap/NAME/KEY).
	// +optional
	Template string `json:"template,omitempty"`
	// Values for the template's parameters, under the template's own names. They may hold references.
	// +optional
	// +kubebuilder:validation:Type=object
	Parameters *apiextensionsv1.JSON `json:"parameters,omitempty"`

	// Tags for the stack and its resource. The Account's tags and Cairn's own win.
	// +optional
	// +kubebuilder:validation:MaxProperties=46
	Tags map[string]string `json:"tags,omitempty"`
	// The Account to use. Defaults to the namespace's cairn.dev/account annotation, then to "default". Fixed once the stack exists.
	// +optional
	Account string `json:"account,omitempty"`
	// The AWS region, one that the Account allows. Defaults to the Account's. Fixed once the stack exists.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-z]{2,4}(-[a-z]+)+-[0-9]+$`
	Region string `json:"region,omitempty"`
	// What deleting this object does in AWS. A resource that holds data defaults to Snapshot where its type has snapshots and to Retain otherwise. A queue and everything else default to Delete. Purge, where the Account allows it, also deletes the contents, and what an update replaces.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// Which updates wait for the annotation cairn.dev/approve. Defaults to OnReplace, except on kinds that are replaced by design.
	// +optional
	Approval Approval `json:"approval,omitempty"`
	// Destroying the resource needs an approved plan, and so does turning this off. Defaults to the Account's default if it holds data.
	// +optional
	Protect *bool `json:"protect,omitempty"`
	// What to do about changes made outside Cairn. Defaults to Report.
	// +optional
	Drift DriftPolicy `json:"drift,omitempty"`
	// Change nothing in AWS, and keep publishing outputs.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// Objects that must be Ready before this one is deployed, and that outlive it. For an order that no reference implies.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	DependsOn []ObjectReference `json:"dependsOn,omitempty"`
	// Namespaces whose objects may refer to this one. Patterns such as pr-* work.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	SharedWith []string `json:"sharedWith,omitempty"`
	// Takes over something that already exists in AWS. The Account must allow it.
	// +optional
	Adopt *Adopt `json:"adopt,omitempty"`
	// Makes the object read-only: it publishes the outputs of something made elsewhere. The Account must allow it. It cannot be added or removed later.
	// +optional
	Observe *Observe `json:"observe,omitempty"`
	// The object that this one was before a rename or a move. This one takes over its stack once it is deleted.
	// +optional
	MovedFrom *MovedFrom `json:"movedFrom,omitempty"`
	// Which outputs to publish, and where.
	// +optional
	Outputs Outputs `json:"outputs,omitzero"`
	// How Kustomize has renamed what this object refers to and publishes. Cairn's Kustomize component fills it in.
	// +optional
	Kustomize *Kustomize `json:"kustomize,omitempty"`

	// Who may assume the role. Cairn writes the trust policy.
	// +optional
	AssumedBy *AssumedBy `json:"assumedBy,omitempty"`
	// Least-privilege access to other objects' resources.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Grants []Grant `json:"grants,omitempty"`
	// Sources that may deliver to this resource. Cairn writes the resource's policy.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	AllowFrom []Source `json:"allowFrom,omitempty"`
	// Makes the database from the newest final snapshot that this object left, if there is one. It changes no database that exists.
	// +optional
	Restore Restore `json:"restore,omitempty"`
}

// ObjectReference names another Cairn object.
type ObjectReference struct {
	// The object's kind, such as SQSQueue.
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// The object's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// The object's namespace, if it is not this one. That object's sharedWith must name this namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// String returns the form that references use: Kind/name, or namespace/Kind/name.
func (r ObjectReference) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Namespace + "/" + r.Kind + "/" + r.Name
}

// Adopt names an existing resource or an existing stack.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type Adopt struct {
	// The primary identifier of a resource to import, such as {bucketName: assets}.
	// +optional
	Identifier map[string]string `json:"identifier,omitempty"`
	// The name of a stack that Cairn made for the same namespace, kind and name under another cluster name.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-zA-Z][-a-zA-Z0-9]{0,127}$`
	Stack string `json:"stack,omitempty"`
}

// MovedFrom names an earlier object of the same kind, Account and region.
//
// +kubebuilder:validation:MinProperties=1
type MovedFrom struct {
	// Its name, if that was another.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`
	// Its namespace, if that was another. Its annotation cairn.dev/move-to must name this namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
}

// Outputs says which outputs to publish, and where.
type Outputs struct {
	// Attributes of the resource to publish beside the default ones, such as dualStackDomainName.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Extra []string `json:"extra,omitempty"`
	// The ConfigMap that holds every output, with keys in UPPER_SNAKE. On by default.
	// +optional
	ConfigMap ConfigMapTarget `json:"configMap,omitzero"`
	// A Secret with the resource's credentials or secret value. It follows rotation within 5 minutes.
	// +optional
	Secret *Target `json:"secret,omitempty"`
	// An ExternalName Service for the resource's endpoint.
	// +optional
	Service *ServiceTarget `json:"service,omitempty"`
}

// Target describes a ConfigMap or Secret that Cairn writes.
type Target struct {
	// Its name. Defaults to <name>-<kind in lower case>.
	// +optional
	Name string `json:"name,omitempty"`
	// More keys. Values may hold $(self/OUTPUT) and other references.
	// +optional
	Data map[string]string `json:"data,omitempty"`
	// Labels to put on it.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to put on it.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ConfigMapTarget describes the ConfigMap of outputs.
type ConfigMapTarget struct {
	Target `json:",inline"`
	// Write no ConfigMap.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
}

// ServiceTarget describes an ExternalName Service.
type ServiceTarget struct {
	// Its name. Defaults to <name>-<kind in lower case>.
	// +optional
	Name string `json:"name,omitempty"`
}
