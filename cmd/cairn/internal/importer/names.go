package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/stored"
)

// A name and its digest fit a label's 63 characters.
const maxName, nameDigest = 54, 8

// randomPart is such as CloudFormation adds to a name. Its capitals begin no words.
var randomPart = regexp.MustCompile(`[A-Z0-9]{8,}\b`)

// giveNames names the objects that have no name. Those that would share one all get a digest of their identifier, so that no
// name depends on the order of a listing.
func giveNames(objects []*object) {
	key := func(o *object) [3]string { return [3]string{o.namespace, o.awsType.Kind, o.name} }
	count := map[[3]string]int{}
	for _, o := range objects {
		if o.name == "" {
			name := cmp.Or(manifest.Kebab(randomPart.ReplaceAllStringFunc(o.awsName(), strings.ToLower)), manifest.Kebab(o.awsType.Kind))
			o.name = strings.TrimRight(name[:min(len(name), maxName)], "-")
		}
		count[key(o)]++
	}
	for _, o := range objects {
		if count[key(o)] > 1 {
			o.name = strings.TrimRight(o.name[:min(len(o.name), maxName)], "-") + "-" + stored.Digest(o.region + " " + o.identifier)[:nameDigest]
		}
	}
}

// awsName returns what people call a resource.
func (o *object) awsName() string {
	noun := nounOf(o.awsType.Type)
	for _, property := range []string{noun + "Name", "Name", "GroupName", "Family"} {
		// A property that only names another resource's group is not the resource's own.
		if name, _ := o.model[property].(string); name != "" && (property != "GroupName" || strings.HasSuffix(noun, "Group")) {
			return name
		}
	}
	if name := live.Tags(o.awsType, o.model)["Name"]; manifest.Kebab(name) != "" {
		return name
	}
	parts := strings.Split(o.identifier, "|")
	for i, part := range parts {
		parts[i] = live.NameIn(part)
	}
	return strings.Join(parts, "-")
}

// nounOf returns Queue for AWS::SQS::Queue.
func nounOf(awsType string) string { return awsType[strings.LastIndex(awsType, ":")+1:] }
