package shape

import (
	"errors"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// list checks each item, and splices in the items of a split: reference.
func (c *checker) list(element *catalog.Shape, items []any, field string) any {
	result := make([]any, len(items))
	spliced := make([]bool, len(items))
	for i, item := range items {
		itemField := limits.ItemField(field, i)
		text, _ := item.(string)
		if ref, whole := scope.WholeReference(text); whole && ref.Split && fits(element, "") {
			result[i] = c.params.DerivedFrom(scope.Need{Reference: ref, Field: itemField}, "", checkList)
			spliced[i] = true
		} else {
			result[i] = c.shaped(element, item, itemField)
		}
	}
	if !slices.Contains(spliced, true) {
		return result
	}
	if len(items) == 1 {
		return result[0]
	}
	for i, item := range items {
		if text, isText := item.(string); spliced[i] {
			result[i] = expr.Join(expr.ListSeparator, result[i])
		} else if !isText || strings.Contains(text, expr.ListSeparator) {
			c.problems.Refuse(limits.ItemField(field, i), "beside a split: reference, an item must be a string without %s",
				expr.ListSeparator)
		}
	}
	return expr.Split(expr.ListSeparator, expr.Join(expr.ListSeparator, result))
}

func checkList(value string) (string, error) {
	for item := range strings.SplitSeq(value, ",") {
		if strings.TrimSpace(item) == "" {
			return "", errors.New("the list is empty or has an empty item")
		}
	}
	return value, nil
}
