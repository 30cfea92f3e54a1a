package cfntest_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// BenchmarkCalls shows whether the cost of a call grows with the number of stacks.
func BenchmarkCalls(b *testing.B) {
	for _, stacks := range []int{1000, 10000} {
		sim := cfntest.New(cfntest.Options{StackQuota: 1 << 30})
		made := 0
		call := func(form url.Values) {
			request := httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/", strings.NewReader(form.Encode()))
			request.Header.Set("Authorization", "Credential=dummy/20260101/us-east-1/cloudformation/aws4_request")
			reply := httptest.NewRecorder()
			sim.ServeHTTP(reply, request)
			require.Equal(b, http.StatusOK, reply.Code)
		}
		create := func() {
			made++
			call(url.Values{"Action": {"CreateStack"}, "StackName": {"s" + strconv.Itoa(made)}, "TemplateBody": {one(queueType, "")}})
		}
		for range stacks {
			create()
		}
		b.Run("page/"+strconv.Itoa(stacks), func(b *testing.B) {
			for b.Loop() {
				call(url.Values{"Action": {"DescribeStacks"}})
			}
		})
		b.Run("create/"+strconv.Itoa(stacks), func(b *testing.B) {
			for b.Loop() {
				create()
			}
		})
	}
}
