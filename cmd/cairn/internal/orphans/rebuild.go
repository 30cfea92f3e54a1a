package orphans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/unrender"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

type surroundings interface {
	resolve.World
	GroupOf(kind string) string
	ConfigMaps(namespace string) []*corev1.ConfigMap
}

// rebuilder writes manifests, and tests each by rendering it against its stack.
type rebuilder struct {
	clusterName string
	cluster     surroundings
	// stacks and objects are all of the cluster's, which an orphan may refer to.
	stacks  []*stack
	objects map[id]*v1alpha1.Resource
}

// trial is a manifest, and what applying it would do.
type trial struct {
	manifest *unrender.Manifest
	// exact is true if the stack already has the manifest's fingerprint.
	exact bool
	// risks say how it could change the resource.
	risks []string
}

// rebuild gives an orphan its manifest, or a note on why it has none.
func (r *rebuilder) rebuild(o *orphan, text string) {
	s := o.stack
	t, err := unrender.Parse(text, s.Parameters)
	var specs []v1alpha1.ResourceSpec
	var values recovered
	if err == nil {
		values = r.recoverReferences(s, t)
		specs, err = specsOf(r.ownerOf(s), s, t)
		r.dropFixed(r.ownerOf(s), specs)
	}
	if err != nil {
		o.notef("no manifest can be rebuilt: %v", err)
		return
	}
	var best *trial
	for _, candidate := range r.candidates(s, specs) {
		next := r.try(candidate, templates.Deployed{Template: text, Parameters: s.Parameters, Tags: s.Tags}, s.place, values)
		if best == nil || next.exact || len(next.risks) < len(best.risks) {
			best = next
		}
		if best.exact {
			break
		}
	}
	o.Manifest = best.manifest
	if !best.exact {
		explain(o, t, best.risks)
	}
	if len(s.accounts) == 0 {
		o.notef("no Account is known to reach %s %s: check spec.account, and remove the Account's tags from spec.tags",
			s.place.AccountID, s.place.Region)
	}
}

// dropFixed leaves out the parameters that an instance's Blueprint sets, since its kind has no field for them.
func (r *rebuilder) dropFixed(owner *v1alpha1.Resource, specs []v1alpha1.ResourceSpec) {
	if !resolve.IsInstance(owner) {
		return
	}
	// Without its Blueprint, the manifest is reported as one that cannot be checked.
	if blueprint, _ := r.cluster.Blueprint(owner.Kind); blueprint != nil {
		for i, spec := range specs {
			specs[i] = blueprint.Latest.WithoutFixed(&v1alpha1.Resource{Spec: spec}).Spec
		}
	}
}

// explain says how a manifest differs from the one that made the stack, and suspends it if that could change anything.
func explain(o *orphan, t *unrender.Template, risks []string) {
	for _, name := range parametersOf(t) {
		switch {
		case isSecret(t, name):
			o.notef("PLACEHOLDER: replace %s with the Secret's real name and key", t.References[name])
		case t.References[name] == "" && strings.Contains(t.Values[name], "?"):
			risks = append(risks, fmt.Sprintf("AWS shows text outside ASCII as ?, so check the value %q", t.Values[name]))
		}
	}
	if len(risks) == 0 {
		o.notef("applying this updates the stack's record, and changes no property")
		return
	}
	o.Manifest.Spec.Suspend = true
	o.notef("SUSPENDED, because it may differ from the stack; mend it, then remove spec.suspend")
	o.Notes = append(o.Notes, risks...)
}

// ownerOf returns a stack's object with no spec and no status.
func (r *rebuilder) ownerOf(s *stack) *v1alpha1.Resource {
	owner := &v1alpha1.Resource{}
	owner.APIVersion = r.cluster.GroupOf(s.owner().Kind) + "/" + v1alpha1.Version
	owner.Kind = s.owner().Kind
	owner.Namespace, owner.Name = s.owner().Namespace, s.owner().Name
	return owner
}

// candidates combines each spec with the Accounts and deletion policies that it may have had. A stack does not show
// whether its object named them or took the defaults.
func (r *rebuilder) candidates(s *stack, specs []v1alpha1.ResourceSpec) []*unrender.Manifest {
	owner := r.ownerOf(s)
	namespace, _ := r.cluster.Namespace(owner.Namespace) // One that is not known chooses no Account.
	usual := resolve.AccountName(owner, namespace)
	accounts := slices.Clone(s.accounts)
	if i := slices.IndexFunc(accounts, func(a *v1alpha1.Account) bool { return a.Name == usual }); i >= 0 {
		accounts[0], accounts[i] = accounts[i], accounts[0]
	} else if len(accounts) == 0 {
		accounts = append(accounts, nil)
	}
	var candidates []*unrender.Manifest
	for _, account := range accounts {
		for _, spec := range specs {
			spec.Tags = ownTags(s, account)
			if account != nil && account.Name != usual {
				spec.Account = account.Name
			}
			if account == nil || account.Spec.Region != s.place.Region {
				spec.Region = s.place.Region
			}
			if s.Name != stored.StackName(r.clusterName, owner.Namespace, owner.Kind, owner.Name) {
				spec.Adopt = &v1alpha1.Adopt{Stack: s.Name}
			}
			keepProtect(&spec, stored.ReadRecord(s.Parameters).Protect, account, owner.Kind)
			for _, policy := range []v1alpha1.DeletionPolicy{stored.ReadRecord(s.Parameters).DeletionPolicy, ""} {
				candidate := &unrender.Manifest{APIVersion: owner.APIVersion, Kind: owner.Kind, Spec: spec}
				candidate.Metadata.Name, candidate.Metadata.Namespace = owner.Name, owner.Namespace
				candidate.Spec.DeletionPolicy = policy
				candidates = append(candidates, candidate)
			}
		}
	}
	return candidates
}

