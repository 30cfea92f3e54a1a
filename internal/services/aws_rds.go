package services

import (
	"strings"
	"time"
)

// DocumentDB and Neptune share RDS's ARNs and its subnet groups.
const rdsPrefix = "arn:${Partition}:rds:${Region}:${Account}:"

var subnetGroup = Type{
	Checks:  []Check{subnetGroupName()},
	Default: true,
	ARN:     ARN{Value: Pattern(rdsPrefix + "subgrp:${Ref}"), Name: "DBSubnetGroupName"},
	Outputs: []Output{fromRef("dbSubnetGroupName")},
	Live:    Live{AnyCase: paths("DBSubnetGroupName"), Unordered: paths("SubnetIds")},
}

// settingsGroup is a parameter group or an option group, of any database or cache.
var settingsGroup = Type{Protection: Protection{OutlivesReplacement: true}}

// DatabaseLogin is the ARN that a grant with a dbUser reaches. The user's name follows it.
var DatabaseLogin = Grant{Service: "rds-db", Resource: "dbuser:NAME"}

var awsRDS = Service{
	Name:           "RDS",
	LowerCaseNames: true,
	Types: map[string]*Type{
		"AWS::RDS::DBCluster": {
			Default: true, Live: dbClusterLive,
			Pace: 5 * time.Minute,
			ARN:  ARN{Name: "DBClusterIdentifier"},
			Outputs: []Output{
				fromRef("dbClusterIdentifier"),
				fromProperty(DatabaseName, "DatabaseName", "databaseName"),
				fromAttribute("endpointAddress", "Endpoint.Address"),
				fromAttribute("endpointPort", "Endpoint.Port"),
				fromAttribute(MasterSecretARN, "MasterUserSecret.SecretArn").onlyIf("with manageMasterUserPassword", managesPassword),
				fromKey(MasterSecretKey, property("MasterUserSecret", "KmsKeyId")),
				fromAttribute("readEndpointAddress", "ReadEndpoint.Address").
					onlyIf("for engineMode provisioned, the default", isOneOf("EngineMode", "", "provisioned")),
				fromAttribute("dbClusterResourceId", "DBClusterResourceId").
					onlyIf("with enableIAMDatabaseAuthentication", isOn("EnableIAMDatabaseAuthentication")),
			},
			Secrets: databaseSecrets("DatabaseName", refuseNamedSecret),
			Access:  Access{Database: &Database{ResourceID: "dbClusterResourceId", HasSecret: true, LoginOff: databaseLoginOff}},
			Checks: []Check{
				identifier("DBClusterIdentifier", 63),
				masterPassword(128),
				managedPassword,
				engineVersion(),
			},
			Replacement: dbClusterReplacement,
			Snapshots:   &dbClusterSnapshots,
			Versions:    &Versions{Group: "DBClusterParameterGroupName", GroupType: "AWS::RDS::DBClusterParameterGroup"},
			Protection:  Protection{Expiry: automatedBackups, Switch: flag("DeletionProtection")},
		},
		"AWS::RDS::DBClusterParameterGroup": {
			Default: true, Live: dbClusterParametersLive,
			ARN:        ARN{Value: Pattern(rdsPrefix + "cluster-pg:${Ref}"), Name: "DBClusterParameterGroupName"},
			Outputs:    []Output{fromRef("dbClusterParameterGroupName")},
			Protection: settingsGroup.Protection,
			Checks:     []Check{identifier("DBClusterParameterGroupName", 255)},

			Unmanaged: madeByAWS("DBClusterParameterGroupName", `^default\.`),
		},
		"AWS::RDS::DBInstance": {
			Default: true, Live: dbInstanceLive,
			Pace: 10 * time.Minute,
			ARN:  ARN{Name: "DBInstanceIdentifier"},
			Outputs: []Output{
				fromRef("dbInstanceIdentifier"),
				fromProperty(DatabaseName, "DBName", "dbName"),
				fromAttribute("endpointAddress", "Endpoint.Address"),
				fromAttribute("endpointPort", "Endpoint.Port"),
				fromAttribute(MasterSecretARN, "MasterUserSecret.SecretArn").onlyIf("with manageMasterUserPassword", managesPassword),
				fromKey(MasterSecretKey, property("MasterUserSecret", "KmsKeyId")),
				fromAttribute("dbiResourceId", "DbiResourceId").
					onlyIf("with enableIAMDatabaseAuthentication", isOn("EnableIAMDatabaseAuthentication")),
			},
			Secrets: databaseSecrets("DBName", refuseInstanceLogin),
			Protection: Protection{
				Expiry: automatedBackups, Switch: flag("DeletionProtection"), HoldsNoData: isMemberOrReplica, Promotable: isOutsideCluster,
			},
			Access: Access{Database: &Database{ResourceID: "dbiResourceId", HasSecret: true, LoginOff: instanceLoginOff}},
			Checks: []Check{
				identifier("DBInstanceIdentifier", 63),
				masterPassword(41).when(holds("Engine", "mysql", "mariadb")),
				password("MasterUserPassword", 8, 30, `/"@&'`).when(holds("Engine", "oracle-ee", "oracle-ee-cdb", "oracle-se2", "oracle-se2-cdb")),
				masterPassword(128).when(holds("Engine", "postgres", "sqlserver-ee", "sqlserver-ex", "sqlserver-se", "sqlserver-web")),
				masterPassword(255),
				listedInAnyCase("StorageType", "standard gp2 gp3 io1 io2 aurora aurora-iopt1"),
				matching("DBName", `([A-Za-z]\w*)?`, "begin with a letter, and have only letters, digits and underscores").
					when(holds("Engine", "postgres", "mysql", "mariadb")),
				managedPassword,
				engineVersion(),
			},
			Replacement: dbInstanceReplacement,
			Snapshots:   &dbInstanceSnapshots,
			Versions:    &Versions{Consent: "AllowMajorVersionUpgrade", Group: "DBParameterGroupName", GroupType: "AWS::RDS::DBParameterGroup"},
		},
		"AWS::RDS::DBParameterGroup": {
			Default: true, Live: dbParametersLive,
			ARN:        ARN{Value: Pattern(rdsPrefix + "pg:${Ref}")},
			Outputs:    []Output{fromRef("dbParameterGroupName")},
			Protection: settingsGroup.Protection,
			Checks:     []Check{identifier("DBParameterGroupName", 255)},

			Unmanaged: madeByAWS("DBParameterGroupName", `^default\.`),
		},
		"AWS::RDS::DBProxy": {
			Default: true, Live: dbProxyLive,
			Pace: 5 * time.Minute,
			Outputs: []Output{
				fromRef("dbProxyName"),
				fromAttribute("endpointAddress", "Endpoint"),
				Output{Key: "endpointPort", Value: Chosen(func(c Config) Value { return proxyPort(c) })}.
					onlyIf("with a literal engineFamily", func(c Config) bool { return proxyPort(c) != "" }),
				// The ID has no attribute. It is the last part of the ARN, after db-proxy.
				{Key: "dbProxyResourceId", Value: Select{6, Split{":", Attribute("DBProxyArn")}}},
			},
			Access: Access{Database: &Database{ResourceID: "dbProxyResourceId", LoginOff: proxyLoginOff}},
			Checks: []Check{identifier("DBProxyName", 63)},
		},
		// A proxy reaches no database without one. Its Tags property is newer than the schemas that cfn-lint checks against.
		"AWS::RDS::DBProxyTargetGroup": {
			Guard:   Guard{Alters: []string{"DBProxyName"}},
			Default: true, Live: dbProxyTargetsLive,
			Pace:     5 * time.Minute,
			Untagged: true,
			Outputs:  []Output{fromRef("targetGroupArn")},
		},
		"AWS::RDS::DBSubnetGroup":   &subnetGroup,
		"AWS::RDS::OptionGroup":     &settingsGroup,
		"AWS::RDS::ClusterSnapshot": {Protection: Protection{HoldsData: true}},
		"AWS::RDS::DBSnapshot":      {Protection: Protection{HoldsData: true}},
		"AWS::RDS::GlobalCluster": {
			ARN:        ARN{Value: Pattern("arn:${Partition}:rds::${Account}:global-cluster:${Ref}"), Unplanned: true},
			Protection: Protection{Switch: flag("DeletionProtection")},
		},
	},
}

