package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

var colours = map[state]ui.Colour{
	ready: ui.Green, progressing: ui.Yellow, suspended: ui.Yellow, stalled: ui.Red, missing: ui.Red, unread: ui.Faint,
}

type tree struct {
	*graph
	paint ui.Painter
	now   time.Time
	rows  [][]string
	drawn map[id]bool
}

// drawTree puts each object above its referents. One that appears twice is shown in full only the first time.
func drawTree(g *graph, paint ui.Painter, now time.Time) string {
	if len(g.asked) == 0 {
		return "No objects.\n"
	}
	t := &tree{graph: g, paint: paint, now: now, drawn: map[id]bool{}, rows: [][]string{{"OBJECT", "STATE", "FOR", "ID"}}}
	referred := map[id]bool{}
	for _, n := range g.nodes {
		for _, referent := range n.References {
			referred[referent] = true
		}
	}
	// Every member of a cycle is referred to, so none is in tops. Going through g.asked afterwards draws them.
	tops := slices.DeleteFunc(slices.Clone(g.asked), func(each id) bool { return referred[each] })
	for _, top := range slices.Concat(tops, g.asked) {
		if !t.drawn[top] {
			t.draw(top, "", "")
		}
	}
	return ui.Table(t.rows) + "\n" + summary(g) + "\n"
}

func (t *tree) draw(which id, branch, indent string) {
	n := t.nodes[which]
	again := t.drawn[which]
	t.drawn[which] = true
	name := branch + ui.Clean(t.name(which))
	if n.Observed {
		name += " (observed)"
	}
	if again && len(n.References)+len(t.details(n)) > 0 {
		t.rows = append(t.rows, []string{name, t.paint.Paint(colours[n.State], n.Reason), "", t.paint.Paint(ui.Faint, "(see above)")})
		return
	}
	t.rows = append(t.rows, []string{name, t.paint.Paint(colours[n.State], n.Reason), elapsed(n.Since, t.now), ui.Clean(n.AWSID)})
	margin := indent + "  "
	if len(n.References) > 0 {
		margin = indent + "│ "
	}
	for _, line := range t.details(n) {
		t.rows = append(t.rows, []string{margin + t.paint.Paint(colours[n.State], line)})
	}
	for i, child := range n.References {
		if i == len(n.References)-1 {
			t.draw(child, indent+"└─ ", indent+"   ")
		} else {
			t.draw(child, indent+"├─ ", indent+"│  ")
		}
	}
}

func (t *tree) details(n *node) []string {
	var lines []string
	if t.saysMessage(n) {
		lines = append(lines, n.Message)
	}
	if event := n.unsaidEvent(); event != "" {
		lines = append(lines, "latest event: "+event)
	}
	if f := n.Failure; f != nil && n.State != ready {
		if !strings.Contains(n.Message, f.Message) {
			lines = append(lines, "last failure: "+f.Message)
		}
		if f.RetryAt.After(t.now) && f.RetryAt.Before(new(v1alpha1.NoRetry())) {
			lines = append(lines, fmt.Sprintf("after %s, the next is in %s",
				ui.Count(int(f.Attempts), "attempt"), duration.HumanDuration(f.RetryAt.Sub(t.now))))
		}
	}
	if n.unapproved && n.State == stalled {
		lines = append(lines, fmt.Sprintf("to see its plan: cairn approve %s -n %s",
			v1alpha1.ObjectReference{Kind: n.Kind, Name: n.Name}, n.Namespace))
	}
	if n.Password != "" {
		lines = append(lines, "password unconfirmed: "+n.Password)
	}
	if n.Update != "" {
		lines = append(lines, "update pending: "+n.Update)
	}
	lines = append(lines, n.snapshotLines()...)
	if n.Drift != "" {
		lines = append(lines, "drifted: "+n.Drift)
	}
	return lines
}

func elapsed(since, now time.Time) string {
	if since.IsZero() {
		return ""
	}
	// The cluster's clock may be ahead of ours.
	return duration.HumanDuration(max(now.Sub(since), 0))
}

func summary(g *graph) string {
	var parts []string
	for _, s := range []state{ready, progressing, suspended, stalled, missing} {
		if n := g.count(s); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ToLower(string(s))))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "No object could be read")
}

// drawMermaid labels nodes only with text that cannot end a label.
func drawMermaid(g *graph) string {
	escape := strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "`", "#96;", "%", "#37;", "&", "#amp;")
	nodes := g.sorted()
	numbers := map[id]int{}
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	for i, n := range nodes {
		numbers[n.id] = i
		label := strings.TrimSuffix(escape.Replace(ui.Clean(g.name(n.id)))+"<br/>"+escape.Replace(ui.Clean(n.Reason)), "<br/>")
		fmt.Fprintf(&text, "  n%d[\"%s\"]:::%s\n", i, label, strings.ToLower(string(n.State)))
	}
	for i, n := range nodes {
		for _, referent := range n.References {
			fmt.Fprintf(&text, "  n%d --> n%d\n", i, numbers[referent])
		}
	}
	text.WriteString("  classDef ready stroke:#2da44e\n  classDef progressing,suspended stroke:#bf8700\n")
	text.WriteString("  classDef stalled,missing stroke:#cf222e\n  classDef unread stroke-dasharray:4\n")
	return text.String()
}
