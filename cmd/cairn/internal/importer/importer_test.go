package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/awsconfig"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/simtypes"
)

// world is a simulated AWS account.
type world struct {
	*testing.T
	sim   *cfntest.Server
	url   string
	stdin string
}

func newWorld(t *testing.T) *world {
	sim := cfntest.New(cfntest.Options{Region: "eu-west-1", Types: simtypes.Lookup})
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	return &world{T: t, sim: sim, url: server.URL}
}

// add makes a resource from the inside of a YAML mapping, in which each %s is a quoted argument.
func (w *world) add(kind, properties string, args ...any) cfntest.Resource {
	return w.addIn(cfntest.Place{}, kind, fmt.Sprintf(strings.ReplaceAll(properties, "%s", "%q"), args...))
}

func (w *world) addIn(place cfntest.Place, kind, properties string) cfntest.Resource {
	var decoded map[string]any
	require.NoError(w, yaml.Unmarshal([]byte("{"+properties+"}"), &decoded))
	entry, _ := catalog.Find(kind)
	made, err := w.sim.AddResource(place, entry.Type, decoded)
	require.NoError(w, err)
	return made
}

// outcome is what a command did. Its notes include its errors.
type outcome struct {
	*bundle.Bundle
	manifests, notes string
	code             int
}

// run also checks what always holds: that nothing is written to AWS, and that the manifests render.
func (w *world) run(line string) outcome {
	f := &flags{}
	f.aws.MinPoll = time.Millisecond
	f.aws.AWS = new(awsconfig.From(aws.Config{
		Region: "eu-west-1", BaseEndpoint: &w.url, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", ""),
	}))
	var stdout, stderr bytes.Buffer
	cmd := f.command()
	cmd.SilenceUsage = true
	cmd.SetArgs(strings.Fields("--aws-qps 0 " + line))
	cmd.SetIn(strings.NewReader(w.stdin))
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	err := cmd.ExecuteContext(w.Context())
	result := outcome{manifests: stdout.String(), notes: stderr.String()}
	if exit, has := errors.AsType[ui.Exit](err); has {
		result.code = exit.Code
	} else if err != nil {
		result.code = ui.ExitFailure
	}
	require.Zero(w, w.sim.Writes())
	result.Bundle, err = clitest.Load(w.T, result.manifests, nil)
	require.NoError(w, err, result.manifests)
	return result
}

func (o outcome) names() (names []string) {
	for _, object := range o.Objects {
		names = append(names, object.Kind+"/"+object.Name)
	}
	return names
}

func (o outcome) properties(t *testing.T, name string) string {
	for _, object := range o.Objects {
		if object.Kind+"/"+object.Name == name {
			return string(object.Spec.Properties.Raw)
		}
	}
	require.Fail(t, "no "+name, o.manifests+o.notes)
	return ""
}

const trust = `AssumeRolePolicyDocument: {Statement: [{Effect: Allow, Action: "sts:AssumeRole",
	Principal: {Service: lambda.amazonaws.com}}]}`

