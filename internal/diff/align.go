package diff

import (
	"slices"
	"sort"
)

// span is a half-open range of indexes.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func (s span) indexes() []int {
	all := make([]int, s.len())
	for i := range all {
		all[i] = s.from + i
	}
	return all
}

// gap is a run of old items that a run of new ones takes the place of. One of the two may be empty.
type gap struct{ old, next span }

// align returns, in order, the gaps between the items that two lists have in common. The shortest answer would take
// quadratic time, which users' input must not be able to ask for, so a few rounds of n log n come close to it.
func align(old, next []string) []gap {
	const rounds = 4
	return narrow(nil, old, next, gap{span{0, len(old)}, span{0, len(next)}}, rounds)
}

func narrow(found []gap, old, next []string, g gap, rounds int) []gap {
	for g.old.len() > 0 && g.next.len() > 0 && old[g.old.from] == next[g.next.from] {
		g.old.from++
		g.next.from++
	}
	for g.old.len() > 0 && g.next.len() > 0 && old[g.old.to-1] == next[g.next.to-1] {
		g.old.to--
		g.next.to--
	}
	if g.old.len()+g.next.len() == 0 {
		return found
	}
	var anchors []match
	if rounds > 0 {
		anchors = longestInOrder(matches(old, next, g))
	}
	if len(anchors) == 0 {
		return append(found, g)
	}
	for _, m := range anchors {
		found = narrow(found, old, next, gap{span{g.old.from, m.old}, span{g.next.from, m.next}}, rounds-1)
		g.old.from, g.next.from = m.old+1, m.next+1
	}
	return narrow(found, old, next, g, rounds-1)
}

// match holds the indexes of two equal items.
type match struct{ old, next int }

// matches pairs equal items in turn, in the order of the new list. It prefers those that both sides have equally often,
// since one more blank line would pair every later one with the wrong partner.
func matches(old, next []string, g gap) []match {
	waiting, surplus := map[string][]int{}, map[string]int{}
	for i := g.old.from; i < g.old.to; i++ {
		waiting[old[i]] = append(waiting[old[i]], i)
		surplus[old[i]]++
	}
	var all []match
	for i := g.next.from; i < g.next.to; i++ {
		surplus[next[i]]--
		if partners := waiting[next[i]]; len(partners) > 0 {
			all, waiting[next[i]] = append(all, match{partners[0], i}), partners[1:]
		}
	}
	if sure := slices.DeleteFunc(slices.Clone(all), func(m match) bool { return surplus[next[m.next]] != 0 }); len(sure) > 0 {
		return sure
	}
	return all
}

// longestInOrder keeps the most matches that are also in the order of the old list.
func longestInOrder(all []match) []match {
	// ends[n] is the match with the lowest old index that ends a chain of n+1.
	var ends []int
	previous := make([]int, len(all))
	for i, m := range all {
		n := sort.Search(len(ends), func(n int) bool { return all[ends[n]].old > m.old })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	chain := make([]match, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		chain[n] = all[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return chain
}
