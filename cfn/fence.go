package cfn

import (
	"context"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// fenced asks Options.BeforeSend at the last moment. Before it come the waits for the limiter and for keys, which can be long.
type fenced struct {
	wait func(context.Context) error
	next aws.HTTPClient
}

func (c fenced) Do(request *http.Request) (*http.Response, error) {
	if err := c.wait(request.Context()); err != nil {
		return nil, err
	}
	return c.next.Do(request)
}
