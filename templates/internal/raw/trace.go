package raw

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/reference"
)

const (
	// formCost is what a form takes of limits.TracedBytes beside its text.
	formCost = 32
	// maxForms bounds the ways in which one text is put together.
	maxForms = 32
)

// tracer works out the texts that CloudFormation would build, and who wrote each part. Unlike an evaluator, it goes on
// past what is not known, and follows an attribute back to the property that it repeats.
type tracer struct {
	Bound
	conditions *evaluate.Evaluator
	// named holds what each Ref and attribute gave.
	named map[string]forms
	// loose are the values that went into something unknown, and so are not in any result.
	loose forms
	spent int
}

func newTracer(b Bound) *tracer {
	known := maps.Clone(b.Values.Values)
	for _, name := range b.Values.Unknown {
		known[name] = evaluate.UnknownFlag
	}
	for name, declared := range b.Params.Declared {
		if evaluate.IsSSMType(declared.Type) {
			known[name] = evaluate.UnknownFlag
		}
	}
	return &tracer{Bound: b, conditions: evaluate.InClear(b.Sent, known, b.Place), named: map[string]forms{}}
}

func (t *tracer) afford(size int) bool {
	t.spent += size
	return t.spent <= limits.TracedBytes
}

// value returns no form for AWS::NoValue, nor once the tracer has spent too much.
func (t *tracer) value(value any) forms {
	if !t.afford(formCost) || value == nil {
		return nil
	}
	if function, argument, isCall := expr.Call(value); isCall {
		result := t.call(function, argument)
		// A result may be shared, but whoever looks through it pays for each use.
		t.each(result, func(s form) { t.afford(len(s.text)) })
		return result
	}
	if text, isScalar := expr.ScalarText(value); isScalar {
		t.afford(len(text))
		return forms{textBy(text, byAuthor)}
	}
	items, _ := value.([]any)
	fields := expr.AsMap(value)
	for _, key := range expr.SortedKeys(fields) {
		items = append(items, key, fields[key])
	}
	list := form{isList: true}
	for _, item := range items {
		if found := t.value(item); found != nil {
			list.items = append(list.items, found)
		}
	}
	return forms{list}
}

// each visits every text, at any depth.
func (t *tracer) each(all forms, visit func(form)) {
	for _, s := range all {
		if !t.afford(1) {
			return
		}
		if !s.isList {
			visit(s)
		}
		for _, item := range s.items {
			t.each(item, visit)
		}
	}
}

func (t *tracer) call(function string, argument any) forms {
	arguments, _ := argument.([]any)
	name := expr.PlainName(expr.Intrinsic{function: argument})
	switch {
	case name != "" && !strings.HasSuffix(name, "."):
		return t.name(name)
	case function == "Fn::If" && len(arguments) == 3:
		condition, _ := arguments[0].(string)
		switch t.conditions.Value(expr.If(condition, true, false)) {
		case true:
			return t.value(arguments[1])
		case false:
			return t.value(arguments[2])
		}
		return slices.Concat(t.value(arguments[1]), t.value(arguments[2]))
	case function == "Fn::Sub":
		return t.substitute(argument)
	case function == "Fn::FindInMap" && len(arguments) >= 3:
		// A fourth argument holds a default.
		return slices.Concat(t.findInMap(t.Sent["Mappings"], arguments[:3]), t.value(expr.Dig(arguments[len(arguments)-1], "DefaultValue")))
	case len(arguments) == 2 && function == "Fn::Join":
		return t.join(t.value(arguments[0]), t.value(arguments[1]))
	case len(arguments) == 2 && function == "Fn::Split":
		return t.split(t.value(arguments[0]), t.value(arguments[1]))
	case len(arguments) == 2 && function == "Fn::Select":
		return selectFrom(t.value(arguments[0]), t.value(arguments[1]))
	case function == "Fn::Base64", function == "Fn::GetAZs", function == "Fn::Cidr":
		return t.unknown(expr.AnyName, t.value(argument))
	default:
		return t.unknown(expr.AnyText, t.value(argument))
	}
}

// unknown stands for a value that CloudFormation makes from these.
func (t *tracer) unknown(text string, from forms) forms {
	t.loose = append(t.loose, from...)
	return forms{textBy(text, from.source())}
}

