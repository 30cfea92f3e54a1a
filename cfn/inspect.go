package cfn

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// Resource is one resource of a stack.
type Resource struct{ LogicalID, PhysicalID, Type, Status, Reason string }

// Template returns the template that was last submitted for a stack. AWS may
// give "?" in place of characters outside ASCII.
func (s *Session) Template(ctx context.Context, stackID string) (string, error) {
	out, err := read(ctx, s, "GetTemplate", s.stacks().GetTemplate, &cloudformation.GetTemplateInput{
		StackName: &stackID, TemplateStage: types.TemplateStageOriginal,
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.TemplateBody), nil
}

// Resources lists a stack's resources.
func (s *Session) Resources(ctx context.Context, stackID string) ([]Resource, error) {
	var all []Resource
	for in := (&cloudformation.ListStackResourcesInput{StackName: &stackID}); ; {
		out, err := read(ctx, s, "ListStackResources", s.stacks().ListStackResources, in)
		if err != nil {
			return nil, err
		}
		for _, r := range out.StackResourceSummaries {
			all = append(all, Resource{
				LogicalID: aws.ToString(r.LogicalResourceId), PhysicalID: aws.ToString(r.PhysicalResourceId),
				Type:   aws.ToString(r.ResourceType),
				Status: string(r.ResourceStatus), Reason: oneLine(aws.ToString(r.ResourceStatusReason)),
			})
		}
		in.NextToken = out.NextToken
		if aws.ToString(in.NextToken) == "" {
			return all, nil
		}
	}
}
