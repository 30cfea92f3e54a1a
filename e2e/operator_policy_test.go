package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func mergePatch(t *testing.T, patch string) client.Patch {
	data, err := yaml.YAMLToJSON([]byte(patch))
	require.NoError(t, err, patch)
	return client.RawPatch(types.MergePatchType, data)
}

// dryRun asks the API server what it would say to a user's writes. A refusal is a part of its message, or "" for none.
type dryRun struct {
	t *testing.T
	e *harness.Env
}

func (d dryRun) decode(manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	require.NoError(d.t, yaml.Unmarshal([]byte(manifest), object), manifest)
	object.SetNamespace(d.e.Namespace)
	return object
}

// given makes an object for real, as the administrator.
func (d dryRun) given(manifest string) *unstructured.Unstructured {
	object := d.decode(manifest)
	require.NoError(d.t, d.e.Cluster.Admin.Client.Create(d.t.Context(), object), manifest)
	return object
}

func (d dryRun) create(manifest, refusal string) {
	d.t.Helper()
	assertAdmission(d.t, d.e.User.Client.Create(d.t.Context(), d.decode(manifest), client.DryRunAll), refusal, manifest)
}

func (d dryRun) patch(object *unstructured.Unstructured, patch, refusal string) {
	d.t.Helper()
	err := d.e.User.Client.Patch(d.t.Context(), object.DeepCopy(), mergePatch(d.t, patch), client.DryRunAll)
	assertAdmission(d.t, err, refusal, object.GetName()+": "+patch)
}

func (d dryRun) patchStatus(object *unstructured.Unstructured, patch, refusal string) {
	d.t.Helper()
	err := d.e.User.Client.Status().Patch(d.t.Context(), object.DeepCopy(), mergePatch(d.t, patch), client.DryRunAll)
	assertAdmission(d.t, err, refusal, object.GetName()+": "+patch)
}

func (d dryRun) delete(object *unstructured.Unstructured, refusal string) {
	d.t.Helper()
	assertAdmission(d.t, d.e.User.Client.Delete(d.t.Context(), object, client.DryRunAll), refusal, "deleting "+object.GetName())
}

const (
	danglingOwner = `{apiVersion: v1, kind: ConfigMap, name: none, uid: none}`
	otherOwners   = `metadata: {ownerReferences: [` + danglingOwner + `]}`
	// The garbage collector leaves alone what belongs to a kind that is not installed.
	cairnOwner = `{apiVersion: sns.cairn.dev/v1alpha1, kind: SNSTopic, name: news, uid: news, controller: true}`
	ownedBy    = `annotations: {cairn.dev/owner: SNSTopic/news}`
	marks      = `labels: {cairn.dev/published: "true"}, ` + ownedBy
	published  = marks + `, ownerReferences: [` + cairnOwner + `]`
)

func coreManifest(kind, name, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s, %s}\n%s", kind, name, metadata, rest)
}

// unboundOperator gives a release's ServiceAccount every right, so that only the policy can refuse it.
func unboundOperator(t *testing.T, e *harness.Env, name string) *harness.Env {
	e.Kubectl("create", "clusterrolebinding", name, "--clusterrole=cluster-admin", "--serviceaccount="+e.Namespace+":"+name)
	user, err := e.Cluster.ServiceAccount(t.Context(), e.Namespace, name)
	require.NoError(t, err)
	e.Eventually("the binding to take effect", func() bool {
		allowed, err := user.Can(t.Context(), authorizationv1.ResourceAttributes{Verb: "*", Group: "*", Resource: "*"})
		return err == nil && allowed
	})
	operator := *e
	operator.User = user
	return &operator
}

// Every operator in these tests runs under the policy, which shows that it lets the job through. This shows what it stops.
func TestChartHoldsTheOperatorToItsJob(t *testing.T) {
	e := harness.NewCluster(t)
	installChart(e)
	e.InstallCRDs("SQSQueue")
	operator := unboundOperator(t, e, "cairn")
	require.NoError(t, operator.User.WaitUnderOperatorPolicy(t.Context(), e.Namespace))

	for name, check := range map[string]func(dryRun){
		"objects": checkObjectWrites, "targets": checkTargetWrites, "guards": checkGuardsWrites,
		"service accounts": checkServiceAccountWrites, "CRDs": checkCRDWrites, "leases and events": checkLeaseAndEventWrites,
		"leftovers": checkLeftoverWrites,
	} {
		t.Run(name, func(t *testing.T) { check(dryRun{t, operator.For(t)}) })
	}

	t.Run("a second release has a policy of its own, which a value turns off", func(t *testing.T) {
		e := e.For(t)
		const values = "--set=account.create=false,serviceAccount.name=second,namespaces={default}"
		installRelease(e, "other", values)
		second := unboundOperator(t, e, "second")
		require.NoError(t, second.User.WaitUnderOperatorPolicy(t.Context(), e.Namespace))

		installRelease(e, "other", values, "--set=operatorPolicy.create=false")
		plain := coreManifest("ConfigMap", "plain", "", "")
		e.Eventually("the policy to go", func() bool { return second.TryApply(plain, "--dry-run=server") == nil })
		dryRun{t, operator}.create(plain, "that it publishes")
	})
}

