package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
)

// saveProfile writes DIR/LAB-NAME.pprof, if the operator serves profiles.
func (l *lab) saveProfile(ctx context.Context, dir, name, profile string) error {
	if l.pprof == "" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+l.pprof+"/debug/pprof/"+profile, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close(), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("reading the profile %s: %s", profile, data)
	}
	return os.WriteFile(filepath.Join(dir, l.name+"-"+name+".pprof"), data, 0o600)
}

// profiled takes one short CPU profile after another for as long as the work takes. `go tool pprof` merges them.
func (l *lab) profiled(ctx context.Context, dir string, work func() error) error {
	if l.pprof == "" {
		return work()
	}
	var done atomic.Bool
	failure := make(chan error, 1)
	go func() {
		var err error
		for i := 0; err == nil && !done.Load(); i++ {
			err = l.saveProfile(ctx, dir, fmt.Sprint("cpu-", i), "profile?seconds=5")
		}
		failure <- err
	}()
	err := work()
	done.Store(true)
	return errors.Join(err, <-failure)
}

// describeInside prints Cairn's own metrics. They help to explain the table, but none of its figures comes from them.
func (l *lab) describeInside(size int) error {
	if l.metrics == nil {
		return nil
	}
	m, err := l.metrics()
	if err != nil {
		return err
	}
	mebibytes := func(name string) float64 { return m.Sum("go_memstats_"+name+"_bytes") / (1 << 20) }
	progress("%s: %.1f MiB of heap objects in %.1f MiB of spans, %.1f MiB free and not returned, %.1f MiB of stacks; "+
		"%.1f passes on the shared workers for each object", l.name,
		mebibytes("heap_alloc"), mebibytes("heap_inuse"), mebibytes("heap_idle")-mebibytes("heap_released"), mebibytes("stack_inuse"),
		m.Sum("controller_runtime_reconcile_total", "controller", "resource")/float64(size))
	return nil
}
