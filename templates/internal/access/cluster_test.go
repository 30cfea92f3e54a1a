package access_test

import (
	"testing"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

func TestOnlyTheNamespacesOwnClusterMayBeEntered(t *testing.T) {
	for kind, spec := range map[string]func(cluster string) string{
		"EKSNodegroup": func(c string) string { return "nodeRole: r, subnets: [s], clusterName: " + c },
		"EKSFargateProfile": func(c string) string {
			return "podExecutionRoleArn: r, selectors: [{namespace: ns}], clusterName: " + c
		},
		"EKSAddon": func(c string) string { return "addonName: a, clusterName: " + c },
		"EKSPodIdentityAssociation": func(c string) string {
			return "namespace: bank, serviceAccount: a, roleArn: r, clusterName: " + c
		},
		"BatchComputeEnvironment": func(c string) string {
			return "type: MANAGED, eksConfiguration: {kubernetesNamespace: ns, eksClusterArn: " + c + "}"
		},
	} {
		t.Run(kind, func(t *testing.T) {
			in := func(cluster string) templates.Input {
				return iamInput(t, iamAccount(), kind, "properties: {"+spec(cluster)+"}")
			}
			iamDeploy(t, in("$(EKSCluster/c/clusterName)"), nil)
			iamDeploy(t, in("$(shop/EKSCluster/c/arn)"), nil)
			for _, other := range []string{
				"prod", "$(ConfigMap/c/id)", "$(bank/EKSCluster/c/id)", "$(EKSCluster/c/plannedArn)", "$(EKSCluster/c/id)x", "$(SQSQueue/c/id)",
			} {
				iamNeedsUnbounded(t, in(other))
			}
			own := in("$(EKSCluster/c/id)")
			at := func(place string) map[string]string {
				return map[string]string{"EKSCluster/c/arn": "arn:aws:eks" + place + "cluster/prod"}
			}
			iamDeploy(t, own, at(iamHere))
			iamRefused(t, own, at(":us-east-1:"+iamAccountID+":"), v1alpha1.ReasonNotAllowed, "another region")
			iamRefused(t, own, at(":eu-west-1:444455556666:"), v1alpha1.ReasonNotAllowed, "another AWS account")
		})
	}
	iamDeploy(t, iamInput(t, iamAccount(), "BatchComputeEnvironment", "properties: {type: MANAGED}"), nil)
	iamNeedsUnbounded(t, iamInput(t, iamAccount(), "EKSAddon",
		"properties: {addonName: a, clusterName: $(EKSCluster/c/id)}, overrides: {CLUSTERNAME: prod}"))
}

func TestATemplateEntersOnlyItsOwnCluster(t *testing.T) {
	for properties, allowed := range map[string]bool{
		`EksConfiguration: {EksClusterArn: {"Fn::GetAtt": [Own, Arn]}}`:                            true,
		`EksConfiguration: {"Fn::If": [Yes1, {EksClusterArn: {Ref: Own}}, {Ref: "AWS::NoValue"}]}`: true,
		`EksConfiguration: {"Fn::If": [Yes1, {EksClusterArn: {Ref: Own}}, {EksClusterArn: prod}]}`: false,
		`EksConfiguration: {EksClusterArn: {Ref: P}}`:                                              false,
		`EksConfiguration: {EksClusterArn: {"Fn::Sub": "${Own}x"}}`:                                false,
		`EksConfiguration: {"Fn::Select": [0, [{EksClusterArn: prod}]]}`:                           false,
		`"Fn::If": [Yes1, {EksConfiguration: {EksClusterArn: prod}}, {}]`:                          false,
	} {
		t.Run(properties, func(t *testing.T) {
			instance, _ := iamRaw(t, iamAccount(),
				`Own: {Type: "AWS::EKS::Cluster"}, R: {Type: "AWS::Batch::ComputeEnvironment", Properties: {`+properties+`}}`, "String", "prod")
			if allowed {
				iamDeploy(t, instance, nil)
			} else {
				iamNeedsUnbounded(t, instance)
			}
		})
	}
}

func TestAnAssociationMayDoWhatAssumedByDoes(t *testing.T) {
	account := iamAccount()
	account.WorkloadIdentity = &v1alpha1.WorkloadIdentity{PodIdentity: &v1alpha1.PodIdentity{ClusterName: "home"}}
	association := func(cluster, namespace, role string) templates.Input {
		return iamInput(t, account, "EKSPodIdentityAssociation",
			"properties: {serviceAccount: a, clusterName: "+cluster+", namespace: "+namespace+", roleArn: "+role+"}")
	}
	iamDeploy(t, iamInput(t, account, "IAMRole", "assumedBy: {serviceAccount: a}"), nil)
	iamDeploy(t, association("home", "$(cairn:namespace)", "$(IAMRole/r/arn)"), nil)
	iamNeedsUnbounded(t, association("home", "bank", "$(IAMRole/r/arn)"))
	iamNeedsUnbounded(t, association("other", "shop", "$(IAMRole/r/arn)"))
	iamNeedsUnbounded(t, association("home", "shop", "$(bank/IAMRole/r/arn)"))

	const resources = `Own: {Type: "AWS::IAM::Role"}, R: {Type: "AWS::EKS::PodIdentityAssociation",
		Properties: {ClusterName: home, Namespace: {Ref: P}, RoleArn: {"Fn::GetAtt": [Own, Arn]}}}`
	own, _ := iamRaw(t, account, resources, "String", "$(cairn:namespace)")
	iamDeploy(t, own, nil)
	for _, namespace := range []string{"bank", "$(ConfigMap/a/b)", "null"} {
		other, _ := iamRaw(t, account, resources, "String", namespace)
		iamNeedsUnbounded(t, other)
	}
}

func TestAConfigurationThatRunsTemplatesNeedsAllowStacks(t *testing.T) {
	pipeline := func(provider string) string {
		return `R: {Type: "AWS::CodePipeline::Pipeline", Properties: {Stages: [{Actions: [{ActionTypeId: {Provider: ` + provider + `}}]}]}}`
	}
	for resource, runs := range map[string]bool{
		pipeline("S3"):                          false,
		pipeline("{Ref: P}"):                    false,
		pipeline("CloudFormation"):              true,
		pipeline(`{"Fn::If": [No1, S3, EKS]}`):  true,
		pipeline(`{"Fn::Join": ["", [E, KS]]}`): true,

		`R: {Type: "AWS::DataZone::Project", Properties: {Name: a}}`:             false,
		`R: {Type: "AWS::DataZone::Project", Properties: {ProjectProfileId: a}}`: true,
		`R: {Type: "AWS::SageMaker::Project"}`:                                   true,
		`R: {Type: "AWS::CodeStarConnections::SyncConfiguration"}`:               true,
	} {
		t.Run(resource, func(t *testing.T) {
			instance, stack := iamRaw(t, iamAccount(), resource, "String", "CodeBuild")
			iamDeploy(t, stack, nil)
			if runs {
				iamRefused(t, instance, nil, v1alpha1.ReasonNotAllowed, "allow.stacks")
			} else {
				iamDeploy(t, instance, nil)
			}
		})
	}
}
