package cfn

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// QuotaFreed is the name that OnChange gets when there is room for a stack
// again. No stack can have it.
const QuotaFreed = "*quota"

const (
	quotaPollBeats = 30
	limitPollBeats = 3600
	// limitTimeout is short because the first listing waits for this call.
	limitTimeout = 5 * time.Second
)

// Quota returns, from memory, the number of live stacks in the AWS account and
// region, and how many it may have. A limit of 0 is unknown. Where listing is
// denied, only the stacks that have been read are counted.
func (s *Session) Quota() (used, limit int) {
	v := s.view()
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.quota.used(), v.quota.limit
}

type quota struct {
	own, foreign int // stacks in the view, and others in the last listing
	limit        int
	nextRead     time.Time
	readable     bool
	// refusedAt is when AWS last refused a stack, until there may be room again.
	refusedAt time.Time

	// What reviewQuota last saw.
	full                bool
	lastUsed, lastLimit int
	reported            bool
}

func (q *quota) used() int { return q.own + q.foreign }

// reviewQuota reports changes in the use of the quota.
func (v *view) reviewQuota() {
	q := &v.quota
	used := q.used()
	if used < q.lastUsed || q.limit > q.lastLimit {
		q.refusedAt = time.Time{}
	}
	if v.listing.state != listingAwaited && (!q.reported || used != q.lastUsed || q.limit != q.lastLimit) {
		// Under the lock, so that the last value that the observer gets is the latest.
		v.pool.opts.Observer.Stacks(v.shared.accountID, v.shared.region, used, q.limit)
		q.reported = true
	}
	full := !q.refusedAt.IsZero() || q.limit > 0 && used >= q.limit
	switch {
	case q.full && !full:
		v.changed = append(v.changed, QuotaFreed)
	case full && !q.full:
		v.wakeResync.send()
	}
	q.full = full
	q.lastUsed = used
	q.lastLimit = q.limit
}

// reconsiderRefusal forgets, after a re-read, that AWS refused a stack. It does so at once if the count and the limit are
// known, since they then say whether there is room. Otherwise it does so after Resync, so that someone tries again.
func (v *view) reconsiderRefusal(now time.Time) {
	if v.listing.state == listingWorks && v.quota.limit > 0 || now.Sub(v.quota.refusedAt) >= v.pool.opts.Resync {
		v.quota.refusedAt = time.Time{}
	}
}

// readLimit reads the stack quota once an hour, and with every re-read while it
// is used up. A failure leaves what was known.
func (v *view) readLimit() {
	v.mu.Lock()
	due := !v.pool.opts.Clock.Now().Before(v.quota.nextRead) || v.quota.full && v.quota.readable
	v.mu.Unlock()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(v.ctx, limitTimeout)
	defer cancel()
	var out *cloudformation.DescribeAccountLimitsOutput
	err := v.withReader(func(s *Session) (err error) {
		out, err = once(ctx, s, "DescribeAccountLimits", s.stacks().DescribeAccountLimits, &cloudformation.DescribeAccountLimitsInput{})
		return err
	})
	v.update(func(now time.Time) {
		q := &v.quota
		q.nextRead = now.Add(v.pool.beats(limitPollBeats))
		if err != nil {
			v.log.V(1).Info("Cannot read the stack quota", "error", err.Error())
			if ClassOf(err) == AccessDenied {
				q.readable = false
			} else {
				q.nextRead = now.Add(v.pool.opts.Resync)
			}
			return
		}
		q.readable = true
		for _, limit := range out.AccountLimits {
			if aws.ToString(limit.Name) == "StackLimit" {
				q.limit = int(aws.ToInt32(limit.Value))
			}
		}
	})
}
