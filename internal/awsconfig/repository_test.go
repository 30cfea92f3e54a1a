package awsconfig_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	sdk  = "github.com/aws/aws-sdk-go-v2"
	home = "github.com/cairn-operator/cairn/internal/awsconfig"
)

// imports maps the names by which a file knows packages to their paths.
type imports map[string]string

func importsOf(file *ast.File) imports {
	found := imports{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if spec.Name != nil {
			found[spec.Name.Name] = imported
		} else {
			found[path.Base(imported)] = imported
		}
	}
	return found
}

// nameOf returns "import/path.Name" for a node that names something in another package, and otherwise "".
func (in imports) nameOf(node ast.Node) string {
	selector, ok := node.(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	pkg, ok := selector.X.(*ast.Ident)
	if !ok || in[pkg.Name] == "" {
		return ""
	}
	return in[pkg.Name] + "." + selector.Sel.Name
}

// strays reports whether a node makes settings, or a client that needs none. NewFromConfig is left free, because
// whatever it is given then comes from this package.
func (in imports) strays(node ast.Node) bool {
	const settings = sdk + "/aws.Config"
	switch node := node.(type) {
	case *ast.CompositeLit:
		return in.nameOf(node.Type) == settings
	case *ast.ValueSpec:
		return in.nameOf(node.Type) == settings && len(node.Values) == 0
	case *ast.CallExpr:
		builtin, ok := node.Fun.(*ast.Ident)
		return ok && builtin.Name == "new" && in.nameOf(node.Args[0]) == settings
	default:
		name := in.nameOf(node)
		bareClient := path.Dir(name) == sdk+"/service" && path.Ext(name) == ".New"
		return bareClient || name == sdk+"/aws.NewConfig" || name == sdk+"/config.LoadDefaultConfig"
	}
}

// straysIn returns the places in a Go file where a client, or its settings, come from elsewhere. A nil source means the file on disk.
func straysIn(t *testing.T, name string, source any) []string {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	in := importsOf(file)
	var found []string
	ast.Inspect(file, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && in.nameOf(call.Fun) == home+".From" {
			return false
		}
		if in.strays(node) {
			found = append(found, positions.Position(node.Pos()).String())
		}
		return true
	})
	return found
}

func TestEveryClientInTheRepositoryGetsItsSettingsHere(t *testing.T) {
	root := filepath.Join("..", "..")
	require.FileExists(t, filepath.Join(root, "go.mod"))
	var found []string
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return filepath.SkipDir
		case filepath.Ext(name) == ".go" && name != filepath.Join(root, "internal", "awsconfig", "awsconfig.go"):
			found = append(found, straysIn(t, name, nil)...)
		}
		return nil
	})
	require.NoError(t, err)
	assert.Empty(t, found, "make an SDK client with NewFromConfig, from awsconfig.Load or awsconfig.From(aws.Config{...})")
}

func TestEachOtherWayToMakeAClientIsFound(t *testing.T) {
	const file = `package p; import (%q; %q; %q; queues %q); func f() { %s }`
	for code, want := range map[string]int{
		`queues.NewFromConfig(awsconfig.From(aws.Config{Region: "r"}))`: 0,
		`var given *aws.Config`:                         0,
		`queues.NewFromConfig(aws.Config{Region: "r"})`: 1,
		`queues.New(queues.Options{})`:                  1,
		`config.LoadDefaultConfig(ctx)`:                 1,
		`var cfg aws.Config`:                            1,
		`use(new(aws.Config), aws.NewConfig())`:         2,
	} {
		source := fmt.Sprintf(file, home, sdk+"/aws", sdk+"/config", sdk+"/service/sqs", code)
		assert.Len(t, straysIn(t, "p.go", source), want, code)
	}
}
