package services

import (
	"strconv"
	"strings"
	"time"
)

var awsElastiCache = Service{
	Name:           "ElastiCache",
	LowerCaseNames: true,
	Types: map[string]*Type{
		"AWS::ElastiCache::CacheCluster": {
			Default: true, Live: cacheClusterLive,
			Pace: 5 * time.Minute,
			ARN: ARN{
				Value: Pattern("arn:${Partition}:elasticache:${Region}:${Account}:cluster:${Ref}"),
				Name:  "ClusterName",
			},
			Outputs: []Output{
				fromRef("clusterName"),
				cacheEndpoint("Address", clusterEndpoint, "with a literal engine"),
				cacheEndpoint("Port", clusterEndpoint, "with a literal engine"),
				clusterProtocol.scheme("with a literal engine"),
				clusterProtocol.tls("with a literal engine"),
			},
			Secrets:    Secrets{Connection: &Connection{}},
			Protection: Protection{HoldsNoData: isMemcached},
			Checks: []Check{
				identifier("ClusterName", 50),
				listedInAnyCase("Engine", "memcached redis valkey"),
				engineVersion(),
				listed("AZMode", "single-az cross-az"),
				listed("NetworkType", "ipv4 ipv6 dual_stack"),
			},
			Replacement: Replacement{Rules: map[string]func(Edit) Verdict{"NumCacheNodes": judgeCacheNodes}},
			Snapshots:   cacheSnapshots("--cache-cluster-id"),
		},
		"AWS::ElastiCache::ReplicationGroup": {
			Default: true, Live: replicationGroupLive,
			Pace: 10 * time.Minute,
			Outputs: []Output{
				fromRef("replicationGroupId"),
				cacheEndpoint("Address", replicationEndpoint, settlesClusterMode),
				cacheEndpoint("Port", replicationEndpoint, settlesClusterMode),
				fromAttribute("readerEndpointAddress", "ReaderEndPoint.Address").
					onlyIf("without cluster mode", func(c Config) bool { return replicationEndpoint(c) == primaryEndpoint }),
				replicationProtocol.scheme(settlesTLS),
				replicationProtocol.tls(settlesTLS),
			},
			Secrets: Secrets{Passwords: [][]string{{"AuthToken"}}, Accepts: true, Connection: &Connection{Token: "AuthToken"}},
			Access:  cacheLogin("replicationgroup", needsUsers("UserGroupIds", "userGroupIds"), "ElastiCacheUser"),
			Checks: []Check{
				identifier("ReplicationGroupId", 40),
				password("AuthToken", 16, 128, `/"@`),
				{
					At: "AuthToken", When: &Constraint{Not: holds("TransitEncryptionEnabled", "true")}, Constraint: Constraint{Forbidden: true},
					Says: "needs encryption in transit. Turn that on, or remove the token",
				},
				listedInAnyCase("Engine", "redis valkey"),
				engineVersion(),
			},
			Replacement: Replacement{Rules: map[string]func(Edit) Verdict{
				"AuthToken":              judgeAuthToken,
				"Engine":                 judgeCacheEngine,
				"NodeGroupConfiguration": replacesWithout("UseOnlineResharding"),
				"NumNodeGroups":          replacesWithout("UseOnlineResharding"),
			}},
			Snapshots: cacheSnapshots("--replication-group-id"),
		},
		"AWS::ElastiCache::ServerlessCache": {
			Default: true, Live: serverlessCacheLive,
			Pace: 3 * time.Minute,
			Outputs: []Output{
				fromRef("serverlessCacheName"),
				fromAttribute("endpointAddress", "Endpoint.Address"),
				fromAttribute("endpointPort", "Endpoint.Port"),
				serverlessProtocol.scheme("with a literal engine"),
				serverlessProtocol.tls("with a literal engine"),
			},
			Secrets:    Secrets{Connection: &Connection{}},
			Protection: Protection{HoldsData: true, HoldsNoData: isMemcached},
			Access:     cacheLogin("serverlesscache", needsUsers("UserGroupId", "userGroupId"), "ElastiCacheUser"),
			Checks:     []Check{identifier("ServerlessCacheName", 40)},
		},
		"AWS::ElastiCache::SubnetGroup": {
			Default: true, Live: cacheSubnetGroupLive,
			Outputs: []Output{fromRef("cacheSubnetGroupName")},
			Checks:  []Check{named("CacheSubnetGroupName", 1, 255, `[A-Za-z0-9-]+`, "letters, digits and hyphens")},
		},
		"AWS::ElastiCache::User": {
			Default: true, Live: cacheUserLive,
			Pace:    time.Minute,
			Outputs: []Output{fromPattern("userId", "${UserId}"), fromPattern("userName", "${UserName}")},
			Secrets: Secrets{
				Passwords: [][]string{{"Passwords"}, {"AuthenticationMode", "Passwords"}},
				Accepts:   true,
				Login: &Login{
					User:            "UserName",
					UserOutput:      "userName",
					Password:        firstCachePassword,
					Advice:          "make the first of its passwords one whole $(secretsmanager:NAME#KEY)",
					OnlyWithoutData: true,
				},
			},
			Access: cacheLogin("user", cacheUserLoginOff, "ElastiCacheReplicationGroup", "ElastiCacheServerlessCache"),
			Checks: []Check{
				cacheUserID("UserId"),
				password("Passwords.*", 16, 128, `/"@`),
				password("AuthenticationMode.Passwords.*", 16, 128, `/"@`),
			},
		},
		"AWS::ElastiCache::UserGroup": {
			Default: true, Live: cacheUserGroupLive,
			Pace:    time.Minute,
			Outputs: []Output{fromRef("userGroupId")},
			Checks:  []Check{cacheUserID("UserGroupId")},
		},
		"AWS::ElastiCache::ParameterGroup":          &settingsGroup,
		"AWS::ElastiCache::ServerlessCacheSnapshot": {Protection: Protection{HoldsData: true}},
		"AWS::ElastiCache::Snapshot":                {Protection: Protection{HoldsData: true}},
	},
}

