package catalog

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "add new names to testdata/names.txt")

// namesFile has a line for each kind, with every name that manifests may use.
const namesFile = "testdata/names.txt"

// namesOf lists the kind, its resource, and then its fields and (after a dot) its attributes.
func namesOf(typ *Type) []string {
	var names []string
	for _, shape := range shapesOf(typ) {
		for _, field := range shape.Fields {
			names = append(names, pair(field.Name, field.Key))
		}
	}
	for _, attribute := range typ.Attributes {
		names = append(names, "."+pair(attribute.Name, attribute.Key))
	}
	slices.Sort(names)
	return append([]string{typ.Kind, typ.Plural + "." + typ.Group}, slices.Compact(names)...)
}

// pair writes a name and its key. It leaves out a key that only lowers the name's first letter.
func pair(awsName, key string) string {
	if key == strings.ToLower(awsName[:1])+awsName[1:] {
		return awsName
	}
	return awsName + "=" + key
}

func TestReleasedNamesStay(t *testing.T) {
	released, err := os.ReadFile(namesFile)
	require.NoError(t, err)
	for line := range strings.Lines(string(released)) {
		names := strings.Fields(line)
		current := namesOf(typeOf(t, names[0]))
		gone := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(current, name) })
		assert.Empty(t, gone, "%s has lost or changed names that manifests may use", names[0])
	}
	if t.Failed() {
		return
	}

	var all strings.Builder
	for _, entry := range Kinds() {
		all.WriteString(strings.Join(namesOf(typeOf(t, entry.Kind)), " ") + "\n")
	}
	if *update {
		require.NoError(t, os.WriteFile(namesFile, []byte(all.String()), 0o644))
	} else if all.String() != string(released) {
		t.Error("the catalog has new names: read them, then run go test ./api/catalog -run TestReleasedNames -update")
	}
}
