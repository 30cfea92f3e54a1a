package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/cairn-operator/cairn/internal/testtool"
)

// goBreaches has apidiff compare two texts that flatten wrote.
func goBreaches(root, released, today string) ([]string, error) {
	apidiff, err := testtool.Find("apidiff")
	if err != nil {
		return nil, err
	}
	// The texts import the module's dependencies, so they must be compiled inside it.
	tools := filepath.Join(root, ".tools")
	if err := os.MkdirAll(tools, 0o755); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(tools, "compat")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	err = errors.Join(writePackage(filepath.Join(scratch, "released"), released), writePackage(filepath.Join(scratch, "today"), today))
	if err != nil {
		return nil, err
	}
	// apidiff exits with 0 whatever it finds.
	report, err := output(scratch, apidiff, "-incompatible", "./released", "./today")
	var breaches []string
	for line := range strings.Lines(report) {
		breaches = append(breaches, "Go: "+strings.TrimSpace(strings.TrimPrefix(line, "- ")))
	}
	return breaches, err
}

func writePackage(dir, declarations string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "api.go"), []byte(declarations), 0o644),
		// Functions may lack bodies only in a package that has an assembly file.
		os.WriteFile(filepath.Join(dir, "bodies.s"), nil, 0o644),
	)
}
