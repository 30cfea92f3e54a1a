package templates

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/lambda"
	"github.com/awslabs/goformation/v7/cloudformation/sns"
	"github.com/awslabs/goformation/v7/cloudformation/sqs"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	fieldAllowFrom     = "spec.allowFrom"
	maxQueueStatements = 20

	serviceAPI  = "apigateway.amazonaws.com"
	serviceLogs = "logs.amazonaws.com"
	serviceS3   = "s3.amazonaws.com"
	serviceSNS  = "sns.amazonaws.com"
)

// sourceKinds gives the principal that each kind delivers as, and the service in its source ARN.
var sourceKinds = map[string]struct{ principal, arnService string }{
	"ApiGatewayRestApi":                 {serviceAPI, "execute-api"},
	"ApiGatewayV2Api":                   {serviceAPI, "execute-api"},
	"CloudFrontDistribution":            {"cloudfront.amazonaws.com", "cloudfront"},
	"CloudWatchAlarm":                   {"cloudwatch.amazonaws.com", "cloudwatch"},
	"CognitoUserPool":                   {"cognito-idp.amazonaws.com", "cognito-idp"},
	"ElasticLoadBalancingV2TargetGroup": {"elasticloadbalancing.amazonaws.com", "elasticloadbalancing"},
	"EventsRule":                        {"events.amazonaws.com", "events"},
	"LogsLogGroup":                      {serviceLogs, "logs"},
	"S3Bucket":                          {serviceS3, "s3"},
	"SNSTopic":                          {serviceSNS, "sns"},
	"SecretsManagerSecret":              {"secretsmanager.amazonaws.com", "secretsmanager"},
}

// sender is one entry of allowFrom, worked out.
type sender struct {
	// id depends only on the entry itself, so that reordering the list replaces nothing.
	id        string
	service   string
	principal any
	// arn is nil for a service alone.
	arn any
}

// needsAccount is true where no ARN says whose the source is. Anyone could make a bucket of a name that is free.
func (s sender) needsAccount() bool { return s.arn == nil || s.service == serviceS3 }

func (b *builder) addAllowFrom() {
	byID := map[string]sender{}
	for i, source := range b.object.Spec.AllowFrom {
		if s, ok := b.senderOf(source, fmt.Sprintf("%s[%d]", fieldAllowFrom, i)); ok {
			byID[s.id] = s
		}
	}
	var senders []sender
	for _, id := range sortedKeys(byID) {
		senders = append(senders, byID[id])
	}
	if len(senders) == 0 {
		return
	}
	switch b.object.Kind {
	case "SQSQueue":
		b.addQueuePolicy(senders)
	case "SNSTopic":
		b.addTopicPolicy(senders)
	case "LambdaFunction":
		b.addPermissions(senders)
	case "KMSKey":
		b.addKeyPolicy(senders)
	}
}

// serviceOf returns the principal that an entry names or implies, or "".
func serviceOf(source v1alpha1.Source) string {
	ref, _ := wholeReference(source.ARN)
	if service := cmp.Or(source.Service, sourceKinds[cmp.Or(source.Kind, ref.Kind)].principal); service != "" || source.Kind != "" {
		return service
	}
	for _, kind := range sourceKinds {
		if arnService(source.ARN) == kind.arnService {
			return kind.principal
		}
	}
	return ""
}

// arnService reads the service from an ARN whose partition may be a reference.
func arnService(arn string) string {
	if fields := strings.Split(strings.Replace(arn, "$(aws:partition)", "aws", 1), ":"); len(fields) > 2 {
		return fields[2]
	}
	return ""
}

func (b *builder) senderOf(source v1alpha1.Source, field string) (sender, bool) {
	if source.Namespace == b.object.Namespace && source.Name != "" {
		source.Namespace = ""
	}
	target := v1alpha1.ObjectReference{Kind: source.Kind, Name: source.Name, Namespace: source.Namespace}
	alone := source.Service != "" && source == v1alpha1.Source{Service: source.Service}
	s := sender{service: serviceOf(source)}
	switch {
	case !alone && !b.checkNaming(target, source.ARN, field):
		return s, false
	case source.Name != "" && (source.Kind == "" || notAlphanumeric.MatchString(source.Kind)):
		b.refuse(field+".kind", "must be the kind of the object that name names, such as SNSTopic")
		return s, false
	case s.service == "":
		b.refuse(field, "Cairn cannot tell which AWS service delivers for this source: add service, or use one of the kinds %s", strings.Join(sortedKeys(sourceKinds), ", "))
		return s, false
	}
	s.id = stored.SenderName(source.Kind, source.Namespace, source.Name, source.ARN, source.Service)
	s.principal = b.servicePrincipal(s.service, field+".service")
	if s.service == "cloudwatch.amazonaws.com" && b.object.Kind == "LambdaFunction" {
		s.principal = "lambda.alarms.cloudwatch.amazonaws.com"
	}
	if source.ARN != "" {
		s.arn = b.computed(source.ARN, field+".arn", "source "+s.service, s.sourceARN)
	} else if !alone {
		s.arn = b.namedSource(s, target, field)
	}
	return s, true
}

func (b *builder) namedSource(s sender, target v1alpha1.ObjectReference, field string) any {
	if sourceKinds[target.Kind].principal == serviceAPI {
		return b.regionalARN("execute-api", target, field, b.valueOf(outputOf(target, outputID, field)), "/*")
	}
	need := outputOf(target, outputARN, field)
	need.PreferPlanned = true
	if s.service == serviceLogs {
		return b.derivedFrom(need, " bare", func(arn string) (string, error) { return bareLogGroup(arn), nil })
	}
	return b.valueOf(need)
}

