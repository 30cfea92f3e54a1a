package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestReferences(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue,S3Bucket,SSMParameter", NoPeriodicChecks: true}})
	e.RunParallel(t, "every form gives its value, and follows a change", referenceForms)
	e.RunParallel(t, "a value is never scanned for more references", referenceNotRescanned)
	e.RunParallel(t, "a cycle shows its path, and plannedArn breaks it", referenceCycle)
	e.RunParallel(t, "a misspelt kind or output suggests the nearest", referenceSuggestions)
	e.RunParallel(t, "another namespace's object must be shared", referenceSharing)
	e.RunParallel(t, "text that CloudFormation would run is refused with its path", referenceInjection)
	e.RunParallel(t, "limits are refused before any call", referenceLimits)
	e.RunParallel(t, "non-ASCII text, base64 and large integers reach AWS unchanged", referenceFidelity)
}

func referenceValue(e *harness.Env, name string) any {
	return e.Live("SSMParameter", name).Properties["Value"]
}

func referenceForms(t *testing.T, e *harness.Env) {
	e.Apply(harness.Parameter("object", "$(S3Bucket/assets/arn)/*") +
		harness.Parameter("published", "$(ConfigMap/assets-s3bucket/BUCKET_NAME)") +
		harness.Parameter("key", "in $(ConfigMap/settings/vpc.id)") +
		harness.Parameter("place", "$(aws:partition) $(aws:region) $(aws:accountId) $(cairn:cluster) $(cairn:namespace)") +
		harness.Parameter("text", "$$(ConfigMap/settings/vpc.id) $(date) ${aws:username} ${AWS::AccountId}") +
		harness.Queue("integer", `properties: {visibilityTimeout: "$(ConfigMap/settings/timeout)"}`) +
		harness.Manifest("S3Bucket", "assets", `properties: {corsConfiguration: {corsRules: [{allowedMethods: [GET], `+
			`allowedOrigins: [first, "$(split:ConfigMap/settings/origins)", last]}]}}`))
	assert.Equal(t, "aws eu-west-1 123456789012 test "+e.Namespace, referenceValue(e, "place"))
	assert.Equal(t, "$(ConfigMap/settings/vpc.id) $(date) ${aws:username} ${AWS::AccountId}", referenceValue(e, "text"))

	e.Apply(harness.Data("ConfigMap", "settings", `timeout: "45", origins: "a,b"`))
	e.WaitReason("SSMParameter", "key", v1alpha1.ReasonWaitingForReference, "ConfigMap/settings to have the key vpc.id")
	e.Patch("ConfigMap", "settings", "data: {vpc.id: vpc-1}")
	bucket := e.Live("S3Bucket", "assets")
	assert.Contains(t, harness.JSON(t, bucket.Properties), `"AllowedOrigins":["first","a","b","last"]`)
	assert.Equal(t, bucket.ARN+"/*", referenceValue(e, "object"))
	assert.Equal(t, bucket.Name, referenceValue(e, "published"))
	assert.Equal(t, "in vpc-1", referenceValue(e, "key"))
	assert.Equal(t, "45", fmt.Sprint(e.Live("SQSQueue", "integer").Properties["VisibilityTimeout"]))

	e.Patch("ConfigMap", "settings", "data: {vpc.id: vpc-2, timeout: soon}")
	e.Eventually("the new value in AWS", func() bool { return referenceValue(e, "key") == "in vpc-2" })
	e.WaitReason("SQSQueue", "integer", v1alpha1.ReasonInvalidSpec, "spec.properties.visibilityTimeout", "ConfigMap/settings/timeout")
	assert.Equal(t, []string{"CreateStack"}, e.Writes("S3Bucket", "assets"), "a key that the bucket does not use changed")

	e.Patch("S3Bucket", "assets", "spec: {approval: Never, properties: {bucketName: "+e.Namespace+"}}")
	e.Eventually("the new bucket's ARN and name in AWS", func() bool {
		return referenceValue(e, "object") == "arn:aws:s3:::"+e.Namespace+"/*" && referenceValue(e, "published") == e.Namespace
	})
}

func referenceNotRescanned(t *testing.T, e *harness.Env) {
	e.Apply(harness.Data("ConfigMap", "settings", `inner: "$(aws:region) ${AWS::Region}"`) +
		harness.Parameter("outer", "<$(ConfigMap/settings/inner)>"))
	assert.Equal(t, "<$(aws:region) ${AWS::Region}>", referenceValue(e, "outer"))
}

