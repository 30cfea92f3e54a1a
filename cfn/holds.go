package cfn

import (
	"context"
	"sync"
	"sync/atomic"
)

// What a pool keeps, from the caller inwards:
//
//	Session   one hold on a login, and one of that login's links
//	identity  a source of keys; it lasts while it has a login or a Hold under way
//	login     an identity in one AWS account; it lasts while it is held
//	link      a login's SDK clients for one region; it lasts as long as the login
//	shared    what the links to one AWS account and region share; it lasts while it has a link or a running job
//
// Pool.mu guards the counts and maps of them all, and is taken before a view's lock.

// ErrClosed is what a session's methods return once every hold on its
// credentials is closed. Its class is Unavailable, because closing ends the
// calls under way, and a write among them may have taken effect.
var ErrClosed = errorf(Unavailable, "the connection to AWS has been closed")

// login is an identity in one AWS account. An identity has a second one only
// after its keys have moved to another account.
type login struct {
	identity  *identity
	accountID string
	caller    atomic.Pointer[caller]
	// ctx ends with the last hold.
	ctx    context.Context
	cancel context.CancelFunc

	holds int
	links map[string]*link // by region
}

// Close gives back the hold that Hold took. It never waits for AWS, and a
// second call does nothing. Sessions from In share their parent's hold, so
// closing one closes them all. A Session from Connect cannot be closed.
//
// While another hold on the same credentials and region is open, nothing
// else happens: this Session value keeps working, and its jobs run. So hold
// first, and close the previous session afterwards.
//
// When the last hold goes, calls under way end, later ones return ErrClosed,
// running jobs have their context cancelled, and waiting jobs are dropped. Each
// view goes on with another session of its AWS account and region, or stops if
// there is none. A later Hold does not bring this Session value back.
func (s *Session) Close() {
	if s.release != nil {
		s.release()
	}
}

// SameAs reports whether two sessions are interchangeable: they have the same
// credentials, AWS account and region, and stop working together. Either may be nil.
func (s *Session) SameAs(other *Session) bool {
	if s == nil || other == nil {
		return s == other
	}
	return s.link == other.link
}

func (l *login) closed() bool { return l.ctx.Err() != nil }

// useIdentity finds or makes an identity, and keeps it until dropIdentity.
func (p *Pool) useIdentity(ctx context.Context, key identityKey) (*identity, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := p.identities[key]
	if id == nil {
		cfg, err := p.configIn(ctx, key.region)
		if err != nil {
			return nil, err
		}
		id = newIdentity(p, cfg, key)
		p.identities[key] = id
	}
	id.users++
	return id, nil
}

// dropIdentity needs Pool.mu.
func (p *Pool) dropIdentity(id *identity) {
	id.users--
	if id.users == 0 {
		id.cancel()
		delete(p.identities, id.identityKey)
	}
}

// hold needs Pool.mu. It returns a session that holds the identity in the caller's AWS account.
func (p *Pool) hold(id *identity, who *caller) *Session {
	l := id.logins[who.accountID]
	if l == nil {
		l = &login{identity: id, accountID: who.accountID, links: map[string]*link{}}
		l.ctx, l.cancel = context.WithCancel(context.Background())
		id.logins[who.accountID] = l
		id.users++
	}
	l.caller.Store(who)
	l.holds++
	return &Session{link: p.linkTo(l, id.region), release: sync.OnceFunc(func() { p.release(l) })}
}

func (p *Pool) release(l *login) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.holds--
	if l.holds > 0 {
		return
	}
	l.cancel()
	for _, each := range l.links {
		each.shared.removeLink(each)
	}
	delete(l.identity.logins, l.accountID)
	p.dropIdentity(l.identity)
}

// linkTo needs Pool.mu. The link of a closed login refuses every call, and the pool does not keep it.
func (p *Pool) linkTo(l *login, region string) *link {
	if known := l.links[region]; known != nil {
		return known
	}
	at := location{l.accountID, region}
	if l.closed() {
		return newLink(l, newShared(p, at))
	}
	made := newLink(l, p.sharedIn(at))
	l.links[region] = made
	made.shared.addLink(made)
	return made
}

// untilEnd returns a context that ends with ctx or with end, whichever is first.
func untilEnd(ctx, end context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(end, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
