package resource

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	databaseType   = "AWS::RDS::DBInstance"
	repositoryType = "AWS::ECR::Repository"
	readAction     = "GetResource"
)

// existing makes a resource outside Cairn, and lets the Account adopt.
func (b *bench) existing(awsType, properties string) cfntest.Resource {
	b.Helper()
	b.accountSpec().Allow.Adopt = true
	var decoded map[string]any
	require.NoError(b, json.Unmarshal([]byte(properties), &decoded))
	resource, err := b.sim.AddResource(cfntest.Place{}, awsType, decoded)
	require.NoError(b, err)
	return resource
}

// liveValue is a property of the only resource of a type, as text.
func (b *bench) liveValue(awsType, property string) string {
	b.Helper()
	resources := b.sim.Resources(awsType)
	require.Len(b, resources, 1)
	return fmt.Sprint(resources[0].Properties[property])
}

// plannedLines waits for a plan of a purpose, and returns the lines of its main resource.
func (s *subject) plannedLines(purpose v1alpha1.PlanPurpose) []v1alpha1.PropertyChange {
	s.Helper()
	plan := s.untilPlan(purpose, "").status().Plan
	return plan.Changes[slices.IndexFunc(plan.Changes, func(c v1alpha1.Change) bool { return c.Resource == stored.MainResource })].Properties
}

func adoptsOldQueue(rest string) string {
	return `{adopt: {identifier: {queueUrl: "` + oldQueueURL + `"}}, ` + rest + `}`
}

func (b *bench) slowQueue() cfntest.Resource {
	return b.existing(queueType, `{"QueueName": "old", "VisibilityTimeout": 5, "DelaySeconds": 9}`)
}

func (b *bench) oldDatabase() {
	b.existing(databaseType, `{"DBInstanceIdentifier": "tf-db", "DBInstanceClass": "db.r6g.large", "Engine": "postgres",
		"AllocatedStorage": "500", "MasterUsername": "root", "ManageMasterUserPassword": true, "StorageEncrypted": true,
		"VPCSecurityGroups": ["sg-1"]}`)
}

func adoptsDatabase(properties string) string {
	return `{adopt: {identifier: {dbInstanceIdentifier: tf-db}}, properties: {allocatedStorage: "500", dbInstanceClass: db.t4g.micro,
		dbInstanceIdentifier: tf-db, engine: postgres, manageMasterUserPassword: true, vpcSecurityGroups: [sg-1], ` + properties + `}}`
}

func TestAMatchingSpecIsAdoptedWithNoApproval(t *testing.T) {
	each(t, map[string]string{
		"written out":             `properties: {queueName: old, visibilityTimeout: 5, delaySeconds: 9}`,
		"named by the identifier": `properties: {visibilityTimeout: 5, delaySeconds: 9}`,
		"with defaults and tags":  `tags: {team: shop}, properties: {queueName: old, visibilityTimeout: 5, delaySeconds: 9, fifoQueue: false}`,
	}, func(b *bench, spec string) {
		b.slowQueue()
		b.accountSpec().Tags = map[string]string{"cost-centre": "7"}
		s := b.queue(adoptsOldQueue(spec)).untilReady()
		s.runFor(time.Minute)
		require.Equal(b, "5", b.liveValue(queueType, "VisibilityTimeout"))
		require.Contains(b, b.liveValue(queueType, "Tags"), v1alpha1.TagName)
		require.False(b, s.is(v1alpha1.ConditionDrifted))

		reads := b.calls(readAction)
		s.edit(adoptsOldQueue(`properties: {queueName: old, visibilityTimeout: 6}`))
		s.untilReady()
		require.Equal(b, "6", b.liveValue(queueType, "VisibilityTimeout"))
		require.Equal(b, reads, b.calls(readAction), "a finished adoption is not checked again")
	})
}

