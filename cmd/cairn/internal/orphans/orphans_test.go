package orphans

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// lost is a cluster that has kept its Accounts, Blueprints and one ConfigMap, and lost its objects.
type lost struct{ *clitest.Cluster }

func (l lost) GroupOf(kind string) string { return new(cluster.Client).GroupOf(kind) }

func (l lost) data(namespace, configMap string) map[string]string {
	data, _ := l.Data(reference.ConfigMap, namespace, configMap)
	return data
}

func (l lost) ConfigMaps(namespace string) []*corev1.ConfigMap {
	return []*corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{Name: "kept"}, Data: l.data(namespace, "kept")}}
}

func (l lost) bind(t *testing.T, object *bundle.Object) *templates.Deployment {
	lookup := func(need templates.Need) string {
		switch ref := need.Reference; ref.Source {
		case reference.ConfigMap:
			return l.data(object.Namespace, ref.Name)[ref.Key]
		case reference.AccountValue:
			account, err := l.Account(object.Status.Stack.Account)
			require.NoError(t, err)
			return account.Spec.Values[ref.Key]
		case reference.Secret:
			return "hunter2hunter2"
		default:
			outputs := l.Input.Object(resolve.Qualified(ref.Target(), object.Resource)).Status.Outputs
			if ref.Key == reference.PlannedARN {
				return outputs["arn"]
			}
			return outputs[ref.Key]
		}
	}
	deployment, err := object.Rendered.Bind(templates.Values{Place: clitest.Place, Seal: strings.ToUpper, Lookup: lookup})
	require.NoError(t, err)
	return deployment
}

// made leaves out the objects that only observe.
func (l lost) made() []*bundle.Object {
	return slices.DeleteFunc(slices.Clone(l.Input.Objects), (*bundle.Object).IsObserved)
}

// stacks returns the objects' stacks as AWS would read them back.
func (l lost) stacks(t *testing.T) (stacks []*stack) {
	for _, object := range l.made() {
		d := l.bind(t, object)
		s := &cfn.Stack{
			ID: object.Status.Stack.ID, Name: d.StackName, Status: cfn.StatusCreateComplete, Tags: d.Tags,
			Parameters: map[string]string{}, Outputs: map[string]string{},
		}
		for name, value := range d.Parameters {
			s.Parameters[name] = strings.NewReplacer("hunter2hunter2", "****", "é", "?").Replace(value)
		}
		for key, value := range object.Status.Outputs {
			s.Outputs[strings.ToUpper(key[:1])+key[1:]] = value
		}
		known, err := l.Account(object.Status.Stack.Account)
		require.NoError(t, err)
		account := &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: known.Name}, Spec: *known.Spec}
		stacks = append(stacks, &stack{
			Stack: s, place: clitest.Place, accounts: []*v1alpha1.Account{account},
			template: func() (string, error) { return d.Template, nil },
		})
	}
	return stacks
}

func allCovered(id) error { return nil }

func rebuilt(t *testing.T, file string) (lost, []*orphan, string) {
	surroundings, err := os.ReadFile("testdata/surroundings.yaml")
	require.NoError(t, err)
	objects, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	return rebuiltFrom(t, string(surroundings)+string(objects))
}

func rebuiltFrom(t *testing.T, objects string) (lost, []*orphan, string) {
	cluster := lost{clitest.Deploy(t, objects)}
	r := &rebuilder{clusterName: "demo", cluster: cluster, stacks: cluster.stacks(t)}
	orphans, _ := find(r.stacks, nil, allCovered)
	for _, o := range orphans {
		text, _ := o.stack.template()
		r.rebuild(o, text)
	}
	text, err := manifests(orphans)
	require.NoError(t, err)
	return cluster, orphans, text
}

func TestRebuiltManifestsHaveTheStacksFingerprints(t *testing.T) {
	cluster, orphans, text := rebuilt(t, "exact.yaml")
	clitest.Golden(t, "exact.golden", text)
	again, err := clitest.Load(t, text, cluster)
	require.NoError(t, err)
	require.Len(t, again.Objects, len(cluster.Input.Objects))
	for i, object := range again.Objects {
		assert.Equal(t, stored.ReadRecord(orphans[i].stack.Parameters).Fingerprint, cluster.bind(t, object).Fingerprint, object.Name)
		assert.Empty(t, orphans[i].Notes)
	}
}

func TestAManifestThatCannotBeExactChangesNothingOrIsSuspended(t *testing.T) {
	cluster, _, text := rebuilt(t, "inexact.yaml")
	clitest.Golden(t, "inexact.golden", text)
	assert.NotContains(t, text, "hunter2")
	again, err := clitest.Load(t, text, cluster)
	require.NoError(t, err)
	for i, object := range again.Objects {
		comparison, err := cluster.bind(t, object).Compare(cluster.bind(t, cluster.Input.Objects[i]).AsDeployed())
		require.NoError(t, err)
		assert.Equal(t, len(comparison.Changes) > 0, object.Spec.Suspend, object.Name)
	}
}

