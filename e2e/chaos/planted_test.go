package chaos

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// These tests play a faulty operator through a real wire and simulator, to show that the checks during a run can fail.

type impostor struct {
	*wire
	t *testing.T
}

var jobs = slot{queue, "queue", 0}

const jobsStack = "cairn-test-shop-queue0"

func newImpostor(t *testing.T) impostor {
	cloud := harness.StartSimulator(cfntest.Options{})
	t.Cleanup(func() { require.NoError(t, cloud.Stop()) })
	o := &operator{cloud: cloud, log: newHistory(), random: rand.New(rand.NewPCG(1, 1))}
	i := impostor{o.newWire(t.Context()), t}
	i.says(v1alpha1.ReasonCreating)
	require.NoError(t, i.deploys("CreateStack", "1", time.Now()))
	return i
}

// RoundTrip is an API server that accepts everything.
func (impostor) RoundTrip(*http.Request) (*http.Response, error) {
	return jsonResponse(http.StatusOK, nil), nil
}

func (i impostor) says(reason string) {
	object := saying(reason)
	object.Status.Stack = &v1alpha1.StackStatus{Name: jobsStack}
	body, err := json.Marshal(object)
	require.NoError(i.t, err)
	_, err = kubeWire{i.wire, i}.RoundTrip(httptest.NewRequest(http.MethodPut, "/sqsqueues/queue0/status", bytes.NewReader(body)))
	require.NoError(i.t, err)
}

func (i impostor) deploys(action, setting string, signed time.Time) error {
	form := url.Values{"Action": {action}, "Version": {"2010-05-15"}, "StackName": {jobsStack}, "TemplateBody": {
		`{"Resources": {"Main": {"Type": "AWS::SQS::Queue", "Properties": {"VisibilityTimeout": ` + setting + `}}}}`,
	}}
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/"+harness.Region+"/cloudformation/aws4_request")
	request.Header.Set("X-Amz-Date", signed.UTC().Format(signatureTime))
	response, err := awsWire{i.wire}.Do(request)
	if err == nil {
		require.Equal(i.t, http.StatusOK, response.StatusCode)
	}
	return err
}

// broken lists what the wire found, if the object's spec has had this setting all along.
func (i impostor) broken(setting int) (found []invariant) {
	w := world{requests: newRequests(), claims: i.log.allClaims()}
	w.add(jobs, version{spec: spec{Setting: setting}}, time.Time{}, time.Time{})
	for _, v := range append(w.checkClaims(), i.log.violations()...) {
		found = append(found, v.invariant)
	}
	return found
}

func TestReadyIsComparedWithTheStackAsItIsSaid(t *testing.T) {
	i := newImpostor(t)
	i.says(v1alpha1.ReasonAvailable)
	assert.Empty(t, i.broken(1))
	assert.Equal(t, []invariant{matchesAWS}, i.broken(2))
}

func TestReadyDuringAnUpdateIsAViolation(t *testing.T) {
	i := newImpostor(t)
	defer i.cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack"})()
	require.NoError(t, i.deploys("UpdateStack", "2", time.Now()))
	i.says(v1alpha1.ReasonAvailable)
	assert.Equal(t, []invariant{matchesAWS}, i.broken(1))
}

func TestAWriteUnderAReadyObjectIsAViolation(t *testing.T) {
	i := newImpostor(t)
	i.says(v1alpha1.ReasonAvailable)
	require.NoError(t, i.deploys("UpdateStack", "2", time.Now()))
	assert.Equal(t, []invariant{matchesAWS}, i.broken(1))
}

func TestAnOldLeaderIsBlamedOnlyForWritesThatItSignsAfterItsPause(t *testing.T) {
	i := newImpostor(t)
	i.tenure = &tenure{frozen: second(1), resumed: second(9)}
	assert.ErrorIs(t, i.deploys("UpdateStack", "2", second(0)), errLost)
	assert.Empty(t, i.broken(1))
	require.NoError(t, i.deploys("UpdateStack", "2", second(9)))
	assert.Equal(t, []invariant{oneWriter}, i.broken(1))
}
