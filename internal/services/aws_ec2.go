package services

import "time"

const ec2Prefix = "arn:${Partition}:ec2:${Region}:${Account}:"

var awsEC2 = Service{
	Name: "EC2",
	Types: map[string]*Type{
		"AWS::EC2::Volume": {Snapshots: &Snapshots{
			Find: "aws ec2 describe-snapshots --filters Name=volume-id,Values=", Property: "SnapshotId", Rivals: []string{"SourceVolumeId"},
		}},
		"AWS::EC2::EC2Fleet": {
			Default: true, Live: fleetLive,
			Pace:    time.Minute,
			Outputs: []Output{fromRef("fleetId")},
			Rights: TypeRights{
				Own: actions(`ec2:CreateFleet ec2:DeleteFleets ec2:ModifyFleet ec2:RunInstances ec2:CreateTags
					ec2:DeleteTags`),
			},
		},
		"AWS::EC2::Instance": {
			PlainTagKeys: true, Protection: Protection{Switch: flag("DisableApiTermination")},
			Secrets: Secrets{Values: paths("UserData")},
		},
		"AWS::EC2::LaunchTemplate": {
			Default: true, Live: launchTemplateLive,
			Secrets: Secrets{Values: paths("LaunchTemplateData.UserData")},
			Outputs: []Output{
				fromRef("launchTemplateId"),
				fromAttribute("latestVersionNumber", "LatestVersionNumber"),
				fromAttribute("defaultVersionNumber", "DefaultVersionNumber"),
			},
			Rights: TypeRights{
				Own: actions("ec2:*LaunchTemplate ec2:*LaunchTemplateVersion* ec2:CreateTags ec2:DeleteTags"),
			},
			Checks: []Check{named("LaunchTemplateName", 3, 128, `[\w()./-]+`, "letters, digits and ( ) . / _ -")},
		},
		// Without a vpcId, Ref yields the group's name.
		"AWS::EC2::SecurityGroup": {
			Default: true, Live: securityGroupLive,
			ARN:     ARN{Value: Pattern(ec2Prefix + "security-group/${GroupId}")},
			Outputs: []Output{fromAttribute("groupId", "GroupId")},
			Rights:  TypeRights{Own: actions("ec2:*SecurityGroup* ec2:CreateTags ec2:DeleteTags")},
			Checks: []Check{
				named("GroupName", 1, 255, groupText, groupCharacters+", and not begin with sg-").except(`^sg-`),
				groupDescription("GroupDescription"),
				groupDescription("SecurityGroupIngress.*.Description"),
				groupDescription("SecurityGroupEgress.*.Description"),
				ipProtocol("SecurityGroupIngress.*.IpProtocol"),
				ipProtocol("SecurityGroupEgress.*.IpProtocol"),
				distinctRules("SecurityGroupIngress"),
				distinctRules("SecurityGroupEgress"),
			},
			Replacement: Replacement{Name: "GroupName", NameScope: []string{"VpcId"}},

			Unmanaged: madeByAWS("GroupName", `^default$`),
		},
		"AWS::EC2::SecurityGroupIngress": {
			Default: true, Live: ingressLive,
			ARN:    ARN{Value: Pattern(ec2Prefix + "security-group-rule/${Ref}")},
			Rights: TypeRights{Own: actions("ec2:*SecurityGroup*")},
			Checks: []Check{groupDescription("Description"), ipProtocol("IpProtocol")},

			ShownIn: &Shown{Parent: Parent{"AWS::EC2::SecurityGroup", "GroupId"}, List: "SecurityGroupIngress", Whole: true},
		},
		"AWS::EC2::VPCEndpoint": {
			Default: true, Live: endpointLive,
			Pace:    2 * time.Minute,
			ARN:     ARN{Value: Pattern(ec2Prefix + "vpc-endpoint/${Ref}")},
			Outputs: []Output{fromRef("vpcEndpointId"), fromDNSEntry("hostedZoneId", 0), fromDNSEntry("dnsName", 1)},
			Hosts:   []string{"dnsName"},
			Rights: TypeRights{
				Own: actions("ec2:*VpcEndpoint* route53:AssociateVPCWithHostedZone ec2:CreateTags ec2:DeleteTags"),
			},
			Checks: []Check{written("PolicyDocument", OwnPolicy)},
		},
		"AWS::EC2::VPCEndpointService": {
			Default: true, Live: endpointServiceLive,
			ARN: ARN{Value: Pattern(ec2Prefix + "vpc-endpoint-service/${Ref}")},
			Outputs: []Output{
				fromRef("serviceId"),
				{Key: "serviceName", Value: Concat{
					ByPartition{China: "cn.com.amazonaws", Elsewhere: "com.amazonaws"},
					Text(".vpce."), Pattern("${Region}"), Text("."), Ref{},
				}},
			},
			Rights: TypeRights{Own: actions("ec2:*VpcEndpoint* ec2:CreateTags ec2:DeleteTags")},
		},
		"AWS::EC2::VPCEndpointServicePermissions": {
			Default: true, Live: endpointPermissionsLive, Rights: TypeRights{Own: actions("ec2:*VpcEndpoint*")},
			Guard: Guard{Alters: []string{"ServiceId"}},
		},
		"AWS::EC2::ClientVpnEndpoint": {
			ARN: ARN{Value: Pattern(ec2Prefix + "client-vpn-endpoint/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::EgressOnlyInternetGateway": {
			ARN: ARN{Value: Pattern(ec2Prefix + "egress-only-internet-gateway/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::FlowLog": {
			ARN: ARN{Value: Pattern(ec2Prefix + "vpc-flow-log/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::Host": {
			ARN: ARN{Value: Pattern(ec2Prefix + "dedicated-host/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::NetworkAcl": {
			ARN: ARN{Value: Pattern(ec2Prefix + "network-acl/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::NetworkInterface": {
			ARN: ARN{Value: Pattern(ec2Prefix + "network-interface/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::SecurityGroupEgress": {
			ARN:    ARN{Value: Pattern(ec2Prefix + "security-group-rule/${Ref}"), Unplanned: true},
			Rights: TypeRights{Own: actions("ec2:*SecurityGroup*")},
			Checks: []Check{groupDescription("Description"), ipProtocol("IpProtocol")},
		},
		"AWS::EC2::Snapshot": {Protection: Protection{HoldsData: true}},
		"AWS::EC2::SpotFleet": {
			ARN: ARN{Value: Pattern(ec2Prefix + "spot-fleet-request/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::TransitGatewayAttachment": {
			ARN: ARN{Value: Pattern(ec2Prefix + "transit-gateway-attachment/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::TransitGatewayVpcAttachment": {
			ARN: ARN{Value: Pattern(ec2Prefix + "transit-gateway-attachment/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::VPCPeeringConnection": {
			ARN: ARN{Value: Pattern(ec2Prefix + "vpc-peering-connection/${Ref}"), Unplanned: true},
		},
		"AWS::EC2::NetworkInterfacePermission": {Guard: Guard{Alters: []string{"NetworkInterfaceId"}}},
		"AWS::EC2::EIP":                        {Protection: Protection{Irreplaceable: true}},
		"AWS::EC2::KeyPair":                    {Protection: Protection{Irreplaceable: true}},
	},
}

// fromDNSEntry reads one half of an endpoint's first entry, the regional one, which has the form ZONE:NAME.
func fromDNSEntry(key string, half int) Output {
	hasEntries := func(c Config) bool { return c.Is("VpcEndpointType", "Interface") && c.At("SubnetIds") != nil }
	return Output{Key: key, Value: Select{half, Split{":", Select{0, Items("DnsEntries")}}}}.
		onlyIf("for vpcEndpointType Interface, with subnetIds", hasEntries)
}

const (
	groupText       = `[\w .:/()#,@\[\]+=&;{}!$*-]+`
	groupCharacters = "letters, digits, spaces and ._-:/()#,@[]+=&;{}!$*"
)

func groupDescription(at string) Check {
	check := matching(at, groupText+`\n?`, "be at most 255 "+groupCharacters)
	check.MaxLength = 255
	return check
}

// distinctRules finds two rules that are one to EC2, so that removing either would close the port.
func distinctRules(at string) Check {
	return Check{At: at, Constraint: Constraint{Unique: true, Ignoring: []string{"Description"}}}
}

func ipProtocol(at string) Check {
	return matching(at, `(?i:tcp|udp|icmp|icmpv6|all)|-?\d+`, "be tcp, udp, icmp, icmpv6, a protocol's number, or -1 for all")
}

var fleetLive = Live{
	Defaults: Defaults{"ExcessCapacityTerminationPolicy": "termination", "Type": "maintain"},
	Off:      paths("ReplaceUnhealthyInstances TerminateInstancesWithExpiration"),
}

var launchTemplateLive = Live{Chosen: paths("LaunchTemplateName")}

var securityGroupLive = Live{
	Defaults: Defaults{
		"SecurityGroupEgress":                            JSON(`[{"IpProtocol":"-1","CidrIp":"0.0.0.0/0"}]`),
		"SecurityGroupEgress.*.FromPort":                 everyPort,
		"SecurityGroupEgress.*.ToPort":                   everyPort,
		"SecurityGroupIngress.*.FromPort":                everyPort,
		"SecurityGroupIngress.*.ToPort":                  everyPort,
		"SecurityGroupIngress.*.SourceSecurityGroupName": besideItsID("SourceSecurityGroupName", "SourceSecurityGroupId"),
	},
	Chosen:  paths("GroupName VpcId SecurityGroupIngress.*.SourceSecurityGroupOwnerId"),
	AnyCase: paths("SecurityGroupEgress.*.IpProtocol SecurityGroupIngress.*.IpProtocol"),
}

var ingressLive = Live{
	Defaults: Defaults{
		"FromPort":                everyPort,
		"ToPort":                  everyPort,
		"GroupName":               besideItsID("GroupName", "GroupId"),
		"SourceSecurityGroupName": besideItsID("SourceSecurityGroupName", "SourceSecurityGroupId"),
	},
	Chosen:  paths("SourceSecurityGroupOwnerId"),
	AnyCase: paths("IpProtocol"),
}

var endpointLive = Live{
	Defaults: Defaults{
		"IpAddressType":   "ipv4",
		"VpcEndpointType": "Gateway",
		"PolicyDocument":  JSON(`{"Statement":[{"Effect":"Allow","Principal":"*","Action":"*","Resource":"*"}]}`),
	},
	Off:    paths("PrivateDnsEnabled"),
	Chosen: paths("DnsOptions ServiceRegion"),
}

var endpointServiceLive = Live{
	Defaults: Defaults{
		"SupportedIpAddressTypes": JSON(`["ipv4"]`),
		"SupportedRegions":        ownRegion,
	},
	Unordered: paths("GatewayLoadBalancerArns NetworkLoadBalancerArns"),
}

var endpointPermissionsLive = Live{Unordered: paths("AllowedPrincipals")}

// everyPort is how EC2 reports the ports of a rule for all protocols. In a rule for ICMP, -1 must be written.
var everyPort Depending = func(_, rule Properties) any {
	if rule.Is("IpProtocol", "-1") {
		return -1
	}
	return nil
}

// besideItsID is a group's name, which EC2 returns with its ID. A template gives one of the two.
func besideItsID(name, id string) Depending {
	return func(_, rule Properties) any {
		if rule.Has(id) {
			return rule[name]
		}
		return nil
	}
}

// ownRegion is always among those of an endpoint service.
var ownRegion Depending = func(model, _ Properties) any {
	if regions, _ := model["SupportedRegions"].([]any); len(regions) == 1 {
		return regions
	}
	return nil
}
