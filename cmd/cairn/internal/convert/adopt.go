package convert

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	releaseFromACK = "to release a resource from ACK without deleting it, annotate its object " +
		"services.k8s.aws/deletion-policy=retain, then delete the object"
	releaseFromStack = "to release resources from their stack without deleting them, update the stack with DeletionPolicy: Retain " +
		"on every resource, check that the update finished, then delete the stack"
	releaseFromServiceOperator = "stop the AWS Service Operator before you touch its objects: deleting one deletes its stack " +
		"(status.stackID) and what is in it"
)

// adopt sets spec.adopt on an object whose resource exists, or says why it is not set.
func (c *conversion) adopt(o *object) {
	if o.awsType == nil || o.overwrites {
		return
	}
	identifier := map[string]string{}
	var missing []string
	for _, name := range o.awsType.PrimaryIdentifier {
		identifier[name] = o.identifying(name)
		if identifier[name] == "" {
			missing = append(missing, name)
		}
	}
	switch complete := len(missing) == 0 && len(identifier) > 0; {
	case complete && (o.live || c.Adopt):
		o.Spec.Adopt = &v1alpha1.Adopt{Identifier: identifier}
		c.advise("objects with spec.adopt need an Account with allow.adopt, and their old owner must release them first")
		o.warnAboutPath()
	case o.live || c.Adopt:
		o.from.lose(o.at, "the input does not give the %s of %s, so applying it would create a resource instead of adopting one; "+
			"set spec.adopt.identifier",
			strings.Join(missing, " and "), o.id())
	default:
		c.advise("objects without spec.adopt create new resources; to keep existing ones, convert the output of " +
			"`kubectl get -o yaml`, or pass --adopt where the input gives their names")
	}
}

// identifying returns the literal value of a property or attribute, or "".
func (o *object) identifying(name string) string {
	lower := strings.ToLower(name)
	if value := o.known[lower]; value != "" {
		return value
	}
	for _, key := range sortedKeys(o.properties) {
		if strings.EqualFold(key, name) {
			return peek(o.properties[key])
		}
	}
	if strings.HasSuffix(lower, "arn") {
		return o.known["arn"]
	}
	return ""
}

// parseARN returns empty fields for what is not an ARN.
func parseARN(text string) arn.ARN {
	parsed, _ := arn.Parse(text)
	return parsed
}
