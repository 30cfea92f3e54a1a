package services

import "time"

var awsEFS = Service{
	Name:   "EFS",
	Rights: ServiceRights{Prefixes: []string{"elasticfilesystem"}},
	Types: map[string]*Type{
		"AWS::EFS::AccessPoint": {Default: true, Live: accessPointLive, Outputs: []Output{fromRef("accessPointId")}},
		"AWS::EFS::FileSystem": {
			Default: true, Live: fileSystemLive,
			Outputs: []Output{fromRef("fileSystemId"), fromPattern("dnsName", "${Ref}.efs.${Region}.${URLSuffix}")},
			Hosts:   []string{"dnsName"},
			Checks:  []Check{written("FileSystemPolicy", OwnPolicy)},
		},
		"AWS::EFS::MountTarget": {
			Default: true, Live: mountTargetLive,
			Pace: 2 * time.Minute,
			Outputs: []Output{
				fromAttribute("ipAddress", "IpAddress").
					onlyIf("with an IPv4 address", isOneOf("IpAddressType", "", "IPV4_ONLY", "DUAL_STACK")),
			},

			ListedWithin: &Parent{"AWS::EFS::FileSystem", "FileSystemId"},
		},
	},
}

var accessPointLive = Live{
	Defaults:  Defaults{"RootDirectory.Path": "/"},
	Chosen:    paths("ClientToken"),
	Unordered: paths("PosixUser.SecondaryGids"),
}

var fileSystemLive = Live{
	Defaults: Defaults{
		"BackupPolicy.Status": "DISABLED",
		"FileSystemProtection.ReplicationOverwriteProtection": "ENABLED",
		"PerformanceMode": "generalPurpose",
		"ThroughputMode":  "bursting",
	},
	Off:       paths("Encrypted"),
	Chosen:    paths("KmsKeyId"),
	Unordered: paths("LifecyclePolicies"),

	Directives: paths("BypassPolicyLockoutSafetyCheck"),
}

var mountTargetLive = Live{Chosen: paths("IpAddress Ipv6Address")}
