package plan

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

type flags struct {
	cluster.Flags
	files, base                 []string
	format, failOn, clusterName string
	strict                      bool
}

// Command returns "cairn plan".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what applying would create, update, replace or delete",
		Long: `Plan compares manifests with the objects in the cluster, property by property.
It writes nothing, reads no live Secret and needs no AWS credentials. It warns of
what AWS would refuse. It judges from Cairn's catalog; the operator also asks AWS
before it replaces anything.

With --base, what the earlier manifests have and -f lacks is a deletion, shown
with what it keeps or destroys.`,
		Example: `  cairn plan -f manifests/ -n shop
  cairn plan -f manifests/ -o markdown --fail-on replacements > plan.md
  helm get manifest shop -n shop | cairn plan --base - -f next.yaml -n shop --fail-on deletions`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.Register(cmd, "the namespace of objects that have none (default: the context's)")
	ui.FilesFlag(cmd, &f.files)
	ui.FormatFlag(cmd, &f.format, ui.Text, ui.JSON, ui.Markdown)
	ui.StrictFlag(cmd, &f.strict)
	cmd.Flags().StringArrayVar(&f.base, "base", nil, "the earlier manifests, given as for -f; what only they have is deleted")
	cobra.CheckErr(cmd.MarkFlagFilename("base", "yaml", "yml", "json"))
	ui.ChoiceFlag(cmd, &f.failOn, "fail-on", "", "exit 3 on changes, 4 on replacements and 7 on deletions",
		failOnChanges, failOnReplacements, failOnDeletions)
	cmd.Flags().StringVar(&f.clusterName, "cluster-name", "", "the operator's --cluster-name (default: read from the cluster)")
	return cmd
}

func (f *flags) run(cmd *cobra.Command) error {
	if err := bundle.CheckClusterName(cmp.Or(f.clusterName, bundle.AnyCluster)); err != nil {
		return err
	}
	base, err := f.readBase(cmd)
	if err != nil {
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
	namespaces := namespacesOf(slices.Concat(documents, base), client.Namespace)
	snapshot, err := client.List(cmd.Context(), "", namespaces...)
	if err != nil {
		return err
	}
	now := snapshot.World(cmd.Context())
	now.UseGuards(namespaces...)
	name := cmp.Or(f.clusterName, cluster.NameIn(now.All()), now.ClusterName(), bundle.AnyCluster)
	file := bundle.Read(documents, bundle.Options{Cluster: name, DefaultNamespace: client.Namespace, Around: now})
	if file.Err() != nil {
		// Such input cannot be applied, so there is no plan. Its other problems are worth hearing of now.
		problems := file.Check()
		if now.Denied(v1alpha1.KindBlueprint) {
			ui.Warnf(cmd.ErrOrStderr(), "only the Blueprints in the input are known: %s", cluster.NeedsBlueprints)
		}
		return cmp.Or(now.Err(), problems)
	}
	if len(f.base) > 0 && len(base) == 0 {
		if err := checkFirstRelease(file, now); err != nil {
			return err
		}
	}
	r := compute(file, now, droppedFrom(base, documents, client.Namespace)...)
	r.strict = f.strict
	r.Warnings = slices.Concat(r.Warnings, judgeUnguarded(r.Objects, now), blindSpots(file, snapshot, now, documents))
	if !snapshot.Narrowed() {
		r.Warnings = append(r.Warnings, emptyWaves(file, now)...)
	}
	if len(f.base) > 0 && !slices.ContainsFunc(base, isCairns) {
		r.Warnings = append(r.Warnings, "--base holds no Cairn object; if there were some before, their deletion is not shown")
	}
	for _, warning := range r.InputWarnings {
		r.Warnings = append(r.Warnings, warning.String())
	}
	if err := cmp.Or(cmd.Context().Err(), now.Err()); err != nil {
		return err
	}
	for _, e := range r.Objects {
		if e.Namespace != "" && !client.Installed(e.Kind) && !file.Defines(e.Kind) {
			e.notef("%s", cluster.NotInstalled(e.Kind))
		}
	}
	if err := f.write(cmd, r); err != nil {
		return err
	}
	return r.verdict(f.failOn)
}

func (f *flags) readBase(cmd *cobra.Command) ([]manifest.Document, error) {
	switch {
	case len(f.base) == 0 && f.failOn == failOnDeletions:
		return nil, ui.Usagef("--fail-on deletions needs --base, with the earlier manifests")
	case slices.Contains(f.base, "-") && slices.Contains(f.files, "-"):
		return nil, ui.Usagef("--base and -f cannot both read standard input; save one of them to a file")
	case slices.Contains(f.base, ""):
		return nil, ui.Usagef("--base is empty; give a file, a folder, or - for standard input")
	}
	base, err := manifest.Read(f.base, ui.Input(cmd))
	if err != nil {
		return nil, err
	}
	return base, checkBase(base)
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

// judgeUnguarded takes the input's objects whose Account could not be read. It fails those that their namespace's guards
// refuse, and returns a warning for each namespace whose guards could not be read either.
func judgeUnguarded(entries []*entry, now *cluster.World) (warnings []string) {
	for _, e := range entries {
		if !e.InFile || e.unknownAccount == "" {
			continue
		}
		switch why, refusal := now.Unguarded(e.Namespace, e.unknownAccount); {
		case refusal:
			*e = entry{id: e.id, Action: failed, InFile: true, Error: why}
		case why != "" && !slices.Contains(warnings, why):
			warnings = append(warnings, why)
		}
	}
	return warnings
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
			all = append(all, "you may not read the live "+kind+"s, so what those in the input change may be left out")
		}
	}
	unread := func(object *v1alpha1.Resource) bool {
		return now.GroupOf(object.Kind) == v1alpha1.BlueprintGroup && !file.Defines(object.Kind)
	}
	if now.Denied(v1alpha1.KindBlueprint) && slices.ContainsFunc(now.All(), unread) {
		all = append(all, "effects on live instances are left out: "+cluster.NeedsBlueprints)
	}
	if holds("v1", "Secret") {
		all = append(all, "Secrets are never read, so the effects of a changed one are left out")
	}
	return all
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
