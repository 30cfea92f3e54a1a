package chaos

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file is what an administrator does: edits of the Account and of the Blueprint.

const (
	blueprintName = "inbox"
	accountTag    = "budget"
)

// account is the Account's spec in short.
type account struct {
	Tag      int
	Approval v1alpha1.Approval
	Drift    v1alpha1.DriftPolicy
	refusals
}

// refusals are what an Account withholds until its next edit.
type refusals struct {
	Adoption bool
	// Annex takes the second namespace out of the selector.
	Annex bool
	// Kind is left out of allow.kinds.
	Kind string
}

func (a account) shutsOut(s slot) bool { return a.Annex && s.cell == annexCell }

func (a account) spec(annex string) v1alpha1.AccountSpec {
	spec := v1alpha1.AccountSpec{
		Region: harness.Region, Tags: map[string]string{accountTag: strconv.Itoa(a.Tag)},
		Defaults: v1alpha1.Defaults{Approval: a.Approval, Drift: a.Drift},
		Allow:    v1alpha1.Allow{Adopt: !a.Adoption, Purge: true, Observe: []string{queue, topic}},
	}
	if a.Kind != "" {
		spec.Allow.Kinds = slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(kind string) bool { return kind == a.Kind })
	}
	if a.Annex {
		spec.NamespaceSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{annex}},
		}
	}
	return spec
}

func retag(a *account) { a.Tag++ }

func (r *round) editAccount(change func(*account)) bool {
	next := r.requests.account()
	next.refusals = refusals{}
	change(&next)
	if next == r.requests.account() {
		return false
	}
	r.requests.accounts = append(r.requests.accounts, accountVersion{next, time.Now()})
	r.log.add("", "driver: sets the Account to %+v", next)
	r.replaceSpec(v1alpha1.KindAccount, v1alpha1.DefaultAccount, next.spec(r.annex))
	return true
}

// blueprint is the Blueprint's template in short.
type blueprint struct {
	// Revision is the queue's delay. An odd one adds a topic.
	Revision int
	// A change of Suffix replaces every queue that has a name.
	Suffix int
	Broken bool
}

func (b blueprint) suffix() string { return "-v" + strconv.Itoa(b.Suffix) }

// suffixOfName matches only at the end, since a generated name holds a random namespace.
var suffixOfName = regexp.MustCompile(`-v\d+$`)

func (b blueprint) spec() v1alpha1.BlueprintSpec {
	template := fmt.Sprintf(`
Parameters:
  Setting: {Type: String}
  Name: {Type: String, Default: ""}
Conditions:
  Unnamed: !Equals [!Ref Name, ""]
Outputs:
  Arn: {Value: !GetAtt Main.Arn}
Resources:
  Main:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !If [Unnamed, !Ref "AWS::NoValue", !Sub "${Name}%s"]
      VisibilityTimeout: !Ref Setting
      DelaySeconds: %d
`, b.suffix(), b.Revision)
	if b.Revision%2 == 1 {
		template += "  Alerts: {Type: AWS::SNS::Topic}\n"
	}
	if b.Broken {
		template += "  Unfinished: {\n"
	}
	return v1alpha1.BlueprintSpec{Kind: inbox, Template: template, MaxConcurrentUpdates: 2}
}

func (r *round) editBlueprint(change func(*blueprint)) bool {
	next := r.requests.blueprint
	next.Broken = false
	change(&next)
	if next == r.requests.blueprint {
		return false
	}
	r.requests.blueprint = next
	r.log.add("", "driver: sets the Blueprint to %+v", next)
	r.replaceSpec(v1alpha1.KindBlueprint, blueprintName, next.spec())
	return true
}

func (r *round) replaceSpec(kind, name string, spec any) {
	require.NoError(r.t, r.kube.Patch(r.ctx, harness.Object("", kind, name), r.specPatch(spec)))
}

func (r *round) addAccountAndBlueprint() {
	require.NoError(r.t, r.kube.Create(r.ctx, &v1alpha1.Account{
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.DefaultAccount}, Spec: r.requests.account().spec(r.annex),
	}))
	require.NoError(r.t, r.kube.Create(r.ctx, &v1alpha1.Blueprint{
		ObjectMeta: metav1.ObjectMeta{Name: blueprintName}, Spec: r.requests.blueprint.spec(),
	}))
}
