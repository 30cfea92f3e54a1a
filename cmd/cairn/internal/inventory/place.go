package inventory

import (
	"cmp"
	"regexp"
	"strings"
)

// place is where a resource is. What is not known is empty.
type place struct{ region, account string }

var (
	regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{1,12}){1,2}-[0-9]{1,2}$`)
	accountID  = regexp.MustCompile(`^[0-9]{12}$`)
)

// locate sets an entry's place from its ARN, or else from what its owner says.
func (e *entry) locate(arn, region, account string) {
	if parts := strings.SplitN(arn, ":", 6); len(parts) == 6 && parts[0] == "arn" {
		e.arn = arn
		region, account = cmp.Or(parts[3], region), cmp.Or(parts[4], account)
	}
	if regionName.MatchString(region) {
		e.region = region
	}
	if accountID.MatchString(account) {
		e.account = account
	}
}

func (r Resource) place() place { return place{r.Region, r.AccountID} }

func (p place) mayBe(other place) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	return agree(p.region, other.region) && agree(p.account, other.account)
}

// consensus gives, by key, the one value that was seen, or "" if there were several.
type consensus map[string]string

func (c consensus) see(key, value string) {
	if earlier, seen := c[key]; value != "" && !seen {
		c[key] = value
	} else if value != "" && earlier != value {
		c[key] = ""
	}
}

// shareProviders places the entries that do not say where they are with the others of their provider, if those agree.
func shareProviders(entries []*entry) {
	regions, accounts, regionsByID := consensus{}, consensus{}, consensus{}
	for _, e := range entries {
		// What is only read may be anyone's.
		if e.provider != "" && !e.observed {
			regions.see(e.provider, e.region)
			accounts.see(e.provider, e.account)
			regionsByID.see(e.field("id"), e.region)
		}
	}
	for _, e := range entries {
		e.account = cmp.Or(e.account, accounts[e.provider])
		// An ARN without a region is that of a global resource.
		if e.arn != "" || e.region != "" || e.provider == "" {
			continue
		}
		// What `terraform show -json` writes does not tell a provider's aliases apart. A route is still where its API is.
		e.region = regions[e.provider]
		for _, c := range e.counterparts {
			for _, formula := range c.Identifier {
				for _, value := range e.values(formula) {
					e.region = cmp.Or(e.region, regionsByID[value])
				}
			}
		}
	}
}
