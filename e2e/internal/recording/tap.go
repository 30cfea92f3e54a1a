package recording

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// Tap is a simulator that takes down the writes that it accepts.
type Tap struct {
	*harness.Cloud

	clock settableClock
	// turn is held for the whole of a write, so that each has a time and a place in the order.
	turn     sync.Mutex
	existing []Resource
	requests []Request
}

// StartTap starts an empty simulator. The caller stops it.
func StartTap() *Tap {
	t := &Tap{}
	t.tick()
	t.Cloud = harness.StartSimulator(cfntest.Options{Clock: &t.clock})
	t.Sim.Hook(t.before, t.after)
	return t
}

func (t *Tap) tick() { t.clock.set(time.Now().UTC().Truncate(time.Millisecond)) }

func (t *Tap) before(call cfntest.Call) {
	if call.Write {
		t.turn.Lock()
		t.tick()
	}
}

func (t *Tap) after(call cfntest.Call) {
	if !call.Write {
		return
	}
	defer t.turn.Unlock()
	if call.Error != "" {
		return
	}
	request := Request{Time: t.clock.Now(), Region: call.Region, Stack: call.Stack, Form: map[string]string{}}
	for key := range call.Input {
		request.Form[key] = call.Input.Get(key)
	}
	t.requests = append(t.requests, request)
}

// AddResource makes a resource outside any stack, and returns its physical ID.
func (t *Tap) AddResource(resource Resource) (string, error) {
	t.turn.Lock()
	defer t.turn.Unlock()
	t.existing = append(t.existing, resource)
	made, err := t.Sim.AddResource(cfntest.Place{}, resource.Type, resource.Properties)
	return made.ID, err
}

// Capture returns what has been written so far.
func (t *Tap) Capture() AWS {
	t.turn.Lock()
	defer t.turn.Unlock()
	a := AWS{Existing: t.existing, Requests: t.requests, Stacks: Stacks(t.Sim)}
	a.Secrets, a.SecretVersions = map[string]string{}, map[string]string{}
	for _, stack := range a.Stacks {
		// A secret is either one of a stack's resources, or one that RDS manages and an output names.
		for _, id := range slices.AppendSeq(slices.Collect(maps.Values(stack.Resources)), maps.Values(stack.Outputs)) {
			if value, isSecret := t.Sim.Secret(cfntest.Place{}, id); isSecret && arn.IsARN(id) {
				a.Secrets[id], a.SecretVersions[id] = value, t.Sim.SecretVersion(cfntest.Place{}, id)
			}
		}
	}
	return a
}
