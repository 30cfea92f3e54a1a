package services

import (
	"strings"
	"time"
)

// An alias's name begins with alias/.
const aliasARN = "arn:${Partition}:kms:${Region}:${Account}:${AliasName}"

var awsKMS = Service{
	Name: "KMS",
	Types: map[string]*Type{
		"AWS::KMS::Alias": {
			Default: true,
			ARN:     ARN{Value: Pattern(aliasARN), Planned: aliasARN},
			Outputs: []Output{fromRef("aliasName")},
			Checks: []Check{
				named("AliasName", 7, 256, `alias/[\w:/-]+`, "letters, digits and / _ -, and begin with alias/ but not alias/aws/").
					except(`^alias/aws/`),
			},

			Unmanaged: madeByAWS("AliasName", `^alias/aws/`),
		},
		"AWS::KMS::Key": {
			Default: true, Live: keyLive,
			Pace:       time.Minute,
			Outputs:    []Output{fromRef("keyId")},
			Protection: Protection{Locks: keyLocks, Encrypts: true},
			Access: Access{
				Receives: &Receiver{
					Form:         ByKeyPolicy,
					Actions:      actions("kms:Decrypt kms:GenerateDataKey kms:GenerateDataKeyWithoutPlaintext"),
					OwnerActions: actions("kms:*"),
				},
				Grant: &Grant{
					Service:  "kms",
					Resource: "key/NAME",
					Rules: []GrantRule{
						{
							Always: actions("DescribeKey"),
							Read:   actions("Decrypt"),
							Write:  actions("Encrypt GenerateDataKey GenerateDataKeyWithoutPlaintext"),
						},
					},
				},
			},
			Checks: []Check{written("KeyPolicy", ResourcePolicy)},
		},
		"AWS::KMS::ReplicaKey": {Protection: Protection{HoldsData: true, Locks: keyLocks, Encrypts: true}},
	},
}

var keyLive = Live{
	Defaults: Defaults{
		"Enabled":   true,
		"KeyPolicy": firstKeyPolicy,
		"KeySpec":   "SYMMETRIC_DEFAULT",
		"KeyUsage":  "ENCRYPT_DECRYPT",
		"Origin":    "AWS_KMS",
	},
	Off: paths("EnableKeyRotation MultiRegion"),

	Directives: paths("BypassPolicyLockoutSafetyCheck PendingWindowInDays"),
}

// firstKeyPolicy leaves all to the IAM policies of the key's own AWS account.
var firstKeyPolicy Depending = func(model, _ Properties) any {
	arn, _ := model.Literal("Arn")
	parts := strings.Split(arn, ":")
	if len(parts) < 6 {
		return nil
	}
	return map[string]any{"Version": "2012-10-17", "Id": "key-default-1", "Statement": map[string]any{
		"Sid": "Enable IAM User Permissions", "Effect": "Allow", "Principal": map[string]any{"AWS": parts[4]},
		"Action": "kms:*", "Resource": "*",
	}}
}