func checkObjectWrites(d dryRun) {
	const refused = "of a Cairn object"
	const metadata = "\nmetadata: {name: kept, labels: {team: a}, annotations: {note: a}, finalizers: [example.com/hold]}"
	for _, c := range []struct{ manifest, edit string }{
		{"apiVersion: sqs.cairn.dev/v1alpha1\nkind: SQSQueue\nspec: {approval: Always}", `spec: {approval: Never}`},
		{"apiVersion: cairn.dev/v1alpha1\nkind: Stack\nspec: {template: a}", `spec: {deletionPolicy: Delete}`},
		{"apiVersion: cairn.dev/v1alpha1\nkind: Account\nspec: {region: eu-west-1, namespaceSelector: {}}", `spec: {allow: {stacks: true}}`},
		{"apiVersion: cairn.dev/v1alpha1\nkind: Blueprint\nspec: {kind: Kept, template: a}", `spec: {template: b}`},
	} {
		d.create(c.manifest+metadata, refused)
		object := d.given(c.manifest + metadata)
		d.delete(object, refused)
		d.patchStatus(object, `status: {observedGeneration: 1}`, "")
		for patch, refusal := range map[string]string{
			`metadata: {finalizers: [example.com/hold, cairn.dev/finalizer]}`: "",
			`metadata: {annotations: {cairn.dev/retained-for: a/Stack/b}}`:    "",
			`metadata: {annotations: {cairn.dev/moving: name=a}}`:             "",
			`metadata: {annotations: {cairn.dev/move-to: a}}`:                 refused,
			c.edit:                               refused,
			otherOwners:                          refused,
			`metadata: {labels: {team: b}}`:      refused,
			`metadata: {labels: null}`:           refused,
			`metadata: {annotations: null}`:      refused,
			`metadata: {finalizers: null}`:       refused,
			`metadata: {annotations: {note: b}}`: refused,
			`metadata: {annotations: {cairn.dev/approve: plan-1}}`:      refused,
			`metadata: {finalizers: [example.com/hold, example.com/b]}`: refused,
			`{metadata: {generation: 1}, ` + c.edit + `}`:               refused,
		} {
			d.patch(object, patch, refusal)
		}

		viaStatus := object.DeepCopy()
		patch := mergePatch(d.t, otherOwners+"\n"+c.edit)
		require.NoError(d.t, d.e.User.Client.Status().Patch(d.t.Context(), viaStatus, patch))
		assert.Empty(d.t, viaStatus.GetOwnerReferences())
		assert.Equal(d.t, object.Object["spec"], viaStatus.Object["spec"])
	}
}

func checkLeftoverWrites(d dryRun) {
	const refused = "of a Leftover's metadata"
	const manifest = "apiVersion: cairn.dev/v1alpha1\nkind: Leftover\nspec: {type: a, id: b, reason: Replaced, account: c, accountId: d, " +
		"region: e, cluster: f, leftAt: '2026-01-01T00:00:00Z', object: {kind: Stack, namespace: g, name: h}}\n"
	d.create(manifest+"metadata: {name: left, labels: {cairn.dev/name: h}}", "")
	d.create(manifest+"metadata: {name: left, labels: {team: a}}", refused)
	left := d.given(manifest + "metadata: {name: left, annotations: {note: a}}")
	d.delete(left, "")
	for _, patch := range []string{otherOwners, `metadata: {finalizers: [example.com/hold]}`, `metadata: {annotations: {note: b}}`} {
		d.patch(left, patch, refused)
	}
}

