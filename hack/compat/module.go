package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// publicFolders hold the packages that other programs may import.
var publicFolders = []string{"api", "cfn", "reconciler", "templates"}

// module is the public packages of a checkout and all that they import, compiled by the Go that is installed.
type module struct {
	path     string
	packages []listedPackage
	files    *token.FileSet
	importer types.Importer
}

// listedPackage is a package as `go list` prints it.
type listedPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles, Deps                 []string
}

func loadModule(root string) (*module, error) {
	path, err := output(root, "go", "list", "-m")
	if err != nil {
		return nil, err
	}
	args := []string{"list", "-export", "-deps", "-json=ImportPath,Name,Dir,Export,GoFiles,Deps"}
	for _, folder := range publicFolders {
		args = append(args, "./"+folder+"/...")
	}
	listing, err := output(root, "go", args...)
	if err != nil {
		return nil, err
	}
	m := &module{path: strings.TrimSpace(path), files: token.NewFileSet()}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		m.packages = append(m.packages, p)
	}
	slices.SortFunc(m.packages, func(a, b listedPackage) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	m.importer = importer.ForCompiler(m.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(m.find(path).Export) })
	return m, nil
}

func (m *module) find(importPath string) listedPackage {
	for _, p := range m.packages {
		if p.ImportPath == importPath {
			return p
		}
	}
	return listedPackage{}
}

// folders splits the path of one of the module's own packages, and returns nil for any other.
func (m *module) folders(importPath string) []string {
	if inside, isOwn := strings.CutPrefix(importPath, m.path+"/"); isOwn {
		return strings.Split(inside, "/")
	}
	return nil
}

func (m *module) isPublic(importPath string) bool {
	folders := m.folders(importPath)
	return len(folders) > 0 && slices.Contains(publicFolders, folders[0]) && !slices.Contains(folders, "internal")
}

// exportedObjects lists the names that the public packages declare, in a fixed order.
func (m *module) exportedObjects() ([]types.Object, error) {
	var objects []types.Object
	for _, p := range m.packages {
		if !m.isPublic(p.ImportPath) || p.Name == "main" || len(p.GoFiles) == 0 {
			continue
		}
		imported, err := m.importer.Import(p.ImportPath)
		if err != nil {
			return nil, err
		}
		for _, name := range imported.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, imported.Scope().Lookup(name))
			}
		}
	}
	return objects, nil
}

// typeCheck reads a package's source, without its tests.
func (m *module) typeCheck(p listedPackage) ([]*ast.File, *types.Info, error) {
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(m.files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, file)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{},
		Uses:  map[*ast.Ident]types.Object{},
	}
	config := types.Config{Importer: m.importer}
	_, err := config.Check(p.ImportPath, m.files, files, info)
	return files, info, err
}

// output runs a program in a folder, and returns what it printed.
func output(dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir = dir
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, stderr.String())
	}
	return string(stdout), nil
}
