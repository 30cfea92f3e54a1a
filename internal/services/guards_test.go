package services_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
)

// wordsOf lists a type's own name, and the names and known values of its properties at every depth.
func wordsOf(t *catalog.Type) []string {
	words := []string{t.Type}
	seen := map[*catalog.Shape]bool{nil: true}
	var visit func(*catalog.Shape)
	visit = func(shape *catalog.Shape) {
		if seen[shape] {
			return
		}
		seen[shape] = true
		words = append(words, shape.Enum...)
		visit(shape.Elem)
		for _, option := range shape.Options {
			visit(option)
		}
		for _, field := range shape.Fields {
			words = append(words, field.Name)
			visit(field.Shape)
		}
	}
	visit(t.Properties)
	return words
}

// scan requires every type that shows a sign to be guarded, or to be listed under the reason why it need not be.
func scan(t *testing.T, sign func(*catalog.Type) string, guarded func(services.Guard) bool, harmless map[string]string) {
	listed := map[string]bool{}
	for _, kinds := range harmless {
		for kind := range strings.FieldsSeq(kinds) {
			listed[kind] = true
		}
	}
	for _, entry := range catalog.Kinds() {
		schema, _ := catalog.ByKind(entry.Kind)
		found := sign(schema)
		if found == "" || services.NeedsAllowance(entry.Type) || guarded(services.GuardOf(entry.Type)) {
			continue
		}
		assert.True(t, listed[entry.Kind], "%s has %s: guard it in its service's file, or list it here with the reason", entry.Kind, found)
		delete(listed, entry.Kind)
	}
	assert.Empty(t, listed, "these are guarded, or no longer show a sign")
}

func anyWord(pattern string) func(*catalog.Type) string {
	matches := regexp.MustCompile(pattern).MatchString
	return func(t *catalog.Type) string {
		words := wordsOf(t)
		if i := slices.IndexFunc(words, matches); i >= 0 {
			return words[i]
		}
		return ""
	}
}

func TestEveryTypeThatMayRunTemplatesIsGuarded(t *testing.T) {
	sign := anyWord(`(?i:cloud_?formation|terraform)|Cfn|CFN|Cdk|CDK|Stack(Name|Arn|ARN|Set|Identifier)|Template(Body|U[Rr][LlIi]|S3)|` +
		`ServiceCatalog|Provision(ingArtifact|ingParam|edProduct)|Blueprint|(Environment|Project)Profile|ActionTypeId`)
	scan(t, sign, func(g services.Guard) bool { return g.RunsTemplatesIf != nil }, map[string]string{
		"the word means something else in this service": `AppStreamApplicationEntitlementAssociation AppStreamEntitlement
			AppStreamStackFleetAssociation AppStreamStackUserAssociation AppSyncFunctionConfiguration AppSyncResolver BedrockBlueprint
			BedrockDataAutomationProject ElementalInferenceFeed GlueBlueprint ImageBuilderContainerRecipe IoTCACertificate
			IoTProvisioningTemplate KendraDataSource LightsailDatabase LightsailInstance SyntheticsCanary WisdomKnowledgeBase`,
		"it reads, lists or tags stacks that exist": `AmplifyBranch AutoScalingPlansScalingPlan DevOpsAgentAssociation
			DevOpsGuruResourceCollection GrafanaWorkspace ResilienceHubApp ResilienceHubV2Service ResourceGroupsGroup
			ServiceCatalogAppRegistryApplication ServiceCatalogAppRegistryAttributeGroup
			ServiceCatalogAppRegistryAttributeGroupAssociation ServiceCatalogAppRegistryResourceAssociation`,
		"it holds a template or settings, and what deploys those is guarded": `DataZoneEnvironmentBlueprintConfiguration
			DataZoneEnvironmentProfile DataZonePolicyGrant DataZoneProjectProfile ElasticBeanstalkConfigurationTemplate SSMDocument`,
		"it only waits for a signal": "CloudFormationWaitCondition CloudFormationWaitConditionHandle",
	})
}

func TestEveryTypeThatMayReachIntoAClusterIsGuarded(t *testing.T) {
	sign := anyWord(`Eks|(^|[^E])EKS|(?i:kube|k8s)|Helm|^ServiceAccount(Name)?$`)
	scan(t, sign, func(g services.Guard) bool { return g.Enters != nil }, map[string]string{
		"it makes a cluster of its own": "EKSCluster",
		"it reads a cluster's logs or traffic through AWS, or adds only AWS's own agent": `GuardDutyDetector LogsTransformer
			NetworkFirewallContainerAssociation NetworkFlowMonitorMonitor ObservabilityAdminOrganizationTelemetryRule
			ObservabilityAdminTelemetryRule SecurityLakeSubscriber`,
		"it acts as a role that the cluster must first let in, and an access entry is guarded": `ARCRegionSwitchPlan
			RTBFabricResponderGateway ResilienceHubApp ResilienceHubV2Service`,
		"it runs only in a compute environment or a virtual cluster, which are guarded": `BatchJobDefinition
			EMRContainersSecurityConfiguration`,
		"the word names only a category or a registry of images": "ECRPublicPremiumRepository ECRPullThroughCacheRule",
	})
}

func TestEveryPolicyOnAnotherResourceSaysWhatItAlters(t *testing.T) {
	isPolicy, isText := regexp.MustCompile(`(Policy|Permissions?)$`), regexp.MustCompile(`^(Resource)?Policy(Document|Text)?$|Principals?$`)
	sign := func(t *catalog.Type) string {
		for _, field := range t.Properties.Fields {
			if isPolicy.MatchString(t.Type) && isText.MatchString(field.Name) {
				return field.Name
			}
		}
		return ""
	}
	scan(t, sign, func(g services.Guard) bool { return g.Alters != nil || g.Bounded != nil }, map[string]string{
		"it stands alone, or covers the whole AWS account": `ECRRegistryPolicy IoTPolicy LogsAccountPolicy LogsResourcePolicy
			OpenSearchServerlessAccessPolicy OpenSearchServerlessLifecyclePolicy OpenSearchServerlessSecurityPolicy
			ResilienceHubResiliencyPolicy XRayResourcePolicy`,
		"it is how a grant is written in this service": "LakeFormationPermissions LakeFormationPrincipalPermissions",
	})
}

func TestGuardsNamePropertiesThatExist(t *testing.T) {
	for _, service := range services.All() {
		for awsType, own := range service.Types {
			schema, _ := catalog.ByType(awsType)
			for _, property := range own.Guard.Alters {
				assert.NotNil(t, schema.Properties.FieldNamed(property), "%s.%s", awsType, property)
			}
			if sign := own.Guard.RunsTemplatesIf; sign != nil {
				assert.Contains(t, wordsOf(schema), sign.Key, awsType)
			}
			if own.Guard.Enters != nil {
				shape := schema.Properties
				for _, name := range own.Guard.Enters {
					require.NotNil(t, shape.FieldNamed(name), "%s has no %s", awsType, name)
					shape = shape.FieldNamed(name).Shape
				}
			}
		}
	}
}
