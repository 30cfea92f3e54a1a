package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/eks"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/publication"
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
func (w writer) addTrust() (serviceAccount *publication.ServiceAccount) {
	var statements []any
	if by := w.Object.Spec.AssumedBy; by != nil {
		if by.ServiceAccount != "" {
			serviceAccount = &publication.ServiceAccount{Name: by.ServiceAccount}
			serviceAccount.NeverCreate = by.CreateServiceAccount != nil && !*by.CreateServiceAccount
			statements = append(statements, w.trustServiceAccount(serviceAccount))
			statements = append(statements, w.trustExtraIssuers(serviceAccount)...)
		} else if by.CreateServiceAccount != nil {
			w.problems.Refuse(fieldAssumedBy+".createServiceAccount", "it needs serviceAccount beside it; name one, or remove this")
		}
		if len(by.Services) > 0 {
			statements = append(statements, w.trustServices(by.Services))
		}
	}
	switch {
	case len(statements) > 0:
		w.extendPolicy(propertyTrust, fieldAssumedBy, statements)
	case w.Property(propertyTrust) == nil:
		w.problems.Refuse(fieldAssumedBy,
			"nobody could assume this role: set its serviceAccount or services, or write spec.properties.assumeRolePolicyDocument")
	}
	return serviceAccount
}

func trust(principalType string, principal any, actions ...string) statement {
	s := allow(actions)
	s["Principal"] = map[string]any{principalType: principal}
	return s
}

func (w writer) trustServices(names []string) statement {
	var principals []any
	for _, service := range expr.SortedSet(names) {
		field := fmt.Sprintf("%s.services[%d]", fieldAssumedBy, slices.Index(names, service))
		principals = append(principals, w.servicePrincipal(service, field))
	}
	return trust("Service", principals, "sts:AssumeRole")
}

// trustServiceAccount also sets the annotations that the ServiceAccount needs.
func (w writer) trustServiceAccount(serviceAccount *publication.ServiceAccount) statement {
	if len(validation.IsDNS1123Subdomain(serviceAccount.Name)) > 0 {
		w.problems.Refuse(fieldServiceAccount, "must be the plain name of a ServiceAccount in this namespace")
	}
	identity := cmp.Or(w.Account.WorkloadIdentity, &v1alpha1.WorkloadIdentity{})
	switch broker := cmp.Or(identity.Kube2iam, identity.Kiam); {
	case w.Offline:
		return w.trustIssuer(serviceAccount, v1alpha1.IRSA{Issuer: offlineIssuer})
	case identity.IRSA != nil:
		return w.trustIssuer(serviceAccount, *identity.IRSA)
	case identity.PodIdentity != nil:
		return w.trustPodIdentity(serviceAccount.Name, identity.PodIdentity.ClusterName)
	case broker != nil:
		serviceAccount.Brokered = true
		return trust("AWS", broker.RoleARN, "sts:AssumeRole")
	default:
		w.problems.Deny(fieldServiceAccount,
			"the Account does not say how pods get credentials; an administrator must set its spec.workloadIdentity "+
				"to one of irsa: {issuer}, podIdentity: {clusterName}, kube2iam: {roleARN} and kiam: {roleARN}")
		return nil
	}
}

// trustExtraIssuers gives each a statement of its own, since conditions on two issuers in one would both have to hold.
func (w writer) trustExtraIssuers(serviceAccount *publication.ServiceAccount) (statements []any) {
	identity := w.Account.WorkloadIdentity
	if identity == nil || identity.IRSA == nil || identity.IRSA.ExtraIssuers == nil {
		return nil
	}
	var issuers []string
	for _, issuer := range *identity.IRSA.ExtraIssuers {
		issuers = append(issuers, issuerName(issuer))
	}
	for _, issuer := range expr.SortedSet(issuers) {
		if issuer != issuerName(identity.IRSA.Issuer) {
			statements = append(statements, w.trustIssuer(serviceAccount, v1alpha1.IRSA{Issuer: issuer, Audience: identity.IRSA.Audience}))
		}
	}
	return statements
}

// issuerName is how IAM names an issuer.
func issuerName(url string) string { return strings.TrimPrefix(url, "https://") }

func (w writer) trustIssuer(serviceAccount *publication.ServiceAccount, irsa v1alpha1.IRSA) statement {
	issuer := issuerName(irsa.Issuer)
	audience := cmp.Or(irsa.Audience, defaultAudience)
	serviceAccount.RoleAnnotation = "eks.amazonaws.com/role-arn"
	if audience != defaultAudience {
		serviceAccount.Annotations = map[string]string{"eks.amazonaws.com/audience": audience}
	}
	s := trust("Federated", expr.Concat("arn:", expr.Partition, ":iam::", expr.AccountID, ":oidc-provider/"+issuer),
		"sts:AssumeRoleWithWebIdentity")
	s["Condition"] = map[string]any{"StringEquals": map[string]any{
		issuer + ":sub": "system:serviceaccount:" + w.Object.Namespace + ":" + serviceAccount.Name,
		issuer + ":aud": audience,
	}}
	return s
}

func (w writer) trustPodIdentity(serviceAccount, cluster string) statement {
	association := &eks.PodIdentityAssociation{ClusterName: cluster, Namespace: w.Object.Namespace, ServiceAccount: serviceAccount}
	w.AddCompanion(stored.PodIdentityResource, association, map[string]any{"RoleArn": expr.GetAtt(stored.MainResource, "Arn")})
	s := trust("Service", "pods.eks.amazonaws.com", "sts:AssumeRole", "sts:TagSession")
	s["Condition"] = map[string]any{"StringEquals": map[string]any{
		"aws:RequestTag/eks-cluster-name":           cluster,
		"aws:RequestTag/kubernetes-namespace":       w.Object.Namespace,
		"aws:RequestTag/kubernetes-service-account": serviceAccount,
	}}
	return s
}
