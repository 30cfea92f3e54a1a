package live

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/services"
)

func TestWritable(t *testing.T) {
	const keyPolicy = `'KeyPolicy':{'Id':'key-default-1','Statement':[{'Action':'kms:*','Effect':'Allow',` +
		`'Principal':{'AWS':'arn:aws:iam::111122223333:root'},'Resource':'*','Sid':'Enable IAM User Permissions'}],'Version':'2012-10-17'}`
	for _, c := range []struct{ name, kind, live, want string }{
		{
			"a plain queue", "SQSQueue", `{'Arn':'a','QueueUrl':'u','QueueName':'q','DelaySeconds':0,'VisibilityTimeout':'30',
			'SqsManagedSseEnabled':true,'Tags':[{'Key':'aws:cloudformation:stack-name','Value':'s'}]}`, `{'QueueName':'q'}`,
		},
		{"a queue with no encryption", "SQSQueue", `{'SqsManagedSseEnabled':false}`, `{'SqsManagedSseEnabled':false}`},
		{"a queue with a key", "SQSQueue", `{'SqsManagedSseEnabled':false,'KmsMasterKeyId':'k'}`, `{'KmsMasterKeyId':'k'}`},
		{"a tag with no value", "SQSQueue", `{'Tags':[{'Key':'a','Value':''}]}`, `{'Tags':[{'Key':'a','Value':''}]}`},
		{
			"a new bucket", "S3Bucket", `{'BucketEncryption':{'ServerSideEncryptionConfiguration':[{'BucketKeyEnabled':false,
			'ServerSideEncryptionByDefault':{'SSEAlgorithm':'AES256'}}]},'PublicAccessBlockConfiguration':{'BlockPublicAcls':true,
			'BlockPublicPolicy':true,'IgnorePublicAcls':true,'RestrictPublicBuckets':true}}`, `{}`,
		},
		{
			"a setting that is on by being there", "S3Bucket",
			`{'NotificationConfiguration':{'EventBridgeConfiguration':{'EventBridgeEnabled':true}}}`,
			`{'NotificationConfiguration':{'EventBridgeConfiguration':{'EventBridgeEnabled':true}}}`,
		},
		{"a group that lets all out", "EC2SecurityGroup", `{'SecurityGroupEgress':[{'IpProtocol':'-1','CidrIp':'0.0.0.0/0','ToPort':-1}]}`, `{}`},
		{"a group that lets nothing out", "EC2SecurityGroup", `{'SecurityGroupEgress':[]}`, `{'SecurityGroupEgress':[]}`},
		{"every type of ICMP", "EC2SecurityGroupIngress", `{'IpProtocol':'icmp','ToPort':-1}`, `{'IpProtocol':'icmp','ToPort':-1}`},
		{"a key's first policy", "KMSKey", `{'Arn':'arn:aws:kms:eu-west-1:111122223333:key/k',` + keyPolicy + `}`, `{}`},
		{"that of another AWS account", "KMSKey", `{'Arn':'arn:aws:kms:eu-west-1:444455556666:key/k',` + keyPolicy + `}`, `{` + keyPolicy + `}`},
		{
			"a cluster's member", "RDSDBInstance", `{'DBClusterIdentifier':'c','MasterUsername':'u','DBParameterGroupName':'default.aurora-mysql8.0',
			'MasterUserSecret':{'SecretArn':'s'},'PreferredMaintenanceWindow':'w'}`, `{'DBClusterIdentifier':'c','PreferredMaintenanceWindow':'w'}`,
		},
		{
			"a load balancer", "ElasticLoadBalancingV2LoadBalancer", `{'Type':'network','Subnets':['a'],'SubnetMappings':[{'SubnetId':'a'}],
			'LoadBalancerAttributes':[{'Key':'access_logs.s3.bucket','Value':''},{'Key':'deletion_protection.enabled','Value':'false'},
			{'Key':'load_balancing.cross_zone.enabled','Value':'true'}]}`,
			`{'LoadBalancerAttributes':[{'Key':'load_balancing.cross_zone.enabled','Value':'true'}],'Subnets':['a'],'Type':'network'}`,
		},
		{
			"a pool's attributes", "CognitoUserPool", `{'Schema':[{'Name':'sub','Required':true},{'Name':'name','Required':false,'Mutable':true},
			{'Name':'email','Required':true},{'Name':'custom:tenant','Required':false,'Mutable':true}]}`,
			`{'Schema':[{'Name':'email','Required':true},{'Mutable':true,'Name':'tenant'}]}`,
		},
		{
			"a filter with no tags", "S3Bucket", `{'IntelligentTieringConfigurations':[{'Id':'a','TagFilters':[null]}]}`,
			`{'IntelligentTieringConfigurations':[{'Id':'a'}]}`,
		},
		{"a default from the schema", "CloudWatchAlarm", `{'ActionsEnabled':true}`, `{}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			kind, model := typeOf(t, c.kind), modelOf(t, c.live)
			written := Writable(kind, model)
			assert.Equal(t, c.want, shown(written))
			assert.Empty(t, summary(Compare(kind, written, model)))
		})
	}
}

func TestCompareKnowsTheServices(t *testing.T) {
	checkComparisons(t, []comparisonCase{
		{"a default, written", "SQSQueue", `{'FifoQueue':false,'DelaySeconds':0}`, `{'DelaySeconds':0}`, ""},
		{"no default", "SQSQueue", `{}`, `{'VisibilityTimeout':31}`, "VisibilityTimeout: 31 > "},
		{"a default object that is not there", "LambdaFunction", `{'Architectures':['x86_64']}`, `{}`, "Architectures:  > ['x86_64']"},
		{"chosen by AWS", "RDSDBInstance", `{}`, `{'PreferredBackupWindow':'03:00-03:30','EngineVersion':'16.3'}`, ""},
		{"reset by a silent template", "RDSDBInstance", `{}`, `{'VPCSecurityGroups':['sg-1']}`, "VPCSecurityGroups: ['sg-1'] > "},
		{
			"capitals and releases", "RDSDBInstance", `{'DBInstanceIdentifier':'Shop','EngineVersion':'16','DBName':'Shop'}`,
			`{'DBInstanceIdentifier':'shop','EngineVersion':'16.3','DBName':'shop'}`, "DBName: 'shop' > 'Shop'",
		},
		{"another release", "RDSDBInstance", `{'EngineVersion':'16.1'}`, `{'EngineVersion':'16.10'}`, "EngineVersion: '16.10' > '16.1'"},
		{"any order", "IAMRole", `{'ManagedPolicyArns':['a','b']}`, `{'ManagedPolicyArns':['b','a']}`, ""},
		{
			"one item more", "IAMRole", `{'ManagedPolicyArns':['a','b']}`, `{'ManagedPolicyArns':['b','c','a']}`,
			"ManagedPolicyArns: ['b','c','a'] > ['b','a']",
		},
		{
			"a document as text", "ECRRepository", "{'LifecyclePolicy':{'LifecyclePolicyText':'{`a`:1, `b`:2}'}}",
			"{'LifecyclePolicy':{'LifecyclePolicyText':'{`b`:2,`a`:1}','RegistryId':'1'}}", "",
		},
		{"settings", "SQSQueue", `{'RedrivePolicy':{'maxReceiveCount':'5'}}`, "{'RedrivePolicy':'{`maxReceiveCount`:5}'}", ""},
		{"a domain", "Route53HostedZone", `{'Name':'Example.com'}`, `{'Name':'example.com.'}`, ""},
		{"a name", "LambdaPermission", `{'FunctionName':'f'}`, `{'FunctionName':'arn:aws:lambda:eu-west-1:111122223333:function:f'}`, ""},
		{
			"a statement more", "S3BucketPolicy", `{'PolicyDocument':{'Statement':{'Effect':'Allow'}}}`,
			`{'PolicyDocument':{'Statement':[{'Effect':'Allow'},{'Effect':'Deny'}]}}`,
			"PolicyDocument: {'Statement':[{'Effect':'Allow'},{'Effect':'Deny'}],'Version':'2008-10-17'} > " +
				"{'Statement':[{'Effect':'Allow'}],'Version':'2008-10-17'}",
		},
	})
}

func TestWhatIsHiddenMatchesNoMoreThanItself(t *testing.T) {
	role, unknown := typeOf(t, "IAMRole"), diff.Call{"Ref": "P"}
	wanted := Model{"ManagedPolicyArns": []any{unknown, "a"}}
	assert.Equal(t, "ManagedPolicyArns.0 is unknown", summary(Compare(role, wanted, modelOf(t, `{'ManagedPolicyArns':['a','b']}`))))
	assert.Len(t, Compare(role, wanted, modelOf(t, `{'ManagedPolicyArns':['a','b','c']}`)).Differences, 1)

	wanted = Model{"ManagedPolicyArns": []any{services.Opaque("hush"), "a"}}
	assert.Equal(t, "ManagedPolicyArns: (secret) > ['(secret)','a']; ManagedPolicyArns.0 is secret",
		summary(Compare(role, wanted, modelOf(t, `{'ManagedPolicyArns':['hush','b']}`))))
}

func TestSecretPaths(t *testing.T) {
	for kind, c := range map[string]struct {
		live string
		want [][]string
	}{
		"SSMParameter":          {`{'Name':'n','Value':'v'}`, [][]string{{"Value"}}},
		"CognitoUserPoolClient": {`{'ClientSecret':'s','GenerateSecret':true}`, [][]string{{"ClientSecret"}}},
		"LambdaFunction":        {`{'Environment':{'Variables':{'A':'1'}}}`, [][]string{{"Environment", "Variables", "A"}}},
		"DMSEndpoint":           {`{'Password':'p','Username':'u'}`, [][]string{{"Password"}}},
		"ECSTaskDefinition": {
			`{'ContainerDefinitions':[{'Environment':[{'Name':'A','Value':'1'}]}]}`,
			[][]string{{"ContainerDefinitions", "0", "Environment", "0", "Value"}},
		},
	} {
		assert.Equal(t, c.want, SecretPaths(typeOf(t, kind), modelOf(t, c.live)), kind)
	}
}

// filled is a value with every field of a shape set: to its zero, or to something else.
func filled(shape *catalog.Shape, depth int, zero bool) any {
	switch shape.Kind {
	case catalog.Object:
		fields := map[string]any{}
		for _, field := range shape.Fields {
			if depth < 4 {
				fields[field.Name] = filled(field.Shape, depth+1, zero)
			}
		}
		return fields
	case catalog.List:
		return []any{filled(shape.Elem, depth+1, zero), filled(shape.Elem, depth+1, !zero)}
	case catalog.Map:
		return map[string]any{"k": filled(shape.Elem, depth+1, zero)}
	case catalog.Union:
		return filled(shape.Options[0], depth, zero)
	case catalog.JSON:
		return map[bool]any{true: map[string]any{}, false: map[string]any{"k": nil, "l": []any{}}}[zero]
	case catalog.Boolean:
		return !zero
	case catalog.String:
		return map[bool]string{false: "text"}[zero]
	default:
		return map[bool]json.Number{true: "0", false: "7"}[zero]
	}
}

func TestEveryTypeMatchesWhatWritableGives(t *testing.T) {
	for _, entry := range catalog.Kinds() {
		kind := typeOf(t, entry.Kind)
		for _, zero := range []bool{false, true} {
			model := filled(kind.Properties, 0, zero).(Model)
			for _, d := range Compare(kind, Writable(kind, model), model).Differences {
				t.Errorf("%s: %v differs: %.200s > %.200s", entry.Kind, d.Path, shown(d.Live), shown(d.Wanted))
			}
		}
	}
}

func TestTheServicesNameOnlyPathsThatTheCatalogHas(t *testing.T) {
	for _, kind := range services.Kinds(func(*services.Type) bool { return true }) {
		root := rootOf(typeOf(t, kind), nil)
		l := root.known.Live
		for _, pattern := range slices.Concat(slices.Collect(maps.Keys(l.Defaults)), slices.Collect(maps.Keys(l.DefaultPairs)), l.Off, l.Chosen,
			l.Choices, l.Inherited.Paths, l.Unordered, l.Ordered, l.AnyCase, l.DomainNames, l.Documents, l.Settings, l.NamesOrARNs, l.Releases,
			root.known.Secrets.Values, l.Directives, slices.Collect(maps.Keys(l.Implied)), slices.Collect(maps.Keys(l.Prefixes))) {
			at := root
			for name := range strings.SplitSeq(pattern, ".") {
				if name == "*" && at.is(catalog.List) {
					at = at.item(0)
				} else {
					at = at.key(name)
				}
			}
			assert.NotNil(t, at.shape, "%s: %s", kind, pattern)
			assert.True(t, !at.in(l.Off) || at.is(catalog.Boolean), "%s: %s is no boolean", kind, pattern)
			if text, is := l.Defaults[pattern].(services.JSON); is {
				assert.NotNil(t, documentIn(string(text)), "%s: %s", kind, pattern)
			}
		}
	}
}
