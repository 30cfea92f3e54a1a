package cfn

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// Credentials names a role to assume. The zero value is the process's own
// credentials.
type Credentials struct{ RoleARN, ExternalID string }

const credentialsHint = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, " +
	"or give the pod an IAM role (IRSA or EKS Pod Identity)"

type identityKey struct {
	Credentials
	region string // of the STS endpoint
}

// caller is whom STS saw behind one set of keys.
type caller struct {
	keys                      aws.Credentials
	accountID, partition, arn string
}

// identity supplies keys, and knows which AWS account they belong to.
type identity struct {
	identityKey
	pool           *Pool
	config         aws.Config
	source         aws.CredentialsProvider
	cache          keyCache // of source; nil if it has none
	callerIdentity callerIdentityFunc
	last           atomic.Pointer[caller]
	// ctx ends with the pool's, or with the last user.
	ctx    context.Context
	cancel context.CancelFunc

	// Pool.mu guards these.
	users  int
	logins map[string]*login // by AWS account
}

// keyCache is a source of keys that can be made to fetch new ones.
type keyCache interface{ Invalidate() }

func newIdentity(p *Pool, cfg aws.Config, key identityKey) *identity {
	ownCache, _ := cfg.Credentials.(keyCache)
	cfg.Region = key.region
	cfg.Credentials = ownCredentials{cfg.Credentials}
	callerIdentity, assumeRole := newSTS(cfg)
	id := &identity{
		identityKey: key, pool: p, config: cfg, source: cfg.Credentials, cache: ownCache,
		callerIdentity: callerIdentity, logins: map[string]*login{},
	}
	id.ctx, id.cancel = context.WithCancel(p.ctx)
	if key.RoleARN != "" {
		assumer := roleAssumer{identity: id, ownCache: ownCache, assume: assumeRole}
		provider := stscreds.NewAssumeRoleProvider(assumer, key.RoleARN, func(o *stscreds.AssumeRoleOptions) {
			o.RoleSessionName = "cairn"
			o.ExternalID = optional(key.ExternalID)
			o.Duration = time.Hour // the most that every role allows
		})
		assumed := aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 5 * time.Minute })
		id.source = assumed
		id.cache = assumed
	}
	return id
}

// withFreshKeys drops cached keys that AWS refuses, and tries once more. That is
// safe for a write too, because a refused call has had no effect.
func withFreshKeys(cache keyCache, try func() error) error {
	err := try()
	if cache == nil || !keysRefused(err) {
		return err
	}
	cache.Invalidate()
	return try()
}

// keysRefused tells keys that AWS has seen and refused from keys that could not be had.
func keysRefused(err error) bool {
	_, answered := errors.AsType[smithy.APIError](err)
	return answered && ClassOf(err) == BadCredentials
}

// check asks STS who is behind the current keys.
func (id *identity) check(ctx context.Context) (*caller, error) {
	var who *caller
	err := withFreshKeys(id.cache, func() error {
		retrieving, cancel := context.WithTimeout(ctx, id.pool.patience.timeout)
		defer cancel()
		keys, err := id.source.Retrieve(retrieving)
		if err != nil {
			return classify(err)
		}
		who, err = id.identify(ctx, keys)
		return err
	})
	return who, err
}

func (id *identity) identify(ctx context.Context, keys aws.Credentials) (*caller, error) {
	c := call{service: "sts", action: "GetCallerIdentity", attempts: readAttempts}
	out, err := send(ctx, id.pool, c, id.callerIdentity, &sts.GetCallerIdentityInput{},
		func(o *sts.Options) { o.Credentials = credentials.StaticCredentialsProvider{Value: keys} })
	if ClassOf(err) == BadCredentials {
		return nil, reword(err, "AWS rejects the credentials in %s (%s): %s", id.region, strings.TrimSuffix(err.Error(), "."),
			credentialsHint)
	}
	if err != nil {
		return nil, err
	}
	parsed, err := arn.Parse(aws.ToString(out.Arn))
	if err != nil || aws.ToString(out.Account) == "" {
		return nil, errorf(Unavailable, "STS did not say which AWS account the credentials belong to")
	}
	who := &caller{keys: keys, accountID: *out.Account, partition: parsed.Partition, arn: *out.Arn}
	id.last.Store(who)
	return who, nil
}

// pinnedTo gives out keys only while they belong to one AWS account. In any
// other, every stack would seem to be missing and would be made again.
func (id *identity) pinnedTo(accountID string) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		keys, err := id.source.Retrieve(ctx)
		if err != nil {
			return aws.Credentials{}, beforeCall(err)
		}
		who := id.last.Load()
		if who.keys.AccessKeyID != keys.AccessKeyID || who.keys.SessionToken != keys.SessionToken {
			who, err = id.identify(ctx, keys)
			if err != nil {
				return aws.Credentials{}, beforeCall(err)
			}
		}
		if who.accountID != accountID {
			return aws.Credentials{}, errorf(BadCredentials,
				"the credentials now belong to AWS account %s, not %s: restore credentials for %[2]s", who.accountID, accountID)
		}
		return keys, nil
	}
}

// beforeCall classifies a failure to get keys. STS's throttling counts as an outage, or it would slow CloudFormation's limiter.
func beforeCall(err error) error {
	if ClassOf(err) == Throttled {
		return errorf(Unavailable, "cannot get credentials: %v", classify(err))
	}
	return classify(err)
}

// ownCredentials turns the failures of the SDK's credential chain into advice.
type ownCredentials struct{ chain aws.CredentialsProvider }

func (o ownCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if o.chain == nil {
		return aws.Credentials{}, errorf(BadCredentials, "no AWS credentials: %s", credentialsHint)
	}
	keys, err := o.chain.Retrieve(ctx)
	if err == nil {
		return keys, nil
	}
	switch cause := classify(err); {
	case ctx.Err() != nil:
		return keys, cause
	case strings.Contains(err.Error(), "no EC2 IMDS role found"):
		// Instance metadata is the last source that the SDK tries, so no other is set.
		return ownCredentials{}.Retrieve(ctx)
	case cause.class == Throttled || cause.class == Unavailable && responseOf(err) != nil:
		return keys, errorf(Unavailable, "cannot get AWS credentials: %v", cause)
	default:
		return keys, errorf(BadCredentials, "cannot get AWS credentials (%v): %s", cause, credentialsHint)
	}
}

// roleAssumer gives AssumeRole the same deadline, retries and errors as other calls.
type roleAssumer struct {
	identity *identity
	ownCache keyCache // of the process's own keys, which sign the call
	assume   assumeRoleFunc
}

func (r roleAssumer) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, opts ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	// The credentials cache detaches ctx from its caller, so tie it to the identity.
	ctx, cancel := untilEnd(ctx, r.identity.ctx)
	defer cancel()
	c := call{service: "sts", action: "AssumeRole", attempts: readAttempts, keys: r.ownCache}
	out, err := send(ctx, r.identity.pool, c, r.assume, in, opts...)
	if err == nil {
		return out, nil
	}
	class := ClassOf(err)
	hint := ""
	switch class {
	case AccessDenied:
		hint = "; check the role's trust policy and the external ID"
	case Invalid, NotFound:
		class = BadCredentials // the fault is not in the call that needed the keys
	}
	return nil, errorf(class, "cannot assume role %s: %v%s", aws.ToString(in.RoleArn), err, hint)
}
