package access_test

import (
	"testing"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestAnotherNamespacesRoleOrUserIsNotOnesOwn(t *testing.T) {
	for kind, properties := range map[string]string{
		"IAMRolePolicy":      "policyName: p, policyDocument: {}, roleName: $(bank/IAMRole/r/id)",
		"IAMManagedPolicy":   "policyDocument: {}, roles: [$(IAMRole/r/id), $(bank/IAMRole/r/id)]",
		"IAMUserPolicy":      "policyName: p, userName: $(bank/IAMUser/u/id)",
		"IAMInstanceProfile": "roles: [$(bank/IAMRole/r/id)]",
	} {
		t.Run(kind, func(t *testing.T) {
			iamNeedsUnbounded(t, iamInput(t, iamAccount(), kind, "properties: {"+properties+"}"))
		})
	}
	instance, stack := iamRaw(t, iamAccount(), iamResource("Policy", "Roles: [{Ref: P}]"), "String", "$(bank/IAMRole/r/id)")
	iamNeedsUnbounded(t, instance)
	iamNeedsUnbounded(t, stack)
}

func TestASharedObjectCannotBeAltered(t *testing.T) {
	const onlyRead = "sharedWith lets another namespace only read it"
	account := iamAccount()
	account.Allow.UnboundedIAM = true
	for kind, spec := range map[string]string{
		"SQSQueuePolicy":                 "properties: {policyDocument: {}, queues: [$(SQSQueue/q/id), $(bank/SQSQueue/q/id)]}",
		"SNSTopicPolicy":                 "properties: {policyDocument: {}, topics: [$(bank/SNSTopic/t/plannedArn)]}",
		"S3BucketPolicy":                 "properties: {policyDocument: {}, bucket: own}, overrides: {Bucket: $(bank/Site/s/bucket)}",
		"SecretsManagerResourcePolicy":   "properties: {resourcePolicy: {}, secretId: $(bank/SecretsManagerSecret/s/id)}",
		"SecretsManagerRotationSchedule": "properties: {secretId: $(bank/SecretsManagerSecret/s/id)}",
		"LambdaPermission":               "properties: {action: a, principal: b, functionName: '$(bank/LambdaFunction/f/arn):live'}",
	} {
		t.Run(kind, func(t *testing.T) {
			iamRefused(t, iamInput(t, account, kind, spec), nil, v1alpha1.ReasonNotAllowed, onlyRead)
			iamRefused(t, iamInput(t, nil, kind, spec), nil, v1alpha1.ReasonNotAllowed, onlyRead)
		})
	}
	instance, stack := iamRaw(t, account, `R: {Type: "AWS::S3::BucketPolicy", Properties: {Bucket: {"Fn::Sub": "${P}"}}}`,
		"String", "$(bank/S3Bucket/b/id)")
	iamRefused(t, instance, nil, v1alpha1.ReasonNotAllowed, onlyRead)
	iamRefused(t, stack, nil, v1alpha1.ReasonNotAllowed, onlyRead)
}

func TestASharedObjectCanBeUsed(t *testing.T) {
	values := map[string]string{"bank/SQSQueue/q/arn": "arn:aws:sqs" + iamHere + "q", "bank/SNSTopic/t/arn": "arn:aws:sns" + iamHere + "t"}
	for kind, spec := range map[string]string{
		"IAMRole":         iamRole + "grants: [{kind: SQSQueue, name: q, namespace: bank, access: readWrite}]",
		"SQSQueue":        "allowFrom: [{kind: SNSTopic, name: t, namespace: bank}]",
		"SNSSubscription": "properties: {protocol: sqs, topicArn: $(bank/SNSTopic/t/arn), endpoint: $(bank/SQSQueue/q/arn)}",
		"SQSQueuePolicy":  "properties: {queues: [$(shop/SQSQueue/q/id)], policyDocument: {Id: $(bank/SNSTopic/t/arn)}}",
		"S3BucketPolicy":  "properties: {policyDocument: {}, bucket: own-$(bank/SNSTopic/t/region)}",
	} {
		t.Run(kind, func(t *testing.T) { iamDeploy(t, iamInput(t, iamAccount(), kind, spec), values) })
	}
}
