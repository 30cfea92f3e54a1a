package promises

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	notProse    = regexp.MustCompile("(?ms)^```.*?^```$|^#[^\n]*$|^\\|[^\n]*\n\\|[-|]+$")
	blockStart  = regexp.MustCompile(`\n(\n|\| |- )`)
	sentenceEnd = regexp.MustCompile(`\.\** `)
	testFunc    = regexp.MustCompile(`(?m)^func (\w+)\(`)
)

// sentences splits a page at each paragraph, list item, table row and full stop. It leaves out code and headings.
func sentences(page string) (found []string) {
	for _, block := range blockStart.Split(notProse.ReplaceAllString(page, "\n"), -1) {
		for _, sentence := range sentenceEnd.Split(strings.Join(strings.Fields(block), " "), -1) {
			if sentence = strings.Trim(sentence, "|- "); sentence != "" {
				found = append(found, sentence)
			}
		}
	}
	return found
}

// check lists what is wrong with the ties between a page and the tests that exist.
func check(page, ties string, tests sets.Set[string]) (faults []string) {
	all := sentences(page)
	untied := sets.New(all...)
	for line := range strings.Lines(ties) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		words, holders, _ := strings.Cut(line, " => ")
		matches := slices.DeleteFunc(slices.Clone(all), func(sentence string) bool { return !strings.Contains(sentence, words) })
		if len(matches) != 1 {
			faults = append(faults, fmt.Sprintf("%d sentences have the words %q", len(matches), words))
		}
		untied.Delete(matches...)
		if holders == "limit" || holders == "advice" {
			continue
		}
		for name := range strings.SplitSeq(holders, " ") {
			if !tests.Has(name) {
				faults = append(faults, fmt.Sprintf("there is no test %q, for %q", name, words))
			}
		}
	}
	for _, sentence := range sets.List(untied) {
		faults = append(faults, fmt.Sprintf("security.txt has no line for %q", sentence))
	}
	return faults
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func functionsOfTests(t *testing.T, root string) sets.Set[string] {
	names := sets.New[string]()
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case strings.HasSuffix(path, "_test.go"):
			for _, match := range testFunc.FindAllStringSubmatch(read(t, path), -1) {
				names.Insert(match[1])
			}
		}
		return nil
	}))
	return names
}

func TestEverySentenceOfTheSecurityPageIsAccountedFor(t *testing.T) {
	for _, fault := range check(read(t, "../../docs/security.md"), read(t, "security.txt"), functionsOfTests(t, "../..")) {
		t.Error(fault)
	}
}

func TestEachKindOfGapIsFound(t *testing.T) {
	const page = "# Title\n\n**It is safe.** Use\nit.\n\n```sh\nrun. it\n```\n\n| Who | Can |\n|---|---|\n| Nobody | Enter |\n"
	const ties = "# A comment\nis safe => TestSafe\nUse it => advice\nNobody | Enter => TestSafe TestDoor\n"
	tests := sets.New("TestSafe", "TestDoor")
	assert.Empty(t, check(page, ties, tests))

	for want, faults := range map[string][]string{
		`security.txt has no line for "Anyone | Leave"`:     check(page+"| Anyone | Leave |\n", ties, tests),
		`security.txt has no line for "It is fast."`:        check(page+"\n- It is fast.\n", ties, tests),
		`0 sentences have the words "is safe"`:              check(strings.Replace(page, "**It is safe.** ", "", 1), ties, tests),
		`2 sentences have the words "is safe"`:              check(page+"\nAll is safe.\n", ties, tests),
		`there is no test "TestDoor", for "Nobody | Enter"`: check(page, ties, sets.New("TestSafe")),
		`there is no test "", for "Use it"`:                 check(page, strings.Replace(ties, " => advice", "", 1), tests),
	} {
		assert.Equal(t, []string{want}, faults)
	}
}
