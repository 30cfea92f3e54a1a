package stored

import "strings"

// KindInStackName returns the kind, in lower case, that StackName put in a name. It is "" for one that may have been cut.
func KindInStackName(stackName string) string {
	words := strings.Split(stackName, "-")
	// A name that is cut at a dash loses that too.
	if len(stackName) >= maxStackName-1 || len(words) < 2 {
		return ""
	}
	return words[len(words)-2]
}