// These follow the source of AWS's update handlers. A cluster's does not check MasterUsername, so that stays open.
var (
	dbClusterReplacement = Replacement{Rules: map[string]func(Edit) Verdict{
		"Engine":                  judgeEngine,
		"GlobalClusterIdentifier": replacesUnlessRemoved,
	}}
	dbInstanceReplacement = Replacement{
		InPlace: []string{
			"AutoMinorVersionUpgrade", "BackupRetentionPeriod", "DBParameterGroupName", "MultiAZ", "PreferredMaintenanceWindow", "StorageType",
		},
		Rules: map[string]func(Edit) Verdict{
			"AvailabilityZone":                    judgeDatabaseZone,
			"DBClusterSnapshotIdentifier":         replacesUnlessRemoved,
			"DBSnapshotIdentifier":                replacesUnlessRemoved,
			"Engine":                              judgeInstanceEngine,
			"PerformanceInsightsKMSKeyId":         judgeInsightsKey,
			"RestoreTime":                         replacesUnlessRemoved,
			"SourceDBClusterIdentifier":           replacesUnlessRemoved,
			"SourceDBInstanceAutomatedBackupsArn": replacesUnlessRemoved,
			"SourceDBInstanceIdentifier":          replacesUnlessRemoved,
			"SourceDbiResourceId":                 replacesUnlessRemoved,
			"UseLatestRestorableTime":             judgeLatestRestore,
		},
	}
)

