package bootstrap

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
)

const (
	// readVerbs leave out the writes that some read handlers declare.
	readVerbs = "*:BatchGet* *:Describe* *:Get* *:List*"

	// showsData are the declared reads that return data or a credential.
	showsData = secretValues + ` amplify:GetApp amplify:GetBranch amplify:ListApps amplify:ListBranches
		appconfig:GetHostedConfigurationVersion appsync:ListApiKeys cloudwatch:GetMetricData cognito-idp:DescribeIdentityProvider
		datazone:GetConnection datazone:ListConnections dynamodb:BatchGetItem dynamodb:GetItem frauddetector:GetListElements geo:DescribeKey
		glue:GetConnection iot:GetThingShadow iotwireless:GetWirelessDevice ivs:GetIngestConfiguration ivs:GetStreamKey
		kms:GetParametersForImport managedblockchain:GetAccessor mediapackage:DescribeChannel mediapackage:ListChannels s3:GetObject*
		workspaces-web:GetIdentityProvider`

	// families take the place of any read that they cover, since handlers gain reads with each feature. They show configuration.
	families = `acm:List* application-autoscaling:Describe* batch:Describe* cloudfront:Get* cloudfront:List* cognito-idp:DescribeUserPool*
		dynamodb:Describe* ec2:Describe* ecs:Describe* ecs:List* eks:Describe* eks:List* elasticache:Describe* elasticfilesystem:Describe*
		elasticloadbalancing:Describe* es:Describe* events:Describe* events:List* kafka:Describe* kafka:List* kinesis:Describe*
		kinesis:ListTagsFor* kms:List* lambda:Get* lambda:List* logs:Describe* logs:ListTags* rds:Describe* route53:Get* route53:List*
		s3:Get*Configuration s3:GetBucket*`
)

// reads are what drift detection needs for one type, and what an adoption does.
type reads struct {
	awsType  string
	actions  []string
	adoption liveReads
}

func showsOnlyConfiguration(action string) bool {
	return listed(readVerbs, action) && !touches(showsData+" "+aboveTheBoundary, action)
}

func readsOf(kind catalog.Entry, declared []string) reads {
	r := reads{awsType: kind.Type, adoption: liveReadsOf(kind, false)}
	wide := strings.Fields(families)
	for _, action := range declared {
		if !showsOnlyConfiguration(action) {
			continue
		}
		if i := slices.IndexFunc(wide, func(family string) bool { return matches(family, action) }); i >= 0 {
			action = wide[i]
		}
		r.actions = append(r.actions, action)
	}
	return r
}

// optionalReads lists the services with reads that may be left out for lack of room, the last to go first.
func (r rights) optionalReads() []string {
	var names []string
	hasDefault := map[string]bool{}
	for _, one := range r.drift {
		if name := services.NameOf(one.awsType); services.Of(one.awsType).Default {
			hasDefault[name] = true
		} else if len(one.actions) > 0 {
			names = append(names, name)
		}
	}
	return slices.Concat(
		slices.DeleteFunc(sortedSet(names), func(name string) bool { return !hasDefault[name] }),
		slices.DeleteFunc(sortedSet(names), func(name string) bool { return hasDefault[name] }))
}

// withoutReads drops some services' reads, but never a default kind's.
func (r rights) withoutReads(names []string) rights {
	r.drift = slices.DeleteFunc(slices.Clone(r.drift), func(one reads) bool {
		return !services.Of(one.awsType).Default && slices.Contains(names, services.NameOf(one.awsType))
	})
	return r
}

// unread lists the kinds that get no reads. A default kind that has none has no read handler either.
func (r rights) unread() []string {
	var kinds []string
	for _, one := range r.drift {
		if len(one.actions) == 0 && !services.Of(one.awsType).Default {
			kinds = append(kinds, services.KindOf(one.awsType))
		}
	}
	return kinds
}

// resourceReads are the operator's, since drift detection and Cloud Control read as their caller and not as the service role.
// read and list are Cloud Control's own actions.
func (o options) resourceReads(selected rights, read, list string) []statement {
	var drift []string
	var statements []statement
	live := slices.Clone(selected.observed)
	for _, one := range selected.drift {
		if o.drift {
			drift = append(drift, one.actions...)
		}
		if o.adopt {
			live = append(live, one.adoption)
		}
		if tagged := services.Of(one.awsType).Rights.TaggedReads; tagged != nil && (o.drift || o.adopt) {
			service, _, _ := strings.Cut(tagged.Actions[0], ":")
			statements = append(statements, o.ifOwn(tagged.Sid, spaced(tagged.Actions), arn(service, tagged.Resources))...)
		}
	}
	actions, withheld := allOf(live)
	if len(selected.observed) == 0 {
		list = ""
	}
	if len(live) > 0 {
		statements = append(statements, allow("CloudControl", read+list, "*"))
	}
	if slices.Contains(withheld, readParameters) {
		_, parameters := o.prefixARNs()
		statements = append(statements, allow("LiveParameters", readParameters, parameters...))
	}
	statements = append(statements, notAPIKeys("${AWS::Partition}", slices.Concat(drift, actions)))
	drift = withoutCovered(drift)
	actions = slices.DeleteFunc(actions, func(action string) bool { return covers(drift, action) })
	return append(statements, allow(driftSid, spaced(drift), "*"), allow(liveSid, spaced(actions), "*"))
}

// notAPIKeys is needed because API Gateway has one action for every read.
func notAPIKeys(partition text, allowed []string) statement {
	const read = "apigateway:GET"
	if !slices.Contains(allowed, read) {
		return statement{}
	}
	api := "arn:" + partition + ":apigateway:*::"
	return deny("NotAPIKeys", read, api+"/apikeys*", api+"/usageplans/*/keys*")
}
