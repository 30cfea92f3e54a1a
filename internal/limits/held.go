package limits

// Limits on what the operator holds in memory beside a spec.
const (
	// StatusBytes bounds the status of an object or an Account.
	StatusBytes = 512 << 10
	// MetadataBytes bounds an object's finalizers and its annotations under cairn.dev/, together.
	MetadataBytes = 32 << 10
	// KeptBytes bounds what is kept of a refused spec: its short fields, which say how the object is to be deleted.
	KeptBytes = 16 << 10
)
