package outputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates"
)

func TestEnvNamesAreUpperSnake(t *testing.T) {
	for key, name := range map[string]string{
		"queueUrl": "QUEUE_URL", "arn": "ARN", "accountId": "ACCOUNT_ID", "websiteURL": "WEBSITE_URL", "masterDBRole": "MASTER_DB_ROLE",
		"roleARNs": "ROLE_ARNS", "ipv6Address": "IPV6_ADDRESS", "api-key.v2": "API_KEY_V2", "API_KEY": "API_KEY", "": "",
	} {
		assert.Equal(t, name, templates.EnvName(key))
	}
}
