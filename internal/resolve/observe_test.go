package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

// seen is an object named seen that has found what it observes.
func seen(t *testing.T, kind string) *v1alpha1.Resource {
	o := object(t, kind, "seen", "observe: {tags: {a: b}}")
	o.Status = v1alpha1.ResourceStatus{
		ObservedGeneration: o.Generation, Observed: &v1alpha1.Observed{Identifier: "x"}, Applied: &v1alpha1.Applied{Generation: o.Generation},
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonAvailable}},
		Outputs: map[string]string{
			"id": "x", "arn": "arn:aws:sqs:" + resolvetest.Region + ":" + resolvetest.AccountID + ":x", "accountId": resolvetest.AccountID,
			"masterUserSecretArn": "arn:aws:secretsmanager:" + resolvetest.Region + ":" + resolvetest.AccountID + ":secret:x",
		},
	}
	return o
}

func TestWhatAnAccountLetsBeObserved(t *testing.T) {
	const vpc, stack = "observe: {identifier: {vpcId: a}}", "observe: {stack: shop-network}"
	for name, c := range map[string]struct {
		allow      v1alpha1.Allow
		kind, spec string
		refusal    string
	}{
		"nothing by default":       {v1alpha1.Allow{Stacks: true, Adopt: true}, "EC2VPC", vpc, "spec.allow.observe"},
		"another kind":             {v1alpha1.Allow{Observe: []string{"EC2Subnet", "default"}}, "EC2VPC", vpc, "spec.allow.observe"},
		"what it may not make":     {v1alpha1.Allow{Observe: []string{"ec2/*"}, Kinds: []string{}}, "EC2VPC", vpc, ""},
		"every kind, but no stack": {v1alpha1.Allow{Observe: []string{"*", "Stack"}}, "Stack", stack, "spec.allow.observeStacks"},
		"the namespace's stacks":   {v1alpha1.Allow{ObserveStacks: []string{"[", "{namespace}-*"}}, "Stack", stack, ""},
		"other stacks":             {v1alpha1.Allow{ObserveStacks: []string{"shop"}}, "Stack", stack, "spec.allow.observeStacks"},
	} {
		world := resolvetest.New()
		world.Accounts["default"].Spec.Allow = c.allow
		resolution := resolved(t, world, object(t, c.kind, "seen", c.spec))
		assert.Nil(t, resolution.Deployment, name)
		if c.refusal == "" {
			assert.NotNil(t, resolution.Sought, "%s: %v", name, resolution.Obstacles)
		} else if assert.Nil(t, resolution.Sought, name) {
			assert.Equal(t, v1alpha1.ReasonNotAllowed, resolution.Obstacles.Summary().Reason, name)
			assert.Contains(t, resolution.Obstacles.Summary().Message, c.refusal, name)
		}
	}
	spec := &v1alpha1.AccountSpec{Allow: v1alpha1.Allow{Observe: []string{"EC2Vpc", "Stack", "ec2/*"}, ObserveStacks: []string{"[", "a*"}}}
	assert.Len(t, resolve.IdleObserving(spec), 3)
}

