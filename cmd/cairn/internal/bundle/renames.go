package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

const addComponent = "list Cairn's component in each kustomization that renames or generates"

// renames finds the names that look left behind by a rename. It goes by what the input holds and publishes.
type renames struct {
	*Bundle
	// publishers holds the object behind each target.
	publishers map[resolve.ID]*Object
	// stems holds each name that is there, under itself and without a generator's hash.
	stems map[resolve.ID]string
	// misses holds each instance whose ServiceAccount a stand-in cannot follow, under the names that pods then have for it.
	misses map[resolve.ID]*Object
}

// warnOfRenames runs once all objects have been judged, since it needs their targets.
func (b *Bundle) warnOfRenames(workloads []workload) {
	r := renames{b, map[resolve.ID]*Object{}, map[resolve.ID]string{}, map[resolve.ID]*Object{}}
	for _, o := range b.Objects {
		for _, name := range missedAccountNames(o) {
			r.misses[resolve.ID{Namespace: o.Namespace, Kind: kustomize.ServiceAccount, Name: name}] = o
		}
		for _, id := range targetsOf(o) {
			r.publishers[id] = o
			r.stems[id] = id.Name
		}
	}
	for id := range b.named {
		r.stems[id] = id.Name
	}
	for _, id := range slices.SortedFunc(maps.Keys(b.named), resolve.CompareIDs) {
		stem := resolve.ID{Namespace: id.Namespace, Kind: id.Kind, Name: kustomize.WithoutHash(id.Name)}
		if field, _ := kustomize.Generated(nil, id.Kind); field != "" && r.stems[stem] == "" {
			r.stems[stem] = id.Name
		}
		// Under no kind, for what another program makes of it: a SealedSecret gives a Secret of its own name.
		r.stems[resolve.ID{Namespace: id.Namespace, Name: id.Name}] = id.Name
	}
	for _, o := range b.Objects {
		r.checkObject(o)
	}
	for _, w := range workloads {
		r.checkWorkload(w)
	}
}

func targetsOf(o *Object) (ids []resolve.ID) {
	if o.Rendered == nil {
		return nil
	}
	add := func(kind, name string) { ids = append(ids, resolve.ID{Namespace: o.Namespace, Kind: kind, Name: name}) }
	p := o.Rendered.Publication
	if p.ConfigMap != nil {
		add(kustomize.ConfigMap, p.ConfigMap.Name)
	}
	if p.Secret != nil {
		add(kustomize.Secret, p.Secret.Name)
	}
	if p.Service != nil {
		add(kustomize.Service, p.Service.Name)
	}
	if p.ServiceAccount != nil {
		add(kustomize.ServiceAccount, p.ServiceAccount.Name)
	}
	return ids
}

func (r renames) has(id resolve.ID) bool { return r.stems[id] == id.Name }

func withName(id resolve.ID, name string) resolve.ID {
	id.Name = name
	return id
}

// forms lists what a name would be after a rename that also gave its user's name: with words from either end of that.
func forms(name, user string) (all []string) {
	const mostWords = 6
	prefixes, suffixes := []string{""}, []string{""}
	for at := 1; at < len(user)-1; at++ {
		if user[at] == '-' && len(prefixes) <= mostWords {
			prefixes = append(prefixes, user[:at+1])
		}
		if back := len(user) - 1 - at; user[back] == '-' && len(suffixes) <= mostWords {
			suffixes = append(suffixes, user[back:])
		}
	}
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			if len(prefix)+len(suffix) < len(user) {
				all = append(all, prefix+name+suffix)
			}
		}
	}
	return all
}

// mayBeKustomized keeps guesses away from other manifests, where names share words all the time.
func (o *Object) mayBeKustomized() bool { return o.Spec.Kustomize != nil || o.document.Normalized }

// renamed returns the name in the input that a rename seems to have made of one that an object uses, or "".
func (r renames) renamed(id resolve.ID, user *Object) string {
	for _, form := range forms(id.Name, user.Name) {
		name := r.stems[withName(id, form)]
		if name == "" || name == id.Name || withName(id, name) == resolve.IDOf(user.Resource) {
			continue
		}
		if hasHash := name != form; hasHash || user.mayBeKustomized() {
			return name
		}
	}
	return ""
}

