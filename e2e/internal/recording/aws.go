package recording

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// AWS is the cloud's side of a recording. It is in AWS's own terms, and holds nothing of how the simulator works.
type AWS struct {
	// Existing has the resources that were there before Cairn.
	Existing []Resource `json:"existing"`
	// Requests has every write that CloudFormation accepted, in order.
	Requests []Request `json:"requests"`
	// Secrets has the values in Secrets Manager by ARN, since no request holds those that AWS generates.
	Secrets map[string]string `json:"secrets"`
	// SecretVersions has the ID of each one's version, which status names. A release that stored none needs none.
	SecretVersions map[string]string `json:"secretVersions,omitempty"`
	// Stacks is what the requests led to, by name.
	Stacks map[string]Stack `json:"stacks"`
}

// Resource is a resource outside any stack.
type Resource struct {
	Type       string         `json:"type"`
	Properties map[string]any `json:"properties"`
}

// Request is one call of CloudFormation's query API.
type Request struct {
	Time   time.Time         `json:"time"`
	Region string            `json:"region"`
	Stack  string            `json:"stack"`
	Form   map[string]string `json:"form"`
}

// Stack is what CloudFormation says of a stack.
type Stack struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// Resources has the physical ID of each logical ID.
	Resources map[string]string `json:"resources"`
	Outputs   map[string]string `json:"outputs"`
}

// InProgress reports whether an operation is under way.
func (s Stack) InProgress() bool { return strings.HasSuffix(s.Status, "_IN_PROGRESS") }

// Stacks describes a simulator's stacks, by name.
func Stacks(sim *cfntest.Server) map[string]Stack {
	stacks := map[string]Stack{}
	for _, stack := range sim.Stacks() {
		stacks[stack.Name] = Stack{ID: stack.ID, Status: stack.Status, Resources: stack.Resources, Outputs: stack.Outputs}
	}
	return stacks
}

// Replayed is a simulator in the recorded state, with an empty log of calls.
type Replayed struct {
	*harness.Cloud
	// Finish has, by stack name, the function that lets an operation in flight end.
	Finish map[string]func()
}

// Replay sends the requests to a new simulator, each at its recorded time. The caller stops the simulator.
func (a AWS) Replay(ctx context.Context) (*Replayed, error) {
	if len(a.Requests) == 0 {
		return nil, errors.New("the recording has no requests")
	}
	clock := &settableClock{at: a.Requests[0].Time}
	r := &Replayed{Cloud: harness.StartSimulator(cfntest.Options{Clock: clock}), Finish: map[string]func(){}}
	err := a.replay(ctx, r, clock)
	if err == nil {
		err = a.checkStacks(Stacks(r.Sim))
	}
	if err != nil {
		_ = r.Stop() // A simulator always stops.
		return nil, fmt.Errorf("the simulator does not reproduce the recording (see `go doc ./e2e/upgrade`): %w", err)
	}
	clock.run()
	r.Sim.ResetCalls()
	return r, nil
}

func (a AWS) replay(ctx context.Context, r *Replayed, clock *settableClock) error {
	for _, resource := range a.Existing {
		if _, err := r.Sim.AddResource(cfntest.Place{}, resource.Type, resource.Properties); err != nil {
			return err
		}
	}
	last := map[string]int{}
	for i, request := range a.Requests {
		last[request.Stack] = i
	}
	for i, request := range a.Requests {
		if i == last[request.Stack] && a.Stacks[request.Stack].InProgress() {
			r.Finish[request.Stack] = r.Sim.Hold(cfntest.Match{Stack: request.Stack})
		}
		clock.set(request.Time)
		if err := request.send(ctx, r.Cloud); err != nil {
			return fmt.Errorf("%s of %s: %w", request.Form["Action"], request.Stack, err)
		}
		// A later stack may resolve a secret that this one has generated.
		a.restoreSecrets(r.Sim)
	}
	return nil
}

func (a AWS) restoreSecrets(sim *cfntest.Server) {
	for arn, recorded := range a.Secrets {
		version := cmp.Or(a.SecretVersions[arn], sim.SecretVersion(cfntest.Place{}, arn))
		sim.RestoreSecret(cfntest.Place{}, arn, version, recorded)
	}
}

func (a AWS) checkStacks(replayed map[string]Stack) error {
	for _, name := range slices.Sorted(maps.Keys(a.Stacks)) {
		if !reflect.DeepEqual(a.Stacks[name], replayed[name]) {
			return fmt.Errorf("the stack %s was %+v, and is now %+v", name, a.Stacks[name], replayed[name])
		}
	}
	return nil
}

func (r Request) send(ctx context.Context, cloud *harness.Cloud) error {
	form := url.Values{}
	for key, value := range r.Form {
		form.Set(key, value)
	}
	body := form.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, cloud.URL, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	credentials, err := cloud.Config().Credentials.Retrieve(ctx)
	if err != nil {
		return err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	if err := v4.NewSigner().SignHTTP(ctx, credentials, request, hash, "cloudformation", r.Region, r.Time); err != nil {
		return err
	}
	return harness.Send(request)
}
