package approve

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestOnlyYesOnATerminalApproves(t *testing.T) {
	for answer, approves := range map[string]bool{
		"y\n": true, "  YES\r\n": true, "\n": false, "no\n": false, "yesterday\n": false, "y": false, "": false,
	} {
		assert.Equal(t, approves, confirm(strings.NewReader(answer), io.Discard, true) == nil, "%q", answer)
	}
	assert.ErrorContains(t, confirm(strings.NewReader("y\n"), io.Discard, false), "--yes")
}

func TestOnlyTheCurrentPlanCanBeApproved(t *testing.T) {
	target := v1alpha1.ObjectReference{Kind: "SQSQueue", Namespace: "shop", Name: "orders"}
	object := &v1alpha1.Resource{}
	assert.ErrorContains(t, checkPending(target, nil, ""), "there is no SQSQueue/orders")
	assert.ErrorContains(t, checkPending(target, object, ""), "has no plan")

	object.Status.Plan = &v1alpha1.Plan{ID: "plan-1"}
	assert.NoError(t, checkPending(target, object, ""))
	assert.NoError(t, checkPending(target, object, "plan-1"))
	assert.ErrorContains(t, checkPending(target, object, "plan-0"), "is now plan-1")

	object.Generation++
	assert.ErrorContains(t, checkPending(target, object, "plan-1"), "has not seen the latest edit")
}

func TestAPlanThatChangesNoResourceSaysSo(t *testing.T) {
	var out strings.Builder
	plan := &v1alpha1.Plan{ID: "plan-1", Purpose: v1alpha1.PlanUpdate}
	assert.NoError(t, (&flags{}).show(&out, v1alpha1.ObjectReference{Kind: "SQSQueue", Name: "jobs"}, plan))
	assert.Contains(t, out.String(), "no resource changes")
}
