package chaos

import (
	"maps"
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

// adopt makes a resource by hand, and an object that imports it. Every other one matches its spec.
func (r *round) adopt(s slot) bool {
	kind := kinds[s.kind]
	if kind.identifier == "" || r.get(s) != nil || r.closed(s.cell) || r.look(s).exists() {
		return false
	}
	wanted := spec{Setting: 1, Name: r.newName(), Policy: r.randomPolicy(s), Approval: r.randomApproval(), Drift: r.randomDrift()}
	properties := wanted.inAWS(s)
	if len(r.requests.handmade)%2 == 0 {
		maps.Copy(properties, pick(r.random, s.withSetting(driftedSetting), kind.unwritten))
	}
	resource, err := r.cloud.Sim.AddResource(cfntest.Place{}, kind.awsType, properties)
	require.NoError(r.t, err)
	wanted.Adopts = resource.ID
	r.requests.handmade[resource.ID] = time.Now()
	return r.apply(s, "adopt", wanted)
}

// inAWS returns the properties of a resource that matches a spec with no references, in CloudFormation's names.
func (p spec) inAWS(s slot) fields {
	properties := s.withSetting(p.Setting)
	properties[kinds[s.kind].awsName] = p.Name
	switch s.kind {
	case table:
		maps.Copy(properties, fields{
			"BillingMode": "PAY_PER_REQUEST", "KeySchema": []any{fields{"AttributeName": p.shape(), "KeyType": "HASH"}},
			"AttributeDefinitions": []any{fields{"AttributeName": p.shape(), "AttributeType": "S"}},
		})
	case database:
		maps.Copy(properties, fields{
			"Engine": "postgres", "DBInstanceClass": "db.t4g.micro", "AllocatedStorage": "20", "MasterUsername": "shop",
			"DBName": p.shape(), managedPassword: true, "VPCSecurityGroups": []any{securityGroup},
		})
	}
	return properties
}

// outdate changes the resource that a plan would import, so that an approval of that plan must no longer count.
func (r *round) outdate(s slot, plan *v1alpha1.Plan) {
	id, setting := plan.Changes[0].ID, driftedSetting-1-r.random.IntN(9)
	r.log.add(s.name(), "driver: gives %s the setting %d in AWS", id, setting)
	// A resource that has gone needs no change.
	if r.setInAWS(s, id, setting) == nil {
		r.log.count("fault: resources changed between an import's plan and its approval")
	}
}

func (r *round) setInAWS(s slot, id string, setting int) error {
	sent := time.Now()
	err := r.cloud.Sim.EditResource(kinds[s.kind].awsType, id, s.withSetting(setting))
	r.requests.changed[id] = append(r.requests.changed[id], save{sent, time.Now()})
	return err
}

func (r *round) changeInAWS(s slot) bool {
	return r.tamper(s, "changes", func(_, id string) error { return r.setInAWS(s, id, driftedSetting) })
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
