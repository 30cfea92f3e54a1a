package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

const iamTrust = "Resources.Main.Properties.AssumeRolePolicyDocument"

func TestEachWorkloadIdentityTrustsOnlyTheServiceAccount(t *testing.T) {
	broker := &v1alpha1.RoleBroker{RoleARN: "arn:aws:iam::111122223333:role/nodes"}
	brokerTrust := `Action: ["sts:AssumeRole"], Principal: {AWS: "arn:aws:iam::111122223333:role/nodes"}`
	brokered := templates.ServiceAccount{Brokered: true}
	for name, c := range map[string]struct {
		identity       v1alpha1.WorkloadIdentity
		statement      string
		serviceAccount templates.ServiceAccount
		association    string
	}{
		"irsa": {
			identity: v1alpha1.WorkloadIdentity{IRSA: &v1alpha1.IRSA{Issuer: "https://gke.example.com/v1/c", Audience: "aws"}},
			statement: `Action: ["sts:AssumeRoleWithWebIdentity"],
				Principal: {Federated: "arn:aws:iam::111122223333:oidc-provider/gke.example.com/v1/c"},
				Condition: {StringEquals: {"gke.example.com/v1/c:sub": "system:serviceaccount:shop:worker", "gke.example.com/v1/c:aud": aws}}`,
			serviceAccount: templates.ServiceAccount{RoleAnnotation: "eks.amazonaws.com/role-arn",
				Annotations: map[string]string{"eks.amazonaws.com/audience": "aws"}},
		},
		"pod identity": {
			identity: v1alpha1.WorkloadIdentity{PodIdentity: &v1alpha1.PodIdentity{ClusterName: "eks"}},
			statement: `Action: ["sts:AssumeRole", "sts:TagSession"], Principal: {Service: pods.eks.amazonaws.com}, Condition: {StringEquals: {
				"aws:RequestTag/eks-cluster-name": eks, "aws:RequestTag/kubernetes-namespace": shop,
				"aws:RequestTag/kubernetes-service-account": worker}}`,
			association: `{ClusterName: eks, Namespace: shop, ServiceAccount: worker, RoleArn: <Main.Arn>}`,
		},
		"kube2iam": {identity: v1alpha1.WorkloadIdentity{Kube2iam: broker}, statement: brokerTrust, serviceAccount: brokered},
		"kiam":     {identity: v1alpha1.WorkloadIdentity{Kiam: broker}, statement: brokerTrust, serviceAccount: brokered},
	} {
		t.Run(name, func(t *testing.T) {
			account := iamAccount()
			account.WorkloadIdentity, c.serviceAccount.Name = &c.identity, "worker"
			s := iamDeploy(t, iamInput(t, account, "IAMRole", `assumedBy: {serviceAccount: worker}`), nil)
			assert.JSONEq(t, iamJSON(t, "[{Effect: Allow, "+c.statement+"}]"), s.json(t, iamTrust+".Statement"))
			assert.JSONEq(t, iamJSON(t, c.association), s.json(t, "Resources.PodIdentity.Properties"))
			assert.Equal(t, &c.serviceAccount, s.Publication.ServiceAccount)
		})
	}
}

func TestAssumedByFollowsAWrittenTrustPolicy(t *testing.T) {
	s := iamDeploy(t, iamInput(t, iamAccount(), "IAMRole", `assumedBy: {services: [logs.amazonaws.com, lambda.amazonaws.com]},
		properties: {assumeRolePolicyDocument: {Statement: {Sid: Mine}}}`), nil)
	assert.JSONEq(t, iamJSON(t,
		`[{Sid: Mine}, {Effect: Allow, Action: ["sts:AssumeRole"], Principal: {Service: [lambda.amazonaws.com, logs.<suffix>]}}]`),
		s.json(t, iamTrust+".Statement"))
	assert.Nil(t, s.Publication.ServiceAccount)
}

func TestARoleRendersOfflineUnderTheDefaultPath(t *testing.T) {
	s := iamDeploy(t, iamInput(t, nil, "IAMRole", `assumedBy: {serviceAccount: worker}`), nil)
	assert.Contains(t, s.json(t, iamTrust), "issuer.invalid:sub")
	assert.Equal(t, "/cairn/", s.at("Resources.Main.Properties.Path"))
	assert.Nil(t, s.at("Resources.Main.Properties.PermissionsBoundary"))
}

func TestBadTrustIsRefused(t *testing.T) {
	for spec, message := range map[string]string{
		``: "nobody could assume",
		`assumedBy: {serviceAccount: "other:admin"}`:                                   "spec.assumedBy.serviceAccount",
		`assumedBy: {serviceAccount: "*"}`:                                             "spec.assumedBy.serviceAccount",
		`assumedBy: {services: ["*"]}`:                                                 "spec.assumedBy.services[0]",
		`assumedBy: {serviceAccount: a}, properties: {assumeRolePolicyDocument: "{}"}`: "not text",
	} {
		iamRefused(t, iamInput(t, iamAccount(), "IAMRole", spec), nil, v1alpha1.ReasonInvalidSpec, message)
	}
	account := iamAccount()
	account.WorkloadIdentity = nil
	iamRefused(t, iamInput(t, account, "IAMRole", `assumedBy: {serviceAccount: a}`), nil, v1alpha1.ReasonNotAllowed,
		"spec.workloadIdentity")
}

func TestEachExtraIssuerIsTrustedOnceAsItsOwnClusterWould(t *testing.T) {
	statements := func(irsa v1alpha1.IRSA) string {
		account := iamAccount()
		irsa.Audience, account.WorkloadIdentity = "aws", &v1alpha1.WorkloadIdentity{IRSA: &irsa}
		list := iamDeploy(t, iamInput(t, account, "IAMRole", `assumedBy: {serviceAccount: worker}`), nil).json(t, iamTrust+".Statement")
		return list[1 : len(list)-1]
	}
	extra := []string{"https://blue.example", "green.example", "blue.example"}
	both := statements(v1alpha1.IRSA{Issuer: "green.example", ExtraIssuers: &extra})
	assert.Equal(t, statements(v1alpha1.IRSA{Issuer: "green.example"})+","+statements(v1alpha1.IRSA{Issuer: "blue.example"}), both)
}
