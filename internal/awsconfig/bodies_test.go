package awsconfig_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/awsconfig"
)

// lateConn holds up net/http's writer just after the body has gone out, as a busy machine may.
type lateConn struct {
	net.Conn
	resume <-chan struct{}
}

func (c lateConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	if bytes.Contains(data, []byte("Action=")) {
		<-c.resume
	}
	return n, err
}

func TestAnAnswerThatOvertakesTheWriterDoesNotFailTheWrite(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		assert.NoError(t, err)
		_, err = io.WriteString(w, "<GetCallerIdentityResponse><GetCallerIdentityResult/></GetCallerIdentityResponse>")
		assert.NoError(t, err)
	}))
	defer server.Close()

	for name, clientWith := range map[string]func(*http.Transport) aws.HTTPClient{
		"the SDK's client": func(late *http.Transport) aws.HTTPClient {
			return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.DialContext = late.DialContext })
		},
		"another client": func(late *http.Transport) aws.HTTPClient { return &http.Client{Transport: late} },
	} {
		resume := make(chan struct{})
		late := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			return lateConn{conn, resume}, err
		}}
		client := sts.NewFromConfig(awsconfig.From(aws.Config{
			Region: "eu-west-1", BaseEndpoint: &server.URL, HTTPClient: clientWith(late),
			Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", ""),
		}))
		written := make(chan error, 1)
		trace := &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { written <- info.Err }}

		_, err := client.GetCallerIdentity(httptrace.WithClientTrace(t.Context(), trace), nil)
		close(resume)
		require.NoError(t, err, name)
		assert.NoError(t, <-written, "%s: net/http closes the connection after a failed write", name)
	}
}
