package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestAccounts(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic,IAMRole"}})
	const serviceRole = "arn:aws:iam::123456789012:role/service"

	e.RunTeam(t, "an object waits for its Account and never falls back", "", accountHasNoFallback)
	e.RunTeam(t, "a role is assumed once with its external ID", "", accountAssumesRole)
	e.RunTeam(t, "broken accounts and regions hold up no other", "allowedRegions: [us-west-2, ap-south-1]", accountFaultsStayApart)
	e.RunTeam(t, "an Account stays until its stacks are gone", "", accountInUseStays)
	e.RunTeam(t, "defaults and tags apply to objects that set none",
		"defaults: {deletionPolicy: Retain, approval: Always}\ntags: {team: shop}", accountDefaultsApply)
	e.RunTeam(t, "account and region are fixed once there is a stack", "allowedRegions: [us-west-2]", accountPlaceIsFixed)
	e.RunTeam(t, "every write carries the service role", "serviceRoleARN: "+serviceRole, accountSendsServiceRole)
	for partition, region := range map[string]string{"aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1"} {
		spec := fmt.Sprintf("region: %s\nassumeRoleARN: arn:%[2]s:iam::555555555555:role/cairn\n"+
			"permissionsBoundary: arn:%[2]s:iam::555555555555:policy/boundary\n"+
			"workloadIdentity: {irsa: {issuer: issuer.example}}", region, partition)
		e.RunTeam(t, "every ARN is in "+partition, spec, func(t *testing.T, e *harness.Env) { accountInPartition(t, e, partition, region) })
	}
}

func accountStatus(e *harness.Env) v1alpha1.AccountStatus {
	var account v1alpha1.Account
	e.WaitExists(e.Account, &account)
	return account.Status
}

func accountHasNoFallback(t *testing.T, e *harness.Env) {
	status := accountStatus(e)
	assert.Equal(t, cfntest.DefaultAccount, status.AccountID)
	assert.Equal(t, "aws", status.Partition)

	e.Create("SQSQueue", "annotated", "")
	e.Create("SQSQueue", "named", "account: later")
	assert.Equal(t, e.Account, e.WaitReady("SQSQueue", "annotated").Status.Stack.Account)
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "named", v1alpha1.ReasonWaitingForAccount)), "there is no Account later")

	plain := e.CreateNamespace(harness.RandomName(), "")
	e.CreateAccount("later", "assumeRoleARN: arn:aws:iam::111111111111:role/cairn")
	assert.Equal(t, "111111111111", e.Stack(e.WaitReady("SQSQueue", "named")).Account)

	plain.Create("SQSQueue", "orders", "")
	plain.WaitMessage("SQSQueue", "orders", "kind: Account, metadata: {name: default}")
	assert.Empty(t, plain.NamespaceWrites())
	e.CreateAccount("default", "")
	assert.Equal(t, "default", plain.WaitReady("SQSQueue", "orders").Status.Stack.Account)
}

func accountAssumesRole(t *testing.T, e *harness.Env) {
	const role = "arn:aws:iam::222222222222:role/cairn"
	e.Cloud.Sim.SetRole(role, cfntest.Role{ExternalID: "open-sesame"})
	e.PatchAccount("spec: {assumeRoleARN: " + role + ", externalID: wrong}")
	assert.Contains(t, harness.Message(e.WaitReason("Account", e.Account, v1alpha1.ReasonAccessDenied)), "external ID")
	assert.Empty(t, accountStatus(e).AccountID, "it reaches no AWS account, and has no stack in the old one")
	e.Create("SQSQueue", "orders", "")
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForAccount)), role)
	assert.Empty(t, e.NamespaceWrites())

	e.PatchAccount("spec: {externalID: open-sesame}")
	assert.Equal(t, "222222222222", e.WaitReady("SQSQueue", "orders").Status.Outputs["accountId"])
	e.WaitReady("Account", e.Account)
	assert.Equal(t, "222222222222", accountStatus(e).AccountID)
	for _, write := range e.NamespaceWrites() {
		assert.Equal(t, "arn:aws:sts::222222222222:assumed-role/cairn/cairn", write.Caller)
	}
	// Each new set of keys is checked with STS, as is each change of the Account.
	checks := func() int {
		return len(e.Calls(func(c cfntest.Call) bool { return c.Service == "sts" && c.Account == "222222222222" }))
	}
	before := checks()
	e.Patch("SQSQueue", "orders", "spec: {properties: {visibilityTimeout: 5}}")
	e.WaitReady("SQSQueue", "orders")
	assert.Equal(t, before, checks(), "the keys are cached")
}

