// Package services holds what Cairn knows about each AWS service beyond the catalog. It does no I/O.
//
// Each service is one file, aws_<service>.go, with one variable of type Service. Its types are keyed by their AWS names.
// A service or a type that is not here still works, with what the catalog says of it.
//
// After adding a file, or changing Default or a field of Access, run `make generate`.
package services

//go:generate go run ../../hack/servicelist
//go:generate go run ../../hack/kindgen