const findClusterSnapshots = "aws rds describe-db-cluster-snapshots --snapshot-type manual --filters Name=db-cluster-id,Values="

// AWS's guide forbids MasterUserPassword too, but both create handlers set it once the restore is done. Without it the
// database would keep the snapshot's password, which need not be the published one.
var (
	dbClusterSnapshots = Snapshots{
		Find:          findClusterSnapshots,
		NamedForStack: true,
		Property:      "SnapshotIdentifier",
		Rivals:        []string{"ReplicationSourceIdentifier", "SourceDBClusterIdentifier", "SourceDbClusterResourceId"},
		Restore: &Restore{
			Omitted: []string{"MasterUsername", "StorageEncrypted"},
			Lost:    []string{"GlobalClusterIdentifier"},
			Fixed: []Fixed{unchanged("MasterUsername"), unchanged("DatabaseName"), {"StorageEncrypted", func(p Properties, snapshot string) bool {
				// A key encrypts a cluster as it is restored.
				return p.Has("KmsKeyId") || isEncryptedEnough(p, snapshot)
			}}},
			NameProperty: "DatabaseName",
		},
	}
	dbInstanceSnapshots = Snapshots{
		Find:          "aws rds describe-db-snapshots --snapshot-type manual --filters Name=db-instance-id,Values=",
		NamedForStack: true,
		Property:      "DBSnapshotIdentifier",
		Rivals: []string{
			"DBClusterIdentifier", "DBClusterSnapshotIdentifier", "SourceDBClusterIdentifier", "SourceDBInstanceAutomatedBackupsArn",
			"SourceDBInstanceIdentifier", "SourceDbiResourceId",
		},
		Restore: &Restore{
			Omitted: []string{"CharacterSetName", "DBName", "KmsKeyId", "MasterUsername", "PromotionTier", "StorageEncrypted", "Timezone"},
			Fixed: []Fixed{
				unchanged("MasterUsername"), unchanged("DBName"), {"StorageEncrypted", isEncryptedEnough}, {"KmsKeyId", mayBeSameKey},
			},
			NameProperty: "DBName",
		},
	}
)

func isEncryptedEnough(p Properties, snapshot string) bool {
	return snapshot == "true" || !p.Is("StorageEncrypted", "true")
}

