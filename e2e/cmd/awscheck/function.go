package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// functionRole may do nothing. The argument is the boundary.
const functionRole = `"Role": {"Type": "AWS::IAM::Role", "Properties": {"Path": "/cairn/", "PermissionsBoundary": %q,
	"AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [{
		"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}]}}}`

// checkFunctionImport takes the steps of an adoption, whose import leaves the code out so that the next update sends it.
func checkFunctionImport(ctx context.Context, c *cloud, f *finding) error {
	if c.boundary == "" {
		f.verdict, f.seen = unchecked, []string{"It needs --boundary-arn."}
		return nil
	}
	in := c.createInput("function-role", template(fmt.Sprintf(functionRole, c.boundary), `"Role": {"Value": {"Fn::GetAtt": ["Role", "Arn"]}}`))
	in.Capabilities = []types.Capability{types.CapabilityCapabilityIam}
	made, err := c.api.CreateStack(ctx, in)
	if err != nil {
		return err
	}
	role, err := c.reach(ctx, made.StackId, nil, types.StackStatusCreateComplete)
	if err != nil {
		return err
	}
	name := c.run + "-loose"
	function := func(code, attributes string) string {
		return fmt.Sprintf(`"Function": {"Type": %q, "Properties": {"FunctionName": %q, "Role": %q, "Runtime": "python3.13",
			"Handler": "index.run", "Code": {%s}}%s}`, functionType, name, outputOf(role, "Role"), code, attributes)
	}
	maker, err := c.create(ctx, "function-maker", template(function(`"ZipFile": "def run(*_): return 1"`, retain), ""))
	if err != nil {
		return err
	}
	if err := c.delete(ctx, maker.StackId); err != nil {
		return err
	}
	holder, err := c.create(ctx, "function-holder", template(placeholder, ""))
	if err != nil {
		return err
	}
	err = c.importAs(ctx, holder, template(placeholder+", "+function("", retain), ""), types.ResourceToImport{
		LogicalResourceId: new("Function"), ResourceType: new(functionType),
		ResourceIdentifier: map[string]string{identifiers[functionType]: name},
	})
	if f.expect(err == nil, "an import with empty Code: %s", answer(err)); err != nil {
		return ctx.Err()
	}
	if holder, err = c.describe(ctx, holder.StackId); err != nil {
		return err
	}
	// The function is no longer retained, so it goes with this stack, and before its role.
	holder, err = c.update(ctx, holder, template(function(`"ZipFile": "def run(*_): return 2"`, ""), ""), "first")
	if err != nil && !refused(err) {
		return err
	}
	f.expect(err == nil && holder.StackStatus == types.StackStatusUpdateComplete, "the update that adds the code: %s", outcome(holder, err))
	return nil
}
