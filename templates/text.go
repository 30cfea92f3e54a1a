package templates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// parameter says how Bind works out one template parameter.
type parameter struct {
	field string
	// parts are joined to make the value. A reference among them is looked up as need, with that reference.
	parts  []reference.Part
	need   Need
	secret bool
	// steps check the value and may convert it.
	steps []func(string) (string, error)
}

// joinedText is a string that CloudFormation will put together from several parts.
type joinedText struct {
	field string
	parts []reference.Part
}

// resolvePattern finds a dynamic reference. CloudFormation has no escape for one, and runs it with the stack's credentials.
var resolvePattern = regexp.MustCompile(`(?i)\{\{\s*resolve\s*:`)

const resolveAdvice = "CloudFormation would run {{resolve:...}} with the stack's credentials; write $(ssm:/path) or $(secretsmanager:name#key)"

func hasResolve(text string) bool {
	return strings.Contains(text, "{{") && resolvePattern.MatchString(text)
}

// parse reads a user's string, and refuses what CloudFormation would run.
func (b *builder) parse(text, field string) []reference.Part {
	if hasResolve(text) {
		b.refuse(field, resolveAdvice)
		return nil
	}
	parts, err := reference.Parse(text)
	if err != nil {
		b.refuse(field, "%v", err)
	}
	return parts
}

// text turns a user's string into a literal, or an intrinsic if it holds references.
func (b *builder) text(text, field string) any {
	parts := b.parse(text, field)
	pieces := make([]any, len(parts))
	for i, part := range parts {
		if part.Ref == nil {
			pieces[i] = part.Text
		} else {
			pieces[i] = b.referenceValue(*part.Ref, field)
		}
	}
	if len(parts) > 1 {
		b.joined = append(b.joined, joinedText{field, parts})
	}
	return concat(pieces...)
}

func (b *builder) referenceValue(ref reference.Reference, field string) any {
	switch {
	case ref.Split:
		b.refuse(field, "%s must be a whole item in a list of strings", ref)
		return ""
	case ref.Source == reference.Self:
		b.refuse(field, "%s works only under spec.outputs: a resource cannot be made from its own outputs", ref)
		return ""
	case ref.Source == reference.AWS:
		return map[string]intrinsic{"accountId": accountID, "region": region, "partition": partition}[ref.Key]
	case ref.Source == reference.Cairn:
		return b.cairnValue(ref)
	case ref.Dynamic():
		return b.dynamicReference(ref, field)
	default:
		return b.valueOf(Need{Reference: ref, Field: field})
	}
}

func (b *builder) cairnValue(ref reference.Reference) string {
	if ref.Key == "cluster" {
		return b.in.Cluster
	}
	return b.object.Namespace
}

// valueOf declares the parameter that carries a needed value.
func (b *builder) valueOf(need Need) intrinsic { return b.derivedFrom(need, "", nil) }

// derivedFrom declares a parameter that carries a needed value after a step. The label tells such parameters apart.
func (b *builder) derivedFrom(need Need, label string, step func(string) (string, error)) intrinsic {
	if need.Reference.Namespace == b.object.Namespace {
		need.Reference.Namespace = ""
	}
	text := need.Reference.String() + label
	if need.PreferPlanned {
		text += " planned"
	}
	if need.Optional {
		text += " optional"
	}
	name := stored.LogicalName(text)
	if b.parameters[name] != nil {
		return refTo(name)
	}
	p := &parameter{field: need.Field, parts: []reference.Part{{Ref: &need.Reference}}, need: need, secret: need.Reference.Source == reference.Secret}
	if step != nil {
		p.steps = append(p.steps, step)
	}
	declaration := cloudformation.Parameter{Type: "String"}
	if need.Reference.Split {
		declaration.Type = "CommaDelimitedList"
	}
	if p.secret {
		declaration.NoEcho = &p.secret
	}
	b.parameters[name], b.declared[name] = p, declaration
	b.need(need)
	return refTo(name)
}

// whenSet declares a condition that holds when a parameter is not empty.
func (b *builder) whenSet(value intrinsic) string {
	parameterName, _ := value["Ref"].(string)
	name := "Has" + parameterName
	b.conditions[name] = intrinsic{"Fn::Not": []any{intrinsic{"Fn::Equals": []any{value, ""}}}}
	return name
}

func (b *builder) dynamicReference(ref reference.Reference, field string) string {
	b.checkPrefix(ref.Name, field)
	b.dynamicCount++
	return dynamicText(ref)
}

func dynamicText(ref reference.Reference) string {
	if ref.Key != "" {
		return "{{resolve:secretsmanager:" + ref.Name + ":SecretString:" + ref.Key + "}}"
	}
	return "{{resolve:" + string(ref.Source) + ":" + ref.Name + "}}"
}

func (b *builder) checkPrefix(name, field string) {
	if !b.prefixAllowed(name) {
		b.add(b.outsidePrefix(name, field))
	}
}

func (b *builder) outsidePrefix(name, field string) Problem {
	var denied Problems
	denied.deny(field, "%s is not under a prefix that the Account allows; an administrator can add one to spec.allow.secretPrefixes", name)
	return denied[0]
}

// prefixAllowed matches whole path segments, so that /shop does not open /shop-admin.
func (b *builder) prefixAllowed(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	path := strings.Trim(name, "/") + "/"
	// An ARN can name any secret, and its first word would pass for a namespace called arn.
	if name == "arn" || strings.Contains(path, "/../") {
		return b.offline
	}
	return b.offline || slices.ContainsFunc(b.account.Allow.SecretPrefixes, func(prefix string) bool {
		prefix = strings.Trim(strings.ReplaceAll(prefix, "{namespace}", b.object.Namespace), "/")
		return prefix == "" || strings.HasPrefix(path, prefix+"/")
	})
}

// wholeReference returns the reference that makes up all of a text, if one does.
func wholeReference(text string) (reference.Reference, bool) {
	if !strings.HasPrefix(text, "$(") {
		return reference.Reference{}, false
	}
	parts, err := reference.Parse(text)
	if err != nil || len(parts) != 1 || parts[0].Ref == nil {
		return reference.Reference{}, false
	}
	return *parts[0].Ref, true
}
