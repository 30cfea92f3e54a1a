package services

import "time"

// Service is what holds for all of one AWS service's types, those that AWS has yet to add included.
type Service struct {
	// Name is the middle part of its types' names, such as SQS.
	Name  string
	Types map[string]*Type

	Guard  Guard
	Rights ServiceRights
	// Sender is set if allowFrom knows how the service delivers.
	Sender *Sender
	// PrincipalPrefix is set where the service's principal differs by partition. It is the part before .amazonaws.com.
	PrincipalPrefix string
	// LowerCaseNames is true if a name in one of the service's ARNs may be stored in lower case.
	LowerCaseNames bool
}

// Type is what Cairn knows about one AWS type. Properties and attributes go by their AWS names.
type Type struct {
	// Default puts the type's kind among those that "default" selects.
	Default bool
	// Pace is how long an operation usually takes, where that is more than a few seconds.
	Pace time.Duration
	// OnlyInStack is true if the resource is nothing outside its stack, and so cannot be left behind.
	OnlyInStack bool
	// Untagged leaves the type's own tag property to the user, and relies on the stack's tags.
	Untagged bool
	// PlainTagKeys is true if the type refuses the key cairn.dev/name: by its schema's pattern, or because its tags reach EC2
	// instances, whose keys have no slash where tags are in the metadata. An AWS account can make that the default.
	PlainTagKeys bool

	ARN ARN
	// Outputs come beside id and arn. A key can never change, and a credential is never an output.
	Outputs []Output
	// Read is set if further outputs are read from the service.
	Read *ServiceRead
	// Hosts are the outputs that outputs.service tries, before endpointAddress and host.
	Hosts []string
	// UnlistedAttributes are those that AWS has been recorded answering, though its sources lack them.
	UnlistedAttributes []string
	// Checks are what AWS would refuse, beyond its schemas.
	Checks []Check
	// Snapshots is set for each type that takes a final snapshot.
	Snapshots *Snapshots
	// Versions is set for a database whose major versions Cairn can tell apart.
	Versions *Versions
	// Unmanaged finds the live resources that `cairn import` leaves out.
	Unmanaged []Unmanaged
	// ListedWithin is set if AWS lists the type's resources only for one parent at a time.
	ListedWithin *Parent
	// ShownIn is set if a read of the parent shows the resource too.
	ShownIn *Shown

	Secrets     Secrets
	Protection  Protection
	Replacement Replacement
	Access      Access
	Guard       Guard
	Rights      TypeRights
	Live        Live
}

// ARN corrects what the catalog says of a type's ARN.
type ARN struct {
	// Value gives the output arn, where the catalog leads to the wrong one or to none.
	Value Value
	// None is true if the catalog leads to the wrong ARN, and the right one cannot be built.
	None bool

	// Planned is the template of plannedArn, in place of the catalog's.
	Planned string
	// Name is the property that goes into the template, where the template calls it something else.
	Name string
	// Unplanned is true if the ARN holds an ID or a version that the catalog's template leaves out, or takes for the name.
	Unplanned bool
	// PlannedOnlyIf gives the values that a property must be written with for the template to be right. "" is absent.
	PlannedOnlyIf map[string][]string
}

// Protection says what a type has to lose, and which updates need care.
type Protection struct {
	// Encrypts is true of a key, without which the snapshots that it encrypts are lost.
	Encrypts bool
	// HoldsData is true if deleting the resource loses something that its spec cannot make again, and AWS does not mark
	// the type stateful. Plain servers do not count, as AWS does not count them.
	HoldsData bool
	// Irreplaceable is HoldsData for a type that got it after a release. A template that is deleted with Snapshot
	// retains such a resource, where one with a bucket is refused.
	Irreplaceable bool
	// HoldsNoData finds the configurations of a data type that have no data of their own.
	HoldsNoData func(Properties) bool
	// Promotable finds those of them that someone can give data of their own, outside Cairn. They are protected as if they had it.
	Promotable func(Properties) bool
	// DeleteByDefault makes Delete the default deletionPolicy of a type that holds data.
	DeleteByDefault bool
	// ReplacedByDesign is true if ordinary edits replace the resource, and it loses nothing by that. They need no approval.
	ReplacedByDesign bool
	// OutlivesReplacement is true for a group of settings that its users stay in until they are updated, and that a
	// snapshot from before needs again. As an object's own resource it is retained when it is replaced.
	OutlivesReplacement bool
	// Switch is set if the type has deletion protection of its own, and Expiry if a property has AWS delete its data.
	Switch *Switch
	Expiry *Expiry
	// Locks are set for a key: the properties that can cut off the data that other resources have encrypted with it.
	Locks []Lock

	// Purge is set for a type that AWS does not delete while it has contents.
	Purge *Purge

	// CheckUpdate refuses an update that AWS would. Its scalars are all strings, or Opaque.
	CheckUpdate func(before, after Properties) error
	// Watched are the properties that CheckUpdate reads and that replace nothing. It runs when one of them changes.
	Watched []string
}

