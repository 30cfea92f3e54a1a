package templates

import (
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/compile"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/publication"
)

type (
	// Publication is what an object writes to its namespace. A target that is not wanted is nil.
	Publication = publication.Publication
	// Target is a ConfigMap or a Secret.
	Target = publication.Target
	// Service is an ExternalName Service.
	Service = publication.Service
	// ServiceAccount is the one that may assume a role.
	ServiceAccount = publication.ServiceAccount
	// Contents is what targets are filled from.
	Contents = publication.Contents
)

// WithOutputs returns an instance with its Blueprint's outputs under its own, and any other object as it is.
func WithOutputs(in Input) *v1alpha1.Resource { return compile.WithOutputs(in) }

// LastPublication returns the targets that can still be built for an object that does not render, so that its last
// outputs stay published. It gives up the Secret first, and then the Service.
func LastPublication(in Input) (Publication, bool) { return compile.LastPublication(in) }

// StatusOutputs turns a stack's outputs into status.outputs.
func StatusOutputs(kind string, stack v1alpha1.StackStatus, stackOutputs map[string]string) map[string]string {
	return outputs.Status(kind, stack, stackOutputs)
}

// EnvName returns an output's key in a ConfigMap: queueUrl is QUEUE_URL.
func EnvName(key string) string { return outputs.EnvName(key) }
