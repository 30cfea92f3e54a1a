package convert

import (
	"cmp"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	ackDomain     = ".services.k8s.aws"
	ackAnnotation = "services.k8s.aws/"
)

// ackKind says how one of ACK's kinds is converted. Its spec becomes the
// properties, so a rule covers only the names and shapes that differ from CloudFormation's.
type ackKind struct {
	kind string
	// nameProperty is what ACK calls "name", if CloudFormation calls it something else.
	nameProperty string
	rearrange    func(c *conversion, o *object, spec map[string]any)
}

var ackKinds = map[string]ackKind{
	"s3/Bucket":                      {"S3Bucket", "BucketName", (*conversion).ackBucket},
	"sqs/Queue":                      {"SQSQueue", "", (*conversion).ackQueue},
	"sns/Topic":                      {"SNSTopic", "TopicName", (*conversion).ackTopic},
	"sns/Subscription":               {"SNSSubscription", "", (*conversion).ackSubscription},
	"dynamodb/Table":                 {"DynamoDBTable", "", (*conversion).ackTable},
	"ecr/Repository":                 {"ECRRepository", "RepositoryName", (*conversion).ackRepository},
	"ecr/PullThroughCacheRule":       {"ECRPullThroughCacheRule", "", (*conversion).ackRegistrySetting},
	"ecr/RepositoryCreationTemplate": {"ECRRepositoryCreationTemplate", "", (*conversion).ackRegistrySetting},
	"iam/Role":                       {"IAMRole", "RoleName", (*conversion).ackRole},
	"iam/Policy":                     {"IAMManagedPolicy", "ManagedPolicyName", (*conversion).ackPolicy},
	"apigatewayv2/API":               {"ApiGatewayV2Api", "", (*conversion).ackGateway},
	"apigatewayv2/APIMapping":        {"ApiGatewayV2ApiMapping", "", (*conversion).ackGateway},
	"apigatewayv2/Authorizer":        {"ApiGatewayV2Authorizer", "", (*conversion).ackGateway},
	"apigatewayv2/Deployment":        {"ApiGatewayV2Deployment", "", (*conversion).ackGateway},
	"apigatewayv2/DomainName":        {"ApiGatewayV2DomainName", "", (*conversion).ackGateway},
	"apigatewayv2/Integration":       {"ApiGatewayV2Integration", "", (*conversion).ackGateway},
	"apigatewayv2/Route":             {"ApiGatewayV2Route", "", (*conversion).ackGateway},
	"apigatewayv2/Stage":             {"ApiGatewayV2Stage", "", (*conversion).ackGateway},
	"apigatewayv2/VPCLink":           {"ApiGatewayV2VpcLink", "", (*conversion).ackGateway},
}

func (c *conversion) convertACK(in *input) {
	rule, ok := ackKinds[strings.TrimSuffix(in.group, ackDomain)+"/"+in.kind]
	if !ok {
		in.skip("there is no conversion for this kind of " + in.group + "; `cairn kinds` lists the kinds to write it in")
		return
	}
	if peek(annotation(in, "read-only")) == "true" {
		in.skip("ACK only reads this resource, and a Cairn object would own it; put the values that you need in a ConfigMap")
		return
	}
	o := c.add(in, rule.kind)
	if spec := asMap(in.tree["spec"]); spec != nil {
		o.properties = spec
	}
	readACKStatus(o)
	readACKAnnotations(o, rule)
	if rule.nameProperty != "" {
		move(o.properties, "name", rule.nameProperty)
	}
	rule.rearrange(c, o, o.properties)
	c.advise(releaseFromACK)
}

func annotation(in *input, name string) any {
	return asMap(get(in.tree, "metadata.annotations"))[ackAnnotation+name]
}

func readACKStatus(o *object) {
	status := asMap(o.from.tree["status"])
	o.known["arn"] = cmp.Or(peek(get(status, "ackResourceMetadata.arn")), peek(status["topicARN"]))
	o.live = o.known["arn"] != "" || peek(status["location"]) != ""
	for key, value := range status {
		if (strings.HasSuffix(key, "ID") || key == "queueURL") && peek(value) != "" {
			o.known[strings.ToLower(key)], o.live = peek(value), true
		}
	}
	for _, condition := range asList(status["conditions"]) {
		o.live = o.live || peek(get(condition, "type")) == "ACK.ResourceSynced" && peek(get(condition, "status")) == "True"
	}
	if o.Kind != "IAMRole" && o.Kind != "IAMManagedPolicy" {
		o.Spec.Region = peek(get(status, "ackResourceMetadata.region"))
	}
}

