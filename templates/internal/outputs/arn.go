package outputs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// refIdentifier names what Ref returns, where that is one value.
func refIdentifier(t *catalog.Type) string {
	identifier := t.RefIdentifier
	if len(identifier) == 0 {
		identifier = t.PrimaryIdentifier
	}
	if len(identifier) != 1 {
		return ""
	}
	return identifier[0]
}

// isOwnARN tells the name of a resource's own ARN from that of one it points to, such as a RoleArn.
func isOwnARN(t *catalog.Type, name string) bool {
	subject, isARN := strings.CutSuffix(strings.ToLower(name), "arn")
	short := strings.ToLower(t.Type[strings.LastIndex(t.Type, ":")+1:])
	return isARN && (subject == "resource" || strings.HasSuffix(short, subject) || strings.HasSuffix(subject, short))
}

// arnValue returns the expression for the main resource's ARN, or nil if its type has none.
func arnValue(t *draft.Template) any {
	if own := t.Facts().ARN; own.None || own.Value != nil {
		return Expression(t, own.Value)
	}
	best := ""
	for _, attribute := range t.Type.Attributes {
		candidate := attribute.Form == catalog.AttributeText && isOwnARN(t.Type, attribute.Name)
		if candidate && (best == "" || strings.EqualFold(attribute.Name, "arn")) {
			best = attribute.Name
		}
	}
	switch identifier := refIdentifier(t.Type); best {
	case "":
		return expandPattern(t, t.Type.ARNTemplate, identifier)
	case identifier:
		return expr.Ref(t.MainID)
	default:
		return expr.GetAtt(t.MainID, best)
	}
}

// PlannedARN returns the ARN that an object with a literal AWS name will have. The error says why it has none.
func PlannedARN(s *scope.Scope, place scope.Place) (string, error) {
	if s.Type == nil {
		return "", errors.New("only a kind from the catalog has a plannedArn")
	}
	if s.Object.IsObserved() {
		return "", errors.New("an observed object has no plannedArn; refer to its arn")
	}
	template := plannedTemplate(s)
	where := map[string]string{"Partition": place.Partition, "Region": place.Region, "Account": place.AccountID}
	why := fmt.Errorf("AWS chooses part of a %s's ARN, so it has no plannedArn; refer to its arn", s.Object.Kind)
	pieces, complete := fillPattern(template, func(variable string) any {
		if value, ok := where[variable]; ok {
			return value
		}
		field := nameField(s.Type, variable, services.Of(s.Type.Type).ARN.Name)
		if field == nil {
			return nil
		}
		name := literalProperty(s, field, place)
		switch {
		case variable == "Path" && writtenText(s, field) == "":
			return s.RolePath()
		case name == "":
			why = fmt.Errorf("plannedArn needs a literal spec.properties.%s in that object", field.Key)
		case strings.ContainsAny(name, "*?"):
			// No stack has to accept the name first, and in a policy it would match other resources.
			why = fmt.Errorf("plannedArn needs that object's spec.properties.%s with no * or ?", field.Key)
		case name != strings.ToLower(name) && lowersNames(template):
			why = fmt.Errorf("plannedArn needs that object's spec.properties.%s in lower case, as AWS stores it", field.Key)
		default:
			// An SSM parameter's name brings the slash that its ARN already has.
			return strings.TrimPrefix(name, slashBefore(template, variable))
		}
		return nil
	})
	if !complete {
		return "", why
	}
	arn, _ := expr.Concat(pieces...).(string)
	return arn, nil
}

// CanBePlanned reports whether some objects of a kind have a planned ARN.
func CanBePlanned(kind string) bool {
	t, inCatalog := catalog.ByKind(kind)
	if !inCatalog {
		return false
	}
	_, planned := NamesInARN(t)
	return planned
}

// NamesInARN lists the properties that a type's ARN is built from. It has none, and says false, if AWS chooses a part.
func NamesInARN(t *catalog.Type) (properties []string, planned bool) {
	own := services.Of(t.Type).ARN
	_, complete := fillPattern(cmp.Or(own.Planned, t.ARNTemplate), func(variable string) any {
		if slices.Contains([]string{"Partition", "Region", "Account"}, variable) {
			return variable
		}
		field := nameField(t, variable, own.Name)
		if field == nil {
			return nil
		}
		properties = append(properties, field.Name)
		return variable
	})
	if !complete || own.None || own.Unplanned {
		return nil, false
	}
	return properties, true
}

// plannedTemplate is empty where the ARN cannot be known beforehand.
func plannedTemplate(s *scope.Scope) string {
	own := services.Of(s.Type.Type).ARN
	if own.None || own.Unplanned {
		return ""
	}
	for property, values := range own.PlannedOnlyIf {
		if !slices.Contains(values, writtenText(s, s.Type.Properties.FieldNamed(property))) {
			return ""
		}
	}
	return cmp.Or(own.Planned, s.Type.ARNTemplate)
}

// lowersNames goes by the service in the ARN, since DocumentDB and Neptune use RDS's.
func lowersNames(template string) bool {
	service, _, _ := strings.Cut(strings.TrimPrefix(template, "arn:${Partition}:"), ":")
	return services.Named(service).LowerCaseNames
}

func slashBefore(template, variable string) string {
	if strings.Contains(template, "/${"+variable+"}") {
		return "/"
	}
	return ""
}

func nameField(t *catalog.Type, variable, name string) *catalog.Field {
	if field := cmp.Or(t.Properties.FieldNamed(variable), t.Properties.FieldNamed(name)); field != nil {
		return field
	}
	if strings.HasSuffix(variable, "Name") && strings.HasSuffix(t.Type, strings.TrimSuffix(variable, "Name")) {
		return t.Properties.FieldNamed("Name")
	}
	return nil
}

func writtenText(s *scope.Scope, field *catalog.Field) string {
	text, _ := scope.Written(s.Object, field.Name, field.Key).(string)
	return text
}

// literalProperty returns a top-level string that needs no other object, or "".
func literalProperty(s *scope.Scope, field *catalog.Field, place scope.Place) string {
	parts, err := reference.Parse(writtenText(s, field))
	if err != nil {
		return ""
	}
	literal, err := s.Fill(parts, place, limits.ParameterBytes, func(ref reference.Reference) (string, error) {
		if value, found := s.AccountValue(ref); found && !ref.Split {
			return value, nil
		}
		return "", errors.ErrUnsupported
	})
	if err != nil {
		return ""
	}
	return literal
}