func TestNoGuardTakesAnObservedObjectForOneThatCairnMade(t *testing.T) {
	const reads = `parameters: {Secret: $(%s/seen/%s)}, template: '{"Parameters": {"Secret": {"Type": "String"}}, "Resources": {"Q": {
		"Type": "AWS::SQS::Queue", "Properties": {"KmsMasterKeyId": {"Fn::Sub": "{{resolve:secretsmanager:${Secret}}}"}}}}}'`
	for name, c := range map[string]struct{ referent, kind, spec, words string }{
		"a policy on a role": {"IAMRole", "IAMManagedPolicy", "properties: {policyDocument: {}, roles: [$(IAMRole/seen/id)]}", "only observes"},
		"a role's profile":   {"IAMRole", "IAMInstanceProfile", "properties: {roles: [$(IAMRole/seen/id)]}", "only observes"},
		"pods with a role": {"IAMRole", "EKSPodIdentityAssociation",
			"properties: {clusterName: prod, namespace: shop, serviceAccount: a, roleArn: $(IAMRole/seen/arn)}", "only observes"},
		"an add-on":         {"EKSCluster", "EKSAddon", "properties: {addonName: a, clusterName: $(EKSCluster/seen/id)}", "only observes"},
		"a bucket's policy": {"S3Bucket", "S3BucketPolicy", "properties: {policyDocument: {}, bucket: $(S3Bucket/seen/id)}", "only observes"},
		"a secret's value":  {"SecretsManagerSecret", "Stack", fmt.Sprintf(reads, "SecretsManagerSecret", "arn"), "secretPrefixes"},
		"a managed login":   {"RDSDBInstance", "Stack", fmt.Sprintf(reads, "RDSDBInstance", "masterUserSecretArn"), "secretPrefixes"},
	} {
		t.Run(name, func(t *testing.T) {
			world := resolvetest.New()
			account := world.Accounts["default"].Spec
			account.Allow, account.PermissionsBoundary = v1alpha1.Allow{Stacks: true}, "arn:aws:iam::123456789012:policy/boundary"
			account.WorkloadIdentity = &v1alpha1.WorkloadIdentity{PodIdentity: &v1alpha1.PodIdentity{ClusterName: "prod"}}
			referent, user := world.Put(seen(t, c.referent)), object(t, c.kind, "user", c.spec)
			for range 2 {
				refusal := resolved(t, world, user).Obstacles.Summary()
				require.NotNil(t, refusal)
				assert.Equal(t, v1alpha1.ReasonNotAllowed, refusal.Reason)
				assert.Contains(t, refusal.Message, c.words)
				// Its outputs would outlast the field.
				referent.Spec.Observe = nil
			}
			referent.Status.Observed = nil
			assert.Empty(t, resolved(t, world, user).Obstacles, "the same object, had Cairn made it")
		})
	}
}

func TestAnObservedObjectMakesNoSecretAndClaimsNoStack(t *testing.T) {
	secret := seen(t, "SecretsManagerSecret")
	secret.Spec.MovedFrom = &v1alpha1.MovedFrom{Name: "other"}
	_, claims := resolve.MovedFrom(secret)
	assert.False(t, claims)
	assert.Empty(t, resolve.SecretsMade(secret))
}

func TestAnObservedObjectIsNotSaidToHaveAPlannedARN(t *testing.T) {
	for _, kind := range []string{"Stack", "SQSQueue"} {
		world := resolvetest.New()
		world.Put(seen(t, kind))
		refusal := resolved(t, world, object(t, "SNSTopic", "user", "properties: {displayName: $("+kind+"/seen/subnets)}")).Obstacles.Summary()
		require.NotNil(t, refusal)
		assert.Contains(t, refusal.Message, "the choices are")
		assert.NotContains(t, refusal.Message, "plannedArn")
	}
}

func TestANewUserWaitsUntilAnObservedObjectHasFoundItsResource(t *testing.T) {
	const spec = `assumedBy: {services: [ec2.amazonaws.com]}, grants: [{kind: SQSQueue, name: seen, access: read}],
		dependsOn: [{kind: SQSQueue, name: seen}]`
	world := resolvetest.New()
	world.Accounts["default"].Spec.Allow.UnboundedIAM = true
	queue, role := world.Put(seen(t, "SQSQueue")), object(t, "IAMRole", "user", spec)
	resolution := resolved(t, world, role)
	require.Empty(t, resolution.Obstacles)
	assert.Contains(t, fmt.Sprint(resolution.Deployment.Parameters), queue.Status.Outputs["arn"])

	role.Spec.DependsOn = nil
	deployed := role.DeepCopy()
	deployed.Status.Stack = &v1alpha1.StackStatus{
		ID: "arn:aws:stack", Name: "cairn-user", Account: "default", AccountID: resolvetest.AccountID, Region: resolvetest.Region,
		References: resolution.Dependencies,
	}
	for reason, keepsItsUsers := range map[string]bool{v1alpha1.ReasonWaitingForResource: true, v1alpha1.ReasonNotAllowed: false} {
		queue.Status.Conditions[0].Status, queue.Status.Conditions[0].Reason = metav1.ConditionFalse, reason
		assert.Nil(t, resolved(t, world, role).Deployment, reason)
		assert.Equal(t, keepsItsUsers, resolved(t, world, deployed).Deployment != nil, reason)
	}
}