func TestAShopBecomesCleanManifests(t *testing.T) {
	w := newWorld(t)
	dead := w.add("SQSQueue", `QueueName: Orders_DLQ, VisibilityTimeout: 30`)
	orders := w.add("SQSQueue", `QueueName: orders, DelaySeconds: 5, RedrivePolicy: {deadLetterTargetArn: %s, maxReceiveCount: 3},
		Tags: [{Key: spills-to, Value: %s}, {Key: "aws:cloudformation:stack-name", Value: legacy}]`, dead.ARN, dead.ARN)
	bucket := w.add("S3Bucket", `BucketName: shop-assets`)
	role := w.add("IAMRole", `RoleName: worker, Description: "runs $(date) for $(SQSQueue/orders/arn)", `+trust+`,
		Policies: [{PolicyName: work, PolicyDocument: {Statement: [{Effect: Allow, Action: "*", Resource: [%s, %s]}]}}]`,
		bucket.ARN+"/*", "arn:aws:lambda:eu-west-1:123456789012:function:resize")
	w.add("LambdaFunction", `FunctionName: resize, Role: %s, Runtime: python3.13, Handler: main.run, Code: {S3Bucket: code, S3Key: a.zip},
		Environment: {Variables: {TOKEN: hunter2, QUEUE: %s}}`, role.ARN, orders.ID)
	w.add("SSMParameter", `Name: /shop/key, Type: String, Value: hunter3`)

	got := w.run("--kind SQSQueue,S3Bucket,IAMRole,LambdaFunction,SSMParameter -n shop")
	assert.Zero(t, got.code)
	assert.NotContains(t, got.manifests+got.notes, "hunter")
	for name, parts := range map[string][]string{
		"SQSQueue/orders": {`"deadLetterTargetArn":"$(SQSQueue/orders-dlq/arn)"`, `"tags":[{"key":"spills-to","value":"` + dead.ARN + `"}]`},
		"IAMRole/worker": {
			`"description":"runs $$(date) for $$(SQSQueue/orders/arn)"`, `"path":"/"`,
			`["$(S3Bucket/shop-assets/arn)/*","arn:aws:lambda:eu-west-1:123456789012:function:resize"]`,
		},
		"LambdaFunction/resize": {
			`"code":{}`, `"role":"$(IAMRole/worker/arn)"`,
			`{"QUEUE":"$(SQSQueue/orders/id)","TOKEN":"$(Secret/resize-lambdafunction-values/TOKEN)"}`,
		},
		"SSMParameter/shop-key": {`"value":"$(Secret/shop-key-ssmparameter-values/Value)"`},
	} {
		for _, part := range parts {
			assert.Contains(t, got.properties(t, name), part)
		}
	}
	for _, o := range got.Objects {
		assert.Equal(t, v1alpha1.DeletionRetain, o.Spec.DeletionPolicy, o.Name)
		assert.Equal(t, o.Kind == "LambdaFunction", o.Spec.Suspend, o.Name)
		assert.Len(t, o.Spec.Adopt.Identifier, 1, o.Name)
		assert.Nil(t, o.Spec.Overrides, o.Name)
	}
	clitest.Golden(t, "shop.txt", got.notes)
}

func TestIdentifiersAndTagsChooseResources(t *testing.T) {
	w := newWorld(t)
	one := w.add("SQSQueue", `QueueName: one, Tags: [{Key: team, Value: shop}, {Key: stage, Value: "a=b"}]`)
	w.add("SQSQueue", `QueueName: two, Tags: [{Key: team, Value: shop}]`)
	w.add("SQSQueue", `QueueName: three`)
	w.addIn(cfntest.Place{Region: "us-east-1"}, "SQSQueue", `QueueName: far`)
	for line, want := range map[string][]string{
		"":                                    {"SQSQueue/one", "SQSQueue/three", "SQSQueue/two"},
		"--tag team=shop":                     {"SQSQueue/one", "SQSQueue/two"},
		"--tag team=shop --tag stage=a=b":     {"SQSQueue/one"},
		"--id " + one.ID + " --id " + one.ID:  {"SQSQueue/one"},
		"--region us-east-1 -o json":          {"SQSQueue/far"},
		"--tag team=shop --kind sqs/* -n web": {"SQSQueue/one", "SQSQueue/two"},
	} {
		got := w.run("--kind SQSQueue " + line)
		assert.Zero(t, got.code, got.notes)
		assert.Equal(t, want, got.names(), line)
	}
	assert.Equal(t, "us-east-1", w.run("--kind SQSQueue --region us-east-1").Objects[0].Spec.Region)
	none := w.run("--kind SQSQueue --tag team=")
	assert.Equal(t, ui.ExitFailure, none.code)
	assert.Contains(t, none.notes, "no resource was imported")
}

