package shape

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

func (c *checker) number(shape *catalog.Shape, value json.Number, field string) any {
	if len(value) > maxDigits {
		c.problems.Refuse(field, "has more than %d digits; if it is text, put it in quotes", maxDigits)
		return nil
	}
	if shape.Kind == catalog.Integer && strings.ContainsAny(value.String(), ".eE") {
		// YAML writers spell whole numbers as 60.0 or 1e3.
		exact, _, err := big.ParseFloat(value.String(), 10, 256, big.ToNearestEven)
		if err != nil || exact.MantExp(nil) > 128 || !exact.IsInt() {
			c.problems.Refuse(field, "must be a whole number, not %s", value)
			return nil
		}
		value = json.Number(exact.Text('f', 0))
	}
	if err := CheckRange(value.String(), shape.Min, shape.Max); err != nil {
		c.problems.Refuse(field, "%v, not %s", err, value)
	}
	return value
}

// CheckRange refuses text that is not a number within bounds. A nil bound is none.
func CheckRange(text string, lowest, highest *float64) error {
	// Go also reads hexadecimal, and underscores between digits.
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0) || strings.ContainsAny(text, "xX_"):
		return errors.New("must be a number")
	case lowest != nil && number < *lowest:
		return fmt.Errorf("must be at least %s", strconv.FormatFloat(*lowest, 'f', -1, 64))
	case highest != nil && number > *highest:
		return fmt.Errorf("must be at most %s", strconv.FormatFloat(*highest, 'f', -1, 64))
	default:
		return nil
	}
}

func isNumber(shape *catalog.Shape) bool {
	return shape.Kind == catalog.Integer || shape.Kind == catalog.Number
}

// numberReference takes one whole reference, and has its value checked against the shape once it is known.
func (c *checker) numberReference(shape *catalog.Shape, text, field string) any {
	ref, whole := scope.WholeReference(text)
	if !whole || ref.Source == reference.AWS || ref.Source == reference.Cairn {
		c.params.Parse(text, field)
		c.problems.Refuse(field, "must be %s, or one whole reference to a number", describeShape(shape))
		return nil
	}
	value := c.params.Reference(ref, field)
	if name, ok := expr.Dig(value, "Ref").(string); ok {
		p := c.params.Get(name)
		p.Steps = append(p.Steps, func(text string) (string, error) {
			err := checkNumber(shape, text)
			if err != nil && field != p.Field {
				// One parameter may serve several fields, and its problems are reported at the first.
				err = fmt.Errorf("%s %w", field, err)
			}
			return text, err
		})
	}
	return value
}

func checkNumber(shape *catalog.Shape, text string) error {
	if _, err := strconv.ParseInt(text, 10, 64); err != nil && shape.Kind == catalog.Integer {
		return errors.New("must be a whole number")
	}
	return CheckRange(text, shape.Min, shape.Max)
}
