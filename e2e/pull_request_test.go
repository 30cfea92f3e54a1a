package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	recipeWorkflow = "../config/examples/pull-request/workflow.yaml"
	recipeRBAC     = "../config/examples/pull-request/rbac.yaml"
)

type workflow struct {
	On          string
	Permissions map[string]string
	Jobs        map[string]struct{ Steps []workflowStep }
}

type workflowStep struct {
	Run, Shell string
	Env        map[string]string
}

// readWorkflow returns the recipe, and its last step, which plans.
func readWorkflow(t *testing.T) (workflow, workflowStep) {
	var recipe workflow
	require.NoError(t, yaml.Unmarshal([]byte(docsSource(t, recipeWorkflow)), &recipe))
	steps := recipe.Jobs["plan"].Steps
	require.NotEmpty(t, steps)
	return recipe, steps[len(steps)-1]
}

func TestTheManualShowsTheWorkflowWhichTrustsNoFork(t *testing.T) {
	text := docsSource(t, recipeWorkflow)
	assert.Contains(t, docsSource(t, "../docs/pull-requests.md"), "```yaml\n"+text+"```")

	recipe, step := readWorkflow(t)
	assert.Equal(t, "pull_request", recipe.On)
	assert.Equal(t, map[string]string{"contents": "read"}, recipe.Permissions)
	assert.Equal(t, "bash", step.Shell, "only then does GitHub set pipefail, without which the exit code is tee's")
	assert.Equal(t, []string{"vars.CAIRN_VERSION", "secrets.CAIRN_PLAN_KUBECONFIG"}, docsMatches(`\$\{\{ *(.*?) *\}\}`, text),
		"nothing that a pull request's author writes is expanded")
}

// pullRequest is the manifests on each side, where "" is no folder, and the secret that its run is given.
type pullRequest struct{ base, head, secret string }

// checkOut makes the repository that a runner would have: the pull request merged into its base.
func (p pullRequest) checkOut(t *testing.T, folder string) string {
	repository := t.TempDir()
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = repository, []string{"GIT_CONFIG_NOSYSTEM=1"}
		_, err := harness.Output(cmd)
		require.NoError(t, err)
	}
	commit := func(manifests string) {
		if manifests != "" {
			require.NoError(t, os.MkdirAll(filepath.Join(repository, folder), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(repository, folder, "all.yaml"), []byte(manifests), 0o600))
		}
		git("add", "--all")
		git("commit", "--allow-empty", "--message=edit")
	}
	git("init", "--initial-branch=main")
	commit(p.base)
	git("switch", "--create", "change")
	commit(p.head)
	commit(p.head)
	git("switch", "--detach", "main")
	git("merge", "--no-ff", "--message=merge", "change")
	return repository
}

// plan runs the workflow's step as GitHub's runner does, and returns how it ended and the job's summary.
func (p pullRequest) plan(t *testing.T, namespace string) (cliResult, string) {
	t.Helper()
	_, step := readWorkflow(t)
	binary, err := harness.Binary()
	require.NoError(t, err)
	bin, temp, summary := t.TempDir(), t.TempDir(), fileHolding(t, "")
	require.NoError(t, os.Symlink(binary, filepath.Join(bin, "cairn")))

	cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", fileHolding(t, step.Run))
	cmd.Dir = p.checkOut(t, step.Env["MANIFESTS"])
	cmd.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + summary}
	filled := strings.NewReplacer("shop", namespace, "${{ secrets.CAIRN_PLAN_KUBECONFIG }}", p.secret)
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+filled.Replace(value))
	}
	result := cliRun(t, cmd, "")
	assert.NoFileExists(t, filepath.Join(temp, "kubeconfig"))
	shown, err := os.ReadFile(summary)
	require.NoError(t, err)
	return result, string(shown)
}

