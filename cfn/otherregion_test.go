package cfn

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABucketOfAnotherRegionIsToldByItsRefusalOrItsHost(t *testing.T) {
	for words, want := range map[string]bool{
		"null (Service: S3, Status Code: 301, Request ID: null)":           true,
		"null (Service: S3, Status Code: 400, Request ID: null)":           true,
		"null (Service: S3, Status Code: 403, Request ID: null)":           false,
		"Bad bucket name (Service: S3, Status Code: 400, Request ID: ABC)": false,
	} {
		err := classify(refusal("GeneralServiceException", "AWS::S3::Bucket Handler returned status FAILED: "+words))
		assert.Equal(t, want, isBucketOutside("eu-west-1", LiveResource{}, err), words)
	}
	const name = "logs.s3.us-east-2.example"
	for host, want := range map[string]bool{
		".s3.us-west-2.amazonaws.com": true, ".s3.eu-west-1.amazonaws.com": false, ".s3.amazonaws.com": false, "": false,
	} {
		bucket := LiveResource{Identifier: name, Properties: map[string]any{"RegionalDomainName": name + host}}
		assert.Equal(t, want, isBucketOutside("eu-west-1", bucket, nil), host)
	}
}
