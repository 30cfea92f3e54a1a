package access

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// rootPath is where IAM puts what names no path.
const rootPath = "/"

// forcePath gives the Account's path to a resource that asks for none.
func (g guard) forcePath() {
	path := g.RolePath()
	isUnder := func(value any) bool { return strings.HasPrefix(literalStart(value), path) }
	if g.Main == nil {
		g.r.Properties["Path"] = eachBranch(g.r.Properties["Path"], func(value any) any {
			if isAbsent(value) || isUnder(value) {
				return value
			}
			return g.writeOutPath(value)
		})
	}
	if !g.force("Path", path, isUnder) && !g.Offline {
		g.problems.Deny(g.FieldOf(g.logicalID, "Path"),
			"must begin with the Account's rolePath, %s, written out; leave it out to get that path", path)
	}
}

// writeOutPath replaces a template's path with its text, so that what is checked is what AWS is sent. Templates often spell
// out IAM's default, which asks for nothing and becomes nil.
func (g guard) writeOutPath(value any) any {
	e := g.written()
	switch path, isText := e.Value(value).(string); {
	// Once written out, a tenant's part of a dynamic reference would pass for the author's.
	case !isText, e.Err() != nil, evaluate.IsSecret(path), strings.ContainsAny(path, "{}"):
		return value
	case path == rootPath, path == "":
		return nil
	default:
		return path
	}
}

// writtenValues returns an evaluator that knows the parameters whose values wait for nothing.
func writtenValues(t *draft.Template) *evaluate.Evaluator {
	given := map[string]string{}
	waits := map[string]bool{}
	for name := range t.Params.Declared {
		if p := t.Params.Get(name); p != nil {
			text, err := t.Fill(p.Parts, scope.Place{}, stored.MaxParameterValue, func(ref reference.Reference) (string, error) {
				if value, found := t.AccountValue(ref); found && slices.Contains(t.Fixed, name) {
					return value, nil
				}
				return "", errors.ErrUnsupported
			})
			given[name], waits[name] = text, err != nil
			for _, part := range p.Parts {
				waits[name] = waits[name] || part.Ref != nil && part.Ref.Source == reference.AWS
			}
		}
	}
	isKnown := func(name string) bool { return !waits[name] && !evaluate.IsSSMType(t.Params.Declared[name].Type) }
	return evaluate.Partial(t.Document, given, isKnown, scope.Place{})
}

// pathless finds the ARN of something in IAM that has the root path. Its name may hold variables.
var pathless = regexp.MustCompile(`:iam::\$\{AWS::AccountId\}:(role|user|policy|instance-profile)/((?:[\w+=,.@-]|\$\{[^}]*\})+)(/?)`)

// warnOfPathlessARNs finds where a template builds the ARN of one of its own IAM resources as if it had the root path.
func warnOfPathlessARNs(t *draft.Template) {
	if t.Main != nil || t.RolePath() == rootPath {
		return
	}
	// moved gives a logical ID by the end of the ARN that the resource would have had.
	moved := map[string]string{}
	for _, logicalID := range expr.SortedKeys(t.Resources) {
		r := t.Resources[logicalID]
		if bounded := services.GuardOf(r.Type).Bounded; bounded != nil && bounded.Path {
			short := r.Type[strings.LastIndex(r.Type, ":")+1:]
			moved[bounded.InARN+"/${"+logicalID+"}"] = logicalID
			moved[bounded.InARN+"/"+spell(r.Properties[short+"Name"])] = logicalID
		}
	}
	if len(moved) == 0 {
		return
	}
	look := func(field string, value any) {
		eachText(value, func(text string) {
			for _, match := range pathless.FindAllStringSubmatch(text, -1) {
				if logicalID := moved[match[1]+"/"+match[2]]; logicalID != "" && match[3] == "" {
					t.Warn(field, "spells out the ARN of %s with no path, but the Account puts it under %s; take the ARN from the resource, "+
						"with Fn::GetAtt or Ref, or add the path", logicalID, t.RolePath())
				}
			}
		})
	}
	for _, logicalID := range expr.SortedKeys(t.Resources) {
		for _, property := range expr.SortedKeys(t.Resources[logicalID].Properties) {
			look(t.FieldOf(logicalID, property), t.Resources[logicalID].Properties[property])
		}
	}
	outputs := expr.AsMap(t.Document["Outputs"])
	for _, name := range expr.SortedKeys(outputs) {
		look("template.Outputs."+name, outputs[name])
	}
}

// eachText visits, in a fixed order, each text that a value holds or joins.
func eachText(value any, visit func(string)) {
	if text := spell(value); text != unspelt {
		visit(text)
		return
	}
	items, _ := value.([]any)
	for _, item := range items {
		eachText(item, visit)
	}
	fields := expr.AsMap(value)
	for _, key := range expr.SortedKeys(fields) {
		eachText(fields[key], visit)
	}
}

// unspelt stands for a value that spell cannot write. It is part of no name.
const unspelt = "?"

// spell writes an expression as the text of an Fn::Sub.
func spell(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	function, argument, _ := expr.Call(value)
	arguments, _ := argument.([]any)
	switch {
	case function == "Ref":
		return "${" + expr.PlainName(value) + "}"
	case function == "Fn::Sub" && len(arguments) > 0:
		return spell(arguments[0])
	case function == "Fn::Sub":
		return spell(argument)
	case function == "Fn::Join" && len(arguments) == 2 && (arguments[0] == "" || arguments[0] == ":" || arguments[0] == "/"):
		items, _ := arguments[1].([]any)
		pieces := make([]string, len(items))
		for i, item := range items {
			pieces[i] = spell(item)
		}
		return strings.Join(pieces, spell(arguments[0]))
	default:
		return unspelt
	}
}
