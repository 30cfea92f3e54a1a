package blueprint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

// Parameters for template.
const (
	delay = "Delay: {Type: String, Default: none}"
	owner = "Owner: {Type: String, Default: nobody}"
)

// template makes a queue, with a tag for each parameter.
func template(parameters ...string) string {
	var tags []string
	for _, parameter := range parameters {
		name, _, _ := strings.Cut(parameter, ":")
		tags = append(tags, fmt.Sprintf("{Key: %[1]s, Value: {Ref: %[1]s}}", name))
	}
	return fmt.Sprintf("Parameters: {%s}\nResources:\n  Queue: {Type: AWS::SQS::Queue, Properties: {Tags: [%s]}}\n",
		strings.Join(parameters, ", "), strings.Join(tags, ", "))
}

// scene is one Blueprint, its controller and its cluster.
type scene struct {
	*cluster
	controller *Controller
	cache      client.Client
	blueprint  *v1alpha1.Blueprint
	// woken names the instances that were queued. The one named reader has read the Blueprint.
	woken []string
}

func newScene(t *testing.T, kind string, parameters ...string) *scene {
	scheme := runtime.NewScheme()
	require.NoError(t, v1alpha1.AddToScheme(scheme))
	require.NoError(t, corev1.AddToScheme(scheme))
	s := &scene{cluster: newCluster(t, kind), cache: fake.NewClientBuilder().WithScheme(scheme).Build()}
	s.blueprint = &v1alpha1.Blueprint{ObjectMeta: metav1.ObjectMeta{Name: "inbox"}, Spec: v1alpha1.BlueprintSpec{Kind: kind}}
	s.edit(parameters...)
	s.restart()
	return s
}

// served is a scene whose Blueprint is Ready, and whose instances run its revision with no properties of their own.
func served(t *testing.T, instances int, parameters ...string) *scene {
	s := newScene(t, "Inbox", parameters...)
	outcome := s.sync()
	require.True(t, outcome.IsReady(), outcome)
	for i := range instances {
		name := string(rune('a' + i))
		require.True(t, s.apply(name, nil))
		s.finish(name)
	}
	s.list()
	return s
}

func (s *scene) restart() {
	board := wake.NewBoard(func(id resolve.ID) { s.woken = append(s.woken, id.Name) })
	board.Begin(s.id("reader")).Add(wake.Blueprint(s.kind))
	s.controller = &Controller{Cluster: "test", Registry: NewRegistry(s.cache, board), Objects: s.cluster, CRDs: s.cluster}
}

func (s *scene) id(name string) resolve.ID {
	return resolve.ID{Kind: s.kind, Namespace: "shop", Name: name}
}

func (s *scene) edit(parameters ...string) { s.blueprint.Spec.Template = template(parameters...) }

// recreate removes the Blueprint by force, and applies it again.
func (s *scene) recreate(parameters ...string) {
	s.controller.Gone(s.blueprint.Name)
	s.blueprint.Status = v1alpha1.BlueprintStatus{}
	s.edit(parameters...)
}

// trySync is one pass, whose status is saved unless it fails.
func (s *scene) trySync() (*report.Outcome, error) {
	next := s.blueprint.DeepCopy()
	result, err := s.controller.Sync(s.t.Context(), next)
	if err != nil {
		return nil, err
	}
	s.blueprint = next
	if result.Saved != nil {
		result.Saved()
	}
	return result.Outcome, nil
}

func (s *scene) sync() *report.Outcome {
	s.t.Helper()
	outcome, err := s.trySync()
	require.NoError(s.t, err)
	return outcome
}

func (s *scene) find() *resolve.Blueprint {
	s.t.Helper()
	found, err := s.controller.Registry.Find(s.t.Context(), s.kind)
	require.NoError(s.t, err)
	return found
}

// turns names the instances that may take the latest revision.
func (s *scene) turns() []string {
	found := s.find()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.etcd)), func(name string) bool { return !found.HasTurn(s.id(name)) })
}

// take has an instance follow the latest revision, which its stack does not run yet.
func (s *scene) take(name, reason string) {
	status := s.statuses[name]
	status.Blueprint = &v1alpha1.InstanceStatus{Revision: s.blueprint.Status.Revision, AppliedRevision: status.Blueprint.AppliedRevision}
	s.statuses[name] = status
	s.setReason(name, reason)
}

// finish has an instance's stack run the latest revision.
func (s *scene) finish(name string) {
	revision := s.blueprint.Status.Revision
	s.statuses[name] = v1alpha1.ResourceStatus{Blueprint: &v1alpha1.InstanceStatus{Revision: revision, AppliedRevision: revision}}
	s.setReason(name, v1alpha1.ReasonAvailable)
}

func (s *scene) setReason(name, reason string) {
	status := s.statuses[name]
	status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}}
	if reason == v1alpha1.ReasonUpdateFailed {
		status.Failure = &v1alpha1.Failure{Reason: reason}
	}
	s.statuses[name] = status
}

// atCall runs a function ahead of the nth call to the API server from now, counting from 0. Its result says whether
// there has been such a call.
func (s *scene) atCall(n int, run func() error) (reached func() bool) {
	calls := 0
	s.beforeCall = func(string) error {
		calls++
		if calls == n+1 {
			return run()
		}
		return nil
	}
	return func() bool { return calls > n }
}

func (s *scene) failCall(name string, err error) {
	s.beforeCall = func(called string) error {
		if called == name {
			return err
		}
		return nil
	}
}
