package upgrade

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

func (s *site) testChangedSecretUpdates(t *testing.T) {
	e := s.in(t, recording.SecretReference)
	copied := s.object(t, recording.SecretReference, "copy")
	require.Equal(t, "before-the-upgrade", s.property(t, copied, "SecretString"))
	require.Empty(t, s.env.WritesTo(copied))
	e.Patch("Secret", "login", `stringData: {password: after-the-upgrade}`)
	e.Eventually("the new password to reach AWS", func() bool { return s.property(t, copied, "SecretString") == "after-the-upgrade" })
	e.WaitReady(copied.Kind, copied.Name)
	assert.Len(t, updates(s.env.WritesTo(copied)), 1)
}

func (s *site) testAdoptedIsEdited(t *testing.T) {
	e := s.in(t, recording.Adopted)
	legacy := s.object(t, recording.Adopted, "legacy")
	e.Patch(queue, legacy.Name, `spec: {properties: {delaySeconds: 9}}`)
	e.WaitReady(queue, legacy.Name)
	assert.Equal(t, "9", s.property(t, legacy, "DelaySeconds"))
}

func (s *site) remaining() []*v1alpha1.Resource {
	return s.where(func(object *v1alpha1.Resource) bool { return object.DeletionTimestamp == nil })
}

// A tag is the one edit that every kind takes. It makes today's template meet the stack that the release made.
func (s *site) testEverythingIsEdited(t *testing.T) {
	objects := slices.DeleteFunc(s.remaining(), func(object *v1alpha1.Resource) bool {
		awsType, inCatalog := catalog.ByKind(object.Kind)
		return inCatalog && awsType.Tags != nil && awsType.Tags.Replaces
	})
	before := recording.Stacks(s.cloud.Sim)
	for _, object := range objects {
		s.in(t, object.Namespace).Patch(object.Kind, object.Name, `spec: {tags: {upgraded: "yes"}}`)
	}
	for _, object := range objects {
		s.in(t, object.Namespace).WaitReady(object.Kind, object.Name)
		stack, _ := s.cloud.Sim.Stack(object.Status.Stack.ID)
		assert.Equal(t, "UPDATE_COMPLETE", stack.Status, keyOf(object))
		assert.Equal(t, "yes", stack.Tags["upgraded"], keyOf(object))
		assert.Equal(t, before[stack.Name].Resources, stack.Resources, keyOf(object))
	}
}

func (s *site) testEverythingIsDeleted(t *testing.T) {
	objects := s.remaining()
	stays := s.staying(t, objects)
	for _, object := range objects {
		s.in(t, object.Namespace).Delete(object.Kind, object.Name)
	}
	for _, object := range objects {
		s.in(t, object.Namespace).WaitGone(object.Kind, object.Name)
	}
	for _, object := range s.observers {
		s.in(t, object.Namespace).Delete(object.Kind, object.Name)
		// With no finalizer, it goes before its ConfigMap.
		s.in(t, object.Namespace).WaitGone("ConfigMap", object.Name+"-"+strings.ToLower(object.Kind))
	}

	resources := s.cloud.Sim.Resources("")
	journal := s.cloud.Sim.Journal()
	ordered := 0
	for _, object := range objects {
		key, name := keyOf(object), object.Status.Stack.Name
		exists := slices.ContainsFunc(resources, func(resource cfntest.Resource) bool { return resource.Stack == name })
		assert.Equal(t, stays[key], exists, "whether %s stays in AWS", key)
		if !stays[key] && deletionPolicy(object) == v1alpha1.DeletionSnapshot {
			isSnapshot := func(entry cfntest.Entry) bool { return entry.Stack == name && entry.Event == cfntest.Snapshotted }
			assert.True(t, slices.ContainsFunc(journal, isSnapshot), "%s left no snapshot", key)
		}
		for _, dependency := range s.dependencies(object) {
			if !stays[keyOf(dependency)] {
				ordered++
				assert.Less(t, s.deletedAt(object), s.deletedAt(dependency), "%s must go before %s", key, keyOf(dependency))
			}
		}
	}
	assert.NotZero(t, ordered, "no order of deletion was checked")

	assert.Subset(t, resources, s.theirs, "what was only observed is as it was")
	var stackless []string
	for _, resource := range s.stackless() {
		if !slices.ContainsFunc(s.theirs, func(theirs cfntest.Resource) bool { return theirs.ID == resource.ID }) {
			stackless = append(stackless, resource.Name)
		}
	}
	assert.Equal(t, []string{"old-name"}, stackless, "only the queue that the approved plan replaced is left outside a stack")
	assert.Empty(t, s.in(t, "").Kubectl("get", "configmaps,secrets,services", "-A", "-l", v1alpha1.LabelPublished, "-o", "name"))
}

func deletionPolicy(object *v1alpha1.Resource) v1alpha1.DeletionPolicy {
	return cmp.Or(object.Spec.DeletionPolicy, object.Status.Stack.DefaultDeletionPolicy)
}

// staying returns the objects whose stacks outlive them. A default may have come to keep more, and never less.
func (s *site) staying(t *testing.T, objects []*v1alpha1.Resource) map[v1alpha1.ObjectReference]bool {
	stays := map[v1alpha1.ObjectReference]bool{}
	var keep func(*v1alpha1.Resource)
	keep = func(object *v1alpha1.Resource) {
		if stays[keyOf(object)] {
			return
		}
		stays[keyOf(object)] = true
		for _, dependency := range s.dependencies(object) {
			keep(dependency)
		}
	}
	for _, object := range objects {
		today := s.in(t, object.Namespace).Get(object.Kind, object.Name)
		if deletionPolicy(object) == v1alpha1.DeletionRetain || deletionPolicy(today) == v1alpha1.DeletionRetain {
			keep(object)
		}
	}
	return stays
}

// dependencies are those that the release wrote down.
func (s *site) dependencies(object *v1alpha1.Resource) []*v1alpha1.Resource {
	return s.where(func(other *v1alpha1.Resource) bool {
		return slices.Contains(object.Status.Stack.References, keyOf(other))
	})
}

// deletedAt returns the place of a stack's DeleteStack among all calls.
func (s *site) deletedAt(object *v1alpha1.Resource) int {
	return slices.IndexFunc(s.cloud.Sim.Calls(), func(call cfntest.Call) bool {
		return call.Action == "DeleteStack" && call.Stack == object.Status.Stack.Name
	})
}