// warner returns what records a document's warnings: once each, unless ignored, and not too many.
func (r renames) warner(d manifest.Document, ignored string, kept *[]Warning) func(field, message string) {
	var said []string
	return func(field, message string) {
		if message != "" && len(*kept) < limits.Problems && !slices.Contains(said, message) && !templates.IsIgnored(field, ignored) {
			said, *kept = append(said, message), append(*kept, r.warn(d, field, message))
		}
	}
}

func (r renames) checkObject(o *Object) {
	warn := r.warner(o.document, o.Annotations[v1alpha1.AnnotationIgnoreWarnings], &o.Warnings)
	checked := map[resolve.ID]bool{}
	for _, need := range resolve.Mentions(o.Resource) {
		ref := need.Reference
		id := resolve.ID{Namespace: cmp.Or(ref.Namespace, o.Namespace), Kind: kustomize.KindOf(ref), Name: ref.Name}
		if id.Kind != "" && !r.has(id) && !checked[id] && len(checked) < limits.Referents {
			checked[id] = true
			warn(need.Field, r.explain(o, id, ref))
		}
	}
	k := o.Spec.Kustomize
	written, wasRenamed := kustomize.Written(k, o.Name)
	if by := o.Spec.AssumedBy; by != nil && by.ServiceAccount != "" && !wasRenamed {
		id := resolve.ID{Namespace: o.Namespace, Kind: kustomize.ServiceAccount, Name: by.ServiceAccount}
		if name := r.renamed(id, o); name != "" && !r.named[id] && r.publishers[withName(id, name)] == nil {
			warn("spec.assumedBy.serviceAccount", leftBehind(id, name, addComponent))
		}
	}
	// The old name holds the same written name if only the prefix or the suffix has changed.
	if from := o.Spec.MovedFrom; wasRenamed && from != nil && from.Name != "" && !strings.Contains(from.Name, written) {
		if _, isWhole := kustomize.Written(k, from.Name); !isWhole {
			warn(resolve.FieldMovedFrom+".name", fmt.Sprintf("this gets no prefix or suffix; if the old object was %s, write that in the overlay, "+
				"or its stack is not taken over", k.Prefix+from.Name+k.Suffix))
		}
	}
}

func leftBehind(id resolve.ID, renamed, fix string) string {
	return fmt.Sprintf("%s/%s looks left behind by a rename, since the input has %s; %s", id.Kind, id.Name, renamed, fix)
}

// explain says why an object's referent is not in the input, if a rename seems to be the cause.
func (r renames) explain(o *Object, id resolve.ID, ref reference.Reference) string {
	k := o.Spec.Kustomize
	if k != nil && kustomize.IsOutside(k, id.Kind, id.Name) {
		return ""
	}
	written, wasRenamed := id.Name, false
	if ref.Namespace == "" {
		written, wasRenamed = kustomize.Written(k, id.Name)
	}
	renamed := cmp.Or(r.stems[id], r.renamed(withName(id, written), o))
	listField, listed := kustomize.Generated(k, id.Kind)
	isGenerated := listField != "" && kustomize.WithoutHash(renamed) != renamed
	switch {
	case renamed != "" && ref.Namespace != "":
		return leftBehind(id, renamed, "a reference that names a namespace is never renamed, so write that name")
	case isGenerated && (k == nil || slices.Contains(listed, written) || slices.Contains(listed, renamed)):
		return leftBehind(id, renamed, fmt.Sprintf("%s, and list %s under %s", addComponent, written, listField))
	case isGenerated:
		return leftBehind(id, renamed, fmt.Sprintf("list %s under %s", written, listField))
	case renamed != "" && !wasRenamed:
		return leftBehind(id, renamed, addComponent)
	case renamed != "":
		return leftBehind(id, renamed, addComponent+", and write the name that it has where this object joins the build")
	case !wasRenamed || r.has(resolve.ID{Namespace: id.Namespace, Name: id.Name}) || r.isLive(id, ref):
		return ""
	}
	fix := fmt.Sprintf("if it is no part of the build, list %s/%s under %s.outside", id.Kind, written, kustomize.Field)
	if bare, twice := kustomize.Written(k, written); twice && r.stems[withName(id, written)] != "" {
		fix = "write it as " + bare
	}
	return fmt.Sprintf("%s/%s has been renamed to %s, which is not in the input; %s", id.Kind, written, id.Name, fix)
}

func (r renames) isLive(id resolve.ID, ref reference.Reference) bool {
	if ref.Source == reference.Object {
		live, _ := r.Around.Object(id)
		return live != nil
	}
	data, _ := r.Around.Data(ref.Source, id.Namespace, id.Name)
	return data != nil
}
