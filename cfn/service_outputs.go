package cfn

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kafka"
)

// serviceReads are by their IAM actions.
var serviceReads = map[string]func(*Session, context.Context, string) (map[string]string, error){
	"kafka:GetBootstrapBrokers": (*Session).bootstrapBrokers,
}

// ServiceOutputs asks a resource's own service for values that CloudFormation has no attribute for. The action, one of
// Actions, says which. The values are by their names in the service's API, and none is empty.
func (s *Session) ServiceOutputs(ctx context.Context, action, resourceARN string) (map[string]string, error) {
	read := serviceReads[action]
	if read == nil {
		return nil, errorf(Invalid, "no outputs are read with %s", action)
	}
	values, err := read(s, ctx, resourceARN)
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values, err
}

func (s *Session) bootstrapBrokers(ctx context.Context, clusterARN string) (map[string]string, error) {
	out, err := invoke(ctx, s, s.serviceRead("kafka", "GetBootstrapBrokers"), s.getBrokers(),
		&kafka.GetBootstrapBrokersInput{ClusterArn: &clusterARN})
	if err != nil {
		return nil, err
	}
	// AWS lists the brokers in any order.
	sorted := func(list *string) string {
		return strings.Join(slices.Sorted(strings.SplitSeq(aws.ToString(list), ",")), ",")
	}
	return map[string]string{
		"BootstrapBrokerString":                         sorted(out.BootstrapBrokerString),
		"BootstrapBrokerStringTls":                      sorted(out.BootstrapBrokerStringTls),
		"BootstrapBrokerStringSaslIam":                  sorted(out.BootstrapBrokerStringSaslIam),
		"BootstrapBrokerStringSaslScram":                sorted(out.BootstrapBrokerStringSaslScram),
		"BootstrapBrokerStringPublicTls":                sorted(out.BootstrapBrokerStringPublicTls),
		"BootstrapBrokerStringPublicSaslIam":            sorted(out.BootstrapBrokerStringPublicSaslIam),
		"BootstrapBrokerStringPublicSaslScram":          sorted(out.BootstrapBrokerStringPublicSaslScram),
		"BootstrapBrokerStringVpcConnectivityTls":       sorted(out.BootstrapBrokerStringVpcConnectivityTls),
		"BootstrapBrokerStringVpcConnectivitySaslIam":   sorted(out.BootstrapBrokerStringVpcConnectivitySaslIam),
		"BootstrapBrokerStringVpcConnectivitySaslScram": sorted(out.BootstrapBrokerStringVpcConnectivitySaslScram),
		"BootstrapBrokerStringIpv6":                     sorted(out.BootstrapBrokerStringIpv6),
		"BootstrapBrokerStringTlsIpv6":                  sorted(out.BootstrapBrokerStringTlsIpv6),
		"BootstrapBrokerStringSaslIamIpv6":              sorted(out.BootstrapBrokerStringSaslIamIpv6),
		"BootstrapBrokerStringSaslScramIpv6":            sorted(out.BootstrapBrokerStringSaslScramIpv6),
	}, nil
}
