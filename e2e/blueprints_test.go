package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestBlueprints(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue,IAMRole"}})

	e.RunTeam(t, "the work queue is served, granted and edited", harness.IAMAccount, blueprintWorkQueue)
	e.RunTeam(t, "a Service gives its pods a role, and others what its Blueprint says", serviceAccountSpec, blueprintService)
	e.RunTeam(t, "a grant follows a key that a condition chooses", harness.IAMAccount, blueprintConditionalKey)
	e.RunTeam(t, "kubectl checks parameters, and secrets stay secret", "", blueprintParameters)
	e.RunTeam(t, "numbers, booleans and choices take references", "", blueprintTypedReferences)
	e.RunTeam(t, "the guards see inside", "", blueprintGuards)
	e.RunTeam(t, "another template under the same name deletes nothing unasked", "", blueprintOverwritten)
	e.RunTeam(t, "a kind has one Blueprint, which outlives its instances", "", blueprintOwnsKind)
	e.RunTeam(t, "parameters with defaults come and go", "", blueprintChangesParameters)
	e.RunTeam(t, "the platform fixes values and gives outputs", `values: {delay: "4"}`, blueprintFixesValues)
	e.RunTeam(t, "a rollout stops at a failure and resumes on a fix", "", blueprintRollsOut)
	e.RunTeam(t, "instances that cannot update keep no other from its turn", "", blueprintRollsPastBlocked)
	e.RunTeam(t, "a Stack runs an inline template", "allow: {stacks: true}", rawStackInline)
	e.RunTeam(t, "a template that others wrote runs under the guards", harness.IAMAccount+"allow: {stacks: true}", rawStackOfOthers)
	e.RunTeam(t, "a Stack follows its ConfigMap", "allow: {stacks: true}", rawStackFromConfigMap)
	e.RunTeam(t, "a large template goes through the bucket", "allow: {stacks: true}", rawStackThroughBucket)
}

// queueProperty reads a property of the queue that an object made from harness.QueueTemplate.
func queueProperty(e *harness.Env, kind, name, property string) string {
	return e.Property("AWS::SQS::Queue", e.Get(kind, name).Status.Outputs["arn"], property)
}

func blueprintWorkQueue(t *testing.T, e *harness.Env) {
	sample, err := os.ReadFile("../config/samples/blueprints/work-queue.yaml")
	require.NoError(t, err)
	blueprint, objects, _ := strings.Cut(string(sample), "\n---\n")
	e.Apply(blueprint)
	e.Kubectl("wait", "--for=condition=Ready", "blueprint/work-queue", "--timeout="+harness.Timeout.String())
	e.WaitServed("WorkQueue")
	e.Apply(objects)

	environment := e.ConfigMap("emails-workqueue")
	assert.NotEmpty(t, environment["DEAD_LETTER_QUEUE_URL"])
	assert.Equal(t, "120", e.Property("AWS::SQS::Queue", environment["QUEUE_URL"], "VisibilityTimeout"))
	role := e.WaitReady("IAMRole", "mailer").Status.Outputs["arn"]
	assert.Contains(t, e.Property("AWS::IAM::Role", role, "Policies"), environment["QUEUE_ARN"])

	e.Apply(strings.Replace(blueprint, "1209600", "604800", 1) + "\n      AlarmName:\n        Value: !Ref Alarm\n")
	e.WaitMessage("Blueprint", "work-queue", "serving the kind WorkQueue: 1 of 1 instances run revision")
	assert.Equal(t, "604800", e.Property("AWS::SQS::Queue", environment["DEAD_LETTER_QUEUE_URL"], "MessageRetentionPeriod"))
	assert.NotEmpty(t, e.ConfigMap("emails-workqueue")["ALARM_NAME"])
	assert.Len(t, e.Writes("IAMRole", "mailer"), 1)

	e.Delete("WorkQueue", "emails")
	e.WaitReason("WorkQueue", "emails", v1alpha1.ReasonInUse)
}