func accountFaultsStayApart(t *testing.T, e *harness.Env) {
	sim := e.Cloud.Sim
	hung := e.NewTeam("assumeRoleARN: arn:aws:iam::333333333333:role/cairn")
	denied := e.NewTeam("assumeRoleARN: arn:aws:iam::444444444444:role/cairn")
	hung.WaitReady("Account", hung.Account)
	mends := []func(){
		sim.Inject(cfntest.Fault{Match: cfntest.Match{Account: "333333333333", Action: "CreateStack"}, Hang: true}),
		sim.Inject(cfntest.Fault{Match: cfntest.Match{Region: "ap-south-1"}, Hang: true}),
		sim.Inject(cfntest.Fault{
			Match: cfntest.Match{Account: "444444444444"}, Code: "AccessDenied", Message: "no CloudFormation for you",
		}),
		sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "*", Region: "sa-east-1"}, Hang: true}),
	}
	silent := e.NewTeam("region: sa-east-1")
	silent.Create("SQSQueue", "orders", "")
	denied.Create("SQSQueue", "orders", "")
	e.Create("SQSQueue", "far", "region: ap-south-1")
	// More than the operator has workers.
	const stuck = 12
	for i := range stuck {
		hung.Create("SQSQueue", fmt.Sprint("q", i), "")
	}
	hung.WaitOperation("SQSQueue", "q0")

	e.Create("SQSQueue", "home", "")
	e.Create("SQSQueue", "west", "region: us-west-2")
	assert.Equal(t, harness.Region, e.Stack(e.WaitReady("SQSQueue", "home")).Region)
	assert.Equal(t, "us-west-2", e.Stack(e.WaitReady("SQSQueue", "west")).Region)
	assert.Equal(t, "us-west-2", e.ConfigMap("west-sqsqueue")["REGION"])
	assert.Contains(t, harness.Message(denied.WaitReason("SQSQueue", "orders", v1alpha1.ReasonAccessDenied)), "no CloudFormation for you")
	assert.Contains(t, harness.Message(silent.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForAccount)), silent.Account)
	assert.False(t, slices.ContainsFunc(sim.Stacks(), func(s cfntest.Stack) bool { return s.Account == "333333333333" }))

	for _, mend := range mends {
		mend()
	}
	e.WaitReady("SQSQueue", "far")
	silent.WaitReady("SQSQueue", "orders")
	denied.WaitReady("SQSQueue", "orders")
	for i := range stuck {
		hung.WaitReady("SQSQueue", fmt.Sprint("q", i))
	}
}

func accountInUseStays(t *testing.T, e *harness.Env) {
	queue := e.CreateReady("SQSQueue", "orders", "")
	e.Delete("Account", e.Account)
	assert.Contains(t, harness.Message(e.WaitReason("Account", e.Account, v1alpha1.ReasonInUse)), e.Namespace+"/SQSQueue/orders")

	e.Create("SQSQueue", "late", "")
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "late", v1alpha1.ReasonWaitingForAccount)), "being deleted")
	e.Patch("SQSQueue", "orders", "spec: {properties: {visibilityTimeout: 5}}")
	e.WaitReady("SQSQueue", "orders")

	e.Delete("SQSQueue", "orders")
	e.WaitGone("Account", e.Account)
	_, found := e.Cloud.Sim.Stack(queue.Status.Stack.Name)
	assert.False(t, found)
	assert.Empty(t, e.Writes("SQSQueue", "late"))
	e.Remove("SQSQueue", "late")
}

func accountDefaultsApply(t *testing.T, e *harness.Env) {
	e.Create("SQSQueue", "plain", "tags: {team: mine, app: orders}")
	e.Create("SQSQueue", "own", "deletionPolicy: Delete, approval: OnReplace")
	plain, own := e.WaitReady("SQSQueue", "plain"), e.WaitReady("SQSQueue", "own")
	assert.Subset(t, e.Stack(plain).Tags, map[string]string{"team": "shop", "app": "orders"})

	for _, name := range []string{"plain", "own"} {
		e.Patch("SQSQueue", name, "spec: {properties: {visibilityTimeout: 5}}")
	}
	e.WaitReason("SQSQueue", "plain", v1alpha1.ReasonAwaitingApproval)
	e.WaitReady("SQSQueue", "own")
	for _, name := range []string{"plain", "own"} {
		e.Remove("SQSQueue", name)
	}
	assert.Equal(t, "CREATE_COMPLETE", e.Stack(plain).Status)
	_, found := e.Cloud.Sim.Stack(own.Status.Stack.Name)
	assert.False(t, found)
}

