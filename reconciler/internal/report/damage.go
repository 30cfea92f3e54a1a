package report

import (
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
)

// AfterDamage is how long an object shows that its status could not be read, before Cairn goes on from the rest of it.
const AfterDamage = 30 * time.Second

// Damaged is the outcome for a status of which a part could not be read. Saving it writes that part away.
func Damaged(damage *wire.Problem) *Outcome {
	return Stalled(v1alpha1.ReasonInvalidStatus, "%s", damage)
}
