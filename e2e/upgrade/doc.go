// Package upgrade tests that today's build takes over what each earlier release stored. It needs no git history, no old
// binary and no network.
//
// Each folder in testdata is a recording: all that one release had stored in Kubernetes and in simulated AWS when its
// operator was killed. It holds every sample of that release, a Blueprint in mid-rollout, a Secret reference, a waiting
// plan, a retained stack, an adopted resource, a raw Stack, and operations in flight. A release that has spec.observe
// adds observed objects. The test restores it, starts today's operator, and checks that:
//
//   - the CRDs become today's;
//   - nothing is written to a stack that was settled, and no physical ID, output, plan or target changes;
//   - an observed object keeps its resource and its outputs, although a decoy has been given the same tags;
//   - what was unfinished is finished, with no request sent twice and no rollout past its limit;
//   - every object can then be edited, and deleted in the order of its dependencies.
//
// # Adding a release
//
// On the release's commit, run this and commit the new folder:
//
//	go run ./e2e/cmd/recordstate --release NAME
//
// # The files
//
//	objects.yaml            Cairn's objects with their status, their namespaces and their targets
//	deleted.yaml            The objects whose stacks were retained, as they were before their deletion
//	aws.yaml                The writes that the release sent to CloudFormation, and the stacks that they led to
//	crds.json.gz            The CRDs that the release installed
//	managed-fields.json.gz  Each object's metadata.managedFields
//
// The Kubernetes side is written straight to etcd, so UIDs, generations and status are the release's own. The AWS side is
// restored by sending the same writes to the simulator at the same times, which gives the same IDs.
//
// # When it fails
//
// A difference after the takeover means that users would see it too: mend the build, and never edit a recording.
//
// "The simulator does not reproduce the recording" means that the simulator has changed, for example in the form of an
// ARN. If that change is right, record the release again with its own binary and samples:
//
//	git worktree add ../old TAG && go -C ../old build -o cairn ./cmd/cairn
//	rm -r e2e/upgrade/testdata/NAME
//	CAIRN_BINARY=../old/cairn go run ./e2e/cmd/recordstate --release NAME --samples ../old/config/samples
package upgrade
