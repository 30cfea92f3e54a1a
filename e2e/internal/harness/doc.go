// Package harness runs the built operator against a real Kubernetes control plane and a stand-in for AWS, on loopback.
//
// # In tests
//
// A test package shares one cluster, which starts on first use:
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
// [New] gives a test its own namespace, simulator, Account and operator, and removes them afterwards:
//
//	func TestQueueTurnsReady(t *testing.T) {
//		e := harness.New(t, harness.Options{})
//		queue := e.CreateReady("SQSQueue", "orders", "properties: {delaySeconds: 5}")
//		assert.Equal(t, queue.Status.Outputs["queueUrl"], e.ConfigMap("orders-sqsqueue")["QUEUE_URL"])
//
//		e.Patch("SQSQueue", "orders", `spec: {suspend: true}`)
//		e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonSuspended)
//
//		e.Remove("SQSQueue", "orders")
//	}
//
// The Account has the namespace's name, and the namespace's annotation points to it. [Env.PatchAccount] edits it.
// Every operator writes the status of every Account, so tests that call New must not be parallel.
//
// Subtests can share one operator. Each gets a namespace of its own:
//
//	e.Run           One at a time, so it may restart the operator or edit the Account
//	e.RunParallel   Beside its siblings
//	e.RunTeam       Beside its siblings, and with an Account of its own
//
// # One name for each job
//
// In Kubernetes:
//
//	Write a manifest                Manifest, Queue, Parameter, Data, QueueTemplate
//	Make an object                  e.Create, e.CreateReady, or e.Apply and e.TryApply through kubectl
//	Change it                       e.Patch, e.PatchAccount, e.PatchNamespace, e.Approve, e.LookAgain
//	Delete it                       e.Delete, or e.Remove to wait until it is gone
//	Take its finalizer away         e.RemoveByForce
//	Read it now                     e.Get, e.Exists
//	Wait for its status             e.WaitReady, e.WaitReason, e.WaitMessage, e.WaitAtRest, e.WaitCondition, e.Wait
//	Wait for work in progress       e.WaitOperation, e.WaitPlan, e.WaitDrifted
//	Wait for a target or an Event   e.ConfigMap, e.Secret, e.ServiceAccount, e.WaitExists, e.WaitGone, e.WaitEvent
//	Check a refusal                 e.AssertRefused
//	Check all that it ever said     e.WatchVersions
//	Serve a Blueprint               e.ServeBlueprint, e.EditBlueprint, e.Blueprint
//	Use a second namespace          e.NewNamespace, or e.NewTeam for one with its own Account
//	Act as a developer              dev := e.AsTenant(harness.RoleEdit), then dev.Apply(...)
//	Run kubectl, helm or cairn      e.Kubectl, e.Helm, e.Cairn, or e.Start for one that goes on running
//
// In AWS, where e.Cloud.Sim is a cfntest simulator in this process:
//
//	Find a stack                    e.Stack, e.HasStack, e.Stacks, e.StackName
//	Find a resource                 e.Live, e.Resource, e.Property, e.Fate
//	See what was asked              e.Writes, e.WritesTo, e.NamespaceWrites, e.UpdatedStacks, e.Calls
//	Make it fail or wait            e.Fail, e.Hold, e.Inject
//	Make someone else's stack       e.CreateStack
//	Use real queues and buckets     Options{Moto: true}, then sqs.NewFromConfig(e.Cloud.Config())
//
// The operator and the cluster:
//
//	Crash or restart the operator   e.Operator.Kill(), e.Operator.Stop(), e.Restart()
//	Freeze it                       e.Operator.Pause(ctx), e.Operator.Resume()
//	See it exit by itself           e.Operator.WaitExit(ctx)
//	Read its log and metrics        e.Operator.Logs(), e.Metric(name, label, value)
//	Run a second replica            e.StartOperator(e.Operator.Options)
//	Refuse or delay its requests    Options{Proxy: true}, then e.RefuseRequests, e.HoldRequests, e.FreezeWatches, e.CountRequests
//	Test with no operator           e := harness.NewBare(t), then e.InstallCRDs(...)
//	Have a cluster of its own       Options{OwnCluster: true}
//	Restart its API server          e.Cluster.RestartAPIServer(ctx), or StopAPIServer and StartAPIServer
//	Take it back in time            e.Cluster.BackUpEtcd(ctx), e.Cluster.RestoreEtcd(ctx, backup)
//
// # Waits
//
// A status counts only at the object's present generation. A change to anything else, such as a ConfigMap, an Account or
// a Blueprint, leaves that generation as it is, so WaitReady would accept the status from before: wait for the effect itself.
// To show that something does not happen, first wait for a sign that the operator has had its chance, as LookAgain does.
//
// A wait that times out prints the object and the end of the operator's log.
//
// # In programs
//
// [StartCluster], [StartSimulator], [StartMoto] and [Cluster.StartOperator] return errors and need no test.
// Stop what you start. On Linux, children also die with their parent.
//
// # The operator
//
// It is built from the checkout once a process, unless CAIRN_BINARY names a binary. It runs as the chart's
// ServiceAccount with the chart's RBAC, so a missing permission fails here as it would for a user.
// It sees dummy AWS keys and nothing of the caller's AWS settings.
package harness
