// Package promises ties each sentence of docs/security.md to the tests that hold it. It has only a test, which fails when a
// sentence is added, or when a sentence or one of its tests has gone. The ties are in security.txt.
package promises
