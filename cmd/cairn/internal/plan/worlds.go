package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// hints say where Accounts lead, for a user who cannot read them.
type hints map[string]*resolve.Account

// accountHints learns from the stacks that are in their Account's default region.
func accountHints(objects []*v1alpha1.Resource) hints {
	found := hints{}
	for _, object := range objects {
		if stack := object.Status.Stack; stack != nil && stack.ID != "" && object.Spec.Region == "" && found[stack.Account] == nil {
			found[stack.Account] = &resolve.Account{
				Name: stack.Account, Region: stack.Region, ID: stack.AccountID, Partition: resolve.PartitionOf(stack.ID),
			}
		}
	}
	return found
}

// account reads an Account, and fills in what the World cannot tell.
func (h hints) account(world resolve.World, name string) (*resolve.Account, error) {
	account, err := world.Account(name)
	hint := h[name]
	switch {
	case hint != nil && errors.Is(err, resolve.ErrUnknown):
		return hint, nil
	case hint != nil && account != nil && account.ID == "":
		filled := *account
		filled.ID, filled.Partition = hint.ID, hint.Partition
		return &filled, nil
	default:
		return account, err
	}
}

// beforeWorld is the cluster as it is. An Account or Blueprint that only the file shows is not thereby a change.
type beforeWorld struct {
	resolve.World
	file      resolve.World
	previewer *resolve.Previewer
	hints     hints
}

func (w *beforeWorld) Account(name string) (*resolve.Account, error) {
	if account, _ := w.World.Account(name); account == nil {
		return w.hints.account(w.file, name)
	}
	return w.hints.account(w.World, name)
}

func (w *beforeWorld) Blueprint(kind string) (*resolve.Blueprint, error) {
	if blueprint, err := w.World.Blueprint(kind); blueprint != nil {
		return blueprint, err
	}
	return w.file.Blueprint(kind)
}

func (w *beforeWorld) Dependencies(key id) []id { return w.previewer.Dependencies(key) }

// afterWorld is the cluster with the file applied. It asks the plan which values will not last.
type afterWorld struct {
	resolve.World
	planner   *planner
	previewer *resolve.Previewer
	hints     hints
}

func (w *afterWorld) Account(name string) (*resolve.Account, error) {
	return w.hints.account(w.World, name)
}

func (w *afterWorld) Dependencies(key id) []id { return w.previewer.Dependencies(key) }

// Objects leaves out those that go, which then claim no policy.
func (w *afterWorld) Objects(kind, namespace string) []*v1alpha1.Resource {
	all, p := w.World.Objects(kind, namespace), w.planner
	if len(p.gone)+len(p.taken) == 0 {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(o *v1alpha1.Resource) bool {
		return p.gone.Has(resolve.IDOf(o)) || p.taken.Has(resolve.IDOf(o))
	})
}

func (w *afterWorld) Pending(namespace string, ref reference.Reference) bool {
	if ref.Source == reference.Object {
		return w.planner.renewsOutput(id{Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}, ref.Key)
	}
	return w.planner.renewsData(namespace, ref)
}

// renewsOutput reports whether an output will be made, made anew or removed.
func (p *planner) renewsOutput(key id, output string) bool {
	current := p.current(key)
	edited := p.file.Object(key)
	switch {
	case edited != nil && !isDeployed(current):
		return true
	case current == nil:
		return false
	case output == resolve.PolicyClaims:
		// Rivals ask this of each other, so it must not wait for an entry.
		return edited != nil && !equality.Semantic.DeepEqual(current.Spec, edited.Spec)
	}
	e := p.entry(key)
	if e == nil {
		return false
	}
	_, has := current.Status.Outputs[output]
	// Any update of the stack has the operator ask the service again, and may change what grants on an instance reach.
	reread := resolve.ServiceReadOf(current).Has(output) || output == stored.AccessOutputs
	return e.renewsOutputs() || slices.Contains(e.newOutputs, output) ||
		e.outputs != nil && (reread || has != slices.Contains(e.outputs, output))
}