func TestManyMatchingResourcesAreAdoptedWithNoApprovalAndNoDrift(t *testing.T) {
	type kind struct{ kind, awsType, live, identifier, properties string }
	kinds := []kind{
		{"SQSQueue", queueType, `{"QueueName": "NAME", "DelaySeconds": 9}`, "queueUrl", "queueName: NAME, delaySeconds: 9"},
		{"SNSTopic", "AWS::SNS::Topic", `{"TopicName": "NAME", "DisplayName": "News"}`, "topicArn", "topicName: NAME, displayName: News"},
		{"S3Bucket", bucketType, `{"BucketName": "NAME", "Tags": [{"Key": "a", "Value": "b"}]}`, "bucketName", "tags: [{key: a, value: b}]"},
		{"ECRRepository", repositoryType, `{"RepositoryName": "NAME"}`, "repositoryName", "repositoryName: NAME"},
		{"LogsLogGroup", "AWS::Logs::LogGroup", `{"LogGroupName": "NAME", "RetentionInDays": 7}`, "logGroupName", "retentionInDays: 7"},
		{"SSMParameter", "AWS::SSM::Parameter", `{"Name": "/shop/NAME", "Type": "String", "Value": "a"}`, "name", "type: String, value: a"},
		{"KMSKey", "AWS::KMS::Key", `{"Description": "NAME", "EnableKeyRotation": true}`, "keyId", "description: NAME, enableKeyRotation: true"},
	}
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.SecretPrefixes = []string{"/shop/"}
		for i := range 49 {
			k, name := kinds[i%len(kinds)], fmt.Sprint("old-", i)
			made := b.existing(k.awsType, strings.ReplaceAll(k.live, "NAME", name))
			s := b.apply(k.kind, name, fmt.Sprintf("{adopt: {identifier: {%s: %q}}, properties: {%s}}",
				k.identifier, made.ID, strings.ReplaceAll(k.properties, "NAME", name)))
			s.untilReady().runFor(time.Minute)
			require.True(b, meta.IsStatusConditionFalse(s.status().Conditions, v1alpha1.ConditionDrifted), s.status().Conditions)
		}
	})
}

func TestAnImportThatWouldResetWaitsWhateverTheApproval(t *testing.T) {
	each(t, map[string]string{"by default": "", "Never": "approval: Never, "}, func(b *bench, approval string) {
		b.slowQueue()
		s := b.queue(adoptsOldQueue(approval + `properties: {queueName: old, visibilityTimeout: 60}`))
		require.Equal(b, []v1alpha1.PropertyChange{{Name: "delaySeconds", Before: "9"}, {Name: "visibilityTimeout", Before: "5", After: "60"}},
			s.plannedLines(v1alpha1.PlanImport))
		require.Contains(b, s.ready().Message, "resets delaySeconds, visibilityTimeout")
		s.requireSteady(20 * time.Minute)
		require.Zero(b, b.sim.Writes())

		id := s.status().Plan.ID
		s.approve()
		s.untilReady()
		require.Equal(b, "60", b.liveValue(queueType, "VisibilityTimeout"))
		require.Equal(b, "<nil>", b.liveValue(queueType, "DelaySeconds"))
		require.True(b, slices.ContainsFunc(s.status().History, func(past v1alpha1.PastOperation) bool {
			return past.Type == v1alpha1.OperationImport && past.Plan == id && past.Purpose == v1alpha1.PlanImport
		}), s.status().History)
	})
}

func TestAnApprovedImportSurvivesARestartAfterEveryPass(t *testing.T) {
	onBench(t, func(b *bench) {
		b.oldDatabase()
		s := b.apply("RDSDBInstance", "db", adoptsDatabase("masterUsername: root"))
		s.plannedLines(v1alpha1.PlanImport)
		s.approve()
		require.True(b, s.follow(30*time.Minute, func() bool {
			s.restart()
			return s.is(v1alpha1.ConditionReady)
		}), s.ready().Message)
		require.Equal(b, "db.t4g.micro", b.liveValue(databaseType, "DBInstanceClass"))
	})
}

