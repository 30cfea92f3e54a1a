package diff

import "strings"

// The plan of an import has two kinds of line that change nothing for certain. Their names say so.
const (
	keptRemark      = " (left out, and kept)"
	uncheckedRemark = " (unchecked: "
)

// Kept names the line of a live value that the spec leaves out, and that stays.
func Kept(name string) string { return name + keptRemark }

// Unchecked names the line of a value that could not be compared with the live one.
func Unchecked(name, why string) string { return name + uncheckedRemark + why + ")" }

// IsKept reports whether Kept made a line's name.
func IsKept(name string) bool { return strings.HasSuffix(name, keptRemark) }

// IsUnchecked reports whether Unchecked made a line's name. A key that holds the same words is in quotes, which end after them.
func IsUnchecked(name string) bool {
	i := strings.LastIndex(name, uncheckedRemark)
	return i >= 0 && !strings.Contains(name[i:], `"`)
}

// Overwrites is why a value is unchecked that AWS does not return, and that is sent all the same.
const Overwrites = "write-only, and overwrites what the resource has"

// IsOverwritten reports whether Unchecked made a line's name with that reason.
func IsOverwritten(name string) bool { return strings.HasSuffix(name, Unchecked("", Overwrites)) }
