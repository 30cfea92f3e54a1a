package chaos

import (
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// This file is what people do in AWS without Cairn: they change and delete resources, and make some to be adopted.

const managedPassword = "ManageMasterUserPassword"

// driftedSetting is one that no spec asks for.
const driftedSetting = 99

// adopt makes a resource by hand, and an object that imports it.
func (r *round) adopt(s slot) bool {
	kind := kinds[s.kind]
	if kind.identifier == "" || r.get(s) != nil || r.closed(s.cell) || r.look(s).exists() {
		return false
	}
	wanted := spec{Setting: 1, Name: r.newName(), Policy: r.randomPolicy(s), Drift: r.randomDrift()}
	properties := s.withSetting(pick(r.random, wanted.Setting, driftedSetting))
	properties[kind.awsName] = wanted.Name
	switch s.kind {
	case table:
		properties["KeySchema"] = []any{fields{"AttributeName": wanted.shape(), "KeyType": "HASH"}}
	case database:
		properties["DBName"], properties["MasterUsername"], properties["Engine"] = wanted.shape(), "shop", "postgres"
		properties[managedPassword] = true
	}
	resource, err := r.cloud.Sim.AddResource(cfntest.Place{}, kind.awsType, properties)
	require.NoError(r.t, err)
	wanted.Adopts = resource.ID
	r.requests.handmade[resource.ID] = time.Now()
	return r.apply(s, "adopt", wanted)
}

func (r *round) changeInAWS(s slot) bool {
	return r.tamper(s, "changes", func(awsType, id string) error {
		return r.cloud.Sim.EditResource(awsType, id, s.withSetting(driftedSetting))
	})
}

func (r *round) deleteInAWS(s slot) bool { return r.tamper(s, "deletes", r.cloud.Sim.DeleteResource) }

func (r *round) tamper(s slot, verb string, change func(awsType, id string) error) bool {
	id := r.look(s).Resources[mainResource]
	resource, found := r.cloud.Sim.Resource(kinds[s.kind].awsType, id)
	// The change fails if the stack has deleted the resource just now.
	if !found || r.get(s) == nil || change(resource.Type, id) != nil {
		return false
	}
	r.requests.tampered[s] = append(r.requests.tampered[s], resource.Name)
	r.log.add(s.name(), "driver: %s %s in AWS", verb, id)
	r.askAgain(s)
	return true
}

// revertInAWS is changeInAWS under the drift policy Revert.
func (r *round) revertInAWS(s slot) bool {
	next := r.requests.latest(s)
	if next.deleted || !r.look(s).atRest() {
		return false
	}
	next.Drift = v1alpha1.DriftRevert
	r.edit(s, next.spec)
	return r.changeInAWS(s)
}

// withSetting returns properties, in CloudFormation's names, that have only the setting.
func (s slot) withSetting(setting int) fields {
	path := kinds[s.kind].settingPath
	var value any = strconv.Itoa(setting)
	for _, name := range slices.Backward(path[1:]) {
		value = fields{name: value}
	}
	return fields{path[0]: value}
}
