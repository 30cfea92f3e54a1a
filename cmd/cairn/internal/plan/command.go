package plan

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/stored"
)

type flags struct {
	cluster.Flags
	files                       []string
	format, failOn, clusterName string
}

// Command returns "cairn plan".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what applying would create, update or replace",
		Long: `Plan compares manifests with the objects in the cluster, property by property.
It writes nothing, reads no Secret and needs no AWS credentials. It judges from
Cairn's catalog; the operator also asks AWS before it replaces anything.`,
		Example: `  cairn plan -f manifests/ -n shop
  cairn plan -f manifests/ -o markdown --fail-on replacements > plan.md`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.Register(cmd, "the namespace of objects that have none (default: the context's)")
	ui.FilesFlag(cmd, &f.files)
	ui.FormatFlag(cmd, &f.format, ui.Text, ui.JSON, ui.Markdown)
	ui.ChoiceFlag(cmd, &f.failOn, "fail-on", "", "exit 3 on changes and 4 on replacements", failOnChanges, failOnReplacements)
	cmd.Flags().StringVar(&f.clusterName, "cluster-name", "", "the operator's --cluster-name (default: read from a live stack's name)")
	return cmd
}

func (f *flags) run(cmd *cobra.Command) error {
	if err := bundle.CheckClusterName(cmp.Or(f.clusterName, bundle.AnyCluster)); err != nil {
		return err
	}
	documents, err := manifest.Read(f.files, ui.Input(cmd))
	if err != nil {
		return err
	}
	client, err := f.Connect(cmd)
	if err != nil {
		return err
	}
	snapshot, err := client.List(cmd.Context(), "", namespacesOf(documents, client.Namespace)...)
	if err != nil {
		return err
	}
	now := snapshot.World(cmd.Context())
	name := cmp.Or(f.clusterName, clusterNameOf(now.All()), bundle.AnyCluster)
	file := bundle.Read(documents, bundle.Options{Cluster: name, DefaultNamespace: client.Namespace, Around: now})
	if file.Err() != nil {
		// Such input cannot be applied, so there is no plan. Its other problems are worth hearing of now.
		problems := file.Check()
		if now.Denied(v1alpha1.KindBlueprint) {
			ui.Warnf(cmd.ErrOrStderr(), "you may not read the cluster's Blueprints, so only those in the input are known")
		}
		return cmp.Or(now.Err(), problems)
	}
	r := compute(file, now)
	r.Warnings = slices.Concat(r.Warnings, file.Warnings, blindSpots(file, snapshot, now, documents))
	if err := cmp.Or(cmd.Context().Err(), now.Err()); err != nil {
		return err
	}
	for _, e := range r.Objects {
		if e.Kind != v1alpha1.KindBlueprint && !client.Installed(e.Kind) && !file.Defines(e.Kind) {
			e.notef("%s", cluster.NotInstalled(e.Kind))
		}
	}
	if err := f.write(cmd, r); err != nil {
		return err
	}
	return r.verdict(f.failOn)
}

func (f *flags) write(cmd *cobra.Command, r report) (err error) {
	for _, warning := range r.Warnings {
		ui.Warnf(cmd.ErrOrStderr(), "%s", warning)
	}
	switch w := cmd.OutOrStdout(); f.format {
	case ui.JSON:
		err = ui.WriteJSON(w, r)
	case ui.Markdown:
		_, err = io.WriteString(w, r.markdown())
	default:
		_, err = io.WriteString(w, r.text(ui.PainterFor(w)))
	}
	return err
}

// blindSpots says what the plan could not take into account.
func blindSpots(file *bundle.Bundle, snapshot *cluster.Snapshot, now *cluster.World, documents []manifest.Document) []string {
	all := snapshot.Gaps()
	if snapshot.Narrowed() && file.ReachesFar() {
		all = append(all, "you may not list every namespace, so effects on objects in the others are left out")
	}
	holds := func(apiVersion, kind string) bool {
		return slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.APIVersion == apiVersion && d.Kind == kind })
	}
	for _, kind := range []string{v1alpha1.KindAccount, v1alpha1.KindBlueprint} {
		if now.Denied(kind) && holds(v1alpha1.GroupVersion.String(), kind) {
			all = append(all, "you may not read the live "+kind+"s, so those in the input are taken to be unchanged")
		}
	}
	if holds("v1", "Secret") {
		all = append(all, "Secrets are never read, so the effects of a changed one are left out")
	}
	return all
}

// clusterNameOf finds the cluster's name in a stack's, whose hash tells the right guess from the others.
func clusterNameOf(objects []*v1alpha1.Resource) string {
	for _, object := range objects {
		if stack := object.Status.Stack; stack != nil {
			rest := strings.TrimPrefix(stack.Name, stored.StackPrefix)
			for end := range len(rest) {
				if rest[end] == '-' && stored.StackName(rest[:end], object.Namespace, object.Kind, object.Name) == stack.Name {
					return rest[:end]
				}
			}
		}
	}
	return ""
}

func namespacesOf(documents []manifest.Document, fallback string) []string {
	var namespaces []string
	for _, d := range documents {
		if namespace := cmp.Or(d.Namespace, fallback); !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}
