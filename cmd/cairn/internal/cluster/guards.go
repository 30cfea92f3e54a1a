package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/guards"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// published holds, by namespace, the guards that the operator publishes, or why there are none.
type published map[string]reading[guards.Guards]

// UseGuards reads the guards of some namespaces. They then stand in for the Accounts and Namespaces that may not be read.
func (s *Surroundings) UseGuards(namespaces ...string) {
	s.guards = published{}
	for _, namespace := range namespaces {
		configMap, err := get[corev1.ConfigMap](s.ctx, s.client.at(configMaps, namespace), guards.ConfigMapName)
		var found *guards.Guards
		switch {
		case apierrors.IsForbidden(err):
			err = errors.New("you may not get it")
		case err != nil:
		case configMap == nil:
			err = errors.New("it does not exist: no Account selects the namespace, or the operator runs without --publish-guards")
		case configMap.Labels[guards.Label] == "":
			err = errors.New("it is not Cairn's")
		default:
			found, err = guards.Read(configMap.Data)
		}
		s.guards[namespace] = reading[guards.Guards]{found, err}
	}
}

// ClusterName returns the operator's --cluster-name if some guards say it.
func (s *Surroundings) ClusterName() string {
	for _, namespace := range s.guards.known() {
		if name := s.guards[namespace].value.Cluster; name != "" {
			return name
		}
	}
	return ""
}

// Unguarded explains why an Account that may not be read is not among a namespace's guards either. It is a refusal if
// the guards are known, since they then show that the namespace cannot use it.
func (s *Surroundings) Unguarded(namespace, account string) (why string, refusal bool) {
	found, asked := s.guards[namespace]
	switch {
	case !asked || !s.Denied(v1alpha1.KindAccount):
		return "", false
	case found.value == nil:
		return fmt.Sprintf("no guards were checked in the namespace %s: you may not read Accounts, and the ConfigMap %s cannot "+
			"stand in for them (%v)", namespace, guards.ConfigMapName, found.err), false
	}
	var names []string
	for _, usable := range found.value.Accounts {
		names = append(names, usable.Name)
	}
	return fmt.Sprintf("spec.account: the Account %s does not exist, or does not select this namespace, which may use: %s",
		account, strings.Join(names, ", ")), true
}

// known lists the namespaces whose guards were read.
func (p published) known() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(namespace string) bool { return p[namespace].value == nil })
}

// account returns nil if no guards hold the Account. Its selector leaves out the namespaces whose guards lack it.
func (p published) account(name string) *resolve.Account {
	var found *guards.Account
	var lacking []string
	for _, namespace := range p.known() {
		if account := p[namespace].value.Find(name); account != nil {
			found = account
		} else {
			lacking = append(lacking, namespace)
		}
	}
	if found == nil {
		return nil
	}
	spec := found.Spec
	spec.NamespaceSelector = metav1.LabelSelector{}
	if len(lacking) > 0 {
		spec.NamespaceSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: lacking},
		}
	}
	return &resolve.Account{Name: name, Spec: &spec, ID: found.AccountID, Partition: found.Partition, Deleted: found.Deleted}
}

// namespace returns as much of a Namespace as its guards tell, or nil.
func (p published) namespace(name string) *metav1.ObjectMeta {
	if p[name].value == nil {
		return nil
	}
	return &metav1.ObjectMeta{
		Name: name, Labels: map[string]string{corev1.LabelMetadataName: name},
		Annotations: map[string]string{v1alpha1.AnnotationAccount: p[name].value.DefaultAccount},
	}
}
