package convert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDifferentTemplatesShareNoName(t *testing.T) {
	const parameters = "Parameters: {Title: {Type: String}}\n"
	for _, value := range []string{`!Sub "${Title}-TEAM"`, `!Sub "${Title}-${AWS::StackName}-TEAM"`} {
		names := map[string]bool{}
		for _, team := range []string{"shop", "billing"} {
			text := parameters + topicNamed(strings.Replace(value, "TEAM", team, 1))
			stdout, stderr := mustRun(t, text)
			_, settings, _ := strings.Cut(stderr, "ConfigMap named ")
			found := []string{strings.Fields(settings)[0]}
			for _, d := range documents(t, stdout) {
				if found = append(found, d.Kind+"/"+d.Name); strings.HasPrefix(d.APIVersion, "blueprints.") {
					found = append(found, d.Kind)
				}
			}
			for _, name := range found {
				assert.False(t, names[name], name)
				names[name] = true
			}
			again, _ := mustRun(t, "# Saved again.\r\n"+strings.ReplaceAll(text, "\n", "\r\n"))
			assert.Equal(t, documents(t, stdout)[0].Name, documents(t, again)[0].Name)
		}
	}
}

func TestLongLogicalIDsGiveShortDistinctNames(t *testing.T) {
	id := strings.Repeat("Long", 60)
	stdout, _ := mustRun(t, "Resources: {"+id+"A: {Type: AWS::SNS::Topic}, "+id+"B: {Type: AWS::SNS::Topic}}")
	found := documents(t, stdout)
	require.Len(t, found, 2)
	assert.Equal(t, "SNSTopic", found[0].Kind)
	assert.LessOrEqual(t, len(found[0].Name), 150)
}

func TestTheCDKsHashIsOneWordOfAName(t *testing.T) {
	digest := strings.Repeat("0a", 16)
	for logicalID, want := range map[string]string{
		"Bucket83908E77":              "bucket-83908e77",
		"VpcDDB49FBEC5F":              "vpc-ddb-49fbec5f",
		"Subnet2Route060D2087":        "subnet2-route-060d2087",
		"Source9D244BAE1189AC7F":      "source-9d244bae1189ac7f",
		"AllowApi1A2B3C4DFnEF658568":  "allow-api-1a2b3c4d-fn-ef658568",
		"Deployment5B67F2DF" + digest: "deployment-5b67f2df" + digest,
		"EC2DBSubnetGroup":            "ec2-db-subnet-group",
	} {
		stdout, _ := mustRun(t, "Resources: {"+logicalID+": {Type: AWS::SNS::Topic}}", "--name", "t")
		assert.Equal(t, "t-"+want, documents(t, stdout)[0].Name)
	}
}

func TestAnAttributeIsNotTakenForTheDefaultOutputOfItsName(t *testing.T) {
	const set = "\n  S: {Type: AWS::WAFv2::IPSet, Properties: {Scope: REGIONAL, IPAddressVersion: IPV4, Addresses: []}}"
	stdout, _ := mustRun(t, topicNamed(`!Sub "${S} ${S.Id}"`)+set, "--name", "t", "--strict")
	assert.Contains(t, stdout, "displayName: $(WAFv2IPSet/t-s/id) $(WAFv2IPSet/t-s/idAttribute)\n")
	assert.Contains(t, stdout, "extra:\n    - idAttribute\n")
}

func role(properties string) string {
	return "Resources:\n  R:\n    Type: AWS::IAM::Role\n    Properties: {AssumeRolePolicyDocument: {Statement: []}, " + properties + "}\n"
}

func TestWhatADefaultAccountWouldRefuseHasANote(t *testing.T) {
	stdout, stderr := mustRun(t, role(`Path: /, PermissionsBoundary: ""`), "--strict")
	assert.NotContains(t, stdout, "permissionsBoundary")
	assert.NotContains(t, stdout, "path")
	assert.Contains(t, stderr, "IAMRole: these get the Account's rolePath")
	assert.NotContains(t, stderr, "will refuse")

	_, stderr, err := run(role("Path: /service-role/"), "-f", "-", "--strict")
	require.Error(t, err)
	assert.Regexp(t, "default settings will refuse IAMRole/.*must begin with the Account's rolePath.*whose rolePath covers it", stderr)

	const choices = "Parameters: {Size: {Type: Number, MinValue: 5}, Keep: {Type: String, AllowedValues: [a]}}\n"
	computed := "Parameters: {B: {Type: String, Default: 'arn:aws:iam::123456789012:policy/own'}}\n" +
		role("PermissionsBoundary: !Ref B, RoleName: !Ref AWS::StackName")
	large := "Description: " + strings.Repeat("a", 52_000) + "\n" + topicNamed("!Ref AWS::StackName")
	for template, words := range map[string]string{
		role("PermissionsBoundary: arn:aws:iam::123456789012:policy/own"): "must be the Account's boundary, written out; leave it out",
		computed: "must come to the Account's boundary, or to none",
		large:    "cairn bootstrap --template-bucket",
		"Resources: {G: {Type: AWS::IAM::Group}}":     "allow.unboundedIAM",
		choices + "Resources: {C: {Type: Custom::C}}": "allow.stacks",
	} {
		_, stderr := mustRun(t, template, "--strict")
		assert.Regexp(t, "note: .*an Account with default settings will refuse .*"+words, stderr)
	}
}

