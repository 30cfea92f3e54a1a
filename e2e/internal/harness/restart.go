package harness

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// StopAPIServer ends kube-apiserver as a crash would.
func (c *Cluster) StopAPIServer() { c.apiServer.Kill() }

// StartAPIServer starts kube-apiserver after StopAPIServer, at the same address, and waits until it is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) error {
	return retryOnTakenPort(func() error { return c.startAPIServer(ctx) })
}

// RestartAPIServer is StopAPIServer and then StartAPIServer.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	c.StopAPIServer()
	return c.StartAPIServer(ctx)
}

// Backup is a copy of etcd's data. It lasts as long as the cluster.
type Backup struct{ dir string }

// BackUpEtcd copies etcd's data, without breaking any connection.
func (c *Cluster) BackUpEtcd(ctx context.Context) (Backup, error) {
	dir, err := os.MkdirTemp(c.Dir, "backup-")
	if err != nil {
		return Backup{}, err
	}
	if err := c.etcdServer.Pause(ctx); err != nil {
		return Backup{}, err
	}
	return Backup{dir}, errors.Join(os.CopyFS(dir, os.DirFS(filepath.Join(c.Dir, etcdData))), c.etcdServer.Resume())
}

// RestoreEtcd takes the cluster back to a backup, revision included. The control plane restarts, and operators do not.
func (c *Cluster) RestoreEtcd(ctx context.Context, backup Backup) error {
	c.controllers.Kill()
	c.StopAPIServer()
	c.etcdServer.Kill()
	data := filepath.Join(c.Dir, etcdData)
	if err := errors.Join(os.RemoveAll(data), os.CopyFS(data, os.DirFS(backup.dir))); err != nil {
		return err
	}
	return c.startControlPlane(ctx)
}