// mayBeSameKey compares a key's ID or ARN with the snapshot's ARN. Only KMS knows what an alias stands for.
func mayBeSameKey(p Properties, snapshot string) bool {
	key, _ := p.Literal("KmsKeyId")
	return strings.Contains(key, "alias/") || strings.HasSuffix(snapshot, key)
}

func judgeEngine(e Edit) Verdict {
	switch {
	case e.Before["Engine"] == "aurora" && e.After["Engine"] == "aurora-mysql":
		return InPlace
	case !e.keeps():
		// A restored database has an engine that its spec need not name.
		return MayReplace
	default:
		return newValueReplaces(e)
	}
}

func judgeInstanceEngine(e Edit) Verdict {
	if e.goes("oracle-se", "oracle-se2") || e.goes("oracle-se1", "oracle-se2") ||
		e.goes("oracle-se2", "oracle-se2-cdb") || e.goes("oracle-ee", "oracle-ee-cdb") {
		return InPlace
	}
	return judgeEngine(e)
}

func judgeDatabaseZone(e Edit) Verdict {
	switch {
	case !e.removes(), e.After.Is("MultiAZ", "", "false"):
		return newValueReplaces(e)
	case e.After.Is("MultiAZ", "true"):
		return InPlace
	default:
		return MayReplace
	}
}

func judgeInsightsKey(e Edit) Verdict {
	if !e.Before.Has(e.Property) {
		return InPlace
	}
	return newValueReplaces(e)
}

func judgeLatestRestore(e Edit) Verdict {
	if e.After.Is(e.Property, "", "false") {
		return InPlace
	}
	return newValueReplaces(e)
}

// isMemberOrReplica tells a replica from a point-in-time restore, which names its source in the same property and
// then has data of its own.
func isMemberOrReplica(p Properties) bool {
	latest, _ := p.Literal("UseLatestRestorableTime")
	restored := p.Has("RestoreTime") || p.Has("UseLatestRestorableTime") && latest != "false"
	replica := !restored && (p.Has("SourceDBInstanceIdentifier") || p.Has("SourceDBClusterIdentifier"))
	return replica || p.Has("DBClusterIdentifier")
}

// isOutsideCluster picks the replicas. AWS's handler skips the final snapshot of one, and takes it once it has been promoted.
func isOutsideCluster(p Properties) bool { return !p.Has("DBClusterIdentifier") }

// namesSecret is true if the spec names the managed secret. The attribute could then repeat an ARN that the stack did not make.
func namesSecret(p Properties) bool { return p.At("MasterUserSecret", "SecretArn") != nil }

func managesPassword(c Config) bool {
	return c.Is("ManageMasterUserPassword", "true") && !namesSecret(c.Properties)
}

func databaseSecrets(databaseProperty string, refuse func(Config) (property, reason string)) Secrets {
	return Secrets{
		Passwords: [][]string{{"MasterUserPassword"}},
		Accepts:   true,
		Renews:    []string{"ManageMasterUserPassword"},
		Made: func(attribute string, p Properties) bool {
			return attribute == "MasterUserSecret.SecretArn" && !namesSecret(p)
		},
		Login: &Login{
			User:       "MasterUsername",
			UserOutput: "masterUsername",
			Password:   property("MasterUserPassword"),
			Managed:    managesPassword,
			Advice: "set spec.properties.manageMasterUserPassword to true, " +
				"or masterUserPassword to one whole $(secretsmanager:NAME#KEY)",
			Refuse: refuse,
			URL:    func(c Config) (scheme, path string) { return databaseURL(c, databaseProperty) },
		},
	}
}

func refuseNamedSecret(c Config) (property, reason string) {
	if namesSecret(c.Properties) {
		return "MasterUserSecret", "AWS chooses secretArn, and Cairn reads only a secret that this stack made; remove it"
	}
	return "", ""
}

func refuseInstanceLogin(c Config) (property, reason string) {
	if !namesSecret(c.Properties) && c.At("DBClusterIdentifier") != nil {
		return "", "a cluster's member has no password of its own; move outputs.secret to the RDSDBCluster"
	}
	return refuseNamedSecret(c)
}

