// Package naming turns AWS's names into Kubernetes names. It holds no catalog
// data, so that the generator of that data can use it.
package naming

import "strings"

// firstWords lists the exceptions to the rule that a name's leading capitals are its first word: words in mixed case,
// and two acronyms in a row.
var firstWords = []struct{ aws, ours string }{
	{"AWSKMS", "awsKMS"},
	{"CIDRIP", "cidrIP"},
	{"CNAMEs", "cnames"},
	{"ETag", "etag"},
	{"FSx", "fsx"},
	{"HANASID", "hanaSID"},
	{"IPv4", "ipv4"},
	{"IPv6", "ipv6"},
	{"IdCA", "idcA"},
	{"IdCC", "idcC"},
	{"IdCI", "idcI"},
	{"IoT", "iot"},
	{"JMXURL", "jmxURL"},
	{"OAuth", "oauth"},
	{"QnA", "qna"},
	{"SAPOData", "sapOData"},
	{"SAPSID", "sapSID"},
	{"SMBACL", "smbACL"},
	{"SSEKMS", "sseKMS"},
	{"SSES3", "sseS3"},
	{"SaaS", "saas"},
	{"VPCs", "vpcs"},
}

// LowerCamel lowers the first word of a name and joins its dotted parts:
// DBInstanceClass is dbInstanceClass, and Endpoint.Address is endpointAddress.
func LowerCamel(awsName string) string {
	parts := strings.Split(awsName, ".")
	name := lowerFirstWord(parts[0])
	for _, part := range parts[1:] {
		if part != "" && isLower(part[0]) {
			part = strings.ToUpper(part[:1]) + part[1:]
		}
		name += part
	}
	return name
}

func lowerFirstWord(name string) string {
	for _, word := range firstWords {
		if rest, ok := strings.CutPrefix(name, word.aws); ok {
			return word.ours + rest
		}
	}
	end := 0
	for end < len(name) && (isUpper(name[end]) || isDigit(name[end])) {
		end++
	}
	if end > 1 && end < len(name) && isUpper(name[end-1]) && isLower(name[end]) {
		end-- // The last capital begins the second word.
	}
	return strings.ToLower(name[:end]) + name[end:]
}

// Plural is the lower-case plural of a kind. A kind that is plural already,
// such as EC2DHCPOptions, is only lowered.
func Plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case hasSuffix(name, "sis"):
		return strings.TrimSuffix(name, "is") + "es"
	case hasSuffix(name, "ss", "us", "alias", "canvas", "lens", "x", "z", "ch", "sh"):
		return name + "es"
	case hasSuffix(name, "s"):
		return name
	case hasSuffix(name, "y") && !hasSuffix(name, "ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

// ListKind is the kind of a list of objects, cut to the 63 characters that
// Kubernetes allows.
func ListKind(kind string) string {
	const suffix, limit = "List", 63
	return kind[:min(len(kind), limit-len(suffix))] + suffix
}

func hasSuffix(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
