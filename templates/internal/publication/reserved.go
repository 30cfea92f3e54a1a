package publication

import (
	"path"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// reservation is what one program takes for its own. Cairn writes targets with its own rights, so a user who may not
// create Secrets could otherwise plant a Helm release or an Argo CD cluster.
type reservation struct {
	program string
	// names holds patterns, by the field that asks for the target.
	names map[string][]string
	// labels are known by their key and value together.
	labels []string
	// domains cover the keys of labels and annotations under them and their subdomains, but for the patterns in free.
	domains, free []string
}

var reservations = []reservation{
	{
		program: "Cairn",
		names:   map[string][]string{fieldConfigMap: {"cairn-guards"}},
		domains: []string{"cairn.dev"},
	},
	{
		program: "Kubernetes",
		names: map[string][]string{
			fieldConfigMap: {"kube-root-ca.crt", "extension-apiserver-authentication", "aws-auth"},
			fieldService:   {"kubernetes", "kube-dns"},
		},
		domains: []string{"kubernetes.io", "k8s.io"},
		free:    []string{"app.kubernetes.io/*", "config.kubernetes.io/*", "kubernetes.io/description"},
	},
	{
		program: "Helm",
		names:   map[string][]string{fieldConfigMap: {"sh.helm.release.*"}, fieldSecret: {"sh.helm.release.*"}},
		labels:  []string{"owner=helm", "OWNER=TILLER"},
		domains: []string{"meta.helm.sh"},
	},
	{
		program: "Argo CD",
		names: map[string][]string{
			fieldConfigMap: {"argocd-cm", "argocd-*-cm"},
			fieldSecret:    {"argocd-secret", "argocd-initial-admin-secret", "argocd-redis", "argocd-*server-tls"},
		},
		domains: []string{"argocd.argoproj.io"},
		free:    []string{"argocd.argoproj.io/compare-options", "argocd.argoproj.io/sync-*", "link.argocd.argoproj.io/*"},
	},
	{
		program: "Flux",
		domains: []string{"fluxcd.io", "fluxcd.controlplane.io"},
		free: []string{
			"reconcile.fluxcd.io/watch", "*fluxcd.*/prune", "*fluxcd.*/reconcile", "*fluxcd.*/ssa", "*fluxcd.*/force", "*fluxcd.*/substitute",
			"*fluxcd.*/driftDetection", "fluxcd.io/ignore",
		},
	},
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, text) // The patterns are Cairn's own.
		return matched
	})
}

func (r reservation) coversKey(key string) bool {
	domain, _, hasDomain := strings.Cut(strings.ToLower(key), "/")
	isUnder := func(own string) bool { return strings.HasSuffix("."+domain, "."+own) }
	return hasDomain && slices.ContainsFunc(r.domains, isUnder) && !matchesAny(r.free, key)
}

// refuseReserved checks the final name, since a default one is made of a user's words too.
func (b builder) refuseReserved(field, name string, labels, annotations map[string]string) {
	const refusal = "%q is kept for %s, which would take this for its own; %s"
	for _, r := range reservations {
		if matchesAny(r.names[field], name) {
			b.problems.Deny(field+".name", refusal, name, r.program, "set another name")
		}
		for _, key := range expr.SortedKeys(labels) {
			if label := key + "=" + labels[key]; r.coversKey(key) || slices.Contains(r.labels, label) {
				b.problems.Deny(field+".labels", refusal, label, r.program, "remove it")
			}
		}
		for _, key := range expr.SortedKeys(annotations) {
			if r.coversKey(key) {
				b.problems.Deny(field+".annotations", refusal, key, r.program, "remove it")
			}
		}
	}
}
