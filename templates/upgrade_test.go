package templates_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestWhatALaterReleaseAddsLeavesTheFingerprintAlone(t *testing.T) {
	topic := fixture.Given(t, "SNSTopic", ``)
	before := topic.Deploy()

	facts := services.Of("AWS::SNS::Topic")
	known := *facts
	t.Cleanup(func() { *facts = known })
	newer := services.Output{Key: "newer", Value: services.ByPartition{China: "there", Elsewhere: "elsewhere"}}
	facts.Outputs = append(slices.Clone(known.Outputs), newer)
	facts.Untagged = true
	facts.Protection.HoldsData = true

	after := topic.Deploy()
	assert.Contains(t, after.Rendered.Outputs, "newer")
	assert.Equal(t, v1alpha1.DeletionRetain, after.DeletionPolicy)
	assert.NotEqual(t, before.Record.Outputs, after.Record.Outputs)
	assert.Equal(t, before.Fingerprint, after.Fingerprint)
}
