package bundle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
)

func TestPodsThatCanStartBeforeTheirRoleAreWarnedOf(t *testing.T) {
	role := func(metadata, assumedBy string) string {
		return "---\n{apiVersion: iam.cairn.dev/v1alpha1, kind: IAMRole, metadata: {name: role, " + metadata + "}, " +
			"spec: {assumedBy: {" + assumedBy + "}}}\n"
	}
	identity := func(how string) string {
		return "---\n{apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: default}, spec: {region: eu-west-1, " +
			"namespaceSelector: {}, allow: {unboundedIAM: true}, workloadIdentity: {" + how + "}}}\n"
	}
	runs := func(as string) string { return cronJob("name: job", "containers: [{}], "+as) }
	creates, waits := role("", "serviceAccount: app"), role("", "serviceAccount: app, createServiceAccount: false")
	account, pods := builtIn("ServiceAccount", "app"), runs("serviceAccountName: app")
	annotated := builtIn("ServiceAccount", "app, annotations: {eks.amazonaws.com/role-arn: arn}")
	ownToken := cronJob("name: job", "serviceAccountName: app, containers: [{env: [{name: AWS_WEB_IDENTITY_TOKEN_FILE}]}]")
	for name, c := range map[string]struct{ input, want string }{
		"left to Cairn":          {creates + pods + cronJob("name: other", "serviceAccountName: default, containers: [{}]"), ""},
		"a stock chart":          {creates + account + pods, "creates the ServiceAccount app too"},
		"a clash with no pods":   {creates + account, "createServiceAccount: false"},
		"not created, with pods": {waits + account + pods, "the pods of CronJob/job can start"},
		"not created, no pods":   {waits + account, ""},
		"another namespace's":    {creates + builtIn("ServiceAccount", "app, namespace: other") + pods, ""},
		"a stand-in":             {creates + builtIn("ServiceAccount", "app, annotations: {config.kubernetes.io/local-config: 'true'}"), ""},
		"the ARN is written":     {waits + annotated + pods, ""},
		"an ARN is no use":       {identity("podIdentity: {clusterName: a}") + waits + annotated + pods, "can start before"},
		"a broker":               {identity("kiam: {roleARN: 'arn:aws:iam::111122223333:role/kiam'}") + creates + account + pods, ""},
		"its own token":          {creates + account + ownToken, ""},
		"default":                {role("", "serviceAccount: default") + runs(""), "default always exists"},
		"the name is left out":   {creates + runs("serviceAccountName: default"), "CronJob/job runs as default"},
		"an unrelated pod":       {creates + runs(""), ""},
		"ignored":                {role("annotations: {cairn.dev/ignore-warnings: spec.assumedBy}", "serviceAccount: app") + account, ""},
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
			assert.Equal(t, "spec.assumedBy.serviceAccount", warnings[0].Field)
			assert.Contains(t, warnings[0].Message, c.want)
		})
	}

	_, err := clitest.Load(t, role("", "services: [lambda.amazonaws.com], createServiceAccount: false"), nil)
	assert.ErrorContains(t, err, "spec.assumedBy.createServiceAccount: it needs serviceAccount")
}
