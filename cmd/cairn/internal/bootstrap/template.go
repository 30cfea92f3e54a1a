package bootstrap

import (
	"cmp"
	"strings"
)

// systemPath holds this template's roles and boundary, out of the service role's reach.
const systemPath = "/cairn-system/"

const (
	boundaryARN    text = "${Boundary}"
	serviceRoleARN text = "${ServiceRole.Arn}"
	operatorARN    text = "${OperatorRole.Arn}"
)

type template struct {
	AWSTemplateFormatVersion string
	Description              string
	Resources                map[string]resource
	Outputs                  map[string]output
}

// resource is not goformation's, whose string fields cannot hold a plain intrinsic.
type resource struct {
	Type       string
	Properties map[string]any
}

type output struct {
	Description string
	Value       text
}

func (o options) template(selected rights) (*template, error) {
	operator, err := o.operatorPolicy(selected)
	if err != nil {
		return nil, err
	}
	trust, service, boundary := o.operatorTrust(), o.servicePolicy(selected), o.boundary(selected)
	if err := cmp.Or(
		boundary.checkSize("the boundary", maxManagedPolicy, "name fewer --kinds or --workload-service"),
		service.checkSize("the service role's policy", maxRolePolicies, "name fewer --kinds or --secret-prefix"),
		operator.checkSize("the operator's policy", maxRolePolicies, "name fewer --secret-prefix, --assume-role or --adopt-from"),
		trust.checkSize("the operator's trust policy", maxTrustPolicy, "name fewer --trust-principal"),
	); err != nil {
		return nil, err
	}
	t := &template{
		AWSTemplateFormatVersion: "2010-09-09",
		Description:              "Cairn's roles and permissions boundary for the cluster " + o.cluster,
		Resources: map[string]resource{
			"Boundary": {"AWS::IAM::ManagedPolicy", map[string]any{"Path": systemPath, "PolicyDocument": boundary}},
			"ServiceRole": role(policyOf(trusting("CloudFormation", "sts:AssumeRole", "Service", "cloudformation.amazonaws.com")),
				service),
			"OperatorRole": role(trust, operator),
		},
		Outputs: map[string]output{
			"OperatorRoleARN":     {"The role that the operator runs as, or the Account's spec.assumeRoleARN", operatorARN},
			"ServiceRoleARN":      {"The Account's spec.serviceRoleARN", serviceRoleARN},
			"PermissionsBoundary": {"The Account's spec.permissionsBoundary", boundaryARN},
			"RolePath":            {"The Account's spec.rolePath", text(o.rolePath)},
		},
	}
	o.addOptional(t)
	return t, nil
}

func role(trust, permissions policy) resource {
	return resource{"AWS::IAM::Role", map[string]any{
		"Path":                     systemPath,
		"AssumeRolePolicyDocument": trust,
		"Policies":                 []any{map[string]any{"PolicyName": "cairn", "PolicyDocument": permissions}},
	}}
}

func (o options) addOptional(t *template) {
	if o.eksCluster != "" {
		namespace, name, _ := strings.Cut(o.serviceAccount, "/")
		t.Resources["PodIdentity"] = resource{"AWS::EKS::PodIdentityAssociation", map[string]any{
			"ClusterName": o.eksCluster, "Namespace": namespace, "ServiceAccount": name, "RoleArn": operatorARN,
		}}
	}
	if o.templateBucket != "" {
		t.Resources["Templates"] = resource{"AWS::S3::Bucket", map[string]any{
			"BucketName": o.templateBucket,
			// CloudFormation keeps its own copy of a template once it has read it.
			"LifecycleConfiguration": map[string]any{"Rules": []any{map[string]any{"Status": "Enabled", "Prefix": "cairn/",
				"ExpirationInDays": 7}}},
		}}
		t.Outputs["TemplateBucket"] = output{"The Account's spec.templateBucket", "${Templates}"}
	}
	if len(o.secretPrefixes) > 0 {
		t.Outputs["SecretPrefixes"] = output{"The Account's spec.allow.secretPrefixes", text(strings.Join(o.secretPrefixes, ","))}
	}
}