// sourceARN checks an ARN that the user gave. It may be a pattern, but never one that spans AWS accounts.
func (s sender) sourceARN(arn string) (string, error) {
	parts := arnParts.FindStringSubmatch(arn)
	switch {
	case s.service == serviceAPI && (parts == nil || parts[1] != "execute-api"):
		return "", errors.New("an API calls as arn:PARTITION:execute-api:REGION:ACCOUNT:API_ID; give that, or the API's kind and name")
	case parts == nil || parts[3] == "" && !s.needsAccount():
		return "", errors.New("must be an ARN that names its AWS account, arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE")
	case s.service == serviceAPI && !strings.Contains(parts[4], "/"):
		return arn + "/*", nil
	case s.service == serviceLogs:
		return bareLogGroup(arn), nil
	default:
		return arn, nil
	}
}

func (s sender) statement(resource any, actions ...string) statement {
	condition := map[string]any{}
	if s.arn != nil {
		condition["ArnLike"] = map[string]any{"aws:SourceArn": s.callerARN()}
	}
	if s.needsAccount() {
		condition["StringEquals"] = map[string]any{"aws:SourceAccount": accountID}
	}
	return statement{
		"Sid": s.id, "Effect": "Allow", "Principal": map[string]any{"Service": s.principal},
		"Action": anyList(actions), "Resource": resource, "Condition": condition,
	}
}

// callerARN is the ARN as the service presents it.
func (s sender) callerARN() any {
	if s.service == serviceLogs {
		return concat(s.arn, ":*")
	}
	return s.arn
}

func (b *builder) addQueuePolicy(senders []sender) {
	if len(senders) > maxQueueStatements {
		b.refuse(fieldAllowFrom, "SQS allows %d statements in a queue's policy: use fewer sources, an arn with a wildcard, or service alone", maxQueueStatements)
	}
	var statements []any
	for _, s := range senders {
		statements = append(statements, s.statement(getAtt(MainResource, "Arn"), "sqs:SendMessage"))
	}
	b.addCompanion(stored.PolicyResource, &sqs.QueuePolicy{}, map[string]any{"Queues": []any{refTo(MainResource)}, "PolicyDocument": policyOf(statements)})
}

func (b *builder) addTopicPolicy(senders []sender) {
	// A new policy takes the place of SNS's default one, so this repeats it.
	owner := allow([]string{
		"sns:AddPermission", "sns:DeleteTopic", "sns:GetTopicAttributes", "sns:ListSubscriptionsByTopic",
		"sns:Publish", "sns:RemovePermission", "sns:SetTopicAttributes", "sns:Subscribe",
	}, refTo(MainResource))
	owner["Sid"], owner["Principal"] = "Owner", map[string]any{"AWS": "*"}
	owner["Condition"] = map[string]any{"StringEquals": map[string]any{"AWS:SourceOwner": accountID}}
	statements := []any{owner}
	for _, s := range senders {
		statements = append(statements, s.statement(refTo(MainResource), "sns:Publish"))
	}
	b.addCompanion(stored.PolicyResource, &sns.TopicPolicy{}, map[string]any{"Topics": []any{refTo(MainResource)}, "PolicyDocument": policyOf(statements)})
}

func (b *builder) addPermissions(senders []sender) {
	for _, s := range senders {
		computed := map[string]any{"FunctionName": refTo(MainResource), "Principal": s.principal}
		if s.arn != nil {
			computed["SourceArn"] = s.callerARN()
		}
		if s.needsAccount() {
			computed["SourceAccount"] = accountID
		}
		b.addCompanion(s.id, &lambda.Permission{Action: "lambda:InvokeFunction"}, computed)
	}
}

func (b *builder) addKeyPolicy(senders []sender) {
	var statements []any
	if b.property("KeyPolicy") == nil {
		// KMS's default statement. Without it, nobody could manage the key again.
		root := allow([]string{"kms:*"}, "*")
		root["Sid"], root["Principal"] = "Owner", map[string]any{"AWS": concat("arn:", partition, ":iam::", accountID, ":root")}
		statements = append(statements, root)
	}
	for _, s := range senders {
		statements = append(statements, s.keyStatement())
	}
	b.extendPolicy("KeyPolicy", fieldAllowFrom, statements)
}

// keyStatement has the resource "*", which in a key's policy means that key.
func (s sender) keyStatement() statement {
	if s.service != serviceLogs {
		return s.statement("*", "kms:Decrypt", "kms:GenerateDataKey", "kms:GenerateDataKeyWithoutPlaintext")
	}
	// CloudWatch Logs uses a key as its regional principal, and names the group in the encryption context.
	group := s.arn
	if group == nil {
		group = concat("arn:", partition, ":logs:", region, ":", accountID, ":*")
	}
	result := s.statement("*", "kms:Decrypt", "kms:DescribeKey", "kms:Encrypt", "kms:GenerateDataKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo")
	result["Principal"] = map[string]any{"Service": concat("logs.", region, ".", urlSuffix)}
	result["Condition"] = map[string]any{"ArnLike": map[string]any{"kms:EncryptionContext:aws:logs:arn": group}}
	return result
}