// databaseFamilies gives a word in an engine's name, its URL scheme, and the path of the database that AWS makes unasked.
var databaseFamilies = []struct{ word, scheme, path string }{
	{"postgres", "postgresql", "/postgres"},
	{"mysql", "mysql", "/"},
	{"mariadb", "mysql", "/"},
	{"oracle", "oracle", "/ORCL"},
	{"sqlserver", "sqlserver", ""},
	{"db2", "db2", ""},
}

func databaseURL(c Config, databaseProperty string) (scheme, path string) {
	engine, known := c.Literal("Engine")
	if !known || c.IsSecret(c.At(databaseProperty)) {
		return "", ""
	}
	for _, family := range databaseFamilies {
		if strings.Contains(strings.ToLower(engine), family.word) {
			return family.scheme, family.path
		}
	}
	return "", ""
}

// proxyPort has no attribute. A proxy listens on its engine's usual port, whichever the database has.
func proxyPort(c Config) Text {
	family, _ := c.Literal("EngineFamily")
	return map[string]Text{"MYSQL": "3306", "POSTGRESQL": "5432", "SQLSERVER": "1433"}[family]
}

func databaseLoginOff(written func(string) any) string {
	if enabled := written("EnableIAMDatabaseAuthentication"); enabled != nil && enabled != false {
		return ""
	}
	return "set its enableIAMDatabaseAuthentication to true"
}

// instanceLoginOff passes over a cluster's member, which has the cluster's setting.
func instanceLoginOff(written func(string) any) string {
	if written("DBClusterIdentifier") != nil {
		return ""
	}
	return databaseLoginOff(written)
}

func proxyLoginOff(written func(string) any) string {
	if scheme := written("DefaultAuthScheme"); scheme != nil && scheme != "NONE" {
		return ""
	}
	entries, _ := written("Auth").([]any)
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		// Overrides have AWS's spelling.
		for _, setting := range []any{fields["iamAuth"], fields["IAMAuth"]} {
			if setting != nil && setting != "DISABLED" {
				return ""
			}
		}
	}
	return "set iamAuth: REQUIRED in its auth"
}

func masterPassword(longest int) Check { return password("MasterUserPassword", 8, longest, `/"@ `) }

var managedPassword = Check{
	At: "MasterUserPassword", When: holds("ManageMasterUserPassword", "true"), Constraint: Constraint{Forbidden: true},
	Says: "cannot be set while RDS manages the password. Remove one of the two",
}

var managedSecret = map[string]Properties{"MasterUserSecret.SecretArn": {"ManageMasterUserPassword": true}}

var dbClusterLive = Live{
	Implies: managedSecret,
	Defaults: Defaults{
		"DatabaseInsightsMode":        "standard",
		"DBSubnetGroupName":           "default",
		"EngineLifecycleSupport":      "open-source-rds-extended-support",
		"MonitoringInterval":          0,
		"NetworkType":                 "IPV4",
		"AllocatedStorage":            1,
		"AutoMinorVersionUpgrade":     true,
		"BacktrackWindow":             0,
		"BackupRetentionPeriod":       1,
		"EngineMode":                  "provisioned",
		"Port":                        byValueOf("Engine", Defaults{"aurora-postgresql": 5432, "postgres": 5432, "*": 3306}),
		"StorageType":                 "aurora",
		"DBClusterParameterGroupName": ifItBegins("DBClusterParameterGroupName", "default."),
	},
	Off: paths(`CopyTagsToSnapshot DeletionProtection EnableGlobalWriteForwarding EnableHttpEndpoint
		EnableIAMDatabaseAuthentication EnableLocalWriteForwarding ManageMasterUserPassword PerformanceInsightsEnabled
		StorageEncrypted`),
	Chosen: paths(`AvailabilityZones EngineVersion KmsKeyId MasterUserSecret.KmsKeyId PerformanceInsightsKmsKeyId
		PreferredBackupWindow PreferredMaintenanceWindow`),
	Unordered: paths("AssociatedRoles AvailabilityZones EnableCloudwatchLogsExports VpcSecurityGroupIds"),
	AnyCase: paths(`DBClusterIdentifier DBClusterParameterGroupName DBSubnetGroupName Engine GlobalClusterIdentifier
		PreferredMaintenanceWindow`),
	Releases: paths("EngineVersion"),

	Directives: paths("DeleteAutomatedBackups"),
}

