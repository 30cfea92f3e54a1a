package raw

import (
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// DropConsoleForm takes out what only the console's form for parameters shows: their descriptions, labels and groups.
// A macro may read any of it, so a template with a Transform stays whole.
func DropConsoleForm(t *draft.Template) {
	if t.UsesTransform() {
		return
	}
	delete(expr.AsMap(t.Document["Metadata"]), "AWS::CloudFormation::Interface")
	for _, parameter := range expr.AsMap(t.Document["Parameters"]) {
		delete(expr.AsMap(parameter), "Description")
	}
}
