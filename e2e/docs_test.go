package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// docsPage is one Markdown file, split into its fenced blocks and the rest.
type docsPage struct {
	path, prose string
	blocks      []docsBlock
}

type docsBlock struct{ where, language, text string }

func docsRead(t *testing.T, path string) docsPage {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	page := docsPage{path: path}
	var open *docsBlock
	var indent string
	for i, line := range strings.Split(string(text), "\n") {
		before, language, isFence := strings.Cut(line, "```")
		switch isFence = isFence && strings.TrimSpace(before) == ""; {
		case isFence && open == nil:
			open = &docsBlock{where: fmt.Sprintf("%s:%d", path, i+1), language: language}
			indent = before
		case isFence:
			page.blocks = append(page.blocks, *open)
			open = nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			page.prose += line + "\n"
		}
	}
	require.Nil(t, open, "a block is not closed")
	return page
}

func docsPages(t *testing.T) (pages []docsPage) {
	t.Helper()
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		// A page that a generator pastes into another is checked there.
		case strings.HasSuffix(path, ".md") && !strings.Contains(path, "docgen"):
			pages = append(pages, docsRead(t, path))
		}
		return nil
	}))
	require.NotEmpty(t, pages)
	return pages
}

func docsMatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func docsCairn(t *testing.T, stdin string, args ...string) (string, error) {
	t.Helper()
	binary, err := harness.Binary()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Env = []string{"AWS_EC2_METADATA_DISABLED=true"}
	return harness.Output(cmd)
}

func TestDocsManifestsRender(t *testing.T) {
	rendered := 0
	for _, page := range docsPages(t) {
		blueprints := ""
		for _, block := range page.blocks {
			if block.language != "yaml" {
				assert.NotRegexp(t, `(?m)^apiVersion:`, block.text, "%s: mark a manifest as yaml, so that it is checked", block.where)
				continue
			}
			text := strings.NewReplacer("{{ .Release.Name }}", "shop", "{{ .Values.serviceAccount.name }}", "app").Replace(block.text)
			objects, own := docsObjects(t, block.where, text)
			if objects != "" {
				_, err := docsCairn(t, blueprints+objects, "render", "-f", "-")
				assert.NoError(t, err, block.where)
				rendered++
			}
			blueprints += own
		}
	}
	assert.NotZero(t, rendered)
}

// docsObjects checks a block's fragments, and returns its whole objects and, of those, its Blueprints.
func docsObjects(t *testing.T, where, text string) (objects, blueprints string) {
	t.Helper()
	for _, document := range regexp.MustCompile(`(?m)^---$`).Split(text, -1) {
		var value any
		if !assert.NoError(t, yaml.UnmarshalStrict([]byte(document), &value), where) {
			continue
		}
		switch fields, _ := value.(map[string]any); {
		case fields["apiVersion"] != nil:
			objects += document + "\n---\n"
			if fields["kind"] == "Blueprint" {
				blueprints += document + "\n---\n"
			}
		case fields["spec"] != nil:
			docsCheckSpec(t, where, fields["spec"])
		}
	}
	return objects, blueprints
}

// docsCheckSpec accepts part of a spec if it fits one of the kinds that the pages show parts of.
func docsCheckSpec(t *testing.T, where string, spec any) {
	t.Helper()
	refusals := ""
	for _, base := range []string{
		"{apiVersion: cairn.dev/v1alpha1, kind: Account, spec: {region: eu-west-1, namespaceSelector: {}}}",
		"{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue}",
		"{apiVersion: iam.cairn.dev/v1alpha1, kind: IAMRole, spec: {assumedBy: {serviceAccount: app}}}",
	} {
		object := map[string]any{"metadata": map[string]any{"name": "example"}}
		require.NoError(t, yaml.Unmarshal([]byte(base), &object))
		merged, _ := object["spec"].(map[string]any)
		fragment, err := yaml.Marshal(spec)
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(fragment, &merged), where)
		object["spec"] = merged
		manifest, err := yaml.Marshal(object)
		require.NoError(t, err)
		if _, err = docsCairn(t, string(manifest), "render", "-f", "-"); err == nil {
			return
		}
		refusals += "\n" + err.Error()
	}
	t.Errorf("%s: mend this spec, or show the whole object:%s", where, refusals)
}

func TestDocsLinksResolve(t *testing.T) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, page := range docsPages(t) {
		for _, link := range docsMatches(`\]\(([^):\s]+)\)`, page.prose) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page.path
			if file != "" {
				target = filepath.Join(filepath.Dir(page.path), file)
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page.path) || anchor == "" {
				continue
			}
			var anchors []string
			for _, heading := range docsMatches(`(?m)^#+ (.+)$`, docsRead(t, target).prose) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
			}
			assert.Contains(t, anchors, anchor, "%s links to %s", page.path, link)
		}
	}
}

