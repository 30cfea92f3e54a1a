package bootstrap

import (
	"io"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bootstrap/handlers"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

const (
	// readParameters is the one read of a value that a default kind cannot be read without.
	readParameters = "ssm:GetParameters"

	// showsKeys describe a resource together with a key to it, such as a tunnel's. Only drift detection gets them.
	showsKeys = "ds:DescribeDirectories ec2:DescribeVpnConnections ivs:GetChannel thinclient:GetEnvironment thinclient:ListEnvironments"

	// revealing show code, variables, headers or names, in which people do keep secrets. Only a kind of the action's own service
	// gets one, since it cannot be read without.
	revealing = `apigateway:GET apprunner:DescribeService appsync:GetFunction appsync:GetGraphqlApiEnvironmentVariables appsync:GetResolver
		autoscaling:DescribeLaunchConfigurations batch:DescribeJobDefinitions bedrock:GetFlow bedrock:GetFlowVersion
		cloudfront:GetDistribution cloudfront:GetDistributionConfig cloudfront:GetFunction cloudfront:ListDistributions codepipeline:GetPipeline
		cognito-idp:DescribeUserPoolClient cognito-idp:ListUsers ec2:DescribeInstanceAttribute ec2:DescribeSpotFleetRequests
		ecs:DescribeTaskDefinition elasticbeanstalk:DescribeConfigurationSettings glue:GetJob glue:GetTrigger iot:GetTopicRule lambda:GetFunction
		lambda:GetFunctionConfiguration lambda:GetLayerVersion lambda:ListFunctions lambda:ListVersionsByFunction lightsail:GetContainerServices
		pipes:DescribePipe s3:ListBucket sagemaker:Describe*JobDefinition sagemaker:DescribeAppImageConfig sagemaker:DescribeInferenceComponent
		sagemaker:DescribeModelPackage sagemaker:DescribeMonitoringSchedule sagemaker:ListAppImageConfigs ssm:GetDocument
		states:DescribeStateMachine`
)

// liveReads are what Cloud Control needs to read one kind. They take no wider family of actions, as those for drift do,
// since they are meant for what is somebody else's.
type liveReads struct {
	kind    string
	actions []string
	// withheld are declared too, and would show a secret or data.
	withheld []string
}

func liveReadsOf(kind catalog.Entry, listing bool) liveReads {
	declared := handlers.Of(kind.Type)
	needed, lists := declared.Read, declared.List
	for _, extra := range additionsFor(kind) {
		// The rest are for what Cairn puts in a stack, or only keep an old right.
		if extra.to != withCompanionSecret && extra.evidence != released {
			needed, lists = append(needed, strings.Fields(extra.reads)...), append(lists, strings.Fields(extra.lists)...)
		}
	}
	if listing {
		needed = append(needed, lists...)
	}
	r := liveReads{kind: kind.Kind}
	for _, action := range needed {
		service, _, _ := strings.Cut(action, ":")
		switch {
		case touches(showsData+" "+showsKeys+" kms:Decrypt", action),
			touches(revealing, action) && !slices.Contains(prefixesOf(kind.Type), service):
			r.withheld = append(r.withheld, action)
		case showsOnlyConfiguration(action):
			r.actions = append(r.actions, action)
		}
	}
	return r
}

func liveReadsOfEach(kinds []catalog.Entry, listing bool) (each []liveReads) {
	for _, kind := range kinds {
		each = append(each, liveReadsOf(kind, listing))
	}
	return each
}

func allOf(each []liveReads) (actions, withheld []string) {
	for _, one := range each {
		actions, withheld = append(actions, one.actions...), append(withheld, one.withheld...)
	}
	// One kind may be given what another is not.
	return sortedSet(actions), slices.DeleteFunc(sortedSet(withheld), func(action string) bool { return covers(actions, action) })
}

// noteReach says which reads may be denied, and which may show a secret. who is whatever gives the rights.
func noteReach(w io.Writer, who, advice string, each []liveReads) {
	var unread []string
	for _, one := range each {
		if len(one.actions) == 0 {
			unread = append(unread, one.kind)
		}
	}
	actions, withheld := allOf(each)
	note(w, who+" knows no reads for %s; Cloud Control may be unable to read them at all", unread)
	note(w, who+" leaves out %s, which show secrets or data, so a read that needs one is denied; "+advice, withheld)
	note(w, who+" gives %s, which also show any secret in those resources' code, variables, headers or names",
		slices.DeleteFunc(actions, func(action string) bool { return !touches(revealing, action) }))
}

// WriteReaderPolicy writes the IAM policy with which a person can read these kinds through Cloud Control, and list them if asked.
func WriteReaderPolicy(out, notes io.Writer, kinds []catalog.Entry, listing bool) error {
	var own []string
	for _, action := range cfn.Actions() {
		if action.Scope == cfn.ScopeLiveRead || listing && action.Scope == cfn.ScopeLiveListing {
			own = append(own, action.Name)
		}
	}
	each := liveReadsOfEach(kinds, listing)
	actions, _ := allOf(each)
	p := policyOf(allow("CloudControl", spaced(own), "*"), allow(liveSid, spaced(actions), "*"), notAPIKeys("*", actions))
	noteReach(notes, "the policy", "add it for just those resources", each)
	if p.size() > maxManagedPolicy {
		note(notes, "the policy is too large for one of IAM's managed policies; name fewer kinds, or use AWS's %s", []string{"ReadOnlyAccess"})
	}
	return ui.WriteJSON(out, p)
}
