package bundle

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// annotationLocalConfig marks a stand-in, which Kustomize renames and then leaves out of its output.
const annotationLocalConfig = "config.kubernetes.io/local-config"

func (r renames) checkWorkload(w workload) {
	warn := r.warner(w.document, w.ignored, new([]Warning))
	for _, use := range usesOf(w) {
		if id := (resolve.ID{Namespace: w.namespace, Kind: use.kind, Name: use.name}); !r.has(id) {
			warn(use.field, r.explainTarget(id, w.document))
		}
	}
}

// missedAccountNames is for a Blueprint's ServiceAccount such as $(cairn:name)-pods, which gets a suffix in its middle where a
// stand-in gets it at the end. It returns the name that a pod has without a stand-in, and with one.
func missedAccountNames(o *Object) []string {
	k := o.Spec.Kustomize
	written, wasRenamed := kustomize.Written(k, o.Name)
	if !wasRenamed || o.Spec.AssumedBy != nil || o.Rendered == nil || o.Rendered.Publication.ServiceAccount == nil {
		return nil
	}
	actual := o.Rendered.Publication.ServiceAccount.Name
	inBase := strings.ReplaceAll(actual, o.Name, written)
	if followed := k.Prefix + inBase + k.Suffix; followed != actual {
		return []string{inBase, followed}
	}
	return nil
}

// explainTarget says how a pod can follow a target that seems to have been renamed.
func (r renames) explainTarget(id resolve.ID, user manifest.Document) string {
	if instance := r.misses[id]; instance != nil {
		return leftBehindBy(id, instance, instance.Rendered.Publication.ServiceAccount.Name,
			"no stand-in gets that name, so patch it in here, in the outermost overlay")
	}
	candidates := forms(id.Name, user.Name)
	if at := strings.LastIndexByte(id.Name, '-'); at > 0 {
		// Without the component, a suffix comes before the kind in a default name.
		for _, form := range forms(id.Name[:at], user.Name) {
			candidates = append(candidates, form+id.Name[at:])
		}
	}
	for _, name := range candidates {
		publisher := r.publishers[withName(id, name)]
		if publisher == nil || !publisher.mayBeKustomized() {
			continue
		}
		fix := "add a stand-in to the build: " + standIn(id.Kind, id.Name)
		if id.Kind == kustomize.Service {
			// An inner overlay's replacements may have given the pod a part of the new name.
			written, wasRenamed := kustomize.Written(publisher.Spec.Kustomize, name)
			if !wasRenamed {
				written = id.Name
			}
			fix = "copy its name here with replacements, in the outermost overlay, from a stand-in: " + standIn(id.Kind, written)
		}
		if _, hasComponent := kustomize.Written(publisher.Spec.Kustomize, publisher.Name); !hasComponent {
			fix = addComponent + ", and " + fix
		}
		return leftBehindBy(id, publisher, name, fix)
	}
	return ""
}

func standIn(kind, name string) string {
	return fmt.Sprintf(`a %s named %s, with the annotation %s: "true"`, kind, name, annotationLocalConfig)
}

func leftBehindBy(id resolve.ID, publisher *Object, published, fix string) string {
	return fmt.Sprintf("%s/%s looks left behind by a rename, since %s/%s publishes %s; %s",
		id.Kind, id.Name, publisher.Kind, publisher.Name, published, fix)
}

// use is a place where a pod names something in its namespace.
type use struct{ field, kind, name string }

// host finds a name that stands alone or in an address, with or without a port or a domain.
var host = regexp.MustCompile(`(?:^|//|@)([a-z][-a-z0-9]*)(?:$|:[0-9]+(?:$|/)|[./])`)

func usesOf(w workload) []use {
	uses := []use{{w.field + ".serviceAccountName", kustomize.ServiceAccount, cmp.Or(w.serviceAccount(), defaultServiceAccount)}}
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
