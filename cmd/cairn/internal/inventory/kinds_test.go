package inventory

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/simtypes"
)

var allOwners = []services.Owner{services.Terraform, services.Upbound, services.Contrib, services.ACK}

type example struct {
	kind, identifier string
	owner            services.Owner
	name             string
	fields           []string
}

func examples(t *testing.T) []example {
	t.Helper()
	text, err := os.ReadFile("testdata/kinds.txt")
	require.NoError(t, err)
	var all []example
	var kind, identifier string
	for line := range strings.Lines(regexp.MustCompile(`@(\w+):`).ReplaceAllString(string(text), "arn:aws:$1:eu-west-1:111122223333:")) {
		words := strings.Fields(strings.ReplaceAll(line, "$", identifier))
		if line[0] != '\t' {
			kind, identifier = words[0], words[1]
			continue
		}
		prefix, names, prefixed := strings.Cut(words[0], ":")
		if !prefixed {
			names = prefix
		}
		for name := range strings.SplitSeq(names, ",") {
			owner := map[string]services.Owner{"ack": services.ACK, "contrib": services.Contrib}[prefix]
			if owner == "" && strings.Contains(name, "/") {
				owner = services.Upbound
			} else if owner == "" {
				owner = services.Terraform
			}
			all = append(all, example{kind, identifier, owner, name, words[1:]})
		}
	}
	return all
}

func put(into map[string]any, path string, value any) {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		into[key] = value
		return
	}
	if into[key] == nil {
		into[key] = map[string]any{}
	}
	put(into[key].(map[string]any), rest, value)
}

// file writes the example as its owner would.
func (e example) file(t *testing.T) string {
	t.Helper()
	service, kind, _ := strings.Cut(e.name, "/")
	annotations := map[string]any{}
	root := map[string]any{"kind": kind, "metadata": map[string]any{"name": "it", "annotations": annotations}}
	attributes := map[string]any{}
	for _, field := range e.fields {
		path, text, _ := strings.Cut(field, "=")
		var value any = text
		if text == "[]" {
			value = []any{"something"}
		}
		switch {
		case e.owner == services.Terraform:
			attributes[path] = value
		case e.owner == services.ACK && path == "arn":
			put(root, "status.ackResourceMetadata.arn", value)
		case e.owner == services.ACK:
			put(root, path, value)
		case path == "ext":
			annotations["crossplane.io/external-name"] = value
		default:
			put(root, "status.atProvider."+lowerCamel(path), value)
		}
	}
	switch e.owner {
	case services.Terraform:
		block := map[string]any{"type": e.name, "name": "it", "instances": []any{map[string]any{"attributes": attributes}}}
		root = map[string]any{"version": 4, "serial": 1, "resources": []any{block}}
	case services.Upbound:
		root["apiVersion"] = service + ".aws.upbound.io/v1beta1"
	case services.Contrib:
		root["apiVersion"] = service + ".aws.crossplane.io/v1alpha1"
		put(root, "status.conditions", []any{map[string]any{"type": "Ready", "reason": "Available"}})
	case services.ACK:
		root["apiVersion"] = service + ".services.k8s.aws/v1alpha1"
		put(root, "status.ackResourceMetadata.ownerAccountID", "111122223333")
	}
	text, err := json.Marshal(root)
	require.NoError(t, err)
	return string(text)
}

func TestEachOwnersTypeGivesItsKindAndIdentifier(t *testing.T) {
	for _, e := range examples(t) {
		inv := parse(t, e.file(t))
		at := slices.IndexFunc(inv.Resources, func(r Resource) bool { return r.Kind == e.kind })
		if assert.GreaterOrEqual(t, at, 0, "%s of %s: %v", e.name, e.owner, inv) {
			typ, _ := catalog.ByKind(e.kind)
			assert.Equal(t, e.identifier, live.Identifier(typ, inv.Resources[at].Identifier), "%s of %s", e.name, e.owner)
			assert.NotEmpty(t, inv.Release(all), "%s of %s", e.name, e.owner)
		}
	}
}

func TestEveryDefaultKindIsReadFromEachOwnerThatHasIt(t *testing.T) {
	known := examples(t)
	for _, kind := range services.Kinds(func(t *services.Type) bool { return t.Default }) {
		entry, _ := catalog.Find(kind)
		elsewhere := services.ElsewhereOf(entry.Type)
		if elsewhere.NoImport {
			continue
		}
		for _, owner := range allOwners {
			shown := slices.ContainsFunc(known, func(e example) bool { return e.kind == kind && e.owner == owner })
			assert.NotEqual(t, slices.Contains(elsewhere.Lacking, owner), shown,
				"%s: either %s is Lacking in internal/services/elsewhere.go, or it has a line in testdata/kinds.txt", kind, owner)
		}
	}
}

func TestTheSchemasAndTheManualAgreeOnWhatCannotBeImported(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/migrate.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(manual), "\n## Kinds that cannot be imported\n")
	for _, kind := range services.Kinds(func(t *services.Type) bool { return t.Default }) {
		entry, _ := catalog.Find(kind)
		info, _ := simtypes.Lookup(entry.Type)
		assert.Equal(t, info.NoImport, services.ElsewhereOf(entry.Type).NoImport, "%s in internal/services/elsewhere.go", kind)
		assert.Equal(t, info.NoImport, strings.Contains(section, "`"+kind+"`"), "%s in docs/migrate.md", kind)
	}
}

func TestEveryCounterpartFitsItsTypeAndHasAnExample(t *testing.T) {
	known := examples(t)
	for _, owner := range allOwners {
		for _, c := range services.Counterparts(owner) {
			typ, found := catalog.ByType(c.Type)
			require.True(t, found, c.Type)
			switch {
			case c.Part:
				assert.Len(t, c.Identifier, 1, c.Name)
			case !c.Unmanaged && !services.ElsewhereOf(c.Type).NoImport:
				assert.Len(t, c.Identifier, len(typ.PrimaryIdentifier), c.Name)
				assert.True(t, slices.ContainsFunc(known, func(e example) bool {
					return e.kind == typ.Kind && e.owner == owner && e.name == c.Name
				}), "%s of %s has no line in testdata/kinds.txt", c.Name, owner)
			}
		}
	}
}