// name takes a parameter, a resource, or Resource.Attribute.
func (t *tracer) name(name string) forms {
	if _, seen := t.named[name]; !seen {
		// This ends a cycle, which AWS refuses.
		t.named[name] = forms{textBy(expr.AnyName, byUser)}
		t.named[name] = t.lookUp(name)
	}
	return t.named[name]
}

func (t *tracer) lookUp(name string) forms {
	logicalID, attribute, _ := strings.Cut(name, ".")
	if declared := expr.Dig(t.Sent, "Parameters", name); declared != nil {
		return t.parameter(name, declared)
	}
	if t.Resources[logicalID] != nil {
		return t.attribute(logicalID, attribute)
	}
	switch value := t.conditions.Value(expr.Ref(name)).(type) {
	case nil:
		return nil
	case string:
		if t.HasTokens && evaluate.IsUnknown(value) {
			return forms{textBy(expr.AnyName, token)}
		}
		return t.value(value)
	default:
		return forms{textBy(expr.AnyName, byAuthor)}
	}
}

func (t *tracer) parameter(name string, declared any) forms {
	kind, _ := expr.Dig(declared, "Type").(string)
	fallback, hasDefault := expr.ScalarText(expr.Dig(declared, "Default"))
	value, given := t.Values.Values[name]
	allowed, _ := expr.Dig(declared, "AllowedValues").([]any)
	by := byUser
	switch {
	case !given:
		value, by = fallback, byAuthor
	case slices.Contains(t.Values.Unknown, name):
		return forms{textBy(expr.AnyName, token)}
	case hasDefault && value == fallback, len(allowed) > 0:
		// The author wrote out every value that it can have.
		by = byAuthor
	case t.refersToASecret(name):
		by = ownSecret
	}
	whole := textBy(value, by)
	if by == byUser && slices.Contains(t.Fixed, name) {
		whole = t.fixedText(t.Params.Get(name).Parts, value)
		by = forms{whole}.source()
	}
	switch {
	case evaluate.IsSSMType(kind):
		return forms{textBy(expr.AnyText, by)}
	case !evaluate.IsListType(kind):
		return forms{whole}
	}
	if !t.afford(4 * formCost * strings.Count(value, ",")) {
		return nil
	}
	list := form{isList: true}
	start := 0
	for item := range strings.SplitSeq(value, ",") {
		piece := textBy("", by)
		if text := strings.TrimSpace(item); text != "" {
			at := start + strings.Index(item, text)
			piece = whole.slice(at, at+len(text))
		}
		list.items = append(list.items, forms{piece})
		start += len(item) + len(",")
	}
	return forms{list}
}

// fixedText is one of a Blueprint's values. It is the author's but for the instance's name.
func (t *tracer) fixedText(parts []reference.Part, value string) form {
	if !slices.ContainsFunc(parts, reference.Part.IsObjectName) {
		return textBy(value, byAuthor)
	}
	pieces := make([]form, len(parts))
	for i, part := range parts {
		text, _ := t.Fill(parts[i:i+1], t.Place, len(value), func(ref reference.Reference) (string, error) {
			return t.Account.Values[ref.Key], nil
		})
		if pieces[i] = textBy(text, byAuthor); part.IsObjectName() {
			pieces[i] = textBy(text, byUser)
		}
	}
	if whole := concat(pieces); whole.text == value {
		return whole
	}
	// The value was respelt, so the name could be anywhere in it.
	return textBy(value, byUser)
}

func (t *tracer) attribute(logicalID, attribute string) forms {
	r := t.Resources[logicalID]
	if !t.afford(0) {
		return nil
	}
	// Each attribute looks through the properties again.
	expr.Walk(r.Properties, func(part any) {
		text, _ := part.(string)
		t.afford(4 + len(text)/16)
	})
	if makesSecret(t.Template, logicalID+"."+attribute) {
		return forms{textBy(expr.AnyName, ownSecret)}
	}
	if opens := services.Of(r.Type).Secrets.Opens; attribute == "" && opens != "" {
		return t.value(r.Properties[opens])
	}
	if repeated := expr.Extract(r.Properties, strings.Split(attribute, ".")); attribute != "" && repeated != nil {
		return t.value(repeated)
	}
	by := byAuthor
	for _, used := range expr.NamesUsed(r.Properties) {
		if t.afford(formCost) && t.name(used).has(byUser) {
			by = byUser
		}
	}
	if _, inCatalog := catalog.ByType(r.Type); attribute != "" && (!inCatalog || services.GuardOf(r.Type).RunsTemplates) {
		return forms{textBy(expr.AnyText, by)}
	}
	return forms{textBy(expr.AnyName, by)}
}

