// Package status is "cairn status".
package status

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates/reference"
)

type state string

const (
	ready       state = "Ready"
	progressing state = "Progressing"
	stalled     state = "Stalled"
	suspended   state = "Suspended"
	missing     state = "Missing"
	// unread is a ConfigMap, a Secret, or an object that could not be read.
	unread state = "Unread"
)

type id = v1alpha1.ObjectReference

// node is one object, as -o json shows it.
type node struct {
	id
	State   state  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Since is when the present operation or state began.
	Since       time.Time            `json:"since,omitzero"`
	AWSID       string               `json:"id,omitempty"`
	Observed    bool                 `json:"observed,omitempty"`
	Drift       string               `json:"drift,omitempty"`
	Password    string               `json:"passwordUnconfirmed,omitempty"`
	Update      string               `json:"updatePending,omitempty"`
	LatestEvent *v1alpha1.StackEvent `json:"latestEvent,omitempty"`
	Failure     *v1alpha1.Failure    `json:"failure,omitempty"`
	Plan        *v1alpha1.Plan       `json:"plan,omitempty"`
	// RestoredFrom and IgnoredSnapshot are the final snapshots that a database was made from, and without.
	RestoredFrom    string `json:"restoredFrom,omitempty"`
	IgnoredSnapshot string `json:"ignoredSnapshot,omitempty"`
	References      []id   `json:"references"`

	// unapproved is true if Plan waits for a person.
	unapproved bool
}

// graph holds the objects that were asked for, and all that they refer to.
type graph struct {
	asked []id
	nodes map[id]*node
	// home is the namespace that names may leave out.
	home string
	// blueprint is set if one was asked for. It alone then counts, since its own state says which instances matter.
	blueprint *node
}

func build(asked []id, home string, get func(id) (*v1alpha1.Resource, error)) *graph {
	g := &graph{asked: asked, nodes: map[id]*node{}, home: home}
	for queue := slices.Clone(asked); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; g.nodes[next] == nil {
			g.nodes[next] = read(next, get)
			queue = append(queue, g.nodes[next].References...)
		}
	}
	return g
}

func isData(key id) bool {
	return key.Kind == string(reference.ConfigMap) || key.Kind == string(reference.Secret)
}

func read(key id, get func(id) (*v1alpha1.Resource, error)) *node {
	n := &node{id: key, State: unread, References: []id{}}
	if isData(key) {
		return n
	}
	switch object, err := get(key); {
	case apierrors.IsForbidden(err):
		n.Reason, n.Message = "Unread", "you may not read it"
	case err != nil:
		n.Reason, n.Message = "Unread", err.Error()
	case object == nil:
		n.State, n.Reason = missing, "Missing"
	default:
		n.describe(object)
		n.References = referencesOf(object)
	}
	return n
}

// unsaidEvent is the stack's latest event, unless the message has it. That of a stalled object never does.
func (n *node) unsaidEvent() string {
	if n.LatestEvent == nil || strings.Contains(n.Message, n.LatestEvent.String()) {
		return ""
	}
	return n.LatestEvent.String()
}

func (n *node) describe(object *v1alpha1.Resource) {
	status := object.Status
	n.AWSID = status.Outputs["id"]
	n.Observed = object.IsObserved()
	n.Failure = status.Failure
	n.describeSnapshots(object)
	if status.Stack != nil {
		n.LatestEvent = status.Stack.LatestEvent
	}
	n.Since = object.CreationTimestamp.Time
	if drift := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted); drift != nil && drift.Status == metav1.ConditionTrue {
		n.Drift = cmp.Or(drift.Message, drift.Reason)
	}
	if doubt := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionPasswordUnconfirmed); doubt != nil {
		n.Password = doubt.Message
	}
	if pending := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionUpdatePending); pending != nil {
		n.Update = pending.Message
	}
	condition := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if condition == nil || status.ObservedGeneration != object.Generation {
		n.State = progressing
		n.Reason = "Pending"
		n.Message = "the operator has not seen this version yet"
		if condition != nil {
			n.Since = time.Time{}
		}
		return
	}
	n.Reason = condition.Reason
	n.Message = condition.Message
	n.Since = condition.LastTransitionTime.Time
	n.Plan = status.Plan
	n.unapproved = n.Plan != nil && approval.Given(object, n.Plan) == approval.None
	switch {
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		n.State = stalled
		n.Since = meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled).LastTransitionTime.Time
	case condition.Status == metav1.ConditionTrue:
		n.State = ready
	case condition.Reason == v1alpha1.ReasonSuspended:
		n.State = suspended
	default:
		n.State = progressing
	}
	if status.Operation != nil {
		n.Since = status.Operation.StartedAt.Time
	}
}

// referencesOf lists what the spec names, and what the deployed stack still uses.
func referencesOf(object *v1alpha1.Resource) []id {
	referents := []id{}
	for _, need := range resolve.Mentions(object) {
		switch ref := need.Reference; ref.Source {
		case reference.Object:
			referents = append(referents, resolve.Qualified(ref.Target(), object))
		case reference.ConfigMap, reference.Secret:
			referents = append(referents, id{Kind: string(ref.Source), Namespace: object.Namespace, Name: ref.Name})
		default:
		}
	}
	for _, used := range resolve.References(object) {
		referents = append(referents, resolve.Qualified(used, object))
	}
	slices.SortFunc(referents, resolve.CompareIDs)
	return slices.Compact(referents)
}

// saysMessage leaves out what a ready object says, which is always much the same. A Blueprint's tells of its instances.
func (g *graph) saysMessage(n *node) bool {
	return n.Message != "" && (n.State != ready || n.Kind == v1alpha1.KindBlueprint)
}

func (g *graph) sorted() []*node {
	nodes := []*node{}
	for _, key := range slices.SortedFunc(maps.Keys(g.nodes), resolve.CompareIDs) {
		nodes = append(nodes, g.nodes[key])
	}
	return nodes
}

func (g *graph) name(key id) string {
	if key.Namespace == g.home {
		key.Namespace = ""
	}
	return key.String()
}

// count counts the objects in a state, among those that were asked for and those that they refer to.
func (g *graph) count(wanted state) int {
	n := 0
	for _, each := range g.nodes {
		if each.State == wanted && (g.blueprint == nil || each == g.blueprint) {
			n++
		}
	}
	return n
}
