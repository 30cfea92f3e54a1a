// Package importer is "cairn import": it reads live resources, and writes the manifests that adopt or observe them.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/unrender"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// tagStack is on most resources of a CloudFormation stack.
const tagStack = "aws:cloudformation:stack-name"

// options say which manifests to write.
type options struct {
	namespace, account string
	tags               map[string]string
	observe            bool
}

// result is what becomes of the readings.
type result struct {
	options
	objects []*object
	// skipped are about resources that nobody would want, and failures about those that are wanted and have no manifest.
	skipped, failures []string
}

func (r *result) skipf(subject any, format string, args ...any) {
	r.skipped = append(r.skipped, fmt.Sprintf("%s: %s", subject, fmt.Sprintf(format, args...)))
}

func (r *result) failf(subject any, format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf("%s: %s", subject, fmt.Sprintf(format, args...)))
}

// build turns readings into objects.
func (r *result) build(readings []reading, place templates.Place) {
	seen := map[[3]string]*object{}
	for _, each := range readings {
		o := r.admit(each)
		if o == nil {
			continue
		}
		key := [3]string{o.awsType.Kind, o.region, o.identifier}
		if first := seen[key]; first == nil {
			seen[key] = o
			o.namespace = cmp.Or(o.namespace, r.namespace)
			r.objects = append(r.objects, o)
		} else if o.oldName != "" {
			// The file did not show it. Unless this one is released too, the old owner can still delete the resource.
			r.skipf(o.oldName, "the same %s as %s, and released with it", o.awsType.Kind, first.oldName)
			first.otherOldNames = append(first.otherOldNames, o.oldName)
		}
	}
	giveNames(r.objects)
	slices.SortFunc(r.objects, func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.awsType.Kind, b.awsType.Kind), cmp.Compare(a.name, b.name))
	})
	if r.observe {
		r.dropRefused()
		return
	}
	for _, o := range r.objects {
		o.describe()
		place.Region = o.region
		o.outputs = templates.ReadFound(o.awsType, place, o.identifier, o.model).Outputs
	}
	r.dropRefused() // First, so that nothing refers to one of them.
	r.dropParts()
	link(r.objects)
	r.noteObjects()
}

// admit returns the object of a reading, or nil if it gets none.
func (r *result) admit(each reading) *object {
	leaveOut := r.failf
	if each.listed {
		leaveOut = r.skipf
	}
	switch {
	case errors.Is(each.err, cfn.ErrOtherRegion):
		leaveOut(each.target, "it is not in %s; import it with its own --region", each.region)
		return nil
	case each.listed && cfn.ClassOf(each.err) == cfn.NotFound:
		r.skipf(each.target, "AWS listed it, and then did not find it")
		return nil
	case each.oldName == "" && cfn.ClassOf(each.err) == cfn.NotFound:
		r.failf(each.target, "AWS did not find it in %s; check --region, your credentials' account, and that --id is its %s",
			each.region, strings.Join(each.awsType.PrimaryIdentifier, "|"))
		return nil
	case each.err != nil:
		r.failf(each.target, "cannot read it: %s", explain(each.err))
		return nil
	}
	tags := live.Tags(each.awsType, each.resource.Properties)
	if !live.HasTags(tags, r.tags) {
		return nil
	}
	o := newObject(each)
	if o == nil {
		r.failf(each.target, "AWS's identifier does not have the parts %s", strings.Join(each.awsType.PrimaryIdentifier, "|"))
		return nil
	}
	owner, unmanaged := cairnOwner(tags), services.Of(o.awsType.Type).WhyUnmanaged(o.model)
	switch {
	case r.observe && owner != "":
		o.notef("it has the tags of %s. In that cluster, another namespace needs that object's sharedWith", owner)
	case r.observe:
	case unmanaged != "":
		leaveOut(o.target, "%s; --observe can read it", unmanaged)
		return nil
	case owner != "" && o.listed:
		r.skipf(o.target, "it has the tags of %s; if its stack is gone, name it with --id", owner)
		return nil
	case owner != "":
		o.notef("it has the tags of %s, and cannot be adopted while that object's stack exists. `cairn orphans` re-attaches a stack", owner)
	case tags[tagStack] != "":
		o.notef("it has the tag of the stack %s, and cannot be adopted while it is in one: give it DeletionPolicy: Retain there, "+
			"deploy that, and then take it out", tags[tagStack])
	}
	return o
}

// cairnOwner names the object whose tags a resource has, or returns "".
func cairnOwner(tags map[string]string) string {
	if stored.TagKeysOf(tags) == "" {
		return ""
	}
	tags = stored.ReadTags(tags)
	id := v1alpha1.ObjectReference{Namespace: tags[v1alpha1.TagNamespace], Kind: tags[v1alpha1.TagKind], Name: tags[v1alpha1.TagName]}
	return fmt.Sprintf("%s in the cluster %s", id, tags[v1alpha1.TagCluster])
}

// dropParts keeps two objects from managing one thing, such as a rule that its security group's manifest has too.
func (r *result) dropParts() {
	byIdentifier := map[[3]string]*object{}
	for _, o := range r.objects {
		byIdentifier[[3]string{o.awsType.Type, o.region, o.identifier}] = o
	}
	r.objects = slices.DeleteFunc(r.objects, func(o *object) bool {
		shown := services.Of(o.awsType.Type).ShownIn
		if shown == nil {
			return false
		}
		identifier, _ := o.model[shown.Property].(string)
		parent := byIdentifier[[3]string{shown.Type, o.region, identifier}]
		switch {
		case parent == nil || parent.properties[shown.List] == nil:
		case shown.Whole && o.listed:
			r.skipf(o.target, "the manifest of %s has it", parent)
			return true
		default:
			o.notef("%s has it too, in %s. Taking it out of that list may delete it", parent, catalog.LowerCamel(shown.List))
		}
		return false
	})
}

func (r *result) manifestOf(o *object) *unrender.Manifest { return o.manifest(r.account, r.observe) }

// dropRefused leaves out what "cairn render" would refuse. To drop only the property would have AWS reset it.
func (r *result) dropRefused() {
	if r.check(r.objects...) == nil {
		return
	}
	r.objects = slices.DeleteFunc(r.objects, func(o *object) bool {
		err := r.check(o)
		if err != nil {
			// The advice after the cause is for someone who has a manifest to mend.
			cause, _, _ := strings.Cut(strings.TrimPrefix(strings.SplitN(err.Error(), "\n", 2)[0], o.String()+": "), "; ")
			r.failf(o.target, "no manifest can say what it is: %s", cause)
		}
		return err != nil
	})
}

func (r *result) check(objects ...*object) error {
	documents := make([]manifest.Document, len(objects))
	for i, o := range objects {
		var err error
		if documents[i], err = r.manifestOf(o).Document(); err != nil {
			return err
		}
	}
	_, err := bundle.Load(documents, bundle.Options{Cluster: "cluster", DefaultNamespace: "default"})
	return err
}

// resourceOf returns an object as the cluster would hold it.
func (r *result) resourceOf(o *object) *v1alpha1.Resource {
	m := r.manifestOf(o)
	resource := &v1alpha1.Resource{Spec: m.Spec}
	resource.APIVersion, resource.Kind, resource.Name, resource.Namespace = m.APIVersion, m.Kind, o.name, cmp.Or(o.namespace, "default")
	return resource
}
