package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func kindsCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "kinds [LIST]",
		Short:   "List every kind, or those that a --kinds list selects",
		Example: "  cairn kinds\n  cairn kinds 'sqs/*,default' -o json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			entries, err := catalog.Select(append(args, "*")[0])
			if err != nil {
				return ui.Usagef("%v", err)
			}
			return writeKinds(cmd.OutOrStdout(), entries, format)
		},
		ValidArgsFunction: completeKinds,
	}
	ui.FormatFlag(cmd, &format, ui.Text, ui.JSON)
	return cmd
}

func writeKinds(w io.Writer, entries []catalog.Entry, format string) error {
	type kind struct {
		Kind  string `json:"kind"`
		Group string `json:"group"`
		Type  string `json:"type"`
	}
	kinds := []kind{}
	rows := [][]string{{"KIND", "GROUP", "TYPE"}}
	for _, entry := range entries {
		kinds = append(kinds, kind{entry.Kind, entry.Group, entry.Type})
		rows = append(rows, []string{entry.Kind, entry.Group, entry.Type})
	}
	if format == ui.JSON {
		return ui.WriteJSON(w, kinds)
	}
	_, err := io.WriteString(w, ui.Table(rows))
	return err
}

func crdsCommand() *cobra.Command {
	var list, format string
	cmd := &cobra.Command{
		Use:     "crds --kinds LIST",
		Short:   "Print the CRDs of Account, Blueprint, Stack and the chosen kinds",
		Example: "  cairn crds --kinds 'default,athena/*' | kubectl apply --server-side -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			definitions, err := chosenCRDs(cmd, list)
			if err != nil {
				return err
			}
			return writeCRDs(cmd, definitions, format)
		},
	}
	kindsFlag(cmd, &list)
	ui.FormatFlag(cmd, &format, ui.YAML, ui.JSON)
	return cmd
}

func kindsFlag(cmd *cobra.Command, list *string) {
	cmd.Flags().StringVar(list, "kinds", "default", "comma-separated: kinds, a service such as sqs/*, default, or *")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("kinds", completeKinds))
}

// chosenCRDs builds Cairn's own CRDs, and those that --kinds selects.
func chosenCRDs(cmd *cobra.Command, list string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	entries, err := catalog.Select(list)
	if err != nil {
		return nil, ui.Usagef("--kinds: %v", err)
	}
	definitions := append(crd.Core(), crd.Leftover())
	for _, entry := range entries {
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		t, _ := catalog.ByKind(entry.Kind)
		definitions = append(definitions, crd.ForType(t))
	}
	return definitions, nil
}

func writeCRDs(cmd *cobra.Command, definitions []*apiextensionsv1.CustomResourceDefinition, format string) error {
	// An empty status would show as a difference in GitOps tools.
	type withoutStatus struct {
		*apiextensionsv1.CustomResourceDefinition
		Status *struct{} `json:"status,omitempty"`
	}
	items := make([]withoutStatus, len(definitions))
	for i, definition := range definitions {
		items[i].CustomResourceDefinition = definition
	}
	if format == ui.JSON {
		return ui.WriteJSON(cmd.OutOrStdout(), map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	}
	return ui.WriteYAML(cmd.OutOrStdout(), items)
}

// completeKinds completes the last word of a comma-separated list.
func completeKinds(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	cut := strings.LastIndex(typed, ",") + 1
	names := []string{"default"}
	for _, entry := range catalog.Kinds() {
		names = append(names, entry.Kind)
	}
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(name, typed[cut:]) {
			matches = append(matches, typed[:cut]+name)
		}
	}
	return matches, cobra.ShellCompDirectiveNoFileComp
}