// keepProtect has a spec ask for the protection that its stack records, so that applying it needs no approval.
func keepProtect(spec *v1alpha1.ResourceSpec, recorded stored.Protect, account *v1alpha1.Account, kind string) {
	if recorded == (stored.Protect{}) {
		return
	}
	spec.Protect = &recorded.On
	entry, _ := catalog.Find(kind)
	if defaults := cmp.Or(account, &v1alpha1.Account{}).Spec.Defaults; templates.AskedProtect(spec, defaults, entry.Type, true) != recorded {
		spec.Approval = recorded.Approval
	}
}

func (r *rebuilder) try(candidate *unrender.Manifest, deployed templates.Deployed, place templates.Place, values recovered) *trial {
	result := &trial{manifest: candidate}
	deployment, err := r.deploymentOf(candidate, place, values)
	var comparison *templates.Comparison
	if err == nil {
		comparison, err = deployment.Compare(deployed)
	}
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			result.risks = append(result.risks, strings.TrimSpace(strings.TrimPrefix(line, ":0: ")))
		}
		return result
	}
	record := stored.ReadRecord(deployed.Parameters)
	if deployment.DeletionPolicy != cmp.Or(record.DeletionPolicy, deployment.DeletionPolicy) {
		result.risks = append(result.risks, "the stack's deletion policy is "+string(record.DeletionPolicy))
	}
	result.exact = deployment.Fingerprint == record.Fingerprint && len(result.risks) == 0
	for _, change := range comparison.Changes {
		if risk := riskOf(change); risk != "" {
			result.risks = append(result.risks, risk)
		}
	}
	return result
}

// deploymentOf validates, renders and binds a manifest, as applying it would.
func (r *rebuilder) deploymentOf(candidate *unrender.Manifest, place templates.Place, values recovered) (*templates.Deployment, error) {
	document, err := candidate.Document()
	if err != nil {
		return nil, err
	}
	loaded, err := bundle.Load([]manifest.Document{document}, bundle.Options{Cluster: r.clusterName, Around: r.cluster})
	if err != nil {
		return nil, err
	}
	if len(loaded.Objects) == 0 {
		return nil, fmt.Errorf("a %s has no stack", candidate.Kind)
	}
	return loaded.Objects[0].Rendered.Bind(templates.Values{
		Place: place,
		Lookup: func(need templates.Need) string {
			if need.Reference.Source == reference.Secret {
				return placeholderSecret
			}
			value, found := values[need.Reference]
			if !found && need.Reference.Key == "accountId" {
				// Attaching a policy needs the role to be in this AWS account. It was when the stack was deployed.
				return place.AccountID
			}
			if !found && need.Reference.Source == reference.AccountValue {
				// A Blueprint's values name it, and the stack has only the result.
				return r.accountValue(loaded.Objects[0].Resource, need.Reference.Key)
			}
			return value
		},
		Unknown: func(need templates.Need) bool { return need.Reference.Source == reference.Secret },
		Seal:    func(string) string { return "unknown" },
	})
}

// accountValue is empty for an Account that cannot be read.
func (r *rebuilder) accountValue(object *v1alpha1.Resource, key string) string {
	namespace, _ := r.cluster.Namespace(object.Namespace)
	if account, _ := r.cluster.Account(resolve.AccountName(object, namespace)); account != nil && account.Spec != nil {
		return account.Spec.Values[key]
	}
	return ""
}

// riskOf describes how a change could alter the resource. It ignores a secret that can be updated in place, which
// seems to differ only because it cannot be read.
func riskOf(change v1alpha1.Change) string {
	isSecret := func(shown string) bool {
		return strings.Contains(shown, diff.Secret) || strings.Contains(shown, "$(Secret/")
	}
	var names []string
	for _, p := range change.Properties {
		if !isSecret(p.Before) || !isSecret(p.After) || p.Replaces != "" {
			names = append(names, p.Name)
		}
	}
	switch {
	case change.Action == v1alpha1.ActionRemove:
		return "it would " + changes.Headline(change) + "; write again the allowFrom, assumedBy or outputs.secret that made it"
	case len(names) > 0:
		return "it would " + changes.Headline(change) + ": " + strings.Join(names, ", ")
	case len(change.Properties) == 0:
		return "it would " + changes.Headline(change)
	default:
		return ""
	}
}
