package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/jsonschema"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func schemasCommand() *cobra.Command {
	var list, out string
	var files []string
	cmd := &cobra.Command{
		Use:   "schemas --kinds LIST --out DIR",
		Short: "Write JSON Schemas for editors and kubeconform, offline",
		Long: `Schemas writes GROUP/KIND_VERSION.json for Account, Blueprint, Stack, Leftover, the
chosen kinds and the kind of each Blueprint in -f. It also writes all.json, which
picks the schema of each document. It deletes nothing in the folder.`,
		Example: "  cairn schemas --kinds 'default,athena/*' -f blueprints/ --out schemas",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return ui.Usagef("--out is empty: name a folder")
			}
			definitions, err := chosenCRDs(cmd, list)
			if err != nil {
				return err
			}
			own, err := blueprintCRDs(cmd, files)
			if err != nil {
				return err
			}
			return writeSchemas(cmd, append(definitions, own...), out)
		},
	}
	kindsFlag(cmd, &list)
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "Blueprints: a file, a folder, or - for standard input; may be repeated")
	cmd.Flags().StringVar(&out, "out", "", "the folder to write to, which is made if it is missing")
	cobra.CheckErr(errors.Join(
		cmd.MarkFlagFilename("filename", "yaml", "yml", "json"), cmd.MarkFlagRequired("out"), cmd.MarkFlagDirname("out")))
	return cmd
}

// blueprintCRDs passes over the files' other objects: a mistake in an instance must not keep its schema from being written.
func blueprintCRDs(cmd *cobra.Command, files []string) (definitions []*apiextensionsv1.CustomResourceDefinition, err error) {
	documents, err := manifest.Read(files, ui.Input(cmd))
	if err != nil {
		return nil, err
	}
	documents = slices.DeleteFunc(documents, func(d manifest.Document) bool { return !isMeantAsBlueprint(d) })
	if len(files) > 0 && len(documents) == 0 {
		ui.Warnf(cmd.ErrOrStderr(), "the input has no Blueprint")
	}
	input := bundle.Read(documents, bundle.Options{Cluster: bundle.AnyCluster})
	if err := input.Err(); err != nil {
		return nil, err
	}
	for _, blueprint := range input.Blueprints() {
		definitions = append(definitions, crd.ForBlueprint(blueprint.Kind, blueprint.Revision.Schema()))
	}
	return definitions, nil
}

// isMeantAsBlueprint is also true if the kind or the group is nearly right, so that the mistake is reported.
func isMeantAsBlueprint(d manifest.Document) bool {
	group, _, _ := strings.Cut(d.APIVersion, "/")
	if d.Kind == v1alpha1.KindBlueprint {
		return bundle.IsCairnGroup(group)
	}
	return group == v1alpha1.Group && catalog.Nearest(d.Kind, []string{v1alpha1.KindBlueprint}) != ""
}

func writeSchemas(cmd *cobra.Command, definitions []*apiextensionsv1.CustomResourceDefinition, folder string) error {
	var kinds []jsonschema.Kind
	for _, definition := range definitions {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		kind := jsonschema.KindOf(definition)
		kinds = append(kinds, kind)
		if err := writeSchema(filepath.Join(folder, kind.File()), jsonschema.Of(definition)); err != nil {
			return err
		}
	}
	if err := writeSchema(filepath.Join(folder, jsonschema.IndexFile), jsonschema.Index(kinds)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "wrote the schemas of %s to %s\n", ui.Count(len(kinds), "kind"), folder)
	return err
}

func writeSchema(path string, schema *jsonschema.Schema) error {
	var text bytes.Buffer
	if err := ui.WriteJSON(&text, schema); err != nil {
		return err
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, text.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("--out must be a folder that you can write to: %w", err)
	}
	return nil
}
