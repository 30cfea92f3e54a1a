package bootstrap

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/cfn"
)

func TestOperatorMakesNoCallOnAnotherStackButToDescribeIt(t *testing.T) {
	operator := deploy(t, everyFlag...).operator
	for _, action := range cfn.Actions() {
		if action.Scope == cfn.ScopeStack || action.Scope == cfn.ScopeStackWithRole {
			assert.False(t, operator.allows(t, action.Name, stackOf("other"), withRole), action.Name)
			assert.False(t, operator.allows(t, action.Name, ownStack, withRole), action.Name)
			assert.True(t, operator.allows(t, action.Name, stackOf("prod-eu"), withRole), "one name begins with the other: %s", action.Name)
		}
	}
	assert.True(t, operator.allows(t, "cloudformation:DescribeStacks", stackOf("other")))
}

func TestServiceRoleAndWorkloadsChangeNothingOfIAMOutsideThePath(t *testing.T) {
	roles := deploy(t, "--kinds", "*")
	for action := range strings.FieldsSeq(`DeleteRole TagRole UpdateRole DeleteRolePolicy DetachRolePolicy PassRole
		CreatePolicyVersion DeletePolicy DeletePolicyVersion SetDefaultPolicyVersion PutUserPolicy AddRoleToInstanceProfile`) {
		for _, target := range []string{
			iam + "role/admin", iam + "user/admin", iam + "policy/admin", iam + "instance-profile/admin", testService, testOperator, testBoundary,
		} {
			assert.False(t, roles.service.allows(t, "iam:"+action, target, bounded), "the service role: %s on %s", action, target)
			assert.False(t, roles.boundary.allows(t, "iam:"+action, target, bounded), "a workload: %s on %s", action, target)
		}
	}
	assert.True(t, roles.service.allows(t, "iam:GetRole", iam+"role/admin"))
}
