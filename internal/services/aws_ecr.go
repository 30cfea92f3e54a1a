package services

var awsECR = Service{
	Name: "ECR",
	Types: map[string]*Type{
		// ECR uses a customer's key through a KMS grant of its own, so its callers need nothing on the key.
		"AWS::ECR::Repository": {
			Default: true, Live: repositoryLive,
			Outputs: []Output{fromRef("repositoryName"), fromAttribute("repositoryUri", "RepositoryUri")},
			Protection: Protection{
				HoldsData: true, Expiry: &Expiry{Rules: "LifecyclePolicy"}, Purge: &Purge{Property: "EmptyOnDelete", Value: true},
			},
			Access: Access{
				Grant: &Grant{
					Service:  "ecr",
					Resource: "repository/NAME",
					Rules: []GrantRule{
						{
							Always: actions("BatchCheckLayerAvailability BatchGetImage"),
							Read:   actions("DescribeImages DescribeRepositories GetDownloadUrlForLayer ListImages"),
							Write:  actions("CompleteLayerUpload InitiateLayerUpload PutImage UploadLayerPart"),
						},
						{Everywhere: true, Always: actions("GetAuthorizationToken")},
					},
				},
			},
			Checks: []Check{
				named("RepositoryName", 2, 256, `[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*`,
					"lower-case letters and digits, with . _ - or / only between them"),
				written("RepositoryPolicyText", OwnPolicy),
				document("LifecyclePolicy.LifecyclePolicyText", imageLifecycle),
			},
		},
		"AWS::ECR::PublicPremiumRepository": {Protection: Protection{HoldsData: true}},
		"AWS::ECR::PublicRepository":        {Protection: Protection{HoldsData: true}},
	},
}

var imageLifecycle = only(fields{
	"rules": listOf(only(fields{
		"rulePriority": atLeast(1),
		"description":  nil,
		"selection": only(fields{
			"tagStatus":      among("tagged", "untagged", "any"),
			"tagPatternList": ofType("array"),
			"tagPrefixList":  ofType("array"),
			"storageClass":   nil,
			"countType":      among("imageCountMoreThan", "sinceImagePushed", "sinceImagePulled", "sinceImageTransitioned"),
			"countUnit":      among("days"),
			"countNumber":    atLeast(1),
		}, "tagStatus", "countType", "countNumber"),
		"action": only(fields{"type": among("expire", "transition"), "targetStorageClass": nil}, "type"),
	}, "rulePriority", "selection", "action")),
}, "rules")

var repositoryLive = Live{
	Defaults:  Defaults{"EncryptionConfiguration.EncryptionType": "AES256", "ImageTagMutability": "MUTABLE"},
	Off:       paths("ImageScanningConfiguration.ScanOnPush"),
	Chosen:    paths("EncryptionConfiguration.KmsKey"),
	Derived:   paths("LifecyclePolicy.RegistryId"),
	Documents: paths("LifecyclePolicy.LifecyclePolicyText"),

	Directives: paths("EmptyOnDelete"),
}
