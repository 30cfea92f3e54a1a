package services

// TypeRole is the type of a role.
const TypeRole = "AWS::IAM::Role"

const (
	iamPrefix = "arn:${Partition}:iam::${Account}:"
	typeUser  = "AWS::IAM::User"
)

var policyAttachments = map[string]string{"Roles": TypeRole, "Users": typeUser}

var awsIAM = Service{
	Name:  "IAM",
	Guard: Guard{Unbounded: true},
	Types: map[string]*Type{
		"AWS::IAM::InstanceProfile": {
			Default: true,
			Guard:   Guard{Bounded: &Bounded{Path: true, Attaches: map[string]string{"Roles": TypeRole}}},
			ARN:     ARN{Planned: iamPrefix + "instance-profile${Path}${InstanceProfileName}"},
			Outputs: []Output{fromRef("instanceProfileName")},
			Rights: TypeRights{
				ByPath: actions(`iam:AddRoleToInstanceProfile iam:CreateInstanceProfile iam:DeleteInstanceProfile
					iam:RemoveRoleFromInstanceProfile`),
				Reads: actions("iam:GetInstanceProfile"),
			},
		},
		"AWS::IAM::ManagedPolicy": {
			Default: true,
			Guard:   Guard{Bounded: &Bounded{Path: true, Attaches: policyAttachments, Unbounded: []string{"Groups"}}},
			ARN:     ARN{Planned: iamPrefix + "policy${Path}${ManagedPolicyName}"},
			Outputs: []Output{fromRef("policyArn")},
			Access:  Access{HoldsGrants: InPolicyDocument},
			Rights: TypeRights{
				Bounded: actions("iam:AttachRolePolicy iam:DetachRolePolicy iam:AttachUserPolicy iam:DetachUserPolicy"),
				ByPath:  actions("iam:CreatePolicy iam:CreatePolicyVersion iam:DeletePolicy iam:DeletePolicyVersion"),
				Reads:   actions("iam:GetPolicy iam:GetPolicyVersion iam:ListEntitiesForPolicy iam:ListPolicyVersions"),
			},
		},
		"AWS::IAM::Role": {
			Default: true,
			Guard:   Guard{Bounded: &Bounded{Boundary: true, Path: true}},
			ARN:     ARN{Planned: iamPrefix + "role${Path}${RoleName}"},
			Outputs: []Output{fromRef("roleName")},
			Access:  Access{Trusts: true, HoldsGrants: InInlinePolicy},
			Rights: TypeRights{
				Bounded: actions(`iam:DeleteRolePolicy iam:PutRolePolicy iam:AttachRolePolicy iam:DetachRolePolicy
					iam:CreateRole iam:PutRolePermissionsBoundary iam:UpdateAssumeRolePolicy`),
				ByPath:  actions("iam:DeleteRole iam:TagRole iam:UntagRole iam:UpdateRole iam:UpdateRoleDescription"),
				Related: actions("eks:*PodIdentityAssociation eks:TagResource eks:UntagResource"),
				Reads: actions(`iam:GetRole iam:GetRolePolicy iam:ListAttachedRolePolicies iam:ListRolePolicies
					iam:ListRoleTags eks:DescribePodIdentityAssociation`),
			},
		},
		"AWS::IAM::RolePolicy": {
			Default: true,
			Guard:   Guard{Bounded: &Bounded{Attaches: map[string]string{"RoleName": TypeRole}}},
			Access:  Access{HoldsGrants: InPolicyDocument},
			Rights: TypeRights{
				Bounded: actions("iam:DeleteRolePolicy iam:PutRolePolicy"),
				Reads:   actions("iam:GetRolePolicy"),
			},
		},
		"AWS::IAM::Policy": {
			Guard: Guard{Bounded: &Bounded{Attaches: policyAttachments, Unbounded: []string{"Groups"}}},
			Rights: TypeRights{
				Bounded: actions("iam:DeleteRolePolicy iam:PutRolePolicy iam:DeleteUserPolicy iam:PutUserPolicy"),
				Reads:   actions("iam:GetRolePolicy iam:GetUserPolicy"),
			},
		},
		"AWS::IAM::User": {
			Guard:   Guard{Bounded: &Bounded{Boundary: true, Path: true, Unbounded: []string{"Groups", "LoginProfile"}}},
			Secrets: Secrets{Passwords: [][]string{{"LoginProfile", "Password"}}},
			Rights: TypeRights{
				Bounded: actions(`iam:DeleteUserPolicy iam:PutUserPolicy iam:AttachUserPolicy iam:DetachUserPolicy
					iam:CreateUser iam:PutUserPermissionsBoundary`),
				ByPath: actions("iam:DeleteUser iam:TagUser iam:UntagUser"),
				Reads: actions(`iam:GetLoginProfile iam:GetUser iam:GetUserPolicy iam:ListAttachedUserPolicies
					iam:ListGroupsForUser iam:ListUserPolicies iam:ListUserTags`),
			},
		},
		"AWS::IAM::UserPolicy": {
			Guard: Guard{Bounded: &Bounded{Attaches: map[string]string{"UserName": typeUser}}},
			Rights: TypeRights{
				Bounded: actions("iam:DeleteUserPolicy iam:PutUserPolicy"),
				Reads:   actions("iam:GetUserPolicy"),
			},
		},
		"AWS::IAM::VirtualMFADevice": {ARN: ARN{Value: Ref{}, Unplanned: true}},
	},
}
