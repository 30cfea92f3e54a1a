package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Cluster is etcd, kube-apiserver and kube-controller-manager. It has no nodes and runs no pods.
type Cluster struct {
	// Admin may do anything.
	Admin *User
	// Dir holds logs, kubeconfigs and data until Stop.
	Dir string

	server, etcd, etcdPeer string // URLs
	options                ClusterOptions
	authority              *authority

	etcdServer, apiServer, controllers *Process
	processes                          []*Process
}

const etcdData = "etcd"

// ClusterOptions adds to kube-apiserver's arguments, and to the environment of the control plane.
type ClusterOptions struct{ APIServerArgs, Env []string }

// StartCluster starts an empty cluster. The arguments are added to kube-apiserver's.
func StartCluster(ctx context.Context, apiServerArgs ...string) (*Cluster, error) {
	return StartClusterWith(ctx, ClusterOptions{APIServerArgs: apiServerArgs})
}

// StartClusterWith starts an empty cluster.
func StartClusterWith(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	var c *Cluster
	err := retryOnTakenPort(func() error {
		dir, err := os.MkdirTemp("", "cairn-cluster-")
		if err != nil {
			return err
		}
		c = &Cluster{Dir: dir, options: options}
		if err := c.start(ctx); err != nil {
			return errors.Join(err, c.Stop())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Stop ends every process of the cluster, its operators included, and removes Dir.
func (c *Cluster) Stop() error {
	for _, p := range slices.Backward(c.processes) {
		p.Kill()
	}
	return os.RemoveAll(c.Dir)
}

func (c *Cluster) start(ctx context.Context) error {
	addresses, err := FreeAddresses(3)
	if err != nil {
		return err
	}
	c.etcd, c.etcdPeer, c.server = "http://"+addresses[0], "http://"+addresses[1], "https://"+addresses[2]
	if c.authority, err = newAuthority(); err != nil {
		return err
	}
	if c.Admin, err = c.NewUser("admin", "system:masters"); err != nil {
		return err
	}
	return c.startControlPlane(ctx)
}

func (c *Cluster) startControlPlane(ctx context.Context) error {
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx); err != nil {
		return err
	}
	return c.startControllers(ctx)
}

func (c *Cluster) run(tool string, args ...string) (*Process, error) {
	p, err := startTool(c.Dir, c.options.Env, tool, args...)
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return p, err
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	p, err := c.run("etcd",
		"--data-dir="+etcdData,
		"--listen-client-urls="+c.etcd, "--advertise-client-urls="+c.etcd,
		"--listen-peer-urls="+c.etcdPeer, "--initial-advertise-peer-urls="+c.etcdPeer, "--initial-cluster=default="+c.etcdPeer,
		"--unsafe-no-fsync", "--quota-backend-bytes=8000000000",
	)
	if err != nil {
		return err
	}
	c.etcdServer = p
	return p.waitServing(ctx, http.DefaultClient, c.etcd+"/health")
}

func (c *Cluster) startAPIServer(ctx context.Context) error {
	cert, key := filepath.Join(c.Dir, "authority.crt"), filepath.Join(c.Dir, "authority.key")
	if err := errors.Join(os.WriteFile(cert, c.authority.certPEM, 0o600), os.WriteFile(key, c.authority.keyPEM, 0o600)); err != nil {
		return err
	}
	p, err := c.run("kube-apiserver", append([]string{
		"--etcd-servers=" + c.etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + portOf(c.server),
		"--tls-cert-file=" + cert, "--tls-private-key-file=" + key, "--client-ca-file=" + cert,
		"--service-account-issuer=" + c.server, "--service-account-key-file=" + cert, "--service-account-signing-key-file=" + key,
		"--authorization-mode=RBAC",
		// Some distributions turn this on, and it is why the operator needs rights on finalizers.
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--service-cluster-ip-range=10.0.0.0/16", "--endpoint-reconciler-type=none",
		"--enable-priority-and-fairness=false", "--profiling=false",
	}, c.options.APIServerArgs...)...)
	if err != nil {
		return err
	}
	c.apiServer = p
	httpClient, err := rest.HTTPClientFor(c.Admin.Config)
	if err != nil {
		return err
	}
	return p.waitServing(ctx, httpClient, c.server+"/readyz")
}

func (c *Cluster) startControllers(ctx context.Context) error {
	p, err := c.run("kube-controller-manager",
		"--kubeconfig="+c.Admin.Kubeconfig,
		"--controllers=garbage-collector-controller,namespace-controller,serviceaccount-controller,"+
			"clusterrole-aggregation-controller,deployment-controller,replicaset-controller",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000",
	)
	if err != nil {
		return err
	}
	c.controllers = p
	// The role `edit` is empty until the controllers are at work.
	err = Poll(ctx, func(ctx context.Context) (bool, error) {
		if err := p.crash(); err != nil {
			return false, err
		}
		var edit rbacv1.ClusterRole
		err := c.Admin.Client.Get(ctx, client.ObjectKey{Name: "edit"}, &edit)
		return len(edit.Rules) > 0, client.IgnoreNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("waiting for kube-controller-manager: %w\n%s", err, p.LogTail())
	}
	return nil
}
