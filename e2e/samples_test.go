package e2e

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/internal/awsconfig"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates"
)

// sampleSet is all of config/samples, but for observedSamples and serviceSample, which has an Account of its own.
type sampleSet struct {
	account string
	// Instances can be applied only once their Blueprints are Ready.
	manifests, instances string
	blueprints           []string
	objects              []v1alpha1.ObjectReference
}

func samplesRead(t *testing.T) (set sampleSet) {
	top, err := filepath.Glob("../config/samples/*.yaml")
	require.NoError(t, err)
	nested, err := filepath.Glob("../config/samples/blueprints/*.yaml")
	require.NoError(t, err)
	for _, path := range slices.DeleteFunc(slices.Concat(top, nested), func(path string) bool { return path == serviceSample }) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		documents, err := harness.Decode(string(text))
		require.NoError(t, err, path)
		for _, document := range documents {
			set.add(t, document)
		}
	}
	return set
}

func (s *sampleSet) add(t *testing.T, document *unstructured.Unstructured) {
	into := &s.manifests
	switch kind := document.GetKind(); kind {
	case v1alpha1.KindAccount:
		s.account = harness.JSON(t, document.Object["spec"])
		return
	case v1alpha1.KindBlueprint:
		s.blueprints = append(s.blueprints, document.GetName())
	case "ConfigMap":
	default:
		object := v1alpha1.ObjectReference{Kind: kind, Name: document.GetName()}
		require.NotContains(t, s.objects, object, "two samples hold the same object")
		s.objects = append(s.objects, object)
		if document.GroupVersionKind().Group == v1alpha1.BlueprintGroup {
			into = &s.instances
		}
	}
	*into += "---\n" + harness.JSON(t, document.Object) + "\n"
}

func (s *sampleSet) apply(e *harness.Env) {
	e.Apply(s.manifests, "--server-side")
	for _, name := range s.blueprints {
		e.WaitReady(v1alpha1.KindBlueprint, name)
	}
	e.Apply(s.instances, "--server-side")
}

func TestEverySampleIsCreatedUpdatedAndDeleted(t *testing.T) {
	set := samplesRead(t)
	defaults, err := catalog.Select("default")
	require.NoError(t, err)
	for _, entry := range defaults {
		require.True(t, slices.ContainsFunc(set.objects, func(o v1alpha1.ObjectReference) bool { return o.Kind == entry.Kind }),
			"no sample has a %s", entry.Kind)
	}
	// So many CRDs would slow every later test in the shared cluster.
	operator := harness.OperatorOptions{Kinds: "default", NoPeriodicChecks: true}
	e := harness.New(t, harness.Options{Operator: operator, Account: set.account, OwnCluster: true})
	set.apply(e)

	created := map[v1alpha1.ObjectReference]*v1alpha1.Resource{}
	for _, o := range set.objects {
		created[o] = e.WaitAtRest(o.Kind, o.Name)
		require.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(created[o]), "%s: %s", o, harness.Message(created[o]))
		samplesCheckOutputs(t, e, created[o])
	}
	samplesObserve(t, e, created)
	samplesUpdate(t, e, created)
	samplesDelete(t, e, created)
}

