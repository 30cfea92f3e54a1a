package cfn

import (
	"errors"
	"regexp"
	"strings"

	"github.com/aws/smithy-go"
)

// ErrOtherRegion is the NotFound of a bucket that exists, and that no stack in the session's region could import.
var ErrOtherRegion = errorf(NotFound, "the bucket is in another region")

var (
	// S3 redirects a request that has come to the wrong region, or refuses it with no words at all.
	misdirected  = regexp.MustCompile(`\(Service: S3, Status Code: 301\b|FAILED: null \(Service: S3, Status Code: 400\b`)
	regionInHost = regexp.MustCompile(`^\.s3\.([a-z-]+-\d+)\.`)
)

// isBucketOutside judges the outcome of a read. Most reads of another region's bucket fail, but some are reported to work.
func isBucketOutside(region string, bucket LiveResource, err error) bool {
	if api, refused := errors.AsType[smithy.APIError](err); refused {
		return misdirected.MatchString(api.ErrorMessage())
	}
	host, _ := bucket.Properties["RegionalDomainName"].(string)
	// The bucket's own name may look like a host.
	found := regionInHost.FindStringSubmatch(strings.TrimPrefix(host, bucket.Identifier))
	return found != nil && found[1] != region
}
