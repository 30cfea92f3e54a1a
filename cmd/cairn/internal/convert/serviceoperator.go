package convert

import (
	"cmp"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const serviceOperatorGroup = "service-operator.aws"

// serviceOperatorKinds follows the templates that the archived operator shipped.
var serviceOperatorKinds = map[string]struct {
	kind    string
	convert func(c *conversion, o *object, spec map[string]any)
}{
	"S3Bucket":        {"S3Bucket", (*conversion).oldBucket},
	"SQSQueue":        {"SQSQueue", (*conversion).oldQueue},
	"DynamoDB":        {"DynamoDBTable", (*conversion).oldTable},
	"ECRRepository":   {"ECRRepository", (*conversion).oldRepository},
	"SNSTopic":        {"SNSTopic", (*conversion).oldTopic},
	"SNSSubscription": {"SNSSubscription", (*conversion).oldSubscription},
	"ElastiCache":     {"ElastiCacheCacheCluster", (*conversion).oldCache},
}

func (c *conversion) convertServiceOperator(in *input) {
	rule, ok := serviceOperatorKinds[in.kind]
	if in.kind == "CloudFormationTemplate" {
		in.skip("save data.template as a file and convert that; the objects that name it are converted as if they used the stock template")
		return
	}
	if !ok {
		in.skip("the AWS Service Operator has no such kind")
		return
	}
	o := c.add(in, rule.kind)
	spec := asMap(in.tree["spec"])
	dropUnset(spec)
	for _, key := range []string{"cloudFormationTemplateName", "cloudFormationTemplateNamespace"} {
		leave(spec[key], "the output follows the stock template; compare it with yours, or convert your template")
	}
	takeAll(spec["rollbackCount"]) // the operator's own counter
	takeAll(in.tree["output"])
	for _, value := range asMap(in.tree["output"]) {
		o.live = o.live || peek(value) != ""
	}
	o.live = o.live || strings.HasPrefix(peek(get(in.tree, "status.resourceStatus")), "UPDATE_") ||
		peek(get(in.tree, "status.resourceStatus")) == "CREATE_COMPLETE"
	o.Spec.Region = parseARN(peek(get(in.tree, "status.stackID"))).Region
	takeAll(in.tree["additionalResources"])

	rule.convert(c, o, spec)
	c.advise("pods that read the AWS Service Operator's ConfigMaps and Services must move to Cairn's, " +
		"which are named <name>-<kind in lower case> and have keys in UPPER_SNAKE")
	c.advise(releaseFromServiceOperator)
	c.advise(releaseFromStack)
}

// dropUnset removes the zeros that the operator wrote back for fields that were never set.
func dropUnset(spec map[string]any) {
	for key, value := range spec {
		if nested := asMap(value); nested != nil {
			dropUnset(nested)
			continue
		}
		zeroHasMeaning := key == "visibilityTimeout" || key == "autoMinorVersionUpgrade"
		if l, ok := value.(*leaf); ok && (l.value == "" || !zeroHasMeaning && takeIf(l, "0", "false")) {
			take(cut(spec, key))
		}
	}
}

func output(o *object, key string) string { return peek(get(o.from.tree, "output."+key)) }

// carry moves fields that have the same name on both sides.
func carry(o *object, spec map[string]any, keys ...string) {
	for _, key := range keys {
		put(o.properties, key, spec[key])
	}
}

func warnIgnored(o *object, spec map[string]any, key string) {
	if spec[key] != nil {
		o.from.note("spec."+key, "the stock template ignored this, and Cairn will apply it")
	}
}

func (c *conversion) oldBucket(o *object, spec map[string]any) {
	name := cmp.Or(output(o, "bucketName"), o.Name)
	o.properties["BucketName"] = name
	carry(o, spec, "accessControl")
	if takeIf(spec["versioning"], "true") {
		put(o.properties, "VersioningConfiguration.Status", "Enabled")
	}
	leave(spec["logging"], "logging is not enabled, so this had no effect")
	if takeIf(get(spec, "logging.enabled"), "true") {
		logs := c.companion(o, "S3Bucket", o.Name+"-logging")
		logs.properties = map[string]any{"BucketName": name + "logging", "AccessControl": "LogDeliveryWrite"}
		put(logs.properties, "OwnershipControls.Rules", aclsEnabled())
		put(o.properties, "LoggingConfiguration.DestinationBucketName", o.refer(logs.id(), "id", ""))
		put(o.properties, "LoggingConfiguration.LogFilePrefix", get(spec, "logging.prefix"))
	}
	if acl := peek(spec["accessControl"]); acl != "" && acl != "Private" {
		put(o.properties, "OwnershipControls.Rules", aclsEnabled())
	}
	leave(spec["website"], "the website is not enabled, so this had no effect")
	if takeIf(get(spec, "website.enabled"), "true") {
		c.oldWebsite(o, spec, name)
	}
	if o.live {
		o.from.lose("", "the stock template's lifecycle rule GlacierRule, which deletes objects under the prefix Archive after 365 days; "+
			"add it to lifecycleConfiguration if you rely on it")
	}
}

// aclsEnabled returns the ownership rules that every bucket had when the operator was written. S3 now refuses ACLs without them.
func aclsEnabled() []any { return []any{map[string]any{"ObjectOwnership": "ObjectWriter"}} }

func (c *conversion) oldWebsite(o *object, spec map[string]any, name string) {
	put(o.properties, "WebsiteConfiguration.IndexDocument", "index.html")
	put(o.properties, "WebsiteConfiguration.IndexDocument", get(spec, "website.indexPage"))
	put(o.properties, "WebsiteConfiguration.ErrorDocument", get(spec, "website.errorPage"))
	policy := c.companion(o, "S3BucketPolicy", o.Name)
	policy.known["bucket"] = name
	policy.properties["Bucket"] = policy.refer(o.id(), "id", "")
	put(policy.properties, "PolicyDocument.Statement", []any{map[string]any{
		"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": policy.refer(o.id(), "arn", "") + "/*",
	}})
	o.from.note("spec.website", "%s lets anyone read the bucket, as before; "+
		"a new bucket also needs publicAccessBlockConfiguration to allow that", policy.id())
}

func (c *conversion) oldQueue(o *object, spec map[string]any) {
	carry(o, spec, "delaySeconds", "maximumMessageSize", "messageRetentionPeriod",
		"receiveMessageWaitTimeSeconds", "visibilityTimeout", "fifoQueue")
	warnIgnored(o, spec, "delaySeconds")
	leave(spec["contentBasedDeduplication"], "it applies only to a FIFO queue, so it had no effect")
	if spec["fifoQueue"] != nil {
		carry(o, spec, "contentBasedDeduplication")
	}
	identifyQueue(o, output(o, "queueURL"))
	if takeIf(spec["usedeadletterQueue"], "true") {
		dead := c.companion(o, "SQSQueue", o.Name+"-dead-letter")
		carry(dead, spec, "fifoQueue")
		identifyQueue(dead, output(o, "deadLetterQueueURL"))
		o.properties["RedrivePolicy"] = map[string]any{"deadLetterTargetArn": o.refer(dead.id(), "arn", ""), "maxReceiveCount": 5}
	}
}

func identifyQueue(o *object, url string) {
	if url != "" {
		o.known["queueurl"] = url
		o.properties["QueueName"] = url[strings.LastIndex(url, "/")+1:]
	}
}

func (c *conversion) oldTable(o *object, spec map[string]any) {
	o.properties["TableName"] = cmp.Or(output(o, "tableName"), o.Name)
	var keys, definitions []any
	for _, key := range [][2]string{{"hashAttribute", "HASH"}, {"rangeAttribute", "RANGE"}} {
		name := get(spec, key[0]+".name")
		keyType := get(spec, key[0]+".type")
		if name == nil {
			continue
		}
		if keyType == nil || o.live && peek(keyType) != "S" && spec["cloudFormationTemplateName"] == nil {
			leave(keyType, "the stock template made every key a string, and the output matches the live table")
			keyType = "S"
		}
		keys = append(keys, map[string]any{"AttributeName": name, "KeyType": key[1]})
		definitions = append(definitions, map[string]any{"AttributeName": name, "AttributeType": keyType})
	}
	o.properties["KeySchema"] = keys
	o.properties["AttributeDefinitions"] = definitions
	for _, key := range []string{"readCapacityUnits", "writeCapacityUnits"} {
		put(o.properties, "ProvisionedThroughput."+key, 5)
		put(o.properties, "ProvisionedThroughput."+key, spec[key])
	}
}

func (c *conversion) oldRepository(o *object, _ map[string]any) {
	o.properties["RepositoryName"] = cmp.Or(output(o, "repositoryName"), o.Name)
}

func (c *conversion) oldTopic(o *object, _ map[string]any) {
	o.known["arn"] = output(o, "topicARN")
	if name := parseARN(o.known["arn"]).Resource; name != "" {
		o.properties["TopicName"] = name
	}
}

func (c *conversion) oldSubscription(o *object, spec map[string]any) {
	o.known["arn"] = output(o, "subscriptionARN")
	carry(o, spec, "protocol", "endpoint")
	leave(spec["queueURL"], "the operator ignored this and took the URL from the queue")
	topic := v1alpha1.ObjectReference{Kind: "SNSTopic", Name: take(spec["topicName"])}
	if topic.Name == "" {
		return
	}
	o.properties["TopicArn"] = o.refer(topic, "arn", "")
	if peek(spec["protocol"]) == "sqs" && peek(spec["endpoint"]) != "" {
		queue := v1alpha1.ObjectReference{Kind: "SQSQueue", Name: take(spec["endpoint"])}
		o.properties["endpoint"] = o.refer(queue, "arn", "")
		o.feeds = append(o.feeds, feed{queue, v1alpha1.Source{Kind: topic.Kind, Name: topic.Name}})
	}
}

func (c *conversion) oldCache(o *object, spec map[string]any) {
	o.properties = map[string]any{"ClusterName": o.Name, "engine": "redis", "cacheNodeType": "cache.m5.large", "numCacheNodes": 1}
	carry(o, spec, "autoMinorVersionUpgrade", "azMode", "cacheNodeType", "cacheParameterGroupName", "cacheSubnetGroupName", "engine",
		"engineVersion", "notificationTopicArn", "numCacheNodes", "port", "preferredMaintenanceWindow", "preferredAvailabilityZone",
		"preferredAvailabilityZones", "snapshotWindow", "vpcSecurityGroupIds")
	warnIgnored(o, spec, "notificationTopicArn")
	for _, key := range []string{"preferredAvailabilityZones", "vpcSecurityGroupIds"} {
		if list := take(spec[key]); list != "" {
			o.properties[key] = splitList(list)
		}
	}
	o.Spec.Outputs.Service = &v1alpha1.ServiceTarget{}
}

// splitList reads a CommaDelimitedList as CloudFormation does.
func splitList(text string) []any {
	var list []any
	for item := range strings.SplitSeq(text, ",") {
		list = append(list, strings.TrimSpace(item))
	}
	return list
}