func referenceCycle(t *testing.T, e *harness.Env) {
	queue := func(name, reference string) string {
		return harness.Queue(name, fmt.Sprintf("properties: {queueName: cycle-%s, %s}", name, harness.Redrive(reference)))
	}
	e.Apply(queue("a", "$(SQSQueue/b/arn)") + queue("b", "$(SQSQueue/c/arn)") +
		queue("c", "$(SQSQueue/a/arn)") + queue("own", "$(SQSQueue/own/arn)"))
	e.AssertRefused("SQSQueue", "a", v1alpha1.ReasonReferenceCycle,
		"SQSQueue/a -> SQSQueue/b -> SQSQueue/c -> SQSQueue/a", "$(SQSQueue/b/plannedArn)")
	e.AssertRefused("SQSQueue", "b", v1alpha1.ReasonReferenceCycle, "SQSQueue/b -> SQSQueue/c -> SQSQueue/a -> SQSQueue/b")
	e.AssertRefused("SQSQueue", "c", v1alpha1.ReasonReferenceCycle, "SQSQueue/c -> SQSQueue/a -> SQSQueue/b -> SQSQueue/c")
	e.AssertRefused("SQSQueue", "own", v1alpha1.ReasonReferenceCycle, "SQSQueue/own -> SQSQueue/own")

	e.Apply(queue("a", "$(SQSQueue/b/plannedArn)"))
	assert.Contains(t, harness.JSON(t, e.Live("SQSQueue", "a").Properties), `"`+e.Live("SQSQueue", "b").ARN+`"`)
	e.Apply(harness.Queue("unnamed", "") + harness.Parameter("early", "$(SQSQueue/unnamed/plannedArn)"))
	e.AssertRefused("SSMParameter", "early", v1alpha1.ReasonInvalidSpec, "queueName")
}

func referenceSuggestions(t *testing.T, e *harness.Env) {
	cases := []struct{ name, value, want string }{
		{"kind", "$(SQSQeue/orders/arn)", "SQSQueue"},
		{"output", "$(SQSQueue/orders/queueUrll)", "queueUrl?"},
		{"early", "$(SQSQueue/absent/queuName)", "queueName?"},
		{"extra", "$(S3Bucket/assets/dualStackDomainName)", "spec.outputs.extra"},
		{"conditional", "$(S3Bucket/assets/websiteURL)", "only with websiteConfiguration"},
		{"prefix", "$(aws:account)", "accountId"},
	}
	manifests := harness.Queue("orders", "") + harness.Manifest("S3Bucket", "assets", "")
	for _, c := range cases {
		manifests += harness.Parameter(c.name, c.value)
	}
	e.Apply(manifests)
	for _, c := range cases {
		e.AssertRefused("SSMParameter", c.name, v1alpha1.ReasonInvalidSpec, "spec.properties.value", c.want)
	}
	e.Patch("S3Bucket", "assets", "spec: {outputs: {extra: [dualStackDomainName]}}")
	assert.Equal(t, e.WaitReady("S3Bucket", "assets").Status.Outputs["dualStackDomainName"], referenceValue(e, "extra"))
}

func referenceSharing(t *testing.T, e *harness.Env) {
	platform := e.NewNamespace()
	platform.Apply(harness.Queue("events", "sharedWith: [someone-else]"))
	arn := platform.Live("SQSQueue", "events").ARN
	e.Apply(harness.Parameter("shared", "$("+platform.Namespace+"/SQSQueue/events/arn)") +
		harness.Parameter("missing", "$("+platform.Namespace+"/SQSQueue/absent/arn)"))
	e.AssertRefused("SSMParameter", "shared", v1alpha1.ReasonNotAllowed, "sharedWith")
	e.AssertRefused("SSMParameter", "missing", v1alpha1.ReasonNotAllowed)
	assert.Equal(t, harness.Message(e.Get("SSMParameter", "shared")),
		strings.ReplaceAll(harness.Message(e.Get("SSMParameter", "missing")), "absent", "events"),
		"the message tells whether the object exists")

	platform.Patch("SQSQueue", "events", `spec: {sharedWith: ["test-*"]}`)
	assert.Equal(t, arn, referenceValue(e, "shared"))
	platform.Patch("SQSQueue", "events", "spec: {sharedWith: null}")
	e.WaitReason("SSMParameter", "shared", v1alpha1.ReasonNotAllowed)
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SSMParameter", "shared"))
	assert.Equal(t, []string{"CreateStack"}, platform.Writes("SQSQueue", "events"))
}

