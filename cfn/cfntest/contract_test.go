package cfntest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/testtool"
)

// clause is one behaviour of AWS. observe gets a name that nothing else uses.
type clause struct {
	name    string
	observe func(c *cloud, name string) any
	aws     string
	// moto is set where moto is known to be wrong, and is what it does instead.
	moto string
}

func outcome(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return "accepted"
}

func queue(name string, timeout int) string {
	return one(queueType, `"QueueName":"`+name+`","VisibilityTimeout":`+strconv.Itoa(timeout))
}

func tagsAfterUpdate(tags []types.Tag) func(*cloud, string) any {
	return func(c *cloud, name string) any {
		require.NoError(c.t, c.tryCreate(name, queue(name, 30), cfn.CreateStackInput{Tags: tag("a", "1")}))
		require.NoError(c.t, c.tryUpdate(name, queue(name, 60), cfn.UpdateStackInput{Tags: tags}))
		var keys []string
		for _, t := range c.stack(name).Tags {
			keys = append(keys, *t.Key)
		}
		return keys
	}
}

var contract = []clause{
	{name: "a stack completes and has an ARN", aws: "CREATE_COMPLETE arn:aws:cloudformation:us-east-1:123456789012:stack/NAME",
		observe: func(c *cloud, name string) any {
			c.create(name, queue(name, 30))
			s := c.stack(name)
			return string(s.StackStatus) + " " + (*s.StackId)[:strings.LastIndex(*s.StackId, "/")]
		}},
	{name: "outputs come from Ref, GetAtt and Sub", aws: "map[Arn:arn:aws:sqs:us-east-1:123456789012:NAME Sub:us-east-1/NAME " +
		"Url:https://sqs.us-east-1.amazonaws.com/123456789012/NAME]", observe: func(c *cloud, name string) any {
		c.create(name, with(queue(name, 30), "Outputs", `{"Url":{"Value":{"Ref":"Main"}},"Arn":{"Value":{"Fn::GetAtt":["Main","Arn"]}},`+
			`"Sub":{"Value":{"Fn::Sub":"${AWS::Region}/${Main.QueueName}"}}}`))
		return c.outputs(name)
	}},
	{name: "a topic's Ref is its ARN", aws: "arn:aws:sns:us-east-1:123456789012:NAME", observe: func(c *cloud, name string) any {
		c.create(name, one("AWS::SNS::Topic", `"TopicName":"`+name+`"`))
		return c.outputs(name)["Id"]
	}},
	{name: "an unknown attribute is refused", aws: "ValidationError", observe: func(c *cloud, name string) any {
		return outcome(c.tryCreate(name, with(queue(name, 30), "Outputs", `{"X":{"Value":{"Fn::GetAtt":["Main","Colour"]}}}`),
			cfn.CreateStackInput{}))
	}},
	{name: "a missing stack cannot be described", aws: "Stack with id NAME does not exist", observe: func(c *cloud, name string) any {
		api, _ := errors.AsType[smithy.APIError](c.tryDescribe(name))
		return api.ErrorMessage()
	}},
	{name: "a missing stack can be deleted", aws: "accepted", observe: func(c *cloud, name string) any {
		return outcome(c.tryDelete(name, cfn.DeleteStackInput{}))
	}},
	{name: "a name is taken once", aws: "AlreadyExistsException", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		return outcome(c.tryCreate(name, queue(name, 30), cfn.CreateStackInput{}))
	}},
	{name: "an update completes", aws: "UPDATE_COMPLETE", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		c.update(name, queue(name, 60))
		return c.stack(name).StackStatus
	}},
	{name: "only an ID finds a deleted stack", aws: "ValidationError DELETE_COMPLETE", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		id := *c.stack(name).StackId
		c.delete(name)
		return outcome(c.tryDescribe(name)) + " " + string(c.stack(id).StackStatus)
	}},
	{name: "ListStacks filters by status and has deleted stacks", aws: "[DELETE_COMPLETE]", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		c.delete(name)
		c.create(name, queue(name+"-2", 30))
		var found []types.StackStatus
		for _, s := range must(c.ListStacks(c.t.Context(),
			&cfn.ListStacksInput{StackStatusFilter: []types.StackStatus{"DELETE_COMPLETE"}})).StackSummaries {
			if *s.StackName == name {
				found = append(found, s.StackStatus)
			}
		}
		return found
	}},
	{name: "omitted tags are kept", aws: "[a]", observe: tagsAfterUpdate(nil)},
	{name: "given tags replace the set", aws: "[b]", observe: tagsAfterUpdate(tag("b", "2"))},
	{name: "an empty list removes the tags", aws: "[]", moto: "[a]", observe: tagsAfterUpdate([]types.Tag{})},
	{name: "an empty change set fails", aws: "FAILED UNAVAILABLE The submitted information didn't contain changes. " +
		"Submit different information to create a change set.", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		cs := c.preview(name, queue(name, 30))
		return fmt.Sprint(cs.Status, " ", cs.ExecutionStatus, " ", aws.ToString(cs.StatusReason))
	}},
	{name: "a CREATE change set makes a stack under review", aws: "Add REVIEW_IN_PROGRESS", observe: func(c *cloud, name string) any {
		cs := must(c.tryPreview(name, queue(name, 30), cfn.CreateChangeSetInput{ChangeSetType: "CREATE"}))
		return fmt.Sprint(cs.Changes[0].ResourceChange.Action, " ", c.stack(name).StackStatus)
	}},
	{name: "STS names the account", aws: "123456789012", observe: func(c *cloud, _ string) any {
		return *must(sts.NewFromConfig(c.config()).GetCallerIdentity(c.t.Context(), nil)).Account
	}},
	{name: "an update must change something", aws: "ValidationError", moto: "accepted", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		return outcome(c.tryUpdate(name, queue(name, 30), cfn.UpdateStackInput{}))
	}},
	{name: "a stack's name has no dots", aws: "ValidationError", moto: "accepted", observe: func(c *cloud, name string) any {
		return outcome(c.tryCreate(name+".x", queue(name, 30), cfn.CreateStackInput{}))
	}},
	{name: "IAM needs a capability", aws: "InsufficientCapabilitiesException", moto: "accepted", observe: func(c *cloud, name string) any {
		return outcome(c.tryCreate(name, one("AWS::IAM::Role", `"AssumeRolePolicyDocument":{}`), cfn.CreateStackInput{}))
	}},
	{name: "NoEcho values are masked", aws: "****", moto: "hunter2", observe: func(c *cloud, name string) any {
		body := with(queue(name, 30), "Parameters", `{"P":{"Type":"String","NoEcho":true}}`)
		require.NoError(c.t, c.tryCreate(name, body, cfn.CreateStackInput{Parameters: parameters("P", "hunter2")}))
		return *c.stack(name).Parameters[0].ParameterValue
	}},
	{name: "text outside ASCII is garbled", aws: "caf?", moto: "café", observe: func(c *cloud, name string) any {
		c.create(name, with(queue(name, 30), "Outputs", `{"X":{"Value":"café"}}`))
		return c.outputs(name)["X"]
	}},
	{name: "two stacks cannot name one queue", aws: "ROLLBACK_COMPLETE", moto: "CREATE_COMPLETE", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		c.create(name+"-2", queue(name, 30))
		return c.stack(name + "-2").StackStatus
	}},
	{name: "termination protection stops a delete", aws: "ValidationError", moto: "accepted", observe: func(c *cloud, name string) any {
		require.NoError(c.t, c.tryCreate(name, queue(name, 30), cfn.CreateStackInput{EnableTerminationProtection: new(true)}))
		return outcome(c.tryDelete(name, cfn.DeleteStackInput{}))
	}},
	{name: "a role stays with its stack", aws: "[arn:aws:iam::123456789012:role/r]", moto: "[]", observe: func(c *cloud, name string) any {
		require.NoError(c.t, c.tryCreate(name, queue(name, 30), cfn.CreateStackInput{RoleARN: new("arn:aws:iam::123456789012:role/r")}))
		c.update(name, queue(name, 60))
		return []string{aws.ToString(c.stack(name).RoleARN)}
	}},
	{name: "a change set shows a replacement", aws: "[Modify True]", moto: "[Modify ]", observe: func(c *cloud, name string) any {
		c.create(name, queue(name, 30))
		change := c.preview(name, queue(name+"-2", 30)).Changes[0].ResourceChange
		return []any{change.Action, change.Replacement}
	}},
}

