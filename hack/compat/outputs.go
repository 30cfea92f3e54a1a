package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// secretProperties make the kinds that have them publish their fullest Secret.
var secretProperties = map[string]any{
	"engine":             "postgres",
	"generateSecret":     true,
	"masterUsername":     "$(secretsmanager:login#username)",
	"masterUserPassword": "$(secretsmanager:login#password)",
}

func addOutputs(found names) error {
	for key := range templates.StatusOutputs("Stack", v1alpha1.StackStatus{}, map[string]string{"QueueURL": ""}) {
		found.add("Stack", "output", key)
	}
	for _, entry := range catalog.Kinds() {
		t, _ := catalog.ByKind(entry.Kind)
		for _, info := range templates.DefaultOutputs(t) {
			found.add(kindPrefix+t.Kind, "output", info.Key)
		}
		if err := addTargets(found, t); err != nil {
			return fmt.Errorf("publishing an object of the kind %s: %w", t.Kind, err)
		}
	}
	return nil
}

// addTargets publishes an object that has every output and asks for every target.
// LastPublication does that without the valid properties that Render would need for each kind.
func addTargets(found names, t *catalog.Type) error {
	owner := kindPrefix + t.Kind
	object, err := objectWithEveryOutput(t)
	if err != nil {
		return err
	}
	// A name that holds the kind would differ for each, and could not be written once.
	inGeneral := strings.NewReplacer(strings.ToLower(t.Kind), "KIND").Replace
	contents := templates.Contents{
		Outputs: object.Status.Outputs,
		Read:    func(reference.Reference) (string, error) { return `{"username": "u", "password": "p"}`, nil },
	}
	if p := publish(object, v1alpha1.Outputs{}); p.ConfigMap != nil {
		found.add(owner, "ConfigMap name", inGeneral(p.ConfigMap.Name))
		if err := addConfigMapKeys(found, p, templates.PossibleOutputs(t)); err != nil {
			return err
		}
	}
	if p := publish(object, v1alpha1.Outputs{Service: &v1alpha1.ServiceTarget{}}); p.Service != nil {
		found.add(owner, "Service", "name="+inGeneral(p.Service.Name), "host="+p.Service.Host)
		if p.Service.Port != "" {
			found.add(owner, "Service", "port="+p.Service.Port)
		}
	}
	if p := publish(object, v1alpha1.Outputs{Secret: &v1alpha1.Target{}}); p.Secret != nil {
		data, err := p.SecretData(contents)
		if err != nil {
			return err
		}
		found.add(owner, "Secret name", inGeneral(p.Secret.Name))
		found.add(owner, "Secret key", slices.Collect(maps.Keys(data))...)
	}
	return nil
}

// addConfigMapKeys adds OUTPUT=KEY. The kind plays no part in that spelling.
func addConfigMapKeys(found names, p templates.Publication, outputs []string) error {
	for _, output := range outputs {
		data, err := p.ConfigMapData(templates.Contents{Outputs: map[string]string{output: output}})
		if err != nil {
			return err
		}
		for key, value := range data {
			found.add("ConfigMap", "key", value+"="+key)
		}
	}
	return nil
}

func objectWithEveryOutput(t *catalog.Type) (*v1alpha1.Resource, error) {
	properties := maps.Clone(secretProperties)
	maps.DeleteFunc(properties, func(key string, _ any) bool { return t.Properties.Field(key) == nil })
	raw, err := json.Marshal(properties)
	object := &v1alpha1.Resource{}
	object.Kind = t.Kind
	object.Namespace = "shop"
	object.Name = "name"
	object.Spec.Properties = &apiextensionsv1.JSON{Raw: raw}
	object.Status.Outputs = map[string]string{}
	for _, key := range templates.PossibleOutputs(t) {
		object.Status.Outputs[key] = "value"
	}
	for _, attribute := range t.Attributes {
		if attribute.Sensitive {
			// The stack keeps a credential in a secret, and outputs that secret's ARN.
			object.Status.Outputs[attribute.Key+"Arn"] = "value"
		}
	}
	return object, err
}

func publish(object *v1alpha1.Resource, outputs v1alpha1.Outputs) templates.Publication {
	object.Spec.Outputs = outputs
	account := &v1alpha1.AccountSpec{Region: "eu-west-1"}
	account.Allow.SecretPrefixes = []string{"login"}
	// An object that can publish nothing has no targets, which the comparison reports.
	publication, _ := templates.LastPublication(templates.Input{Object: object, Cluster: "cluster", Account: account})
	return publication
}
