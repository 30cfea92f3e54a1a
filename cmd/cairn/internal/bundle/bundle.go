// Package bundle checks and renders a set of manifests, and reports every problem with its file and line.
package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/schema"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

// Options say where manifests would be applied.
type Options struct {
	Cluster string
	// DefaultNamespace is for objects that name none.
	DefaultNamespace string
	// Around is the cluster that they would be applied to. If it is nil, nothing is known of that.
	Around resolve.World
}

// Bundle is a set of manifests, and what is wrong with them.
type Bundle struct {
	Options
	// Objects are those that become stacks, in the order of the input.
	Objects []*Object

	accounts   map[string]*v1alpha1.AccountSpec
	namespaces map[string]*metav1.ObjectMeta
	blueprints map[string]*Blueprint
	configMaps map[string]map[string]string
	secrets    map[string]map[string]string
	byID       map[resolve.ID]*Object
	world      *applied

	// named holds every document's identity, and foreign the documents that Cairn has no use for.
	named   map[resolve.ID]bool
	foreign []manifest.Document

	seen            map[string]manifest.Document
	crds            map[string]*apiextensionsv1.CustomResourceDefinition
	faults          []fault
	warnings        []Warning
	inReportedCycle map[resolve.ID]bool
	wholeChecked    sync.Once
}

// Object is one object of the input that becomes a stack, as the cluster would hold it: with the live one's status.
type Object struct {
	*v1alpha1.Resource
	// Rendered and StackName are set once the object has been resolved.
	Rendered  *templates.Rendered
	StackName string
	// Warnings are those among the Bundle's that are about this object.
	Warnings []Warning

	document manifest.Document
	// refused lists the fields that the schema has refused.
	refused []string
}

// Load checks and renders documents. Its error joins one error for each problem.
func Load(documents []manifest.Document, options Options) (*Bundle, error) {
	b := Read(documents, options)
	return b, b.Check()
}

// Read checks each document by itself, and resolves nothing. Err returns what it found.
func Read(documents []manifest.Document, options Options) *Bundle {
	if options.Around == nil {
		options.Around = Offline{}
	}
	b := &Bundle{
		Options:         options,
		accounts:        map[string]*v1alpha1.AccountSpec{},
		namespaces:      map[string]*metav1.ObjectMeta{},
		blueprints:      map[string]*Blueprint{},
		configMaps:      map[string]map[string]string{},
		secrets:         map[string]map[string]string{},
		byID:            map[resolve.ID]*Object{},
		named:           map[resolve.ID]bool{},
		seen:            map[string]manifest.Document{},
		crds:            map[string]*apiextensionsv1.CustomResourceDefinition{},
		inReportedCycle: map[resolve.ID]bool{},
	}
	b.world = &applied{Bundle: b, listings: map[resolve.ID][]*v1alpha1.Resource{}}
	b.world.previewer = resolve.NewPreviewer(b.world, b.Cluster)
	// Blueprints come first, since they define kinds.
	var rest []manifest.Document
	for _, d := range documents {
		if d.APIVersion == v1alpha1.GroupVersion.String() && d.Kind == v1alpha1.KindBlueprint {
			b.addBlueprint(d)
		} else {
			rest = append(rest, d)
		}
	}
	for _, d := range rest {
		b.add(d)
	}
	return b
}

// World returns the cluster as it would be with the input applied.
func (b *Bundle) World() resolve.World { return b.world }

// Object returns the input's object with this identity, or nil.
func (b *Bundle) Object(id resolve.ID) *Object { return b.byID[id] }

// HasConfigMap reports whether the input itself holds a ConfigMap.
func (b *Bundle) HasConfigMap(namespace, name string) bool {
	return b.configMaps[namespace+"/"+name] != nil
}

// Defines reports whether the input itself holds the Blueprint of a kind.
func (b *Bundle) Defines(kind string) bool { return b.blueprints[kind] != nil }

// Governs reports whether the input itself holds an object's Namespace, Blueprint or Account.
func (b *Bundle) Governs(object *v1alpha1.Resource) bool {
	if b.namespaces[object.Namespace] != nil || b.Defines(object.Kind) {
		return true
	}
	if len(b.accounts) == 0 {
		return false
	}
	var namespace *metav1.ObjectMeta
	if !resolve.HasStack(object) {
		namespace, _ = b.Around.Namespace(object.Namespace) // One that is not known chooses no Account.
	}
	return b.accounts[resolve.AccountName(object, namespace)] != nil
}

// ReachesFar reports whether the input can change objects in namespaces that it does not name.
func (b *Bundle) ReachesFar() bool {
	shares := func(o *Object) bool { return len(o.Spec.SharedWith) > 0 }
	return len(b.blueprints)+len(b.accounts) > 0 || slices.ContainsFunc(b.Objects, shares)
}

func (b *Bundle) add(d manifest.Document) {
	b.named[resolve.ID{Namespace: cmp.Or(d.Namespace, b.DefaultNamespace), Kind: d.Kind, Name: d.Name}] = true
	switch {
	case d.APIVersion == "v1" && d.Kind == "ConfigMap":
		b.addConfigMap(d)
	case d.APIVersion == "v1" && d.Kind == "Secret":
		b.addSecret(d)
	case d.APIVersion == "v1" && d.Kind == "Namespace":
		b.addNamespace(d)
	case !b.isOurs(d):
		b.foreign = append(b.foreign, d)
	case d.Kind == v1alpha1.KindAccount:
		b.addAccount(d)
	default:
		b.addObject(d)
	}
}

