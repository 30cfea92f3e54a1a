package plan

import (
	"cmp"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

// rejectedBlueprints reports each edit to a Blueprint that the operator would refuse because it breaks a live instance.
// It warns of one that would be held back.
func (p *planner) rejectedBlueprints() []*entry {
	entries := []*entry{}
	for _, blueprint := range p.file.Blueprints() {
		if why := cmp.Or(p.lacksRoom(blueprint), p.breaksAnInstance(blueprint)); why != "" {
			p.file.Reject(blueprint, why)
			key := id{Kind: v1alpha1.KindBlueprint, Name: blueprint.Name}
			entries = append(entries, &entry{id: key, Action: failed, InFile: true, Error: "spec: " + why, located: true})
		} else if served, _ := p.live.Blueprint(blueprint.Kind); served != nil {
			p.file.WarnIfHeld(blueprint, served, instancesOf(p.live, blueprint.Kind))
		}
	}
	return entries
}

func (p *planner) breaksAnInstance(blueprint *bundle.Blueprint) string {
	served, _ := p.live.Blueprint(blueprint.Kind) // One that may not be read is taken to be unchanged.
	if served == nil || served.Latest.Revision == blueprint.Revision.Revision {
		return ""
	}
	return resolve.Breakage(instancesOf(p.live, blueprint.Kind), func(instance *v1alpha1.Resource) error {
		return p.breaks(served, blueprint.Revision, instance)
	})
}

// breaks lets the file mend an instance, if the cluster would take that edit while it still serves the old revision.
func (p *planner) breaks(served *resolve.Blueprint, next *templates.Blueprint, instance *v1alpha1.Resource) error {
	in := templates.Input{Cluster: p.file.Cluster}
	namespace, _ := p.after.Namespace(instance.Namespace)
	if account, _ := p.after.Account(resolve.AccountName(instance, namespace)); account != nil {
		in.Account = account.Spec
	}
	if edited := p.file.Object(resolve.IDOf(instance)); edited != nil {
		in.Object = next.WithoutDefaults(edited.Resource, served.Latest)
		if _, err := served.Render(in, served.Latest); err == nil {
			instance = in.Object
		}
	}
	return served.Breaks(next, instance, in.Cluster, in.Account)
}