func accountPlaceIsFixed(t *testing.T, e *harness.Env) {
	other := e.NewTeam("assumeRoleARN: arn:aws:iam::666666666666:role/cairn")
	e.Create("SQSQueue", "orders", "")
	e.Create("SQSQueue", "elsewhere", "region: us-east-2")
	before := e.WaitReady("SQSQueue", "orders")
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "elsewhere", v1alpha1.ReasonNotAllowed)), "allowedRegions")

	for field, value := range map[string]string{"region": "us-west-2", "account": other.Account} {
		if err := e.TryApply(harness.Queue("orders", field+": "+value)); err != nil {
			require.ErrorContains(t, err, field)
			continue
		}
		assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonInvalidSpec)), "spec."+field+": it is fixed")
		e.Patch("SQSQueue", "orders", "spec: {"+field+": null}")
	}
	require.ErrorContains(t, e.TryApply(harness.Manifest("Account", e.Account, "region: us-west-2, namespaceSelector: {}")),
		"region cannot change")

	e.PatchNamespace("metadata: {annotations: {cairn.dev/account: " + other.Account + "}}")
	e.WaitMessage("SQSQueue", "elsewhere", other.Account)
	e.LookAgain("SQSQueue", "orders")
	assert.Equal(t, before.Status.Stack.ID, e.WaitReady("SQSQueue", "orders").Status.Stack.ID)
	assert.Len(t, e.NamespaceWrites(), 1)
}

func accountSendsServiceRole(t *testing.T, e *harness.Env) {
	sent := make(chan cfntest.Call, 100)
	e.Cloud.Sim.Hook(func(call cfntest.Call) {
		ours := slices.Contains([]string{"CreateStack", "UpdateStack", "CreateChangeSet", "DeleteStack"}, call.Action)
		if ours && e.OwnsStack(call.Stack) {
			sent <- call
		}
	}, nil)
	e.CreateReady("SQSQueue", "orders", "")
	e.Patch("SQSQueue", "orders", "spec: {properties: {queueName: renamed}}")
	e.Approve("SQSQueue", "orders")
	e.WaitReady("SQSQueue", "orders")
	e.Remove("SQSQueue", "orders")

	var actions []string
	for len(sent) > 0 {
		call := <-sent
		actions = append(actions, call.Action)
		assert.Equal(t, "arn:aws:iam::123456789012:role/service", call.Input.Get("RoleARN"), call.Action)
	}
	assert.Subset(t, actions, []string{"CreateStack", "CreateChangeSet", "UpdateStack", "DeleteStack"})
}

func accountInPartition(t *testing.T, e *harness.Env, partition, region string) {
	assert.Equal(t, partition, accountStatus(e).Partition)
	e.Create("SNSTopic", "events", "properties: {topicName: events}")
	e.Create("SQSQueue", "orders", "allowFrom: [{kind: SNSTopic, name: events}]")
	e.Create("IAMRole", "worker", "assumedBy: {serviceAccount: worker}, grants: [{kind: SQSQueue, name: orders, access: read}]")
	role := e.WaitReady("IAMRole", "worker").Status.Outputs["arn"]
	queue, topic := e.WaitReady("SQSQueue", "orders"), e.WaitReady("SNSTopic", "events")

	assert.Contains(t, queue.Status.Outputs["arn"], "arn:"+partition+":sqs:"+region+":555555555555:")
	assert.Contains(t, e.Property("AWS::IAM::Role", role, "Policies"), queue.Status.Outputs["arn"])
	assert.Contains(t, e.Property("AWS::IAM::Role", role, "AssumeRolePolicyDocument"),
		"arn:"+partition+":iam::555555555555:oidc-provider/issuer.example")
	assert.Contains(t, fmt.Sprint(e.Stack(queue).Parameters), topic.Status.Outputs["arn"], "the planned ARN is the real one")
}

