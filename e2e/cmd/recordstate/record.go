package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// record runs the operator through every situation, and returns what it had stored when it was killed.
func record(ctx context.Context, samplesDir string) (recorded *recording.Recording, err error) {
	samples, err := readSamples(samplesDir)
	if err != nil {
		return nil, err
	}
	cloud := recording.StartTap()
	defer func() { err = errors.Join(err, cloud.Stop()) }()
	cluster, err := harness.StartCluster(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	operator, err := cluster.StartOperator(ctx, cloud.Cloud, harness.OperatorOptions{Kinds: kindsFor(samples)})
	if err != nil {
		return nil, err
	}

	s := &stage{ctx: ctx, user: cluster.Admin, cloud: cloud}
	s.play(samples)
	if s.err != nil {
		return nil, fmt.Errorf("%w\nThe end of the operator's log:\n%s", s.err, operator.LogTail())
	}
	operator.Kill()

	recorded = &recording.Recording{AWS: cloud.Capture()}
	if recorded.Kubernetes, err = recording.CaptureKubernetes(ctx, cluster, s.namespaces); err != nil {
		return nil, err
	}
	for _, object := range s.deleted {
		recorded.Kubernetes.AddDeleted(object)
	}
	// A recording that cannot be replayed is better found out now.
	replayed, err := recorded.AWS.Replay(ctx)
	if err != nil {
		return nil, err
	}
	return recorded, replayed.Stop()
}

// samples are a release's manifests.
type samples struct {
	// observing are those in the folder observe, which need resources that exist already.
	plain, observing []*unstructured.Unstructured
}

func readSamples(dir string) (found samples, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		objects, err := harness.Decode(string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if filepath.Dir(path) == filepath.Join(dir, "observe") {
			found.observing = append(found.observing, objects...)
		} else {
			found.plain = append(found.plain, objects...)
		}
		return nil
	})
	if err == nil && len(found.plain) == 0 {
		err = fmt.Errorf("%s holds no samples", dir)
	}
	return found, err
}

// kindsFor returns the --kinds that the samples and the situations need. A release has a sample of each default kind.
func kindsFor(samples samples) string {
	kinds := slices.Clone(situationKinds)
	for _, sample := range slices.Concat(samples.plain, samples.observing) {
		if _, inCatalog := catalog.Find(sample.GetKind()); inCatalog && !slices.Contains(kinds, sample.GetKind()) {
			kinds = append(kinds, sample.GetKind())
		}
	}
	return strings.Join(kinds, ",")
}
