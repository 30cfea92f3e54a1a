package services

import "strings"

var awsCognito = Service{
	Name: "Cognito",
	Sender: &Sender{
		Principal: "cognito-idp.amazonaws.com", ARNService: "cognito-idp",
		Routes:    map[string]Route{TypeFunction: {Source: "userpool/"}, TypeKey: {}},
		Otherwise: "a user pool cannot send to a queue or a topic. Give it a function as a trigger, and that function's role a grant",
	},
	Rights: ServiceRights{Prefixes: []string{"cognito-identity", "cognito-idp"}},
	Types: map[string]*Type{
		"AWS::Cognito::UserPool": {
			Default: true, Live: userPoolLive,
			Outputs: []Output{
				fromRef("userPoolId"),
				fromAttribute("providerName", "ProviderName"),
				fromAttribute("providerURL", "ProviderURL"),
			},
			Access: Access{Sends: true},
			Checks: []Check{
				named("UserPoolName", 1, 128, `[\w\s+=,.@-]+`, "letters, digits, spaces and _ + = , . @ -"),
				listed("AliasAttributes.*", "phone_number email preferred_username"),
				listed("AutoVerifiedAttributes.*", "phone_number email"),
				listed("UsernameAttributes.*", "phone_number email"),
				listed("DeletionProtection", "ACTIVE INACTIVE"),
				listed("MfaConfiguration", "OFF ON OPTIONAL"),
				listed("Schema.*.AttributeDataType", "String Number DateTime Boolean"),
			},
			Protection: Protection{Switch: choice("DeletionProtection", "ACTIVE", "INACTIVE")},
		},
		"AWS::Cognito::UserPoolClient": {
			Default: true, Live: userPoolClientLive,
			Outputs: []Output{fromRef("clientId")},
			Secrets: Secrets{Sensitive: map[string]Test{"ClientSecret": isOn("GenerateSecret")}},
			Checks: []Check{
				named("ClientName", 1, 128, `[\w\s+=,.@-]+`, "letters, digits, spaces and _ + = , . @ -"),
				listed("AllowedOAuthFlows.*", "code implicit client_credentials"),
				listed("PreventUserExistenceErrors", "LEGACY ENABLED"),
				listed("TokenValidityUnits.AccessToken", "seconds minutes hours days"),
				listed("TokenValidityUnits.IdToken", "seconds minutes hours days"),
				listed("TokenValidityUnits.RefreshToken", "seconds minutes hours days"),
			},

			ListedWithin: &Parent{"AWS::Cognito::UserPool", "UserPoolId"},
		},
		"AWS::Cognito::IdentityPool": {
			ARN: ARN{
				Value:     Pattern("arn:${Partition}:cognito-identity:${Region}:${Account}:identitypool/${Ref}"),
				Unplanned: true,
			},
			Protection: Protection{HoldsData: true},
		},
		"AWS::Cognito::UserPoolUser": {Protection: Protection{HoldsData: true}},
	},
}

var userPoolLive = Live{
	Defaults: Defaults{
		"DeletionProtection":                                    "INACTIVE",
		"MfaConfiguration":                                      "OFF",
		"UserPoolTier":                                          "ESSENTIALS",
		"EmailConfiguration.EmailSendingAccount":                "COGNITO_DEFAULT",
		"VerificationMessageTemplate.DefaultEmailOption":        "CONFIRM_WITH_CODE",
		"Policies.PasswordPolicy.TemporaryPasswordValidityDays": 7,
		"Policies.SignInPolicy":                                 JSON(`{"AllowedFirstAuthFactors":["PASSWORD"]}`),
		"IssuerConfiguration.Type":                              "ORIGINAL",
		"KeyConfiguration.KeyType":                              "AWS_OWNED_KEY",
		"WebAuthnFactorConfiguration":                           "SINGLE_FACTOR",
		"Policies.PasswordPolicy":                               firstPasswordPolicy,
	},
	Off: paths(`AdminCreateUserConfig.AllowAdminCreateUserOnly Policies.PasswordPolicy.RequireLowercase
		Policies.PasswordPolicy.RequireNumbers Policies.PasswordPolicy.RequireSymbols
		Policies.PasswordPolicy.RequireUppercase Schema.*.DeveloperOnlyAttribute Schema.*.Required`),
	Chosen:    paths(`Schema.*.AttributeDataType Schema.*.NumberAttributeConstraints Schema.*.StringAttributeConstraints UserPoolName`),
	Unordered: paths("AliasAttributes AutoVerifiedAttributes Schema UsernameAttributes"),
	Implied:   map[string]func(Properties) bool{"Schema": isStandardAttribute},
	Prefixes:  map[string]string{"Schema.*.Name": "custom:"},
	Derived:   paths("AdminCreateUserConfig.UnusedAccountValidityDays"),
}

var userPoolClientLive = Live{
	Defaults: Defaults{
		"AuthSessionValidity":   3,
		"EnableTokenRevocation": true,
		"RefreshTokenValidity":  thirtyDays,
	},
	Off:    paths("AllowedOAuthFlowsUserPoolClient EnablePropagateAdditionalUserContextData GenerateSecret"),
	Chosen: paths("ClientName"),
	Unordered: paths(`AllowedOAuthFlows AllowedOAuthScopes CallbackURLs ExplicitAuthFlows LogoutURLs ReadAttributes
		SupportedIdentityProviders WriteAttributes`),
}

var thirtyDays Depending = func(model, _ Properties) any {
	if unit := model.At("TokenValidityUnits", "RefreshToken"); unit == nil || unit == "days" {
		return 30
	}
	return nil
}

const firstPasswordPolicy JSON = `{"MinimumLength":8,"RequireLowercase":true,"RequireNumbers":true,` +
	`"RequireSymbols":true,"RequireUppercase":true}`

// isStandardAttribute finds those that every pool has, as it has them. The name of any other has a prefix.
func isStandardAttribute(attribute Properties) bool {
	name, _ := attribute.Literal("Name")
	return name == "sub" || !strings.Contains(name, ":") && attribute.Is("Required", "false") && attribute.Is("Mutable", "true")
}
