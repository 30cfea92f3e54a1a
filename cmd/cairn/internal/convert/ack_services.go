package convert

import (
	"encoding/json"
	"slices"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"
)

// dropSystemTags leaves out the tags that AWS and ACK put on a resource themselves.
func dropSystemTags(spec map[string]any) {
	const reason = "AWS or ACK set this tag, and it would no longer be true"
	isSystem := func(key string) bool { return strings.HasPrefix(key, "aws:") || strings.HasPrefix(key, ackAnnotation) }
	for key, value := range asMap(spec["tags"]) {
		if isSystem(key) {
			leave(value, reason)
			delete(asMap(spec["tags"]), key)
		}
	}
	if tags := asList(spec["tags"]); tags != nil {
		spec["tags"] = slices.DeleteFunc(tags, func(tag any) bool {
			if isSystem(peek(get(tag, "key"))) {
				leave(tag, reason)
				return true
			}
			return false
		})
	}
}

// dropEmpty removes the attributes that SQS and SNS report as "" when they are not set.
func dropEmpty(spec map[string]any) {
	for key, value := range spec {
		if l, ok := value.(*leaf); ok && l.value == "" {
			take(cut(spec, key))
		}
	}
}

func (c *conversion) ackQueue(o *object, spec map[string]any) {
	dropEmpty(spec)
	o.resolve("kmsMasterKeyRef", "kmsMasterKeyID", "KMSKey", "id")
	parseDocuments(spec, "redrivePolicy", "redriveAllowPolicy")
	if takeIf(spec["fifoQueue"], "false") { // SQS refuses the attribute on a standard queue
		delete(spec, "fifoQueue")
	}
	dropSystemTags(spec)
	put(spec, "tags", pairsOf(cut(spec, "tags"), "Key", "Value"))
	if spec["queueName"] == nil {
		identifyQueue(o, o.known["queueurl"])
	}
	c.attachPolicy(o, "SQSQueuePolicy", "Queues")
}

func (c *conversion) ackTopic(o *object, spec map[string]any) {
	dropEmpty(spec)
	o.resolve("kmsMasterKeyRef", "kmsMasterKeyID", "KMSKey", "id")
	parseDocuments(spec, "dataProtectionPolicy")
	dropSystemTags(spec)
	if name := parseARN(o.known["arn"]).Resource; name != "" && spec["TopicName"] == nil {
		spec["TopicName"] = name
	}
	for _, protocol := range []string{"application", "firehose", "http", "lambda", "sqs"} {
		for _, outcome := range []string{"SuccessFeedbackRole", "FailureFeedbackRole"} {
			o.resolve(protocol+outcome+"Ref", protocol+outcome+"ARN", "IAMRole", "arn")
		}
		for _, key := range []string{"SuccessFeedbackRoleARN", "FailureFeedbackRoleARN", "SuccessFeedbackSampleRate"} {
			move(spec, protocol+key, protocol+"."+key)
		}
		if logging := asMap(spec[protocol]); logging != nil {
			logging["Protocol"] = strings.Replace(protocol, "http", "http/s", 1)
			move(spec, protocol, "DeliveryStatusLogging[]")
		}
	}
	c.attachPolicy(o, "SNSTopicPolicy", "Topics")
}

func (c *conversion) ackSubscription(o *object, spec map[string]any) {
	dropEmpty(spec)
	o.resolve("topicRef", "topicARN", "SNSTopic", "arn")
	o.resolve("subscriptionRoleRef", "subscriptionRoleARN", "IAMRole", "arn")
	parseDocuments(spec, "deliveryPolicy", "filterPolicy", "redrivePolicy")
}

