// Package publish writes targets: the ConfigMaps, Secrets, Services and ServiceAccounts that objects publish. It remembers
// only a digest of each.
package publish

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// These list the keys that Cairn wrote, so that it can remove them and leave other tools' alone.
const (
	annotationWritten = "cairn.dev/annotations"
	annotationLabels  = "cairn.dev/labels"
)

// uidTakenOver stands for the owner's UID in the digest of a target that has been taken over, and rightly has no controller.
const uidTakenOver = "taken over"

// Content is what Cairn keeps in a target.
type Content struct{ Labels, Annotations, Data map[string]string }

// Publisher writes targets. A target's key has its resource, such as configmaps, as its kind.
type Publisher struct {
	core       coreclient.CoreV1Interface
	namespaces []string
	onChange   func(target, owner resolve.ID)
	// secret keys the digests, since some cover passwords.
	secret []byte

	mutex   sync.Mutex
	entries map[resolve.ID]entry
	byOwner map[resolve.ID][]resolve.ID
}

type entry struct {
	owner  resolve.ID
	digest [16]byte
}

// NewPublisher returns a publisher that reports each change to a target, with its owner if that must repair it.
func NewPublisher(core coreclient.CoreV1Interface, namespaces []string, onChange func(target, owner resolve.ID)) *Publisher {
	return &Publisher{
		core: core, namespaces: namespaces, onChange: onChange, secret: []byte(rand.Text()),
		entries: map[resolve.ID]entry{}, byOwner: map[resolve.ID][]resolve.ID{},
	}
}

// ownerName is the value of the annotation cairn.dev/owner.
func ownerName(owner *v1alpha1.Resource) string { return owner.Kind + "/" + owner.Name }

// ownerReference makes an object the controller of a target.
func ownerReference(owner *v1alpha1.Resource) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID, Controller: ptr.To(true)}
}

// ownerOf goes by kind and name, not UID, so that a restored object finds its restored targets.
func ownerOf(object client.Object) (resolve.ID, types.UID) {
	owner := resolve.ID{Namespace: object.GetNamespace()}
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
		if group, _, _ := strings.Cut(controller.APIVersion, "/"); group == v1alpha1.Group || strings.HasSuffix(group, "."+v1alpha1.Group) {
			owner.Kind, owner.Name = controller.Kind, controller.Name
		}
		return owner, controller.UID
	}
	if _, published := object.GetLabels()[v1alpha1.LabelPublished]; published {
		owner.Kind, owner.Name, _ = strings.Cut(object.GetAnnotations()[v1alpha1.AnnotationOwner], "/")
	}
	return owner, ""
}

func (p *Publisher) digest(uid types.UID, content Content) (sum [16]byte) {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte(uid))
	for _, section := range []map[string]string{content.Labels, content.Annotations, content.Data} {
		_, _ = fmt.Fprintf(mac, "/%d", len(section))
		for _, key := range slices.Sorted(maps.Keys(section)) {
			_, _ = fmt.Fprintf(mac, "/%s=%d:%s", key, len(section[key]), section[key])
		}
	}
	copy(sum[:], mac.Sum(nil))
	return sum
}

func listed(object client.Object, annotation string) []string {
	return strings.FieldsFunc(object.GetAnnotations()[annotation], func(r rune) bool { return r == ',' })
}

// digested stands for a target in a listing. Anyone can label their own ConfigMaps as published, however many and large.
type digested struct {
	metav1.PartialObjectMetadata
	entry entry
}

func (p *Publisher) shrink(resource string, object client.Object) client.Object {
	short := &digested{entry: p.entryOf(resource, object)}
	short.Namespace, short.Name = object.GetNamespace(), object.GetName()
	return short
}

func (p *Publisher) entryOf(resource string, object client.Object) entry {
	if short, is := object.(*digested); is {
		return short.entry
	}
	pick := func(all map[string]string, annotation string) map[string]string {
		picked := map[string]string{}
		for _, key := range listed(object, annotation) {
			if value, present := all[key]; present {
				picked[key] = value
			}
		}
		return picked
	}
	owner, uid := ownerOf(object)
	if takenOver(object) {
		uid += uidTakenOver
	}
	// The names may be parts of an annotation of any length.
	owner.Kind, owner.Name = shortCopy(owner.Kind), shortCopy(owner.Name)
	content := Content{
		Labels:      pick(object.GetLabels(), annotationLabels),
		Annotations: pick(object.GetAnnotations(), annotationWritten),
		Data:        kinds[resource].data(object),
	}
	return entry{owner, p.digest(uid, content)}
}

func shortCopy(name string) string {
	return strings.Clone(name[:min(len(name), validation.DNS1123SubdomainMaxLength+1)])
}

// set records a target, or forgets it if next is empty, and returns what was known before.
func (p *Publisher) set(target resolve.ID, next entry) entry {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	old := p.entries[target]
	if old.owner != next.owner {
		p.byOwner[old.owner] = slices.DeleteFunc(p.byOwner[old.owner], func(id resolve.ID) bool { return id == target })
		if len(p.byOwner[old.owner]) == 0 {
			delete(p.byOwner, old.owner)
		}
		if next != (entry{}) {
			p.byOwner[next.owner] = append(p.byOwner[next.owner], target)
		}
	}
	p.entries[target] = next
	if next == (entry{}) {
		delete(p.entries, target)
	}
	return old
}

func (p *Publisher) get(target resolve.ID) entry {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.entries[target]
}

// Digest changes whenever a target does.
func (p *Publisher) Digest(target resolve.ID) string {
	digest := p.get(target).digest
	return string(digest[:])
}

// Follow watches the published targets, and counts their first listings in the group.
func (p *Publisher) Follow(ctx context.Context, group *sync.WaitGroup) {
	for resource := range kinds {
		for _, namespace := range p.namespaces {
			done := store.Listed(ctx, group)
			targets := source(p.core, resource, namespace, func(object client.Object) client.Object { return p.shrink(resource, object) })
			// A namespace that is deleted takes the operator's Role with it, and must not keep the others from being served.
			go store.Follow(ctx, targets.AfterList(func(err error) {
				if namespace != "" && apierrors.IsForbidden(err) {
					done()
				}
			}), p.sink(resource, namespace, done))
		}
	}
}

func (p *Publisher) sink(resource, namespace string, done func()) store.Sink[client.Object] {
	keyOf := func(object client.Object) resolve.ID {
		return resolve.ID{Kind: resource, Namespace: object.GetNamespace(), Name: object.GetName()}
	}
	see := func(target resolve.ID, next entry) {
		owner := resolve.ID{}
		if old := p.set(target, next); old != next {
			owner = old.owner
			if old == (entry{}) {
				owner = next.owner
			}
		}
		p.onChange(target, owner)
	}
	return store.Sink[client.Object]{
		Put:    func(object client.Object) { see(keyOf(object), p.entryOf(resource, object)) },
		Remove: func(object client.Object) { see(keyOf(object), entry{}) },
		Reset: func(objects []client.Object) {
			p.mutex.Lock()
			gone := maps.Clone(p.entries)
			p.mutex.Unlock()
			for _, object := range objects {
				delete(gone, keyOf(object))
				see(keyOf(object), p.entryOf(resource, object))
			}
			for target := range gone {
				if target.Kind == resource && (namespace == "" || target.Namespace == namespace) {
					see(target, entry{})
				}
			}
			done()
		},
	}
}