func TestAnObservedObjectPassesOnOnlyWhatItsMakerShares(t *testing.T) {
	world := resolvetest.New()
	world.Accounts["default"].Spec.Allow.UnboundedIAM = true
	maker, observer := object(t, "SQSQueue", "made", "sharedWith: [middle]"), seen(t, "SQSQueue")
	maker.Namespace, observer.Namespace, observer.Spec.SharedWith = "bank", "middle", []string{"*"}
	observer.Status.Observed.MadeBy = []resolve.ID{resolve.IDOf(maker)}
	world.Put(observer)
	for _, user := range []*v1alpha1.Resource{
		object(t, "SNSTopic", "user", "properties: {displayName: $(middle/SQSQueue/seen/arn)}"),
		object(t, "SNSTopic", "user", "dependsOn: [{namespace: middle, kind: SQSQueue, name: seen}]"),
		object(t, "IAMRole", "user", `assumedBy: {services: [ec2.amazonaws.com]},
			grants: [{namespace: middle, kind: SQSQueue, name: seen, access: read}]`),
	} {
		maker.Spec.SharedWith = []string{"middle"}
		world.Put(maker)
		refusal := resolved(t, world, user).Obstacles.Summary()
		require.NotNil(t, refusal)
		assert.Equal(t, v1alpha1.ReasonNotAllowed, refusal.Reason)
		assert.Contains(t, refusal.Message, "middle/SQSQueue/seen observes what another namespace made")
		assert.NotContains(t, refusal.Message, "bank")

		maker.Spec.SharedWith = []string{"middle", user.Namespace}
		world.Put(maker)
		assert.Empty(t, resolved(t, world, user).Obstacles)
	}
}

func TestNoTargetOfAnotherNamespaceTakesOutputsThatMayNoLongerBeObserved(t *testing.T) {
	for namespace, waits := range map[string]bool{"shop": false, "middle": true} {
		world, observer := resolvetest.New(), seen(t, "SQSQueue")
		observer.Namespace, observer.Spec.SharedWith = namespace, []string{"*"}
		observer.Status.Conditions[0].Status, observer.Status.Conditions[0].Reason = metav1.ConditionFalse, v1alpha1.ReasonNotAllowed
		world.Put(observer)
		user := object(t, "SNSTopic", "user", "outputs: {configMap: {data: {A: $("+namespace+"/SQSQueue/seen/arn)}}}")
		found, err := resolve.Lookup(world, resolve.Request{Object: user}, resolved(t, world, user).Rendered.Publication.Needs)
		require.NoError(t, err)
		assert.Equal(t, waits, len(found.Obstacles) > 0, namespace)
	}
}

func TestACycleIsNotBrokenAtAnObservedObject(t *testing.T) {
	world := resolvetest.New()
	world.Accounts["default"].Spec.Allow.Observe = []string{"*"}
	queue := world.Put(object(t, "SQSQueue", "seen", "observe: {tags: {a: $(EC2VPC/net/id)}}"))
	network := world.Put(object(t, "EC2VPC", "net", "dependsOn: [{kind: SQSQueue, name: seen}], properties: {cidrBlock: 10.0.0.0/16}"))
	for _, member := range []*v1alpha1.Resource{queue, network} {
		refusal := resolved(t, world, member).Obstacles.Summary()
		require.NotNil(t, refusal)
		assert.Equal(t, v1alpha1.ReasonReferenceCycle, refusal.Reason)
		assert.Contains(t, refusal.Message, "Remove one of the references")
	}
}