func TestAnImportsApprovalLapses(t *testing.T) {
	const spec = `properties: {queueName: old, visibilityTimeout: 60, delaySeconds: 9}`
	changeLive := func(s *subject) {
		require.NoError(s, s.sim.EditResource(queueType, oldQueueURL, map[string]any{"VisibilityTimeout": 7}))
	}
	each(t, map[string]func(*subject){
		"when the resource changes": changeLive,
		"when the spec changes":     func(s *subject) { s.edit(adoptsOldQueue(`properties: {queueName: old, visibilityTimeout: 60}`)) },
		"when the resource changes once the import has been previewed": func(s *subject) {
			require.True(s, s.follow(time.Minute, func() bool { return s.status().Stack.ChangeSet != "" }))
			changeLive(s)
		},
	}, func(b *bench, change func(*subject)) {
		b.slowQueue()
		s := b.queue(adoptsOldQueue(spec))
		s.plannedLines(v1alpha1.PlanImport)
		first := s.status().Plan.ID
		s.approve()
		change(s)
		s.runFor(10 * time.Minute)
		s.plannedLines(v1alpha1.PlanImport)
		require.NotEqual(b, first, s.status().Plan.ID)
		require.Zero(b, b.calls("ExecuteChangeSet"))

		s.approve()
		s.untilReady()
		require.Equal(b, "60", b.liveValue(queueType, "VisibilityTimeout"))
	})
}

func TestAResourceThatIsMadeToMatchNeedsNoApprovalAnyMore(t *testing.T) {
	onBench(t, func(b *bench) {
		b.slowQueue()
		s := b.queue(adoptsOldQueue(`properties: {queueName: old, visibilityTimeout: 60, delaySeconds: 9}`))
		s.plannedLines(v1alpha1.PlanImport)
		require.NoError(b, b.sim.EditResource(queueType, oldQueueURL, map[string]any{"VisibilityTimeout": 60}))
		require.Nil(b, s.untilReady().status().Plan)
	})
}

func TestARepositoryKeepsItsPoliciesUntilTheirLossIsApproved(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(repositoryType, `{"RepositoryName": "app", "LifecyclePolicy": {"LifecyclePolicyText": "{\"rules\":[]}"},
			"Tags": [{"Key": "team", "Value": "shop"}]}`)
		s := b.apply("ECRRepository", "app", `adopt: {identifier: {repositoryName: app}}`)
		s.plannedLines(v1alpha1.PlanImport)
		require.Contains(b, s.ready().Message, "resets lifecyclePolicy, tags")
		require.Contains(b, b.liveValue(repositoryType, "LifecyclePolicy"), "rules")
	})
}

func TestAResourceThatCannotBeReadWaits(t *testing.T) {
	type refusal struct{ code, cause string }
	each(t, map[string]refusal{
		"with no right":          {"AccessDeniedException", "cairn bootstrap"},
		"of an unsupported type": {"UnsupportedActionException", "does not read this type"},
	}, func(b *bench, r refusal) {
		b.slowQueue()
		mend := b.refuse(readAction, "ThrottlingException")
		s := b.queue(adoptsOldQueue(`properties: {queueName: old}`)).until(v1alpha1.ReasonWaitingForAWS)
		mend()
		b.refuse(readAction, r.code)
		require.Equal(b, []v1alpha1.PropertyChange{{Name: "queueName (unchecked: not read)", After: `"old"`}},
			s.plannedLines(v1alpha1.PlanImport))
		require.Contains(b, s.ready().Message, r.cause)
		require.Zero(b, b.sim.Writes())
		s.approve()
		require.Nil(b, s.untilReady().status().Stack.Adoption)
	})
}

func TestWritingDownATrueValueReplacesNothing(t *testing.T) {
	onBench(t, func(b *bench) {
		b.oldDatabase()
		s := b.apply("RDSDBInstance", "db", adoptsDatabase("masterUsername: root"))
		require.Equal(b, []v1alpha1.PropertyChange{
			{Name: "dbInstanceClass", Before: `"db.r6g.large"`, After: `"db.t4g.micro"`},
			{Name: "storageEncrypted (left out, and kept)", Before: "true", After: "true"},
		}, s.plannedLines(v1alpha1.PlanImport))
		s.approve()
		zone := s.untilReady().status().Stack.Adoption.Kept["AvailabilityZone"]
		require.NotEmpty(b, zone)

		for _, written := range []string{"storageEncrypted: true", "availabilityZone: " + zone, "backupTarget: region", "multiAZ: true"} {
			s.edit(adoptsDatabase("masterUsername: root, " + written))
			s.restore()
			s.untilReady()
			require.Equal(b, "true", b.liveValue(databaseType, "StorageEncrypted"), written)
		}

		s.edit(adoptsDatabase("masterUsername: root, storageEncrypted: false"))
		s.until(v1alpha1.ReasonInvalidSpec)
		require.Contains(b, s.ready().Message, "the change of storageEncrypted replaces Main")
	})
}