func referenceInjection(_ *testing.T, e *harness.Env) {
	e.Apply(harness.Data("ConfigMap", "settings", `whole: "{{resolve:ssm:/admin}}", half: "olve:ssm:/admin}}"`) +
		harness.Parameter("written", "{{resolve:ssm:/admin}}") + harness.Parameter("referenced", "$(ConfigMap/settings/whole)") +
		harness.Parameter("joined", "{{res$(ConfigMap/settings/half)") +
		harness.Queue("ref", "properties: {redrivePolicy: {deadLetterTargetArn: {Ref: Other}}}") +
		harness.Queue("function", `overrides: {KmsMasterKeyId: {"Fn::ImportValue": key}}`))
	for _, name := range []string{"written", "referenced", "joined"} {
		e.AssertRefused("SSMParameter", name, v1alpha1.ReasonInvalidSpec, "spec.properties.value", "{{resolve:")
	}
	e.AssertRefused("SQSQueue", "ref", v1alpha1.ReasonInvalidSpec, "spec.properties.redrivePolicy.deadLetterTargetArn", "Ref")
	e.AssertRefused("SQSQueue", "function", v1alpha1.ReasonInvalidSpec, "spec.overrides.KmsMasterKeyId", "Fn::ImportValue")
}

func referenceLimits(t *testing.T, e *harness.Env) {
	data, many := "fits: "+strings.Repeat("x", 4096)+", long: "+strings.Repeat("x", 4097), ""
	for i := range 200 {
		data, many = data+fmt.Sprintf(", k%d: v", i), many+fmt.Sprintf("$(ConfigMap/settings/k%d)", i)
	}
	// Indented, this list alone would pass 51,200 bytes.
	wide := "properties: {redriveAllowPolicy: {sourceQueueArns: [" + strings.Repeat("q,", 11000) + "]}}"
	e.Apply(harness.Data("ConfigMap", "settings", data) + harness.Queue("wide", wide) +
		harness.Parameter("fits", "$(ConfigMap/settings/fits)") +
		harness.Parameter("long", "$(ConfigMap/settings/long)") + harness.Parameter("many", many) +
		harness.Parameter("large", strings.Repeat("x", 51200)))
	e.AssertRefused("SSMParameter", "long", v1alpha1.ReasonInvalidSpec, "4,096 bytes")
	e.AssertRefused("SSMParameter", "many", v1alpha1.ReasonInvalidSpec, "parameters", "limit is 200")
	e.AssertRefused("SSMParameter", "large", v1alpha1.ReasonInvalidSpec, "51,200 bytes")
	assert.Len(t, referenceValue(e, "fits"), 4096)
	e.WaitReady("SQSQueue", "wide")
}

func referenceFidelity(t *testing.T, e *harness.Env) {
	const text, encoded = "naïve 石 🪨 <&>", "eyJGbjo6SW1wb3J0VmFsdWUiOiJ4In0="
	e.Apply(harness.Data("ConfigMap", "settings", `text: "`+text+`"`) +
		harness.Parameter("written", text) + harness.Parameter("encoded", encoded) +
		harness.Parameter("referenced", "$(ConfigMap/settings/text)") +
		harness.Queue("numbers", `properties: {delaySeconds: 0, sqsManagedSseEnabled: false, kmsMasterKeyId: "", `+
			`redriveAllowPolicy: {limit: 9007199254740993}}`))
	assert.Equal(t, text, referenceValue(e, "written"))
	assert.Equal(t, text, referenceValue(e, "referenced"))
	assert.Equal(t, encoded, referenceValue(e, "encoded"))
	sent := harness.JSON(t, e.Live("SQSQueue", "numbers").Properties)
	for _, want := range []string{`"limit":9007199254740993`, `"DelaySeconds":0`, `"SqsManagedSseEnabled":false`, `"KmsMasterKeyId":""`} {
		assert.Contains(t, sent, want)
	}

	// AWS reads such text back as question marks, which must neither look like a change nor hide one.
	for _, name := range []string{"written", "referenced"} {
		e.LookAgain("SSMParameter", name)
		require.Equal(t, []string{"CreateStack"}, e.Writes("SSMParameter", name))
	}
	changed := strings.Replace(text, "石", "岩", 1)
	e.Apply(harness.Data("ConfigMap", "settings", `text: "`+changed+`"`) + harness.Parameter("written", changed))
	assert.Equal(t, changed, referenceValue(e, "written"))
	e.Eventually("the new text in AWS", func() bool { return referenceValue(e, "referenced") == changed })
}
