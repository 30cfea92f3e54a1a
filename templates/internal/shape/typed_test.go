package shape_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const ref = "$(ConfigMap/a/b)"

func TestABooleanTakesOneWholeReferenceThatCairnCanRead(t *testing.T) {
	const field = "spec.properties.sqsManagedSseEnabled"
	queue := func(value string) fixture.Subject {
		return fixture.Given(t, "SQSQueue", "properties: {sqsManagedSseEnabled: '"+value+"'}")
	}
	for _, value := range []string{"true", "false"} {
		s := queue(ref).Where(ref, value)
		assert.Equal(t, fixture.Fields{"Ref": fixture.ParameterWith(t, s.Deploy(), value)}, s.Property("SqsManagedSseEnabled"))
	}
	for _, value := range []string{"", "True", "yes", "1", "true\n"} {
		queue(ref).Where(ref, value).Refused(field, "must be true or false")
	}
	for value, words := range map[string]string{
		"true": "true or false", ref + "e": "one whole reference", "$(aws:region)": "one whole reference",
		"$(split:ConfigMap/a/b)": "whole item", "$(Secret/a/b)": "would hide it", "$(ssm:/a)": "would hide it",
	} {
		queue(value).Refused(field, words)
	}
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
	_, err := fixture.Given(t, "SQSQueue", "properties: {delaySeconds: "+ref+", fifoQueue: "+ref+"}").Where(ref, "1").Try()
	assert.ErrorContains(t, err, "spec.properties.fifoQueue must be true or false")
}

func TestABooleanThatDecidesTheOutputsTakesNoReference(t *testing.T) {
	fixture.Given(t, "RDSDBInstance", "properties: {manageMasterUserPassword: "+ref+"}").
		Refused("spec.properties.manageMasterUserPassword", "write true or false")
}