func (t *tracer) substitute(argument any) forms {
	text, isText := argument.(string)
	own := map[string]forms{}
	if pair, _ := argument.([]any); len(pair) == 2 {
		text, isText = pair[0].(string)
		for name, value := range expr.AsMap(pair[1]) {
			own[name] = t.value(value)
		}
	}
	if !isText {
		return t.unknown(expr.AnyText, t.value(argument))
	}
	var pieces []forms
	for plain, variable := range expr.SubParts(text) {
		if !t.afford(2 * formCost) {
			return nil
		}
		if pieces = append(pieces, t.value(plain)); variable == "" {
			break
		}
		name := expr.VariableName(variable)
		filled, isOwn := own[name]
		if literal, escaped := strings.CutPrefix(name, "!"); escaped {
			filled = t.value("${" + literal + "}")
		} else if !isOwn {
			filled = t.name(name)
		}
		pieces = append(pieces, filled)
	}
	return t.combine(pieces)
}

// findInMap takes every entry for a key that is not known.
func (t *tracer) findInMap(mapping any, keys []any) forms {
	level := []any{mapping}
	for _, key := range keys {
		name, known := t.value(key).known()
		var next []any
		for _, entries := range level {
			if known {
				next = append(next, expr.Dig(entries, name))
			} else if fields := expr.AsMap(entries); t.afford(formCost * len(fields)) {
				next = slices.AppendSeq(next, maps.Values(fields))
			}
		}
		level = next
	}
	var found forms
	for _, entry := range level {
		found = append(found, t.value(entry)...)
	}
	return found
}

func (t *tracer) join(separator, lists forms) forms {
	var joined forms
	for _, list := range lists {
		if !list.isList {
			joined = append(joined, list)
			continue
		}
		var pieces []forms
		for _, item := range list.items {
			pieces = append(pieces, separator, item)
		}
		joined = append(joined, t.combine(pieces[min(len(pieces), 1):])...)
	}
	return joined
}

func (t *tracer) split(separator, texts forms) forms {
	at, known := separator.known()
	if !known || at == "" {
		return t.unknown(expr.AnyText, slices.Concat(separator, texts))
	}
	var lists forms
	for _, text := range texts {
		if separator.has(byUser) {
			text = textBy(text.text, byUser)
		}
		if t.afford(len(text.text) + 4*formCost*strings.Count(text.text, at)) {
			lists = append(lists, text.split(at))
		}
	}
	return lists
}

// selectFrom takes every item where it cannot tell which is meant.
func selectFrom(index, lists forms) forms {
	text, _ := index.known()
	at, err := strconv.Atoi(text)
	var found forms
	for _, list := range lists {
		switch {
		case !list.isList:
			found = append(found, list)
		case err == nil && !list.uneven && at >= 0 && at < len(list.items):
			found = append(found, list.items[at]...)
		default:
			found = append(found, slices.Concat(list.items...)...)
		}
	}
	return found
}

// combine joins pieces in each way that they allow. Past maxForms, a piece with several forms counts as unknown.
func (t *tracer) combine(pieces []forms) forms {
	pieces = slices.DeleteFunc(pieces, func(piece forms) bool { return len(piece) == 0 })
	ways := 1
	for i, piece := range pieces {
		if !t.afford(len(piece)) {
			return nil
		}
		if ways*len(piece) > maxForms || slices.ContainsFunc(piece, func(s form) bool { return s.isList }) {
			pieces[i] = t.collapse(piece)
		}
		ways *= len(pieces[i])
	}
	var combined forms
	chosen := make([]form, len(pieces))
	for way := range ways {
		for i, piece := range pieces {
			chosen[i], way = piece[way%len(piece)], way/len(piece)
			if !t.afford(2*len(chosen[i].text) + 1) {
				return nil
			}
		}
		combined = append(combined, concat(chosen))
	}
	return combined
}

// collapse stands one unknown value in for several forms.
func (t *tracer) collapse(piece forms) forms {
	text := expr.AnyName
	t.each(piece, func(s form) {
		if strings.ContainsAny(s.text, "{}"+expr.AnyText) {
			text = expr.AnyText
		}
	})
	return t.unknown(text, piece)
}
