package harness

import (
	"testing"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Scenario is the body of a subtest that shares its parent's operator and cloud.
type Scenario func(*testing.T, *Env)

// Run runs a scenario in a namespace of its own, with no other running. It may restart the operator or edit the Account.
func (e *Env) Run(t *testing.T, name string, scenario Scenario) {
	t.Run(name, func(t *testing.T) { scenario(t, e.For(t).NewNamespace()) })
}

// RunParallel runs a scenario in a namespace of its own, beside its siblings.
func (e *Env) RunParallel(t *testing.T, name string, scenario Scenario) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		scenario(t, e.For(t).NewNamespace())
	})
}

// RunTeam is RunParallel with a Ready Account of the scenario's own, made as by NewTeam.
func (e *Env) RunTeam(t *testing.T, name, accountSpec string, scenario Scenario) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		team := e.For(t).NewTeam(accountSpec)
		team.WaitReady(v1alpha1.KindAccount, team.Account)
		scenario(t, team)
	})
}
