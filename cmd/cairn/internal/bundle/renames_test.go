package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
)

func queueNamed(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

func builtIn(kind, name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: %s}}\n", kind, name)
}

func cronJob(metadata, pod string) string {
	return "---\n{apiVersion: batch/v1, kind: CronJob, metadata: {" + metadata + "}, " +
		"spec: {jobTemplate: {spec: {template: {spec: {" + pod + "}}}}}}\n"
}

// printed lays manifests out as Kustomize does.
func printed(t *testing.T, manifests string) (out string) {
	t.Helper()
	for _, document := range strings.Split(manifests, "---\n")[1:] {
		data, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		text, err := yaml.JSONToYAML(data)
		require.NoError(t, err)
		out += "---\n" + string(text)
	}
	return out
}

func assertWarning(t *testing.T, manifests, want string) {
	t.Helper()
	input, err := clitest.Load(t, manifests, nil)
	require.NoError(t, err)
	if warnings := input.Warnings(); want == "" {
		assert.Empty(t, warnings)
	} else if assert.Len(t, warnings, 1) {
		assert.Contains(t, warnings[0].String(), want)
	}
}

func TestANameThatARenameLeftBehindIsReportedWithItsFix(t *testing.T) {
	const (
		dev      = "kustomize: {prefix: dev-}, "
		readsEnv = "containers: [{envFrom: [{configMapRef: {name: jobs-sqsqueue}}]}]"
		role     = "---\n{apiVersion: iam.cairn.dev/v1alpha1, kind: IAMRole, metadata: {name: dev-app}, " +
			"spec: {%sassumedBy: {serviceAccount: app}}}\n"
		database = "---\n{apiVersion: rds.cairn.dev/v1alpha1, kind: RDSDBInstance, metadata: {name: dev-db}, " +
			"spec: {" + dev + "observe: {identifier: {dbInstanceIdentifier: a}}, outputs: {service: {name: db}, secret: {name: login}}}}\n"
	)
	uses := func(ref string) string { return "properties: {kmsMasterKeyId: '$(" + ref + ")'}" }
	dead, generated := queueNamed("dev-dead", ""), builtIn("Secret", "dev-db-6fkf655627")
	for name, c := range map[string]struct{ input, want string }{
		"no component": {dead + queueNamed("dev-jobs", uses("SQSQueue/dead/arn")),
			"kmsMasterKeyId: SQSQueue/dead looks left behind by a rename, since the input has dev-dead; list Cairn's component"},
		"a suffix": {queueNamed("dead-v2", "") + queueNamed("jobs-v2", "dependsOn: [{kind: SQSQueue, name: dead}]"),
			"has dead-v2"},
		"the component":       {dead + queueNamed("dev-jobs", dev+uses("SQSQueue/dead/arn")), ""},
		"another name's word": {dead + queueNamed("jobs", uses("SQSQueue/dead/arn")), ""},
		"both are there":      {dead + queueNamed("dead", "") + queueNamed("dev-jobs", uses("SQSQueue/dead/arn")), ""},
		"a hash alone": {generated + queueNamed("jobs", uses("Secret/dev-db/k")),
			"generates, and list dev-db under spec.kustomize.secrets"},
		"a hash, not listed": {generated + queueNamed("dev-jobs", dev+uses("Secret/db/k")),
			"; list db under spec.kustomize.secrets"},
		"a hash, listed": {
			generated + queueNamed("dev-jobs", "kustomize: {prefix: dev-, secrets: [dev-db-6fkf655627]}, "+uses("Secret/db/k")), ""},
		"only in the outer overlay": {
			queueNamed("eu-dev-dead", "") + queueNamed("eu-dev-jobs", "kustomize: {prefix: eu-}, "+uses("SQSQueue/dead/arn")),
			"has eu-dev-dead; list Cairn's component"},
		"a prefix by hand": {dead + queueNamed("dev-jobs", dev+uses("SQSQueue/dev-dead/arn")),
			"dev-dev-dead, which is not in the input; write it as dead"},
		"not in the build": {queueNamed("dev-jobs", dev+uses("ConfigMap/network/k")),
			"list ConfigMap/network under spec.kustomize.outside"},
		"listed as outside": {builtIn("ConfigMap", "dev-network") +
			queueNamed("dev-jobs", "kustomize: {prefix: dev-, outside: [ConfigMap/network]}, "+uses("ConfigMap/network/k")), ""},
		"made by another program": {builtIn("SealedSecret", "dev-db") + queueNamed("dev-jobs", dev+uses("Secret/db/k")), ""},
		"with a namespace":        {dead + queueNamed("dev-jobs", dev+uses("shop/SQSQueue/dead/arn")), "is never renamed"},
		"a rename in the base":    {queueNamed("dev-work", dev+"movedFrom: {name: jobs}"), "if the old object was dev-jobs"},
		"the whole old name":      {queueNamed("dev-work", dev+"movedFrom: {name: dev-jobs}"), ""},
		"a new prefix":            {queueNamed("dev-jobs", dev+"movedFrom: {name: test-jobs}"), ""},
		"a role": {builtIn("ServiceAccount", "dev-app") + fmt.Sprintf(role, ""),
			"serviceAccount: ServiceAccount/app looks left"},
		"a pod": {queueNamed("dev-jobs", dev) + cronJob("name: dev-app", readsEnv),
			"template.spec.containers[0].envFrom[0]: ConfigMap/jobs-sqsqueue looks left behind by a rename, " +
				"since SQSQueue/dev-jobs publishes dev-jobs-sqsqueue; add a stand-in"},
		"a pod and no component": {queueNamed("jobs-v2", "") + cronJob("name: app-v2", readsEnv),
			"jobs-v2-sqsqueue; list Cairn's component"},
		"a pod that ignores it": {
			queueNamed("dev-jobs", dev) + cronJob("name: dev-app, annotations: {cairn.dev/ignore-warnings: spec}", readsEnv), ""},
		"a pod's account": {fmt.Sprintf(role, dev) + cronJob("name: dev-app", "serviceAccountName: app, containers: [{}]"),
			"a ServiceAccount named app"},
		"a pod's volume": {database + cronJob("name: dev-app", "containers: [{}], volumes: [{secret: {secretName: login}}]"),
			"a Secret named login"},
		"a pod's address": {database + cronJob("name: dev-app", "containers: [{env: [{name: URL, value: 'postgres://app@db:5432/a'}]}]"),
			"replacements"},
		"a pod's address, copied in an inner overlay": {strings.ReplaceAll(database, "dev-", "eu-dev-") +
			cronJob("name: eu-dev-app", "containers: [{env: [{name: HOST, value: dev-db}]}]"),
			"in the outermost overlay, from a stand-in: a Service named db,"},
		"its own name": {queueNamed("orders-dead", uses("SQSQueue/orders/arn")), ""},
		"a pod's word": {database + cronJob("name: dev-app", "containers: [{env: [{name: DATABASE, value: db}]}]"), ""},
	} {
		t.Run(name, func(t *testing.T) { assertWarning(t, printed(t, c.input), c.want) })
	}
}

