// Package resource is the one controller of every kind that becomes a stack.
//
// A pass is one look at one object. It resolves the object, observes its stack, and then takes the steps that package
// decide chooses until one of them ends it. step.go defines steps and their results, and run.go follows them.
package resource
