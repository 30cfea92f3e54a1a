// Package inventory reads which resources exist from a file of their old owner: Terraform's state, or exported ACK or
// Crossplane objects. Such a file holds secrets, so only names and identifiers leave this package, in results and in errors.
package inventory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
)

// Inventory is what one file lists, in the file's order.
type Inventory struct {
	// Resources holds each resource once.
	Resources []Resource
	LeftOut   []LeftOut

	holds []hold
}

// Resource is one that exists, and has a kind.
type Resource struct {
	Kind string
	// Identifier has every part of the type's primary identifier, under AWS's names.
	Identifier map[string]string
	// Region and AccountID are empty where the file does not tell.
	Region, AccountID string
	// Name is the old owner's, which may be neither valid for an object nor distinct. Namespace may be empty.
	Name, Namespace string
	// Address is what the old owner calls it. No two have the same.
	Address string
}

// LeftOut is an entry of the file that gives no Resource.
type LeftOut struct {
	Address string
	// Message gives the reason in words, to follow the address.
	Message string
}

// Read reads a file, or standard input for "-".
func Read(path string, stdin io.Reader) (*Inventory, error) {
	if path == "-" {
		return readFrom(manifest.StdinName, stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: this is a folder; pass one file, from `terraform state pull` or `kubectl get -o yaml`", path)
	} else if err == nil && info.Size() > limits.StateBytes {
		return nil, manifest.Locate(path, errTooLarge)
	}
	return readFrom(path, f)
}

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB; pass a part of it at a time", limits.StateBytes>>20)

func readFrom(name string, r io.Reader) (*Inventory, error) {
	data, err := io.ReadAll(io.LimitReader(r, limits.StateBytes+1))
	if err != nil {
		return nil, manifest.Locate(name, err)
	}
	return Parse(name, data)
}

// Parse reads a file's bytes. The name is for errors.
func Parse(name string, data []byte) (*Inventory, error) {
	entries, err := entriesOf(data)
	if err != nil {
		return nil, manifest.Locate(name, err)
	}
	return sortOut(entries), nil
}

func entriesOf(data []byte) ([]*entry, error) {
	switch {
	case len(data) > limits.StateBytes:
		return nil, errTooLarge
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("this is a saved plan, or another zip archive; pass the state, from `terraform state pull`")
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return nil, errors.New("this file is compressed; pass it through gunzip")
	}
	text, err := manifest.DecodeText(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty; check that the command that exported it worked")
	}
	if entries, isState, err := readState(text); isState {
		return entries, err
	}
	entries, err := readObjects(text)
	if err != nil && bytes.Contains(text, []byte(`"terraform_version"`)) {
		return nil, errors.New("this looks like Terraform's state, with something before it that is not JSON; remove that, or export it again")
	}
	return entries, err
}
