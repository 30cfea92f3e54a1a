package resolve

import (
	"errors"
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// Blueprint is a Blueprint as its instances see it.
type Blueprint struct {
	Name string
	// Latest is the last good revision.
	Latest *templates.Blueprint
	// Revisions holds, by ID, Latest and every other revision that an instance may follow or have defaults from.
	Revisions map[string]*templates.Blueprint
	// Order holds the IDs of the stored revisions, oldest first.
	Order []string
	// IgnoredWarnings is the annotation that lists the fields whose warnings are ignored.
	IgnoredWarnings string
	// HasTurn reports whether an instance may move to Latest now. If it is nil, all may.
	HasTurn func(ID) bool
	// Rollout is nil without spec.rollout.
	Rollout *Rollout
	// Stable is the ID of the revision that a new instance gets until Rollout reaches its wave.
	Stable string
}

// ReadBlueprint opens the revisions in a Blueprint's status, and reuses those that are already parsed. It leaves out any
// that cannot be read, and its error names them. Latest is nil if no revision has been accepted.
func ReadBlueprint(blueprint *v1alpha1.Blueprint, parsed map[string]*templates.Blueprint) (*Blueprint, error) {
	read := &Blueprint{Name: blueprint.Name, Stable: blueprint.Status.StableRevision, Revisions: map[string]*templates.Blueprint{}}
	read.IgnoredWarnings = blueprint.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	read.Rollout, _ = ReadRollout(blueprint) // Whoever checks the spec reports what is wrong with it.
	var failures []error
	for i, packed := range blueprint.Status.Revisions {
		if i == limits.Revisions {
			failures = append(failures, fmt.Errorf("the stored revisions past the limit of %d are not read", limits.Revisions))
			break
		}
		read.Order = append(read.Order, packed.ID)
		if revision := parsed[packed.ID]; revision != nil {
			read.Revisions[packed.ID] = revision
		} else if revision, err := openRevision(blueprint.Spec.Kind, packed); err == nil {
			read.Revisions[packed.ID] = revision
		} else {
			failures = append(failures, fmt.Errorf("the stored revision %s cannot be read: %w", packed.ID, err))
		}
	}
	read.Latest = read.Revisions[blueprint.Status.Revision]
	return read, errors.Join(failures...)
}

func openRevision(kind string, packed v1alpha1.BlueprintRevision) (*templates.Blueprint, error) {
	spec, err := stored.UnpackRevision(kind, packed)
	if err != nil {
		return nil, err
	}
	return ParseRevision(spec, true)
}

// ParseRevision checks a Blueprint's spec. A refusal is of type templates.Problems. An established Blueprint, whose kind
// is already served, keeps that name even if the catalog has since gained it.
func ParseRevision(spec v1alpha1.BlueprintSpec, established bool) (*templates.Blueprint, error) {
	kind := spec.Kind
	if established {
		// The name is the only thing that ParseBlueprint checks about a kind, and no AWS type can have this one.
		spec.Kind = "-"
	}
	revision, err := templates.ParseBlueprint(spec)
	if err != nil {
		return nil, err
	}
	revision.Kind = kind
	return revision, nil
}

// Render renders an instance from one revision.
func (b *Blueprint) Render(in templates.Input, revision *templates.Blueprint) (*templates.Rendered, error) {
	in.Object, in.Blueprint = b.trim(in.Object, revision), revision
	return templates.Render(in)
}

// trim leaves out what the API server filled in from other revisions' defaults, and what it drops since the latest fixes it.
func (b *Blueprint) trim(instance *v1alpha1.Resource, revision *templates.Blueprint) *v1alpha1.Resource {
	if b.Latest != nil {
		instance = b.Latest.WithoutFixed(instance)
	}
	for _, other := range b.Revisions {
		if other != revision {
			instance = other.WithoutDefaults(instance, revision)
		}
	}
	return instance
}

// followedBy returns the revision that an instance was last rendered from, or else the latest.
func (b *Blueprint) followedBy(instance *v1alpha1.Resource) *templates.Blueprint {
	if follows := instance.Status.Blueprint; follows != nil && b.Revisions[follows.Revision] != nil {
		return b.Revisions[follows.Revision]
	}
	return b.Latest
}
