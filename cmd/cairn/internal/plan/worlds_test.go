package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

func item(group, kind, metadata, spec string) string {
	return fmt.Sprintf("- {apiVersion: %scairn.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n", group, kind, metadata, spec)
}

func account(name, more string) string {
	const selector = "namespaceSelector: {matchExpressions: [{key: off-limits, operator: DoesNotExist}]}"
	return item("", "Account", name, "region: eu-west-1, "+selector+", "+more)
}

func namespace(more string) string {
	return "- {apiVersion: v1, kind: Namespace, metadata: {name: shop, " + more + "}}\n"
}

func parameter(value string) string {
	return item("ssm.", "SSMParameter", "p", `properties: {type: String, value: "`+value+`"}`)
}

func policy(name, queue string) string {
	return item("sqs.", "SQSQueuePolicy", name, "properties: {queues: ["+queue+"], policyDocument: {Statement: []}}")
}

func blueprint(name, parameters string) string {
	return item("", "Blueprint", name,
		`kind: Widget, template: '{Parameters: {`+parameters+`}, Resources: {Q: {Type: "AWS::SQS::Queue"}}}'`)
}

func widget(properties string) string {
	return item("blueprints.", "Widget", "w", "properties: {"+properties+"}")
}

// outcomes maps each entry's name to its action.
func outcomes(r report) map[string]action {
	found := map[string]action{}
	for _, e := range r.Objects {
		found[e.Name] = e.Action
	}
	return found
}

