package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"

	"github.com/cairn-operator/cairn/cfn"
)

// question is something that AWS's documentation leaves open, and that Cairn depends on.
type question struct {
	topic, assumption string
	check             func(context.Context, *cloud, *finding) error
}

func questions(lifecyclePassed bool) []question {
	return []question{
		{"Updates of only a policy or outputs", "they are deployed when a parameter in the resource's Metadata changes too", checkQuietUpdates},
		{"Updates of only a parameter", "one that only Metadata uses is deployed, with the previous template", checkRecordUpdate},
		{"Retagging", "a stack has an update's tags once that has worked, and its old ones after a rollback", checkRetagging},
		{"A request repeated with its token", "it starts no second operation, and any error is one that Cairn expects", checkTokens},
		{"Early validation", "it ends in a failure that Cairn recovers from, and Cairn finds the cause", checkEarlyValidation},
		{"Users of a modified resource", "a change set names the attribute as their only cause, and they are not replaced", checkKnockOn},
		{"A policy sent with an update", "it is the stack's once the update has succeeded", checkPolicyOfUpdate},
		{"Stale reads", "a stack at rest shows operations, parameters and outputs of one moment, at most 2 minutes old", checkStaleReads},
		{"Escaped text", `text sent as \uXXXX reaches the resource, and GetTemplate returns it whole`, checkEscapes},
		{"Import", "a queue and a topic can be imported into a placeholder stack that has the tags and the role", checkImport},
		{"What can be imported", "GetTemplateSummary gives identifiers for just those types, also with no properties", checkImportKeys},
		{"Stack policies", "one may name a type that the template lacks, and one for a single update a logical ID", checkPolicyNames},
		{"Reverting drift", "detection and a revert agree on a topic that nobody has changed", checkRevertInSync},
		{"What a stack leaves", "its events name each replaced or retained resource, and a deleted stack keeps its tags", checkLeftovers},
		{"The end of a deletion", "within a minute, a deleted stack's events say what it deleted and what it kept", checkDepartures},
		{"Deleting during a create", "it ends the create, and the stack goes", checkDeletionDuringCreate},
		{"Conditional replacement", "a stack policy stops it, and lets an edit through that is made in place", checkConditionalReplacement},
		{
			"Termination protection", "it refuses in known words without using the token up, and a deleted stack keeps its parameters",
			checkTerminationProtection,
		},
		{"A replacement under the same name", "it fails, and says that the name is the cause", checkReplacementUnderOneName},
		{"Dynamic references", "a resolved value is not searched for another reference", checkSecondResolution},
		{"Versions of a secret", "an update reads the one that it names, or else the latest; a stored value is no rotation", checkSecretVersions},
		{
			"The operator's policy", "the roles from cairn bootstrap are enough for the lifecycle",
			func(_ context.Context, c *cloud, f *finding) error {
				if c.operatorRole == "" || !lifecyclePassed {
					f.verdict = unchecked
					f.seen = []string{"It needs --operator-role-arn, and a lifecycle that passes."}
				} else {
					f.note("the lifecycle passed as %s", c.operatorRole)
				}
				return nil
			},
		},
		{"A role that was never made", "the service role from cairn bootstrap can roll its stack back", checkRoleNeverMade},
		{"Public parameters", "the service role from cairn bootstrap reads them by an ARN that has no account", checkPublicParameter},
		{"Withheld actions", "a user pool's client and an EKS cluster deploy without those that their handlers declare", checkWithheldActions},
		{"Importing a function", "AWS takes one with empty Code, and an update then sends the code", checkFunctionImport},
		{"Senders", "a rule invokes a function that allows rule/*, and does not meet a topic's condition", checkSenders},
		{"Brokers", "the operator's role can read an MSK cluster's, as lists of HOST:PORT", checkBrokers},
		// These five are in the order of their database's life.
		{"A new password", "a database takes it when a template stops naming the old version", withDatabase(checkNewPassword)},
		{"Snapshot times", "a final snapshot's lies between its resource's first and last deletion event", withDatabase(checkSnapshotTime)},
		{"Final snapshots", "RDS names one for its stack, takes it while that holds the database, and restores it", withDatabase(checkRestore)},
		{"Rotations", "a rotated version keeps the label AWSPENDING, or is no newer than LastRotatedDate", withDatabase(checkRotation)},
		{"Rotation windows", "NextRotationDate is the end of one", withDatabase(checkRotationWindow)},
		{"Live reads", "they add only defaults that Cairn knows, show the stack's tags, and hide what is write-only", checkLiveReads},
		{"Live listings", "one soon has a new resource, with all its tags or none, under an identifier that can be read", checkLiveListing},
		{"What cannot be read", "a missing resource, a missing handler and a missing parent each have their own error", checkLiveRefusals},
		{"Readable kinds", "AWS imports just the default kinds that Cairn takes it to, by the catalog's identifiers", checkReadableKinds},
		{"Buckets of other regions", "Cairn can tell from a read that a bucket is in another region", checkOtherRegions},
		{"The operator's live reads", "those from cairn bootstrap are enough, and a handler's denial is told as one", checkOperatorReads},
		{"Live read rates", "10 reads a second are not throttled", checkLiveRates},
		{"Impossible names", "AWS refuses a name that breaks its service's documented rules", checkImpossibleNames},
		{"Call rates", "4 calls a second are not throttled", checkRates},
	}
}