func checkContract(t *testing.T, url string, want func(clause) string) {
	for i, clause := range contract {
		t.Run(clause.name, func(t *testing.T) {
			name := "contract-" + strconv.Itoa(i)
			got := fmt.Sprint(clause.observe(connect(t, url, nil), name))
			assert.Equal(t, strings.ReplaceAll(want(clause), "NAME", name), got)
		})
	}
}

func TestSimulatorKeepsTheContract(t *testing.T) {
	checkContract(t, simulate(t).url, func(c clause) string { return c.aws })
}

func TestMotoKeepsTheContractApartFromItsKnownFaults(t *testing.T) {
	t.Parallel()
	checkContract(t, startMoto(t), func(c clause) string {
		if c.moto != "" {
			return c.moto
		}
		return c.aws
	})
}

var motoAddress = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)\D`)

// startMoto lets moto choose its port, since one that was free a moment ago may be taken by the time moto has loaded.
func startMoto(t *testing.T) string {
	home := t.TempDir()
	log := must(os.Create(filepath.Join(home, "moto.log")))
	moto := exec.CommandContext(t.Context(), testtool.Path(t, "moto_server"), "-H", "127.0.0.1", "-p", "0")
	moto.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + home,
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
	}
	moto.Stdout, moto.Stderr = log, log
	require.NoError(t, moto.Start())
	require.NoError(t, log.Close())
	exited := make(chan struct{})
	go func() {
		_ = moto.Wait() // The end of the test's context kills it.
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	for {
		if found := motoAddress.FindSubmatch(must(os.ReadFile(log.Name()))); found != nil {
			return string(found[1])
		}
		select {
		case <-exited:
			require.FailNow(t, "moto did not start", "%s", must(os.ReadFile(log.Name())))
		case <-time.After(50 * time.Millisecond):
		}
	}
}
