package templates

import (
	"github.com/cairn-operator/cairn/templates/internal/adopt"
	"github.com/cairn-operator/cairn/templates/internal/compile"
)

// CheckAdoptable refuses to import a secret or an SSM parameter outside the Account's prefixes, since its new owner
// could read it. The error is of type Problems.
func CheckAdoptable(in Input, identifier map[string]string) error {
	return adopt.CheckStored(compile.Scope(in), identifier)
}

// Names reports whether an import's identifier may mean the resource with this type and physical ID.
func (r *Rendered) Names(identifier map[string]string, awsType, physicalID string) bool {
	return adopt.Names(r.compiled.Draft.Type, identifier, awsType, physicalID)
}

// MayImport reports whether a resource of this type might be imported as the main one.
func (r *Rendered) MayImport(awsType string) bool {
	return adopt.Family(awsType) == adopt.Family(r.MainType())
}
