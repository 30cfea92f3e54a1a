package resource

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/world"
)

// result says what happens next. It is an ending, done, or more steps. An error always means that something failed.
type result interface{ isResult() }

// A step's type says what it may touch, since a pass itself can only read.
type (
	// localStep changes only the pass.
	localStep func(*pass) (result, error)
	// kubeStep may write to Kubernetes.
	kubeStep func(context.Context, *pass, kube) (result, error)
	// awsStep may call AWS. A shared worker never runs one: it ends the pass, which runs again from the start in the AWS
	// account's lane.
	awsStep func(context.Context, *pass, cloud) (result, error)
)

type (
	// done goes on with whatever comes after the step.
	done struct{}
	// inOrder takes each in turn, until one ends the pass.
	inOrder []result
	// aside is an awsStep that the pass does not wait for. A shared worker has it run in the lane, and goes on.
	aside struct {
		step awsStep
		// background gives way to other objects' changes.
		background bool
	}
)

// The endings of a pass.
type (
	// ended has an outcome to report.
	ended struct{ *report.Outcome }
	// postponed has nothing new to say.
	postponed struct{}
	// deferred goes on in the lane.
	deferred struct{}
	// gone has let its object go.
	gone struct{}
)

func (localStep) isResult() {}
func (kubeStep) isResult()  {}
func (awsStep) isResult()   {}
func (done) isResult()      {}
func (inOrder) isResult()   {}
func (aside) isResult()     {}
func (ended) isResult()     {}
func (postponed) isResult() {}
func (deferred) isResult()  {}
func (gone) isResult()      {}

func working(reason, format string, args ...any) result {
	return ended{report.Working(reason, format, args...)}
}

func stalled(reason, format string, args ...any) result {
	return ended{report.Stalled(reason, format, args...)}
}

// surroundings is all that a pass can read. *world.Reader implements it.
type surroundings interface {
	resolve.World
	View(*resolve.Placement) world.View
	Sighting(*resolve.Placement, sightings.Ask) sightings.Answer
	AccountUID(name string) types.UID
	Referrers(resolve.ID) []resolve.ID
	Claimants(source resolve.ID) []*v1alpha1.Resource
	Unlisted() store.Unlisted
	Search(matches func(*v1alpha1.Resource) bool) []resolve.ID
	WatchTarget(resolve.ID)
	HasUnseenEdit(*v1alpha1.Resource) (bool, error)

	// These tell other objects' passes what this one needs, and the reverse.
	SetDependencies([]resolve.ID)
	Want([]resolve.Output)
	Wanted() []string
}

// kube is every write to Kubernetes.
type kube struct {
	objects   objectWriter
	targets   targetWriter
	leftovers leftoverWriter
}

// objectWriter is implemented by *store.Objects.
type objectWriter interface {
	UpdateStatus(context.Context, *v1alpha1.Resource) (*v1alpha1.Resource, error)
	Patch(context.Context, *v1alpha1.Resource, store.MetadataPatch) (*v1alpha1.Resource, error)
}

// targetWriter is implemented by *publish.Publisher.
type targetWriter interface {
	Write(ctx context.Context, owner *v1alpha1.Resource, target resolve.ID, content publish.Content, beforeRead func()) error
	Digest(target resolve.ID) string
	Prune(ctx context.Context, owner *v1alpha1.Resource, keep []resolve.ID) error
	HandOver(ctx context.Context, from, to *v1alpha1.Resource) error
	Bind(ctx context.Context, role *v1alpha1.Resource, binding publish.Binding) (publish.Bound, error)
	Unbind(ctx context.Context, role *v1alpha1.Resource, name string) error
}

// cloud is every call to AWS. *cfn.Session implements it.
type cloud interface {
	Refresh(ctx context.Context, name string) (*cfn.Stack, error)
	List(context.Context) ([]*cfn.Stack, error)
	Tags(ctx context.Context, stackID string) (map[string]string, error)
	Traces(context.Context, *cfn.LeftoverSearch) (traces []cfn.Trace, complete bool, err error)
	Template(ctx context.Context, stackID string) (string, error)
	Resources(ctx context.Context, stackID string) ([]cfn.Resource, error)
	Failures(ctx context.Context, stackID string) ([]cfn.Failure, error)
	FirstFailure(ctx context.Context, stackID string) (*cfn.Failure, error)
	Progress(ctx context.Context, stackID string) (*cfn.Event, error)
	ImportKeys(ctx context.Context, awsType string) ([]string, error)
	ReadResource(ctx context.Context, awsType, identifier string) (cfn.LiveResource, error)
	HasTerminationProtection(ctx context.Context, stackID string) (bool, error)
	HasImported(context.Context, *cfn.Stack) (bool, error)
	PhysicalIDs(ctx context.Context, stack *cfn.Stack, logicalID string) ([]string, error)
	Describe(ctx context.Context, nameOrID string) (*cfn.Stack, error)
	Departures(ctx context.Context, stackID string, reading *cfn.Stack, since time.Time) (_ []cfn.Departure, current bool, _ error)
	Leftovers(context.Context, *cfn.LeftoverSearch) (left []cfn.Leftover, complete bool, err error)
	Tenures(context.Context, *cfn.LeftoverSearch) (held []cfn.Tenure, complete bool, err error)
	Snapshots(ctx context.Context, awsType, source string) ([]cfn.Snapshot, error)

	Pace(name string, typical time.Duration)
	Create(context.Context, cfn.Request) (stackID string, err error)
	Update(context.Context, cfn.Request) error
	Delete(context.Context, cfn.Deletion) error
	RollBack(context.Context, cfn.Rollback) error
	ContinueRollback(context.Context, cfn.Rollback) error
	SetPolicy(ctx context.Context, stackID, policy string) error
	SetTerminationProtection(ctx context.Context, stackID string, on bool) error
	EmptyBuckets(context.Context, cfn.Emptying) (cfn.Emptied, error)
	RemoveBucket(ctx context.Context, left cfn.Departure, isOwn func(tags map[string]string) bool) (cfn.Emptied, error)

	CreateChangeSet(context.Context, cfn.ChangeSetRequest) error
	ChangeSet(ctx context.Context, stackName, name string) (*cfn.ChangeSet, error)
	ExecuteChangeSet(ctx context.Context, stackName, name, token string) error
	DeleteChangeSet(ctx context.Context, stackName, name string) error

	DetectDrift(ctx context.Context, stackID string) (detectionID string, err error)
	DriftIgnoring(ctx context.Context, stackID, detectionID string, ignored func(key string) bool) (*cfn.Drift, error)
	Drifted(ctx context.Context, stackID string) ([]cfn.DriftedResource, error)

	SecretVersion(ctx context.Context, id, version string) (cfn.StoredValue, error)
	Rotation(ctx context.Context, id string) (cfn.Rotation, error)
	ParameterVersion(ctx context.Context, name, version string) (cfn.StoredValue, error)
	ServiceOutputs(ctx context.Context, action, resourceARN string) (map[string]string, error)
}
