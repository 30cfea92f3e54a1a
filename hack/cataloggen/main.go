// Command cataloggen writes the data of api/catalog from AWS's service
// specification and the resource schemas inside cfn-lint. hack/generate.sh runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	specFile := flag.String("spec", "", "db.json.gz from the npm package @aws-cdk/aws-service-spec")
	schemaDir := flag.String("schemas", "", "cfn-lint's data/schemas folder")
	outDir := flag.String("out", "api/catalog/data", "the folder to write")
	flag.Parse()
	if err := generate(*specFile, *schemaDir, *outDir); err != nil {
		fmt.Fprintln(os.Stderr, "cataloggen:", err)
		os.Exit(1)
	}
}

func generate(specFile, schemaDir, outDir string) error {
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
	var resources []*resource
	for _, source := range spec.resources {
		spec.addOmittedProperties(source)
		r, err := buildResource(source, spec.definitions, schemas[source.CloudFormationType])
		if err != nil {
			return fmt.Errorf("%s: %w", source.CloudFormationType, err)
		}
		resources = append(resources, r)
	}
	return writeCatalog(outDir, resources)
}
