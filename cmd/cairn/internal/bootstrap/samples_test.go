package bootstrap

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/testtool"
)

const samples = "../../../../config/samples/"

// managedPolicies returns AWS's managed policies by name, from moto's copy.
func managedPolicies(t *testing.T) map[string]any {
	t.Helper()
	const script = `import importlib.util, runpy
folder = importlib.util.find_spec("moto").submodule_search_locations[0]
print(runpy.run_path(folder + "/iam/aws_managed_policies.py")["aws_managed_policies_data"])`
	out, err := exec.CommandContext(t.Context(), testtool.Path(t, "python"), "-c", script).Output()
	require.NoError(t, err)
	var policies map[string]any
	require.NoError(t, json.Unmarshal(out, &policies))
	return policies
}

// textsAt finds the strings that a key holds, alone or in a list, at any depth outside a denial.
func textsAt(value any, key string) (found []string) {
	switch value := value.(type) {
	case string:
		if key == "" {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			found = append(found, textsAt(item, key)...)
		}
	case map[string]any:
		for name, item := range value {
			if name == key {
				found = append(found, textsAt(item, "")...)
			} else if value["Effect"] != "Deny" && name != "AssumeRolePolicyDocument" {
				found = append(found, textsAt(item, key)...)
			}
		}
	}
	return found
}

// unneeded are what a managed policy allows, the boundary may not, and the role's job does not need.
var unneeded = map[string]string{
	// AWS's least policy for a cluster has none of these: docs.aws.amazon.com/eks/latest/userguide/cluster-iam-role.html.
	// They are for the legacy cloud provider, and would reach every volume and instance in the account.
	"AmazonEKSClusterPolicy": `autoscaling:* elasticloadbalancing:* iam:CreateServiceLinkedRole ec2:*Volume ec2:*Route ec2:*SecurityGroup
		ec2:*SecurityGroupIngress ec2:ModifyInstanceAttribute`,
	// They would read every parameter. They come with SSMParameter, so the default boundary has them.
	"AmazonSSMManagedInstanceCore": "ssm:GetParameter ssm:GetParameters",
}

type sampleResource struct {
	Type       string
	Properties map[string]any
}

func readSample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

