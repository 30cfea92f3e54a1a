package access_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

// grantedOnWidget deploys a policy with one grant on an instance. values are its outputs, after cairnAccess.
func grantedOnWidget(t *testing.T, instance fixture.Subject, level string, values map[string]string) *iamStack {
	t.Helper()
	rendered, err := templates.Render(instance.Input)
	require.NoError(t, err)
	in := iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: [{kind: Widget, name: x, access: "+level+"}]")
	outputs := map[string]string{}
	for key, value := range values {
		require.Contains(t, rendered.Offered(), "cairnAccess"+key)
		outputs["Widget/x/cairnAccess"+key] = value
	}
	return iamDeploy(t, in.WithOffers(map[int]map[string]string{0: rendered.Offered()}), outputs)
}

func TestAResourceOfAnInstanceGivesWhatItsOwnKindWould(t *testing.T) {
	const cluster = "arn:aws:kafka" + iamHere + "cluster/x/1"
	for _, kind := range services.Kinds(func(t *services.Type) bool { return t.Access.Grant != nil }) {
		awsType, _ := catalog.ByKind(kind)
		arn := map[bool]string{true: cluster, false: "arn:aws:any" + iamHere + "x"}[strings.HasPrefix(kind, "MSK")]
		if kind == "MSKTopic" {
			arn = "arn:aws:kafka" + iamHere + "topic/x/1/orders"
		}
		template := "Resources: {It: {Type: '" + awsType.Type + "'}}"
		instance := fixture.InstanceOf(t, template, "access: {read: [{resource: It}], write: [{resource: It}]}", "")
		assert.NotContains(t, fixture.AsJSON(t, instance.At("Outputs", "CairnAccessArnIt")), "Main", kind)
		for _, level := range []string{"read", "write", "readWrite"} {
			alone := iamGranted(t, fmt.Sprintf("{kind: %s, name: x, access: %s}", kind, level), map[string]string{kind + "/x/arn": arn})
			inside := grantedOnWidget(t, instance, level, map[string]string{"ArnIt": arn}).statements(iamPolicy)
			assert.Equal(t, iamCalls(alone), iamCalls(inside), "%s of %s", level, kind)
		}
	}
}

const widgetTemplate = `
Parameters:
  Audited: {Type: String, Default: "false", AllowedValues: ["true", "false"]}
Conditions:
  IsAudited: !Equals [!Ref Audited, "true"]
Resources:
  Key: {Type: AWS::KMS::Key}
  Main: {Type: AWS::SQS::Queue, Properties: {KmsMasterKeyId: !Ref Key}}
  Audit: {Type: AWS::SNS::Topic, Condition: IsAudited}
  Files:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption: !If
        - IsAudited
        - ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !GetAtt Key.Arn}}]
        - !Ref AWS::NoValue
  Database:
    Type: AWS::RDS::DBInstance
    Properties: {ManageMasterUserPassword: true, EnableIAMDatabaseAuthentication: !Ref Audited, MasterUserSecret: {KmsKeyId: !Ref Key}}
  Replica: {Type: AWS::RDS::DBInstance}
  Proxy: {Type: AWS::RDS::DBProxy}
  Alarm: {Type: AWS::CloudWatch::Alarm}
`

func TestAnInstanceGivesKeysSecretsAndLogins(t *testing.T) {
	instance := fixture.InstanceOf(t, widgetTemplate, `access:
  read: [{resource: Database, dbUser: reader}]
  write: [{resource: Main}, {resource: Files, access: read}, {resource: Database}]`, "")
	for name, want := range map[string]string{
		"KeyMain":       `{"Fn::Join": ["", ["key=", {Ref: Key}]]}`,
		"KeyFiles":      `{"Fn::Join": ["", ["key=", {"Fn::If": [IsAudited, {"Fn::GetAtt": [Key, Arn]}, ""]}]]}`,
		"ArnDatabase":   `{"Fn::GetAtt": [Database, MasterUserSecret.SecretArn]}`,
		"KeyDatabase":   `{"Fn::Join": ["", ["key=", {Ref: Key}]]}`,
		"LoginDatabase": `{"Fn::GetAtt": [Database, DbiResourceId]}`,
		"ToFiles":       `"kind=S3Bucket&write=read"`,
		"ToDatabase":    `"kind=RDSDBInstance&read=read&readAs=reader&write=write"`,
	} {
		assert.JSONEq(t, iamJSON(t, want), fixture.AsJSON(t, instance.At("Outputs", "CairnAccess"+name, "Value")), name)
	}

	queue := "arn:aws:sqs" + iamHere + "x"
	inside := grantedOnWidget(t, instance, "readWrite", map[string]string{
		"ArnMain": queue, "KeyMain": "key=1234", "ArnFiles": "arn:aws:s3:::x", "KeyFiles": "key=",
		"ArnDatabase": iamSecret, "KeyDatabase": "key=" + iamKey, "LoginDatabase": "db-1",
	})
	alone := iamGranted(t, `{kind: SQSQueue, name: x, access: write}, {kind: S3Bucket, name: x, access: read},
		{kind: RDSDBInstance, name: x, access: read}, {kind: RDSDBInstance, name: x, access: read, dbUser: reader}`, map[string]string{
		"SQSQueue/x/arn": queue, "SQSQueue/x/encryptionKey": "1234", "S3Bucket/x/arn": "arn:aws:s3:::x", "RDSDBInstance/x/dbiResourceId": "db-1",
		"RDSDBInstance/x/masterUserSecretArn": iamSecret, "RDSDBInstance/x/masterUserSecretKey": iamKey,
	})
	assert.ElementsMatch(t, alone, inside.statements(iamPolicy))
	assert.Equal(t, []string{"rds-db:connect arn:aws:rds-db" + iamHere + "dbuser:db-1/reader"},
		iamCalls(grantedOnWidget(t, instance, "read", map[string]string{"LoginDatabase": "db-1"}).statements(iamPolicy)))
}

