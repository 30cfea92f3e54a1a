// Recordstate adds a release to the upgrade test. It runs that release's operator on a local control plane against the
// simulator, brings about every situation that the test starts from, kills the operator, and writes what it had stored to
// e2e/upgrade/testdata/NAME. See `go doc ./e2e/upgrade`.
//
//	go run ./e2e/cmd/recordstate --release NAME [--samples DIR]
//
// The operator is a build of the checkout, unless CAIRN_BINARY names a binary.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/cairn-operator/cairn/internal/testtool"
)

func main() {
	release := flag.String("release", "", "the release's name, which becomes a folder in e2e/upgrade/testdata")
	samples := flag.String("samples", "", "the release's config/samples (default: the checkout's)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *release, *samples)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "recordstate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, release, samples string) error {
	if !filepath.IsLocal(release) || filepath.Base(release) != release {
		return fmt.Errorf("--release must be a name such as 2 or v1.3.0, and is %q", release)
	}
	root, err := testtool.Root()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, "e2e", "upgrade", "testdata", release)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists: to record that release again, remove it and set CAIRN_BINARY to that release's binary", dir)
	}
	recorded, err := record(ctx, cmp.Or(samples, filepath.Join(root, "config", "samples")))
	if err != nil {
		return err
	}
	if err := recorded.Write(dir); err != nil {
		return err
	}
	fmt.Printf("Recorded %d objects and %d stacks in %s\n", len(recorded.Kubernetes.Objects), len(recorded.AWS.Stacks), dir)
	return nil
}