func TestNoSampleIsRebuiltIntoAnUnsuspendedChange(t *testing.T) {
	cluster, orphans, _ := rebuiltFrom(t, clitest.Samples(t))
	exact := 0
	for i, o := range orphans {
		require.NotNil(t, o.Manifest, o.Notes)
		if len(o.Notes) == 0 {
			exact++
		}
		if o.Manifest.Spec.Suspend {
			assert.Contains(t, strings.Join(o.Notes, " "), "it would remove", o.id)
			continue
		}
		text, err := manifests([]*orphan{o})
		require.NoError(t, err)
		again, err := clitest.Load(t, text, cluster)
		require.NoError(t, err)
		comparison, err := cluster.bind(t, again.Objects[0]).Compare(cluster.bind(t, cluster.made()[i]).AsDeployed())
		require.NoError(t, err)
		assert.Empty(t, comparison.Changes, text)
	}
	assert.Greater(t, exact, len(orphans)/4, "many refer to nothing that is gone")
}

func TestAProtectedStacksManifestAsksForTheSameProtection(t *testing.T) {
	for spec, approval := range map[string]v1alpha1.Approval{"protect: true": "", "protect: true, approval: Always": v1alpha1.ApprovalAlways} {
		_, found, _ := rebuiltFrom(t, `
- {apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: default}, spec: {region: eu-west-1, namespaceSelector: {}}}
- {apiVersion: s3.cairn.dev/v1alpha1, kind: S3Bucket, metadata: {name: b}, spec: {`+spec+`}}`)
		rebuilt := found[0].Manifest.Spec
		assert.Equal(t, new(true), rebuilt.Protect)
		assert.Equal(t, approval, rebuilt.Approval)
		assert.False(t, rebuilt.Suspend)
	}
}

func TestAReferenceToAnAccountsValueIsRecovered(t *testing.T) {
	_, orphans, text := rebuiltFrom(t, `
- {apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: default},
   spec: {region: eu-west-1, namespaceSelector: {}, values: {alike: vpc-1, vpc: vpc-1, subnets: "subnet-1,subnet-2"}}}
- {apiVersion: ec2.cairn.dev/v1alpha1, kind: EC2VPCEndpoint, metadata: {name: e},
   spec: {properties: {serviceName: s, vpcId: "$(cairn:values.vpc)", subnetIds: ["$(split:cairn:values.subnets)"]}}}`)
	require.Len(t, orphans, 1)
	assert.Contains(t, text, "$(cairn:values.vpc)")
	assert.Contains(t, text, "$(split:cairn:values.subnets)")
	assert.False(t, orphans[0].Manifest.Spec.Suspend)
}

func TestAStackUnderAnotherNameIsAdopted(t *testing.T) {
	cluster, orphans, _ := rebuilt(t, "exact.yaml")
	o := orphans[0]
	o.stack.Name = "cairn-former-name"
	text, _ := o.stack.template()
	(&rebuilder{clusterName: "demo", cluster: cluster}).rebuild(o, text)
	assert.Equal(t, &v1alpha1.Adopt{Stack: "cairn-former-name"}, o.Manifest.Spec.Adopt)
}

func TestOnlyAStackThatIsKnownToHaveNoObjectIsAnOrphan(t *testing.T) {
	cluster, _, _ := rebuilt(t, "exact.yaml")
	stacks := cluster.stacks(t)[:1]
	object := cluster.Input.Objects[0].Resource
	objects := map[id]*v1alpha1.Resource{resolve.IDOf(object): object}

	orphans, _ := find(stacks, objects, allCovered)
	assert.Empty(t, orphans)

	orphans, unjudged := find(stacks, nil, func(id) error { return errors.New("forbidden") })
	assert.Empty(t, orphans)
	assert.Len(t, unjudged, 1)

	object.Status.Stack.ID = "another"
	object.Status.Stack.Region = "us-east-1"
	orphans, _ = find(stacks, objects, allCovered)
	require.Len(t, orphans, 1)
	assert.True(t, orphans[0].displaced, "its manifest would overwrite the live object")

	object.Status.Stack = nil
	orphans, _ = find(stacks, objects, allCovered)
	assert.Empty(t, orphans, "the object may be about to re-attach")

	assert.True(t, belongsTo(stacks[0].Stack, "demo"))
	assert.False(t, belongsTo(stacks[0].Stack, "demo-2"))
}
