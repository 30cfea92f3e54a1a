package cfntest

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/cairn-operator/cairn/cfn/cfntest/internal/shape"
)

// Role says who may assume a role. One that was never described can be assumed by anyone.
type Role struct {
	// ExternalID must be sent with AssumeRole, if it is set.
	ExternalID string
	// Deny refuses AssumeRole, and refuses the role as a stack's RoleARN.
	Deny bool
	// SessionTime replaces the lifetime that the caller asks for.
	SessionTime time.Duration
}

const expiredToken = "The security token included in the request is expired"

type identity struct {
	account, session string
	// expires is real time, because that is what the SDK's credential cache compares it with.
	expires          time.Time
	revoked, expired bool
}

// AddKey makes an access key belong to an account, and undoes RevokeKey and ExpireKey.
func (s *Server) AddKey(accessKeyID, account string) {
	defer s.enter()()
	s.keys[accessKeyID] = &identity{account: account}
}

// RevokeKey makes calls with an access key fail with InvalidClientTokenId.
func (s *Server) RevokeKey(accessKeyID string) {
	defer s.enter()()
	s.keys[accessKeyID] = &identity{revoked: true}
}

// ExpireKey makes calls with an access key fail with ExpiredToken, as they do once temporary keys have run out.
func (s *Server) ExpireKey(accessKeyID string) {
	defer s.enter()()
	s.keys[accessKeyID] = &identity{expired: true}
}

// SetRole describes a role.
func (s *Server) SetRole(roleARN string, role Role) {
	defer s.enter()()
	s.roles[roleARN] = role
}

// ExpireSessions makes every key that AssumeRole has issued fail with ExpiredToken.
func (s *Server) ExpireSessions() {
	defer s.enter()()
	for _, id := range s.keys {
		id.expires = time.Time{}
	}
}

func partitionOf(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// authenticate trusts the access key's ID. Signatures are not checked.
func (s *Server) authenticate(r *request) error {
	id := s.keys[r.key]
	if id == nil {
		id = &identity{account: s.options.Account, revoked: s.options.RefuseUnknownKeys}
	}
	switch {
	case r.key == "":
		return refuse("MissingAuthenticationToken", "Request is missing Authentication Token")
	case id.revoked:
		return refuse("InvalidClientTokenId", "The security token included in the request is invalid.")
	case id.expired, id.session != "" && time.Now().After(id.expires):
		return refuse("ExpiredToken", expiredToken)
	}
	r.Account = id.account
	r.Caller = cmp.Or(id.session, "arn:"+partitionOf(r.Region)+":iam::"+id.account+":user/"+r.key)
	return nil
}

func (*Server) getCallerIdentity(r *request, _ *sts.GetCallerIdentityInput) (*sts.GetCallerIdentityOutput, error) {
	return &sts.GetCallerIdentityOutput{Account: &r.Account, Arn: &r.Caller, UserId: &r.key}, nil
}

func (s *Server) assumeRole(r *request, in *sts.AssumeRoleInput) (*sts.AssumeRoleOutput, error) {
	roleARN := aws.ToString(in.RoleArn)
	name := aws.ToString(in.RoleSessionName)
	parsed, err := arn.Parse(roleARN)
	if err != nil || !strings.HasPrefix(parsed.Resource, "role/") {
		return nil, invalid("%s is invalid", roleARN)
	}
	if !sessionName.MatchString(name) {
		return nil, violation("roleSessionName", name, `satisfy regular expression pattern: [\w+=,.@-]{2,64}`)
	}
	role := s.roles[roleARN]
	if role.Deny || parsed.Partition != r.region.partition || role.ExternalID != "" && role.ExternalID != aws.ToString(in.ExternalId) {
		return nil, refuse("AccessDenied", "User: %s is not authorized to perform: sts:AssumeRole on resource: %s", r.Caller, roleARN)
	}
	lifetime := cmp.Or(role.SessionTime, time.Duration(aws.ToInt32(in.DurationSeconds))*time.Second, time.Hour)
	id := &identity{
		account: parsed.AccountID, expires: time.Now().Add(lifetime),
		session: "arn:" + parsed.Partition + ":sts::" + parsed.AccountID + ":assumed-role/" + path.Base(parsed.Resource) + "/" + name,
	}
	key := "ASIA" + strings.ToUpper(shape.Hex(r.id, 16))
	s.keys[key] = id
	return &sts.AssumeRoleOutput{
		AssumedRoleUser: &ststypes.AssumedRoleUser{Arn: &id.session, AssumedRoleId: new(key + ":" + name)},
		Credentials: &ststypes.Credentials{
			AccessKeyId: &key, SecretAccessKey: new("simulated"), SessionToken: new("simulated"), Expiration: &id.expires,
		},
	}, nil
}

func (s *Server) checkServiceRole(r *request, roleARN string) error {
	if roleARN == "" {
		return nil
	}
	parsed, err := arn.Parse(roleARN)
	if err != nil || s.roles[roleARN].Deny {
		return invalid("Role %s is invalid or cannot be assumed", roleARN)
	}
	if parsed.AccountID != r.Account {
		return refuse("AccessDenied", "Cross-account pass role is not allowed.")
	}
	return nil
}