func TestAGrantThatReachesNothingGivesNothingAndSaysSo(t *testing.T) {
	const access = "access: {read: [{resource: Audit}]}"
	off := fixture.InstanceOf(t, widgetTemplate, access, "")
	assert.Equal(t, "IsAudited", off.At("Outputs", "CairnAccessToAudit", "Condition"))
	policy := grantedOnWidget(t, off, "read", nil)
	assert.Equal(t, []string{"sts:GetCallerIdentity *"}, iamCalls(policy.statements(iamPolicy)))
	iamWarned(t, policy, "spec.grants[0]", "read reaches nothing in Widget/x")

	topic := "arn:aws:sns" + iamHere + "x"
	on := fixture.InstanceOf(t, widgetTemplate, access, "properties: {audited: true}")
	policy = grantedOnWidget(t, on, "readWrite", map[string]string{"ArnAudit": topic})
	assert.True(t, iamAllows(policy.statements(iamPolicy), "sns:Subscribe", topic))
	assert.False(t, iamAllows(policy.statements(iamPolicy), "sns:Publish", topic))
	iamWarned(t, policy, "spec.grants[0]", "write reaches nothing")
}

func TestOutputsForGrantsStayOutOfTheConfigMap(t *testing.T) {
	rendered, err := templates.Render(fixture.InstanceOf(t, widgetTemplate, "access: {read: [{resource: Main}]}", "").Input)
	require.NoError(t, err)
	outputs := rendered.Offered()
	require.NotEmpty(t, outputs)
	outputs["id"] = "stack"
	data, err := rendered.Publication.ConfigMapData(templates.Contents{Outputs: outputs})
	require.NoError(t, err)
	assert.Equal(t, []string{"ID"}, slices.Collect(maps.Keys(data)))
}

func TestBadAccessIsRefusedOnTheBlueprint(t *testing.T) {
	for entries, want := range map[string][2]string{
		"{resource: Fils}":                       {"[0].resource", "did you mean Files?"},
		"{resource: Alarm}":                      {"[0].resource", "no grants for AWS::CloudWatch::Alarm"},
		"{resource: Main}, {resource: Main}":     {"[1].resource", "access: readWrite"},
		"{resource: Main, access: all}":          {"[0].access", "must be read, write or readWrite"},
		"{resource: Main, dbUser: app}":          {"[0].dbUser", "is only for"},
		"{resource: Replica}":                    {"[0].resource", "ManageMasterUserPassword: true"},
		"{resource: Replica, dbUser: app}":       {"[0].dbUser", "IAM authentication off"},
		"{resource: Proxy}":                      {"[0].dbUser", "is required"},
		"{resource: Database, dbUser: '*'}":      {"[0].dbUser", "one database user"},
		"{resource: Database, dbUser: $(a/b/c)}": {"[0].dbUser", "one database user"},
	} {
		_, err := fixture.TryBlueprint(t, widgetTemplate, "access: {write: ["+entries+"]}")
		fixture.ProblemAt(t, err, "spec.access.write"+want[0], want[1])
	}

	refused := func(template, field, words string) {
		_, err := fixture.TryBlueprint(t, template, "access: {read: [{resource: Main}]}")
		fixture.ProblemAt(t, err, field, words)
	}
	refused(widgetTemplate+"Outputs: {CairnAccessToAll: {Value: x}}", "spec.access", "rename the template's CairnAccessToAll")
	many, key := widgetTemplate+"Outputs:\n", "alias/last"
	for i := range 199 {
		many += fmt.Sprintf("  Output%d: {Value: x}\n", i)
	}
	refused(many, "spec.access", "needs 3 outputs beside the template's 199")
	for i := range 5 {
		key = fmt.Sprintf("!If [C%d, alias/a%[1]d, %s]", i, key)
	}
	refused("Resources: {Main: {Type: AWS::SQS::Queue, Properties: {KmsMasterKeyId: "+key+"}}}",
		"spec.access.read[0].resource", "more than 4 conditions")
}

func TestAGrantOnAnInstanceTakesOnlyANameAndALevel(t *testing.T) {
	for fields, words := range map[string]string{
		"arn: 'arn:aws:s3:::x'":          "give name in place of arn",
		"name: x, dbUser: admin":         "whose spec.access names the user",
		"name: x, kafka: {topics: [a]}":  "is not for a Blueprint's instance",
		"name: x, namespace: Not_A_Name": "must be the name of a namespace",
	} {
		in := iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: [{kind: Widget, access: read, "+fields+"}]")
		iamRefused(t, in, nil, "InvalidSpec", words)
	}
}