func TestWhatTheFileDoesToTheCluster(t *testing.T) {
	long := strings.Repeat("n", 250)
	longQueue := func(spec string) string { return item("sqs.", "SQSQueue", long, spec) }
	shared := func(with string) string {
		return item("sqs.", "SQSQueue", "s, namespace: platform", "sharedWith: ["+with+"]")
	}
	kafka := func(brokers string) string {
		return item("msk.", "MSKCluster", "k", "properties: {clusterName: k, kafkaVersion: '3.9', numberOfBrokerNodes: "+brokers+
			", brokerNodeGroupInfo: {instanceType: t, clientSubnets: [s]}}")
	}
	const size = "Size: {Type: Number, Default: 1}"
	named := func(settings string) string {
		return item("", "Blueprint", "b", `kind: Widget, template: '{Parameters: {Name: {Type: String}}, `+
			`Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: {Ref: Name}}}}}', `+settings)
	}
	publishing := func(value string) string {
		return named("values: {Name: a}, outputs: {configMap: {name: $(cairn:name)-settings, data: {K: " + value + "}}}")
	}
	for name, c := range map[string]struct {
		live, file string
		want       map[string]action
		problem    string
	}{
		"adopt.stack is fixed": {
			queue(""), queue("adopt: {stack: cairn-other}"),
			map[string]action{"q": failed}, "input.yaml:1: SQSQueue/q: spec.adopt.stack: it is fixed at",
		},
		"a stack keeps its Account when the namespace chooses another": {
			account("default", "") + account("other", "allowedRegions: [us-east-1], tags: {a: b}") + queue(""),
			namespace("annotations: {cairn.dev/account: other}") + queue(""),
			map[string]action{"q": unchanged}, "",
		},
		"a namespace that its Account no longer selects": {
			account("default", "") + namespace("") + queue(""), namespace("labels: {off-limits: x}"),
			map[string]action{"q": failed}, "does not select shop",
		},
		"an Account that leads to another AWS account": {
			account("default", "") + queue(""), account("default", "assumeRoleARN: 'arn:aws:iam::999999999999:role/r'"),
			map[string]action{"q": failed}, "now reaches 999999999999",
		},
		"a ConfigMap whose default name is cut": {
			longQueue("") + parameter("$(ConfigMap/"+stored.TargetName(long, "SQSQueue", 253)+"/ARN)"),
			longQueue("properties: {queueName: renamed}"),
			map[string]action{long: replace, "p": update}, "",
		},
		"a published key that is edited": {
			queue("outputs: {configMap: {data: {K: a}}}") + parameter("$(ConfigMap/q-sqsqueue/K)"),
			queue("outputs: {configMap: {data: {K: b}}}"),
			map[string]action{"q": update, "p": update}, "",
		},
		"a published key of plain text outlasts a replacement": {
			queue("outputs: {configMap: {data: {K: a}}}") + parameter("$(ConfigMap/q-sqsqueue/K)"),
			queue("outputs: {configMap: {data: {K: a}}}, properties: {queueName: renamed}"),
			map[string]action{"q": replace}, "",
		},
		"brokers are unknown once their cluster is updated": {
			kafka("2") + parameter("$(MSKCluster/k/bootstrapBrokersTls)"), kafka("4"),
			map[string]action{"k": update, "p": update}, "",
		},
		"and so are those in its ConfigMap": {
			kafka("2") + parameter("$(ConfigMap/k-mskcluster/BOOTSTRAP_BROKERS_TLS)"), kafka("4"),
			map[string]action{"k": update, "p": update}, "",
		},
		"brokers that a new cluster cannot have": {
			"", kafka("2") + parameter("$(MSKCluster/k/bootstrapBrokersSaslIam)"),
			map[string]action{"k": create, "p": failed}, "only with IAM authentication",
		},
		"a live referent that is not shared": {
			shared(""), parameter("$(platform/SQSQueue/s/arn)"),
			map[string]action{"p": failed}, "no object platform/SQSQueue/s is shared",
		},
		"sharing that is withdrawn": {
			shared("shop") + parameter("$(platform/SQSQueue/s/arn)"), shared(""),
			map[string]action{"s": update, "p": failed}, "is not shared with shop",
		},
		"an output that the live referent lacks": {
			item("s3.", "S3Bucket", "b", ""), parameter("$(S3Bucket/b/dualStackDomainName)"),
			map[string]action{"p": failed}, "spec.outputs.extra",
		},
		"an output that the file adds": {
			item("s3.", "S3Bucket", "b", ""),
			item("s3.", "S3Bucket", "b", "outputs: {extra: [dualStackDomainName]}") + parameter("$(S3Bucket/b/dualStackDomainName)"),
			map[string]action{"b": update, "p": create}, "",
		},
		"a cycle through a live object": {
			queue("") + parameter("$(SQSQueue/q/arn)"), queue("dependsOn: [{kind: SSMParameter, name: p}]"),
			map[string]action{"q": failed}, "wait for each other",
		},
		"a Blueprint's edit that breaks an instance": {
			blueprint("b", size) + widget("size: 2") + strings.Replace(widget("size: 3"), "name: w", "name: x", 1), blueprint("b", ""),
			map[string]action{"b": failed}, "Blueprint/b: spec: this change would make shop/w, shop/x invalid",
		},
		"a Blueprint's value that names a resource": {
			named("values: {Name: $(cairn:name)}") + widget(""), named("values: {Name: $(cairn:name)-2}"),
			map[string]action{"w": replace}, "",
		},
		"a parameter that is fixed at the instance's own value": {
			named("") + widget("name: w"), named("values: {Name: $(cairn:name)}") + widget(""),
			map[string]action{"w": unchanged}, "",
		},
		"a parameter that is fixed at another": {
			named("") + widget("name: mine"), named("values: {Name: $(cairn:name)}"),
			map[string]action{"b": failed}, "it sets spec.properties.name, which spec.values would fix",
		},
		"a key that a Blueprint has its instances publish": {
			publishing("a") + widget("") + parameter("$(ConfigMap/w-settings/K)"), publishing("b"),
			map[string]action{"p": update}, "",
		},
		"the same edit, with the instance mended": {
			blueprint("b", size) + widget("size: 2"), blueprint("b", "") + widget(""),
			map[string]action{"w": update}, "",
		},
		"a required parameter that no instance can be given first": {
			blueprint("b", "") + widget(""), blueprint("b", "Size: {Type: Number}") + widget("size: 2"),
			map[string]action{"b": failed, "w": failed}, "needs a Default",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := planOf(t, clitest.Deploy(t, c.live), c.file)
			assert.Equal(t, c.want, outcomes(r))
			if c.problem == "" {
				assert.NoError(t, r.verdict(""))
			} else {
				assert.ErrorContains(t, r.verdict(""), c.problem)
			}
		})
	}
}

func TestEditsThatTheClusterWouldRefuseWhole(t *testing.T) {
	now := clitest.Deploy(t, account("default", "")+blueprint("b", ""))
	assert.ErrorContains(t, clitest.Read(t, blueprint("other", ""), now).Err(), "the Blueprint b already serves the kind Widget")
	moved := strings.Replace(account("default", ""), "eu-west-1", "us-east-1", 1)
	assert.ErrorContains(t, clitest.Read(t, moved, now).Err(), "spec.region: it cannot change from eu-west-1")
}

