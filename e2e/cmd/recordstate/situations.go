package main

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

const (
	// account serves every situation but the samples, which bring their own.
	account = "situations"
	queue   = "SQSQueue"
)

var situationKinds = []string{queue, "SecretsManagerSecret"}

// play brings about the situations that package recording lists.
func (s *stage) play(samples samples) {
	s.settle(recording.Samples, samples.plain)
	s.observed(samples.observing)
	s.apply(`{apiVersion: cairn.dev/v1alpha1, kind: Account, metadata: {name: %s},
		spec: {region: %s, namespaceSelector: {}, allow: {adopt: true, stacks: true}}}`, account, harness.Region)
	s.secretReference()
	s.waitingPlan()
	s.retained()
	s.adopted()
	s.rawStack()
	s.rollout()
	// Last, since the operator would in time give up the call that hangs.
	s.inFlight()
}

func (s *stage) applyQueue(name, spec string) {
	s.apply(`{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: %s}, spec: {%s}}`, name, spec)
}

// settle applies samples in a namespace of their own, and waits until they are Ready.
func (s *stage) settle(namespace string, samples []*unstructured.Unstructured) {
	s.enter(namespace, v1alpha1.DefaultAccount)
	s.applyObjects(samples)
	for _, sample := range samples {
		if strings.HasSuffix(sample.GroupVersionKind().Group, v1alpha1.Group) {
			s.waitReady(sample.GroupVersionKind().GroupKind().String(), sample.GetName())
		}
	}
}

func (s *stage) secretReference() {
	s.enter(recording.SecretReference, account)
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: before-the-upgrade}}`)
	s.apply(`{apiVersion: secretsmanager.cairn.dev/v1alpha1, kind: SecretsManagerSecret, metadata: {name: copy},
		spec: {properties: {secretString: $(Secret/login/password)}}}`)
	s.waitReady("SecretsManagerSecret", "copy")
}

func (s *stage) waitingPlan() {
	s.enter(recording.WaitingPlan, account)
	s.applyQueue("renamed", `properties: {queueName: old-name}`)
	s.waitReady(queue, "renamed")
	s.applyQueue("renamed", `properties: {queueName: new-name}`)
	s.waitReason(queue, "renamed", v1alpha1.ReasonAwaitingApproval)
}

func (s *stage) retained() {
	s.enter(recording.Retained, account)
	s.applyQueue("dead-letters", "")
	s.applyQueue("kept", `deletionPolicy: Retain,
		properties: {redrivePolicy: {deadLetterTargetArn: $(SQSQueue/dead-letters/arn), maxReceiveCount: 3}}`)
	s.waitReady(queue, "kept")
	s.deleteAndKeep(queue, "kept")
}

func (s *stage) adopted() {
	s.enter(recording.Adopted, account)
	var url string
	s.do("making a queue outside Cairn", func() (err error) {
		url, err = s.cloud.AddResource(recording.Resource{Type: "AWS::SQS::Queue", Properties: map[string]any{"QueueName": "legacy"}})
		return err
	})
	s.applyQueue("legacy", fmt.Sprintf(`adopt: {identifier: {queueUrl: %q}}, deletionPolicy: Delete, properties: {queueName: legacy}`, url))
	s.waitReady(queue, "legacy")
}

// queueTemplate differs for each delay.
func queueTemplate(delay int) string {
	return fmt.Sprintf(`Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: %d}}
Outputs:
  QueueUrl: {Value: !Ref Queue}
`, delay)
}

func (s *stage) rawStack() {
	s.enter(recording.RawStack, account)
	s.apply(`{apiVersion: cairn.dev/v1alpha1, kind: Stack, metadata: {name: raw}, spec: {template: %q}}`, queueTemplate(1))
	s.waitReady(v1alpha1.KindStack, "raw")
}

func (s *stage) rollout() {
	const blueprint = `{apiVersion: cairn.dev/v1alpha1, kind: Blueprint, metadata: {name: fleet},
		spec: {kind: Fleet, maxConcurrentUpdates: 2, template: %q}}`
	// Instances take turns in order of name.
	inFlight := []string{"c", "d"}
	instances := slices.Concat([]string{"a", "b"}, inFlight, []string{"e", "f", "g"})

	s.enter(recording.Rollout, account)
	s.apply(blueprint, queueTemplate(1))
	for _, name := range instances {
		s.apply(`{apiVersion: blueprints.cairn.dev/v1alpha1, kind: Fleet, metadata: {name: %s}}`, name)
		s.waitReady("Fleet", name)
	}
	for _, name := range inFlight {
		s.cloud.Sim.Hold(s.stackOf(name))
	}
	s.apply(blueprint, queueTemplate(2))
	for _, name := range inFlight {
		s.waitInFlight("Fleet", name)
	}
}

func (s *stage) inFlight() {
	const edit = `properties: {delaySeconds: 7}`
	s.enter(recording.InFlight, account)
	for _, name := range []string{"updating", "deleting", "unsent"} {
		s.applyQueue(name, "")
		s.waitReady(queue, name)
	}
	held := []string{"creating", "updating", "deleting"}
	for _, name := range held {
		s.cloud.Sim.Hold(s.stackOf(name))
	}
	s.applyQueue("creating", edit)
	s.applyQueue("updating", edit)
	s.delete(queue, "deleting")
	for _, name := range held {
		s.waitInFlight(queue, name)
	}

	update := s.stackOf("unsent")
	update.Action = "UpdateStack"
	s.cloud.Sim.Inject(cfntest.Fault{Match: update, Hang: true})
	s.applyQueue("unsent", edit)
	s.wait(queue, "unsent", "about to update", func(object *v1alpha1.Resource) bool { return object.Status.Operation != nil })
}
