package main

import (
	"context"
	"fmt"
	"io"
	"strings"
)

type verdict string

const (
	passed    verdict = "passed"
	holds     verdict = "holds"
	unchecked verdict = "unchecked"
	removed   verdict = "removed"
	failed    verdict = "FAILED"
	broken    verdict = "BROKEN"
)

// report prints results as they come, and remembers the bad ones.
type report struct {
	out io.Writer
	bad []string
}

func (r *report) heading(format string, args ...any) {
	_, _ = fmt.Fprintf(r.out, "\n# "+format+"\n", args...)
}

func (r *report) result(v verdict, subject string, details ...string) {
	_, _ = fmt.Fprintf(r.out, "%-10s %s\n", v, subject)
	for _, detail := range details {
		_, _ = fmt.Fprintf(r.out, "%-10s   %s\n", "", detail)
	}
	if v == failed || v == broken {
		r.bad = append(r.bad, subject)
	}
}

func (r *report) err() error {
	if len(r.bad) == 0 {
		return nil
	}
	return fmt.Errorf("these did not pass: %s", strings.Join(r.bad, "; "))
}

// finding is what AWS did about one question. The assumption holds unless something here says otherwise.
type finding struct {
	verdict verdict
	seen    []string
}

func (f *finding) note(format string, args ...any) {
	f.seen = append(f.seen, "AWS: "+fmt.Sprintf(format, args...))
}

// expect notes something that the assumption rests on.
func (f *finding) expect(ok bool, format string, args ...any) {
	if !ok {
		f.verdict = broken
		format += " (not as assumed)"
	}
	f.note(format, args...)
}

func (r *report) questions(ctx context.Context, c *cloud, all []question) {
	r.heading("What Cairn assumes of AWS")
	for _, q := range all {
		if ctx.Err() != nil {
			return
		}
		f := &finding{verdict: holds}
		if err := q.check(ctx, c, f); err != nil {
			f.verdict = failed
			f.seen = append(f.seen, "The check could not finish: "+err.Error())
		}
		r.result(f.verdict, q.topic, append([]string{"Assumed: " + q.assumption}, f.seen...)...)
	}
}
