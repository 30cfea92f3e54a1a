package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates"
)

func TestWhichAccountAnObjectUses(t *testing.T) {
	annotated := &metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationAccount: "team"}}
	queue := object(t, "SQSQueue", "q", "")
	assert.Equal(t, "default", resolve.AccountName(queue, nil))
	assert.Equal(t, "team", resolve.AccountName(queue, annotated))
	queue.Spec.Account = "own"
	assert.Equal(t, "own", resolve.AccountName(queue, annotated))

	queue.Status.Stack = &v1alpha1.StackStatus{Account: "earlier"}
	assert.Equal(t, "own", resolve.AccountName(queue, annotated), "no stack was made")
	queue.Status.Operation = &v1alpha1.Operation{}
	assert.Equal(t, "earlier", resolve.AccountName(queue, annotated), "one may have been")
}

func TestAStackStaysWhereItWasMade(t *testing.T) {
	world := resolvetest.New()
	world.Accounts["default"].Spec.AllowedRegions = []string{"us-east-1"}
	fresh := resolved(t, world, object(t, "SQSQueue", "q", "region: us-east-1")).Placement
	assert.Equal(t, templates.Place{AccountID: resolvetest.AccountID, Region: "us-east-1", Partition: "aws"}, fresh.Place)

	for spec, field := range map[string]string{
		"region: us-east-1": "spec.region", "account: other": "spec.account", "adopt: {stack: cairn-other}": "spec.adopt.stack",
	} {
		queue := deployed(object(t, "SQSQueue", "q", spec))
		r := resolved(t, world, queue)
		requireObstacle(t, r, v1alpha1.ReasonInvalidSpec, field+": it is fixed at")
		assert.Nil(t, r.Deployment)

		placement, obstacles, err := resolve.Place(world, queue, resolvetest.Cluster)
		require.NoError(t, err)
		require.Empty(t, obstacles, "such an object can still be deleted")
		assert.Equal(t, resolvetest.Region, placement.Region)
		assert.Equal(t, queue.Status.Stack.Name, placement.StackName)
	}
}

func unselect(a *resolve.Account) {
	a.Spec.NamespaceSelector.MatchLabels = map[string]string{"aws": "yes"}
}

func TestWhatKeepsAnObjectFromItsAccount(t *testing.T) {
	for name, c := range map[string]struct {
		spec          string
		hasStack      bool
		edit          func(*resolve.Account)
		reason, words string
	}{
		"missing":       {spec: "account: absent", reason: v1alpha1.ReasonWaitingForAccount, words: "there is no Account absent"},
		"region":        {spec: "region: us-east-1", reason: v1alpha1.ReasonNotAllowed, words: "does not allow us-east-1"},
		"foreign stack": {spec: "adopt: {stack: theirs}", reason: v1alpha1.ReasonInvalidSpec, words: "only a stack that Cairn made"},
		"not selected":  {edit: unselect, hasStack: true, reason: v1alpha1.ReasonNotAllowed, words: "does not select shop"},
		"not Ready": {
			edit: func(a *resolve.Account) { a.Problem = "denied" }, reason: v1alpha1.ReasonWaitingForAccount, words: "not Ready: denied",
		},
		"deleted": {edit: func(a *resolve.Account) { a.Deleted = true }, reason: v1alpha1.ReasonWaitingForAccount, words: "no new stacks"},
		"moved": {
			edit: func(a *resolve.Account) { a.ID = "999999999999" }, hasStack: true,
			reason: v1alpha1.ReasonAccountChanged, words: "now reaches 999999999999",
		},
	} {
		t.Run(name, func(t *testing.T) {
			world, queue := resolvetest.New(), object(t, "SQSQueue", "q", c.spec)
			if c.edit != nil {
				c.edit(world.Accounts["default"])
			}
			if c.hasStack {
				deployed(queue)
			}
			r := resolved(t, world, queue)
			requireObstacle(t, r, c.reason, c.words)
			assert.Nil(t, r.Placement)
			assert.Nil(t, r.Rendered)
		})
	}
}

func TestADeletedAccountGoesOnServingItsStacks(t *testing.T) {
	world := resolvetest.New()
	world.Accounts["default"].Deleted = true
	assert.Empty(t, resolved(t, world, deployed(object(t, "SQSQueue", "q", ""))).Obstacles)
}

func TestAnUncheckedAccountRefusesAtOnceAndPermitsNothing(t *testing.T) {
	world, queue := resolvetest.New(), object(t, "SQSQueue", "q", "region: us-east-1")
	world.Accounts["default"].Unchecked = true
	_, err := resolve.Resolve(world, request(queue))
	require.ErrorIs(t, err, resolve.ErrLoading)

	unselect(world.Accounts["default"])
	r := resolved(t, world, queue)
	requireObstacle(t, r, v1alpha1.ReasonNotAllowed, "does not select shop")
	assert.Len(t, r.Obstacles, 1, "the namespace learns nothing of the Account's regions")
}

func TestCheckAccount(t *testing.T) {
	assert.Empty(t, resolve.CheckAccount(&v1alpha1.AccountSpec{Tags: map[string]string{"team": "shop"}}))
	obstacles := resolve.CheckAccount(&v1alpha1.AccountSpec{
		NamespaceSelector: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "a", Operator: "Like"}}},
		Tags:              map[string]string{"aws:team": "shop"},
	})
	require.Len(t, obstacles, 2)
	assert.Equal(t, "spec.namespaceSelector", obstacles[0].Field)
	assert.Contains(t, obstacles[1].Field, "spec.tags")
}
