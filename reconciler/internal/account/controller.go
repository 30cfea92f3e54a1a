// Package account connects each Account to AWS, and keeps it for as long as stacks use it.
package account

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/clusterscoped"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

const (
	// connectTimeout is how long an endpoint that hangs can keep an Account's status, and its objects' edits, waiting.
	connectTimeout = 20 * time.Second
	checkInterval  = 5 * time.Minute
	// workers is high because an Account whose endpoint hangs holds one until its deadline.
	workers = 16
)

// Objects is what the controller needs to know of the objects that use Accounts.
type Objects interface {
	Each(visit func(*v1alpha1.Resource))
	Unlisted() store.Unlisted
}

// Controller holds the rules for Accounts.
type Controller struct {
	Registry *Registry
	Objects  Objects
	Pool     *cfn.Pool
}

// AddTo has a manager run the controller once started is closed.
func (c *Controller) AddTo(mgr manager.Manager, reporter report.Reporter, scale pace.Scale, started <-chan struct{}) error {
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).
		For(c.New(), builder.WithPredicates(edited)).
		Watches(&v1alpha1.Blueprint{}, handler.EnqueueRequestsFromMapFunc(c.accountsNaming),
			builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(&c.Registry.queue).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(&clusterscoped.Reconciler[*v1alpha1.Account]{
			Kind: v1alpha1.KindAccount, Rules: c, Client: mgr.GetClient(), Reporter: reporter, Scale: scale, Started: started,
		})
}

// New implements clusterscoped.Rules.
func (*Controller) New() *v1alpha1.Account { return &v1alpha1.Account{} }

// Status implements clusterscoped.Rules.
func (*Controller) Status(account *v1alpha1.Account) (*[]metav1.Condition, *int64) {
	return &account.Status.Conditions, &account.Status.ObservedGeneration
}

// Gone implements clusterscoped.Rules.
func (c *Controller) Gone(name string) { c.Registry.set(name, nil) }

// InUse implements clusterscoped.Rules.
func (c *Controller) InUse(account *v1alpha1.Account) string {
	// In the other order, a listing that ended in between would show in neither answer.
	unlisted := c.Objects.Unlisted()
	if users, _ := c.users(account.Name); len(users) > 0 {
		return "for the stacks of " + printable.Few(users)
	}
	return unlisted.Explain("may use this Account")
}

// Sync implements clusterscoped.Rules.
func (c *Controller) Sync(ctx context.Context, account *v1alpha1.Account) (clusterscoped.Result, error) {
	_, accountIDs := c.users(account.Name)
	if len(accountIDs) == 0 {
		account.Status.AccountID, account.Status.Partition = "", ""
	}
	state := newState(account)
	var outcome *report.Outcome
	if problem := wire.Refusal(account); problem != nil {
		outcome = report.Stalled(v1alpha1.ReasonInvalidSpec, "%s", problem)
	} else {
		outcome = c.connect(ctx, state, accountIDs)
	}
	if state.Session == nil {
		state.Problem = outcome.Message
	}
	c.Registry.set(account.Name, state)
	if state.Session == nil || state.Deleted {
		return clusterscoped.Result{Outcome: outcome}, ctx.Err()
	}
	account.Status.AccountID, account.Status.Partition = state.ID, state.Partition
	return clusterscoped.Result{Outcome: outcome, Again: checkInterval}, c.noteIdleKinds(ctx, account, outcome)
}

// users lists the objects that have a stack through an Account, and the AWS accounts that those stacks are in.
func (c *Controller) users(name string) (users, accountIDs []string) {
	c.Objects.Each(func(object *v1alpha1.Resource) {
		if !resolve.HasStack(object) || object.Status.Stack.Account != name {
			return
		}
		users = append(users, resolve.IDOf(object).String())
		if id := object.Status.Stack.AccountID; !slices.Contains(accountIDs, id) {
			accountIDs = append(accountIDs, id)
		}
	})
	slices.Sort(users)
	slices.Sort(accountIDs)
	return users, accountIDs
}

// connect fills in where a state's credentials lead, and gives it a session if it can be used.
func (c *Controller) connect(ctx context.Context, state *State, accountIDs []string) *report.Outcome {
	if refusal := report.Blocked(resolve.CheckAccount(state.Spec)); refusal != nil {
		return refusal
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := c.Pool.Hold(ctx, credentialsOf(state), state.Spec.Region)
	old := c.Registry.Checked(state.Name)
	switch class := cfn.ClassOf(err); {
	case err == nil:
	case class != cfn.Unavailable && class != cfn.Throttled && ctx.Err() == nil:
		return report.Stalled(v1alpha1.ReasonAccessDenied, "%v", err)
	case old != nil && old.Session != nil && old.UID == state.UID && credentialsOf(old) == credentialsOf(state):
		// One lost call to STS says nothing against a session that works.
		session = old.Session
	default:
		return report.Working(v1alpha1.ReasonWaitingForAWS, "AWS cannot be reached: %v", err)
	}
	state.ID, state.Partition = session.AccountID(), session.Partition()
	for _, id := range accountIDs {
		if id != state.ID {
			session.Close()
			return report.Stalled(v1alpha1.ReasonAccountChanged, "its stacks are in AWS account %s, and its credentials now reach %s. "+
				"Point it back, and make another Account for the new one", id, state.ID)
		}
	}
	state.Session = session
	return report.Ready(v1alpha1.ReasonAvailable, "reached AWS account %s", state.ID)
}

func credentialsOf(state *State) cfn.Credentials {
	return cfn.Credentials{RoleARN: state.Spec.AssumeRoleARN, ExternalID: state.Spec.ExternalID}
}
