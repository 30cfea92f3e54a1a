package reconciler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/lease"
)

const podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// election is this replica's part in choosing a leader. The zero value is for an operator that runs alone.
type election struct {
	// mayAct is what a request to AWS must wait for.
	mayAct func(context.Context) error
	lock   *resourcelock.LeaseLock
}

// elect sets the election up in a manager's options, and fences the writes that are made with config. It calls stop if
// another replica takes the lease.
func elect(config *rest.Config, options Options, into *manager.Options, stop context.CancelCauseFunc) (election, error) {
	if !options.LeaderElect {
		return election{}, nil
	}
	// A lease is counted in whole seconds, and a busy test machine must still renew it in time.
	duration := max(options.scale().Of(15*time.Second), 6*time.Second)
	deadline := duration * 2 / 3
	lock, err := newLock(config, options, deadline/2)
	if err != nil {
		return election{}, fmt.Errorf("setting up leader election: %w", err)
	}
	fence := lease.NewFence(lock, deadline, func() { stop(lease.ErrLost) })
	config.Wrap(fence.Transport)

	into.LeaderElection, into.LeaderElectionReleaseOnCancel = true, true
	into.LeaderElectionID, into.LeaderElectionResourceLockInterface = lock.LeaseMeta.Name, fence
	into.LeaseDuration, into.RenewDeadline, into.RetryPeriod = &duration, &deadline, new(deadline/5)
	return election{fence.Wait, lock}, nil
}

// announceTo has each change of leader recorded as an Event.
func (e election) announceTo(events resourcelock.EventRecorder) {
	if e.lock != nil {
		e.lock.LockConfig.EventRecorder = events
	}
}

// newLock gives each request a timeout, so that one which hangs leaves time for another.
func newLock(config *rest.Config, options Options, timeout time.Duration) (*resourcelock.LeaseLock, error) {
	namespace := options.LeaderElectionNamespace
	if namespace == "" {
		own, err := os.ReadFile(podNamespaceFile)
		if err != nil {
			return nil, errors.New("the operator is not in a pod, so the lease's namespace must be given")
		}
		namespace = strings.TrimSpace(string(own))
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	config = rest.AddUserAgent(rest.CopyConfig(config), "leader-election")
	config.Timeout = timeout
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: "cairn-" + stored.ShortDigest(options.ClusterName)[:8]},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + strings.ToLower(rand.Text())},
	}, nil
}
