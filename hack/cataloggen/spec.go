package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// spec is the part of AWS's service specification that the catalog uses.
// Documentation is never read, so it cannot reach the catalog.
type spec struct {
	resources   []specResource
	definitions map[string]specDefinition
}

type specResource struct {
	CloudFormationType              string
	Properties, Attributes          map[string]specProperty
	PrimaryIdentifier               []string
	CfnRefIdentifier                []string
	ArnTemplate                     string
	IsStateful                      bool
	AdditionalReplacementProperties [][]string
	TagInformation                  struct{ TagPropertyName, Variant string }
}

type specDefinition struct {
	ID         string `json:"$id"`
	Name       string
	Properties map[string]specProperty
}

type specProperty struct {
	Type              specType
	Required          bool
	CausesReplacement string
}

type specType struct {
	Type          string
	Element       *specType
	Types         []specType
	AllowedValues []any
	Reference     struct {
		ID string `json:"$ref"`
	}
}

func readSpec(path string) (spec, error) {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return spec{}, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return spec{}, fmt.Errorf("%s: %w", path, err)
	}
	var db struct {
		Schema struct {
			Resource       struct{ Entities []specResource }
			TypeDefinition struct{ Entities []specDefinition }
		}
	}
	if err := json.NewDecoder(reader).Decode(&db); err != nil {
		return spec{}, fmt.Errorf("%s: %w", path, err)
	}
	s := spec{definitions: map[string]specDefinition{}}
	for _, definition := range db.Schema.TypeDefinition.Entities {
		s.definitions[definition.ID] = definition
	}
	s.resources = slices.DeleteFunc(db.Schema.Resource.Entities, func(r specResource) bool {
		// SAM's types are a macro, not resources.
		return !strings.HasPrefix(r.CloudFormationType, "AWS::") || strings.HasPrefix(r.CloudFormationType, "AWS::Serverless::")
	})
	if len(s.resources) == 0 {
		return spec{}, fmt.Errorf("%s lists no AWS resource types", path)
	}
	return s, nil
}