var dbInstanceLive = Live{
	Implies: managedSecret,
	Defaults: Defaults{
		"DatabaseInsightsMode":    "standard",
		"DBSubnetGroupName":       "default",
		"EngineLifecycleSupport":  "open-source-rds-extended-support",
		"MonitoringInterval":      0,
		"NetworkType":             "IPV4",
		"AutoMinorVersionUpgrade": true,
		"BackupRetentionPeriod":   1,
		"BackupTarget":            "region",
		"PromotionTier":           1,
		"StorageThroughput":       0,
		"AvailabilityZone":        zoneOfPrimary,
		"OptionGroupName":         ifItBegins("OptionGroupName", "default:"),
		"DBParameterGroupName":    ifItBegins("DBParameterGroupName", "default."),
	},
	Off: paths(`CopyTagsToSnapshot DedicatedLogVolume DeletionProtection EnableIAMDatabaseAuthentication
		EnablePerformanceInsights ManageMasterUserPassword MultiAZ StorageEncrypted`),
	Chosen: paths(`AvailabilityZone CACertificateIdentifier CharacterSetName EngineVersion Iops KmsKeyId LicenseModel
		MasterUserSecret.KmsKeyId NcharCharacterSetName PerformanceInsightsKMSKeyId Port PreferredBackupWindow
		PreferredMaintenanceWindow PubliclyAccessible StorageThroughput StorageType`),
	Unordered: paths("AssociatedRoles EnableCloudwatchLogsExports ProcessorFeatures VPCSecurityGroups"),
	AnyCase: paths(`DBClusterIdentifier DBInstanceIdentifier DBParameterGroupName DBSubnetGroupName Engine OptionGroupName
		PreferredMaintenanceWindow`),
	Releases: paths("EngineVersion"),
	Inherited: Inheritance{From: "DBClusterIdentifier", Paths: paths(`AllocatedStorage BackupRetentionPeriod CopyTagsToSnapshot DBName
		DBSubnetGroupName DeletionProtection EnableCloudwatchLogsExports EnableIAMDatabaseAuthentication EngineVersion KmsKeyId
		MasterUsername Port PreferredBackupWindow StorageEncrypted StorageType VPCSecurityGroups`)},

	Directives: paths("AllowMajorVersionUpgrade ApplyImmediately CertificateRotationRestart DeleteAutomatedBackups"),
}

var dbClusterParametersLive = Live{
	AnyCase:  paths("DBClusterParameterGroupName Family"),
	Settings: paths("Parameters"),
}

var dbParametersLive = Live{
	AnyCase:  paths("DBParameterGroupName Family"),
	Settings: paths("Parameters"),
}

var dbProxyLive = Live{
	Defaults: Defaults{
		"DefaultAuthScheme":           "NONE",
		"EndpointNetworkType":         "IPV4",
		"IdleClientTimeout":           1800,
		"TargetConnectionNetworkType": "IPV4",
		"Auth.*.IAMAuth":              "DISABLED",
	},
	Off:     paths("DebugLogging RequireTLS"),
	Chosen:  paths("Auth.*.ClientPasswordAuthType"),
	AnyCase: paths("DBProxyName"),
}

var dbProxyTargetsLive = Live{
	Defaults: Defaults{
		"ConnectionPoolConfigurationInfo.ConnectionBorrowTimeout":   120,
		"ConnectionPoolConfigurationInfo.MaxConnectionsPercent":     100,
		"ConnectionPoolConfigurationInfo.MaxIdleConnectionsPercent": 50,
	},
	AnyCase: paths("DBClusterIdentifiers.* DBInstanceIdentifiers.* DBProxyName"),
}

// zoneOfPrimary changes at a failover, and AWS refuses a zone beside MultiAZ.
var zoneOfPrimary Depending = func(model, _ Properties) any {
	if model.Is("MultiAZ", "true") {
		return model["AvailabilityZone"]
	}
	return nil
}