func checkTargetWrites(d dryRun) {
	const refused = "that it publishes"
	const alias = "spec: {type: ExternalName, externalName: db.example.com}"
	const foreignController = `ownerReferences: [{apiVersion: notcairn.dev/v1, kind: Job, name: j, uid: j, controller: true}]`
	for kind, rest := range map[string]string{"ConfigMap": "", "Secret": "", "Service": alias} {
		d.create(coreManifest(kind, "new", published, rest), "")
		for _, metadata := range []string{
			"", marks, marks + ", " + foreignController, `ownerReferences: [` + cairnOwner + `]`,
			published + ", finalizers: [example.com/hold]", marks + `, ownerReferences: [` + cairnOwner + `, ` + danglingOwner + `]`,
		} {
			d.create(coreManifest(kind, "new", metadata, rest), refused)
		}

		for name, c := range map[string]struct{ metadata, refusal string }{
			"own":        {published, ""},
			"restored":   {marks, ""},
			"unlabelled": {`ownerReferences: [` + cairnOwner + `]`, ""},
			"foreign":    {"", refused},
			"named":      {ownedBy, refused},
			"copied":     {marks + ", " + foreignController, refused},
		} {
			object := d.given(coreManifest(kind, name, c.metadata, rest))
			d.patch(object, "metadata: {"+published+"}", c.refusal)
			d.delete(object, c.refusal)
		}

		const letGo = `metadata: {ownerReferences: null, labels: null}`
		taken := strings.Replace(published, "annotations: {", "annotations: {meta.helm.sh/release-name: shop, ", 1)
		d.patch(d.given(coreManifest(kind, "taken", taken, rest)), letGo, "")
		d.patch(harness.Object(d.e.Namespace, kind, "own"), letGo, refused)
		charts := d.given(coreManifest(kind, "charts", "annotations: {meta.helm.sh/release-name: shop}", rest))
		d.patch(charts, "metadata: {labels: {a: b}}", refused)
	}

	token := strings.Replace(published, "annotations: {", "annotations: {kubernetes.io/service-account.name: default, ", 1)
	for _, namespace := range []string{d.e.Namespace, "kube-system"} {
		there := dryRun{d.t, d.e.In(namespace)}
		there.create(coreManifest("Secret", "token", token, "type: kubernetes.io/service-account-token"), "only Opaque")
		there.create(coreManifest("Secret", "token", published, "type: bootstrap.kubernetes.io/token"), "only Opaque")
	}
	d.create(coreManifest("Service", "new", published, "spec: {ports: [{port: 80}]}"), "only ExternalName")
	own := harness.Object(d.e.Namespace, "Service", "own")
	d.patch(own, "spec: {type: NodePort, externalName: null, ports: [{port: 80}]}", "only ExternalName")
	d.patch(own, "spec: {externalIPs: [192.0.2.1]}", "only ExternalName")
	d.patch(own, "spec: {selector: {app: db}}", "only ExternalName")
}

func checkGuardsWrites(d dryRun) {
	const refused, label = "that it publishes", `labels: {cairn.dev/guards: "true"}`
	d.create(coreManifest("ConfigMap", "cairn-guards", label, ""), "")
	d.create(coreManifest("ConfigMap", "another", label, ""), refused)
	d.create(coreManifest("Secret", "cairn-guards", label, ""), refused)
	own := d.given(coreManifest("ConfigMap", "cairn-guards", label, ""))
	d.patch(own, "data: {guards.json: '{}'}", "")
	d.delete(own, "")

	foreign := dryRun{d.t, d.e.In("default")}.given(coreManifest("ConfigMap", "cairn-guards", "", ""))
	d.patch(foreign, "metadata: {"+label+"}", refused)
	d.delete(foreign, refused)
}

func checkServiceAccountWrites(d dryRun) {
	const notOurs, notBinding = "that belong to a Cairn object", "only the annotations that bind it"
	const owned = ownedBy + `, ownerReferences: [` + cairnOwner + `]`
	d.create(coreManifest("ServiceAccount", "new", owned, ""), "")
	d.create(coreManifest("ServiceAccount", "new", ownedBy, ""), notOurs)
	d.create(coreManifest("ServiceAccount", "new", owned, "secrets: [{name: token}]"), notOurs)
	made := d.given(coreManifest("ServiceAccount", "made", owned, ""))
	d.delete(made, "")
	d.patch(made, `metadata: {ownerReferences: [`+strings.Replace(cairnOwner, "name: ", "name: renamed-", 1)+`]}`, "")
	d.patch(made, `metadata: {ownerReferences: [`+danglingOwner+`]}`, notBinding)

	d.patch(made, `metadata: {ownerReferences: null, annotations: {cairn.dev/created: "true"}}`, "")

	const created = `annotations: {cairn.dev/owner: IAMRole/r, cairn.dev/created: "true"}`
	d.create(coreManifest("ServiceAccount", "new", created, ""), "")
	d.create(coreManifest("ServiceAccount", "new", created+`, ownerReferences: [`+danglingOwner+`]`, ""), notOurs)
	marked := d.given(coreManifest("ServiceAccount", "marked", created, ""))
	d.delete(marked, "")
	d.patch(marked, `metadata: {annotations: {cairn.dev/created: null}}`, "")
	admin := *d.e
	admin.User = d.e.Cluster.Admin
	for name, flag := range map[string]string{"client": "--server-side=false", "server": "--server-side=true"} {
		taken := d.given(coreManifest("ServiceAccount", name, created, ""))
		require.NoError(d.t, admin.TryApply(coreManifest("ServiceAccount", name, "labels: {a: b}", ""), flag))
		d.delete(taken, notOurs)
	}

	bound := d.given(coreManifest("ServiceAccount", "bound", ownedBy, ""))
	d.patch(bound, `metadata: {annotations: null}`, "")
	d.delete(bound, notOurs)
	for _, patch := range []string{
		`metadata: {ownerReferences: [` + cairnOwner + `]}`, `metadata: {labels: {a: b}}`, `metadata: {annotations: {a: b}}`,
		`metadata: {finalizers: [example.com/hold]}`, `secrets: [{name: a}]`, `imagePullSecrets: [{name: a}]`,
		`automountServiceAccountToken: true`, `metadata: {annotations: {cairn.dev/created: "true"}}`,
	} {
		d.patch(bound, patch, notBinding)
	}

	foreign := d.given(coreManifest("ServiceAccount", "foreign", "annotations: {note: a}", "imagePullSecrets: [{name: registry}]"))
	d.patch(foreign, `metadata: {annotations: {cairn.dev/owner: IAMRole/r, cairn.dev/annotations: eks.amazonaws.com/role-arn,
  eks.amazonaws.com/role-arn: role, eks.amazonaws.com/audience: sts}}`, "")
	d.patch(foreign, `metadata: {annotations: {eks.amazonaws.com/role-arn: role}}`, notBinding)
	d.delete(foreign, notOurs)
}

