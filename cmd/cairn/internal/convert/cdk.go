package convert

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/source"
)

// cdkAssets matches the name of the bucket or repository in which the CDK keeps a template's code and images.
var cdkAssets = regexp.MustCompile(`cdk-[\w-]{1,10}-(container-)?assets-`)

// withoutCDKParts returns the template without what the CDK adds for its own use, and whether there was any: the check of
// its bootstrap version, and the resource that reports its usage. Anything else that uses one of them is then an obstacle.
func withoutCDKParts(whole *source.Template) (*source.Template, bool) {
	t := *whole
	t.Document = maps.Clone(whole.Document)
	found := false
	remove := func(section string, names ...string) {
		for _, name := range names {
			if entries := maps.Clone(asMap(t.Document[section])); entries[name] != nil {
				delete(entries, name)
				t.Document[section], found = entries, true
			}
		}
	}
	parameters, rules := templates.CDKBootstrapCheck(whole)
	remove("Parameters", parameters...)
	remove("Rules", rules...)
	t.Parameters = slices.DeleteFunc(slices.Clone(t.Parameters), func(p source.Parameter) bool { return slices.Contains(parameters, p.Name) })
	t.Resources = slices.DeleteFunc(slices.Clone(t.Resources), func(r source.Resource) bool {
		isUsage := r.Type == "AWS::CDK::Metadata"
		if isUsage {
			remove("Resources", r.LogicalID)
			remove("Conditions", "CDKMetadataAvailable")
		}
		return isUsage
	})
	if len(t.Resources) == 0 {
		return whole, false
	}
	return &t, found
}

// takeCDKMetadata takes the keys by which the CDK finds a resource's construct and source files.
func takeCDKMetadata(metadata any) {
	for key, value := range asMap(metadata) {
		if strings.HasPrefix(key, "aws:cdk:") || strings.HasPrefix(key, "aws:asset:") {
			takeAll(value)
		}
	}
}

// cdkHash matches the eight hex digits, or several such, with which the CDK ends a logical ID, and then what follows them: the
// longer digest of a deployment or version, and the next word where one ID is built into another.
var cdkHash = regexp.MustCompile(`((?:[0-9A-F]{8})+(?:[0-9a-f]{32})?)($|[A-Z][a-z])`)

// setHashesApart makes a word of each hash, whose capitals begin no words: Bucket83908E77 is Bucket-83908e77.
func setHashesApart(logicalID string) string {
	return cdkHash.ReplaceAllStringFunc(logicalID, func(found string) string {
		parts := cdkHash.FindStringSubmatch(found)
		return "-" + strings.ToLower(parts[1]) + "-" + parts[2]
	})
}