func TestABucketIsWrittenOnlyInItsOwnRegionAndARoleInAny(t *testing.T) {
	w := newWorld(t)
	far := cfntest.Place{Region: "us-west-2"}
	w.add("S3Bucket", `BucketName: near`)
	w.addIn(far, "S3Bucket", `BucketName: far`)
	w.addIn(far, "IAMRole", `RoleName: app, `+trust)
	got := w.run("--kind S3Bucket,IAMRole")
	assert.Zero(t, got.code, got.notes)
	assert.ElementsMatch(t, []string{"S3Bucket/near", "IAMRole/app"}, got.names())
	assert.Contains(t, got.notes, "far: it is not in eu-west-1")
	assert.Equal(t, ui.ExitFailure, w.run("--kind S3Bucket --id far").code)
	assert.Equal(t, []string{"S3Bucket/far"}, w.run("--kind S3Bucket --region us-west-2").names())
}

func TestAKindThatAWSListsByParentIsListedInEach(t *testing.T) {
	for _, kind := range services.Kinds(func(own *services.Type) bool { return own.Default }) {
		entry, _ := catalog.Find(kind)
		var properties []string
		if parent := services.Of(entry.Type).ListedWithin; parent != nil {
			parentType, _ := catalog.ByType(parent.Type)
			assert.Len(t, parentType.PrimaryIdentifier, 1, kind)
			properties = []string{parent.Property}
		}
		info, _ := simtypes.Lookup(entry.Type)
		assert.Equal(t, info.Reads.ListedWithin, properties, kind)
	}
	w := newWorld(t)
	var pool cfntest.Resource
	for _, name := range []string{"web", "app"} {
		pool = w.add("CognitoUserPool", `UserPoolName: %s`, name)
		w.add("CognitoUserPoolClient", `UserPoolId: %s, ClientName: %s`, pool.ID, name)
	}
	assert.Len(t, w.run("--kind CognitoUserPoolClient").Objects, 2)
	assert.Len(t, w.run("--kind CognitoUserPoolClient --within userPoolId="+pool.ID).Objects, 1)
}

func TestAWrongCommandLineCallsNoAWS(t *testing.T) {
	w := newWorld(t)
	for line, words := range map[string]string{
		"--kind SQSQeue":                       "SQSQueue",
		"--kind sns/* --id a":                  "go with one kind",
		"--kind IAMRolePolicy --id worker":     "PolicyName|RoleName",
		"--kind KMSAlias --tag a=b":            "no tags",
		"--kind SQSQueue --tag team":           "KEY=VALUE",
		"--kind SQSQueue --tag a=1 --tag a=2":  "each key once",
		"--kind SQSQueue --within parent=x":    "no property parent",
		"--kind SQSQueue -n Shop":              "a namespace has",
		"--kind SQSQueue --account Production": "name of an Account",
	} {
		got := w.run(line)
		assert.Equal(t, ui.ExitUsage, got.code, line)
		assert.Contains(t, got.notes, words, line)
	}
	assert.Empty(t, w.sim.Calls())
}

func TestItGoesOnPastWhatItCannotReadOrWrite(t *testing.T) {
	w := newWorld(t)
	w.add("CloudWatchAlarm", `AlarmName: fine, AlarmActions: [%s]`, "arn:aws:sns:eu-west-1:123456789012:odd")
	w.add("SNSTopic", `TopicName: odd, DisplayName: "{{resolve:ssm:/admin/key}}"`)
	got := w.run("--kind CloudWatchAlarm,SNSTopic")
	assert.Equal(t, ui.ExitIncomplete, got.code)
	assert.Equal(t, []string{"CloudWatchAlarm/fine"}, got.names())
	assert.NotContains(t, got.manifests, "$(SNSTopic", "it would wait for ever")
	assert.Contains(t, got.notes, ":odd: no manifest can say what it is: spec.properties.displayName")

	got = w.run("--kind CloudWatchAlarm --id gone --id fine")
	assert.Equal(t, ui.ExitIncomplete, got.code)
	assert.Equal(t, []string{"CloudWatchAlarm/fine"}, got.names())
	assert.Contains(t, got.notes, "CloudWatchAlarm gone: AWS did not find it")

	w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "ListResources"}, Times: 1, Code: "AccessDeniedException", Message: "no"})
	got = w.run("--kind CloudWatchAlarm,SNSTopic --observe")
	assert.Equal(t, ui.ExitIncomplete, got.code)
	assert.Equal(t, []string{"SNSTopic/odd"}, got.names())
	assert.Contains(t, got.notes, "CloudWatchAlarm: cannot list them: no; your credentials need")
	assert.Contains(t, w.run("--kind SQSQueuePolicy").notes, "cannot list this kind")
}

