package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cairn-operator/cairn/cfn"
)

func checkLeftovers(ctx context.Context, c *cloud, f *finding) error {
	const output, keeps = `"Topic": {"Value": {"Ref": "Topic"}}`, retain + `, "UpdateReplacePolicy": "Retain"`
	first, err := c.create(ctx, "leaver", template(c.topic("replaced", "", keeps), output))
	if err != nil {
		return err
	}
	second, err := c.update(ctx, first, template(c.topic("retained", "", keeps), output), "second")
	if err != nil {
		return err
	}
	if err := c.delete(ctx, first.StackId); err != nil {
		return err
	}
	search := &cfn.LeftoverSearch{Wanted: func(name string) bool { return name == *first.StackName }}
	var left []cfn.Leftover
	for complete := false; !complete; {
		if left, complete, err = c.session.Leftovers(ctx, search); err != nil {
			return err
		}
	}
	for _, arn := range []string{outputOf(first, "Topic"), outputOf(second, "Topic")} {
		found := slices.ContainsFunc(left, func(l cfn.Leftover) bool { return l.PhysicalID == arn && l.Tags[runTag] == c.run })
		f.expect(found, "%s is in the history, with the stack's tags: %t", arn, found)
	}
	return nil
}

// checkSecondResolution puts together a reference to a parameter that does not exist, which fails if it is resolved.
func checkSecondResolution(ctx context.Context, c *cloud, f *finding) error {
	name := "/" + c.run + "-brace"
	parameter := fmt.Sprintf(`"Brace": {"Type": "AWS::SSM::Parameter", "Properties": {"Name": %q, "Type": "String", "Value": "{"}}`, name)
	if _, err := c.create(ctx, "brace", template(parameter, "")); err != nil {
		return err
	}
	spliced := fmt.Sprintf(`, "DisplayName": "{{resolve:ssm:%s}}{resolve:secretsmanager:%s-none}}"`, name, c.run)
	made, err := c.api.CreateStack(ctx, c.createInput("spliced", template(c.topic("spliced", spliced, ""), "")))
	if refused(err) {
		f.expect(false, "CreateStack: %s", answer(err))
		return nil
	} else if err != nil {
		return err
	}
	stack, err := c.settle(ctx, made.StackId, nil)
	if err != nil {
		return err
	}
	f.expect(stack.StackStatus == types.StackStatusCreateComplete, "%s", strings.TrimSpace(outcome(stack, nil)+" "+c.causes(ctx, stack)))
	return nil
}
