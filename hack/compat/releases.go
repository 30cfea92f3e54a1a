package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

// Each release has a folder with two files.
const (
	releasesDir = "hack/releases"
	goAPIFile   = "go.txt"
	namesFile   = "names.txt"
)

var releaseName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func listReleases(root string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, releasesDir))
	var releases []string
	for _, entry := range entries {
		if entry.IsDir() {
			releases = append(releases, entry.Name())
		}
	}
	return releases, err
}

// check returns an error that lists all that any release had and today's checkout has not.
func check(root string, today surface) error {
	releases, err := listReleases(root)
	if err != nil {
		return err
	}
	if len(releases) == 0 {
		return fmt.Errorf("%s holds no release", releasesDir)
	}
	var breaches []string
	for _, release := range releases {
		found, err := checkRelease(root, release, today)
		if err != nil {
			return fmt.Errorf("release %s: %w", release, err)
		}
		for _, breach := range found {
			breaches = append(breaches, "release "+release+": "+breach)
		}
	}
	released, err := catalogfile.ReadSnapshot(filepath.Join(root, catalogfile.ReleasedPath))
	if err != nil {
		return err
	}
	breaches = append(breaches, catalogBreaches(released)...)
	if len(breaches) > 0 {
		return fmt.Errorf("put back what was released (see docs/compatibility.md):\n%s", strings.Join(breaches, "\n"))
	}
	return nil
}

func checkRelease(root, release string, today surface) ([]string, error) {
	dir := filepath.Join(root, releasesDir, release)
	goAPI, err := os.ReadFile(filepath.Join(dir, goAPIFile))
	if err != nil {
		return nil, err
	}
	breaches, err := goBreaches(root, string(goAPI), today.goAPI)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(dir, namesFile))
	if err != nil {
		return nil, err
	}
	released, err := parseNames(string(text))
	if err != nil {
		return nil, err
	}
	return append(breaches, nameBreaches(released, today.names)...), nil
}

// addRelease checks first, so that recording can never make a breach pass.
func addRelease(root, release string, today surface) error {
	if !releaseName.MatchString(release) {
		return fmt.Errorf("%q cannot name a release: use letters, digits, dots, dashes and underscores", release)
	}
	releases, err := listReleases(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(releases, release) {
		return fmt.Errorf("%s already has the release %s: choose another name", releasesDir, release)
	}
	if len(releases) > 0 {
		if err := check(root, today); err != nil {
			return err
		}
	}
	catalogText, err := catalogfile.ReadText(filepath.Join(root, "api", "catalog", "data"))
	if err != nil {
		return err
	}
	dir := filepath.Join(root, releasesDir, release)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, goAPIFile), []byte(today.goAPI), 0o644),
		os.WriteFile(filepath.Join(dir, namesFile), []byte(today.names.String()), 0o644),
		catalogfile.WriteSnapshot(filepath.Join(root, catalogfile.ReleasedPath), catalogText),
	)
}