func TestWritingDownADefaultReplacesNothing(t *testing.T) {
	const adopts = `adopt: {identifier: {repositoryName: app}}`
	const encrypted = adopts + `, properties: {encryptionConfiguration: {encryptionType: AES256}}`
	each(t, map[string][]string{"later": {adopts, encrypted}, "at first": {encrypted, adopts}}, func(b *bench, specs []string) {
		b.existing(repositoryType, `{"RepositoryName": "app"}`)
		s := b.apply("ECRRepository", "app", "{"+specs[0]+"}").untilReady()
		s.edit("{" + specs[1] + "}")
		require.Equal(b, "app", s.untilReady().status().Outputs["id"])
		require.Len(b, b.sim.Resources(repositoryType), 1)
	})
}

func TestAContradictionThatWouldReplaceSaysWhatToWrite(t *testing.T) {
	onBench(t, func(b *bench) {
		b.oldDatabase()
		s := b.apply("RDSDBInstance", "db", adoptsDatabase("masterUsername: admin"))
		require.Contains(b, s.plannedLines(v1alpha1.PlanImport),
			v1alpha1.PropertyChange{Name: "masterUsername", Before: `"root"`, After: `"admin"`, Replaces: v1alpha1.ReplacesAlways})
		require.Contains(b, s.ready().Message, `write masterUsername: "root"`)

		s.approve()
		s.until(v1alpha1.ReasonInvalidSpec)
		require.Equal(b, "db.r6g.large", b.liveValue(databaseType, "DBInstanceClass"), "the import's approval is none of a replacement")

		s.edit(adoptsDatabase("masterUsername: root"))
		s.untilReady()
		require.Equal(b, "db.t4g.micro", b.liveValue(databaseType, "DBInstanceClass"))
	})
}

func TestAPlanLeavesOutThePlaceholdersRemoval(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(repositoryType, `{"RepositoryName": "app"}`)
		s := b.apply("ECRRepository", "app", `{protect: true, adopt: {identifier: {repositoryName: app}},
			properties: {repositoryName: app, imageTagMutability: IMMUTABLE}, approval: Always}`)
		s.plannedLines(v1alpha1.PlanImport)
		s.approve()
		s.untilPlan(v1alpha1.PlanUpdate, "replaces nothing")
		require.Len(b, s.status().Plan.Changes, 1)
		s.approve()
		require.NotContains(b, s.untilReady().stack().Template, stored.PlaceholderResource)
	})
}

func TestAReplacementIsMadeFromTheSpecAlone(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(queueType, `{"QueueName": "old"}`)
		s := b.queue(adoptsOldQueue("properties: {}")).untilReady()
		s.edit("properties: {fifoQueue: true}")
		require.Contains(b, s.plannedLines(v1alpha1.PlanUpdate),
			v1alpha1.PropertyChange{Name: "queueName", Before: `"old"`, Replaces: v1alpha1.ReplacesAlways})
		s.approve()
		require.Nil(b, s.untilReady().status().Stack.Adoption)
	})
}

