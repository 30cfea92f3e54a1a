package access

import (
	"errors"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// keyStatements allows a customer's key, but only through the resource's service. Whether the resource has one, and how it
// is named, is known only at Bind, so there is a conditional statement for a key and another for an alias.
func (g *grant) keyStatements(actions []string) []any {
	need := scope.OutputOf(g.named(), g.outputs.key, g.field)
	need.Optional = true
	key, alias := g.Params.DerivedFrom(need, " key", unlabelled(keyLocation)), g.Params.DerivedFrom(need, " alias", unlabelled(keyAlias))
	via := map[string]any{"kms:ViaService": g.meaning.Service + ".*.amazonaws.com"}

	byKey := allow(actions, expr.Concat("arn:", expr.Partition, ":kms:", key))
	byKey["Condition"] = map[string]any{"StringLike": via}
	// IAM does not follow an alias in Resource.
	byAlias := allow(actions, expr.Concat("arn:", expr.Partition, ":kms:*:", expr.AccountID, ":key/*"))
	byAlias["Condition"] = map[string]any{"StringLike": via, "ForAnyValue:StringEquals": map[string]any{"kms:ResourceAliases": alias}}
	return []any{expr.If(g.WhenSet(key), byKey, expr.NoValue), expr.If(g.WhenSet(alias), byAlias, expr.NoValue)}
}

// unlabelled lets derive read an instance's output as it does a catalog kind's, which has no label.
func unlabelled(derive func(key string) (string, error)) func(string) (string, error) {
	return func(output string) (string, error) { return derive(strings.TrimPrefix(output, stored.KeyLabel)) }
}

// keyLocation returns REGION:ACCOUNT:key/ID for a key's ARN or ID, and "" for an alias or no key.
func keyLocation(key string) (string, error) {
	arn, isARN := parseARN(key)
	switch {
	case key == "" || aliasIn(key) != "":
		return "", nil
	case strings.ContainsAny(key, "*?$"):
		return "", errors.New("a KMS key is named by its ARN, ID or alias")
	case isARN:
		return arn.region + ":" + arn.account + ":" + arn.resource, nil
	default:
		// An ID belongs to one key, wherever that is.
		return "*:*:key/" + key, nil
	}
}

// keyAlias returns alias/NAME for a customer's alias. An AWS-managed key's own policy already allows the account.
func keyAlias(key string) (string, error) {
	if IsAWSManagedKey(key) {
		return "", nil
	}
	return aliasIn(key), nil
}

// IsAWSManagedKey is true for the alias of a key that AWS manages, alone or in an ARN.
func IsAWSManagedKey(key string) bool { return strings.HasPrefix(aliasIn(key), "alias/aws/") }

func aliasIn(key string) string {
	if name := key[strings.LastIndex(key, ":")+1:]; strings.HasPrefix(name, "alias/") {
		return name
	}
	return ""
}
