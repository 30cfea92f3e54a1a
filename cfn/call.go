package cfn

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/cairn-operator/cairn/cfn/internal/limiter"
)

const (
	// The pauses between throttledAttempts add up to the 6 to 12 beats that the limiter may need to slow down.
	throttledAttempts = 6
	readAttempts      = 3
)

// patience is how long AWS may take over one attempt. The wait for the limiter does not count.
type patience struct{ overdue, timeout time.Duration }

// patienceAt has floors because a busy machine does not run faster on a shorter time scale.
func patienceAt(scale float64) patience {
	return patience{
		overdue: max(seconds(10*scale), 5*time.Second),
		timeout: max(seconds(30*scale), 15*time.Second),
	}
}

// call says how to make one AWS call. The SDK's own retries are off: they
// would bypass the limiter and mistake a quota for throttling.
type call struct {
	service, action string
	// attempts is how often to try when the outcome is unknown.
	attempts int
	// keys is the cache to empty when AWS refuses the keys. It may be nil.
	keys keyCache
	// limiter is set where each attempt waits for its turn.
	limiter *limiter.Limiter
	// watch is set for calls to CloudFormation.
	watch *watch
}

// read makes a CloudFormation call that is safe to repeat.
func read[In, Out any](ctx context.Context, s *Session, action string, op stackOperation[In, Out], in *In) (*Out, error) {
	w := &watch{shared: s.shared, reader: s.reader}
	return invoke(ctx, s, call{service: "cloudformation", action: action, attempts: readAttempts, limiter: s.shared.limiter, watch: w}, op, in)
}

// once makes a CloudFormation call, and repeats it only when AWS is known to have refused it.
// After a lost reply, a second attempt's refusal would hide that the first took effect.
func once[In, Out any](ctx context.Context, s *Session, action string, op stackOperation[In, Out], in *In) (*Out, error) {
	w := &watch{shared: s.shared}
	return invoke(ctx, s, call{service: "cloudformation", action: action, attempts: 1, limiter: s.shared.limiter, watch: w}, op, in)
}

// serviceRead is a read of a resource's own service. Many objects make one at once when they are deleted, or after an upgrade.
func (s *Session) serviceRead(service, action string) call {
	return call{service: service, action: action, attempts: readAttempts, limiter: s.shared.serviceLimiter}
}

// invoke makes a call with a session's keys, for as long as they are held.
func invoke[In, Out, Opts any](
	ctx context.Context, s *Session, c call, op operation[In, Out, Opts], in *In, opts ...func(*Opts),
) (*Out, error) {
	if s.closed() {
		return nil, ErrClosed
	}
	ctx, cancel := untilEnd(ctx, s.ctx)
	defer cancel()
	c.keys = s.identity.cache
	out, err := send(ctx, s.pool, c, op, in, opts...)
	if s.closed() && isTrouble(err) {
		err = ErrClosed
	}
	if c.watch != nil {
		c.watch.end(ctx, err)
	}
	return out, err
}

func send[In, Out, Opts any](ctx context.Context, p *Pool, c call, op operation[In, Out, Opts], in *In, opts ...func(*Opts)) (*Out, error) {
	var out *Out
	err := withFreshKeys(c.keys, func() error {
		return c.run(ctx, p, func(ctx context.Context) (err error) {
			out, err = op(ctx, in, opts...)
			return err
		})
	})
	return out, err
}

func (c call) run(ctx context.Context, p *Pool, try func(context.Context) error) error {
	for throttled, unknown := 0, 0; ; {
		err := c.attempt(ctx, p, try)
		switch ClassOf(err) {
		case Throttled:
			throttled++
		case Unavailable:
			unknown++
		default:
			return err
		}
		if throttled >= throttledAttempts || unknown >= c.attempts {
			return err
		}
		pause := p.beats(0.2) << (throttled + unknown)
		if limiter.Sleep(ctx, p.opts.Clock, pause/2+rand.N(pause/2+1)) != nil {
			return err
		}
	}
}

func (c call) attempt(ctx context.Context, p *Pool, try func(context.Context) error) error {
	if c.limiter != nil {
		if err := c.limiter.Wait(ctx); err != nil {
			return classify(err)
		}
	}
	if c.watch != nil {
		defer time.AfterFunc(p.patience.overdue, c.watch.overdue).Stop()
	}
	ctx, cancel := context.WithTimeout(ctx, p.patience.timeout)
	defer cancel()
	err := try(ctx)
	if err != nil {
		err = classify(err)
	}
	p.opts.Observer.Call(c.service, c.action, cmp.Or(string(ClassOf(err)), "OK"))
	if c.limiter != nil && ClassOf(err) == Throttled {
		c.limiter.Throttled()
	}
	if c.watch != nil && ClassOf(err) == Throttled {
		c.watch.shared.throttled()
	}
	return err
}
