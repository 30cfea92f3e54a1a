// Command fluxsync reconciles the manifests on standard input once, as a Flux Kustomization with prune and wait does.
// It applies, prunes and then waits, all through Flux's own library. The end-to-end tests run it.
//
// It is a module of its own, so that nothing of Flux's is among Cairn's dependencies.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

const (
	fluxGroup     = "kustomize.toolkit.fluxcd.io"
	kustomization = "apps"
	pollInterval  = 100 * time.Millisecond
)

var (
	inventory = flag.String("inventory", "", "a file, empty at first, that keeps the manifests that were applied last")
	namespace = flag.String("namespace", "default", "the Kustomization's targetNamespace")
	force     = flag.Bool("force", false, "the Kustomization's force")
	timeout   = flag.Duration("timeout", time.Minute, "the Kustomization's timeout")
)

func main() {
	flag.Parse()
	if err := reconcile(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func reconcile(ctx context.Context) error {
	manager, err := connect()
	if err != nil {
		return err
	}
	revision, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	objects, err := decode(revision)
	if err != nil {
		return err
	}

	manager.SetOwnerLabels(objects, kustomization, *namespace)
	applied, err := manager.ApplyAllStaged(ctx, objects, applyOptions())
	if err != nil {
		return err
	}
	fmt.Println(applied)

	if err := prune(ctx, manager, objects); err != nil {
		return err
	}
	if err := os.WriteFile(*inventory, revision, 0o600); err != nil {
		return err
	}
	return manager.WaitForSetWithContext(ctx, applied.ToObjMetadataSet(),
		ssa.WaitOptions{Interval: pollInterval, Timeout: *timeout, FailFast: true})
}

// prune deletes what the inventory has and the revision has not. It does not wait for the objects to go.
func prune(ctx context.Context, manager *ssa.ResourceManager, objects []*unstructured.Unstructured) error {
	last, err := os.ReadFile(*inventory)
	if err != nil {
		return err
	}
	earlier, err := decode(last)
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(earlier, func(old *unstructured.Unstructured) bool {
		return slices.ContainsFunc(objects, func(kept *unstructured.Unstructured) bool {
			return utils.FmtUnstructured(kept) == utils.FmtUnstructured(old)
		})
	})
	pruning := ssa.DefaultDeleteOptions()
	pruning.Inclusions = manager.GetOwnerLabels(kustomization, *namespace)
	pruning.Exclusions = map[string]string{fluxGroup + "/prune": "disabled"}
	pruned, err := manager.DeleteAll(ctx, stale, pruning)
	fmt.Println(pruned)
	return err
}

func connect() (*ssa.ResourceManager, error) {
	settings, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	cluster, err := client.New(settings, client.Options{})
	if err != nil {
		return nil, err
	}
	poller := polling.NewStatusPoller(cluster, cluster.RESTMapper(), polling.Options{})
	return ssa.NewResourceManager(cluster, poller, ssa.Owner{Field: "kustomize-controller", Group: fluxGroup}), nil
}

func decode(manifests []byte) ([]*unstructured.Unstructured, error) {
	objects, err := utils.ReadObjects(bytes.NewReader(manifests))
	if err != nil {
		return nil, err
	}
	// The API server drops the namespace of an object whose kind has none.
	for _, object := range objects {
		object.SetNamespace(*namespace)
	}
	return objects, normalize.UnstructuredList(objects)
}

// applyOptions has Flux take over, and so undo, whatever was set by a field manager whose name begins with kubectl.
func applyOptions() ssa.ApplyOptions {
	options := ssa.DefaultApplyOptions()
	options.Force, options.WaitInterval = *force, pollInterval
	for _, operation := range []metav1.ManagedFieldsOperationType{metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate} {
		options.Cleanup.FieldManagers = append(options.Cleanup.FieldManagers, ssa.FieldManager{Name: "kubectl", OperationType: operation})
	}
	return options
}
