package cfntest

import (
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/cfn/cfntest/internal/shape"
)

// newID returns a UUID that depends only on the place, the subject, and how many that subject has had. Reads and other
// stacks do not move it, so the same writes sent to a new simulator give the same IDs.
// The recordings in e2e/upgrade hold such IDs, and must be made again if this changes.
func (r *region) newID(sort, name string) string {
	subject := sort + " " + name
	r.issued[subject]++
	return shape.UUID(strings.Join([]string{r.Account, r.Region, subject, strconv.Itoa(r.issued[subject])}, " "))
}
