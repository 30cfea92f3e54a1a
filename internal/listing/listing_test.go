package listing_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/listing"
)

// flaky has one VPC on each page, and fails every other call. after gives each page's next.
type flaky struct {
	after map[string]string
	calls int
}

func (f *flaky) ListResources(_ context.Context, l cfn.Listing) ([]cfn.LiveResource, string, error) {
	if f.calls++; f.calls%2 == 0 {
		return nil, "", errors.New("throttled")
	}
	return []cfn.LiveResource{{Identifier: "vpc-" + l.Page}}, f.after[l.Page], nil
}

func TestEachPageIsGivenOnce(t *testing.T) {
	vpc, _ := catalog.ByKind("EC2VPC")
	for _, last := range []string{"", "a", "b"} {
		source := &flaky{after: map[string]string{"": "a", "a": "b", "b": last}}
		var found []string
		for pages := listing.Of(vpc, nil); pages.More(); {
			require.Less(t, source.calls, 10)
			if entries, err := pages.Next(t.Context(), source); err == nil {
				found = append(found, entries[0].Identifier)
			}
		}
		assert.Equal(t, []string{"vpc-", "vpc-a", "vpc-b"}, found)
	}
}

func TestOnlyTagsThatAreShownRuleAResourceOut(t *testing.T) {
	wanted := map[string]string{"a": "1", "empty": ""}
	assert.True(t, listing.Entry{}.MayHave(wanted))
	assert.True(t, listing.Entry{Tags: map[string]string{"a": "1", "empty": "", "more": "2"}}.MayHave(wanted))
	assert.False(t, listing.Entry{Tags: map[string]string{"a": "1"}}.MayHave(wanted))
	assert.False(t, listing.Entry{Tags: map[string]string{"a": "2", "empty": ""}}.MayHave(wanted))
}
