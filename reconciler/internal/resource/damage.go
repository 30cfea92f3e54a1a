package resource

import (
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// reportDamage ends the pass if a part of the status could not be read. A deletion does not wait for that.
func reportDamage(p *pass) (result, error) {
	damage := wire.Damage(p.object)
	if damage == nil || p.facts.Deleting() {
		return done{}, nil
	}
	// The API server has another status than the one that was read, so it is saved even if the pass changes nothing.
	p.memo.unsure = true
	p.again(report.AfterDamage)
	return ended{report.Damaged(damage)}, nil
}