func (b *Bundle) addNamespace(d manifest.Document) {
	var namespace metav1.PartialObjectMetadata
	if b.decode(d, &namespace) {
		namespace.Labels = maps.Collect(maps.All(namespace.Labels))
		namespace.Labels[corev1.LabelMetadataName] = d.Name
		b.namespaces[d.Name] = &namespace.ObjectMeta
	}
}

// notYetMade sorts an object that is only in the input after every live one, where the older of two wins a claim.
var notYetMade = metav1.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func (b *Bundle) addObject(d manifest.Document) {
	object := &v1alpha1.Resource{}
	namespace := cmp.Or(d.Namespace, b.DefaultNamespace)
	refused, ok := b.admit(d, namespace, object)
	if !ok || slices.ContainsFunc(refused, func(field string) bool { return strings.HasPrefix(field, kustomize.Field) }) {
		return
	}
	if refusal := kustomize.Apply(d.Kind, &object.Spec); refusal != nil {
		b.refuse(d, refusal.Field, "%s", refusal.Message)
		return
	}
	object.Namespace = namespace
	id := resolve.IDOf(object)
	// An apply sets none of these, even from a manifest that was saved with them.
	live, _ := b.Around.Object(id)
	if live == nil {
		live = &v1alpha1.Resource{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: notYetMade}}
	}
	object.Status = live.Status
	object.Generation = live.Generation
	object.CreationTimestamp = live.CreationTimestamp
	object.DeletionTimestamp = live.DeletionTimestamp

	b.byID[id] = &Object{Resource: object, document: d, refused: refused}
	b.Objects = append(b.Objects, b.byID[id])
}

func (b *Bundle) addConfigMap(d manifest.Document) {
	namespace := cmp.Or(d.Namespace, b.DefaultNamespace)
	var configMap struct {
		Data map[string]any `json:"data"`
	}
	if !b.decode(d, &configMap) || d.Name == "" || !b.isFirst(d, namespace) {
		return
	}
	data := map[string]string{}
	room := len(b.faults) + limits.Problems
	for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
		var isText bool
		if data[key], isText = configMap.Data[key].(string); !isText && configMap.Data[key] != nil && len(b.faults) < room {
			b.refuse(d, limits.ChildField("data", key), "must be a string (put it in quotes)")
		}
	}
	b.configMaps[namespace+"/"+d.Name] = data
}

func (b *Bundle) addAccount(d manifest.Document) {
	var account v1alpha1.Account
	refused, ok := b.admit(d, "", &account)
	if !ok {
		return
	}
	for _, obstacle := range resolve.CheckAccount(&account.Spec) {
		if !isUnder(obstacle.Field, refused) {
			b.refuse(d, obstacle.Field, "%s", obstacle.Message)
		}
	}
	if live, _ := b.Around.Account(d.Name); live != nil && live.Spec != nil && live.Spec.Region != account.Spec.Region {
		b.refuse(d, "spec.region", "it cannot change from %s: add the new one to allowedRegions, or make another Account", live.Spec.Region)
	}
	b.accounts[d.Name] = &account.Spec
}

func (b *Bundle) decode(d manifest.Document, into any) bool {
	err := json.Unmarshal(d.JSON, into)
	if err != nil {
		b.refuse(d, "", "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return err == nil
}

// admit checks a document against its CRD, and decodes it if later checks can still make sense of it.
func (b *Bundle) admit(d manifest.Document, namespace string, into any) (refused []string, decoded bool) {
	if excess, past := errors.AsType[*limits.Excess](limits.CheckObject(d.Kind, d.JSON)); past {
		b.refuse(d, excess.Field, "%s", excess.Message)
		return nil, false
	}
	stored, faults := schema.Admit(b.crdOf(d.Kind), d.JSON)
	for _, f := range faults {
		if b.isFixed(d.Kind, f.Field) {
			f.Message = templates.FixedAdvice
		}
		b.refuse(d, f.Field, "%s", f.Message)
		refused = append(refused, f.Field)
	}
	if len(faults) >= limits.Problems {
		return refused, false // The rest of the object has not been checked.
	}
	err := json.Unmarshal(stored, into)
	if err != nil && len(faults) == 0 {
		b.refuse(d, "", "%v", err)
	}
	if hasLongDigits(stored) && hasHugeInteger(stored) {
		b.warn(d, "", "Kubernetes rounds an integer past 64 bits; put it in quotes")
	}
	return refused, d.Name != "" && b.isFirst(d, namespace) && err == nil
}

// hasLongDigits is true for text with as many digits in a row as an integer past 64 bits has.
func hasLongDigits(data []byte) bool {
	run := 0
	for _, c := range data {
		if run++; c < '0' || c > '9' {
			run = 0
		} else if run == len("9223372036854775808") {
			return true
		}
	}
	return false
}

func hasHugeInteger(data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if number, ok := token.(json.Number); ok && !strings.ContainsAny(number.String(), ".eE") {
			if _, err := number.Int64(); err != nil {
				return true
			}
		}
	}
	return false
}

func identityOf(namespace, kind, name string) string { return namespace + "/" + kind + "/" + name }

func (b *Bundle) isFirst(d manifest.Document, namespace string) bool {
	identity := identityOf(namespace, d.Kind, d.Name)
	if first, seen := b.seen[identity]; seen {
		b.refuse(d, "metadata.name", "the same object is at %s:%d; rename or remove one", first.File, first.Line)
		return false
	}
	b.seen[identity] = d
	return true
}
