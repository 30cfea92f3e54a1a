package status

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func TestABlueprintStandsAboveItsPendingInstancesAndAloneDecidesTheExitCode(t *testing.T) {
	key := id{Kind: v1alpha1.KindBlueprint, Name: "inbox"}
	blueprint := &v1alpha1.Blueprint{Spec: v1alpha1.BlueprintSpec{Kind: "Inbox"}, Status: v1alpha1.BlueprintStatus{
		Revision:   "abc",
		Conditions: []metav1.Condition{{Type: "Ready", Status: "True", Reason: "RolloutPaused", Message: "1 of 3 instances run it"}},
		Pending:    []v1alpha1.PendingInstances{{Instances: []string{"shop/waits"}}, {Instances: []string{"bank/broken"}}},
	}}
	conditions := map[string][]metav1.Condition{
		"waits":  {{Type: "Ready", Status: "True", Reason: "Available"}, {Type: "UpdatePending", Message: "the rollout is paused"}},
		"broken": {{Type: "Ready", Status: "False", Reason: "NotAllowed"}, {Type: "Stalled", Status: "True"}},
	}
	get := func(which id) (*v1alpha1.Resource, error) {
		return &v1alpha1.Resource{Status: v1alpha1.ResourceStatus{Conditions: conditions[which.Name]}}, nil
	}
	g := buildForBlueprint(key, blueprint, nil, get)
	assert.Regexp(t, `Blueprint/inbox +RolloutPaused +abc\n.*1 of 3 instances run it\n`+
		`.*shop/Inbox/waits +Available *\n.*update pending: the rollout is paused\n.*bank/Inbox/broken +NotAllowed`,
		drawTree(g, ui.PainterFor(nil), time.Time{}))
	assert.NoError(t, verdict(g))
	assert.Equal(t, ui.Exit{Code: ui.ExitNotReady}, verdict(buildForBlueprint(key, nil, errors.New("no answer"), get)))
}
