package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

// Blueprint is one Blueprint of the input.
type Blueprint struct {
	Name, Kind string
	// Revision is nil if the spec was refused.
	Revision *templates.Blueprint
	// Warnings works them out on its first call. There are none if the spec was refused.
	Warnings func() []templates.Warning

	// served is what instances see once the Blueprint is applied. It is nil if the operator would not take the spec.
	served   *resolve.Blueprint
	document manifest.Document
}

func (b *Bundle) addBlueprint(d manifest.Document) {
	var blueprint v1alpha1.Blueprint
	refused, ok := b.admit(d, "", &blueprint)
	if !ok {
		return
	}
	kind := blueprint.Spec.Kind
	if b.blueprints[kind] != nil {
		b.refuse(d, "spec.kind", "another Blueprint in the input already defines %s", kind)
		return
	}
	revision, err := resolve.ParseRevision(blueprint.Spec, b.isEstablished(kind))
	b.refuseAll(d, err, refused...)
	rollout, err := resolve.ReadRollout(&blueprint)
	b.refuseAll(d, err, refused...)
	declared := &Blueprint{Name: d.Name, Kind: kind, Revision: revision, document: d}
	ignored := blueprint.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	declared.Warnings = sync.OnceValue(func() []templates.Warning {
		if revision == nil {
			return nil
		}
		return templates.BlueprintWarnings(revision, ignored)
	})
	b.blueprints[kind] = declared
	if revision == nil {
		return
	}
	declared.served = &resolve.Blueprint{
		Name: d.Name, Latest: revision, Revisions: map[string]*templates.Blueprint{}, IgnoredWarnings: ignored, Rollout: rollout,
	}
	if live, _ := b.Around.Blueprint(kind); live != nil {
		maps.Copy(declared.served.Revisions, live.Revisions)
		if live.Name != d.Name {
			b.refuse(d, "spec.kind", "the Blueprint %s already serves the kind %s; choose another name", live.Name, kind)
		}
	}
	declared.served.Revisions[revision.Revision] = revision
}

// isEstablished is true for a kind that the cluster already serves from a Blueprint.
func (b *Bundle) isEstablished(kind string) bool {
	live, _ := b.Around.Kind(kind) // A kind that is not known is not established.
	return live.FromBlueprint
}

// revisionOf returns the revision whose schema an instance must fit, or nil.
func (b *Bundle) revisionOf(kind string) *templates.Blueprint {
	if declared := b.blueprints[kind]; declared != nil {
		return declared.Revision
	}
	if live, _ := b.Around.Blueprint(kind); live != nil {
		return live.Latest
	}
	return nil
}

// isFixed is true for the field of a property that the kind's Blueprint fixes, which its schema takes for a misspelling.
func (b *Bundle) isFixed(kind, field string) bool {
	key, isProperty := strings.CutPrefix(field, "spec.properties.")
	if !isProperty {
		return false
	}
	revision := b.revisionOf(kind)
	return revision != nil && revision.Fixes(key)
}

// Blueprints lists the input's Blueprints by kind.
func (b *Bundle) Blueprints() []*Blueprint {
	var all []*Blueprint
	for _, kind := range slices.Sorted(maps.Keys(b.blueprints)) {
		all = append(all, b.blueprints[kind])
	}
	return all
}

// Reject records that the operator would refuse a Blueprint's edit, and go on serving the live revision. It must come
// before any instance is resolved.
func (b *Bundle) Reject(blueprint *Blueprint, why string) {
	blueprint.served = nil
	b.refuse(blueprint.document, "spec", "%s", why)
}

// CheckRoom returns why the operator would have no room for the Blueprint's edit beside the revisions that it serves, or nil.
func (b *Blueprint) CheckRoom(live *resolve.Blueprint, instances []*v1alpha1.Resource) error {
	edited := *live
	edited.Rollout = b.served.Rollout
	return edited.CheckRoom(b.Revision, instances)
}

// WarnIfHeld says so if the operator would hold a Blueprint's edit back from the revision that it serves to these instances.
func (b *Bundle) WarnIfHeld(blueprint *Blueprint, live *resolve.Blueprint, instances []*v1alpha1.Resource) {
	if len(blueprint.Warnings()) == 0 || !live.Disturbs(blueprint.Revision, instances) {
		return
	}
	served := templates.BlueprintWarnings(live.Latest, blueprint.served.IgnoredWarnings)
	if mistakes := resolve.NewMistakes(served, blueprint.Warnings()); len(mistakes) > 0 {
		b.warn(blueprint.document, fieldTemplate, fmt.Sprintf("the operator will hold this edit back from the instances until %s is mended, "+
			"or listed in the annotation %s", mistakes[0].Field, v1alpha1.AnnotationIgnoreWarnings))
	}
}
