package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/catalog"
)

// givesNoAccess lists the properties that look like an IAM policy and are none, or can only take access away.
// An entry is a property's key, a kind, or a group's first word.
var givesNoAccess = sets.New(strings.Fields(`
	archivePolicy browserPolicy dataProtectionPolicy deliveryPolicy filterPolicy lifecyclePolicy notificationPolicy redriveAllowPolicy
	redrivePolicy replayPolicy securityPolicy sessionPolicy sslPolicy policyTemplate
	DLMLifecyclePolicy EKSPodIdentityAssociation LogsAccountPolicy TransferUser
	ec2 networkmanager odb opensearchserverless wellarchitected`)...)

// After a refresh of the catalog, this names the new policy documents.
func TestNoWildcardsKnowsEveryPolicyPropertyInTheCatalog(t *testing.T) {
	text, err := os.ReadFile("policies/no-wildcards.yaml")
	require.NoError(t, err)
	spec := decode[admissionv1.ValidatingAdmissionPolicy](t, string(text), "ValidatingAdmissionPolicy")[0].Spec
	groups := spec.MatchConstraints.ResourceRules[0].APIGroups
	keys := spec.Variables[slices.IndexFunc(spec.Variables, func(v admissionv1.Variable) bool { return v.Name == "policyKeys" })].Expression

	namesAPolicy := regexp.MustCompile(`(?i)policy(document|text|json)?$|accesspolicies`)
	for _, entry := range catalog.Kinds() {
		awsType, _ := catalog.ByKind(entry.Kind)
		service, _, _ := strings.Cut(entry.Group, ".")
		for _, field := range awsType.Properties.Fields {
			isDocument := field.Shape.Kind == catalog.JSON || field.Shape.Kind == catalog.String && len(field.Shape.Enum) == 0
			exempt := givesNoAccess.HasAny(field.Key, entry.Kind, service)
			if isDocument && !exempt && namesAPolicy.MatchString(field.Key) {
				known := slices.Contains(groups, entry.Group) && strings.Contains(keys, "'"+strings.ToLower(field.Key)+"'")
				assert.True(t, known, "add %s's %s to no-wildcards.yaml, or to givesNoAccess", entry.Kind, field.Key)
			}
		}
	}
}
