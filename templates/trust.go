package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/eks"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	fieldAssumedBy      = "spec.assumedBy"
	fieldServiceAccount = fieldAssumedBy + ".serviceAccount"
	propertyTrust       = "AssumeRolePolicyDocument"
	defaultAudience     = "sts.amazonaws.com"
	// offlineIssuer stands for the Account's issuer when there is no Account. The name can never resolve.
	offlineIssuer = "issuer.invalid"
)

// addTrust writes assumedBy into the role's trust policy.
func (b *builder) addTrust() {
	var statements []any
	if by := b.object.Spec.AssumedBy; by != nil {
		if by.ServiceAccount != "" {
			statements = append(statements, b.trustServiceAccount(by.ServiceAccount))
		}
		if len(by.Services) > 0 {
			statements = append(statements, b.trustServices(by.Services))
		}
	}
	switch {
	case len(statements) > 0:
		b.extendPolicy(propertyTrust, fieldAssumedBy, statements)
	case b.property(propertyTrust) == nil:
		b.refuse(fieldAssumedBy, "nobody could assume this role: set its serviceAccount or services, or write spec.properties.assumeRolePolicyDocument")
	}
}

func trust(principalType string, principal any, actions ...string) statement {
	s := allow(actions)
	s["Principal"] = map[string]any{principalType: principal}
	return s
}

func (b *builder) trustServices(services []string) statement {
	var principals []any
	for _, service := range sortedSet(services) {
		principals = append(principals, b.servicePrincipal(service, fmt.Sprintf("%s.services[%d]", fieldAssumedBy, slices.Index(services, service))))
	}
	return trust("Service", principals, "sts:AssumeRole")
}

func (b *builder) trustServiceAccount(name string) statement {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		b.refuse(fieldServiceAccount, "must be the plain name of a ServiceAccount in this namespace")
	}
	b.serviceAccount = &ServiceAccount{Name: name}
	identity := cmp.Or(b.account.WorkloadIdentity, &v1alpha1.WorkloadIdentity{})
	switch broker := cmp.Or(identity.Kube2iam, identity.Kiam); {
	case b.offline:
		return b.trustIssuer(v1alpha1.IRSA{Issuer: offlineIssuer})
	case identity.IRSA != nil:
		return b.trustIssuer(*identity.IRSA)
	case identity.PodIdentity != nil:
		return b.trustPodIdentity(identity.PodIdentity.ClusterName)
	case broker != nil:
		return trust("AWS", broker.RoleARN, "sts:AssumeRole")
	default:
		b.deny(fieldServiceAccount, "the Account does not say how pods get credentials; an administrator must set its spec.workloadIdentity "+
			"to one of irsa: {issuer}, podIdentity: {clusterName}, kube2iam: {roleARN} and kiam: {roleARN}")
		return nil
	}
}

func (b *builder) trustIssuer(irsa v1alpha1.IRSA) statement {
	issuer, audience := strings.TrimPrefix(irsa.Issuer, "https://"), cmp.Or(irsa.Audience, defaultAudience)
	b.serviceAccount.RoleAnnotation = "eks.amazonaws.com/role-arn"
	if audience != defaultAudience {
		b.serviceAccount.Annotations = map[string]string{"eks.amazonaws.com/audience": audience}
	}
	s := trust("Federated", concat("arn:", partition, ":iam::", accountID, ":oidc-provider/"+issuer), "sts:AssumeRoleWithWebIdentity")
	s["Condition"] = map[string]any{"StringEquals": map[string]any{
		issuer + ":sub": "system:serviceaccount:" + b.object.Namespace + ":" + b.serviceAccount.Name,
		issuer + ":aud": audience,
	}}
	return s
}

func (b *builder) trustPodIdentity(cluster string) statement {
	association := &eks.PodIdentityAssociation{ClusterName: cluster, Namespace: b.object.Namespace, ServiceAccount: b.serviceAccount.Name}
	b.addCompanion(stored.PodIdentityResource, association, map[string]any{"RoleArn": getAtt(MainResource, "Arn")})
	s := trust("Service", "pods.eks.amazonaws.com", "sts:AssumeRole", "sts:TagSession")
	s["Condition"] = map[string]any{"StringEquals": map[string]any{
		"aws:RequestTag/eks-cluster-name":           cluster,
		"aws:RequestTag/kubernetes-namespace":       b.object.Namespace,
		"aws:RequestTag/kubernetes-service-account": b.serviceAccount.Name,
	}}
	return s
}
