package resource

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

func TestSealerCachesOnlyWhatIsStillInUse(t *testing.T) {
	var m memo
	s := newSealer(&m, true)
	require.Equal(t, stored.Seal("one", password), s.seal("one", password))
	require.NotEqual(t, s.seal("one", password), s.seal("two", password))
	require.NotContains(t, fmt.Sprint(m.seals), password)

	for id := range m.seals {
		m.seals[id] = "cached"
	}
	s = newSealer(&m, false)
	require.Equal(t, "cached", s.seal("one", password))
	require.False(t, s.lacking)
	require.Len(t, m.seals, 1)

	require.Len(t, s.seal("three", password), len(stored.Seal("three", password)))
	require.True(t, s.lacking)
	require.Len(t, m.seals, 1, "a stand-in is never kept")
}

func TestOnlyThePassThatIsKeptForItHashes(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.withPassword()
		for _, aws := range []cloud{nil, b.session} {
			require.True(b, s.executeIn(b.Context(), aws, turn{}).wantsHashing)
			require.Empty(b, s.memo.seals)
			require.Zero(b, s.status())
		}
		require.True(b, s.executeIn(b.Context(), nil, turn{mayHash: true}).wantsLane)
		require.False(b, s.executeIn(b.Context(), b.session, turn{}).wantsHashing)
		require.Equal(b, 1, b.calls("CreateStack"))
	})
}

func TestARefusedObjectCostsNoHash(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.withPassword()
		b.Datas["Secret/shop/db"]["password"] = strings.Repeat("x", stored.MaxParameterValue+1)
		require.False(b, s.executeIn(b.Context(), nil, turn{}).wantsHashing)
		require.Equal(b, v1alpha1.ReasonInvalidSpec, s.ready().Reason)
		require.Empty(b, s.memo.seals)
	})
}
