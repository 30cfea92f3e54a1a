package access_test

import (
	"strings"
	"testing"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestServicesThatHandOutIdentitiesNeedUnboundedIAM(t *testing.T) {
	for name := range strings.FieldsSeq(`IAM::SAMLProvider SSO::Assignment IdentityStore::GroupMembership Organizations::Account
		ControlTower::LandingZone RolesAnywhere::TrustAnchor EKS::AccessEntry EKS::IdentityProviderConfig`) {
		t.Run(name, func(t *testing.T) {
			instance, stack := iamRaw(t, iamAccount(), `R: {Type: "AWS::`+name+`"}`, "String", "a")
			iamRefused(t, instance, nil, v1alpha1.ReasonNotAllowed, "allow.unboundedIAM")
			iamRefused(t, stack, nil, v1alpha1.ReasonNotAllowed, "allow.unboundedIAM")
		})
	}
}

func TestServicesThatDeployTemplatesNeedAllowStacks(t *testing.T) {
	for name := range strings.FieldsSeq(`ServiceCatalog::CloudFormationProduct Proton::EnvironmentTemplate ElasticBeanstalk::Environment`) {
		t.Run(name, func(t *testing.T) {
			instance, _ := iamRaw(t, iamAccount(), `R: {Type: "AWS::`+name+`"}`, "String", "a")
			iamRefused(t, instance, nil, v1alpha1.ReasonNotAllowed, "allow.stacks")
		})
	}
}
