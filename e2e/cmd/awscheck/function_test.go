package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestAFunctionsImportIsJudgedAndNothingIsLeft(t *testing.T) {
	for phase, want := range map[cfntest.Phase]verdict{"": holds, cfntest.OnImport: broken, cfntest.OnUpdate: broken} {
		sim, opts := simulated(t)
		opts.boundary = "arn:aws:iam::123456789012:policy/boundary"
		if phase != "" {
			sim.Sim.Inject(cfntest.Fault{Match: cfntest.Match{Type: functionType}, Fail: phase, Times: 1})
		}
		c, f := connected(t, sim, opts, "awscheck-one"), finding{verdict: holds}
		require.NoError(t, checkFunctionImport(t.Context(), c, &f))
		assert.Equal(t, want, f.verdict, f.seen)
		require.NoError(t, c.cleanUp(t.Context(), &report{out: io.Discard}))
		assert.Empty(t, sim.Sim.Resources(""), phase)
	}
}
