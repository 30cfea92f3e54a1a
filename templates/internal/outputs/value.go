package outputs

import (
	"regexp"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

var patternVariable = regexp.MustCompile(`\$\{(\w+)\}`)

// Expression writes a value of the main resource as CloudFormation's functions.
func Expression(t *draft.Template, value services.Value) any {
	switch value := value.(type) {
	case services.Ref:
		return expr.Ref(t.MainID)
	case services.Attribute:
		if attribute, _ := t.Type.Attribute(string(value)); attribute.Form == catalog.AttributeList {
			return expr.Join(",", expr.GetAtt(t.MainID, string(value)))
		}
		return expr.GetAtt(t.MainID, string(value))
	case services.Items:
		return expr.GetAtt(t.MainID, string(value))
	case services.Text:
		return string(value)
	case services.Pattern:
		return expandPattern(t, string(value), "Ref")
	case services.Copied:
		return value(t.Config())
	case services.Chosen:
		return Expression(t, value(t.Config()))
	case services.ByPartition:
		const condition = "InChina"
		t.Conditions[condition] = expr.Intrinsic{"Fn::Equals": []any{expr.Partition, "aws-cn"}}
		return expr.If(condition, value.China, value.Elsewhere)
	case services.Concat:
		pieces := make([]any, len(value))
		for i, piece := range value {
			pieces[i] = Expression(t, piece)
		}
		return expr.Concat(pieces...)
	case services.Join:
		return expr.Join(value.Separator, Expression(t, value.List))
	case services.Split:
		return expr.Split(value.Separator, Expression(t, value.Text))
	case services.Select:
		return expr.Select(value.Index, Expression(t, value.List))
	default:
		return nil
	}
}

// expandPattern turns a text with ${Variables} into an expression, or nil if one has no value. Ref yields the identifier.
func expandPattern(t *draft.Template, pattern, identifier string) any {
	pieces, complete := fillPattern(pattern, func(variable string) any {
		_, isAttribute := t.Type.Attribute(variable)
		switch field := t.Type.Properties.FieldNamed(variable); {
		case variable == "Partition":
			return expr.Partition
		case variable == "Region":
			return expr.Region
		case variable == "Account":
			return expr.AccountID
		case variable == "URLSuffix":
			return expr.URLSuffix
		case strings.EqualFold(variable, identifier):
			return expr.Ref(t.MainID)
		case isAttribute:
			return expr.GetAtt(t.MainID, variable)
		case field != nil && field.Required && field.Shape.Kind == catalog.String:
			return t.Property(variable)
		default:
			return nil
		}
	})
	if !complete {
		return nil
	}
	return expr.Concat(pieces...)
}

// fillPattern puts values into a text with ${Variables}. It is incomplete if the template is empty or a value is nil.
func fillPattern(template string, value func(variable string) any) (pieces []any, complete bool) {
	end := 0
	for _, match := range patternVariable.FindAllStringSubmatchIndex(template, -1) {
		filled := value(template[match[2]:match[3]])
		if filled == nil {
			return nil, false
		}
		pieces = append(pieces, template[end:match[0]], filled)
		end = match[1]
	}
	return append(pieces, template[end:]), template != ""
}
