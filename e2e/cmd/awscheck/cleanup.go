package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	queueType    = "AWS::SQS::Queue"
	topicType    = "AWS::SNS::Topic"
	bucketType   = "AWS::S3::Bucket"
	functionType = "AWS::Lambda::Function"
)

// identifiers has, for each type that a run retains, the name under which an import takes its physical ID.
var identifiers = map[string]string{queueType: "QueueUrl", topicType: "TopicArn", bucketType: "BucketName", functionType: "FunctionName"}

var alreadyGone = regexp.MustCompile(`(?i)not found|does not exist`)

// resource is one that has left its stack.
type resource struct{ awsType, id string }

// cleanUp keeps no state of its own, so it also works after a crash: AWS keeps a deleted stack's tags and events for 90 days.
func (c *cloud) cleanUp(ctx context.Context, r *report) error {
	runs, err := c.stacksByRun(ctx)
	if err != nil {
		return err
	}
	var problems []error
	for run, stacks := range runs {
		own := *c
		own.run = run
		problems = append(problems, own.deleteStacks(ctx, r, stacks), own.deleteRetained(ctx, r, stacks))
	}
	return errors.Join(problems...)
}

// stacksByRun finds the stacks, deleted ones too, that have both a run's tag and that run's name in their own.
func (c *cloud) stacksByRun(ctx context.Context) (map[string][]*types.Stack, error) {
	runs := map[string][]*types.Stack{}
	pages := cloudformation.NewListStacksPaginator(c.api, &cloudformation.ListStacksInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, summary := range page.StackSummaries {
			name := aws.ToString(summary.StackName)
			if !strings.HasPrefix(name, stored.StackPrefix+runPrefix) || !strings.Contains(name, c.run) {
				continue
			}
			stack, err := c.describe(ctx, summary.StackId)
			if err != nil {
				return nil, err
			}
			run := runOf(stack)
			if strings.HasPrefix(name, stored.StackPrefix+run+"-") && strings.HasPrefix(run, runPrefix) && (c.run == "" || run == c.run) {
				runs[run] = append(runs[run], stack)
			}
		}
	}
	return runs, nil
}

func runOf(stack *types.Stack) string {
	for _, tag := range stack.Tags {
		if aws.ToString(tag.Key) == runTag {
			return aws.ToString(tag.Value)
		}
	}
	return ""
}

func (c *cloud) deleteStacks(ctx context.Context, r *report, stacks []*types.Stack) error {
	// The newest goes first, since its deletion may read a secret in an older one.
	slices.SortStableFunc(stacks, func(a, b *types.Stack) int { return aws.ToTime(b.CreationTime).Compare(aws.ToTime(a.CreationTime)) })
	var problems []error
	for _, stack := range stacks {
		if stack.StackStatus == types.StackStatusDeleteComplete {
			continue
		}
		if err := c.delete(ctx, stack.StackId); err != nil {
			problems = append(problems, err)
		} else {
			r.result(removed, *stack.StackName)
		}
	}
	return errors.Join(problems...)
}

// deleteRetained imports each retained resource into a stack and deletes that, which needs no client for its service.
func (c *cloud) deleteRetained(ctx context.Context, r *report, stacks []*types.Stack) error {
	retained, err := c.retained(ctx, stacks...)
	if err != nil {
		return err
	}
	var problems []error
	for _, left := range retained {
		holder, err := c.create(ctx, "sweep-"+rand.Text()[:8], template(placeholder, ""))
		if err != nil {
			return errors.Join(append(problems, fmt.Errorf("%s: %w", left.id, err))...)
		}
		importErr := c.importInto(ctx, holder, left)
		if err := c.delete(ctx, holder.StackId); err != nil {
			problems = append(problems, err)
		} else if importErr == nil {
			r.result(removed, left.id)
		}
		if importErr != nil && !alreadyGone.MatchString(importErr.Error()) {
			problems = append(problems, fmt.Errorf("%s: %w", left.id, importErr))
		}
	}
	return errors.Join(problems...)
}

// retained lists the resources that one of the stacks retained and none deleted. A run never uses a name twice.
func (c *cloud) retained(ctx context.Context, stacks ...*types.Stack) ([]resource, error) {
	var skipped []resource
	deleted := map[resource]bool{}
	for _, stack := range stacks {
		events, err := c.events(ctx, stack.StackId)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			subject := resource{aws.ToString(event.ResourceType), aws.ToString(event.PhysicalResourceId)}
			if event.ResourceStatus == types.ResourceStatusDeleteComplete {
				deleted[subject] = true
			} else if event.ResourceStatus == types.ResourceStatusDeleteSkipped &&
				strings.Contains(subject.id, c.run) && !slices.Contains(skipped, subject) {
				skipped = append(skipped, subject)
			}
		}
	}
	return slices.DeleteFunc(skipped, func(subject resource) bool { return deleted[subject] }), nil
}

// importInto adds resources to a placeholder stack, so that deleting the stack deletes them.
func (c *cloud) importInto(ctx context.Context, holder *types.Stack, resources ...resource) error {
	members := placeholder
	var imports []types.ResourceToImport
	for i, r := range resources {
		logicalID := fmt.Sprint("Imported", i)
		members += fmt.Sprintf(`, %q: {"Type": %q, "DeletionPolicy": "Delete"%s}`, logicalID, r.awsType, c.standIns(r))
		imports = append(imports, types.ResourceToImport{
			LogicalResourceId: &logicalID, ResourceType: &r.awsType, ResourceIdentifier: map[string]string{identifiers[r.awsType]: r.id},
		})
	}
	return c.importAs(ctx, holder, template(members, ""), imports...)
}

// standIns are the properties without which an import's template is refused. They need not be true of what is only to be deleted.
func (c *cloud) standIns(r resource) string {
	if r.awsType != functionType {
		return ""
	}
	return fmt.Sprintf(`, "Properties": {"FunctionName": %q, "Role": {"Fn::Sub": "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/%s"},
		"Runtime": "python3.13", "Handler": "index.run", "Code": {"ZipFile": "pass"}}`, r.id, c.run)
}

func (c *cloud) importAs(ctx context.Context, holder *types.Stack, body *string, imports ...types.ResourceToImport) error {
	set, err := c.preview(ctx, &cloudformation.CreateChangeSetInput{
		StackName: holder.StackId, ChangeSetName: new("import"), ChangeSetType: types.ChangeSetTypeImport,
		TemplateBody: body, ResourcesToImport: imports,
	})
	if err != nil {
		return err
	}
	if set.Status == types.ChangeSetStatusFailed {
		return errors.New(aws.ToString(set.StatusReason))
	}
	if _, err := c.api.ExecuteChangeSet(ctx, &cloudformation.ExecuteChangeSetInput{ChangeSetName: set.ChangeSetId}); err != nil {
		return err
	}
	_, err = c.reach(ctx, holder.StackId, holder, types.StackStatusImportComplete)
	return err
}
