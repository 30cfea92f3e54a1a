package stored

import (
	"strings"
	"unicode"
)

// StackPrefix begins the name of every stack that Cairn makes.
const StackPrefix = "cairn-"

// The logical IDs of the resources that Cairn writes.
const (
	// MainResource is the resource that a catalog kind stands for.
	MainResource = "Main"
	// PlaceholderResource keeps a stack alive until an adoption has imported the main resource.
	PlaceholderResource = "Placeholder"
	// PolicyResource is the policy that allowFrom gives a queue or a topic.
	PolicyResource = "Policy"
	// PodIdentityResource associates a role with its ServiceAccount.
	PodIdentityResource = "PodIdentity"
)

const maxStackName = 128

// StackName returns an object's stack name. It leaves out the UID, so that a rebuilt cluster finds the same stacks.
func StackName(cluster, namespace, kind, name string) string {
	readable := StackPrefix + strings.Join([]string{cluster, namespace, name, strings.ToLower(kind)}, "-")
	return withSuffix(strings.Join(alphanumericRuns(readable), "-"), Digest(cluster, namespace, kind, name)[:12], maxStackName)
}

// TargetName returns a target's default name, <name>-<kind>. One longer than the limit is cut, and a hash keeps it unique.
func TargetName(name, kind string, limit int) string {
	full := name + "-" + strings.ToLower(kind)
	if len(full) <= limit {
		return full
	}
	return withSuffix(full, Digest(name, kind)[:8], limit)
}

// LogicalName makes a readable, unique name for a parameter or a resource from any text.
func LogicalName(text string) string {
	var name strings.Builder
	for _, word := range alphanumericRuns(text) {
		name.WriteString(upperFirst(word))
	}
	return name.String()[:min(name.Len(), 60)] + Digest(text)[:8]
}

// SenderName names the statement or the permission that one entry of allowFrom becomes.
func SenderName(kind, namespace, name, arn, service string) string {
	return "Allow" + LogicalName(strings.Join([]string{kind, namespace, name, arn, service}, " "))
}

// CarrierName is the logical ID of the secret that holds a credential, given the key of its attribute.
func CarrierName(attributeKey string) string { return upperFirst(attributeKey) + "Carrier" }

// OutputName is the name that a catalog kind's stack gives the output with this key in status.
func OutputName(key string) string { return upperFirst(key) }

// OutputKey undoes OutputName.
func OutputKey(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToLower(name[:1]) + name[1:]
}

func upperFirst(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// alphanumericRuns splits text at everything that a CloudFormation name cannot hold.
func alphanumericRuns(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func withSuffix(name, suffix string, limit int) string {
	name = name[:min(len(name), limit-len(suffix)-1)]
	return strings.TrimRight(name, "-.") + "-" + suffix
}