func TestALiveSecretReachesNeitherStatusNorATemplate(t *testing.T) {
	onBench(t, func(b *bench) {
		const parameterType, secret = "AWS::SSM::Parameter", "hunter2-of-old"
		b.existing(parameterType, `{"Name": "/shop/pin", "Type": "String", "Value": "`+secret+`"}`)
		b.accountSpec().Allow.SecretPrefixes = []string{"/shop/"}
		s := b.apply("SSMParameter", "pin", `{adopt: {identifier: {name: /shop/pin}}, properties: {name: /shop/pin, type: String, value: new}}`)
		require.Equal(b, "value", s.plannedLines(v1alpha1.PlanImport)[0].Name)
		s.approve()
		require.True(b, s.follow(time.Minute, func() bool {
			return s.status().Stack.ID != "" && stored.ReadRecord(s.stack().Parameters).Imported()
		}))
		require.NotContains(b, s.stack().Template, secret)

		s.untilReady()
		require.Equal(b, "new", b.liveValue(parameterType, "Value"))
		written, err := json.Marshal(b.statuses)
		require.NoError(b, err)
		require.NotContains(b, string(written), secret)
	})
}

func TestAnotherNamespacesValuesAreNotShown(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(queueType, `{"QueueName": "old", "DelaySeconds": 9, "Tags": [{"Key": "cairn.dev/namespace", "Value": "bank"}]}`)
		require.Equal(b, []v1alpha1.PropertyChange{{Name: "delaySeconds", Before: "(secret)"}},
			b.queue(adoptsQueue).plannedLines(v1alpha1.PlanImport))
	})
}

func TestAPolicyThatAllowFromWouldOverwriteIsUnchecked(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(queueType, `{"QueueName": "old"}`)
		b.queue(adoptsOldQueue(`allowFrom: [{service: events.amazonaws.com}]`)).plannedLines(v1alpha1.PlanImport)
		require.Zero(b, b.sim.Writes())
	})
}

func TestAReimportShowsWhatItWouldResetBeforeTheStackIsDeleted(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{deletionPolicy: Delete, properties: {visibilityTimeout: 60}}").untilReady().wreck()
		id := s.status().Outputs["id"]
		require.Empty(b, s.plannedLines(v1alpha1.PlanReimport))
		s.approve()
		require.NoError(b, b.sim.EditResource(queueType, id, map[string]any{"VisibilityTimeout": 5}))
		s.runFor(10 * time.Minute)
		require.Equal(b, []v1alpha1.PropertyChange{{Name: "visibilityTimeout", Before: "5", After: "60"}}, s.plannedLines(v1alpha1.PlanReimport))
		require.Zero(b, b.calls("DeleteStack"))

		s.approve()
		require.Equal(b, id, s.untilReady().status().Outputs["id"])
		require.Equal(b, "60", b.liveValue(queueType, "VisibilityTimeout"))
	})
}

func TestLeaveToImportIsNoLeaveToMakeAnEmptyResource(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Adopt = true
		const properties = "properties: {bucketName: files}"
		s := b.apply("S3Bucket", "files", properties).untilReady()
		require.NoError(b, b.sim.DeleteStack(s.status().Stack.ID))
		versioned := map[string]any{"VersioningConfiguration": map[string]any{"Status": "Enabled"}}
		require.NoError(b, b.sim.EditResource("AWS::S3::Bucket", "files", versioned))
		s.edit("{adopt: {identifier: {bucketName: files}}, " + properties + "}")
		s.plannedLines(v1alpha1.PlanImport)
		s.approve()
		s.edit(properties)
		s.until(v1alpha1.ReasonStackMissing)
		require.Equal(b, 1, b.calls("CreateStack"))
	})
}

func TestAnAdoptionThatAnEarlierReleaseImportedEndsAsItWouldHave(t *testing.T) {
	onBench(t, func(b *bench) {
		b.slowQueue()
		mend := b.refuse(readAction, "AccessDeniedException")
		s := b.queue(adoptsQueue)
		s.untilPlan(v1alpha1.PlanImport, "could not be read").approve()
		// An import that was not read records no live values, like those of earlier releases.
		require.True(b, s.follow(time.Minute, func() bool { return s.status().Stack.Status == "IMPORT_COMPLETE" }))
		mend()
		b.sim.ResetCalls()
		s.restore()
		require.NotContains(b, s.untilReady().stack().Parameters[stored.ParameterRecord], "adopted")
		require.Zero(b, b.calls(readAction))
	})
}