func blueprintParameters(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Login", `
Parameters:
  User: {Type: String, AllowedPattern: "[a-z]+", MaxLength: 8, Description: Who logs in.}
  Tier: {Type: String, AllowedValues: [small, large], Default: small}
  Days: {Type: Number, MinValue: 1, MaxValue: 30, Default: 7}
  Password: {Type: String, NoEcho: true}
Resources:
  Secret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: !Sub ${Tier} for ${Days} days
      SecretString: !Sub '{"username": "${User}", "password": "${Password}"}'
Outputs:
  Credentials: {Value: !Ref Secret}
`, "secretOutputs: [Credentials]")
	const password = "password: $(Secret/db/password)"
	for properties, refusal := range map[string]string{
		password:                                 "spec.properties.user: Required",
		password + ", user: Ann":                 "spec.properties.user",
		password + ", user: ann, tier: huge":     `supported values: "small", "large"`,
		password + ", user: ann, days: 31":       "less than or equal to 30",
		password + ", user: ann, colour: red":    `unknown field "spec.properties.colour"`,
		"password: in-the-open, user: ann":       "spec.properties.password",
		password + ", user: ann}, overrides: {a": `unknown field "spec.overrides"`,
	} {
		require.ErrorContains(t, e.TryApply(harness.Manifest("Login", "bad", "properties: {"+properties+"}")), refusal)
	}

	e.Apply(harness.Data("Secret", "db", "password: hunter2-hunter2") +
		harness.Manifest("Login", "app", "properties: {user: ann, "+password+"}, outputs: {secret: {}}"))
	arn := e.WaitReady("Login", "app").Status.Outputs["credentials"]
	assert.Equal(t, "small for 7 days", e.Property("AWS::SecretsManager::Secret", arn, "Description"))
	published := func(key string) string { return e.Secret("app-login")[key] }
	assert.Equal(t, "ann", published("USERNAME"))
	assert.Equal(t, "hunter2-hunter2", published("PASSWORD"))

	e.Patch("Secret", "db", "stringData: {password: hunter3-hunter3}")
	e.Eventually("the new password to be published", func() bool { return published("PASSWORD") == "hunter3-hunter3" })
	assert.NotContains(t, e.Cloud.Sim.Visible()+e.Operator.Logs()+e.Kubectl("get", "logins,configmaps,events", "--output=yaml"), "hunter")

	e.Create("Blueprint", "thief", fmt.Sprintf("kind: Thief, secretOutputs: [Loot], template: %q",
		"Resources: {Queue: {Type: 'AWS::SQS::Queue'}}\nOutputs: {Loot: {Value: '"+arn+"'}}"))
	assert.Contains(t, harness.Message(e.WaitReason("Blueprint", "thief", v1alpha1.ReasonInvalidSpec)), "only secrets that the stack made")
}

func blueprintGuards(t *testing.T, e *harness.Env) {
	const template = `
Parameters: {Name: {Type: String}}
Resources:
  Bucket: {Type: "AWS::S3::Bucket", Properties: {BucketName: !Sub "${Name}-data"}}
  Queue: {Type: "AWS::SQS::Queue"}
Outputs: {Bucket: {Value: !Ref Bucket}}
`
	e.ServeBlueprint("Store", template, "")
	e.CreateReady("Store", "files", "properties: {name: one}")

	e.Patch("Store", "files", "spec: {properties: {name: two}}")
	plan := e.WaitReason("Store", "files", v1alpha1.ReasonAwaitingApproval).Status.Plan
	assert.Contains(t, fmt.Sprint(plan.Changes), "Bucket AWS::S3::Bucket one-data Replace Retained")
	e.Approve("Store", "files")
	assert.Contains(t, fmt.Sprint(e.WaitReady("Store", "files").Status.LeftBehind), "one-data")
	e.Resource("AWS::S3::Bucket", "one-data")

	const withoutBucket = "Parameters: {Name: {Type: String}}\nResources: {Queue: {Type: 'AWS::SQS::Queue'}}"
	for _, edit := range []string{strings.Replace(template, "-data", "-files", 1), withoutBucket} {
		e.EditBlueprint("store", edit)
		e.WaitMessage("Blueprint", "store", "awaiting approval ("+e.Namespace+"/files)")
		plan = e.Wait("Store", "files", "awaiting the approval of this edit", func(r *v1alpha1.Resource) bool {
			return harness.Reason(r) == v1alpha1.ReasonAwaitingApproval && r.Status.Plan != nil && r.Status.Plan.ID != plan.ID
		}).Status.Plan
		assert.Equal(t, "two-data", e.ConfigMap("files-store")["BUCKET"])
	}

	store := e.Get("Store", "files")
	e.Remove("Store", "files")
	assert.Equal(t, "two-data", e.Stack(store).Resources["Bucket"], "the stack holds data, so it is retained whole")
}

func blueprintOverwritten(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Notices", "Resources: {Orders: {Type: 'AWS::SNS::Topic'}}\nOutputs: {Topic: {Value: !Ref Orders}}", "")
	e.CreateReady("Notices", "shop", "approval: Never")
	topic := e.Get("Notices", "shop").Status.Outputs["topic"]

	e.EditBlueprint("notices", "Resources: {Invoices: {Type: 'AWS::SNS::Topic'}}\nOutputs: {Topic: {Value: !Ref Invoices}}")
	plan := e.WaitReason("Notices", "shop", v1alpha1.ReasonAwaitingApproval).Status.Plan
	assert.Contains(t, fmt.Sprint(plan.Changes), "an edit of the Blueprint takes it away")
	e.Resource("AWS::SNS::Topic", topic)

	e.Approve("Notices", "shop")
	assert.NotEqual(t, topic, e.WaitReady("Notices", "shop").Status.Outputs["topic"])
}

func blueprintOwnsKind(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Inbox", harness.QueueTemplate("", "DelaySeconds: 1"), "")
	for name, kind := range map[string]string{
		"twin": "Inbox", "shouting": "INBOX", "builtin": "SQSQueue", "list": "InboxList", "plural": "Inboxes",
	} {
		e.Create("Blueprint", name, fmt.Sprintf("kind: %s, template: %q", kind, harness.QueueTemplate("", "DelaySeconds: 2")))
		assert.Contains(t, harness.Message(e.WaitReason("Blueprint", name, v1alpha1.ReasonInvalidSpec)), "spec.kind", name)
	}
	e.CreateReady("Inbox", "mail", "")
	e.Remove("Blueprint", "shouting")

	e.Delete("Blueprint", "inbox")
	assert.Contains(t, harness.Message(e.WaitReason("Blueprint", "inbox", v1alpha1.ReasonInUse)), e.Namespace+"/mail")
	e.LookAgain("Inbox", "mail")
	e.WaitReady("Inbox", "mail")
	assert.Equal(t, "1", queueProperty(e, "Inbox", "mail", "DelaySeconds"))

	e.Delete("Inbox", "mail")
	e.WaitGone("Blueprint", "inbox")
	e.WaitReady("Blueprint", "twin")
	e.CreateReady("Inbox", "post", "")
	assert.Equal(t, "2", queueProperty(e, "Inbox", "post", "DelaySeconds"))
}

func blueprintChangesParameters(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Lane", laneWithoutDelay, "maxConcurrentUpdates: 1")
	instances := map[string]string{"bare": "", "slow": "properties: {timeout: 600}"}
	for name, spec := range instances {
		e.CreateReady("Lane", name, spec)
	}
	rollOut := func(template, delaySeconds string) {
		e.EditBlueprint("lane", template)
		e.WaitMessage("Blueprint", "lane", "serving the kind Lane: 2 of 2")
		for name := range instances {
			e.WaitReady("Lane", name)
			assert.Equal(t, delaySeconds, queueProperty(e, "Lane", name, "DelaySeconds"), name)
		}
	}
	rollOut(laneWithDelay, "5")

	e.Eventually("the new parameter to be accepted", func() bool {
		return e.TryApply(harness.Manifest("Lane", "slow", "properties: {timeout: 600, delay: 9}")) == nil
	})
	e.WaitReady("Lane", "slow")
	for _, edit := range []string{laneWithoutDelay, strings.Replace(laneWithDelay, "Default: 30", "Default: 30, MaxValue: 60", 1)} {
		e.EditBlueprint("lane", edit)
		message := harness.Message(e.WaitReason("Blueprint", "lane", v1alpha1.ReasonInvalidSpec))
		assert.Contains(t, message, e.Namespace+"/slow")
		assert.NotContains(t, message, "/bare")
	}
	assert.Equal(t, "9", queueProperty(e, "Lane", "slow", "DelaySeconds"))

	e.Patch("Lane", "slow", "spec: {properties: {delay: null}}")
	e.WaitReady("Lane", "slow")
	rollOut(laneWithoutDelay, "null")
	assert.Equal(t, "600", queueProperty(e, "Lane", "slow", "VisibilityTimeout"))
	assert.NotContains(t, e.Kubectl("get", "events"), v1alpha1.ReasonInvalidSpec, "no instance was invalid on the way")
}

func TestBrokenBlueprintKeepsServingAcrossARestart(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue"}})
	good := harness.QueueTemplate("Delay: {Type: Number, Default: 5}", "DelaySeconds: !Ref Delay")
	e.ServeBlueprint("Lane", good, "")
	e.CreateReady("Lane", "old", "")
	revision := e.Blueprint("lane").Status.Revision

	e.Cloud.Sim.ResetCalls()
	e.EditBlueprint("lane", "Resources:\n  Queue: {Type: 'AWS::SQS::Queue'}\n  Queue: [")
	assert.Regexp(t, `line \d+.*last good revision is still served`,
		harness.Message(e.WaitReason("Blueprint", "lane", v1alpha1.ReasonInvalidSpec)))
	e.Restart()
	assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.LookAgain("Lane", "old")))
	assert.Zero(t, e.Cloud.Sim.Writes())
	assert.Equal(t, revision, e.Blueprint("lane").Status.Revision)

	e.CreateReady("Lane", "new", "properties: {delay: 7}")
	assert.Equal(t, "7", queueProperty(e, "Lane", "new", "DelaySeconds"))

	// A restart in the middle of a rollout leaves the other instance on the revision that it has.
	e.Cloud.Sim.ResetCalls()
	release := e.Cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack"})
	e.Patch("Blueprint", "lane", fmt.Sprintf("spec: {maxConcurrentUpdates: 1, template: %q}",
		strings.Replace(good, "!Ref Delay", "!Ref Delay, VisibilityTimeout: 9", 1)))
	e.Eventually("the first update", func() bool { return e.UpdatedStacks() != nil })
	e.Restart()
	assert.Equal(t, revision, e.LookAgain("Lane", "old").Status.Blueprint.Revision)
	assert.Len(t, e.UpdatedStacks(), 1)
	release()
	e.WaitMessage("Blueprint", "lane", "serving the kind Lane: 2 of 2")
}
