package templates_test

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestTheLongestNamesStayValidAndApart(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{strings.Repeat("a.", 126) + "a", strings.Repeat("a.", 126) + "b", "1" + strings.Repeat("-", 251) + "a",
		"a.b", "a-b"} {
		s := fixture.Given(t, "SQSQueue", "")
		s.Object.Name, s.Object.Namespace = name, strings.Repeat("n", 63)
		d := s.Deploy()
		assert.Regexp(t, `^cairn-[-a-zA-Z0-9]{1,122}$`, d.StackName)
		assert.Regexp(t, `^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`, d.Publication.ConfigMap.Name)
		assert.LessOrEqual(t, len(d.Publication.ConfigMap.Name), 253)
		seen[d.StackName], seen[d.Publication.ConfigMap.Name] = true, true
	}
	assert.Len(t, seen, 10)
	assert.NotEqual(t, stored.StackName("a-b", "c", "K", "n"), stored.StackName("a", "b-c", "K", "n"))
}

// A change to this name would cut every object off from its stack.
func TestStackNamesNeverChange(t *testing.T) {
	sum := sha256.Sum256([]byte("4:demo4:shop8:SQSQueue9:orders.v2"))
	assert.Equal(t, "cairn-demo-shop-orders-v2-sqsqueue-"+hex.EncodeToString(sum[:6]),
		stored.StackName("demo", "shop", "SQSQueue", "orders.v2"))
}