// Purge says how a resource's contents go under the deletion policy of that name.
type Purge struct {
	// Property is set to Value.
	Property string
	Value    any
	// ByCairn is true for a bucket, which the operator empties itself. Its right to do so goes by a tag.
	ByCairn bool
}

// Secrets says where a type's credentials are, and what outputs.secret holds.
type Secrets struct {
	// Passwords are the paths of the properties that hold one. A plan never shows their values, however they were given.
	Passwords [][]string
	// Values are the paths, written as for Live, of other properties where people keep secrets, and that AWS may return.
	Values []string
	// Accepts is true if clients log in with the Passwords, which an update sends only when they differ.
	Accepts bool
	// Renews are the properties whose change has AWS generate a password or another secret, or discard one.
	Renews []string
	// Sensitive says when a configuration has one of the catalog's sensitive attributes. The others always exist.
	Sensitive map[string]Test
	// Made reports whether an attribute, or Ref for "", is the ARN of a secret that the resource itself makes.
	Made func(attribute string, p Properties) bool
	// Stored is true for a secret or a parameter, which the Account's secretPrefixes govern by its name.
	Stored bool
	// Encrypted, if set, is true for a parameter whose value never becomes an observed object's output.
	Encrypted Test
	// Opens is the property that names a secret or a parameter whose value this resource can give away.
	Opens string
	// Whole is true if the resource is a secret, which outputs.secret holds whole and key by key.
	Whole bool
	Login *Login
	// Connection is set, in place of Login, for a resource that has an address and no user.
	Connection *Connection
}

// Connection is an address for outputs.secret. The type must have the outputs URLScheme and UsesTLS.
type Connection struct {
	// Token is the property with the password that clients give, if the type has one. A resource may go without.
	Token string
}

// Login is a user name and a password for outputs.secret, with the address to use them at.
type Login struct {
	// User is the property with the user's name. UserOutput is the output that carries it when it is no secret.
	User, UserOutput string
	// Password returns the value that the password is set from.
	Password func(Config) any
	// Managed, if set, is true where AWS keeps the login in the secret that the output MasterSecretARN names.
	Managed Test
	// Advice says how to make a password readable, to a user whose is not.
	Advice string
	// Refuse, if set, says why a configuration has no login to publish. The property to blame may be empty.
	Refuse func(Config) (property, reason string)

	// URL is set for a resource with an endpoint. It returns no scheme if it cannot tell.
	URL func(Config) (scheme, path string)
	// OnlyWithoutData is for a kind that got its login after a release. A Secret that lists its own keys stays as it was.
	OnlyWithoutData bool
}

// Guard says which of an Account's allowances a service or a type needs.
type Guard struct {
	// Unbounded is true if it gives access that no permissions boundary limits. It needs allow.unboundedIAM.
	Unbounded bool
	// RunsTemplates is true if it runs templates or code that Cairn cannot check. It needs allow.stacks.
	RunsTemplates bool
	// Exempt frees one type from its service's guard.
	Exempt bool
	// Bounded frees one IAM type from its service's guard, by holding it inside the Account's boundary.
	Bounded *Bounded

	// RunsTemplatesIf is set if only some configurations run templates. Those need allow.stacks.
	RunsTemplatesIf *Sign
	// Enters is the path of the property that names an EKS cluster which the type puts nodes, software or rights into.
	// Any cluster but the namespace's own needs allow.unboundedIAM: it may be the one that holds the Accounts.
	Enters []string
	// BindsPods is true if the type gives a role to a ServiceAccount. In the Account's cluster it may do as assumedBy does.
	BindsPods bool
	// Alters lists the properties that name a resource whose policy or settings this type writes. They may not refer to
	// another namespace's object.
	Alters []string
}

// Sign is a key, at any depth of a resource's properties, that shows what the resource does.
type Sign struct {
	Key string
	// Values, if set, are the only ones that count. So does a value that is not written out.
	Values []string
}

// Bounded says how an IAM type is held inside the Account's boundary.
type Bounded struct {
	// Boundary and Path are true if the type has that property, which then takes the Account's value.
	Boundary, Path bool
	// InARN is the word that stands before the path in an ARN.
	InARN string
	// Attaches gives, by property, the type of the principals that the property names.
	Attaches map[string]string
	// Unbounded are the properties that no boundary contains.
	Unbounded []string
}

// ServiceRights say which wildcard `cairn bootstrap` allows for any of a service's kinds. The rest comes from their handlers.
type ServiceRights struct {
	// Prefixes are the service's in IAM, where they are not its name in lower case.
	Prefixes []string
	// None is true if the prefix is not in the IAM data that the tests use, or is shared with a service that runs templates.
	None bool
}

// TypeRights narrow what `cairn bootstrap` allows for one kind.
type TypeRights struct {
	// Own take the place of the service's wildcard, where that would reach every instance in the account.
	Own         []string
	TaggedReads *TaggedReads
}

// TaggedReads are reads for drift detection that show data. They reach only the resources with the cluster's own tag.
type TaggedReads struct {
	Sid     string
	Actions []string
	// Resources is the last part of their ARNs, as a pattern.
	Resources string
}