func TestWhatOnlyTheCDKNeedsIsLeftOut(t *testing.T) {
	const template = `
Parameters:
  BootstrapVersion: {Type: "AWS::SSM::Parameter::Value<String>", Default: /cdk-bootstrap/mine/version}
Rules:
  CheckBootstrapVersion: {Assertions: [{Assert: !Not [!Contains [["1"], !Ref BootstrapVersion]]}]}
Conditions:
  CDKMetadataAvailable: !Equals [!Ref AWS::Region, eu-west-1]
Resources:
  CDKMetadata: {Type: AWS::CDK::Metadata, Condition: CDKMetadataAvailable, Properties: {Analytics: v2}}
  Topic:
    Type: AWS::SNS::Topic
    Metadata: {"aws:cdk:path": App/Topic/Resource}
    Properties: {DisplayName: !Ref AWS::URLSuffix}
`
	stdout, stderr := mustRun(t, template, "--strict")
	require.Len(t, documents(t, stdout), 1)
	assert.Contains(t, stdout, "displayName: amazonaws.com\n")
	assert.Contains(t, stderr, "only the CDK needs them")
	assert.Contains(t, stderr, "AWS::URLSuffix became amazonaws.com")

	renamed, _ := mustRun(t, strings.Replace(template, "CheckBootstrapVersion", "Recent", 1), "--strict")
	assert.Equal(t, "SNSTopic", documents(t, renamed)[0].Kind)

	for old, own := range map[string]string{
		"AWS::URLSuffix": "BootstrapVersion",
		"Rules:\n":       "Rules:\n  Own: {Assertions: []}\n",
		`[["1"],`:        "[[!Ref AWS::Region],",
	} {
		stdout, _ := mustRun(t, strings.Replace(template, old, own, 1))
		assert.Equal(t, "Blueprint", documents(t, stdout)[0].Kind, own)
		assert.Contains(t, stdout, "CheckBootstrapVersion", "the template is unchanged")
	}
}

func TestAWholeNumberMayBeWrittenOtherwise(t *testing.T) {
	for _, written := range []string{"30.0", `"30.00"`, `"030"`, "+30"} {
		stdout, _ := mustRun(t, "Parameters: {T: {Type: Number, Default: "+written+"}}\n"+
			"Resources: {Q: {Type: AWS::SQS::Queue, Properties: {VisibilityTimeout: !Ref T}}}")
		assert.Contains(t, stdout, "visibilityTimeout: 30\n", written)
	}
}

func TestCommentsAboveAJSONTemplateArePassedOver(t *testing.T) {
	const template = "{\"Resources\": {\"Q\": {\"Type\": \"AWS::SQS::Queue\"}},\n\"Description\": \"\\ud83d\\ude00\"}"
	want, _ := mustRun(t, template)
	for _, heading := range []string{"// a\n// b\n", "/* a\n*/\n", "# a\r\n\r\n"} {
		stdout, stderr := mustRun(t, heading+template)
		assert.Equal(t, want, stdout, heading)
		assert.Contains(t, stderr, "<stdin>:4: not carried over: Description", heading)
	}
}

func TestAnInstanceSaysThatItsBlueprintComesFirst(t *testing.T) {
	stdout, stderr := mustRun(t, topicNamed("!Ref AWS::StackName"), "--name", "shop")
	assert.Contains(t, stdout, `"no matches for kind"`)
	assert.Contains(t, stderr, "kubectl wait blueprint/shop --for=condition=Ready")
}

func TestAReferenceInABlueprintsDefaultHasANote(t *testing.T) {
	_, stderr := mustRun(t, "Parameters: {Team: {Type: String, Default: $(cairn:namespace)}}\n"+
		"Resources: {T: {Type: AWS::SNS::Topic, Properties: {TopicName: !Ref AWS::StackName, DisplayName: !Ref Team}}}", "--name", "shop")
	assert.Contains(t, stderr, "move it to the Blueprint's spec.values")
}
