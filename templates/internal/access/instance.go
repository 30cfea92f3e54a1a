package access

import (
	"cmp"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// Offers holds, by a grant's index, the outputs of the Blueprint's instance that it names.
type Offers map[int]map[string]string

// namesInstance is true for a kind that only a Blueprint could have. A Blueprint keeps a name that the catalog gains.
func (g *grant) namesInstance() bool {
	_, inCatalog := catalog.Find(g.Kind)
	return g.offered != nil || !inCatalog && g.Kind != v1alpha1.KindStack
}

// onResources returns a grant for each resource that this one reaches in an instance.
func (g *grant) onResources() (grants []*grant) {
	if !g.checkInstance() {
		return nil
	}
	// The instance must come first and outlive the role, even while the grant reaches nothing.
	g.Params.AddNeed(scope.OutputOf(g.named(), scope.OutputID, g.field))
	instance := g.named()
	instance.Namespace = cmp.Or(instance.Namespace, g.Object.Namespace)
	g.Request(stored.HeldGrant(instance, g.Access), instance.String()+" "+string(g.Access))
	g.warnOfEmptyLevels()
	for _, reached := range stored.ReadReached(g.offered) {
		for _, reach := range reached.At(g.Access) {
			part := *g
			part.resourceKind, part.Access, part.DBUser = reached.Kind, reach.Access, reach.DBUser
			part.outputs = grantOutputs{
				arn: stored.AccessARN + reach.Resource, key: stored.AccessKey + reach.Resource, login: stored.AccessLogin + reach.Resource,
			}
			// Only a later release, or someone who writes status, describes a grant that this one could not give.
			if services.OfKind(reached.Kind).HasGrants() && g.checkLevel(reached.Kind, reach.Access, reach.DBUser, g.field) {
				grants = append(grants, &part)
			}
		}
	}
	return grants
}

func (g *grant) checkInstance() bool {
	const byKind = "give the resource's own kind with arn: $(Kind/name/output)"
	switch {
	case g.ARN != "":
		g.problems.Refuse(g.field+".kind", "must be one of %s; for a Blueprint's instance, give name in place of arn", grantableKinds())
	case g.DBUser != "":
		g.problems.Refuse(g.field+".dbUser", "is not for a Blueprint's instance, whose spec.access names the user; remove it, or "+byKind)
	case g.Kafka != nil:
		g.problems.Refuse(g.field+".kafka", "is not for a Blueprint's instance; remove it, or "+byKind)
	default:
		return g.checkAccess(g.Access, g.field) && g.checkNaming(g.named(), "", g.field)
	}
	return false
}

// warnOfEmptyLevels cannot refuse: a role that is refused keeps the rights that its instance no longer gives.
func (g *grant) warnOfEmptyLevels() {
	for _, level := range []v1alpha1.Access{v1alpha1.AccessRead, v1alpha1.AccessWrite} {
		if asked := g.Access == level || g.Access == v1alpha1.AccessReadWrite; asked && g.offered != nil && !stored.Reaches(g.offered, level) {
			g.Warn(g.field, "%[1]s reaches nothing in %[2]s: spec.access.%[1]s of its Blueprint lists no resource that it has. "+
				"Change the grant, or ask the Blueprint's author", level, g.named())
		}
	}
}
