package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates"
)

const namedWork = "properties: {queueName: work}"

// inBlue makes a stack as another cluster would, and leaves this one with no object for it.
func (b *bench) inBlue(kind, name, spec string) cfntest.Stack {
	b.options.Cluster = "blue"
	s := b.apply(kind, name, spec).untilReady()
	stack, _ := b.sim.Stack(s.status().Stack.Name)
	delete(b.All, s.id)
	b.options.Cluster = resolvetest.Cluster
	return stack
}

func TestANameThatAnotherClusterHasIsTakenOverAsAdvised(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Adopt = true
		stack := b.inBlue("SQSQueue", "jobs", "{"+namedWork+"}")
		s := b.queue("{" + namedWork + "}").until(v1alpha1.ReasonCreateFailed)
		assert.Contains(b, s.ready().Message, "It belongs to SQSQueue/jobs of the cluster blue")
		assert.Contains(b, s.ready().Message, "set spec.adopt to {stack: "+stack.Name+"}")

		s.edit("{adopt: {stack: " + stack.Name + "}, " + namedWork + "}")
		s.requireHas(stack)
		for _, status := range b.statuses {
			for _, condition := range status.Conditions {
				assert.NotEqual(b, v1alpha1.ReasonInvalidSpec, condition.Reason)
			}
		}
		assert.Len(b, b.sim.Stacks(), 1, "the failed stack stays")
	})
}

func TestANameThatAnotherObjectHasIsTakenOverAsAdvised(t *testing.T) {
	onBench(t, func(b *bench) {
		old := b.queue("{deletionPolicy: Retain, " + namedWork + "}").untilReady()
		stack := old.stack()
		elsewhere := b.applyInBank("SQSQueue", "mine", "{"+namedWork+"}").until(v1alpha1.ReasonCreateFailed)
		assert.Contains(b, elsewhere.status().Failure.Message, "It belongs to an object in another namespace")

		old.leave()
		s := b.tasks("{" + namedWork + "}").until(v1alpha1.ReasonCreateFailed)
		assert.Contains(b, s.ready().Message, "set spec.movedFrom to {name: jobs}")
		s.edit("{movedFrom: {name: jobs}, " + namedWork + "}")
		s.requireHas(stack)
	})
}

func TestDroppingAClusterFromARolesTrustIsAPlan(t *testing.T) {
	const role = "approval: Never, assumedBy: {serviceAccount: app}"
	onBench(t, func(b *bench) {
		trust := func(issuer string, extra ...string) {
			b.accountSpec().WorkloadIdentity = &v1alpha1.WorkloadIdentity{IRSA: &v1alpha1.IRSA{Issuer: issuer, ExtraIssuers: &extra}}
		}
		b.accountSpec().Allow.Adopt, b.accountSpec().Allow.UnboundedIAM = true, true
		trust("blue.example")
		stack := b.inBlue("IAMRole", "app", "{"+role+"}")

		trust("green.example")
		s := b.apply("IAMRole", "app", "{adopt: {stack: "+stack.Name+"}, "+role+"}").until(v1alpha1.ReasonAwaitingApproval)
		assert.Contains(b, s.ready().Message, "workloadIdentity.irsa.extraIssuers")
		assert.Equal(b, templates.NoteLostTrust, s.status().Plan.Changes[0].Note)
		trust("green.example", "blue.example")
		s.requireHas(stack)

		trust("green.example")
		s.until(v1alpha1.ReasonAwaitingApproval).requireSteady(time.Minute)
		s.approve()
		s.untilReady()

		// The object's own edit needs none.
		s.edit("{approval: Never, assumedBy: {serviceAccount: other}}")
		s.untilReady()
	})
}

func TestASecondImportIsNotToldToChooseAnotherName(t *testing.T) {
	onBench(t, func(b *bench) {
		b.slowQueue()
		spec := adoptsOldQueue("properties: {visibilityTimeout: 5, delaySeconds: 9}")
		b.queue(spec).untilReady()
		second := b.tasks(spec).until(v1alpha1.ReasonCreateFailed)
		assert.Contains(b, second.ready().Message, "It belongs to SQSQueue/jobs. A resource has one owner, so delete this object or,")
		second.delete()
		second.untilGone()
		assert.Equal(b, "5", b.liveValue(queueType, "VisibilityTimeout"))
	})
}