const (
	primaryEndpoint       = "PrimaryEndPoint"
	configurationEndpoint = "ConfigurationEndPoint"
	settlesClusterMode    = "when the spec settles the cluster mode, as clusterMode always does"
	settlesTLS            = "when the spec settles encryption in transit, as transitEncryptionEnabled always does"
)

func isMemcached(p Properties) bool { return p.Is("Engine", "memcached") }

// cacheEndpoint publishes the Address or Port of the one endpoint that a client should use, whichever attribute holds it.
func cacheEndpoint(part string, attribute func(Config) string, condition string) Output {
	value := Chosen(func(c Config) Value { return Attribute(attribute(c) + "." + part) })
	return Output{Key: "endpoint" + part, Value: value}.onlyIf(condition, func(c Config) bool { return attribute(c) != "" })
}

func clusterEndpoint(c Config) string {
	switch {
	case c.Is("Engine", "memcached"):
		return "ConfigurationEndpoint"
	case c.Is("Engine", "redis", "valkey"):
		return "RedisEndpoint"
	default:
		return ""
	}
}

// replicationEndpoint names the endpoint that a replication group has, or "" if something outside its spec decides:
// a custom parameter group, a global datastore or a reference.
func replicationEndpoint(c Config) string {
	shardsText, shardsKnown := c.Literal("NumNodeGroups")
	shards, _ := strconv.Atoi(shardsText)
	listed, _ := c.At("NodeGroupConfiguration").([]any)
	group, groupKnown := c.Literal("CacheParameterGroupName")
	builtIn := strings.HasPrefix(group, "default.")
	inherits := c.At("GlobalReplicationGroupId") != nil || c.At("PrimaryClusterId") != nil
	switch {
	case c.Is("ClusterMode", "disabled", "compatible"):
		return primaryEndpoint
	case c.Is("ClusterMode", "enabled"), max(shards, len(listed)) > 1, builtIn && strings.HasSuffix(group, ".cluster.on"):
		return configurationEndpoint
	case c.At("ClusterMode") == nil && shardsKnown && groupKnown && (group == "" || builtIn) && !inherits:
		return primaryEndpoint
	default:
		return ""
	}
}

