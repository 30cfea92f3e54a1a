package resource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

const (
	eventRestoring       = "Restoring"
	eventSnapshotsUnread = "SnapshotsUnread"

	// snapshotPoll is the time between looks at a snapshot that holds a create back.
	snapshotPoll = 30 * time.Second
	// A create that would only warn waits listPatience for a service's snapshots, and historyPatience for stacks' histories.
	listPatience    = 20 * time.Second
	historyPatience = 2 * time.Minute
)

// historySearch is a reading of stacks' histories that has taken more than one pass.
type historySearch struct {
	*cfn.LeftoverSearch
	inputs string
	since  time.Time
}

var errHistoryUnread = errors.New("the histories of the snapshots' stacks have not all been read")

// followOrigin starts the pass over if its template does not start from the snapshot that it must. Status only repeats that
// snapshot, so the first pass after a restore from backup, a re-attachment or a move renders without it.
func followOrigin(p *pass) result {
	if p.facts.Deleting() {
		return nil
	}
	p.status.Stack.RestoredFrom = p.facts.Origin().DeepCopy()
	if equality.Semantic.DeepEqual(resolve.OriginOf(p.object), p.input.Origin) {
		return nil
	}
	p.block(nil)
	return localStep(prepare)
}

func typesToSearch(p *pass) []string {
	return slices.DeleteFunc(slices.Clone(p.rendered.StartEmpty()), func(awsType string) bool { return !cfn.ListsSnapshots(awsType) })
}

// findSnapshot comes just before each create of a database. Only a request to restore lets it hold the create back.
func findSnapshot(ctx context.Context, p *pass, aws cloud) (result, error) {
	restores, named := p.object.Spec.Restore != "", namedSnapshot(p)
	if named != "" && !restores {
		return stalled(v1alpha1.ReasonSnapshotInDoubt, "the annotation %s counts only with spec.restore: FinalSnapshot; set that, "+
			"or remove the annotation to start empty", v1alpha1.AnnotationRestoreFrom), nil
	}
	search, err := searchSnapshots(ctx, p, aws)
	switch {
	case errors.Is(err, errHistoryUnread) && (restores || p.now.Sub(p.memo.snapshots.since) < p.scale.Of(historyPatience)):
		p.again(time.Second)
		return working(v1alpha1.ReasonCreating, "reading which stacks left the final snapshots in AWS"), nil
	case err != nil && (restores || ctx.Err() != nil || errors.Is(err, cfn.ErrClosed)):
		return nil, &awsError{"the search for a final snapshot", err}
	case err != nil:
		p.warn(eventSnapshotsUnread, "it starts empty, and Cairn could not look for a final snapshot of an earlier one: "+err.Error())
	}
	p.memo.snapshots = historySearch{}
	if restores {
		return restoreFrom(ctx, p, aws, search)
	}
	newest, _ := search.Newest()
	return startFrom(p, nil, newest.Name), nil
}

func restoreFrom(ctx context.Context, p *pass, aws cloud, search decide.SnapshotSearch) (result, error) {
	newest, verdict := search.Newest()
	chosen, named := newest, namedSnapshot(p)
	if named != "" {
		chosen, verdict = search.Named(named)
	}
	switch {
	case verdict == decide.NoSnapshot && named != "":
		return noSuchSnapshot(p, search.Choices()), nil
	case verdict == decide.NoSnapshot:
		return startFrom(p, nil, ""), nil
	case verdict != decide.SnapshotFound:
		return snapshotHoldsBack(p, chosen, verdict), nil
	}
	source, err := sourceOfSnapshot(ctx, aws, search.LastHolder(chosen))
	if err != nil {
		return nil, err
	}
	settings := maps.Clone(chosen.Settings)
	if source.DatabaseName != "" {
		settings[services.Of(chosen.Type).Snapshots.Restore.NameProperty] = source.DatabaseName
	}
	ignored := ""
	if chosen.Name != newest.Name {
		ignored = newest.Name
	} else if named == "" && source.StartedEmpty {
		// After a reinstall that came back empty, the newest snapshot is not the one with the data.
		ignored = search.Before(chosen)
	}
	return startFrom(p, p.rendered.OriginIn(chosen.Name, settings), ignored), nil
}

// startFrom ends a search.
func startFrom(p *pass, origin *v1alpha1.Origin, ignored string) result {
	p.status.Stack.RestoredFrom, p.status.Stack.IgnoredSnapshot = origin, ignored
	p.facts.SnapshotsSearched = true
	return localStep(noteWarnings)
}

// namedSnapshot is the one that a person has chosen, for a kind that has spec.restore.
func namedSnapshot(p *pass) string {
	if own := services.Of(p.rendered.MainType()).Snapshots; own == nil || own.Restore == nil {
		return ""
	}
	return p.object.Annotations[v1alpha1.AnnotationRestoreFrom]
}

// sourceOfSnapshot asks the stack that left a snapshot for what AWS does not list with it. That stack may no longer tell.
func sourceOfSnapshot(ctx context.Context, aws cloud, stackID string) (none templates.SnapshotSource, err error) {
	if stackID == "" {
		return none, nil
	}
	template, err := aws.Template(ctx, stackID)
	if cfn.IsOutage(err) {
		return none, &awsError{"a read of the template of the snapshot's stack", err}
	}
	return templates.SnapshotSourceIn(template), nil
}

