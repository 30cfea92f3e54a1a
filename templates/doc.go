// Package templates turns an object into a CloudFormation template, its parameters and its outputs. It does no I/O.
//
// Render depends only on the spec and the Account. Bind adds the values of references and gives a Deployment, with
// the fingerprints that say whether AWS already runs it.
//
// This package is only the public face. The work is done in the packages under internal, starting from compile.
package templates