func TestAnInstanceIsToldThatAPropertyIsFixed(t *testing.T) {
	fixed := strings.Replace(blueprint("b", "Size: {Type: Number}"), "kind: Widget", "values: {Size: 1}, kind: Widget", 1)
	assert.ErrorContains(t, clitest.Read(t, widget("size: 1"), clitest.Deploy(t, fixed)).Err(), "spec.properties.size: is fixed by")
}

func TestAnAdoptionThatTheAccountDoesNotAllowIsNoted(t *testing.T) {
	for allow, want := range map[string]string{"": "does not allow adoption", "allow: {adopt: true}": "it adopts what exists"} {
		r := planOf(t, clitest.Deploy(t, account("default", allow)), queue("adopt: {stack: cairn-other}"))
		assert.Contains(t, strings.Join(r.Objects[0].Notes, "\n"), want)
	}
}

func TestAStatusWithNoStackBindsNothing(t *testing.T) {
	now := clitest.Deploy(t, account("default", "")+account("other", "allowedRegions: [us-east-1]")+queue(""))
	status := &now.All()[0].Status
	status.Stack.ID = ""
	status.Outputs = nil
	assert.Equal(t, map[string]action{"q": create}, outcomes(planOf(t, now, queue("account: other, region: us-east-1"))))
}

func TestAPolicyPassesToARivalOnlyIfItsOwnerLetsGo(t *testing.T) {
	const first, second = "https://sqs/first", "https://sqs/second"
	now := clitest.Deploy(t, policy("owner", first)+policy("rival", second))
	owner, rival := now.All()[0], now.All()[1]
	owner.Status.Outputs[resolve.PolicyClaims] = first
	rival.Status.Outputs[resolve.PolicyClaims] = second
	assert.Equal(t, map[string]action{"a-new": failed}, outcomes(planOf(t, now, policy("a-new", first))))

	tagged := strings.Replace(policy("owner", first), "spec: {", "spec: {sharedWith: [x], ", 1)
	assert.Equal(t, failed, outcomes(planOf(t, now, tagged+policy("a-new", first)))["a-new"])

	rival.Spec = owner.Spec
	rival.Status = v1alpha1.ResourceStatus{Conditions: []metav1.Condition{
		{Type: v1alpha1.ConditionReady, Reason: v1alpha1.ReasonInvalidSpec},
	}}
	assert.Equal(t, map[string]action{"owner": update, "rival": create}, outcomes(planOf(t, now, policy("owner", second))))
}

// memory is a cluster in which everything may be read.
type memory struct{ *resolvetest.World }

func (memory) All() []*v1alpha1.Resource { return nil }

func TestAReferentOfAKindThatIsNotInstalledIsNoted(t *testing.T) {
	now := memory{resolvetest.New()}
	now.Kinds["KMSKey"] = resolve.Kind{}
	r := compute(clitest.Read(t, parameter("$(KMSKey/k/arn)"), now), now)
	assert.Contains(t, strings.Join(r.Objects[0].Notes, "\n"), "the kind KMSKey is not installed")
}

func TestAnEstablishedBlueprintKeepsAKindThatTheCatalogHas(t *testing.T) {
	const template = `{Parameters: {Size: {Type: Number}}, Resources: {T: {Type: "AWS::SNS::Topic"}}}`
	revision, err := resolve.ParseRevision(v1alpha1.BlueprintSpec{Kind: "SQSQueue", Template: template}, true)
	require.NoError(t, err)
	now := memory{resolvetest.New()}
	now.Blueprints["SQSQueue"] = &resolve.Blueprint{Name: "b", Latest: revision, Revisions: map[string]*templates.Blueprint{"": revision}}

	instance := item("blueprints.", "SQSQueue", "q", "properties: {size: 1}")
	definition := item("", "Blueprint", "b", "kind: SQSQueue, template: '"+template+"'")
	for _, manifests := range []string{instance, definition + instance} {
		file := clitest.Read(t, manifests, now)
		require.NoError(t, file.Err())
		r := compute(file, now)
		require.NoError(t, r.verdict(""))
		assert.Equal(t, "AWS::SNS::Topic", r.Objects[0].Changes[0].Type)
	}
	assert.ErrorContains(t, clitest.Read(t, queue(""), now).Err(), "did you mean blueprints.cairn.dev/v1alpha1?")
	assert.ErrorContains(t, clitest.Read(t, definition, nil).Err(), "choose another name")
}
