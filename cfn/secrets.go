package cfn

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
)

// Secret reads the current value of a Secrets Manager secret, by name or ARN.
// It does not wait for CloudFormation's limiter.
func (s *Session) Secret(ctx context.Context, id string) (string, error) {
	out, err := invoke(ctx, s, call{service: "secretsmanager", action: "GetSecretValue", attempts: readAttempts},
		s.homeOf(id).getSecret(), &secretsmanager.GetSecretValueInput{SecretId: &id})
	if err != nil {
		return "", reword(err, "secret %s: %v", id, err)
	}
	if out.SecretString == nil {
		return string(out.SecretBinary), nil
	}
	return *out.SecretString, nil
}

// Parameter reads and decrypts an SSM parameter, by name or ARN. It does not
// wait for CloudFormation's limiter.
func (s *Session) Parameter(ctx context.Context, name string) (string, error) {
	out, err := invoke(ctx, s, call{service: "ssm", action: "GetParameter", attempts: readAttempts},
		s.homeOf(name).getParameter(), &ssm.GetParameterInput{Name: &name, WithDecryption: aws.Bool(true)})
	if err != nil {
		return "", reword(err, "parameter %s: %v", name, err)
	}
	if out.Parameter == nil {
		return "", errorf(Unavailable, "parameter %s: AWS answered with no value", name)
	}
	return aws.ToString(out.Parameter.Value), nil
}

// homeOf returns the session for an ARN's region, or this one for a plain name.
func (s *Session) homeOf(id string) *Session {
	if parsed, err := arn.Parse(id); err == nil {
		return s.In(parsed.Region)
	}
	return s
}
