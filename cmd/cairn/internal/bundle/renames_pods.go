package bundle

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/resolve"
)

func (r renames) checkWorkload(w workload) {
	warn := r.warner(w.document, w.ignored, new([]Warning))
	for _, use := range usesOf(w) {
		if id := (resolve.ID{Namespace: w.namespace, Kind: use.kind, Name: use.name}); !r.has(id) {
			warn(use.field, r.explainTarget(id, w.document.Name))
		}
	}
}

// explainTarget says how a pod can follow a target that seems to have been renamed.
func (r renames) explainTarget(id resolve.ID, user string) string {
	candidates := forms(id.Name, user)
	if at := strings.LastIndexByte(id.Name, '-'); at > 0 {
		// Without the component, a suffix comes before the kind in a default name.
		for _, form := range forms(id.Name[:at], user) {
			candidates = append(candidates, form+id.Name[at:])
		}
	}
	for _, name := range candidates {
		publisher := r.publishers[withName(id, name)]
		if publisher == nil {
			continue
		}
		fix := fmt.Sprintf("add a stand-in to the build: a %s named %s, with the annotation config.kubernetes.io/local-config: \"true\"",
			id.Kind, id.Name)
		if id.Kind == kustomize.Service {
			fix += ", and copy its name here with replacements"
		}
		if _, hasComponent := kustomize.Written(publisher.Spec.Kustomize, publisher.Name); !hasComponent {
			fix = addComponent + ", and " + fix
		}
		return fmt.Sprintf("%s/%s looks left behind by a rename, since %s/%s publishes %s; %s",
			id.Kind, id.Name, publisher.Kind, publisher.Name, name, fix)
	}
	return ""
}

// use is a place where a pod names something in its namespace.
type use struct{ field, kind, name string }

// host finds a name that stands alone or in an address, with or without a port or a domain.
var host = regexp.MustCompile(`(?:^|//|@)([a-z][-a-z0-9]*)(?:$|:[0-9]+(?:$|/)|[./])`)

func usesOf(w workload) []use {
	uses := []use{{w.field + ".serviceAccountName", kustomize.ServiceAccount, cmp.Or(w.pod.ServiceAccountName, "default")}}
	add := func(field, kind, name string) { uses = append(uses, use{field, kind, name}) }
	for list, containers := range [][]corev1.Container{w.pod.InitContainers, w.pod.Containers} {
		for i, container := range containers {
			at := fmt.Sprintf("%s.%s[%d]", w.field, []string{"initContainers", "containers"}[list], i)
			for j, from := range container.EnvFrom {
				field := fmt.Sprintf("%s.envFrom[%d]", at, j)
				if from.ConfigMapRef != nil {
					add(field, kustomize.ConfigMap, from.ConfigMapRef.Name)
				}
				if from.SecretRef != nil {
					add(field, kustomize.Secret, from.SecretRef.Name)
				}
			}
			for j, variable := range container.Env {
				field := fmt.Sprintf("%s.env[%d]", at, j)
				switch from, found := variable.ValueFrom, host.FindStringSubmatch(variable.Value); {
				case from != nil && from.ConfigMapKeyRef != nil:
					add(field, kustomize.ConfigMap, from.ConfigMapKeyRef.Name)
				case from != nil && from.SecretKeyRef != nil:
					add(field, kustomize.Secret, from.SecretKeyRef.Name)
				// A bare word may as well be a database's or a user's name.
				case found != nil && (found[1] != variable.Value || strings.Contains(strings.ToUpper(variable.Name), "HOST")):
					add(field, kustomize.Service, found[1])
				}
			}
		}
	}
	for i, volume := range w.pod.Volumes {
		field := fmt.Sprintf("%s.volumes[%d]", w.field, i)
		if volume.ConfigMap != nil {
			add(field, kustomize.ConfigMap, volume.ConfigMap.Name)
		}
		if volume.Secret != nil {
			add(field, kustomize.Secret, volume.Secret.SecretName)
		}
		for _, source := range cmp.Or(volume.Projected, &corev1.ProjectedVolumeSource{}).Sources {
			if source.ConfigMap != nil {
				add(field, kustomize.ConfigMap, source.ConfigMap.Name)
			}
			if source.Secret != nil {
				add(field, kustomize.Secret, source.Secret.Name)
			}
		}
	}
	return uses
}