// topic is a resource that is free and quick to make. The other arguments are members of JSON objects, each after a comma.
func (c *cloud) topic(name, properties, attributes string) string {
	return fmt.Sprintf(`"Topic": {"Type": %q, "Properties": {"TopicName": "%s-%s"%s}%s}`, topicType, c.run, name, properties, attributes)
}

const (
	retain      = `, "DeletionPolicy": "Retain"`
	stamped     = `, "Metadata": {"Stamp": {"Ref": "Stamp"}}`
	stampedName = `, "DisplayName": {"Ref": "Stamp"}`
	stampOutput = `"Stamp": {"Value": {"Ref": "Stamp"}}`
)

func outcome(stack *types.Stack, err error) string {
	if err != nil {
		return answer(err)
	}
	return string(stack.StackStatus)
}

// answer is what AWS said to a call, without the SDK's wrapping.
func answer(err error) string {
	var refusal smithy.APIError
	switch {
	case err == nil:
		return "accepted"
	case errors.As(err, &refusal):
		return refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	default:
		return err.Error()
	}
}

// refused reports whether AWS rejected the request itself, as opposed to the call failing on the way.
func refused(err error) bool {
	return cfn.ClassOf(err) == cfn.Invalid || cfn.ClassOf(err) == cfn.NoChanges
}

func checkQuietUpdates(ctx context.Context, c *cloud, f *finding) error {
	for _, change := range []struct{ name, attributes, outputs string }{{"policy", retain, ""}, {"outputs", "", stampOutput}} {
		stack, err := c.create(ctx, change.name, template(c.topic(change.name, "", ""), ""))
		if err != nil {
			return err
		}
		stack, err = c.update(ctx, stack, template(c.topic(change.name, "", change.attributes), change.outputs), "first")
		if err != nil && !refused(err) {
			return err
		}
		f.note("only the %s: %s", change.name, outcome(stack, err))
	}
	stack, err := c.create(ctx, "stamped", template(c.topic("stamped", "", stamped), ""))
	if err != nil {
		return err
	}
	if stack, err = c.update(ctx, stack, template(c.topic("stamped", "", stamped+retain), stampOutput), "second"); refused(err) {
		f.expect(false, "both, with the parameter: %s", outcome(stack, err))
		return nil
	} else if err != nil {
		return err
	}
	f.expect(outputOf(stack, "Stamp") == "second", "both, with the parameter: %s, and the new output is %q",
		stack.StackStatus, outputOf(stack, "Stamp"))
	if err := c.delete(ctx, stack.StackId); err != nil {
		return err
	}
	kept, err := c.retained(ctx, stack)
	f.expect(len(kept) == 1, "deleting that stack retained %d of its 1 resource", len(kept))
	return err
}

func checkRecordUpdate(ctx context.Context, c *cloud, f *finding) error {
	stack, err := c.create(ctx, "record", template(c.topic("record", "", stamped), ""))
	if err != nil {
		return err
	}
	stack, err = c.update(ctx, stack, nil, "second")
	if err != nil && !refused(err) {
		return err
	}
	f.expect(err == nil && stack.StackStatus == types.StackStatusUpdateComplete, "the update: %s", outcome(stack, err))
	return nil
}

