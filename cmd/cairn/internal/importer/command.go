package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/inventory"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/templates"
)

type flags struct {
	options
	kinds, from, region, format string
	ids, tagPairs, withinPairs  []string
	printPolicy                 bool
	// aws has the pace of the calls.
	aws cfn.Options
}

// Command returns "cairn import".
func Command() *cobra.Command { return new(flags).command() }

func (f *flags) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import (--kind LIST | --from FILE)",
		Short: "Write manifests that adopt or observe resources which exist in AWS",
		Long: `Import reads resources with your own AWS credentials, and changes nothing. It writes
their manifests to standard output. On standard error it shows its progress, what
to do before you apply them, and the resources that it had to leave out.`,
		Example: `  cairn import --kind S3Bucket --id shop-assets -n shop > assets.yaml
  cairn import --kind SQSQueue,SNSTopic,KMSKey --tag team=shop > shop.yaml
  cairn import --kind EC2VPC,EC2Subnet --observe > network.yaml
  terraform state pull | cairn import --from - > all.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	set := cmd.Flags()
	set.StringVar(&f.kinds, "kind", "", `the kinds to import: such as SQSQueue, sns/* or "default", with commas between them`)
	set.StringArrayVar(&f.ids, "id", nil, "a resource's identifier, with | between its parts; may be repeated")
	set.StringArrayVar(&f.tagPairs, "tag", nil, "only resources with the tag KEY=VALUE; may be repeated")
	set.StringArrayVar(&f.withinPairs, "within", nil, "PROPERTY=VALUE: the parent, for a kind that AWS lists by parent; may be repeated")
	set.StringVar(&f.from, "from", "", "Terraform state, or exported ACK or Crossplane objects; - for standard input")
	set.BoolVar(&f.observe, "observe", false, "write read-only objects")
	set.BoolVar(&f.printPolicy, "print-policy", false, "only print the IAM policy that you need for this command; AWS is not called")
	set.StringVar(&f.region, "region", "", "the AWS region (default: that of your AWS settings)")
	set.StringVarP(&f.namespace, "namespace", "n", "", "the namespace of objects that have none")
	set.StringVar(&f.account, "account", "", "the objects' Account")
	set.Float64Var(&f.aws.QPS, "aws-qps", 6, "the pace: 2.5 times as many reads a second in each region; 0 lifts the limit")
	ui.FormatFlag(cmd, &f.format, ui.YAML, ui.JSON)
	cmd.MarkFlagsOneRequired("kind", "from")
	for _, pair := range [][]string{{"from", "kind"}, {"from", "id"}, {"from", "tag"}, {"from", "within"}, {"id", "tag"}, {"id", "within"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

// request is what a command line asks for: the file's resources, or else those of the types.
type request struct {
	file   *inventory.Inventory
	types  []*catalog.Type
	within map[string]string
}

func (f *flags) parse(cmd *cobra.Command) (q request, err error) {
	switch {
	case f.namespace != "" && len(validation.IsDNS1123Label(f.namespace)) > 0:
		return q, ui.Usagef("-n %q: a namespace has at most 63 lower-case letters, digits and inner dashes", f.namespace)
	case f.account != "" && len(validation.IsDNS1123Subdomain(f.account)) > 0:
		return q, ui.Usagef("--account %q: give the name of an Account", f.account)
	case f.aws.QPS < 0:
		return q, ui.Usagef("--aws-qps cannot be negative")
	case f.from != "":
		q.file, err = inventory.Read(f.from, ui.Input(cmd))
		return q, err
	}
	entries, err := catalog.Select(f.kinds)
	if err != nil {
		return q, ui.Usagef("--kind: %v", err)
	}
	for _, entry := range entries {
		t, _ := catalog.ByKind(entry.Kind)
		q.types = append(q.types, t)
	}
	if f.tags, err = pairsOf("tag", f.tagPairs); err != nil {
		return q, err
	}
	parents, err := pairsOf("within", f.withinPairs)
	if err != nil {
		return q, err
	}
	return q, f.checkAgainstKind(&q, parents)
}

func pairsOf(flag string, texts []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, text := range texts {
		key, value, isPair := strings.Cut(text, "=")
		if _, repeated := pairs[key]; !isPair || key == "" || repeated {
			return nil, ui.Usagef("--%s %q: write KEY=VALUE, with each key once", flag, text)
		}
		pairs[key] = value
	}
	return pairs, nil
}

// checkAgainstKind checks the flags that only some kinds take, and gives the parents AWS's names.
func (f *flags) checkAgainstKind(q *request, parents map[string]string) error {
	t := q.types[0]
	switch several := len(q.types) > 1; {
	case several && len(f.ids)+len(parents) > 0:
		return ui.Usagef("--id and --within go with one kind, and --kind names %d", len(q.types))
	case !several && len(f.tags) > 0 && t.Tags == nil:
		return ui.Usagef("--tag: AWS shows no tags for %s; use --id, or neither", t.Kind)
	}
	for _, id := range f.ids {
		if live.Parts(t, id) == nil {
			return ui.Usagef("--id %q: the identifier of %s is %s", id, t.Kind, cmp.Or(strings.Join(t.PrimaryIdentifier, "|"), "not known"))
		}
	}
	q.within = map[string]string{}
	for key, value := range parents {
		field := cmp.Or(t.Properties.FieldNamed(key), t.Properties.Field(key))
		if field == nil {
			return ui.Usagef("--within: %s has no property %s", t.Kind, key)
		}
		q.within[field.Name] = value
	}
	return nil
}

func (f *flags) run(cmd *cobra.Command) error {
	q, err := f.parse(cmd)
	if err != nil {
		return err
	}
	if f.printPolicy {
		return f.writePolicy(cmd, q)
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	pool, err := cfn.NewPool(ctx, f.aws)
	if err != nil {
		return err
	}
	aws, err := pool.Connect(ctx, cfn.Credentials{}, cmp.Or(f.region, q.region()))
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot connect to AWS: %w", err))
	}
	r := &result{options: f.options}
	targets := f.find(ctx, aws, q, r)
	if len(targets) > maxResources {
		return fmt.Errorf("one command reads at most %d resources; name fewer kinds, or pass a part of the file", maxResources)
	}
	cmd.PrintErrf("Reading %s in the AWS account %s.\n", ui.Count(len(targets), "resource"), aws.AccountID())
	readings := readAll(ctx, aws, targets, func(done int) { cmd.PrintErrf("Read %d of %d.\n", done, len(targets)) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.build(readings, templates.Place{AccountID: aws.AccountID(), Partition: aws.Partition()})
	if err := r.write(cmd.OutOrStdout(), f.format); err != nil {
		return err
	}
	return r.report(cmd, q.file)
}

// region is the file's own, if it gives one for every resource. The user's settings then need none.
func (q request) region() string {
	isUnplaced := func(r inventory.Resource) bool { return r.Region == "" }
	if q.file == nil || len(q.file.Resources) == 0 || slices.ContainsFunc(q.file.Resources, isUnplaced) {
		return ""
	}
	return q.file.Resources[0].Region
}

// find returns the resources to read.
func (f *flags) find(ctx context.Context, aws *cfn.Session, q request, r *result) (targets []target) {
	const unlisted = "AWS's Cloud Control API cannot list this kind; it may read one that --id names"
	if q.file != nil {
		return fromFile(q.file, aws, r)
	}
	for _, id := range f.ids {
		targets = append(targets, target{awsType: q.types[0], region: aws.Region(), identifier: id})
	}
	for _, t := range q.types {
		switch {
		case len(f.ids) > 0 || len(targets) > maxResources:
		case len(f.tags) > 0 && t.Tags == nil:
			r.skipf(t.Kind, "AWS shows no tags for this kind")
		default:
			found, err := list(ctx, aws, t, q.within, f.tags)
			targets = append(targets, found...)
			switch class := cfn.ClassOf(err); {
			case err == nil:
			case class == cfn.Unsupported && slices.Contains(strings.Split(f.kinds, ","), t.Kind):
				r.failf(t.Kind, unlisted)
			case class == cfn.Unsupported:
				r.skipf(t.Kind, unlisted)
			case class == cfn.Invalid:
				r.failf(t.Kind, "cannot list them: %v; if AWS asks for a parent, give it with --within", err)
			default:
				r.failf(t.Kind, "cannot list them: %s", explain(err))
			}
		}
	}
	return targets
}

func fromFile(file *inventory.Inventory, aws *cfn.Session, r *result) (targets []target) {
	for _, left := range file.LeftOut {
		r.skipf(left.Address, "%s", left.Message)
	}
	for _, resource := range file.Resources {
		awsType, _ := catalog.ByKind(resource.Kind)
		t := target{
			awsType: awsType, region: cmp.Or(resource.Region, aws.Region()), identifier: live.Identifier(awsType, resource.Identifier),
			name: resource.Name, namespace: resource.Namespace, oldName: resource.Address,
		}
		// A resource of the same name in this AWS account is another one.
		if cmp.Or(resource.AccountID, aws.AccountID()) != aws.AccountID() {
			r.failf(t, "it is in the AWS account %s, and your credentials are for %s", resource.AccountID, aws.AccountID())
		} else {
			targets = append(targets, t)
		}
	}
	return targets
}

// write prints the manifests. In YAML, each has its notes above it, where a reviewer sees them.
func (r *result) write(w io.Writer, format string) error {
	if format == ui.JSON {
		items := make([]any, len(r.objects))
		for i, o := range r.objects {
			items[i] = r.manifestOf(o)
		}
		return ui.WriteJSON(w, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	}
	for _, o := range r.objects {
		text, err := r.manifestOf(o).YAML(o.notes)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report prints the notes, and returns the failures.
func (r *result) report(cmd *cobra.Command, file *inventory.Inventory) error {
	for _, line := range r.skipped {
		cmd.PrintErrln("left out:", ui.Clean(line))
	}
	taken := map[string]bool{}
	for _, o := range r.objects {
		for _, name := range append([]string{o.oldName}, o.otherOldNames...) {
			taken[name] = true
		}
		for _, note := range o.notes {
			cmd.PrintErrln("note:", ui.Clean(o.String()+": "+note))
		}
	}
	for _, note := range r.advice() {
		cmd.PrintErrln("note:", ui.Clean(note))
	}
	if file != nil && !r.observe {
		cmd.PrintErr(file.Release(func(resource inventory.Resource) bool { return taken[resource.Address] }))
	}
	var errs []error
	for _, failure := range r.failures {
		errs = append(errs, errors.New(failure))
	}
	switch wrote := ui.Count(len(r.objects), "manifest"); {
	case len(r.objects) == 0:
		return errors.Join(append(errs, errors.New("no resource was imported"))...)
	case len(errs) > 0:
		return errors.Join(append(errs, ui.Exit{Code: ui.ExitIncomplete, Message: "wrote " + wrote + ", and none for what is listed above"})...)
	default:
		cmd.PrintErrf("Wrote %s.\n", wrote)
		return nil
	}
}
