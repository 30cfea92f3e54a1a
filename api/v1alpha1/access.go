package v1alpha1

// AssumedBy says who may assume a role.
//
// +kubebuilder:validation:MinProperties=1
type AssumedBy struct {
	// A ServiceAccount in the role's namespace. Cairn creates it, or annotates the one that is there.
	// +optional
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// False leaves creating the ServiceAccount to you, and Cairn annotates it when it appears. The default is true.
	// On EKS, a pod that is created before the role works and the annotation is there never gets the role.
	// +optional
	CreateServiceAccount *bool `json:"createServiceAccount,omitempty"`
	// AWS service principals, such as lambda.amazonaws.com.
	// +optional
	// +kubebuilder:validation:MaxItems=20
	Services []string `json:"services,omitempty"`
}

// Access is a level of access to a resource.
//
// +kubebuilder:validation:Enum=read;write;readWrite
type Access string

// The levels of access.
const (
	AccessRead      Access = "read"
	AccessWrite     Access = "write"
	AccessReadWrite Access = "readWrite"
)

// Grant gives access to one resource.
type Grant struct {
	// The kind of the resource, such as S3Bucket, or that of a Blueprint with spec.access.
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// The object's name.
	// +optional
	Name string `json:"name,omitempty"`
	// The object's namespace, if it is not this one. That object's sharedWith must name this namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// The resource's ARN, in place of name. It may be a reference.
	// +optional
	ARN string `json:"arn,omitempty"`
	// The level of access. For a queue, read consumes and write sends. For a function, write invokes.
	Access Access `json:"access"`
	// For a database: the user to log in as with IAM authentication. Without it, the grant reads the database's managed secret.
	// +optional
	DBUser string `json:"dbUser,omitempty"`
	// For an MSK cluster or topic: which topics, consumer groups and transactional IDs.
	// +optional
	Kafka *KafkaNames `json:"kafka,omitempty"`
}

// KafkaNames says what a grant reaches in a Kafka cluster. Each entry is a name, or a prefix that ends in *.
type KafkaNames struct {
	// The topics. The default is all of the cluster's.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=50
	Topics []string `json:"topics,omitempty"`
	// The groups that a reader may join. The default is all on a cluster that is named in this namespace, and otherwise NAMESPACE.*.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=50
	ConsumerGroups []string `json:"consumerGroups,omitempty"`
	// The transactional IDs that a writer may use. The default is as for consumerGroups.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=50
	TransactionalIDs []string `json:"transactionalIds,omitempty"`
}

// Source is something that may deliver to a queue, topic or function, or use a key.
//
// +kubebuilder:validation:MinProperties=1
type Source struct {
	// The kind of the source, such as SNSTopic.
	// +optional
	Kind string `json:"kind,omitempty"`
	// The object's name.
	// +optional
	Name string `json:"name,omitempty"`
	// The object's namespace, if it is not this one. That object's sharedWith must name this namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// The source's ARN, in place of name. It may be a reference.
	// +optional
	ARN string `json:"arn,omitempty"`
	// A service principal, such as events.amazonaws.com. Alone, it allows that service in this AWS account.
	// +optional
	Service string `json:"service,omitempty"`
}
