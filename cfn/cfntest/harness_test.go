package cfntest_test

import (
	"encoding/json"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/awsconfig"
)

const (
	queueType  = "AWS::SQS::Queue"
	bucketType = "AWS::S3::Bucket"
	tableType  = "AWS::DynamoDB::Table"
	dbType     = "AWS::RDS::DBInstance"
)

var here cfntest.Place

// cloud is a client of the simulator or of moto. For moto, sim is nil.
type cloud struct {
	*cfn.Client
	t   *testing.T
	url string
	sim *cfntest.Server
}

func config(url, region, key string) aws.Config {
	return awsconfig.From(aws.Config{
		Region: region, BaseEndpoint: &url, Credentials: credentials.NewStaticCredentialsProvider(key, "dummy", ""),
		Retryer: func() aws.Retryer { return aws.NopRetryer{} },
	})
}

func (c *cloud) config() aws.Config { return config(c.url, cfntest.DefaultRegion, "dummy") }

func connect(t *testing.T, url string, sim *cfntest.Server) *cloud {
	c := &cloud{t: t, url: url, sim: sim}
	c.Client = cfn.NewFromConfig(c.config())
	return c
}

// simulateWith runs on a stopped clock.
func simulateWith(t *testing.T, options cfntest.Options) *cloud {
	options.Clock = clocktesting.NewFakePassiveClock(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	sim := cfntest.New(options)
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	return connect(t, server.URL, sim)
}

func simulate(t *testing.T) *cloud { return simulateWith(t, cfntest.Options{}) }

// one is a template with the resource Main. extra holds further keys of the resource.
func one(awsType, properties string, extra ...string) string {
	body := `{"Resources":{"Main":{"Type":"` + awsType + `","Properties":{` + properties + `}`
	for _, key := range extra {
		body += "," + key
	}
	return body + `}},"Outputs":{"Id":{"Value":{"Ref":"Main"}}}}`
}

// with sets one section of a template.
func with(body, section, value string) string {
	var sections map[string]json.RawMessage
	if err := json.Unmarshal([]byte(body), &sections); err != nil {
		panic(err)
	}
	sections[section] = json.RawMessage(value)
	joined, err := json.Marshal(sections)
	if err != nil {
		panic(err)
	}
	return string(joined)
}

func parameters(pairs ...string) (list []types.Parameter) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, types.Parameter{ParameterKey: &pairs[i], ParameterValue: &pairs[i+1]})
	}
	return list
}

func tag(key, value string) []types.Tag { return []types.Tag{{Key: &key, Value: &value}} }

func errorOf[T any](_ T, err error) error { return err }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused(t *testing.T, err error, code, message string) {
	t.Helper()
	var api smithy.APIError
	require.ErrorAs(t, err, &api)
	require.Contains(t, api.ErrorMessage(), message)
	require.Equal(t, code, api.ErrorCode())
}

func (c *cloud) tryCreate(name, body string, in cfn.CreateStackInput) error {
	in.StackName, in.TemplateBody = &name, &body
	return errorOf(c.CreateStack(c.t.Context(), &in))
}

func (c *cloud) tryUpdate(name, body string, in cfn.UpdateStackInput) error {
	in.StackName, in.TemplateBody = &name, &body
	return errorOf(c.UpdateStack(c.t.Context(), &in))
}

func (c *cloud) tryDelete(name string, in cfn.DeleteStackInput) error {
	in.StackName = &name
	return errorOf(c.DeleteStack(c.t.Context(), &in))
}

func (c *cloud) tryDescribe(name string) error {
	return errorOf(c.DescribeStacks(c.t.Context(), &cfn.DescribeStacksInput{StackName: &name}))
}

func (c *cloud) create(name, body string) {
	c.t.Helper()
	require.NoError(c.t, c.tryCreate(name, body, cfn.CreateStackInput{}))
}

func (c *cloud) update(name, body string) {
	c.t.Helper()
	require.NoError(c.t, c.tryUpdate(name, body, cfn.UpdateStackInput{}))
}

func (c *cloud) delete(name string) {
	c.t.Helper()
	require.NoError(c.t, c.tryDelete(name, cfn.DeleteStackInput{}))
}

func (c *cloud) stack(name string) types.Stack {
	c.t.Helper()
	out, err := c.DescribeStacks(c.t.Context(), &cfn.DescribeStacksInput{StackName: &name})
	require.NoError(c.t, err)
	return out.Stacks[0]
}

func (c *cloud) is(name string, status types.StackStatus) {
	c.t.Helper()
	stack := c.stack(name)
	require.Equal(c.t, status, stack.StackStatus, aws.ToString(stack.StackStatusReason))
}

func (c *cloud) outputs(name string) map[string]string {
	c.t.Helper()
	values := map[string]string{}
	for _, o := range c.stack(name).Outputs {
		values[*o.OutputKey] = aws.ToString(o.OutputValue)
	}
	return values
}

func (c *cloud) events(name string) []types.StackEvent {
	return must(c.DescribeStackEvents(c.t.Context(), &cfn.DescribeStackEventsInput{StackName: &name})).StackEvents
}

// reasons joins the reasons of all a stack's events.
func (c *cloud) reasons(name string) (text string) {
	for _, e := range c.events(name) {
		text += aws.ToString(e.ResourceStatusReason) + "\n"
	}
	return text
}

func (c *cloud) journal() (events []cfntest.Event) {
	for _, entry := range c.sim.Journal() {
		events = append(events, entry.Event)
	}
	return events
}

func (c *cloud) tryPreview(name, body string, in cfn.CreateChangeSetInput) (*cfn.DescribeChangeSetOutput, error) {
	in.StackName, in.TemplateBody = &name, &body
	if in.ChangeSetName == nil {
		in.ChangeSetName = new("plan-" + name)
	}
	out, err := c.CreateChangeSet(c.t.Context(), &in)
	if err != nil {
		return nil, err
	}
	return c.DescribeChangeSet(c.t.Context(), &cfn.DescribeChangeSetInput{ChangeSetName: out.Id})
}

func (c *cloud) preview(name, body string) *cfn.DescribeChangeSetOutput {
	return must(c.tryPreview(name, body, cfn.CreateChangeSetInput{ChangeSetType: types.ChangeSetTypeUpdate}))
}

func (c *cloud) execute(changeSet *cfn.DescribeChangeSetOutput) error {
	return errorOf(c.ExecuteChangeSet(c.t.Context(), &cfn.ExecuteChangeSetInput{ChangeSetName: changeSet.ChangeSetId}))
}