func TestASecretOfTheSpecIsComparedAndNeverShown(t *testing.T) {
	each(t, map[string]bool{"the same": false, "another": true}, func(b *bench, differs bool) {
		const topicType, secret = "AWS::SNS::Topic", "hunter2-of-new"
		has := map[bool]string{false: secret, true: "hunter2-of-old"}[differs]
		topic := b.existing(topicType, `{"TopicName": "old", "DisplayName": "`+has+`"}`)
		b.Datas["Secret/shop/names"] = map[string]string{"shown": secret}
		s := b.apply("SNSTopic", "news", `{adopt: {identifier: {topicArn: "`+topic.ID+`"}}, properties: {displayName: $(Secret/names/shown)}}`)
		if differs {
			require.Equal(b, []v1alpha1.PropertyChange{{Name: "displayName", Before: "(secret)", After: "(secret)"}},
				s.plannedLines(v1alpha1.PlanImport))
			s.approve()
		}
		s.untilReady()
		require.Equal(b, secret, b.liveValue(topicType, "DisplayName"))
		written, err := json.Marshal(b.statuses)
		require.NoError(b, err)
		require.NotContains(b, string(written), "hunter2")
	})
}

func TestARoleIsComparedWithWhatTheAccountAdds(t *testing.T) {
	onBench(t, func(b *bench) {
		const trust = `{"Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}`
		b.existing("AWS::IAM::Role", `{"RoleName": "worker", "AssumeRolePolicyDocument": `+trust+`}`)
		b.accountSpec().PermissionsBoundary, b.accountSpec().Allow.UnboundedIAM = "arn:aws:iam::123456789012:policy/boundary", true
		s := b.apply("IAMRole", "worker", `{adopt: {identifier: {roleName: worker}}, properties: {assumeRolePolicyDocument: `+trust+`}}`)
		s.untilPlan(v1alpha1.PlanImport, "resets path, permissionsBoundary")
		require.Contains(b, s.ready().Message, `rolePath is "/"`)
	})
}

func TestAFunctionsCodeIsSentAfterItsImportIsApproved(t *testing.T) {
	each(t, map[string]bool{"read": true, "unread": false}, func(b *bench, isRead bool) {
		const functionType, role = "AWS::Lambda::Function", "arn:aws:iam::123456789012:role/cairn/resize"
		b.existing(functionType, `{"FunctionName": "resize", "Role": "`+role+`", "Code": {"S3Bucket": "code", "S3Key": "old.zip"}}`)
		if !isRead {
			b.refuse(readAction, "AccessDeniedException")
		}
		const spec = `{suspend: %t, adopt: {identifier: {functionName: resize}}, properties: {role: "` + role + `", code: {%s}}}`
		s := b.apply("LambdaFunction", "resize", fmt.Sprintf(spec, true, "")).until(v1alpha1.ReasonSuspended)
		s.edit(fmt.Sprintf(spec, false, ""))
		require.Contains(b, s.until(v1alpha1.ReasonInvalidSpec).ready().Message, "spec.properties.code: code is empty")

		s.edit(fmt.Sprintf(spec, false, "s3Bucket: code, s3Key: new.zip"))
		s.untilPlan(v1alpha1.PlanImport, map[bool]string{true: "overwrites code", false: "could not be read"}[isRead])
		require.Zero(b, b.sim.Writes())
		s.approve()
		s.untilReady().runFor(time.Minute)
		require.Contains(b, b.liveValue(functionType, "Code"), "new.zip")
		require.Contains(b, s.ready().Message, "AWS runs this spec")
	})
}

