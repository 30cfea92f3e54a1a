// Package chaos is the seeded fault test. It has no code but its tests.
//
// A round runs the operator against a real API server and a new simulator, in four parts:
//
//  1. A driver creates, adopts, edits, approves and deletes objects that refer to each other. It edits the Account and a
//     Blueprint, and changes resources in AWS. Meanwhile the operator is stopped between calls, replies are lost, Kubernetes
//     refuses writes, and AWS throttles, serves stale reads and fails operations. Some rounds also delete a namespace, pause
//     a leader or restart the API server. A few objects of their own, the vaults, are protected, renamed, moved and purged.
//     Others, the observers, read resources whose owner changes and deletes them and tags decoys. A follower refers to each.
//  2. The faults end, and nothing is mended. Every object but a vault or a follower must become Ready, or stall for a cause
//     that the test can find.
//  3. The driver does what the objects' status asks of a person, until all are Ready.
//  4. The driver deletes every object, and waits again.
//
// The invariants are judged from the driver's own requests and the simulator's state. Every call of the operator passes
// through a wire, which injects faults and notes what is needed to check the middle of a round.
//
// CAIRN_SEED holds the seeds, such as 1,2,3, and CAIRN_SOAK_OPERATIONS the number of operations for each. A seed fixes the
// random choices but not the timing, so a failure may take several runs to repeat. It prints the command that plays its
// round again, and the history of the objects concerned.
package chaos
