package convert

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
)

// object is a Cairn object that is being built.
type object struct {
	v1alpha1.Resource
	from *input
	// at is the path in the input that notes about the object point to.
	at string
	// awsType is nil for an instance of a Blueprint.
	awsType *catalog.Type
	// properties are under AWS's names, in any case, or under a Blueprint's keys.
	properties map[string]any
	// live is true if the input shows that the resource exists.
	live bool
	// known holds values that may identify the resource, by lower-case AWS name.
	known map[string]string
	// overwrites is true for a policy that replaces the live one and is not imported.
	overwrites bool
	links      []link
	feeds      []feed

	// The rest is for an instance. blueprint is nil if Cairn would refuse it.
	blueprint     *templates.Blueprint
	templateParts []part
}

// feed is a source that a queue must list in spec.allowFrom.
type feed struct {
	queue v1alpha1.ObjectReference
	from  v1alpha1.Source
}

// link is a reference to another object.
type link struct {
	v1alpha1.ObjectReference
	// property is the property that the reference fills, if it is a top-level one.
	property string
}

// newObject panics on a kind that the catalog lacks: callers name only kinds that tests cover.
func newObject(in *input, kind, name string) *object {
	awsType, ok := catalog.ByKind(kind)
	if !ok {
		panic("the catalog has no kind " + kind)
	}
	o := &object{from: in, awsType: awsType, properties: map[string]any{}, known: map[string]string{}}
	o.APIVersion, o.Kind = awsType.Group+"/"+v1alpha1.Version, kind
	o.Namespace, o.Name = in.namespace, name
	return o
}

// add starts the object that stands for the input, with the input's labels and annotations.
func (c *conversion) add(in *input, kind string) *object {
	o := newObject(in, kind, in.name)
	for _, path := range []string{"apiVersion", "kind", "status"} {
		takeAll(in.tree[path])
	}
	metadata := asMap(in.tree["metadata"])
	for _, key := range []string{
		"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "finalizers", "selfLink",
	} {
		takeAll(metadata[key])
	}
	leave(metadata["ownerReferences"], "the owner would keep making the old object; change the owner to make the new one")
	for _, key := range []string{"deletionTimestamp", "deletionGracePeriodSeconds"} {
		leave(metadata[key], "the old object is being deleted, and its resource may go with it")
	}
	o.Labels = userMetadata(metadata["labels"])
	o.Annotations = userMetadata(metadata["annotations"])
	c.objects = append(c.objects, o)
	return o
}

func userMetadata(v any) map[string]string {
	out := map[string]string{}
	for key, value := range asMap(v) {
		switch _, isText := value.(*leaf); {
		case key == "kubectl.kubernetes.io/last-applied-configuration":
			take(value)
		case key == "argocd.argoproj.io/tracking-id":
			leave(value, "it names the old object; Argo CD writes a new one")
		case isACKAnnotation(key):
			leave(value, explainACKAnnotation(key))
		case isText:
			out[key] = take(value)
		}
	}
	return out
}

// companion adds a second object, for something that the other operator treated as part of the first one's resource.
func (c *conversion) companion(of *object, kind, name string) *object {
	o := newObject(of.from, kind, name)
	o.Labels = maps.Clone(of.Labels)
	o.live = of.live
	o.Spec.Region = of.Spec.Region
	o.Spec.DeletionPolicy = of.Spec.DeletionPolicy
	c.objects = append(c.objects, o)
	return o
}

func (o *object) id() v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{Kind: o.Kind, Name: o.Name}
}

// refer returns a reference to an output of another object, and remembers it.
func (o *object) refer(to v1alpha1.ObjectReference, output, property string) expression {
	if to.Namespace == o.Namespace {
		to.Namespace = ""
	}
	o.links = append(o.links, link{to, property})
	return expression(fmt.Sprintf("$(%s/%s)", to, output))
}

func (c *conversion) find(from *object, to v1alpha1.ObjectReference) *object {
	if to.Namespace == "" {
		to.Namespace = from.Namespace
	}
	return c.index[to]
}

// finish runs the steps that need every object to exist: connecting, adopting, encoding and checking them.
func (c *conversion) finish() (*Result, error) {
	c.index = map[v1alpha1.ObjectReference]*object{}
	for _, o := range c.objects {
		key := v1alpha1.ObjectReference{Namespace: o.Namespace, Kind: o.Kind, Name: o.Name}
		if first := c.index[key]; first != nil {
			return nil, fmt.Errorf("%s:%d and %s:%d would both become %s; rename one, or convert them into different namespaces",
				first.from.file, first.from.lineOf(first.at), o.from.file, o.from.lineOf(o.at), key)
		}
		c.index[key] = o
	}
	for _, o := range c.objects {
		c.connect(o)
	}
	result := &Result{}
	for _, blueprint := range c.blueprints {
		result.Objects = append(result.Objects, blueprint)
	}
	for _, o := range c.objects {
		c.adopt(o)
		o.dropIAMDefaults()
		if err := o.encodeProperties(); err != nil {
			return nil, err
		}
		o.check()
		result.Objects = append(result.Objects, &o.Resource)
	}
	c.adviseOnSettings()
	return result, nil
}

// connect adds to o's referents the sharedWith and allowFrom entries that o needs, and reads identifiers from them.
func (c *conversion) connect(o *object) {
	for _, l := range o.links {
		referent := c.find(o, l.ObjectReference)
		if referent == nil {
			o.from.note(o.at, "refers to %s, which is not in the output; create that object, or write the value in place of the reference",
				l.ObjectReference)
			continue
		}
		if l.Namespace != "" && o.Namespace == "" {
			o.from.note(o.at, "add this object's namespace to spec.sharedWith of %s, or convert with -n", l.ObjectReference)
		} else if l.Namespace != "" {
			referent.Spec.SharedWith = appendNew(referent.Spec.SharedWith, o.Namespace)
		}
		if name := strings.ToLower(l.property); name != "" && o.known[name] == "" {
			o.known[name] = referent.identifying(l.property)
		}
	}
	for _, source := range o.feeds {
		if queue := c.find(o, source.queue); queue != nil {
			queue.Spec.AllowFrom = appendNew(queue.Spec.AllowFrom, source.from)
		} else {
			o.from.lose("spec.endpoint", "the queue's policy: add {kind: %s, name: %s} to spec.allowFrom of %s",
				source.from.Kind, source.from.Name, source.queue)
		}
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (o *object) encodeProperties() error {
	properties := o.properties
	if o.awsType != nil {
		properties = asMap(new(shaper).fit(o.properties, o.awsType.Properties, ""))
	}
	if len(properties) == 0 {
		return nil
	}
	var err error
	o.Spec.Properties, err = rawJSON(properties)
	return err
}

func rawJSON(properties map[string]any) (*apiextensionsv1.JSON, error) {
	raw, err := json.Marshal(properties)
	return &apiextensionsv1.JSON{Raw: raw}, err
}
