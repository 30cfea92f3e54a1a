package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/internal/testtool"
)

// SystemNamespace holds operators' ServiceAccounts and leases.
const SystemNamespace = "cairn-system"

// The chart's roles for users.
const (
	RoleView          = "cairn-view"
	RoleEdit          = "cairn-edit"
	RoleEditIAM       = "cairn-edit-iam"
	RoleEditInstances = "cairn-edit-instances"
)

// OperatorUser makes a ServiceAccount with the chart's RBAC and admission policy, for the given namespaces or else for all.
func (c *Cluster) OperatorUser(ctx context.Context, namespaces ...string) (*User, error) {
	for _, name := range append([]string{SystemNamespace}, namespaces...) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := c.Admin.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
			return nil, err
		}
	}
	// A release of its own keeps one operator's rights from hiding what another lacks.
	release := "cairn-" + rand.String(8)
	values := map[string]any{"namespaces": append([]string{}, namespaces...)}
	if err := c.createFromChart(ctx, release, "rbac.yaml", values); err != nil {
		return nil, err
	}
	user, err := c.ServiceAccount(ctx, SystemNamespace, release)
	if err != nil {
		return nil, err
	}
	// The chart's last binding is one that grants this.
	last := authorizationv1.ResourceAttributes{Namespace: "default", Verb: "create", Resource: "events"}
	if err := user.waitAllowed(ctx, last); err != nil {
		return nil, err
	}
	if err := c.createOperatorPolicy(ctx); err != nil {
		return nil, err
	}
	return user, user.WaitUnderOperatorPolicy(ctx, SystemNamespace)
}

// createOperatorPolicy puts every OperatorUser under one copy of the chart's policy. A copy for each would slow every write.
func (c *Cluster) createOperatorPolicy(ctx context.Context) error {
	const release = "cairn-harness"
	err := c.Admin.Client.Get(ctx, client.ObjectKey{Name: release + "-operator"}, &admissionv1.ValidatingAdmissionPolicyBinding{})
	if !apierrors.IsNotFound(err) {
		return err
	}
	manifests, err := c.renderChart(ctx, release, "operator-policy.yaml", nil)
	if err != nil {
		return err
	}
	const users = "system:serviceaccount:" + SystemNamespace + ":cairn-"
	return c.createMissing(ctx, strings.Replace(manifests, " == '"+users+"harness'", ".startsWith('"+users+"')", 1))
}

// WaitUnderOperatorPolicy waits until the chart's policy binds this user, whose Lease is in the namespace.
func (u *User) WaitUnderOperatorPolicy(ctx context.Context, namespace string) error {
	var answer error
	err := Poll(ctx, func(ctx context.Context) (bool, error) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "not-the-operators"}}
		answer = u.Client.Create(ctx, lease, client.DryRunAll)
		return answer != nil && strings.Contains(answer.Error(), "only its own Lease"), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the operator's admission policy: %w", errors.Join(err, answer))
	}
	return nil
}

// Tenant returns a developer who has Kubernetes' `edit` role and the given roles of the chart, in one namespace.
func (c *Cluster) Tenant(ctx context.Context, namespace string, roles ...string) (*User, error) {
	values := map[string]any{"userRoles": map[string]any{"create": true}}
	if err := c.createFromChart(ctx, "cairn", "user-roles.yaml", values); err != nil {
		return nil, err
	}
	name := "tenant-" + rand.String(8)
	for _, role := range append(append([]string{}, roles...), "edit") {
		binding := &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name + "-" + role},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
		}
		if err := c.Admin.Client.Create(ctx, binding); err != nil {
			return nil, err
		}
	}
	user, err := c.NewUser(name)
	if err != nil {
		return nil, err
	}
	return user, user.waitAllowed(ctx, authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: "configmaps"})
}

// waitAllowed covers the moment that a new binding takes to reach the authorizer.
func (u *User) waitAllowed(ctx context.Context, action authorizationv1.ResourceAttributes) error {
	if err := Poll(ctx, func(ctx context.Context) (bool, error) { return u.Can(ctx, action) }); err != nil {
		return fmt.Errorf("waiting for the right to %s %s: %w", action.Verb, action.Resource, err)
	}
	return nil
}

// createFromChart creates the objects of one template, except those that exist.
func (c *Cluster) createFromChart(ctx context.Context, release, template string, values map[string]any) error {
	manifests, err := c.renderChart(ctx, release, template, values)
	if err != nil {
		return err
	}
	return c.createMissing(ctx, manifests)
}

func (c *Cluster) renderChart(ctx context.Context, release, template string, values map[string]any) (string, error) {
	root, err := testtool.Root()
	if err != nil {
		return "", err
	}
	all := map[string]any{
		"clusterName": ClusterName,
		"image":       map[string]any{"repository": "cairn", "tag": "unused"},
		"account":     map[string]any{"create": false},
	}
	maps.Copy(all, values)
	stdin, err := json.Marshal(all)
	if err != nil {
		return "", err
	}
	return c.Admin.Tool(ctx, string(stdin), "helm", "template", release, filepath.Join(root, "config", "chart"),
		"--namespace="+SystemNamespace, "--values=-", "--show-only=templates/"+template)
}

func (c *Cluster) createMissing(ctx context.Context, manifests string) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := c.Admin.Client.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}

// Decode parses a stream of YAML documents.
func Decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object != nil:
			objects = append(objects, object)
		}
	}
}
