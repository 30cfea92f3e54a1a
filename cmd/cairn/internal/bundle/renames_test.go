package bundle_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		"a pod's word": {database + cronJob("name: dev-app", "containers: [{env: [{name: DATABASE, value: db}]}]"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			input, err := clitest.Load(t, c.input, nil)
			require.NoError(t, err)
			warnings := input.Warnings()
			if c.want == "" {
				assert.Empty(t, warnings)
				return
			}
			require.Len(t, warnings, 1)
			assert.Contains(t, warnings[0].String(), c.want)
		})
	}
}

func TestGuardsSeeTheRenamedName(t *testing.T) {
	_, err := clitest.Load(t, queueNamed("cairn-a", "kustomize: {prefix: cairn-}, outputs: {configMap: {name: guards}}"), nil)
	assert.ErrorContains(t, err, "cairn-guards")
	_, err = clitest.Load(t, queueNamed("a", "kustomize: {prefix: other/}"), nil)
	assert.ErrorContains(t, err, "spec.kustomize.prefix")
}