// renewsData reports whether an object will write a key of a ConfigMap or a Secret anew.
func (p *planner) renewsData(namespace string, ref reference.Reference) bool {
	key, published := p.publishers[id{Kind: string(ref.Source), Namespace: namespace, Name: ref.Name}]
	if !published || ref.Source == reference.ConfigMap && p.file.HasConfigMap(namespace, ref.Name) {
		return false
	}
	current := p.current(key)
	if current != nil {
		planned := current
		if edited := p.file.Object(key); edited != nil {
			planned = edited.Resource
		}
		current = p.withOutputs(p.before, current)
		old, next := targetOf(current, ref.Source), targetOf(p.withOutputs(p.after, planned), ref.Source)
		if next != nil && next.Name == ref.Name && (old == nil || old.Name != next.Name || old.Data[ref.Key] != next.Data[ref.Key]) {
			return true
		}
	}
	if holdsServiceOutput(current, ref) && p.entry(key) != nil && p.entry(key).outputs != nil {
		return true
	}
	return !outlastsReplacement(current, ref) && p.entry(key).renewsOutputs()
}

// holdsServiceOutput is true for a published key that is, or is made from, an output that is read from the service.
func holdsServiceOutput(publisher *v1alpha1.Resource, ref reference.Reference) bool {
	if publisher == nil {
		return false
	}
	target := cmp.Or(targetOf(publisher, ref.Source), &v1alpha1.Target{})
	return slices.ContainsFunc(resolve.ServiceReadOf(publisher).All(), func(output services.ServiceOutput) bool {
		return ref.Key == templates.EnvName(output.Key) || strings.Contains(target.Data[ref.Key], "$(self/"+output.Key+")")
	})
}

// outlastsReplacement is true for a published key that holds plain text, or says only where the stack is.
func outlastsReplacement(publisher *v1alpha1.Resource, ref reference.Reference) bool {
	if !isDeployed(publisher) {
		return false
	}
	if target := targetOf(publisher, ref.Source); target != nil {
		if text, written := target.Data[ref.Key]; written {
			return !strings.Contains(text, "$(")
		}
	}
	return ref.Key == templates.EnvName("region") || ref.Key == templates.EnvName("accountId")
}

// withOutputs returns an instance with the targets that its Blueprint adds, and any other object as it is.
func (p *planner) withOutputs(world resolve.World, object *v1alpha1.Resource) *v1alpha1.Resource {
	if !resolve.IsInstance(object) {
		return object
	}
	blueprint, _ := world.Blueprint(object.Kind) // One that cannot be read is reported with its instances.
	if blueprint == nil {
		return object
	}
	return templates.WithOutputs(templates.Input{Object: object, Cluster: p.file.Cluster, Blueprint: blueprint.Latest})
}

func (p *planner) notePublisher(object *v1alpha1.Resource) {
	for _, source := range []reference.Source{reference.ConfigMap, reference.Secret} {
		if target := targetOf(object, source); target != nil {
			p.publishers[id{Kind: string(source), Namespace: object.Namespace, Name: target.Name}] = resolve.IDOf(object)
		}
	}
}

// targetOf returns the ConfigMap or Secret that an object publishes, with its name filled in, or nil.
func targetOf(object *v1alpha1.Resource, source reference.Source) *v1alpha1.Target {
	var target v1alpha1.Target
	switch outputs := object.Spec.Outputs; {
	case source == reference.ConfigMap && !outputs.ConfigMap.Disabled:
		target = outputs.ConfigMap.Target
	case source == reference.Secret && outputs.Secret != nil:
		target = *outputs.Secret
	default:
		return nil
	}
	target.Name = cmp.Or(target.Name, kustomize.TargetName(object, validation.DNS1123SubdomainMaxLength))
	return &target
}