func checkTokens(ctx context.Context, c *cloud, f *finding) error {
	repeated := func(what string, err error) {
		class := cfn.ClassOf(err)
		expected := []cfn.Class{"", cfn.AlreadyExists, cfn.TokenUsed, cfn.Busy, cfn.NoChanges}
		f.expect(slices.Contains(expected, class), "%s: %s", what, answer(err))
	}
	create := c.createInput("tokens", template(c.topic("tokens", stampedName, ""), ""))
	create.ClientRequestToken = new("create")
	made, err := c.api.CreateStack(ctx, create)
	if err != nil {
		return err
	}
	_, err = c.api.CreateStack(ctx, create)
	repeated("CreateStack again", err)
	stack, err := c.reach(ctx, made.StackId, nil, types.StackStatusCreateComplete)
	if err != nil {
		return err
	}
	update := c.updateInput(stack, create.TemplateBody, "second")
	update.ClientRequestToken = new("update")
	if _, err := c.api.UpdateStack(ctx, update); err != nil {
		return err
	}
	_, err = c.api.UpdateStack(ctx, update)
	repeated("UpdateStack again, at once", err)
	if _, err := c.reach(ctx, stack.StackId, stack, types.StackStatusUpdateComplete); err != nil {
		return err
	}
	_, err = c.api.UpdateStack(ctx, update)
	repeated("UpdateStack again, after it ended", err)
	events, err := c.events(ctx, stack.StackId)
	starts := slices.DeleteFunc(events, func(e types.StackEvent) bool {
		return aws.ToString(e.PhysicalResourceId) != *stack.StackId || e.ResourceStatus != types.ResourceStatusUpdateInProgress
	})
	f.expect(len(starts) == 1, "updates begun: %d", len(starts))
	return err
}

func checkEarlyValidation(ctx context.Context, c *cloud, f *finding) error {
	const property = "NoSuchProperty"
	judge := func(call string, stack *types.Stack, err error, recoverable ...types.StackStatus) error {
		if refused(err) {
			f.expect(strings.Contains(err.Error(), property), "%s: %s", call, outcome(stack, err))
			return nil
		} else if err != nil {
			return err
		}
		f.expect(slices.Contains(recoverable, stack.StackStatus), "%s: %s, with the reason %q",
			call, stack.StackStatus, aws.ToString(stack.StackStatusReason))
		causes := c.causes(ctx, stack)
		f.expect(strings.Contains(causes, property), "the cause, as Cairn reads it: %s", causes)
		return nil
	}
	unknown := fmt.Sprintf(`, %q: "x"`, property)
	var stack *types.Stack
	made, err := c.api.CreateStack(ctx, c.createInput("invalid", template(c.topic("invalid", unknown, ""), "")))
	if err == nil {
		stack, err = c.settle(ctx, made.StackId, nil)
	}
	if err := judge("CreateStack", stack, err, types.StackStatusRollbackComplete, types.StackStatusCreateFailed); err != nil {
		return err
	}
	if stack, err = c.create(ctx, "valid", template(c.topic("valid", "", ""), "")); err != nil {
		return err
	}
	stack, err = c.update(ctx, stack, template(c.topic("valid", unknown, ""), ""), "first")
	return judge("UpdateStack", stack, err, types.StackStatusUpdateRollbackComplete, types.StackStatusUpdateFailed)
}

func checkImport(ctx context.Context, c *cloud, f *finding) error {
	members := c.topic("loose", "", retain) +
		fmt.Sprintf(`, "Queue": {"Type": %q, "Properties": {"QueueName": "%s-loose"}%s}`, queueType, c.run, retain)
	const outputs = `"Topic": {"Value": {"Ref": "Topic"}}, "Queue": {"Value": {"Ref": "Queue"}}`
	maker, err := c.create(ctx, "maker", template(members, outputs))
	if err != nil {
		return err
	}
	if err := c.delete(ctx, maker.StackId); err != nil {
		return err
	}
	holder, err := c.create(ctx, "holder", template(placeholder, ""))
	if err != nil {
		return err
	}
	// Cairn does not use this shorter way, so it is only previewed and reported.
	set, err := c.preview(ctx, &cloudformation.CreateChangeSetInput{
		StackName: holder.StackId, ChangeSetName: new("automatic"), ImportExistingResources: new(true),
		TemplateBody: template(placeholder+", "+members, outputs), Tags: append(c.tags(), types.Tag{Key: new("added"), Value: new("yes")}),
	})
	if err != nil && !refused(err) {
		return err
	}
	f.note("ImportExistingResources, with a new tag and outputs: %s", describeChangeSet(set, err))
	err = c.importInto(ctx, holder, resource{topicType, outputOf(maker, "Topic")}, resource{queueType, outputOf(maker, "Queue")})
	f.expect(err == nil, "an import by identifier: %s", answer(err))
	return ctx.Err()
}

func describeChangeSet(set *cloudformation.DescribeChangeSetOutput, err error) string {
	if err != nil {
		return answer(err)
	}
	parts := []string{strings.TrimSpace(string(set.Status) + " " + aws.ToString(set.StatusReason))}
	for _, change := range set.Changes {
		if r := change.ResourceChange; r != nil {
			parts = append(parts, string(r.Action)+" "+aws.ToString(r.ResourceType))
		}
	}
	return strings.Join(parts, ", ")
}