func samplesCheckOutputs(t *testing.T, e *harness.Env, object *v1alpha1.Resource) {
	name, outputs := object.Kind+"/"+object.Name, object.Status.Outputs
	stack, _ := e.Cloud.Sim.Stack(object.Status.Stack.ID)
	assert.Equal(t, []string{"CREATE_IN_PROGRESS", "CREATE_COMPLETE"}, stack.Statuses[:2], name)
	assert.Nil(t, object.Status.Failure, name)
	assert.NotContains(t, e.Writes(object.Kind, object.Name), "DeleteStack", "%s needed a second try", name)
	assert.True(t, strings.HasPrefix(harness.Message(object), "AWS runs this spec"), "%s: %s", name, harness.Message(object))
	if awsType, inCatalog := catalog.ByKind(object.Kind); inCatalog {
		for _, output := range templates.DefaultOutputs(awsType) {
			if output.Condition == "" {
				assert.NotEmpty(t, outputs[output.Key], "%s of %s", output.Key, name)
			}
		}
		assert.Subset(t, templates.PossibleOutputs(awsType), slices.DeleteFunc(slices.Collect(maps.Keys(outputs)), func(key string) bool {
			// The Secret is read through these two.
			return object.Spec.Outputs.Secret != nil && (key == "clientSecretArn" || key == "masterUsername")
		}), name)
	}
	if arn, has := outputs["arn"]; has {
		assert.Regexp(t, `^arn:aws:[a-z0-9-]+:[a-z0-9-]*:\d*:[^{}]+$`, arn, name)
	}
	wanted := object.Spec.Outputs
	if wanted.ConfigMap.Name == "" {
		published := e.ConfigMap(object.Name + "-" + strings.ToLower(object.Kind))
		for key, value := range outputs {
			assert.Equal(t, value, published[templates.EnvName(key)], "%s of %s", key, name)
		}
	}
	if wanted.Secret != nil {
		data := e.Secret(wanted.Secret.Name)
		assert.NotEmpty(t, data, name)
		assert.NotContains(t, slices.Collect(maps.Values(data)), "", name)
	}
	if wanted.Service != nil {
		assert.True(t, e.Exists("Service", wanted.Service.Name), name)
	}
}

// samplesObserve reads each resource as an observed object would, and expects the outputs of the stack that made it.
func samplesObserve(t *testing.T, e *harness.Env, created map[v1alpha1.ObjectReference]*v1alpha1.Resource) {
	ctx, stop := context.WithCancel(t.Context())
	pool, err := cfn.NewPool(ctx, cfn.Options{AWS: new(awsconfig.From(e.Cloud.Config())), QPS: 1000})
	require.NoError(t, err)
	defer pool.Wait()
	defer stop()
	compared := map[string]bool{}
	for o, object := range created {
		awsType, inCatalog := catalog.ByKind(o.Kind)
		if !inCatalog {
			continue
		}
		place := templates.Place{AccountID: object.Status.Stack.AccountID, Region: object.Status.Stack.Region, Partition: "aws"}
		session, err := pool.Connect(ctx, cfn.Credentials{}, place.Region)
		require.NoError(t, err)
		made := e.Live(o.Kind, o.Name)
		read, err := session.ReadResource(ctx, awsType.Type, e.Cloud.Sim.Identifier(awsType.Type, cmp.Or(made.ARN, made.ID)))
		if cfn.ClassOf(err) == cfn.Unsupported || !assert.NoError(t, err, o) {
			continue
		}
		compared[o.Kind] = true
		observed := templates.ReadFound(awsType, place, read.Identifier, read.Properties).Outputs
		for _, output := range templates.DefaultOutputs(awsType) {
			// The first is about the stack's own policy, and the operator asks the service for the others.
			notInModel := output.Key == services.PolicyTargets || services.Of(awsType.Type).Read.Has(output.Key)
			if want, has := object.Status.Outputs[output.Key]; has && !notInModel {
				assert.Equal(t, want, observed[output.Key], "%s of %s", output.Key, o)
			}
		}
	}
	assert.Greater(t, len(compared), 60, "the kinds that could be read")
}

