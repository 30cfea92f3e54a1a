// Command compat fails if the checkout lacks anything that a release gave its users. With -record NAME, it then adds
// the checkout as a release. docs/compatibility.md says what it covers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/cairn-operator/cairn/internal/testtool"
)

func main() {
	record := flag.String("record", "", "after the check, add the checkout as the release of this name")
	flag.Parse()
	if err := run(*record); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func run(record string) error {
	if flag.NArg() > 0 {
		return errors.New("usage: compat [-record NAME]")
	}
	root, err := testtool.Root()
	if err != nil {
		return err
	}
	today, err := survey(root)
	if err != nil {
		return err
	}
	if record != "" {
		return addRelease(root, record, today)
	}
	return check(root, today)
}

// surface is what a checkout gives its users, but for the catalog's properties and attributes.
type surface struct {
	goAPI string
	names names
}

func survey(root string) (surface, error) {
	code, err := loadModule(root)
	if err != nil {
		return surface{}, err
	}
	goAPI, err := flatten(code)
	if err != nil {
		return surface{}, err
	}
	found := names{}
	addCRDs(found)
	err = errors.Join(
		addOperatorNames(found, code),
		addCommands(found, root),
		addChartValues(found, root),
		addDefaultKinds(found),
		addOutputs(found),
	)
	return surface{goAPI: goAPI, names: found}, err
}