// planIdentity applies the recipe's RBAC, and checks how little it allows.
func planIdentity(t *testing.T, e *harness.Env) *harness.User {
	e.AsTenant() // It installs the chart's roles for users.
	e.Apply(strings.ReplaceAll(docsSource(t, recipeRBAC), "shop", e.Namespace))
	user, err := e.Cluster.ServiceAccount(t.Context(), e.Namespace, "cairn-plan")
	require.NoError(t, err)
	can := func(verb, group, resource, namespace string) bool {
		action := authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Namespace: namespace}
		allowed, err := user.Can(t.Context(), action)
		require.NoError(t, err)
		return allowed
	}
	e.Eventually("the bindings to take effect", func() bool {
		return can("list", "cairn.dev", "blueprints", "") && can("list", "", "configmaps", e.Namespace) &&
			can("list", "sqs.cairn.dev", "sqsqueues", e.Namespace)
	})
	assert.False(t, can("get", "", "secrets", e.Namespace))
	assert.False(t, can("list", "sqs.cairn.dev", "sqsqueues", "default"))
	for _, verb := range []string{"create", "update", "patch", "delete"} {
		assert.False(t, can(verb, "sqs.cairn.dev", "sqsqueues", e.Namespace) || can(verb, "", "configmaps", e.Namespace), verb)
	}
	return user
}

func pullRequests(t *testing.T, e *harness.Env) {
	user := planIdentity(t, e)
	secret := docsSource(t, user.Kubeconfig)
	const (
		oldPassword, newPassword = "old-open-sesame", "new-open-sesame"
		delayed                  = `properties: {delaySeconds: "$(ConfigMap/settings/delay)"}`
	)
	e.ServeBlueprint("Planned", harness.QueueTemplate("Delay: {Type: Number, Default: 1}", "DelaySeconds: !Ref Delay"), "")
	e.Apply(harness.Data("ConfigMap", "settings", `delay: "37"`))
	password := func(text string) string { return harness.Data("Secret", "login", "password: "+text) }
	jobs, instance := harness.Queue("jobs", ""), harness.Manifest("Planned", "inbox", "")
	base := jobs + instance + password(oldPassword)

	check := func(pull pullRequest, namespace string, code int, inSummary, inLog string) {
		t.Helper()
		result, summary := pull.plan(t, namespace)
		everything := summary + result.stdout + result.stderr
		assert.Equal(t, code, result.code, everything)
		assert.Regexp(t, inSummary, summary)
		assert.Contains(t, result.stderr, inLog)
		for _, hidden := range []string{user.Config.BearerToken, oldPassword, newPassword} {
			assert.NotContains(t, everything, hidden)
		}
	}
	check(pullRequest{"", base, secret}, e.Namespace, 0, "2 to create", "")
	e.Apply(base)
	e.WaitReady("SQSQueue", "jobs")
	e.WaitReady("Planned", "inbox")

	database := harness.Manifest("RDSDBInstance", "orders", `properties: {engine: postgres, dbInstanceClass: db.t4g.micro, `+
		`allocatedStorage: "20", masterUsername: shop, masterUserPassword: `+newPassword+"}")
	edits := harness.Queue("jobs", delayed) + harness.Manifest("Planned", "inbox", "properties: {delay: 2}") + password(newPassword)
	check(pullRequest{base, edits + database, secret}, e.Namespace, 0, "(?s)1 to create, 2 to update.*37`", "")
	check(pullRequest{base, harness.Queue("tasks", "movedFrom: {name: jobs}") + instance, secret}, e.Namespace, 0, "1 to move", "")
	check(pullRequest{base, harness.Queue("jobs", "properties: {queueName: other}") + instance, secret}, e.Namespace, 4, "1 to replace", "")
	check(pullRequest{base, instance, secret}, e.Namespace, 7, "delete, destroying its data", "")

	// A run that cannot know what would be deleted never passes.
	misspelt := harness.Queue("jobs", "properties: {delay: 1}")
	check(pullRequest{base, misspelt, secret}, e.Namespace, 1, "^$", "all.yaml:5")
	check(pullRequest{"", instance, secret}, e.Namespace, 1, "^$", "--base is empty")
	check(pullRequest{base, instance, secret}, "default", 1, "^$", "cannot list any Cairn kind")
	check(pullRequest{base, jobs, ""}, e.Namespace, 1, "Not planned", "")
	check(pullRequest{base, misspelt, ""}, e.Namespace, 1, "Not planned", "all.yaml:5")
}