// sampleFlags are those that the samples' README gives to bootstrap, after the cluster's name and the trust.
func sampleFlags(t *testing.T) []string {
	t.Helper()
	found := regexp.MustCompile(`cairn bootstrap --cluster-name \S+ --oidc-issuer \S+ ([^>]*)>`).
		FindStringSubmatch(readSample(t, samples+"README.md"))
	require.NotNil(t, found)
	return strings.Fields(strings.ReplaceAll(found[1], `\`, ""))
}

func TestSamplesWorkInAFreshAccount(t *testing.T) {
	policies, flags, account := managedPolicies(t), sampleFlags(t), readSample(t, samples+"account.yaml")
	top, _ := filepath.Glob(samples + "*.yaml")
	nested, _ := filepath.Glob(samples + "*/*.yaml")
	byDefault := deploy(t, flags...)
	calls := 0
	for _, file := range slices.DeleteFunc(slices.Concat(top, nested), func(f string) bool { return path.Base(f) == "account.yaml" }) {
		t.Run(strings.TrimPrefix(file, samples), func(t *testing.T) {
			input, err := clitest.Load(t, account+"\n---\n"+readSample(t, file), nil)
			require.NoError(t, err)
			var resources []sampleResource
			var kinds []string
			for _, object := range input.Objects {
				if object.IsObserved() {
					continue
				}
				var parsed struct{ Resources map[string]sampleResource }
				require.NoError(t, json.Unmarshal([]byte(object.Rendered.Template), &parsed))
				_, inCatalog := catalog.Find(object.Kind)
				for id, r := range parsed.Resources {
					resources = append(resources, r)
					// What Cairn adds to a stack must come with the kind.
					if id == "Main" || !inCatalog {
						kinds = append(kinds, services.KindOf(r.Type))
					}
				}
			}
			for _, roles := range []deployed{byDefault, deploy(t, append([]string{"--kinds", strings.Join(kinds, ",")}, flags...)...)} {
				for _, r := range resources {
					roles.checkDeploys(t, r)
					calls += roles.checkWorks(t, r, policies)
				}
			}
		})
	}
	assert.Greater(t, calls, 300, "the roles' policies were not found")
}

var dynamicSecret = regexp.MustCompile(`\{\{resolve:secretsmanager:([\w/-]+)`)

func (d deployed) checkDeploys(t *testing.T, r sampleResource) {
	t.Helper()
	spared := excepted(r.Type)
	if r.Type == services.TypeSecret && r.Properties["GenerateSecretString"] == nil {
		// The secret that Cairn adds for a sensitive attribute is given its value, and has no replica.
		spared = strings.Fields(`secretsmanager:GetRandomPassword secretsmanager:GetSecretValue
			secretsmanager:RemoveRegionsFromReplication secretsmanager:ReplicateSecretToRegions`)
	}
	assert.Subset(t, spared, d.service.lacking(t, r.Type), r.Type)
	for _, name := range dynamicSecret.FindAllStringSubmatch(strings.Join(textsAt(r.Properties, ""), " "), -1) {
		assert.True(t, d.service.allows(t, "secretsmanager:GetSecretValue", secret+name[1]+"-AbCdEf"), name[1])
		assert.True(t, d.operator.allows(t, "secretsmanager:GetSecretValue", secret+name[1]+"-AbCdEf"), name[1])
	}
	if r.Type == "AWS::OpenSearchService::Domain" && r.Properties["VPCOptions"] != nil {
		assert.Contains(t, d.linkedRoles, "opensearchservice.amazonaws.com")
	}
}

// checkWorks evaluates an IAM resource's policies against the boundary, and returns the number of their actions.
func (d deployed) checkWorks(t *testing.T, r sampleResource, policies map[string]any) (calls int) {
	t.Helper()
	if services.NameOf(r.Type) != "IAM" {
		return 0
	}
	actions := map[string][]string{"its own policy": textsAt(r.Properties, "Action")}
	for _, part := range textsAt(r.Properties["ManagedPolicyArns"], "") {
		if _, name, isAWS := strings.Cut(part, ":aws:policy/"); isAWS {
			name = path.Base(name)
			require.Contains(t, policies, name)
			actions[name] = textsAt(policies[name], "Action")
		}
	}
	for name, list := range actions {
		for _, action := range list {
			calls++
			assert.True(t, d.boundary.allows(t, action, "any") || listed(unneeded[name], action), "the boundary blocks %s, of %s", action, name)
		}
	}
	return calls
}

func TestSampleAccountHasWhatBootstrapNeeds(t *testing.T) {
	var account v1alpha1.Account
	require.NoError(t, yaml.UnmarshalStrict([]byte(readSample(t, samples+"account.yaml")), &account))
	assert.NotEmpty(t, account.Spec.ServiceRoleARN, "the operator's role may write a stack only with the service role")
	assert.NotEmpty(t, account.Spec.PermissionsBoundary)
	assert.Equal(t, strings.Join(account.Spec.Allow.SecretPrefixes, ","), deploy(t, sampleFlags(t)...).outputs["SecretPrefixes"].Value)
}

func TestBoundaryLetsAgentsAndSynchronousTasksWork(t *testing.T) {
	const rule = "arn:aws:events:eu-west-1:" + account + ":rule/"
	byDefault := deploy(t).boundary
	for _, action := range textsAt(managedPolicies(t)["AmazonSSMManagedInstanceCore"], "Action") {
		assert.True(t, byDefault.allows(t, action, "any"), action)
	}
	tasks, machines := deploy(t, "--kinds", "ECSService").boundary, deploy(t, "--kinds", "StepFunctionsStateMachine").boundary
	for _, action := range []string{"CreateControlChannel", "CreateDataChannel", "OpenControlChannel", "OpenDataChannel"} {
		assert.True(t, tasks.allows(t, "ssmmessages:"+action, "any"), action)
	}
	for _, action := range []string{"events:PutRule", "events:PutTargets", "events:DescribeRule"} {
		assert.True(t, machines.allows(t, action, rule+"StepFunctionsGetEventsForECSTaskRule"), action)
		assert.True(t, byDefault.allows(t, action, rule+"StepFunctionsGetEventsForECSTaskRule"), action)
		assert.False(t, machines.allows(t, action, rule+"orders"), action)
	}
	for _, action := range []string{"ssm:GetParameter", "ssm:SendCommand", "ssm:StartSession", "ssm:CreateAssociation"} {
		assert.False(t, deploy(t, "--kinds", "IAMInstanceProfile").boundary.allows(t, action, "any"), action)
	}
}

func TestAdditionsNameRealTypesAndHaveEvidence(t *testing.T) {
	known := map[string]bool{withCompanionSecret: true}
	for _, kind := range catalog.Kinds() {
		known[services.NameOf(kind.Type)], known[strings.TrimPrefix(kind.Type, "AWS::")] = true, true
	}
	policies := managedPolicies(t)
	for _, a := range additions {
		for to := range strings.FieldsSeq(a.to) {
			assert.True(t, known[to], to)
		}
		assert.NotEqual(t, a.policy == "", a.evidence == "", "%s needs a policy or other evidence", a.to)
		if a.policy == "" {
			continue
		}
		require.Contains(t, policies, a.policy)
		for action := range strings.FieldsSeq(a.stack + " " + a.reads + " " + a.workloads) {
			assert.True(t, touches(spaced(textsAt(policies[a.policy], "Action")), action), "%s lacks %s", a.policy, action)
		}
		for principal := range strings.FieldsSeq(a.linked) {
			assert.Contains(t, spaced(textsAt(policies[a.policy], "")), principal+".amazonaws.com", a.policy)
		}
	}
}

func TestEveryGrantIsWithinTheBoundaryOfItsKind(t *testing.T) {
	kinds := services.Kinds((*services.Type).HasGrants)
	require.NotEmpty(t, kinds)
	for _, kind := range kinds {
		access := services.OfKind(kind).Access
		actions := []string{services.DatabaseLogin.Service + ":connect", "secretsmanager:DescribeSecret", "secretsmanager:GetSecretValue"}
		if grant := access.Grant; grant != nil {
			actions = nil
			for _, rule := range grant.Rules {
				for _, name := range slices.Concat(rule.Always, rule.Read, rule.Write) {
					actions = append(actions, cmp.Or(grant.Prefix, grant.Service)+":"+name)
				}
			}
			for _, name := range slices.Concat(grant.KeyRead, grant.KeyWrite) {
				actions = append(actions, "kms:"+name)
			}
		}
		boundary := deploy(t, "--kinds", kind).boundary
		for _, action := range actions {
			assert.True(t, boundary.allows(t, action, "any"), "%s: %s", kind, action)
		}
	}
}
