// Package agreement tests that `cairn plan` foretells what the operator does.
//
// Each round makes random edits to a small application, plans them, applies them, and compares the plan with what became
// of every object. CAIRN_SEED picks other edits, and CAIRN_AGREEMENT_ROUNDS sets how many rounds there are:
//
//	CAIRN_SEED=7 CAIRN_AGREEMENT_ROUNDS=500 go test ./e2e/agreement -timeout 1h
package agreement