func readACKAnnotations(o *object, rule ackKind) {
	in := o.from
	o.Spec.Region = cmp.Or(take(annotation(in, "region")), o.Spec.Region)
	switch policy := annotation(in, "deletion-policy"); {
	case takeIf(policy, "retain"):
		o.Spec.DeletionPolicy = v1alpha1.DeletionRetain
	case takeIf(policy, "delete"):
		o.Spec.DeletionPolicy = v1alpha1.DeletionDelete
	}
	takeIf(annotation(in, "read-only"), "false")
	takeIf(annotation(in, "adoption-policy"), "adopt-or-create")
	if takeIf(annotation(in, "adoption-policy"), "adopt") && !o.live {
		o.live = true
		in.lose("spec", "ACK fills the spec of an adopted object from AWS, and Cairn applies what is written; "+
			"convert the output of `kubectl get -o yaml` instead")
	}
	o.live = takeIf(annotation(in, "adopted"), "true") || o.live

	fields, ok := document(annotation(in, "adoption-fields")).(*leaf)
	if !ok {
		return
	}
	fields.taken = true
	o.live = true
	for key, value := range asMap(fields.value) {
		name := key
		if key == "name" {
			name = cmp.Or(rule.nameProperty, key)
		}
		o.known[strings.ToLower(name)] = cmp.Or(o.known[strings.ToLower(name)], peek(value))
		// Copy the value into the spec: otherwise CloudFormation would generate another, and so replace the resource.
		if o.properties[key] == nil && o.properties[strings.TrimSuffix(key, "ID")+"Ref"] == nil && fieldLike(o.awsType.Properties, name) != nil {
			o.properties[key] = value
		}
	}
}

// ackReferent returns the object that a *Ref field names, without taking the field.
func ackReferent(ref any, kind string) (v1alpha1.ObjectReference, bool) {
	to := v1alpha1.ObjectReference{Kind: kind, Name: peek(get(ref, "from.name")), Namespace: peek(get(ref, "from.namespace"))}
	return to, to.Name != ""
}

func takeRef(ref any) {
	take(get(ref, "from.name"))
	take(get(ref, "from.namespace"))
}

// resolve turns the *Ref field at path into a reference in property. As in ACK, it wins over a literal.
func (o *object) resolve(path, property, kind, output string) {
	ref := cut(o.properties, path)
	to, ok := ackReferent(ref, kind)
	if !ok {
		leave(ref, "a reference needs from.name")
		return
	}
	takeRef(ref)
	if resolved := take(get(o.properties, property)); resolved != "" {
		o.known[strings.ToLower(property)] = resolved
	}
	put(o.properties, property, o.refer(to, output, property))
}

// resourcePolicy returns the policy of a queue or topic, which policyRef copies from an IAM Policy object.
func (c *conversion) resourcePolicy(o *object) any {
	policy := document(cut(o.properties, "policy"))
	ref := cut(o.properties, "policyRef")
	to, ok := ackReferent(ref, "Policy")
	if !ok {
		return policy
	}
	for _, in := range c.inputs {
		if in.group == "iam"+ackDomain && in.kind == to.Kind && in.name == to.Name && in.namespace == cmp.Or(to.Namespace, o.Namespace) {
			takeRef(ref)
			takeAll(policy)
			o.from.note("spec.policyRef", "the document of %s was copied, and no longer follows it", to)
			return document(get(in.tree, "spec.policyDocument"))
		}
	}
	leave(ref, "the Policy that it copies is not in the input; add it and convert again")
	return policy
}

// attachPolicy adds the object that holds a queue's or topic's policy.
func (c *conversion) attachPolicy(o *object, kind, listProperty string) {
	if policy := c.resourcePolicy(o); policy != nil {
		p := c.companion(o, kind, o.Name)
		p.overwrites = true
		p.properties = map[string]any{"PolicyDocument": policy, listProperty: []any{p.refer(o.id(), "id", "")}}
	}
}

// parseDocuments replaces the JSON strings at the given keys with objects.
func parseDocuments(spec map[string]any, keys ...string) {
	for _, key := range keys {
		put(spec, key, document(cut(spec, key)))
	}
}
