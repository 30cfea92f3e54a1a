package main

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

var peerQueues = queueKind{
	resource: schema.GroupVersionResource{Group: "sqs.services.k8s.aws", Version: "v1alpha1", Resource: "queues"},
	kind:     "Queue",
	ready:    "ACK.ResourceSynced",
	spec: func(name string, visibilityTimeout int64) map[string]any {
		return map[string]any{"queueName": name, "visibilityTimeout": strconv.FormatInt(visibilityTimeout, 10)}
	},
}

// peerOnMoto runs the peer with its own defaults, but for its addresses, which are all on loopback.
func peerOnMoto(s settings) setup {
	return func(ctx context.Context, l *lab) error {
		cloud, err := l.startMoto(ctx)
		if err != nil {
			return err
		}
		binary, noBinary := filepath.Abs(s.peer)
		crds, noCRDs := filepath.Abs(s.peerCRDs)
		user, noUser := l.cluster.NewUser("peer", "system:masters")
		if err := errors.Join(noBinary, noCRDs, noUser); err != nil {
			return err
		}
		for _, args := range [][]string{{"create", "-f", crds}, {"wait", "--for=condition=Established", "-f", crds}} {
			if _, err := l.cluster.Admin.Kubectl(ctx, args...); err != nil {
				return err
			}
		}
		l.queues = peerQueues
		l.restart = func(ctx context.Context) error { return l.startPeer(ctx, binary, cloud, user) }
		return l.restart(ctx)
	}
}

func (l *lab) startPeer(ctx context.Context, binary string, cloud *harness.Cloud, user *harness.User) error {
	if l.process != nil {
		l.process.Kill()
	}
	addresses, err := harness.FreeAddresses(3)
	if err != nil {
		return err
	}
	process, err := harness.StartProcess(filepath.Join(l.cluster.Dir, "peer.log"),
		append(cloud.Env(), "HOME="+l.cluster.Dir, "KUBECONFIG="+user.Kubeconfig), binary,
		"--aws-region="+harness.Region, "--aws-endpoint-url="+cloud.URL, "--aws-identity-endpoint-url="+cloud.URL,
		"--allow-unsafe-aws-endpoint-urls",
		"--metrics-addr="+addresses[0], "--healthz-addr="+addresses[1], "--webhook-server-addr="+addresses[2])
	if err != nil {
		return err
	}
	l.adopt(process)
	return l.await(ctx, func() (bool, error) {
		response, err := http.Get("http://" + addresses[1] + "/readyz")
		if err != nil {
			return false, nil //nolint:nilerr // It is not listening yet.
		}
		return response.StatusCode == http.StatusOK, response.Body.Close()
	})
}