// snapshotHoldsBack says why a restore cannot begin. Each look reads stacks' histories, so only what
// mends itself is looked at often.
func snapshotHoldsBack(p *pass, snapshot cfn.Snapshot, verdict decide.SnapshotVerdict) result {
	switch verdict {
	case decide.SnapshotUnfinished:
		p.again(snapshotPoll)
		return working(v1alpha1.ReasonWaitingForSnapshot, "spec.restore: waiting for the final snapshot %s, which is %s",
			snapshot.Name, snapshot.Status)
	case decide.SnapshotUnproven:
		p.again(snapshotPoll)
		return working(v1alpha1.ReasonWaitingForSnapshot, "spec.restore: waiting for AWS to show which stack left the snapshot %s",
			snapshot.Name)
	default:
		return stalled(v1alpha1.ReasonSnapshotInDoubt, "spec.restore: the snapshot %s is named for this object, but AWS does not show "+
			"that this object left it, and forgets a stack 90 days after its deletion. To start empty, remove spec.restore. To take it: %s",
			snapshot.Name, annotateCommand(p.id, v1alpha1.AnnotationRestoreFrom, snapshot.Name))
	}
}

func noSuchSnapshot(p *pass, choices []string) result {
	fix := "This object has left none: remove the annotation to start empty"
	if len(choices) > 0 {
		fix = "Remove it to take the newest, or name one of these, newest first: " + printable.Few(choices)
	}
	return stalled(v1alpha1.ReasonSnapshotInDoubt, "the annotation %s names no final snapshot that this object left of a working "+
		"database. For any other snapshot, set spec.properties.%s in place of it and spec.restore. %s",
		v1alpha1.AnnotationRestoreFrom, catalog.LowerCamel(services.Of(p.rendered.MainType()).Snapshots.Property), fix)
}

// searchSnapshots returns an empty search with any error.
func searchSnapshots(ctx context.Context, p *pass, aws cloud) (none decide.SnapshotSearch, err error) {
	search := decide.SnapshotSearch{Now: p.now, Owner: stored.OwnerTags(p.cluster, p.object), StackName: p.status.Stack.Name}
	if search.Snapshots, err = listSnapshots(ctx, p, aws); err != nil {
		return none, err
	}
	stacks := search.Stacks()
	if len(stacks) == 0 {
		return search, nil
	}
	history := &p.memo.snapshots
	if history.LeftoverSearch == nil || history.inputs != p.facts.Inputs {
		*history = historySearch{&cfn.LeftoverSearch{Own: search.StackName}, p.facts.Inputs, p.now}
	}
	history.Wanted = func(stackName string) bool { return stacks[strings.ToLower(stackName)] }
	tenures, complete, err := aws.Tenures(ctx, history.LeftoverSearch)
	if err != nil || !complete {
		return none, cmp.Or(err, errHistoryUnread)
	}
	search.Tenures = tenures
	return search, nil
}

func listSnapshots(ctx context.Context, p *pass, aws cloud) ([]cfn.Snapshot, error) {
	if p.object.Spec.Restore == "" {
		// A network that reaches CloudFormation need not reach the service.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, listPatience)
		defer cancel()
	}
	var all []cfn.Snapshot
	for _, awsType := range typesToSearch(p) {
		snapshots, err := aws.Snapshots(ctx, awsType, "")
		if err != nil {
			return nil, err
		}
		all = append(all, snapshots...)
	}
	return all, nil
}

func announceOrigin(p *pass) {
	switch origin := p.deployment.Origin; {
	case origin != nil:
		p.announce(report.Event{Reason: eventRestoring, Message: "the database starts from the final snapshot " + origin.Snapshot})
	case p.object.Spec.Restore != "":
		p.announce(report.Event{Reason: eventRestoring, Message: "this object has left no final snapshot, so the database starts empty"})
	}
}

// ignoredSnapshot warns that the stack was made without the data of one of the object's final snapshots. The way back names
// that one, since deleting the object leaves a newer.
func ignoredSnapshot(p *pass) []templates.Warning {
	name, types := p.status.Stack.IgnoredSnapshot, typesToSearch(p)
	if name == "" || len(types) == 0 || templates.IsIgnored(templates.FieldRestore, resolve.IgnoredWarnings(p.world, p.object)) {
		return nil
	}
	start := "empty"
	if origin := p.deployment.Origin; origin != nil {
		start = "from the snapshot " + origin.Snapshot
	}
	fix := "name it in the template"
	if own := services.Of(p.rendered.MainType()).Snapshots; own != nil && own.Restore != nil {
		fix = "delete this object, and apply it with spec.restore: FinalSnapshot and that name in the annotation " +
			v1alpha1.AnnotationRestoreFrom
	} else if own != nil {
		fix = "name it in spec.properties." + catalog.LowerCamel(own.Property)
	}
	return []templates.Warning{{Field: templates.FieldRestore, Message: fmt.Sprintf(
		"it started %s, without the data in its final snapshot %s. To go back to that, %s. To keep it as it is: %s",
		start, name, fix, annotateCommand(p.id, v1alpha1.AnnotationIgnoreWarnings, templates.FieldRestore))}}
}

// unusedChoice warns that the database exists, and was not made from the snapshot that its annotation names.
func unusedChoice(p *pass) []templates.Warning {
	named, origin := namedSnapshot(p), p.deployment.Origin
	if named == "" || len(p.status.Outputs) == 0 || origin != nil && origin.Snapshot == named {
		return nil
	}
	return []templates.Warning{{Field: templates.FieldRestore, Message: fmt.Sprintf(
		"the database was not made from the snapshot that the annotation %s names, which counts only when one is made. To go back "+
			"to that snapshot, delete this object and apply it again. Otherwise remove the annotation", v1alpha1.AnnotationRestoreFrom)}}
}

// startOfNewStack says what a stack that is made again would hold.
func startOfNewStack(p *pass) string {
	if origin := p.deployment.Origin; origin != nil {
		return "starts from the final snapshot " + origin.Snapshot
	}
	return "starts with no data"
}
