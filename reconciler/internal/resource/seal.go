package resource

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"

	"github.com/cairn-operator/cairn/internal/stored"
)

// cacheKey lets the slow hashes be cached without a quick hash of a secret that would outlive this process.
var cacheKey = rand.Text()

// sealer is stored.Seal with a cache, for one pass. A seal takes about as long as a hundred passes, on purpose.
type sealer struct {
	memo *memo
	// mayHash is false for a pass that others are waiting for.
	mayHash bool
	// lacking is set if a seal was only stood in for, which leaves the deployment unfit for use.
	lacking bool

	previous, current map[string]string
}

func newSealer(m *memo, mayHash bool) *sealer {
	return &sealer{memo: m, mayHash: mayHash, previous: m.seals, current: map[string]string{}}
}

// seal's first use drops the results that only earlier passes needed.
func (s *sealer) seal(stackName, secret string) string {
	mac := hmac.New(sha256.New, []byte(cacheKey+stackName))
	mac.Write([]byte(secret))
	id := string(mac.Sum(nil))
	s.memo.seals = s.current
	sealed := cmp.Or(s.current[id], s.previous[id])
	switch {
	case sealed != "":
	case s.mayHash:
		sealed = stored.Seal(stackName, secret)
	default:
		s.lacking = true
		return stored.StandInSeal(id)
	}
	s.current[id] = sealed
	return sealed
}