// samplesUpdate adds a tag, the one change that every kind takes. Nothing may be replaced for it unasked.
func samplesUpdate(t *testing.T, e *harness.Env, created map[v1alpha1.ObjectReference]*v1alpha1.Resource) {
	for o := range created {
		e.Patch(o.Kind, o.Name, "spec: {tags: {stage: two}}")
	}
	// An edit waits for those that it refers to, so the ones that stop are undone in whatever order they do.
	waiting, undone := maps.Clone(created), map[v1alpha1.ObjectReference]bool{}
	maps.DeleteFunc(waiting, func(o v1alpha1.ObjectReference, _ *v1alpha1.Resource) bool {
		awsType, inCatalog := catalog.ByKind(o.Kind)
		return !inCatalog || awsType.Tags == nil || !awsType.Tags.Replaces
	})
	e.Eventually("each kind whose tags replace it to stop or be updated", func() bool {
		for o := range waiting {
			switch harness.Reason(e.Get(o.Kind, o.Name)) {
			case v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonInvalidSpec: // The second is for a replacement under the same name.
				e.Patch(o.Kind, o.Name, "spec: {tags: {stage: null}}")
				undone[o] = true
				delete(waiting, o)
			case v1alpha1.ReasonAvailable:
				delete(waiting, o)
			}
		}
		return len(waiting) == 0
	})
	for o, before := range created {
		if undone[o] {
			e.WaitReady(o.Kind, o.Name)
			continue
		}
		after := e.WaitAtRest(o.Kind, o.Name)
		stack, _ := e.Cloud.Sim.Stack(after.Status.Stack.ID)
		assert.Equal(t, "UPDATE_COMPLETE two", stack.Status+" "+stack.Tags["stage"], "%s: %s", o, harness.Message(after))
		if _, approval := samplesDefaults(before); approval != v1alpha1.ApprovalNever {
			assert.Equal(t, before.Status.Outputs, after.Status.Outputs, o)
		}
	}
}

// samplesDefaults says what the docs promise, with the exceptions that depend on properties.
func samplesDefaults(object *v1alpha1.Resource) (v1alpha1.DeletionPolicy, v1alpha1.Approval) {
	awsType, inCatalog := catalog.ByKind(object.Kind)
	if !inCatalog {
		policies := map[string]v1alpha1.DeletionPolicy{
			"Postgres": v1alpha1.DeletionSnapshot, "StaticSite": v1alpha1.DeletionRetain, "WorkQueue": v1alpha1.DeletionDelete,
		}
		return policies[object.Kind], v1alpha1.ApprovalOnReplace
	}
	policy, approval := templates.Defaults(awsType)
	if properties := object.Spec.Properties; properties != nil {
		// A cluster's member and Memcached hold no data of their own.
		has := func(text string) bool { return strings.Contains(string(properties.Raw), text) }
		if strings.HasSuffix(object.Kind, "DBInstance") && has(`"dbClusterIdentifier"`) || has(`"engine":"memcached"`) {
			policy = v1alpha1.DeletionDelete
		}
	}
	return policy, approval
}

func samplesDelete(t *testing.T, e *harness.Env, created map[v1alpha1.ObjectReference]*v1alpha1.Resource) {
	retained := map[v1alpha1.ObjectReference]bool{}
	var retain func(v1alpha1.ObjectReference)
	retain = func(o v1alpha1.ObjectReference) {
		o.Namespace = ""
		if !retained[o] {
			retained[o] = true
			for _, dependency := range created[o].Status.Stack.References {
				retain(dependency)
			}
		}
	}
	for o, object := range created {
		if policy, _ := samplesDefaults(object); policy == v1alpha1.DeletionRetain {
			retain(o)
		}
		e.Delete(o.Kind, o.Name)
	}
	for o := range created {
		e.WaitGone(o.Kind, o.Name)
	}
	journal, resources := e.Cloud.Sim.Journal(), e.Cloud.Sim.Resources("")
	for o, object := range created {
		name := object.Status.Stack.Name
		policy, _ := samplesDefaults(object)
		_, stays := e.Cloud.Sim.Stack(name)
		assert.Equal(t, retained[o], stays, "whether the stack of %s stays", o)
		assert.Equal(t, retained[o],
			slices.ContainsFunc(resources, func(r cfntest.Resource) bool { return r.Stack == name }), "whether %s stays", o)
		snapshotted := slices.ContainsFunc(journal, func(entry cfntest.Entry) bool {
			return entry.Stack == name && entry.Event == cfntest.Snapshotted
		})
		assert.Equal(t, policy == v1alpha1.DeletionSnapshot && !retained[o], snapshotted, "whether %s left a snapshot", o)
	}
	for _, resource := range resources {
		assert.NotEmpty(t, resource.Stack, "the %s %s is in no stack", resource.Type, resource.ID)
	}
	assert.Empty(t, e.Kubectl("get", "configmaps,secrets,services", "-l", v1alpha1.LabelPublished, "-o", "name"))
	assert.Empty(t, e.Operator.LoggedErrors())
}