func TestAPasswordIsNotSentAndReadySaysSoUntilItChanges(t *testing.T) {
	onBench(t, func(b *bench) {
		b.existing(databaseType, `{"DBInstanceIdentifier": "tf-db", "DBInstanceClass": "db.t4g.micro", "Engine": "postgres",
			"AllocatedStorage": "20", "MasterUsername": "root", "MasterUserPassword": "hunter2-of-old", "VPCSecurityGroups": ["sg-1"]}`)
		b.Datas["Secret/shop/login"] = map[string]string{"password": "hunter2-of-spec"}
		const spec = `{adopt: {identifier: {dbInstanceIdentifier: tf-db}}, properties: {allocatedStorage: "%d", dbInstanceClass: db.t4g.micro,
			engine: postgres, masterUsername: root, masterUserPassword: $(Secret/login/password), vpcSecurityGroups: [sg-1]}}`
		s := b.apply("RDSDBInstance", "db", fmt.Sprintf(spec, 20)).untilReady()
		s.edit(fmt.Sprintf(spec, 30))
		s.restore()
		require.Contains(b, s.untilReady().ready().Message, "AWS may have another masterUserPassword")
		require.NotContains(b, s.ready().Message, "AWS runs this spec")
		require.Equal(b, "hunter2-of-old", b.liveValue(databaseType, "MasterUserPassword"))

		b.Datas["Secret/shop/login"] = map[string]string{"password": "hunter2-of-new"}
		s.runFor(30 * time.Minute)
		require.Contains(b, s.untilReady().ready().Message, "AWS runs this spec")
		require.Equal(b, "hunter2-of-new", b.liveValue(databaseType, "MasterUserPassword"))
	})
}

func TestReadyDoubtsAnUnreadResourceUntilADriftCheckFindsNothing(t *testing.T) {
	each(t, map[string]int{"it matches": 5, "it differs": 60}, func(b *bench, timeout int) {
		b.slowQueue()
		b.refuse(readAction, "AccessDeniedException")
		s := b.queue(adoptsOldQueue(fmt.Sprintf("properties: {queueName: old, visibilityTimeout: %d}", timeout)))
		s.untilPlan(v1alpha1.PlanImport, "could not be read").approve()
		s.untilReady().runFor(time.Minute)
		require.Equal(b, timeout != 5, strings.Contains(s.ready().Message, "imported without a read"), s.ready().Message)
		require.Equal(b, timeout == 5, strings.Contains(s.ready().Message, "AWS runs this spec"), s.ready().Message)
	})
}

func TestACertificateMatchesThoughAWSHidesHowItWasValidated(t *testing.T) {
	const certificateType = "AWS::CertificateManager::Certificate"
	each(t, map[string]string{
		"left out":      "",
		"the method":    "validationMethod: DNS",
		"with its zone": "validationMethod: DNS, domainValidationOptions: [{domainName: a.example.test, hostedZoneId: Z1}]",
	}, func(b *bench, hidden string) {
		made := b.existing(certificateType, `{"DomainName": "a.example.test", "ValidationMethod": "DNS",
			"DomainValidationOptions": [{"DomainName": "a.example.test", "HostedZoneId": "Z1"}]}`)
		read, err := b.session.ReadResource(b.Context(), certificateType, made.ID)
		require.NoError(b, err)
		require.NotRegexp(b, "ValidationMethod|HostedZoneId", fmt.Sprint(read.Properties))

		s := b.apply("CertificateManagerCertificate", "site",
			fmt.Sprintf("{adopt: {identifier: {certificateArn: %q}}, properties: {domainName: a.example.test, %s}}", made.ID, hidden))
		s.untilReady().runFor(time.Minute)
		require.Equal(b, made.ID, s.status().Outputs["id"])
		require.Equal(b, "DNS", b.liveValue(certificateType, "ValidationMethod"))
		require.False(b, s.is(v1alpha1.ConditionDrifted))
	})
}

func TestAnImportTellsOfTheObserversThatItCutsOff(t *testing.T) {
	for sharedWith, told := range map[string]int{"": 1, "bank": 0} {
		observing(t, func(b *bench) {
			b.slowQueue()
			observes := `{observe: {identifier: {queueUrl: "` + oldQueueURL + `"}}}`
			b.applyInBank("SQSQueue", "theirs", observes).untilReady()
			b.apply("SQSQueue", "ours", observes).untilReady()
			s := b.queue(adoptsOldQueue("sharedWith: [" + sharedWith + "], properties: {visibilityTimeout: 5, delaySeconds: 9}")).untilReady()
			require.Len(b, s.told(eventObservedElsewhere), told)
			require.NotContains(b, fmt.Sprint(s.told(eventObservedElsewhere)), "bank")
		})
	}
}
