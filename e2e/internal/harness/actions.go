package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Apply gives manifests to `kubectl apply` in the namespace.
func (e *Env) Apply(manifests string, args ...string) {
	e.t.Helper()
	require.NoError(e.t, e.TryApply(manifests, args...))
}

// TryApply is Apply that returns kubectl's refusal.
func (e *Env) TryApply(manifests string, args ...string) error {
	_, err := e.User.Apply(e.t.Context(), manifests, e.inNamespace(args)...)
	return err
}

// Create makes an object from the arguments of Manifest. It is quicker than Apply, for a test that is not about kubectl.
func (e *Env) Create(kind, name, spec string) {
	e.t.Helper()
	objects, err := Decode(Manifest(kind, name, spec))
	require.NoError(e.t, err)
	objects[0].SetNamespace(Object(e.Namespace, kind, name).GetNamespace())
	e.WaitServed(kind)
	require.NoError(e.t, e.User.Client.Create(e.t.Context(), objects[0], client.FieldValidation("Strict")))
}

// CreateReady makes an object, and waits until it is Ready.
func (e *Env) CreateReady(kind, name, spec string) *v1alpha1.Resource {
	e.t.Helper()
	e.Create(kind, name, spec)
	return e.WaitReady(kind, name)
}

// Kubectl runs kubectl in the namespace, and returns its standard output.
func (e *Env) Kubectl(args ...string) string {
	e.t.Helper()
	out, err := e.User.Kubectl(e.t.Context(), e.inNamespace(args)...)
	require.NoError(e.t, err, out)
	return out
}

// Helm runs helm in the namespace, and returns its standard output.
func (e *Env) Helm(args ...string) string {
	e.t.Helper()
	out, err := e.User.Helm(e.t.Context(), e.inNamespace(args)...)
	require.NoError(e.t, err, out)
	return out
}

// Cairn runs the command line with the user's kubeconfig and the cloud's settings. It adds no --namespace.
func (e *Env) Cairn(args ...string) (string, error) {
	binary, err := Binary()
	if err != nil {
		return "", err
	}
	cmd := e.User.Command(e.t.Context(), binary, args...)
	if e.Cloud != nil {
		cmd.Env = append(cmd.Env, e.Cloud.Env()...)
	}
	return Output(cmd)
}

// Start runs a command beside the test, and kills it when the test ends.
func (e *Env) Start(cmd *exec.Cmd) *Process {
	e.t.Helper()
	process, err := StartProcess(filepath.Join(e.t.TempDir(), "log"), cmd.Env, cmd.Path, cmd.Args[1:]...)
	require.NoError(e.t, err)
	e.t.Cleanup(func() {
		process.Kill()
		if e.t.Failed() {
			e.t.Logf("the end of %s's output:\n%s", filepath.Base(cmd.Path), process.LogTail())
		}
	})
	return process
}

func (e *Env) inNamespace(args []string) []string {
	return append([]string{"--namespace=" + e.Namespace}, args...)
}

// Get reads an object.
func (e *Env) Get(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	resource, err := e.User.Resource(e.t.Context(), e.Namespace, kind, name)
	require.NoError(e.t, err)
	return resource
}

// Exists reports whether an object exists now.
func (e *Env) Exists(kind, name string) bool {
	e.t.Helper()
	object := Object(e.Namespace, kind, name)
	err := e.User.Client.Get(e.t.Context(), client.ObjectKeyFromObject(object), object)
	require.NoError(e.t, client.IgnoreNotFound(err))
	return err == nil
}

// Patch merges YAML into an object. A null removes a field.
func (e *Env) Patch(kind, name, patch string) {
	e.t.Helper()
	e.patch(Object(e.Namespace, kind, name), patch)
}

// PatchAccount merges YAML into the test's Account.
func (e *Env) PatchAccount(patch string) {
	e.t.Helper()
	e.Patch(v1alpha1.KindAccount, e.Account, patch)
}

// PatchNamespace merges YAML into the namespace.
func (e *Env) PatchNamespace(patch string) {
	e.t.Helper()
	e.patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}, patch)
}

func (e *Env) patch(object client.Object, patch string) {
	e.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	require.NoError(e.t, err)
	merge := client.RawPatch(types.MergePatchType, data)
	require.NoError(e.t, e.User.Client.Patch(e.t.Context(), object, merge, client.FieldValidation("Strict")))
}

// Approve waits for an object's plan, and approves it.
func (e *Env) Approve(kind, name string) *v1alpha1.Plan {
	e.t.Helper()
	plan := e.WaitPlan(kind, name).Status.Plan
	e.Patch(kind, name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationApprove, plan.ID))
	return plan
}

// LookAgain asks the operator to read an object's stack afresh, and waits until it has.
func (e *Env) LookAgain(kind, name string) *v1alpha1.Resource {
	e.t.Helper()
	mark := rand.String(8)
	e.Patch(kind, name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationReconcileAt, mark))
	return e.Wait(kind, name, "looked at again", func(r *v1alpha1.Resource) bool { return r.Status.LastHandledReconcileAt == mark })
}

// Delete asks for an object's deletion, and does not wait for it.
func (e *Env) Delete(kind, name string) {
	e.t.Helper()
	require.NoError(e.t, e.User.Client.Delete(e.t.Context(), Object(e.Namespace, kind, name)))
}

// Remove deletes an object, and waits until it is gone.
func (e *Env) Remove(kind, name string) {
	e.t.Helper()
	e.Delete(kind, name)
	e.WaitGone(kind, name)
}

// RemoveByForce deletes an object that its finalizer holds back, and takes the finalizer away.
func (e *Env) RemoveByForce(kind, name string) {
	e.t.Helper()
	e.Delete(kind, name)
	e.Patch(kind, name, "metadata: {finalizers: null}")
	e.WaitGone(kind, name)
}
