package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// snapshotTypes support DeletionPolicy Snapshot. Neither source has this as data.
var snapshotTypes = map[string]bool{
	"AWS::DocDB::DBCluster":              true,
	"AWS::EC2::Volume":                   true,
	"AWS::ElastiCache::CacheCluster":     true,
	"AWS::ElastiCache::ReplicationGroup": true,
	"AWS::Neptune::DBCluster":            true,
	"AWS::RDS::DBCluster":                true,
	"AWS::RDS::DBInstance":               true,
	"AWS::Redshift::Cluster":             true,
}

// sensitiveAttributes are, or contain, a credential. The name or ARN of a secret is not one.
var sensitiveAttributes = map[string][]string{
	// The key is its own id, and so the end of its ARN.
	"AWS::AppSync::ApiKey":                      {"ApiKey", "ApiKeyId", "Arn"},
	"AWS::BedrockAgentCore::GatewayTarget":      {"AuthorizationData"},
	"AWS::BedrockAgentCore::PaymentConnector":   {"AuthorizationUrl"},
	"AWS::Cognito::UserPoolClient":              {"ClientSecret"},
	"AWS::IAM::AccessKey":                       {"SecretAccessKey"},
	"AWS::IVS::IngestConfiguration":             {"StreamKey"},
	"AWS::IVS::StreamKey":                       {"Value"},
	"AWS::InspectorV2::CodeSecurityIntegration": {"AuthorizationUrl"},
	"AWS::ManagedBlockchain::Accessor":          {"BillingToken"},
	"AWS::Route53GlobalResolver::AccessToken":   {"Value"},
	"AWS::WorkSpacesThinClient::Environment":    {"ActivationCode"},
}

// suppliedProperties are required by AWS, but an extra field of the spec
// (assumedBy, grants) can write them.
var suppliedProperties = map[string]string{
	"AWS::IAM::ManagedPolicy": "PolicyDocument",
	"AWS::IAM::Role":          "AssumeRolePolicyDocument",
	"AWS::IAM::RolePolicy":    "PolicyDocument",
}

// quotaMaximums are default quotas, which AWS raises, and not limits of the property.
var quotaMaximums = map[string]string{
	"AWS::MSK::Cluster": "NumberOfBrokerNodes",
}

// newerTagFacts say whether a tag can be changed in place, where schemas newer than cfn-lint's contradict both sources.
var newerTagFacts = map[string]bool{
	"AWS::Batch::ConsumableResource": true,
	"AWS::Batch::JobQueue":           true,
	"AWS::Batch::SchedulingPolicy":   true,
	"AWS::Omics::Configuration":      false,
	"AWS::SageMaker::Domain":         true,
	"AWS::SageMaker::UserProfile":    true,
}

// mend applies the tables, and fails on a row that names what the type does not have.
func mend(r *resource) error {
	r.Snapshots = snapshotTypes[r.AWSType]
	return errors.Join(
		markSensitive(r),
		disputeTags(r),
		mendField(r, suppliedProperties, func(f *field) { f.Required = false }),
		mendField(r, quotaMaximums, func(f *field) { f.Max = nil }),
	)
}

func markSensitive(r *resource) error {
	for _, name := range sensitiveAttributes[r.AWSType] {
		attribute := findAttribute(r, name)
		if attribute == nil {
			return fmt.Errorf("sensitiveAttributes names %s, which the type does not have", name)
		}
		attribute.Sensitive = true
	}
	return nil
}

func disputeTags(r *resource) error {
	inPlace, listed := newerTagFacts[r.AWSType]
	if !listed {
		return nil
	}
	if r.Tags == nil {
		return errors.New("newerTagFacts names a type that has no tags")
	}
	others := slices.DeleteFunc(slices.Clone(r.Replacing), func(p replacingPath) bool { return p.Path[0] == r.Tags.Property })
	if marked := len(others) < len(r.Replacing); marked != inPlace {
		return errors.New("the sources now agree with newerTagFacts; delete the type's row")
	}
	r.Replacing = withoutCovered(append(others, replacingPath{Path: []string{r.Tags.Property}, Disputed: true}))
	return nil
}

func mendField(r *resource, table map[string]string, change func(*field)) error {
	name, ok := table[r.AWSType]
	if !ok {
		return nil
	}
	f := r.Root.Field(name)
	if f == nil {
		return fmt.Errorf("tables.go names the property %s, which the type does not have", name)
	}
	change(f)
	return nil
}

// newerWriteOnly are write-only in schemas newer than cfn-lint's, which is from before the type had a read handler.
var newerWriteOnly = map[string][]string{
	"AWS::CertificateManager::Certificate": {"/properties/DomainValidationOptions/*/HostedZoneId", "/properties/ValidationMethod"},
}

// omittedProperties are in a type's schema but not in the specification, which
// has a definition of the same name for a sibling type.
var omittedProperties = map[string]string{
	"AWS::Route53::RecordSet": "GeoProximityLocation",
}

func (s spec) addOmittedProperties(r specResource) {
	name, ok := omittedProperties[r.CloudFormationType]
	if _, has := r.Properties[name]; !ok || has {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.definitions)) {
		if s.definitions[id].Name == name {
			t := specType{Type: "ref"}
			t.Reference.ID = id
			r.Properties[name] = specProperty{Type: t}
			return
		}
	}
}