// cacheLogin allows logging in with IAM, which needs a grant on both the user and the cache.
func cacheLogin(resource string, loginOff func(func(string) any) string, with ...string) Access {
	return Access{Grant: &Grant{
		Service: "elasticache", Resource: resource + ":NAME", With: with, LoginOff: loginOff,
		Rules: []GrantRule{{Always: actions("Connect")}},
	}}
}

// needsUsers finds a cache with no user group. spelling is the property's name in a manifest.
func needsUsers(property, spelling string) func(func(string) any) string {
	return func(written func(string) any) string {
		if written(property) != nil {
			return ""
		}
		return "set its " + spelling + " to an ElastiCacheUserGroup that holds the user"
	}
}

func cacheUserLoginOff(written func(string) any) string {
	mode := written("AuthenticationMode")
	for _, value := range []any{dig(mode, "type"), dig(mode, "Type")} {
		if text, _ := value.(string); strings.EqualFold(text, "iam") || strings.Contains(text, "$(") {
			return ""
		}
	}
	return "set its authenticationMode.type to iam, and its userName to its userId"
}

// cacheProtocol says how clients speak to a cache, if its spec settles that.
type cacheProtocol func(Config) (memcached, tls, known bool)

var (
	clusterProtocol cacheProtocol = func(c Config) (bool, bool, bool) {
		known := clusterEndpoint(c) != "" && c.Is("TransitEncryptionEnabled", "", "true", "false")
		return isMemcached(c.Properties), c.Is("TransitEncryptionEnabled", "true"), known
	}
	// A group that joins a global datastore, or is made around a cluster, may inherit its encryption.
	replicationProtocol cacheProtocol = func(c Config) (bool, bool, bool) {
		inherits := c.Has("GlobalReplicationGroupId") || c.Has("PrimaryClusterId")
		known := c.Is("TransitEncryptionEnabled", "true", "false") || !c.Has("TransitEncryptionEnabled") && !inherits
		return false, c.Is("TransitEncryptionEnabled", "true"), known
	}
	serverlessProtocol cacheProtocol = func(c Config) (bool, bool, bool) {
		return isMemcached(c.Properties), true, c.Is("Engine", "memcached", "redis", "valkey")
	}
)

// scheme is Redis's for Valkey too, since every client of either takes it. Memcached has none that means TLS.
func (p cacheProtocol) scheme(condition string) Output {
	return p.output(URLScheme, condition, func(memcached, tls bool) string {
		switch {
		case memcached:
			return "memcached"
		case tls:
			return "rediss"
		default:
			return "redis"
		}
	})
}

func (p cacheProtocol) tls(condition string) Output {
	return p.output(UsesTLS, condition, func(_, tls bool) string { return strconv.FormatBool(tls) })
}

func (p cacheProtocol) output(key, condition string, text func(memcached, tls bool) string) Output {
	value := Chosen(func(c Config) Value {
		memcached, tls, _ := p(c)
		return Text(text(memcached, tls))
	})
	return Output{Key: key, Value: value}.onlyIf(condition, func(c Config) bool {
		_, _, known := p(c)
		return known
	})
}

// firstCachePassword is the one that clients get. A user may have a second while passwords change over.
func firstCachePassword(c Config) any {
	for _, value := range []any{c.At("AuthenticationMode", "Passwords"), c.At("Passwords")} {
		if passwords, _ := value.([]any); len(passwords) > 0 {
			return passwords[0]
		}
	}
	return nil
}

func cacheUserID(at string) Check {
	check := matching(at, `[A-Za-z][A-Za-z0-9-]*`, "be letters, digits and hyphens, with a letter first")
	check.Never, check.Names = true, true
	return check
}

func judgeAuthToken(e Edit) Verdict {
	switch {
	case e.keeps():
		return InPlace
	case e.adds():
		return Replaces
	default:
		return MayReplace
	}
}

