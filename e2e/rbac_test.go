package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// assertRights checks actions written as "verb resource.group/subresource".
func assertRights(t *testing.T, user *harness.User, namespace string, want map[string]bool) {
	t.Helper()
	for action, allowed := range want {
		verb, target, _ := strings.Cut(action, " ")
		name, subresource, _ := strings.Cut(target, "/")
		resource := schema.ParseGroupResource(name)
		got, err := user.Can(t.Context(), authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: verb, Group: resource.Group, Resource: resource.Resource, Subresource: subresource,
		})
		require.NoError(t, err)
		assert.Equal(t, allowed, got, "%s in namespace %q", action, namespace)
	}
}

func TestOperatorCannotCreateOrDeleteWhatUsersOwn(t *testing.T) {
	e := harness.NewBare(t)
	operator, err := e.Cluster.OperatorUser(t.Context())
	require.NoError(t, err)
	assertRights(t, operator, "", map[string]bool{
		"patch sqsqueues.sqs.cairn.dev":                         true,
		"update sqsqueues.sqs.cairn.dev/status":                 true,
		"update databases.blueprints.cairn.dev/finalizers":      true,
		"create sqsqueues.sqs.cairn.dev":                        false,
		"delete sqsqueues.sqs.cairn.dev":                        false,
		"delete stacks.cairn.dev":                               false,
		"create accounts.cairn.dev":                             false,
		"create customresourcedefinitions.apiextensions.k8s.io": true,
		"delete customresourcedefinitions.apiextensions.k8s.io": false,
		"create serviceaccounts/token":                          false,
		"create pods":                                           false,
		"create rolebindings.rbac.authorization.k8s.io":         false,
		"create clusterroles.rbac.authorization.k8s.io":         false,
		"update leases.coordination.k8s.io":                     false,
	})
	assertRights(t, operator, harness.SystemNamespace, map[string]bool{"update leases.coordination.k8s.io": true})
	assertRights(t, operator, "", map[string]bool{"delete validatingadmissionpolicybindings.admissionregistration.k8s.io": false})
}

func TestNamespacedOperatorReachesNoOtherNamespace(t *testing.T) {
	e := harness.NewBare(t)
	operator, err := e.Cluster.OperatorUser(t.Context(), e.Namespace)
	require.NoError(t, err)
	for _, namespace := range []string{e.Namespace, "default", harness.SystemNamespace, ""} {
		served := namespace == e.Namespace
		assertRights(t, operator, namespace, map[string]bool{
			"list secrets": served, "watch sqsqueues.sqs.cairn.dev": served, "get stacks.cairn.dev": served,
		})
	}
	assertRights(t, operator, "kube-system", map[string]bool{"get namespaces": true})
}

func TestUserRolesKeepIAMApartAndEveryARNReadable(t *testing.T) {
	e := harness.NewBare(t)
	for _, role := range []string{harness.RoleView, harness.RoleEdit, harness.RoleEditIAM, harness.RoleEditInstances} {
		t.Run(role, func(t *testing.T) {
			user := e.For(t).AsTenant(role).User
			assertRights(t, user, e.Namespace, map[string]bool{
				"get sqsqueues.sqs.cairn.dev":                          true,
				"get iamroles.iam.cairn.dev":                           true,
				"get stacks.cairn.dev":                                 true,
				"create sqsqueues.sqs.cairn.dev":                       role == harness.RoleEdit,
				"create iamroles.iam.cairn.dev":                        role == harness.RoleEditIAM,
				"create stacks.cairn.dev":                              role == harness.RoleEditIAM,
				"create cloudformationstacks.cloudformation.cairn.dev": role == harness.RoleEditIAM,
				"get databases.blueprints.cairn.dev":                   true,
				"create databases.blueprints.cairn.dev":                role == harness.RoleEditInstances,
				"create blueprints.cairn.dev":                          false,
				"patch sqsqueues.sqs.cairn.dev/status":                 false,
				"update iamroles.iam.cairn.dev/status":                 false,
				"patch accounts.cairn.dev":                             false,
			})
			assertRights(t, user, "default", map[string]bool{"get sqsqueues.sqs.cairn.dev": false})
		})
	}
}

func TestInstancesRoleWritesKindsMadeLaterButNotTheirStatus(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue"}})
	developer := e.AsTenant(harness.RoleEditInstances)
	e.ServeBlueprint("Mailbox", harness.QueueTemplate("", ""), "")

	assert.NotEmpty(t, developer.CreateReady("Mailbox", "inbox", "").Status.Outputs)
	assert.ErrorContains(t, developer.TryApply(harness.Queue("raw", "")), "forbidden")

	forge := func() error {
		inbox := harness.Object(e.Namespace, "Mailbox", "inbox")
		patch := mergePatch(t, `status: {stack: {name: another}}`)
		return developer.User.Client.Status().Patch(t.Context(), inbox, patch, client.DryRunAll)
	}
	e.Eventually("the policy to take effect", func() bool { return forge() != nil })
	assert.ErrorContains(t, forge(), "may write an instance's status")

	developer.Patch("Mailbox", "inbox", "spec: {deletionPolicy: Delete}")
	developer.WaitReady("Mailbox", "inbox")
	developer.Remove("Mailbox", "inbox")
}