func TestAccountThatPointsElsewhereNeitherCreatesNorDeletes(t *testing.T) {
	e := harness.New(t, harness.Options{
		Operator: harness.OperatorOptions{Kinds: "SQSQueue"}, Account: "assumeRoleARN: arn:aws:iam::111111111111:role/cairn",
	})
	for _, name := range []string{"edited", "deleted"} {
		e.CreateReady("SQSQueue", name, "")
	}
	e.Cloud.Sim.ExpireSessions()
	e.Patch("SQSQueue", "edited", "spec: {properties: {visibilityTimeout: 4}}")
	e.WaitReady("SQSQueue", "edited")

	e.Cloud.Sim.ResetCalls()
	e.PatchAccount("spec: {assumeRoleARN: arn:aws:iam::222222222222:role/cairn}")
	assert.Regexp(t, "111111111111.*222222222222", harness.Message(e.WaitReason("Account", e.Account, v1alpha1.ReasonAccountChanged)))
	assert.Equal(t, "111111111111", accountStatus(e).AccountID)

	require.NoError(t, e.Operator.Stop())
	e.Patch("SQSQueue", "edited", "spec: {properties: {visibilityTimeout: 5}}")
	e.Delete("SQSQueue", "deleted")
	e.Create("SQSQueue", "new", "")
	e.Restart()
	e.WaitReason("SQSQueue", "edited", v1alpha1.ReasonAccountChanged)
	e.WaitReason("SQSQueue", "deleted", v1alpha1.ReasonAccountChanged)
	e.WaitMessage("SQSQueue", "new", "222222222222")
	assert.Zero(t, e.Cloud.Sim.Writes())
	assert.Equal(t, "111111111111", e.ConfigMap("edited-sqsqueue")["ACCOUNT_ID"])

	e.PatchAccount("spec: {assumeRoleARN: arn:aws:iam::111111111111:role/cairn}")
	e.WaitGone("SQSQueue", "deleted")
	for _, name := range []string{"edited", "new"} {
		assert.Equal(t, "111111111111", e.Stack(e.WaitReady("SQSQueue", name)).Account)
	}
	assert.Len(t, e.Cloud.Sim.Stacks(), 2)
}

func TestCredentialsThatNoAccountNamesMakeNoMoreCalls(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue", Resync: time.Second}})
	// The polls for this queue measure time: credentials that were still in use would poll as often.
	e.CreateReady("SQSQueue", "clock", "")
	waitSilent := func(e *harness.Env, caller string) {
		e.Eventually(caller+" to miss five polls in a row", func() bool {
			missed := 0
			for _, call := range e.Cloud.Sim.Calls() {
				if strings.Contains(call.Caller, caller) {
					missed = 0
				} else if call.Account == cfntest.DefaultAccount && call.Action == "DescribeStacks" && call.Stack == "" {
					missed++
				}
			}
			return missed >= 5
		})
	}

	e.RunTeam(t, "the Account is deleted", "assumeRoleARN: arn:aws:iam::111111111111:role/gone\nallowedRegions: [us-west-2]",
		func(t *testing.T, e *harness.Env) {
			require.Contains(t, e.CreateReady("SQSQueue", "home", "").Status.Outputs["arn"], "111111111111")
			e.CreateReady("SQSQueue", "west", "region: us-west-2")
			require.Contains(t, e.NamespaceWrites()[0].Caller, "assumed-role/gone/")
			e.Remove("SQSQueue", "home")
			e.Remove("SQSQueue", "west")
			e.Remove("Account", e.Account)
			waitSilent(e, "assumed-role/gone/")
		})
	e.RunTeam(t, "its role is changed", "assumeRoleARN: arn:aws:iam::222222222222:role/old", func(t *testing.T, e *harness.Env) {
		queue := e.CreateReady("SQSQueue", "jobs", "")
		require.Contains(t, e.NamespaceWrites()[0].Caller, "assumed-role/old/")
		e.PatchAccount("spec: {assumeRoleARN: arn:aws:iam::222222222222:role/new}")
		e.WaitReady("Account", e.Account)
		waitSilent(e, "assumed-role/old/")

		// Only a poll can find this, so the new role has taken the polls over.
		require.NoError(t, e.Cloud.Sim.DeleteStack(queue.Status.Stack.Name))
		e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonStackMissing)
	})
	e.RunTeam(t, "it is pointed at another AWS account", "assumeRoleARN: arn:aws:iam::333333333333:role/left",
		func(t *testing.T, e *harness.Env) {
			e.CreateReady("SQSQueue", "jobs", "")
			require.Contains(t, e.NamespaceWrites()[0].Caller, "assumed-role/left/")
			e.PatchAccount("spec: {assumeRoleARN: arn:aws:iam::444444444444:role/elsewhere}")
			e.WaitReason("Account", e.Account, v1alpha1.ReasonAccountChanged)
			waitSilent(e, "assumed-role/left/")
		})
}
