package resource

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

const (
	eventWriteOnly         = "WriteOnlyUnchecked"
	eventObservedElsewhere = "ObservedElsewhere"
)

// unreadBecause keeps AWS's words out of a plan, whose ID must not change with them.
var unreadBecause = map[cfn.Class]string{
	cfn.NotFound:    "AWS did not find it",
	cfn.Unsupported: "AWS's Cloud Control API does not read this type",
	cfn.AccessDenied: "the Account's credentials lack cloudformation:GetResource or the type's own reads, " +
		"which an administrator gives with cairn bootstrap --adopt",
}

// readExisting fails only where another try may work. It returns the class of any other refusal.
func readExisting(ctx context.Context, p *pass, aws cloud, identifier map[string]string) (templates.Existing, cfn.Class, error) {
	awsType, _ := catalog.ByType(p.rendered.MainType())
	resource, err := aws.ReadResource(ctx, awsType.Type, live.Identifier(awsType, identifier))
	if err != nil && (cfn.IsOutage(err) || ctx.Err() != nil || errors.Is(err, cfn.ErrClosed)) {
		return templates.Existing{}, "", &awsError{"a read of the resource to adopt", err}
	}
	existing, class := templates.Existing{Identifier: identifier, Model: resource.Properties}, cfn.ClassOf(err)
	if err != nil {
		existing.Unread = cmp.Or(unreadBecause[class], "AWS refused the read; check the identifier")
	}
	return existing, class, nil
}

// compareWithLive reads the resource to import, and leaves in the pass how the spec stands to it. It returns the class of AWS's refusal.
func compareWithLive(ctx context.Context, p *pass, aws cloud, identifier map[string]string, own bool) (cfn.Class, error) {
	existing, class, err := readExisting(ctx, p, aws, identifier)
	if err != nil {
		return "", err
	}
	awsType, _ := catalog.ByType(p.rendered.MainType())
	existing.Own = own && p.object.Spec.Adopt == nil
	// What a retained stack holds is refused only by the import itself, and its plan must not show it to another namespace before that.
	existing.Foreign = !own && !resolve.MayTakeLeftover(p.id.Namespace, live.Tags(awsType, existing.Model))
	p.finding, err = p.deployment.CheckExisting(existing)
	return class, err
}

// findingDigest stands for all that an approval of the import covers.
func findingDigest(p *pass) string {
	listed, _ := json.Marshal(p.finding.Change) // This type always encodes.
	return stored.ShortDigest(p.deployment.Fingerprint, string(listed))
}

// checkExisting comes before the placeholder, and again in the pass that starts the import. It holds back one that may reset something.
func checkExisting(ctx context.Context, p *pass, aws cloud) (result, error) {
	reimport := p.status.Stack.Reimport
	refusal, err := compareWithLive(ctx, p, aws, identifierToImport(p), reimport != nil)
	if err != nil {
		return nil, err
	}
	p.status.Plan = nil
	if change := p.finding.Change; refusal == cfn.NotFound {
		noteFailure(p, v1alpha1.OperationImport, p.facts.Inputs, "",
			fmt.Sprintf("the %s %s was not found in %s, so it cannot be imported. Check spec.region, and the identifier's form: "+
				"cairn import --kind %s writes it", change.Type, change.ID, p.placement.Region, p.id.Kind))
		return localStep(backOff), nil
	}
	digest := findingDigest(p)
	if !p.finding.Waits || reimport != nil && reimport.Approved == digest {
		return done{}, nil
	}
	if p.status.Plan = decide.NewImportPlan(p.facts, digest, diff.Fit([]v1alpha1.Change{p.finding.Change})); p.facts.Approved() {
		return done{}, nil
	}
	return awaitApproval(p)
}

func warnOfWriteOnly(p *pass) {
	if names := p.finding.Unsent; len(names) > 0 {
		p.announce(report.Event{
			Reason:  eventWriteOnly,
			Message: "AWS does not return " + printable.Few(names) + ", so the import takes the spec's word for it, and sends only a later change",
		})
	}
}

// warnOfObservers does not hold the import back, or any namespace could block one by observing. It names no namespace.
func warnOfObservers(p *pass) {
	cutOff := func(other *v1alpha1.Resource) bool {
		return resolve.CutsOff(p.object, p.placement, p.finding.Change.ID, other)
	}
	if len(p.world.Search(cutOff)) > 0 {
		p.announce(report.Event{
			Warning: true, Reason: eventObservedElsewhere,
			Message: "another namespace observes this resource, and its object turns NotAllowed unless spec.sharedWith names that namespace",
		})
	}
}

// adoptionDoubt says where AWS may not run the spec that an imported resource's stack has. It is empty if nothing is in doubt.
func adoptionDoubt(p *pass) string {
	var doubts, names []string
	for _, property := range slices.Sorted(maps.Keys(p.facts.Deployed().Unconfirmed)) {
		switch {
		case property != stored.Unread:
			names = append(names, catalog.LowerCamel(property))
		case !meta.IsStatusConditionFalse(p.status.Conditions, v1alpha1.ConditionDrifted):
			doubts = append(doubts, "The resource was imported without a read, and no drift check shows that it matches: see Drifted")
		}
	}
	if len(names) > 0 {
		doubts = append(doubts, "AWS may have another "+printable.Few(names)+", which the import could neither read nor safely send. "+
			"A new value in the spec is sent")
	}
	return strings.Join(doubts, ". ")
}

// describeImport is what follows the word import in a sentence about a plan.
func describeImport(changes []v1alpha1.Change) string {
	change := reimported(changes)
	if change == nil {
		return ""
	}
	const resets, overwrites, keeps, unchecked = "resets %s", "overwrites %s", "keeps %s (left out of the spec)", "leaves %s unchecked"
	names := map[string][]string{}
	for _, line := range change.Properties {
		clause := resets
		switch {
		case diff.IsKept(line.Name):
			clause = keeps
		case diff.IsOverwritten(line.Name):
			clause = overwrites
		case diff.IsUnchecked(line.Name):
			clause = unchecked
		}
		if name := diff.Top(line.Name); line.Name != diff.LeftOut && !slices.Contains(names[clause], name) {
			names[clause] = append(names[clause], name)
		}
	}
	var clauses []string
	for _, clause := range []string{resets, overwrites, keeps, unchecked} {
		if len(names[clause]) > 0 {
			clauses = append(clauses, fmt.Sprintf(clause, printable.Few(names[clause])))
		}
	}
	text := ""
	if len(clauses) > 0 {
		text = ", which " + strings.Join(clauses, "; ")
	}
	if change.Note != "" {
		text += "; " + change.Note
	}
	return text
}
