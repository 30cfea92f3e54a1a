package inventory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
)

// wantedAttributes are all that is kept of an instance.
var wantedAttributes = sync.OnceValue(func() map[string]bool {
	wanted := map[string]bool{"id": true, "name": true, "arn": true, "region": true, "owner_id": true}
	for _, c := range services.Counterparts(services.Terraform) {
		for _, name := range c.Fields() {
			wanted[name] = true
		}
	}
	return wanted
})

// kindsInLowerCase finds the kind of one of the awscc provider's types, whose names are made from CloudFormation's.
var kindsInLowerCase = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{}
	for _, e := range catalog.Kinds() {
		kinds[strings.ToLower(e.Kind)] = e.Kind
	}
	return kinds
})

const (
	identifierPattern = `[\pL_][\pL\pN\pM_-]*`
	keyPattern        = `(\[([0-9]+|"([^"\\]|\\.)*")\])?`
)

var (
	// addressForm admits only the address of one instance: `state rm` would take a module's for all that is in it.
	addressForm = regexp.MustCompile(`^(module\.` + identifierPattern + keyPattern + `\.)*(data\.)?` +
		identifierPattern + `\.` + identifierPattern + keyPattern + `$`)
	identifierForm = regexp.MustCompile(`^` + identifierPattern + `$`)
	moduleWord     = regexp.MustCompile(`(^|\.)module\.`)
)

func (i *instance) entry() (*entry, error) {
	e := &entry{address: i.address(), provider: i.provider, field: func(name string) string { return i.attributes[name] }}
	if !isPlain(e.address) || !addressForm.MatchString(e.address) || i.key == nonEmpty ||
		!identifierForm.MatchString(i.name) || i.typeName == "module" {
		return nil, errors.New("a resource has an address that Terraform does not write, or one past the limit; export the state again")
	}
	e.name = i.suggestedName()
	e.handle = handle{fromTerraform, quote(e.address)}
	program := "terraform"
	if strings.Contains(i.provider, "registry.opentofu.org/") {
		e.handle.procedure, program = fromOpenTofu, "tofu"
	}
	provider, rest, _ := strings.Cut(i.typeName, "_")
	switch {
	case provider != "aws" && provider != "awscc":
		e.leave("not an AWS resource")
		return e, nil
	case i.mode == "data":
		e.observed = true
		e.leave("a data source, which Terraform only reads")
	case i.deposed:
		e.address += " (deposed)"
		e.leave("left over from a replacement; run `%s apply` first to destroy it, or a release forgets it too", program)
	case i.tainted:
		e.leave("tainted, so it may be half made and the next apply replaces it; to keep it, run `%s untaint %s` and export again",
			program, e.handle.text)
	case len(i.attributes) == 0:
		e.leave("the state has no attributes for it")
	}
	e.locate(cmp.Or(i.attributes["arn"], i.attributes["id"]), i.attributes["region"], i.attributes["owner_id"])
	e.counterparts = services.CounterpartsNamed(services.Terraform, i.typeName)
	if t, found := catalog.ByKind(kindsInLowerCase()[strings.ReplaceAll(rest, "_", "")]); provider == "awscc" && found {
		asCloudControl(e, t)
	}
	return e, nil
}

// asCloudControl reads an entry of the awscc provider, whose id is Cloud Control's identifier.
func asCloudControl(e *entry, t *catalog.Type) {
	parts := live.Parts(t, e.field("id"))
	c := services.Counterpart{Type: t.Type}
	for _, name := range t.PrimaryIdentifier {
		c.Identifier = append(c.Identifier, services.Formula("{"+name+"}"))
	}
	if len(c.Identifier) > 0 {
		e.counterparts, e.field = []services.Counterpart{c}, func(name string) string { return parts[name] }
	}
}

func (i *instance) address() string {
	address := i.typeName + "." + i.name
	if i.mode == "data" {
		address = "data." + address
	}
	if i.module != "" {
		address = i.module + "." + address
	}
	switch key := i.key.(type) {
	case json.Number:
		return address + "[" + key.String() + "]"
	case string:
		return address + "[" + quoteHCL(key) + "]"
	}
	return address
}

// suggestedName is the address without its type, and without the names that modules use for their one resource.
func (i *instance) suggestedName() string {
	name := moduleWord.ReplaceAllString(i.module, "-")
	conventional := i.module != "" && (i.name == "this" || i.name == "main" || i.name == "default")
	if !conventional {
		name += "-" + i.name
	}
	if i.key != nil && (!conventional || i.key != json.Number("0")) {
		name += fmt.Sprint("-", i.key)
	}
	return strings.TrimPrefix(name, "-")
}

// quoteHCL writes a key as Terraform's own addresses have it.
func quoteHCL(key string) string {
	var out strings.Builder
	for _, r := range hclEscapes.Replace(key) {
		switch {
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r < 1<<16:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return `"` + out.String() + `"`
}

var hclEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "${", "$${", "%{", "%%{")