// judgeCacheEngine knows only the way to Valkey. Redis is the default.
func judgeCacheEngine(e Edit) Verdict {
	if e.goes("redis", "valkey") || e.goes("", "valkey") {
		return InPlace
	}
	return Unsettled
}

// judgeCacheNodes follows the user guide: nodes come and go in place only where the spec says which zones they are in.
func judgeCacheNodes(e Edit) Verdict {
	const zone, zones = "PreferredAvailabilityZone", "PreferredAvailabilityZones"
	switch {
	case e.After.surelyHas(zone), e.After.surelyHas(zones):
		return InPlace
	case e.Before.Has(zone), e.Before.Has(zones), e.After.Has(zone), e.After.Has(zones):
		return MayReplace
	default:
		return newValueReplaces(e)
	}
}

func cacheSnapshots(flag string) *Snapshots {
	return &Snapshots{Find: "aws elasticache describe-snapshots " + flag + " ", Property: "SnapshotName", Rivals: []string{"SnapshotArns"}}
}

var cacheClusterLive = Live{
	Defaults: Defaults{
		"AZMode":                  "single-az",
		"IpDiscovery":             "ipv4",
		"NetworkType":             "ipv4",
		"SnapshotRetentionLimit":  0,
		"CacheSubnetGroupName":    "default",
		"Port":                    byValueOf("Engine", Defaults{"memcached": 11211, "*": 6379}),
		"CacheParameterGroupName": ifItBegins("CacheParameterGroupName", "default."),
	},
	Off: paths("TransitEncryptionEnabled"),
	Chosen: paths(`AutoMinorVersionUpgrade EngineVersion PreferredAvailabilityZone PreferredAvailabilityZones
		PreferredMaintenanceWindow SnapshotWindow`),
	Unordered: paths("LogDeliveryConfigurations VpcSecurityGroupIds"),
	AnyCase:   paths("CacheParameterGroupName CacheSubnetGroupName ClusterName Engine PreferredMaintenanceWindow"),
	Releases:  paths("EngineVersion"),
}

var replicationGroupLive = Live{
	Implies: map[string]Properties{configurationEndpoint + ".Address": {"ClusterMode": "enabled"}},
	Defaults: Defaults{
		"IpDiscovery":             "ipv4",
		"NetworkType":             "ipv4",
		"Port":                    6379,
		"SnapshotRetentionLimit":  0,
		"CacheParameterGroupName": ifItBegins("CacheParameterGroupName", "default."),
		"ReplicasPerNodeGroup":    0,
		"TransitEncryptionMode":   "required",
	},
	Off: paths(`AtRestEncryptionEnabled AutomaticFailoverEnabled DataTieringEnabled MultiAZEnabled TransitEncryptionEnabled`),
	Chosen: paths(`AutoMinorVersionUpgrade ClusterMode Engine EngineVersion PreferredMaintenanceWindow SnapshottingClusterId
		SnapshotWindow`),
	Unordered: paths("LogDeliveryConfigurations SecurityGroupIds UserGroupIds"),
	AnyCase: paths(`CacheParameterGroupName CacheSubnetGroupName ClusterMode Engine PreferredMaintenanceWindow ReplicationGroupId
		UserGroupIds.*`),
	Releases: paths("EngineVersion"),
}

var serverlessCacheLive = Live{
	Defaults: Defaults{
		"Description":            " ",
		"NetworkType":            "ipv4",
		"SnapshotRetentionLimit": 0,
	},
	Chosen:  paths("DailySnapshotTime MajorEngineVersion SubnetIds"),
	AnyCase: paths("Engine ServerlessCacheName UserGroupId"),
}

var cacheSubnetGroupLive = Live{AnyCase: paths("CacheSubnetGroupName")}

var cacheUserLive = Live{Ref: Attribute("UserId"), AnyCase: paths("Engine UserId")}

var cacheUserGroupLive = Live{AnyCase: paths("Engine UserGroupId UserIds.*")}
