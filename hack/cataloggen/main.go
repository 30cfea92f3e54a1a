// Command cataloggen writes the data of api/catalog from AWS's service specification, the resource schemas inside
// cfn-lint, and the last release's catalog. hack/generate.sh runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

func main() {
	specFile := flag.String("spec", "", "db.json.gz from the npm package @aws-cdk/aws-service-spec")
	schemaDir := flag.String("schemas", "", "cfn-lint's data/schemas folder")
	releasedFile := flag.String("released", catalogfile.ReleasedPath, "the snapshot of the last release's catalog")
	outDir := flag.String("out", "api/catalog/data", "the folder to write")
	flag.Parse()
	if err := generate(*specFile, *schemaDir, *releasedFile, *outDir); err != nil {
		fmt.Fprintln(os.Stderr, "cataloggen:", err)
		os.Exit(1)
	}
}

func generate(specFile, schemaDir, releasedFile, outDir string) error {
	if specFile == "" || schemaDir == "" {
		return errors.New("both -spec and -schemas are needed; make generate finds them")
	}
	spec, err := readSpec(specFile)
	if err != nil {
		return err
	}
	schemas, err := readSchemas(schemaDir)
	if err != nil {
		return err
	}
	released, err := catalogfile.ReadSnapshot(releasedFile)
	if err != nil {
		return err
	}
	var resources []*resource
	for _, source := range spec.resources {
		spec.addOmittedProperties(source)
		r, err := joinSources(source, spec.definitions, schemas[source.CloudFormationType])
		if err != nil {
			return fmt.Errorf("%s: %w", source.CloudFormationType, err)
		}
		resources = append(resources, r)
	}
	resources, notes := keepReleased(resources, released)
	for _, note := range notes {
		fmt.Println("cataloggen:", note)
	}
	if err := finish(resources); err != nil {
		return err
	}
	return writeCatalog(outDir, resources)
}

// finish applies the tables, and gives our names to all that has none from a release.
func finish(resources []*resource) error {
	for _, r := range resources {
		nameAttributes(r)
		if err := errors.Join(mend(r), nameFields(r)); err != nil {
			return fmt.Errorf("%s: %w", r.AWSType, err)
		}
	}
	return nameKinds(resources)
}
