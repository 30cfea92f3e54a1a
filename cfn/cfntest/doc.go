// Package cfntest simulates CloudFormation, for tests and demos that have no AWS account. It is a stateful HTTP server that
// the real SDK talks to, written from AWS's documented, recorded and reported behaviour. It has not been run beside a real account.
//
//	sim := cfntest.New(cfntest.Options{})
//	server := httptest.NewServer(sim)
//	defer server.Close()
//	// Use server.URL as AWS_ENDPOINT_URL or BaseEndpoint, with any region and any access key.
//
// The same endpoint serves Cloud Control (GetResource, ListResources), STS (GetCallerIdentity, AssumeRole),
// Secrets Manager (GetSecretValue), SSM (GetParameter),
// MSK (GetBootstrapBrokers, which lists up to three brokers and others each time) and S3 (path-style PutObject and the calls that
// empty and delete a bucket, for one that a stack or [Server.AddResource] has made).
// Without [Options].Types, only these types exist, with their common
// properties: SQS Queue and QueuePolicy, SNS Topic and Subscription, S3 Bucket, DynamoDB Table, ECR Repository, IAM Role,
// KMS Key, SecretsManager Secret, SSM Parameter, RDS DBInstance, the WaitConditionHandle and custom resources.
//
// # Time
//
// Nothing runs in the background: each call and each method first brings the simulator up to its clock. With the zero
// Options, an operation has ended by the next look at it. To see it in progress, hold it; no test needs to sleep.
//
//	release := sim.Hold(cfntest.Match{Action: "CreateStack", Stack: "*-orders-*"})
//	// ... CREATE_IN_PROGRESS, for as long as the test likes ...
//	release()
//
// Or set OperationTime and TypeTimes, and move time with a fake clock, [Server.Advance] or [Server.Settle]. A deleted
// queue's name is free after Advance(time.Minute). Rate limits and stale reads follow the simulator's time too, so on a
// stopped clock they last until it is moved. Only the sessions of AssumeRole expire in real time.
//
// # Faults
//
// [Server.Inject] returns the function that removes the fault. Times and Probability limit how often it strikes.
// The SDK tries a call three times by default, and each try counts.
//
//	sim.Inject(cfntest.Fault{RateLimit: 5})
//	sim.Inject(cfntest.Fault{Hang: true}) // until it is removed
//	sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "*"}, Code: "ExpiredToken"})
//	sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "DescribeStacks", Unnamed: true}, Code: "AccessDenied"})
//	sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "UpdateStack"}, LoseReply: true, Times: 1})
//	sim.Inject(cfntest.Fault{Stale: 3 * time.Second, Probability: 0.3})
//	sim.Inject(cfntest.Fault{Match: cfntest.Match{Type: "AWS::SQS::Queue"}, Fail: cfntest.OnCreate, Message: "Access denied"})
//
// A rollback fails only if there is one: inject OnUpdate and OnRollback together for UPDATE_ROLLBACK_FAILED.
// [Server.DeclareReplacement] adds a replacement that TypeInfo does not list, and can hide it from change sets too.
// [Server.Hook] runs a function before and after each call.
//
// # Setting the scene
//
// State is kept for each [Place], an account and a region. A call's region comes from its signature, and its account from its
// access key ([Server.AddKey], [Server.RevokeKey], [Server.ExpireKey]) or from the ARN of the role that it assumed
// ([Server.SetRole], [Server.ExpireSessions]). The zero Place is account 123456789012 in us-east-1:
// set Options.Region to the test's region.
//
// Resources live apart from stacks. [Server.AddResource] makes one elsewhere, to collide with or to import; a bucket in another
// account takes the name for all. [Server.EditResource] and [Server.DeleteResource] cause drift, [Server.SetItems] fills a
// bucket or a repository, [Server.Fill] adds versions, markers and uploads,
// and [Server.DeleteStack] deletes a stack behind the caller's back. [Server.SetSecret],
// [Server.RotateSecret] and [Server.SetParameter] feed dynamic references and reads. A SecretsManager Secret, and an RDS
// database with ManageMasterUserPassword, make secrets of their own. Secrets and parameters keep their versions.
// DescribeSecret tells of a rotation that is scheduled or has begun, but none starts by itself.
// The call RotateSecret rotates a secret that RDS manages, and RDS's DescribeEvents tells when an update sent an instance a password.
//
// A certificate with DNS validation tells of each domain's record in an event, as the operation begins. Unless its options
// name a hosted zone for the domain, the operation then waits for [Server.AddCNAME], and never times out.
//
// The policy Snapshot leaves one, which RDS, ElastiCache and EC2 list. An RDS instance or cluster that names a snapshot gets
// its items, its login and its encryption. See [Server.Snapshots], [Server.AddSnapshot] and [Server.SetSnapshotTime].
//
// # Checking the result
//
//   - [Server.Stack] and [Server.Stacks]: status, tags, parameters, outputs, template, change sets and completion time.
//   - [Server.Resource], [Server.Resources] and [Server.Secret]: what really exists. [Server.Applied]: what a stack asked for.
//   - [Server.Passwords]: what a database lets clients in with.
//   - [Server.Journal]: what was created, replaced, deleted, retained and snapshotted.
//   - [Server.Calls], [Server.Counts], [Server.Writes] and [Server.ResetCalls]: what was asked.
//   - [Server.Visible]: all that a reader of CloudFormation could see, to search for a leaked secret.
//   - [Server.Deliveries]: the queues that a topic's message reaches.
//
// # Change sets and handlers
//
// A change set goes by TypeInfo. It also lists whatever uses an attribute of a modified resource, or a Ref of one that may be
// replaced, with each cause. The update then goes by the values and by the type's handler: those of RDS, ElastiCache and DynamoDB
// decide on a replacement themselves. An import ends by running the update handler, and a few, such as ECR's, then remove what
// the template leaves out.
//
// # Cloud Control
//
// A read shows more and less than [Resource].Properties, which are what the resource was given:
//
//   - Attributes and the service's defaults are there, and write-only properties are not. See [Reads]. Drift detection reads likewise.
//   - Values have their schema's types, and a policy that was written as text is an object.
//   - What a stack made has the stack's tags, and aws: tags if its type takes them. Both stay when it is retained.
//   - A topic lists its subscriptions, a role its policies and a security group its rules, whichever resource made them.
//   - Some secrets are there: a parameter's value, still encrypted for a SecureString; a function's environment; a client's secret.
//     What [Server.SetSecret] and [Server.SetParameter] store is no resource: use [Server.AddResource] for one that can be read.
//
// Only the primary identifier finds a resource, with "|" between its parts or as JSON, except that keys, functions, secrets and
// databases answer to a name or an ARN. A listing has pages of 20 and gives only identifiers, except for databases, and for log groups,
// functions, load balancers and target groups, which come without tags. Some types have no read or no list handler, and some
// are listed only with a ResourceModel. IAM, Route 53 and CloudFront are the same in every region. A bucket is listed in every
// region, and read or imported only in its own.
//
// A fault must name the action. With a Type, its error is that handler's, with a token that differs each time:
//
//	sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "GetResource", Type: "AWS::EC2::VPC"}, Code: "AccessDenied"})
//
// # Where the evidence is unclear
//
// The simulator takes the reading that is harder on its caller.
//
//   - A change of only outputs, unused parameters, the role, DeletionPolicy or UpdateReplacePolicy is "No updates".
//   - Outputs are absent during any operation, while the new parameters and tags show from its start.
//   - Early validation (unknown or missing properties, a name taken in the same account) lets CreateStack and UpdateStack
//     succeed, fails on the stack's own event, and rolls back unless [Server.HaltOnValidation]. Only DescribeEvents says why.
//   - An attribute that the configuration lacks fails the operation, with the cause on the stack's event and on no resource's.
//   - A policy given as StackPolicyBody to UpdateStack governs later updates, not that one, and is lost if that one fails.
//     The policy {} allows nothing.
//   - A change of only Metadata makes a resource's attributes unknown to a change set, as any other change does.
//   - An update and its rollback resolve the earlier template's dynamic references again, unless
//     [Server.RememberResolvedValues]. A password is sent only if the two sides differ, and then only the new one works.
//   - A rotation takes the label AWSPENDING off its version.
//   - An update of a DB cluster's MasterUsername replaces it.
//   - Drift detection leaves out the types that it cannot check, and calls the stack IN_SYNC. Only ListStackResources
//     shows them, as NOT_CHECKED.
//   - A stack policy may not name a Custom:: type. One that stays on the stack is checked against each later template, unless
//     that update brings another.
//   - Drift detection never finds the tags of a CloudFront distribution, and a revert misreads the Ref of an API Gateway resource.
//   - A change of the stack's tags replaces a resource whose own tag property would.
//
// # Not simulated
//
// YAML bodies, transforms, Rules, Fn::Cidr, the inside of nested stacks, exports that are in use, aliases, notifications,
// ImportExistingResources, DeploymentConfig, ResourceTypes, IAM's evaluation of the caller, signatures, and the types and
// ranges of property values. A resource appears or changes at the end of its operation, not part of the way through.
package cfntest
