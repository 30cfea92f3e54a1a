package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/stored"
)

// A name and its digest fit a label's 63 characters.
const maxName, nameDigest = 54, 8

// randomPart is such as CloudFormation adds to a name. Its capitals begin no words.
var randomPart = regexp.MustCompile(`[A-Z0-9]{8,}\b`)

// giveNames names each object as its old owner does, or else as AWS does. Those that would share a name get a digest of their
// identifier, so that no name depends on their order. But the only one that has it unchanged keeps it, or the pods that go by that
// name would lose their outputs.
func giveNames(objects []*object) {
	key := func(o *object) [3]string { return [3]string{o.namespace, o.awsType.Kind, o.name} }
	sharing, unchanged := map[[3]string]int{}, map[[3]string][]*object{}
	for _, o := range objects {
		if o.name = cmp.Or(o.name, o.awsName()); len(validation.IsDNS1123Label(o.name)) == 0 {
			unchanged[key(o)] = append(unchanged[key(o)], o)
		} else {
			o.name = shorten(cmp.Or(manifest.Kebab(randomPart.ReplaceAllStringFunc(o.name, strings.ToLower)), manifest.Kebab(o.awsType.Kind)))
		}
		sharing[key(o)]++
	}
	for _, o := range objects {
		if sharing[key(o)] > 1 && !slices.Equal(unchanged[key(o)], []*object{o}) {
			o.name = shorten(o.name) + "-" + stored.Digest(o.region + " " + o.identifier)[:nameDigest]
		}
	}
}

// shorten keeps the end, where a resource's own name follows its path or its modules.
func shorten(name string) string { return strings.TrimLeft(name[max(0, len(name)-maxName):], "-") }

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
