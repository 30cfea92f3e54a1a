package publish

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

var queue = &v1alpha1.Resource{
	TypeMeta:   metav1.TypeMeta{APIVersion: "sqs.cairn.dev/v1alpha1", Kind: "SQSQueue"},
	ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "orders", UID: "first"},
}

func written(resource, namespace string, content Content) (resolve.ID, client.Object) {
	target := resolve.ID{Kind: resource, Namespace: namespace, Name: "app"}
	object := kinds[resource].empty().(client.Object)
	object.SetNamespace(namespace)
	object.SetName(target.Name)
	return target, fill(object, target, queue, content)
}

func TestOwnership(t *testing.T) {
	controlledBy := func(apiVersion string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{APIVersion: apiVersion, Kind: "SQSQueue", Name: "orders", UID: "other", Controller: ptr.To(true)}}
	}
	for name, c := range map[string]struct {
		edit func(client.Object)
		ours bool
	}{
		"restored with another UID":   {func(o client.Object) { o.SetOwnerReferences(controlledBy(queue.APIVersion)) }, true},
		"restored without its owner":  {func(o client.Object) { o.SetOwnerReferences(nil) }, true},
		"stripped of its labels":      {func(o client.Object) { o.SetLabels(nil) }, true},
		"released by a person":        {func(o client.Object) { o.SetOwnerReferences(nil); o.SetLabels(nil) }, false},
		"taken by another operator":   {func(o client.Object) { o.SetOwnerReferences(controlledBy("sqs.example.com/v1")) }, false},
		"taken by a look-alike group": {func(o client.Object) { o.SetOwnerReferences(controlledBy("notcairn.dev/v1")) }, false},
		"copied to another namespace": {func(o client.Object) { o.SetNamespace("other") }, false},
		"labelled, and naming nobody": {func(o client.Object) { o.SetOwnerReferences(nil); o.SetAnnotations(nil) }, false},
	} {
		_, object := written("configmaps", "shop", Content{})
		c.edit(object)
		owner, _ := ownerOf(object)
		assert.Equal(t, c.ours, owner == resolve.IDOf(queue), name)
	}
}

// A target that read back differently would be rewritten for ever.
func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	p := NewPublisher(nil, nil, nil)
	for resource := range kinds {
		for _, port := range []string{"", "5432"} {
			content := Content{
				Labels: map[string]string{"a": ""}, Annotations: map[string]string{"b": "1,2"},
				Data: map[string]string{KeyHost: "db.example.com", KeyPort: port},
			}
			_, object := written(resource, "shop", content)
			object.GetLabels()["backup"], object.GetAnnotations()["reloader"] = "nightly", "watched"
			assert.Equal(t, entry{resolve.IDOf(queue), p.digest(queue.UID, content)}, p.entryOf(resource, object), resource)
		}
	}
}

func TestDigestsTellContentsApartAndAreKeyedByProcess(t *testing.T) {
	p, seen := NewPublisher(nil, nil, nil), map[[16]byte]bool{}
	for _, content := range []Content{
		{}, {Data: map[string]string{"a": ""}}, {Labels: map[string]string{"a": ""}}, {Annotations: map[string]string{"a": ""}},
		{Data: map[string]string{"a": "1", "b": "2"}}, {Data: map[string]string{"a": "1/b=1:2"}},
	} {
		restarted := NewPublisher(nil, nil, nil)
		for _, sum := range [][16]byte{p.digest("first", content), p.digest("second", content), restarted.digest("first", content)} {
			assert.False(t, seen[sum], content)
			seen[sum] = true
		}
	}
}

func TestAServiceOfAnotherTypeCountsAsEdited(t *testing.T) {
	p := NewPublisher(nil, nil, nil)
	_, object := written("services", "shop", Content{Data: map[string]string{KeyHost: "db.example.com", KeyPort: "5432"}})
	before := p.entryOf("services", object)
	object.(*corev1.Service).Spec.Type = corev1.ServiceTypeClusterIP
	assert.NotEqual(t, before, p.entryOf("services", object))
}

func TestARelistFindsDeletionsOnlyAmongWhatItListed(t *testing.T) {
	var woken []resolve.ID
	p := NewPublisher(nil, nil, func(_, owner resolve.ID) { woken = append(woken, owner) })
	put := func(resource, namespace string) resolve.ID {
		target, object := written(resource, namespace, Content{})
		p.sink(resource, namespace, func() {}).Put(object)
		return target
	}
	gone, otherKind, otherNamespace := put("configmaps", "shop"), put("secrets", "shop"), put("configmaps", "other")
	woken = nil
	put("configmaps", "shop")
	assert.Equal(t, []resolve.ID{{}}, woken, "news of an unchanged target woke its owner")

	woken = nil
	p.sink("configmaps", "shop", func() {}).Reset(nil)
	assert.Equal(t, []resolve.ID{resolve.IDOf(queue)}, woken)
	assert.NotContains(t, p.entries, gone)
	assert.Contains(t, p.entries, otherNamespace)
	assert.Equal(t, []resolve.ID{otherKind}, p.byOwner[resolve.IDOf(queue)])
}
