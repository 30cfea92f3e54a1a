package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func TestAMoveIsNoDeletionAndKeepsItsOutputs(t *testing.T) {
	base := namedBucket("old", "") + parameter("$(S3Bucket/old/arn)")
	next := namedBucket("new", "movedFrom: {name: old}") + parameter("$(S3Bucket/new/arn)")
	r := upgradeOf(t, base, next)
	assert.Equal(t, map[string]action{"new": move, "p": update}, outcomes(r))
	assert.Equal(t, "move from S3Bucket/old", entryOf(t, r, "new").headline())
	assert.NotContains(t, r.text(ui.Painter{}), "known after apply")
	assert.NotContains(t, r.text(ui.Painter{}), "waits")
	assert.Equal(t, ui.Exit{Code: ui.ExitChanges}, r.verdict(failOnChanges))
	assert.NoError(t, r.verdict(failOnDeletions))

	unpruned := entryOf(t, planOf(t, clitest.Deploy(t, base), next), "new")
	assert.Equal(t, []string{"it waits until S3Bucket/old is deleted, which hands the stack over"}, unpruned.Notes)

	forgotten := upgradeOf(t, base, namedBucket("new", "movedFrom: {name: old}")+parameter("$(S3Bucket/old/arn)"))
	assert.Contains(t, forgotten.Warnings, "shop/SSMParameter/p refers to shop/S3Bucket/old, which is removed, and will wait for it")
}

func TestWhatBecomesOfAMove(t *testing.T) {
	old, moved := namedBucket("old", ""), namedBucket("new", "movedFrom: {name: old}")
	abroad := namedBucket("new, namespace: billing", "movedFrom: {name: old, namespace: shop}")
	for name, c := range map[string]struct {
		base, next string
		want       map[string]action
		says       string
	}{
		"it is done":    {moved, moved, map[string]action{"new": unchanged}, "1 unchanged"},
		"it is undone":  {moved, old, map[string]action{"old": move}, "move from S3Bucket/new"},
		"no such stack": {"", moved, map[string]action{"new": create}, "if S3Bucket/old has left its stack in AWS"},
		"it replaces": {
			old, namedBucket("new", "movedFrom: {name: old}, properties: {bucketName: other}"),
			map[string]action{"new": replace}, "replace as it moves from S3Bucket/old, waits for approval",
		},
		"another region": {
			old, namedBucket("new", "movedFrom: {name: old}, region: us-east-1"), map[string]action{"new": failed, "old": remove}, "cannot move",
		},
		"two claims": {
			old, moved + namedBucket("rival", "movedFrom: {name: old}"), map[string]action{"new": move, "rival": failed}, "names S3Bucket/old too",
		},
		"no consent": {old, abroad, map[string]action{"new": failed, "old": remove}, "has not consented"},
		"consent": {
			namedBucket("old, annotations: {cairn.dev/move-to: billing}", ""), abroad, map[string]action{"new": move}, "move from shop/S3Bucket/old",
		},
	} {
		r := upgradeOf(t, c.base, c.next)
		assert.Equal(t, c.want, outcomes(r), name)
		assert.Contains(t, r.text(ui.Painter{}), c.says, name)
	}
}

func TestARenameKeepsItsAccountIfTheNamespaceCannotBeRead(t *testing.T) {
	for _, c := range []struct {
		old, next string
		want      action
	}{
		{"", "", move},
		{"", "account: other", failed},
		{"account: team", "", failed},
	} {
		base := namedBucket("old", c.old)
		now := clitest.Deploy(t, base)
		now.All()[0].Status.Stack.Account = "team"
		r := planAgainst(t, now, base, namedBucket("new", "movedFrom: {name: old}, "+c.next))
		assert.Equal(t, c.want, outcomes(r)["new"], c)
	}
}

func TestARenameIsSuggestedOnlyWhereOneMatchIsClosest(t *testing.T) {
	const versioned = "properties: {versioningConfiguration: {status: Enabled}}"
	type suggestions = map[string]v1alpha1.MovedFrom
	for name, c := range map[string]struct {
		base, next string
		want       suggestions
	}{
		"the only pair": {namedBucket("a", ""), namedBucket("b", versioned), suggestions{"b": {Name: "a"}}},
		"by properties": {
			namedBucket("a", versioned) + namedBucket("b", ""), namedBucket("aa", "") + namedBucket("bb", versioned),
			suggestions{"aa": {Name: "b"}, "bb": {Name: "a"}},
		},
		"by name": {
			namedBucket("x-logs", "") + namedBucket("x-files", ""), namedBucket("y-files", "") + namedBucket("y-logs", ""),
			suggestions{"y-logs": {Name: "x-logs"}, "y-files": {Name: "x-files"}},
		},
		"another namespace": {namedBucket("a", ""), namedBucket("a, namespace: billing", ""), suggestions{"a": {Namespace: "shop"}}},
		"a tie":             {namedBucket("a", ""), namedBucket("b", "") + namedBucket("c", ""), suggestions{}},
		"another kind":      {namedBucket("a", ""), queue(""), suggestions{}},
		"another region":    {namedBucket("a", ""), namedBucket("b", "region: us-east-1"), suggestions{}},
	} {
		r, got := upgradeOf(t, c.base, c.next), suggestions{}
		for _, e := range r.Objects {
			if e.SuggestedMovedFrom != nil {
				got[e.Name] = *e.SuggestedMovedFrom
			}
		}
		assert.Equal(t, c.want, got, name)
		if name == "a tie" {
			assert.Contains(t, r.text(ui.Painter{}), "if one of the new S3Bucket objects is this one renamed")
		}
	}
}
