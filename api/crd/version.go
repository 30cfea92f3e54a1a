package crd

import (
	_ "embed"
	"strings"
)

//go:generate go run ../../hack/crdversion version.txt

// versionText is the schema version, and a digest of the CRDs that it stands for.
//
//go:embed version.txt
var versionText string

func schemaVersion() string {
	version, _, _ := strings.Cut(versionText, " ")
	return version
}