func TestNamesThatShareAWordAreNoRenameWithoutKustomize(t *testing.T) {
	const role = "---\n{apiVersion: iam.cairn.dev/v1alpha1, kind: IAMRole, metadata: {name: shop-app}, " +
		"spec: {assumedBy: {serviceAccount: %s}}}\n"
	for name, input := range map[string]string{
		"a prefix":        queueNamed("dev-db", "") + queueNamed("dev-app", "dependsOn: [{kind: SQSQueue, name: db}]"),
		"a suffix":        queueNamed("orders-dead", "") + queueNamed("mail-dead", "dependsOn: [{kind: SQSQueue, name: orders}]"),
		"a role":          builtIn("ServiceAccount", "shop-app") + fmt.Sprintf(role, "app"),
		"a pod's account": fmt.Sprintf(role, "shop-app") + cronJob("name: shop-web", "serviceAccountName: app, containers: [{}]"),
		"a pod's ConfigMap": queueNamed("shop-jobs", "") +
			cronJob("name: shop-web", "containers: [{envFrom: [{configMapRef: {name: jobs-sqsqueue}}]}]"),
	} {
		t.Run(name, func(t *testing.T) {
			built := printed(t, input)
			assertWarning(t, built, "left behind by a rename")
			assertWarning(t, input, "")
			assertWarning(t, strings.ReplaceAll(built, "---\n", "---\n# Source: app/templates/aws.yaml\n"), "")
			assertWarning(t, built+"---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: b\n", "")
		})
	}
}

func TestAHashOrTheComponentShowsKustomizeInAnyLayout(t *testing.T) {
	assertWarning(t, builtIn("Secret", "dev-db-6fkf655627")+queueNamed("dev-jobs", "properties: {kmsMasterKeyId: $(Secret/db/k)}"),
		"list db under spec.kustomize.secrets")
	assertWarning(t, queueNamed("dev-jobs", "kustomize: {prefix: dev-}")+
		cronJob("name: dev-app", "containers: [{envFrom: [{configMapRef: {name: jobs-sqsqueue}}]}]"), "add a stand-in")
}

func TestABlueprintsServiceAccountHasTheInstancesRealName(t *testing.T) {
	const manifests = `---
apiVersion: cairn.dev/v1alpha1
kind: Blueprint
metadata: {name: app}
spec: {kind: App, serviceAccount: "%s", template: "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}"}
---
{apiVersion: blueprints.cairn.dev/v1alpha1, kind: App, metadata: {name: dev-shop-v2}, spec: {kustomize: {prefix: dev-, suffix: -v2}}}
`
	for name, c := range map[string]struct{ account, ofPod, want string }{
		"a stand-in follows":   {"$(cairn:name)", "dev-shop-v2", ""},
		"no stand-in":          {"$(cairn:name)", "shop", "publishes dev-shop-v2; add a stand-in to the build: a ServiceAccount named shop,"},
		"a stand-in misses":    {"$(cairn:name)-pods", "dev-shop-pods-v2", "publishes dev-shop-v2-pods; no stand-in gets that name"},
		"one would miss":       {"pods-$(cairn:name)", "pods-shop", "publishes pods-dev-shop-v2; no stand-in gets that name"},
		"patched by hand":      {"$(cairn:name)-pods", "dev-shop-v2-pods", ""},
		"another's altogether": {"$(cairn:name)-pods", "web", ""},
	} {
		t.Run(name, func(t *testing.T) {
			pod := cronJob("name: dev-web-v2", "serviceAccountName: "+c.ofPod+", containers: [{}]")
			assertWarning(t, fmt.Sprintf(manifests, c.account)+pod, c.want)
		})
	}
}

func TestGuardsSeeTheRenamedName(t *testing.T) {
	_, err := clitest.Load(t, queueNamed("cairn-a", "kustomize: {prefix: cairn-}, outputs: {configMap: {name: guards}}"), nil)
	assert.ErrorContains(t, err, "cairn-guards")
	_, err = clitest.Load(t, queueNamed("a", "kustomize: {prefix: other/}"), nil)
	assert.ErrorContains(t, err, "spec.kustomize.prefix")
}
