package access

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// grant is one entry of spec.grants on its way to statements.
type grant struct {
	writer
	v1alpha1.Grant
	field string
	// meaning says what access to the resource means.
	meaning *services.Grant
	// resourceKind is Kind, but for a resource inside a Blueprint's instance.
	resourceKind string
	outputs      grantOutputs
	// offered are the outputs of the Blueprint's instance that it names, if they are known.
	offered map[string]string
}

// grantOutputs are what the named object publishes the resource's ARN, its key and a database's ID as.
type grantOutputs struct{ arn, key, login string }

// outputsOf returns those of a catalog kind.
func outputsOf(own services.Access) grantOutputs {
	if own.Database != nil {
		return grantOutputs{arn: services.MasterSecretARN, key: services.MasterSecretKey, login: own.Database.ResourceID}
	}
	return grantOutputs{arn: scope.OutputARN, key: services.EncryptionKey}
}

func grantableKinds() string { return strings.Join(services.Kinds((*services.Type).HasGrants), ", ") }

func (g *grant) named() v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{Kind: g.Kind, Name: g.Name, Namespace: g.Namespace}
}

// onObject prepares a grant on a catalog kind, and is false for one that is refused.
func (g *grant) onObject() bool {
	own := services.OfKind(g.Kind)
	if !own.HasGrants() {
		g.problems.Refuse(g.field+".kind", "must be one of %s, or the kind of a Blueprint with spec.access; "+
			"for a Stack's resource, give one of these with arn: $(Stack/name/output)", grantableKinds())
		return false
	}
	if !g.checkLevel(g.Kind, g.Access, g.DBUser, g.field) || !g.checkNaming(g.named(), g.ARN, g.field) {
		return false
	}
	// An arn that is only a reference to such an object names it just as well, and then its key is known.
	ref, whole := scope.WholeReference(g.ARN)
	if whole && !ref.Split && ref.Source == reference.Object && ref.Kind == g.Kind && ref.Key == scope.OutputARN {
		g.Name, g.Namespace, g.ARN = ref.Name, ref.Namespace, ""
	}
	g.checkKafka(own.Access.Grant)
	g.resourceKind, g.outputs = g.Kind, outputsOf(own.Access)
	return true
}

func (g *grant) addTo(set grantSet) {
	switch own := services.OfKind(g.resourceKind).Access; {
	case g.DBUser != "":
		g.meaning = &services.DatabaseLogin
		set.add([]string{g.meaning.Service + ":connect"}, g.login())
		return
	case own.Database != nil:
		g.meaning = services.Of(services.TypeSecret).Access.Grant
		g.Access = v1alpha1.AccessRead
	default:
		g.meaning = own.Grant
	}
	for _, rule := range g.meaning.Rules {
		if actions := g.actions(cmp.Or(g.meaning.Prefix, g.meaning.Service), rule.Always, rule.Read, rule.Write); len(actions) > 0 {
			for _, resource := range g.resourcesOf(rule) {
				set.add(actions, resource)
			}
		}
	}
	if actions := g.actions("kms", nil, g.meaning.KeyRead, g.meaning.KeyWrite); len(actions) > 0 && g.Name != "" {
		for _, s := range g.keyStatements(actions) {
			set.keys[expr.JSONText(s)] = s
		}
	}
}

func (w writer) checkAccess(level v1alpha1.Access, field string) bool {
	isLevel := slices.Contains([]v1alpha1.Access{v1alpha1.AccessRead, v1alpha1.AccessWrite, v1alpha1.AccessReadWrite}, level)
	if !isLevel {
		w.problems.Refuse(field+".access", "must be read, write or readWrite")
	}
	return isLevel
}

// checkLevel refuses a level or a database user that a kind with grants does not take.
func (w writer) checkLevel(kind string, level v1alpha1.Access, dbUser, field string) bool {
	switch own := services.OfKind(kind).Access; {
	case !w.checkAccess(level, field):
	case dbUser != "" && own.Grant != nil && len(own.Grant.With) > 0:
		w.problems.Refuse(field+".dbUser", "is not for a %s: add a second grant, on the %s", kind, strings.Join(own.Grant.With, " or "))
	case dbUser != "" && own.Database == nil:
		kinds := services.Kinds(func(t *services.Type) bool { return t.Access.Database != nil })
		w.problems.Refuse(field+".dbUser", "is only for %s", strings.Join(kinds, ", "))
	case dbUser == "" && own.Database != nil && !own.Database.HasSecret:
		w.problems.Refuse(field+".dbUser", "is required, since a %s has no secret of its own to read", kind)
	default:
		return true
	}
	return false
}