func checkCRDWrites(d dryRun) {
	const notOurs, metadata = "only CRDs in Cairn's groups", "of a CRD's metadata"
	const version = `{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}`
	definition := func(group, metadata string) string {
		return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%s, %s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [%[3]s}]}}`, group, metadata, version)
	}
	d.create(definition("blueprints.cairn.dev", "labels: {app.kubernetes.io/managed-by: cairn}"), "")
	d.create(definition("blueprints.cairn.dev", "ownerReferences: ["+danglingOwner+"]"), metadata)
	for _, group := range []string{"example.com", "notcairn.dev", "cairn.dev.example.com"} {
		d.create(definition(group, ""), notOurs)
	}
	d.patch(d.given(definition("example.com", "")), `metadata: {annotations: {cairn.dev/never-read: "true"}}`, notOurs)

	own := d.given(definition("blueprints.cairn.dev", "labels: {team: a}, annotations: {note: a}"))
	d.patch(own, `metadata: {labels: {app.kubernetes.io/managed-by: cairn}, annotations: {cairn.dev/schema-version: "9"}}`, "")
	d.patch(own, `spec: {conversion: {strategy: Webhook,
  webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1"}}}}`, notOurs)
	d.patch(own, `spec: {versions: [`+version+`,
  subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}}]}`, notOurs)
	for _, patch := range []string{
		otherOwners, `metadata: {labels: {release: b}}`, `metadata: {labels: null}`, `metadata: {annotations: {note: b}}`,
		`metadata: {finalizers: [example.com/hold]}`,
	} {
		d.patch(own, patch, metadata)
	}
}

func checkLeaseAndEventWrites(d dryRun) {
	const lease = "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}}"
	d.create(fmt.Sprintf(lease, "cairn-0123abcd"), "")
	d.patch(d.given(fmt.Sprintf(lease, "kube-scheduler")), "spec: {holderIdentity: cairn}", "only its own Lease")

	const refused = "Events only about"
	for about, refusal := range map[string]string{
		"apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, name: jobs":                              "",
		"apiVersion: coordination.k8s.io/v1, kind: Lease, name: cairn-0123abcd":                       "",
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: stacks.cairn.dev": "",
		"apiVersion: v1, kind: ConfigMap, name: cairn-guards":                                         "",
		"apiVersion: v1, kind: ConfigMap, name: settings":                                             refused,
		"apiVersion: v1, kind: Pod, name: web":                                                        refused,
	} {
		about = "{namespace: " + d.e.Namespace + ", " + about + "}"
		d.create(coreManifest("Event", "new", "", "involvedObject: "+about), refusal)
		d.create(`{apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: new}, eventTime: "2026-01-01T00:00:00.000000Z", type: Normal,
  reportingController: cairn, reportingInstance: a, action: a, reason: a, regarding: `+about+`}`, refusal)
	}
	foreign := d.given(coreManifest("Event", "foreign", "", "involvedObject: {kind: Pod, name: web, namespace: "+d.e.Namespace+"}"))
	d.patch(foreign, "involvedObject: {apiVersion: cairn.dev/v1alpha1, kind: Stack}", refused)
}
