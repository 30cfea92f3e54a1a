package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

const defaultServiceAccount = "default"

// accountUse is what the input says about one ServiceAccount.
type accountUse struct {
	// inInput is true if the input creates it, with these annotations.
	inInput     bool
	annotations map[string]string
	// user is a workload that runs with it, and namer one that spells its name out.
	user, namer string
	// needsEKS is true if some user relies on EKS for its credentials, and mountsToken if some user does not.
	needsEKS, mountsToken bool
}

// warnOfEarlyPods finds the roles whose pods can be admitted before the role works. EKS never gives those the role.
func (b *Bundle) warnOfEarlyPods(workloads []workload) {
	uses := b.accountUses(workloads)
	for _, o := range b.Objects {
		if o.Rendered == nil || o.Rendered.Publication.ServiceAccount == nil {
			continue
		}
		field := "spec"
		if o.Spec.AssumedBy != nil {
			field = "spec.assumedBy.serviceAccount"
		}
		wanted := *o.Rendered.Publication.ServiceAccount
		use := func(name string) accountUse { return uses[resolve.ID{Namespace: o.Namespace, Name: name}] }
		// A live role has been annotating its ServiceAccount, unless it is still waiting for it.
		bound := o.Status.ServiceAccount == wanted.Name && (!wanted.NeverCreate || wanted.ByAssociation())
		if bound || wanted.Brokered || templates.IsIgnored(field, o.Annotations[v1alpha1.AnnotationIgnoreWarnings]) {
			continue
		}
		if advice := earlyPodsAdvice(wanted, use(wanted.Name), use(defaultServiceAccount)); advice != "" {
			if o.Spec.AssumedBy != nil && !wanted.NeverCreate && use(wanted.Name).inInput {
				advice += ". Or set createServiceAccount: false, and apply the role first"
			}
			o.Warnings = append(o.Warnings, b.warn(o.document, field, advice))
		}
	}
}

func (b *Bundle) accountUses(workloads []workload) map[resolve.ID]accountUse {
	uses := map[resolve.ID]accountUse{}
	for _, d := range b.foreign {
		if d.APIVersion == "v1" && d.Kind == "ServiceAccount" {
			id := resolve.ID{Namespace: cmp.Or(d.Namespace, b.DefaultNamespace), Name: d.Name}
			var account metav1.PartialObjectMetadata
			_ = json.Unmarshal(d.JSON, &account) // It is not Cairn's to check.
			use := uses[id]
			use.inInput, use.annotations = account.Annotations[annotationLocalConfig] != "true", account.Annotations
			uses[id] = use
		}
	}
	for _, w := range workloads {
		d, named := w.document, w.serviceAccount()
		id := resolve.ID{Namespace: w.namespace, Name: cmp.Or(named, defaultServiceAccount)}
		use, mounts := uses[id], slices.ContainsFunc(w.pod.Containers, namesOwnToken)
		use.user = cmp.Or(use.user, d.Kind+"/"+d.Name)
		if named != "" {
			use.namer = cmp.Or(use.namer, d.Kind+"/"+d.Name)
		}
		use.needsEKS, use.mountsToken = use.needsEKS || !mounts, use.mountsToken || mounts
		uses[id] = use
	}
	return uses
}

func namesOwnToken(container corev1.Container) bool {
	return slices.ContainsFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == "AWS_WEB_IDENTITY_TOKEN_FILE" })
}

// earlyPodsAdvice returns "" if the pods wait for the role, or need not.
func earlyPodsAdvice(wanted templates.ServiceAccount, use, ofDefault accountUse) string {
	const (
		risk    = "can start before the role works, and EKS never gives it to those"
		inChart = "in a chart from helm create, set serviceAccount.create to false and serviceAccount.name to "
	)
	switch {
	case use.mountsToken && !use.needsEKS, use.annotations[wanted.RoleAnnotation] != "":
		return ""
	case wanted.Name == defaultServiceAccount && use.needsEKS:
		return fmt.Sprintf("default always exists, so the pods of %s %s; choose a name that only Cairn creates: %sthat", use.user, risk, inChart)
	case use.inInput && wanted.NeverCreate && use.needsEKS:
		return fmt.Sprintf("the pods of %s %s; apply the role first and, with IRSA, write its ARN into the ServiceAccount's annotations. "+
			"Or remove createServiceAccount and leave the ServiceAccount to Cairn: %s%s", use.user, risk, inChart, wanted.Name)
	case use.inInput && !wanted.NeverCreate:
		return fmt.Sprintf("the input creates the ServiceAccount %[1]s too, so its pods %[2]s; leave it to Cairn: %[3]s%[1]s",
			wanted.Name, risk, inChart)
	case use.user == "" && ofDefault.namer != "":
		return fmt.Sprintf("nothing in the input runs as %[1]s, and %[2]s runs as default, without this role; "+
			"set its serviceAccountName: %[3]s%[1]s", wanted.Name, ofDefault.namer, inChart)
	default:
		return ""
	}
}
