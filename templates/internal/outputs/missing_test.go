package outputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates"
)

func TestAMissingOutputSaysHowToGetIt(t *testing.T) {
	for key, words := range map[string]string{
		"bucketNme": "did you mean bucketName?", "websiteURL": "only with websiteConfiguration", "dualStackDomainName": "spec.outputs.extra",
	} {
		assert.Contains(t, templates.MissingOutput("S3Bucket", key, []string{"arn", "bucketName"}), words)
	}
}
