package shape_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const ref = "$(ConfigMap/a/b)"

func TestABooleanTakesNoReference(t *testing.T) {
	fixture.Given(t, "RDSDBInstance", "properties: {publiclyAccessible: "+ref+"}").
		Refused("spec.properties.publiclyAccessible", "takes no reference; write true or false")
	fixture.Given(t, "S3Bucket", "properties: {publicAccessBlockConfiguration: {blockPublicAcls: "+ref+"}}").
		Refused("spec.properties.publicAccessBlockConfiguration.blockPublicAcls", "takes no reference")
}

func TestANumberTakesOneWholeReference(t *testing.T) {
	const field, secret = "spec.properties.deploymentConfiguration.canaryConfiguration.canaryPercent", "$(Secret/a/b)"
	service := func(value string) fixture.Subject {
		return fixture.Given(t, "ECSService", "properties: {deploymentConfiguration: {canaryConfiguration: {canaryPercent: "+value+"}}}")
	}
	fixture.ParameterWith(t, service(ref).Where(ref, "12.5").Deploy(), "12.5")
	service(ref).Where(ref, "100.5").Refused(field, "at most 100")
	for _, value := range []string{"", "half", "NaN", "Inf", "0x1p2", "1_0", "1,5"} {
		service(ref).Where(ref, value).Refused(field, "must be a number")
	}
	for _, value := range []string{fixture.PlantedSecret, "987654"} {
		_, err := service(secret).Where(secret, value).Try()
		fixture.ProblemAt(t, err, field, secret+" does not fit")
		assert.NotContains(t, err.Error(), value)
	}
}

func TestAReferenceMustFitEveryFieldThatUsesIt(t *testing.T) {
	_, err := fixture.Given(t, "SQSQueue", "properties: {delaySeconds: "+ref+", maximumMessageSize: "+ref+"}").Where(ref, "1").Try()
	assert.ErrorContains(t, err, "spec.properties.maximumMessageSize must be at least 1024")
}
