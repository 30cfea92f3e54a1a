package awsconfig

import (
	"bytes"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// ownedBodies hands net/http its own copy of each request body.
//
// After sending a body, net/http reads it once more to check that nothing is left. The SDK closes the body as soon as the
// answer's headers arrive, and a closed body's WriteTo gives io.EOF as an error. So when the answer comes first, net/http
// takes the write for failed, and closes the connection while the SDK is still reading the answer.
type ownedBodies struct{ next aws.HTTPClient }

func (c ownedBodies) Do(r *http.Request) (*http.Response, error) {
	if r.Body == nil || r.ContentLength <= 0 {
		return c.next.Do(r)
	}
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return nil, err
	}
	owned := *r
	// GetBody lets net/http change connection when an idle one proves dead before anything was sent.
	owned.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	owned.Body = io.NopCloser(bytes.NewReader(body))
	return c.next.Do(&owned)
}