func TestFiveHundredResourcesTakeOneCommandThoughAWSThrottles(t *testing.T) {
	w := newWorld(t)
	previous := w.add("SQSQueue", `QueueName: queue-0`)
	for i := 1; i < 500; i++ {
		previous = w.add("SQSQueue", `QueueName: %s, RedrivePolicy: {deadLetterTargetArn: %s, maxReceiveCount: 3}`,
			fmt.Sprint("queue-", i), previous.ARN)
	}
	throttle := func(action string, times int) {
		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: action}, Times: times, Code: "ThrottlingException", Message: "Rate exceeded"})
	}
	throttle("ListResources", 2)
	var reads atomic.Int32
	w.sim.Hook(nil, func(call cfntest.Call) {
		// Eight readers cannot share so many refusals without one of them using up its attempts.
		if call.Action == "GetResource" && reads.Add(1) == 480 {
			throttle("GetResource", 41)
		}
	})
	got := w.run("--kind SQSQueue")
	assert.Zero(t, got.code, got.notes)
	assert.Len(t, got.Objects, 500)
	assert.Equal(t, 499, strings.Count(got.manifests, "deadLetterTargetArn: $(SQSQueue/"))
	assert.Equal(t, 541, w.sim.Counts()["GetResource"])
	assert.Contains(t, got.notes, "Read 250 of 500.\n")
}

func TestWhatCairnOrAWSHoldsIsWrittenOnlyWhenNamed(t *testing.T) {
	w := newWorld(t)
	w.add("SQSQueue", `QueueName: free`)
	held := w.add("SQSQueue", `QueueName: held, Tags: [{Key: cairn.dev/cluster, Value: prod}, {Key: cairn.dev/namespace, Value: shop},
		{Key: cairn.dev/kind, Value: SQSQueue}, {Key: cairn.dev/name, Value: jobs}]`)
	w.add("IAMRole", `RoleName: linked, Path: /aws-service-role/ecs.amazonaws.com/, `+trust)

	got := w.run("--kind SQSQueue,IAMRole")
	assert.Zero(t, got.code)
	assert.Equal(t, []string{"SQSQueue/free"}, got.names())
	assert.Contains(t, got.notes, "/held: it has the tags of shop/SQSQueue/jobs in the cluster prod")
	assert.Contains(t, got.notes, "left out: IAMRole linked: AWS made it")

	got = w.run("--kind SQSQueue --id " + held.ID)
	assert.JSONEq(t, `{"queueName": "held"}`, got.properties(t, "SQSQueue/held"), "no defaults, and none of Cairn's tags")
	assert.Contains(t, got.manifests, "# it has the tags of shop/SQSQueue/jobs")
	assert.Equal(t, ui.ExitFailure, w.run("--kind IAMRole --id linked").code)
	assert.Len(t, w.run("--kind SQSQueue,IAMRole --observe").Objects, 3)
}

func TestWhatAParentsManifestHasIsNotWrittenTwiceInSilence(t *testing.T) {
	w := newWorld(t)
	group := w.add("EC2SecurityGroup", `GroupName: db, GroupDescription: db`)
	w.add("EC2SecurityGroupIngress", `GroupId: %s, IpProtocol: tcp, FromPort: 5432, ToPort: 5432, CidrIp: 10.0.0.0/8`, group.ID)
	topic := w.add("SNSTopic", `TopicName: news`)
	w.add("SNSSubscription", `TopicArn: %s, Protocol: email, Endpoint: team@example.com`, topic.ARN)

	got := w.run("--kind EC2SecurityGroup,EC2SecurityGroupIngress,SNSTopic,SNSSubscription")
	assert.Zero(t, got.code)
	assert.Len(t, got.Objects, 3)
	assert.Contains(t, got.properties(t, "EC2SecurityGroup/db"), "5432")
	assert.Contains(t, got.notes, "the manifest of EC2SecurityGroup/db has it")
	assert.Contains(t, got.manifests, "# SNSTopic/news has it too, in subscription")
	assert.Len(t, w.run("--kind EC2SecurityGroupIngress").Objects, 1)
}

