package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
)

const (
	// externalName is the field that stands for Crossplane's annotation of that name.
	externalName = "external-name"
	paused       = "crossplane.io/paused"
	hasPaused    = `jsonpath={.status.conditions[?(@.type=="Synced")].reason}=ReconcilePaused`
)

func (o *object) readCrossplane(e *entry) {
	e.field = func(path string) string {
		if path == externalName {
			return o.annotation("crossplane.io/" + externalName)
		}
		path = lowerCamel(path)
		return cmp.Or(o.text("status.atProvider."+path), o.text("spec.forProvider."+path))
	}
	e.locate(cmp.Or(e.field("arn"), o.ownARN(), e.field(externalName)),
		cmp.Or(e.field("region"), e.field("locationConstraint")), e.field("ownerId"))
	policies := o.managementPolicies()
	// An empty list pauses the object.
	if len(policies) > 0 && !slices.ContainsFunc(policies, func(p string) bool { return p != "Observe" && p != "LateInitialize" }) {
		e.observed = true
		e.leave("only observed, so Crossplane does not own the resource")
	}
	if !o.isCreated() {
		e.leave(notCreated)
	}
	e.handle = handle{fromCrossplane, o.releaseLine(policies)}
}

func lowerCamel(snake string) string {
	words := strings.Split(snake, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// ownARN finds a field such as a Table's tableARN, since crossplane-contrib's kinds have no one name for it.
func (o *object) ownARN() string {
	observed, _ := o.get("status.atProvider").(map[string]any)
	var arn string
	for key, value := range observed {
		if strings.EqualFold(key, o.kind+"arn") {
			arn = max(arn, textOf(value))
		}
	}
	return arn
}

func (o *object) managementPolicies() []string {
	if o.get("spec.managementPolicies") == nil {
		return []string{"*"}
	}
	var policies []string
	for _, policy := range o.list("spec.managementPolicies") {
		policies = append(policies, textOf(policy))
	}
	return policies
}

// isCreated does not go by the external name, which Crossplane sets to the object's own before it creates anything.
func (o *object) isCreated() bool {
	if o.owner == services.Upbound {
		return o.text("status.atProvider.id") != ""
	}
	reason := o.condition("Ready", "reason")
	return reason == "Available" || reason == "Unavailable" || o.annotation("crossplane.io/external-create-succeeded") != ""
}

// releaseLine chains its commands, so that the object is deleted only once that is harmless.
func (o *object) releaseLine(policies []string) string {
	// Namespaced kinds have no deletionPolicy. In the others, policies that list Delete win over it, and setting any is an
	// error unless the provider has them turned on.
	patch := `"spec":{"deletionPolicy":"Orphan"}`
	if strings.HasSuffix(o.group, ".m.upbound.io") {
		patch = `"spec":{"managementPolicies":["Observe"]}`
	} else if !slices.Equal(policies, []string{"*"}) {
		patch = `"spec":{"deletionPolicy":"Orphan","managementPolicies":["Observe"]}`
	}
	// A paused object is never finalized.
	if o.annotation(paused) == "true" {
		patch = `"metadata":{"annotations":{"` + paused + `":null}},` + patch
	}
	line := fmt.Sprintf("kubectl patch %[1]s --type merge -p %[2]s && kubectl delete %[1]s", o.address(), quote("{"+patch+"}"))
	// A composite would undo the patch, even in a pass that began before it was paused.
	for _, owner := range o.list("metadata.ownerReferences") {
		// kubectl ignores the namespace of a composite that has none.
		composite := objectName{groupOf(textOf(dig(owner, "apiVersion"))), textOf(dig(owner, "kind")), o.namespace, textOf(dig(owner, "name"))}
		if dig(owner, "controller") == true && composite.isValid() {
			return fmt.Sprintf("kubectl annotate --overwrite %[1]s %[2]s=true && kubectl wait %[1]s --for %[3]s && %[4]s",
				composite.address(), paused, quote(hasPaused), line)
		}
	}
	return line
}
