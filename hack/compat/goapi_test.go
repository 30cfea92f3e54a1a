package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// moduleOf writes and compiles a small module. Each file is given by its folder, and without its package clause.
func moduleOf(t *testing.T, sources map[string]string) (root string, m *module) {
	t.Helper()
	root = t.TempDir()
	writeFile(t, filepath.Join(root, "go.mod"), "module example.com/m\n\ngo 1.26\n")
	all := map[string]string{}
	for _, folder := range publicFolders {
		all[folder] = ""
	}
	maps.Copy(all, sources)
	for folder, text := range all {
		writeFile(t, filepath.Join(root, folder, "source.go"), "package "+filepath.Base(folder)+"\n"+text)
	}
	m, err := loadModule(root)
	require.NoError(t, err)
	return root, m
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func compareGo(t *testing.T, released, today map[string]string) []string {
	t.Helper()
	_, old := moduleOf(t, released)
	oldText, err := flatten(old)
	require.NoError(t, err)
	root, now := moduleOf(t, today)
	nowText, err := flatten(now)
	require.NoError(t, err)
	breaches, err := goBreaches(root, oldText, nowText)
	require.NoError(t, err)
	return breaches
}

const storedTypes = `
import "time"

type Record struct {
	Place
	Uses  []Use
	Age   time.Duration
	Owner *owner
}
type Place struct{ Region string }
type Use struct{ Kind, Name string }
type owner struct{ Name string }
type Reader interface{ Read() (Record, error) }
type Set[T comparable] struct{ Items map[T]bool }
type Mode string

func (Record) Encode() string { return "" }
func (*Record) Add(Use) {}
func (Place) Valid() bool { return true }
func (s Set[T]) Has(item T) bool { return s.Items[item] }
func Decode(string) Record { return Record{} }

const (
	Keep Mode = "Keep"
	Third     = 1.0 / 3
	Mark      = '$'
)

var Known Set[Use]
`

const aliases = `
import "example.com/m/internal/stored"

type (
	Record = stored.Record
	Place  = stored.Place
	Use    = stored.Use
	Reader = stored.Reader
	Mode   = stored.Mode
	Set[T comparable] = stored.Set[T]
)

const (
	Keep  = stored.Keep
	Third = stored.Third
	Mark  = stored.Mark
)

var Known = stored.Known

func Decode(text string) Record { return stored.Decode(text) }
`

var (
	inPlace = map[string]string{"templates": storedTypes}
	moved   = map[string]string{"templates": aliases, "internal/stored": storedTypes}
)

// movedWith is the moved code after some replacements, each of which must apply.
func movedWith(t *testing.T, pairs ...string) map[string]string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		require.Contains(t, storedTypes+aliases, pairs[i])
	}
	replace := strings.NewReplacer(pairs...).Replace
	return map[string]string{"templates": replace(aliases), "internal/stored": replace(storedTypes)}
}

func TestGoNamesMayMoveBehindAliasesAndGrow(t *testing.T) {
	t.Parallel()
	grown := movedWith(t, "Kind, Name string", "Kind, Name, Namespace string", "var Known =", "func New() {}\nvar Known =")
	grown["cfn"] = "const Added = 1"
	assert.Empty(t, compareGo(t, inPlace, grown))
}

func TestInternalGoNamesAreFree(t *testing.T) {
	t.Parallel()
	assert.Empty(t, compareGo(t, map[string]string{"templates/internal/compile": "func Build() {}"}, nil))
}

func TestAChangeBehindAnAliasFails(t *testing.T) {
	t.Parallel()
	spoiled := movedWith(t,
		"Kind, Name string", "Kind string; labels []string",
		"Age   time.Duration", "Age time.Month",
		"owner struct{ Name string }", "owner struct{}",
		"\tPlace\n", "\tPlace Place\n",
		`func (Record) Encode()`, `func (*Record) Encode()`,
		"Add(Use)", "Add(Use, bool)",
		"(Record, error) }", "(Record, error); Close() }",
		"Has(item T)", "has(item T)",
		"Known Set[Use]", "Known Set[string]",
		`"Keep"`, `"keep"`,
		"1.0 / 3", "1.0 / 4",
		"func Decode(text", "func decode(text",
	)
	for name, released := range map[string]map[string]string{"released in place": inPlace, "released as aliases": moved} {
		report := strings.Join(compareGo(t, released, spoiled), "\n")
		for _, want := range []string{
			"Use.Name: removed",
			"Use: old is comparable, new is not",
			"Record.Age: changed from time.Duration to time.Month",
			"owner.Name: removed",
			"Record.Region: removed",
			"Record.Valid: removed",
			"Record.Encode: removed",
			"Record).Add: changed",
			"Reader.Close: added",
			"Has: removed",
			"Templates_Known: changed",
			"Templates_Keep: value changed",
			"Templates_Third: value changed",
			"Templates_Decode: removed",
		} {
			assert.Contains(t, report, want, name)
		}
	}
}

func TestARemovedPackageFails(t *testing.T) {
	t.Parallel()
	released := map[string]string{"api/catalog": "func Kinds() {}"}
	assert.Equal(t, []string{"Go: ApiCatalog_Kinds: removed"}, compareGo(t, released, nil))
}

func TestABaselineThatDoesNotCompileFails(t *testing.T) {
	t.Parallel()
	root, _ := moduleOf(t, nil)
	_, err := goBreaches(root, "package api\nvar Lost Unknown\n", "package api\n")
	assert.ErrorContains(t, err, "Unknown")
}