func TestObservedObjectsHaveOnlyAnIdentifier(t *testing.T) {
	w := newWorld(t)
	vpc := w.add("EC2VPC", `CidrBlock: 10.0.0.0/16, Tags: [{Key: Name, Value: Main VPC}]`)
	w.add("CloudWatchAlarm", `AlarmName: "$(aws:region)"`)
	got := w.run("--kind EC2VPC,CloudWatchAlarm --observe --account network")
	require.Equal(t, []string{"CloudWatchAlarm/aws-region", "EC2VPC/main-vpc"}, got.names())
	spec, err := json.Marshal(got.Objects[1].Spec)
	require.NoError(t, err)
	assert.JSONEq(t, `{"account": "network", "region": "eu-west-1", "observe": {"identifier": {"vpcId": "`+vpc.ID+`"}}}`, string(spec))
	assert.Equal(t, "$$(aws:region)", got.Objects[0].Spec.Observe.Identifier["alarmName"])
	assert.Contains(t, got.notes, "allow.observe must have CloudWatchAlarm, EC2VPC")
	assert.Contains(t, got.notes, "--kinds must have EC2VPC\n")
}

func TestNamesAreValidUniqueAndTheSameInAnyOrder(t *testing.T) {
	long := strings.Repeat("x", 200)
	names := []string{"my_alarm", "My Alarm", "my.alarm", "日本語", "ü", long + "1", long + "2", "shop-DeadLetters-1A2B3C4D5E6F"}
	var results [][]string
	for _, step := range []int{1, 3} {
		w := newWorld(t)
		for i := range names {
			w.add("CloudWatchAlarm", `AlarmName: %s`, names[i*step%len(names)])
		}
		got := w.run("--kind CloudWatchAlarm")
		require.Len(t, got.Objects, len(names))
		for _, o := range got.Objects {
			assert.Regexp(t, `^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, o.Name)
		}
		results = append(results, []string{got.manifests})
	}
	assert.Equal(t, results[0], results[1])
	assert.Contains(t, results[0][0], "name: shop-dead-letters-1a2b3c4d5e6f\n")
}

func TestOnlyTheOneObjectThatHasANameUnchangedKeepsIt(t *testing.T) {
	queue, _ := catalog.ByKind("SQSQueue")
	long := strings.Repeat("x", 63)
	cases := []struct{ namespace, name, want string }{
		{"shop", "a.b", `a-b-\w{8}`}, {"shop", "a-b", "a-b"}, {"web", "a_b", "a-b"},
		{"shop", "twin", `twin-\w{8}`}, {"shop", "twin", `twin-\w{8}`},
		{"shop", long, long}, {"shop", long + `["eu"]`, "x{51}-eu"}, {"shop", "日本", "sqs-queue"},
	}
	var objects []*object
	for i, c := range cases {
		objects = append(objects, &object{target: target{awsType: queue, identifier: fmt.Sprint(i), namespace: c.namespace, name: c.name}})
	}
	giveNames(objects)
	for i, c := range cases {
		assert.Regexp(t, "^"+c.want+"$", objects[i].name)
	}
}

func TestANameBecomesAReferenceOnlyWhereItNamesSuchAResource(t *testing.T) {
	w := newWorld(t)
	w.add("RDSDBSubnetGroup", `DBSubnetGroupName: shop, DBSubnetGroupDescription: shop, SubnetIds: [a, b]`)
	w.add("ECSCluster", `ClusterName: shop`)
	w.add("ElastiCacheCacheCluster", `ClusterName: shop, Engine: memcached, CacheNodeType: cache.t4g.micro, NumCacheNodes: 1`)
	group := w.add("EC2SecurityGroup", `GroupName: db, GroupDescription: db`)
	w.add("RDSDBInstance", `DBInstanceIdentifier: shop, DBName: shop, DBSubnetGroupName: shop, VPCSecurityGroups: [%s, sg-other],
		Engine: postgres, DBInstanceClass: db.t4g.micro, AllocatedStorage: "20", MasterUsername: shop, MasterUserPassword: hunter2-hunter2`,
		group.ID)
	got := w.run("--kind RDSDBSubnetGroup,ECSCluster,ElastiCacheCacheCluster,EC2SecurityGroup,RDSDBInstance")
	assert.Contains(t, got.properties(t, "RDSDBInstance/shop"), `"dbSubnetGroupName":"$(RDSDBSubnetGroup/shop/id)"`)
	assert.Contains(t, got.properties(t, "RDSDBInstance/shop"), `["$(EC2SecurityGroup/db/id)","sg-other"]`)
	assert.Equal(t, 2, strings.Count(got.manifests, "$("), got.manifests)
	assert.NotContains(t, got.manifests+got.notes, "masterUserPassword", "whatever it held would become the password")
	assert.NotContains(t, got.notes, "dbSnapshotIdentifier", "writing it would replace the database")
}

func TestReferencesInsideTextNeverMakeACycle(t *testing.T) {
	w := newWorld(t)
	arn := func(name string) string { return "arn:aws:states:eu-west-1:123456789012:stateMachine:" + name }
	for name, next := range map[string]string{"a": "b", "b": "c", "c": "a"} {
		w.add("StepFunctionsStateMachine", `StateMachineName: %s, RoleArn: "arn:aws:iam::123456789012:role/r", DefinitionString: %s`, name,
			fmt.Sprintf(`{"$(x)": ["%s", "%s", "%[1]s-2", "$%[1]s"]}`, arn(next), arn(name)))
	}
	got := w.run("--kind StepFunctionsStateMachine")
	assert.Equal(t, 2, strings.Count(got.manifests, "$(StepFunctions"))
	assert.Contains(t, got.manifests,
		fmt.Sprintf(`{"$$(x)": ["$(StepFunctionsStateMachine/b/arn)", "%s", "%s-2", "$%[2]s"]}`, arn("a"), arn("b")))
	assert.Contains(t, got.notes, "StepFunctionsStateMachine/c: StepFunctionsStateMachine/a is written out")
}

func TestARolesPathAndBoundaryAreWrittenAsTheyAre(t *testing.T) {
	w := newWorld(t)
	boundary := w.add("IAMManagedPolicy", `ManagedPolicyName: limit, Path: /team/, PolicyDocument: {Statement: []}`)
	w.add("IAMRole", `RoleName: bounded, Path: /team/, PermissionsBoundary: %s, `+trust, boundary.ARN)
	w.add("IAMRole", `RoleName: plain, `+trust)
	got := w.run("--kind IAMRole,IAMManagedPolicy")
	assert.Contains(t, got.properties(t, "IAMRole/bounded"), `"permissionsBoundary":"`+boundary.ARN)
	assert.Contains(t, got.notes, "IAMManagedPolicy/limit, IAMRole/bounded: IAM cannot change the path /team/")

	account := func(spec string) string {
		return "---\n{apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: default}, " +
			"spec: {region: eu-west-1, namespaceSelector: {}, allow: {adopt: true, unboundedIAM: true}, " + spec + "}}\n"
	}
	for spec, refusal := range map[string]string{
		"rolePath: /team/": "IAMRole/plain: spec.properties.path",
		"rolePath: /, permissionsBoundary: 'arn:aws:iam::123456789012:policy/other'": "IAMRole/bounded: spec.properties.permissionsBoundary",
	} {
		_, err := clitest.Load(t, got.manifests+account(spec), nil)
		assert.ErrorContains(t, err, refusal)
	}
	_, err := clitest.Load(t, got.manifests+account("rolePath: /"), nil)
	assert.NoError(t, err)
}

func TestAFileSaysWhichResourcesToReadAndOnlyThoseWrittenAreReleased(t *testing.T) {
	w := newWorld(t)
	near := w.add("SQSQueue", `QueueName: near, DelaySeconds: 9`)
	far := w.addIn(cfntest.Place{Region: "us-east-1"}, "SQSQueue", `QueueName: far`)
	other := strings.NewReplacer("123456789012", "210987654321")
	resource := func(kind, name, id, arn string) string {
		return fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances": [{"attributes": {"id": %q, "url": %[3]q, "name": %[3]q, "arn": %q, "delay_seconds": 1}}]}`, kind, name, id, arn)
	}
	w.stdin = `{"version": 4, "terraform_version": "1.9.0", "resources": [` + strings.Join([]string{
		resource("aws_sqs_queue", "jobs", near.ID, near.ARN), resource("aws_sqs_queue", "abroad", far.ID, far.ARN),
		resource("aws_sqs_queue", "gone", near.ID+"2", near.ARN+"2"), resource("random_id", "salt", "a", ""),
		resource("aws_sqs_queue", "theirs", other.Replace(near.ID), other.Replace(near.ARN)),
	}, ",") + `]}`
	got := w.run("--from -")
	assert.Equal(t, ui.ExitIncomplete, got.code)
	require.Equal(t, []string{"SQSQueue/abroad", "SQSQueue/jobs"}, got.names())
	assert.Equal(t, "us-east-1", got.Objects[0].Spec.Region)
	assert.Contains(t, got.properties(t, "SQSQueue/jobs"), `"delaySeconds":9`)
	assert.Contains(t, got.notes, "left out: random_id.salt")
	assert.Contains(t, got.notes, "it is in the AWS account 210987654321")
	assert.Contains(t, got.notes, "aws_sqs_queue.jobs")
	assert.Equal(t, 1, strings.Count(got.notes, "aws_sqs_queue.gone"), "it is a failure, and is not released")
	assert.NotContains(t, w.run("--from - --observe").notes, "aws_sqs_queue.jobs")
}

func TestEachEntryForOneResourceIsReleasedThoughOnlyAWSShowsThemToBeOne(t *testing.T) {
	w := newWorld(t)
	w.add("ECRRepository", `RepositoryName: web`)
	w.stdin = `{"version": 4, "resources": [{"type": "aws_ecr_repository", "name": "web", "instances": [
		{"index_key": 0, "attributes": {"id": "web", "region": "eu-west-1"}}, {"index_key": 1, "attributes": {"id": "web"}}]}]}`
	got := w.run("--from -")
	assert.Len(t, got.Objects, 1)
	assert.Contains(t, got.notes, "left out: aws_ecr_repository.web[1]: the same ECRRepository as aws_ecr_repository.web[0]")
	assert.Contains(t, got.notes, "  'aws_ecr_repository.web[1]'\n")
}

func TestNeitherAnAPIKeyNorUserDataIsWrittenOut(t *testing.T) {
	w := newWorld(t)
	w.add("ApiGatewayApiKey", `Name: partner, Value: hunter2-hunter2-hunter2`)
	w.add("EC2Instance", `ImageId: ami-0a1b, UserData: hunter2`)
	got := w.run("--kind ApiGatewayApiKey,EC2Instance")
	assert.Len(t, got.Objects, 2, got.notes)
	assert.NotContains(t, got.manifests+got.notes, "hunter2")
}

func TestAnIDThatIsNotFoundSaysWhatTheKindTakes(t *testing.T) {
	w := newWorld(t)
	queue := w.add("SQSQueue", `QueueName: jobs`)
	got := w.run("--kind SQSQueue --id " + queue.ARN)
	assert.Equal(t, ui.ExitFailure, got.code)
	assert.Contains(t, got.notes, "did not find it in eu-west-1")
	assert.Contains(t, got.notes, "--id is its QueueUrl")
}

func TestNobodyIsToldToWriteWhatOnlyDirectsCloudFormation(t *testing.T) {
	w := newWorld(t)
	w.add("ECRRepository", `RepositoryName: api`)
	got := w.run("--kind ECRRepository")
	assert.Len(t, got.Objects, 1, got.notes)
	assert.NotContains(t, got.notes, "emptyOnDelete")
}