func TestDocsPagesAreAllInTheReadme(t *testing.T) {
	links := docsMatches(`\]\((docs/[^)#]+)`, docsRead(t, "../README.md").prose)
	for _, page := range docsPages(t) {
		if filepath.Dir(page.path) == "../docs" {
			assert.Contains(t, links, "docs/"+filepath.Base(page.path))
		}
	}
}

func docsSource(t *testing.T, pattern string) (source string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		source += string(text)
	}
	return source
}

func TestDocsExplainEveryReasonEventAndPlan(t *testing.T) {
	firstCells := strings.Join(docsMatches(`(?m)^\|([^|]+)\|`, docsRead(t, "../docs/troubleshooting.md").prose), "")
	for pattern, files := range map[string]string{
		`\bReason\w+ += "(\w+)"`:     "../api/v1alpha1/*.go",
		` PlanPurpose = "(\w+)"`:     "../api/v1alpha1/*.go",
		`\bevent[A-Z]\w+ += "(\w+)"`: "../reconciler/internal/*/*.go",
	} {
		names := docsMatches(pattern, docsSource(t, files))
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			assert.Contains(t, firstCells, "`"+name+"`", "docs/troubleshooting.md needs a row")
		}
	}
}

// commands returns what follows a program's name, wherever inline code or a line of shell runs it.
func (p docsPage) commands(program string) []string {
	code := docsMatches("`([^`]+)`", p.prose)
	for _, block := range p.blocks {
		if block.language == "sh" {
			code = append(code, strings.ReplaceAll(block.text, "\\\n", " "))
		} else {
			code = append(code, docsMatches(`(?m)^\$ (.+)$`, block.text)...)
		}
	}
	return docsMatches(`(?m)(?:^|[|(;] *|&& )(?:kubectl |bin/)?`+program+` ([a-z][^|#>);&\n]*)`, strings.Join(code, "\n"))
}

func TestDocsNameOnlyMakeTargetsThatExist(t *testing.T) {
	targets := docsMatches(`(?m)^([a-z0-9-]+):`, docsSource(t, "../Makefile"))
	var named int
	for _, page := range docsPages(t) {
		for _, command := range page.commands("make") {
			assert.Contains(t, targets, strings.Fields(command)[0], page.path)
			named++
		}
	}
	assert.NotZero(t, named)
}

const docsFlag = `(?m)(?:^|[\s\x60])(--?[a-zA-Z][a-z0-9-]*)`

// docsFlags returns the flags of each of cairn's commands, from their help.
func docsFlags(t *testing.T) map[string][]string {
	t.Helper()
	help, err := docsCairn(t, "", "--help")
	require.NoError(t, err)
	flags := map[string][]string{}
	for _, command := range docsMatches(`(?m)^  ([a-z]+)  +[A-Z]`, help) {
		help, err := docsCairn(t, "", command, "--help")
		require.NoError(t, err)
		flags[command] = docsMatches(docsFlag, strings.Join(docsMatches(`(?m)^ +((?:-\w, )?--[\w-]+)`, help), " "))
	}
	return flags
}

func TestDocsNameOnlyCommandsAndFlagsThatExist(t *testing.T) {
	flags := docsFlags(t)
	// A flag on its own may be that of any command, of a development program, or of Helm.
	anyFlag := []string{"--wait", "--skip-crds", "--rollback-on-failure", "--set", "--take-ownership", "--timeout"}
	const flagDefinition = `\.(?:Bool|String|Int|Int64|Uint64|Float64|Duration)(?:Var)?\((?:&[\w.]+, )?"([\w-]+)"`
	for _, name := range docsMatches(flagDefinition, docsSource(t, "cmd/*/*.go")+docsSource(t, "../cmd/*/main.go")) {
		anyFlag = append(anyFlag, "--"+name)
	}
	for _, own := range flags {
		anyFlag = append(anyFlag, own...)
	}
	var named int
	for _, page := range docsPages(t) {
		for _, command := range page.commands("cairn") {
			own, exists := flags[strings.Fields(command)[0]]
			if named++; assert.True(t, exists, "%s: there is no cairn %s", page.path, command) {
				assert.Subset(t, own, docsMatches(docsFlag, command), "%s: cairn %s", page.path, command)
			}
		}
		for _, flag := range docsMatches("`(--[a-z][a-z0-9-]*)", page.prose) {
			assert.Contains(t, anyFlag, flag, page.path)
		}
	}
	assert.NotZero(t, named)
	assert.Subset(t, append(docsMatches(docsFlag, docsRead(t, "../docs/operations.md").prose), "-h", "--help"), flags["run"],
		"docs/operations.md lists the operator's flags")
}
