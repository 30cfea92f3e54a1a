package templates

import (
	"github.com/cairn-operator/cairn/templates/internal/redact"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Hidden is shown in the place of a secret.
const Hidden = redact.Hidden

// Secrets returns the values of the parameters that hold a secret.
func (d *Deployment) Secrets() []string { return d.bound.Secrets }

// StoredSecrets lists the secrets in SSM and Secrets Manager that CloudFormation will read, where their names are known.
func (d *Deployment) StoredSecrets() []reference.Reference { return d.bound.StoredSecrets }

// StoredSecretsIn lists those whose names a deployed template writes out.
func StoredSecretsIn(template string) []reference.Reference { return redact.Stored(template) }

// SecretValues returns what AWS may quote of a stored secret's whole value, where a template has this reference to it.
func SecretValues(ref reference.Reference, whole string) []string { return redact.Values(ref, whole) }

// Redact removes secrets from a message, in each form in which AWS may quote them.
func Redact(message string, secrets []string) string { return redact.Secrets(message, secrets) }

// HideEchoes returns a function that hides the secrets in an output or an ID. A value that is short, or is in a public
// text, may be there by chance, and stays.
func HideEchoes(secrets []string, public func() []string) func(text string) string {
	return redact.Echoes(secrets, public)
}