func (c *conversion) ackTable(o *object, spec map[string]any) {
	o.resolve("sseSpecification.kmsMasterKeyRef", "sseSpecification.kmsMasterKeyID", "KMSKey", "arn")
	parseDocuments(spec, "resourcePolicy")
	dropSystemTags(spec)
	move(spec, "continuousBackups", "PointInTimeRecoverySpecification", "timeToLive", "TimeToLiveSpecification",
		"sseSpecification.enabled", "sseSpecification.SSEEnabled", "resourcePolicy", "resourcePolicy.PolicyDocument")
	if on := takeIf(spec["contributorInsights"], "ENABLE", "ENABLED"); on || takeIf(spec["contributorInsights"], "DISABLE", "DISABLED") {
		put(spec, "ContributorInsightsSpecification.Enabled", on)
	}
	// In CloudFormation a stream is on when it is described at all.
	if enabled := cut(spec, "streamSpecification.streamEnabled"); takeIf(enabled, "false") {
		leave(cut(spec, "streamSpecification"), "the stream is off, so this had no effect")
	} else {
		takeIf(enabled, "true")
	}
	// DynamoDB reports a throughput of 0 for an on-demand table, and refuses it as input.
	if peek(spec["billingMode"]) == "PAY_PER_REQUEST" {
		for _, owner := range append([]any{spec}, asList(spec["globalSecondaryIndexes"])...) {
			eachLeaf(cut(asMap(owner), "provisionedThroughput"), func(l *leaf) {
				l.taken = peek(l) == "0"
				l.reason = "an on-demand table has no provisioned throughput"
			})
		}
	}
	leave(spec["tableReplicas"], "a table with replicas is the kind DynamoDBGlobalTable; write it as that before you adopt it")
}

func (c *conversion) ackRepository(o *object, spec map[string]any) {
	dropEmpty(spec)
	parseDocuments(spec, "policy")
	dropSystemTags(spec)
	move(spec, "policy", "RepositoryPolicyText", "lifecyclePolicy", "LifecyclePolicy.LifecyclePolicyText")
	c.ackRegistrySetting(o, spec)
}

func (c *conversion) ackRegistrySetting(o *object, spec map[string]any) {
	o.resolve("encryptionConfiguration.kmsKeyRef", "encryptionConfiguration.kmsKey", "KMSKey", "arn")
	o.resolve("credentialRef", "credentialARN", "SecretsManagerSecret", "arn")
	o.resolve("customRoleRef", "customRoleARN", "IAMRole", "arn")
	moveInEach(spec["imageTagMutabilityExclusionFilters"],
		"filter", "ImageTagMutabilityExclusionFilterValue", "filterType", "ImageTagMutabilityExclusionFilterType")
	leave(spec["registryID"], "the registry is that of the Account; check that it is this one")
}

// ackGateway serves every kind of API Gateway, since a field means the same in all that have it.
func (c *conversion) ackGateway(o *object, spec map[string]any) {
	o.resolve("apiRef", "apiID", "ApiGatewayV2Api", "id")
	o.resolve("authorizerRef", "authorizerID", "ApiGatewayV2Authorizer", "id")
	o.resolve("connectionRef", "connectionID", "ApiGatewayV2VpcLink", "id")
	o.resolve("deploymentRef", "deploymentID", "ApiGatewayV2Deployment", "id")
	o.resolve("domainRef", "domainName", "ApiGatewayV2DomainName", "id")
	o.resolve("targetRef", "target", "ApiGatewayV2Integration", "id")
	if target, ok := spec["target"].(expression); ok {
		spec["target"] = "integrations/" + target
	}
	dropSystemTags(spec)
	if peek(spec["autoDeploy"]) == "true" {
		leave(cut(spec, "deploymentID"), "a stage that deploys automatically cannot name a deployment")
	}
	if body, ok := spec["body"].(*leaf); ok {
		spec["body"] = openAPI(body)
		if spec["body"] == nil {
			delete(spec, "body")
		}
	}
	for status, mappings := range asMap(spec["responseParameters"]) {
		entry := map[string]any{}
		put(entry, "ResponseParameters", pairsOf(mappings, "Destination", "Source"))
		asMap(spec["responseParameters"])[status] = entry
	}
	// These two are free-form in CloudFormation, so the catalog cannot respell their keys.
	for _, key := range []string{"routeSettings", "requestParameters"} {
		for _, settings := range asMap(spec[key]) {
			for _, name := range sortedKeys(asMap(settings)) {
				move(asMap(settings), name, capitalize(name))
			}
		}
	}
}

// openAPI reads an API's body, which ACK holds as JSON or YAML text.
func openAPI(body *leaf) any {
	text := []byte(peek(body))
	if converted, err := kubeyaml.YAMLToJSONStrict(text); err == nil && !json.Valid(text) {
		body.value = string(converted)
	}
	return document(body)
}
