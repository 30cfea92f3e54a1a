package services

import "strings"

// Access says what part a type plays in assumedBy, grants and allowFrom.
type Access struct {
	// Trusts is true if the kind has spec.assumedBy.
	Trusts bool
	// HoldsGrants says where the kind keeps its spec.grants, if it has them.
	HoldsGrants GrantHolder
	// Receives is set if the kind has spec.allowFrom.
	Receives *Receiver

	// Grant is set if a grant can name the kind. Its actions are in the fingerprint of every role that uses it.
	Grant *Grant
	// Database is set, in place of Grant, if a grant on the kind is a login or a read of its managed secret.
	Database *Database
	// Sends is true if allowFrom can name the kind without a service. Its service must have a Sender.
	Sends bool
	// PolicyOf is set if the type is the one policy of a queue or a topic.
	PolicyOf *PolicyOf
}

// HasGrants reports whether a role's grant can name a resource of the type.
func (t *Type) HasGrants() bool { return t.Access.Grant != nil || t.Access.Database != nil }

// GrantHolder is the place in a resource for the statements of its grants.
type GrantHolder int

// The places for grants.
const (
	NoGrants GrantHolder = iota
	// InInlinePolicy adds an item to Policies.
	InInlinePolicy
	// InPolicyDocument adds statements to PolicyDocument.
	InPolicyDocument
)

// Grant says what access to one type of resource means.
type Grant struct {
	// Service and Resource are parts of the resource's ARN. In Resource, NAME stands for its name.
	Service, Resource string
	// Global is true if the ARN has no region and no account.
	Global bool
	// Ending may follow an ARN that a user gives, although it holds wildcards.
	Ending string
	// Segments, if set, is how many parts NAME has between slashes. Rules that take the ARN apart rely on it.
	Segments int
	// Prefix is the actions', where it is not Service.
	Prefix string
	// With lists kinds of which the holder needs a grant on one as well.
	With []string
	// LoginOff is as for a Database.
	LoginOff func(written func(name string) any) (fix string)

	Rules []GrantRule
	// KeyRead and KeyWrite are the KMS actions needed on a customer's key, which the output EncryptionKey names.
	KeyRead, KeyWrite []string
}

// GrantRule lists actions, without the service's prefix, on one shape of ARN.
type GrantRule struct {
	// Convert, if set, makes another ARN from the resource's.
	Convert func(arn string) string
	// Label tells apart a grant's rules that convert differently. It is part of a parameter's name, and so can never change.
	Label string
	// List, if set, gives the names that follow the ARN, in place of Suffixes.
	List KafkaList
	// Suffixes follow the ARN. None means the ARN itself.
	Suffixes []string
	// Everywhere marks actions that AWS allows only on "*".
	Everywhere bool
	// Always applies to every level of access.
	Always, Read, Write []string
}

// KafkaList is one of the lists under a grant's field kafka.
type KafkaList string

// The lists, as a manifest spells them.
const (
	Topics           KafkaList = "topics"
	ConsumerGroups   KafkaList = "consumerGroups"
	TransactionalIDs KafkaList = "transactionalIds"
)

// RuleFor returns the rule that takes its names from a list, or nil. A nil Grant has none.
func (g *Grant) RuleFor(list KafkaList) *GrantRule {
	for i := 0; g != nil && i < len(g.Rules); i++ {
		if g.Rules[i].List == list {
			return &g.Rules[i]
		}
	}
	return nil
}

// Database says how a grant reaches a database.
type Database struct {
	// ResourceID is the output that IAM login knows the database by.
	ResourceID string
	// HasSecret is true if a grant with no dbUser reads the secret that the output MasterSecretARN names.
	HasSecret bool
	// LoginOff says how to turn IAM login on, or "" unless it is known to be off. written gives a property as its user wrote it.
	LoginOff func(written func(name string) any) (fix string)
}

// Receiver says how a type lets a source in.
type Receiver struct {
	Form    ReceiverForm
	Actions []string
	// OwnerActions are those of AWS's default policy. A written policy takes its place, and so must repeat it.
	OwnerActions []string

	// KeyProperty names the receiver's KMS key, which a sender must be able to use. WithoutKey says how to go without one.
	KeyProperty, WithoutKey string
	// FIFOProperty is true for a FIFO receiver.
	FIFOProperty string

	// PolicyType, Resource and MaxSources are for ByPolicyResource. Resource is the ARN that the statements name.
	PolicyType string
	Resource   Value
	MaxSources int
}

// ReceiverForm is what the entries of allowFrom become.
type ReceiverForm int

// The forms of a receiver.
const (
	// ByPolicyResource adds one resource with a statement for each source.
	ByPolicyResource ReceiverForm = iota
	// ByPermissions adds an AWS::Lambda::Permission for each source.
	ByPermissions
	// ByKeyPolicy adds a statement to KeyPolicy for each source.
	ByKeyPolicy
)

// Sender says how a service presents itself when it delivers.
type Sender struct {
	Principal string
	// FunctionPrincipal is set if the service invokes a function as another principal.
	FunctionPrincipal string
	// ARNService is the service in a source's ARN. It is empty if an ARN alone does not make the service a sender.
	ARNService string
	// Routes are by the receiver's type. Otherwise says why a policy lets nothing into the other types, and what works.
	Routes    map[string]Route
	Otherwise string
	// Pattern, if set, is the last part of an ARN that matches a source by its name, and so need not wait for it.
	Pattern string
	// Global is true if that ARN has no region.
	Global bool
	// NoAccountInARN is true if the ARN does not say whose the source is. Anyone could make one of a name that is free.
	NoAccountInARN bool
	// Ending follows the source's ARN when the service presents it.
	Ending string
	// CallsByID is true if the source is not the resource's own ARN, but its ID and then a path.
	CallsByID bool

	// KeyContext is set if the service uses a key as its regional principal, and names the source in this condition key.
	KeyContext string
	// KeyActions are what it then needs.
	KeyActions []string
}

// PolicyOf names the resources whose policy a type sets.
type PolicyOf struct {
	Type string
	// Property names one such resource, or lists them. It must be a list in a Receiver's PolicyType.
	Property string
}

// actions splits a list at white space, which keeps long ones readable.
func actions(list string) []string { return strings.Fields(list) }
