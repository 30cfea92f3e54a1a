package services

// TypeSecret is the type of a secret. A grant on a database's managed secret takes its actions from it.
const TypeSecret = "AWS::SecretsManager::Secret"

var awsSecretsManager = Service{
	Name: "SecretsManager",
	Sender: &Sender{
		Principal: "secretsmanager.amazonaws.com", ARNService: "secretsmanager",
		Routes: map[string]Route{TypeFunction: {Source: "secret:"}},
		Otherwise: "Secrets Manager calls only a rotation function as itself. It uses a key as whoever reads the secret, and a grant on " +
			"the secret brings that. For its events, use an EventsRule. Remove this entry",
	},
	Types: map[string]*Type{
		"AWS::SecretsManager::ResourcePolicy": {
			Secrets: Secrets{Opens: "SecretId"},
			Guard:   Guard{Alters: []string{"SecretId"}},
			Checks:  []Check{written("ResourcePolicy", ResourcePolicy)},
		},
		// It writes a host into the secret, to which the secret's readers then send the password.
		"AWS::SecretsManager::SecretTargetAttachment": {Secrets: Secrets{Opens: "SecretId"}, Guard: Guard{Alters: []string{"SecretId"}}},
		"AWS::SecretsManager::RotationSchedule": {
			Guard:   Guard{Alters: []string{"SecretId"}},
			Default: true,
			Live:    rotationLive,
			Outputs: []Output{fromProperty("secretId", "SecretId", "secretId")},
		},
		// AWS adds six random characters to the name in the ARN.
		"AWS::SecretsManager::Secret": {
			Default: true, Live: secretLive,
			ARN: ARN{Value: Ref{}, Unplanned: true},
			Outputs: []Output{
				fromRef("secretArn"),
				fromProperty("secretName", "Name", "name"),
				fromKey(EncryptionKey, property("KmsKeyId")),
			},
			Secrets: Secrets{
				Stored:    true,
				Whole:     true,
				Passwords: [][]string{{"SecretString"}},
				Renews:    []string{"GenerateSecretString"},
				Made:      func(attribute string, _ Properties) bool { return attribute == "" || attribute == "Id" },
			},
			Access: Access{
				Sends: true,
				Grant: &Grant{
					Service:  "secretsmanager",
					Resource: "secret:NAME",
					Ending:   "-??????",
					Rules: []GrantRule{
						{
							Always: actions("DescribeSecret"),
							Read:   actions("GetSecretValue"),
							Write:  actions("PutSecretValue UpdateSecretVersionStage"),
						},
					},
					KeyRead:  actions("Decrypt"),
					KeyWrite: actions("Decrypt GenerateDataKey"),
				},
			},
			Checks: []Check{named("Name", 1, 512, `[\w/+=.@-]+`, "letters, digits and / _ + = . @ -")},

			Unmanaged: madeByAWS("Name", `^[a-z-]+!`),
		},
	},
}

var rotationLive = Live{
	Defaults:   Defaults{"RotationRules.AutomaticallyAfterDays": daysOfTheSchedule},
	Directives: paths("RotateImmediatelyOnUpdate"),
}

var secretLive = Live{
	Defaults: Defaults{
		"ReplicaRegions.*.KmsKeyId": "alias/aws/secretsmanager",
	},
	Chosen: paths("Name"),
}

// daysOfTheSchedule are returned beside an expression, and refused beside one.
var daysOfTheSchedule Depending = func(_, rules Properties) any {
	if rules.Has("ScheduleExpression") {
		return rules["AutomaticallyAfterDays"]
	}
	return nil
}
