package main

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/awsconfig"
)

func start(t *testing.T, args ...string) string {
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(t.Context(), args, stdout, io.Discard)
		_ = stdout.CloseWithError(err) // It always returns nil.
		ended <- err
	}()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	url, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+\n$`, url)
	return strings.TrimSpace(url)
}

func TestTheControlAPIDrivesTheSimulator(t *testing.T) {
	url := start(t, "--operation-time", "1h")
	send := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, url+"/_cfnsim/"+path, strings.NewReader(body))
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		reply, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return string(reply)
	}
	client := cloudformation.NewFromConfig(awsconfig.From(aws.Config{
		Region: "eu-west-1", BaseEndpoint: &url, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", ""),
	}))
	create := func() error {
		_, err := client.CreateStack(t.Context(), &cloudformation.CreateStackInput{
			StackName: new("logs"), TemplateBody: new(`{"Resources":{"Main":{"Type":"AWS::Logs::LogGroup"}}}`),
		})
		return err
	}

	assert.Contains(t, send("POST", "faults", `{"action":"CreateStack"}`), "does nothing")
	assert.Contains(t, send("POST", "faults", `{"colour":"red"}`), "unknown field")
	assert.JSONEq(t, `{"faults":1}`, send("POST", "faults", `{"stale":"2s"}`))
	send("POST", "faults", `{"action":"CreateStack","code":"AccessDenied"}`)
	require.ErrorContains(t, create(), "AccessDenied")
	send("DELETE", "faults", "")
	require.NoError(t, create())
	assert.Contains(t, send("GET", "stacks", ""), `"Status":"CREATE_IN_PROGRESS"`)
	send("POST", "clock", `{"advance":"1h"}`)
	assert.Contains(t, send("GET", "stacks", ""), `"Status":"CREATE_COMPLETE"`)
	assert.JSONEq(t, `{"counts":{"CreateStack":2},"writes":2}`, send("GET", "calls", ""))
	assert.Contains(t, send("GET", "calls?log=true", ""), `"Error":"AccessDenied"`)
	assert.JSONEq(t, `{"counts":{},"writes":0}`, send("DELETE", "calls", ""))
}

func TestBadFlagsAreRefused(t *testing.T) {
	for argument, message := range map[string]string{"--stack-quota=0": "at least 1", "--rate-limit=-1": "negative", "serve": "only flags"} {
		assert.ErrorContains(t, run(t.Context(), []string{argument}, io.Discard, io.Discard), message)
	}
}