// warnIfAlone cannot refuse, since another policy of the same role may hold the other half.
func (g *grant) warnIfAlone(all []*grant) {
	if len(g.meaning.With) == 0 {
		return
	}
	isOtherHalf := func(other *grant) bool { return slices.Contains(g.meaning.With, other.resourceKind) }
	if !slices.ContainsFunc(all, isOtherHalf) {
		g.Warn(g.field, "logging in with IAM needs a grant on the %s too: add {kind: %s, name: NAME, access: %s}",
			strings.Join(g.meaning.With, " or "), g.meaning.With[0], g.Access)
	}
}

// actions returns those of a service's actions that the grant's level of access includes.
func (g *grant) actions(service string, always, read, write []string) []string {
	names := slices.Clone(always)
	if g.Access != v1alpha1.AccessWrite {
		names = append(names, read...)
	}
	if g.Access != v1alpha1.AccessRead {
		names = append(names, write...)
	}
	for i, name := range names {
		names[i] = service + ":" + name
	}
	return expr.SortedSet(names)
}

func (g *grant) resourcesOf(rule services.GrantRule) []any {
	if rule.Everywhere {
		return []any{"*"}
	}
	arn, suffixes := g.arn(rule), anyList(rule.Suffixes)
	if rule.List != "" {
		suffixes = g.kafkaNames(rule.List)
	}
	if len(suffixes) == 0 {
		return []any{arn}
	}
	resources := make([]any, len(suffixes))
	for i, suffix := range suffixes {
		resources[i] = expr.Concat(arn, suffix)
	}
	return resources
}

func (g *grant) arn(rule services.GrantRule) any {
	convert, label := rule.Convert, " converted"+rule.Label
	if convert == nil {
		label = ""
		convert = func(arn string) string { return arn }
	}
	step := func(arn string) (string, error) {
		if g.ARN == "" && g.meaning.Segments == 0 {
			return convert(arn), nil
		}
		return convert(arn), checkARN(g.meaning, arn)
	}
	if g.ARN == "" {
		return g.Params.DerivedFrom(scope.OutputOf(g.named(), g.outputs.arn, g.field), label, step)
	}
	return g.Params.Computed(g.ARN, g.field+".arn", g.meaning.Service+label, step)
}

var (
	// oneName has no wildcard and no policy variable.
	oneName  = regexp.MustCompile(`^[\w+=,.@#!/-]+$`)
	userName = regexp.MustCompile(`^[\w.@+=$-]+$`)
)

// checkARN refuses all but the ARN of one resource of the right type.
func checkARN(meaning *services.Grant, text string) error {
	arn, isARN := parseARN(strings.TrimSuffix(text, meaning.Ending))
	name, isType := strings.CutPrefix(arn.resource, strings.TrimSuffix(meaning.Resource, "NAME"))
	where := "REGION:ACCOUNT"
	fits := arn.region != "" && arn.account != ""
	if meaning.Global {
		where = ":"
		fits = arn.region == "" && arn.account == "" && !strings.Contains(name, "/")
	}
	resource := meaning.Resource
	if segments := strings.Split(name, "/"); meaning.Segments > 0 {
		fits = fits && len(segments) == meaning.Segments && !slices.Contains(segments, "")
		resource += strings.Repeat("/...", meaning.Segments-1)
	}
	if isARN && arn.service == meaning.Service && isType && fits && oneName.MatchString(name) {
		return nil
	}
	return fmt.Errorf("must be the ARN of one resource, arn:PARTITION:%s:%s:%s; for a pattern, write a policy document", meaning.Service,
		where, resource)
}

func (g *grant) login() any {
	user := g.Params.Computed(g.DBUser, g.field+".dbUser", "user", func(name string) (string, error) {
		if !userName.MatchString(name) {
			return "", errors.New("must be the name of one database user")
		}
		return name, nil
	})
	if g.ARN != "" {
		return expr.Concat(g.arn(services.GrantRule{}), "/", user)
	}
	resourceID := g.Params.ValueOf(scope.OutputOf(g.named(), g.outputs.login, g.field))
	return g.regionalARN(g.meaning.Service, g.named(), g.field, "dbuser:", resourceID, "/", user)
}
