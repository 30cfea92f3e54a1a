// Package chaos is the seeded fault test. It has no code but its tests.
//
// A round runs the operator in this process, against a real API server and a new simulator, in four parts:
//
//  1. A driver creates, edits, approves and deletes objects that refer to each other, while the operator is stopped
//     between calls, replies are lost, and AWS throttles, serves stale reads and fails operations.
//  2. The faults end, and the driver does only what the objects' status asks of a person, until all is quiet.
//  3. The driver deletes every object, and waits again.
//  4. The invariants are checked against the driver's own requests and the simulator's journal.
//
// The variables CAIRN_SEED and CAIRN_SOAK_OPERATIONS pick the seed and the number of operations. A seed fixes the
// random choices but not the timing, so a failure may take several runs to repeat. It prints the history of the
// objects concerned.
package chaos
