package cfntest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cairn-operator/cairn/cfn/cfntest/internal/template"
)

// planImport turns a plan's additions into imports, and refuses a plan that does anything else.
func (s *Server) planImport(cs *changeSet) error {
	entries := cs.input.ResourcesToImport
	if len(entries) == 0 || len(entries) > 200 {
		return invalid("Must Provide at least one and at most 200 resources to import")
	}
	if err := checkImportAddsNothing(cs); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.checkImportEntry(cs, entry); err != nil {
			return err
		}
	}
	for i := range cs.plan.changes {
		change := &cs.plan.changes[i]
		at := slices.IndexFunc(entries, func(e types.ResourceToImport) bool { return *e.LogicalResourceId == *change.LogicalResourceId })
		if at < 0 {
			return invalid("You have modified resources [%s] in your template that are not being imported. "+
				"Update, create or delete operations cannot be executed during import operations.", *change.LogicalResourceId)
		}
		change.Action = types.ChangeActionImport
		if t, err := s.importable(cs.stack, entries[at]); err == nil {
			change.PhysicalResourceId = &t.id
		}
	}
	cs.plan.findings = slices.DeleteFunc(cs.plan.findings, func(e event) bool { return e.validation == existenceCheck })
	return nil
}

func checkImportAddsNothing(cs *changeSet) error {
	var touched []string
	st := cs.stack
	d := cs.deployment
	if role := aws.ToString(cs.input.RoleARN); role != "" && role != st.role {
		touched = append(touched, "RoleArn")
	}
	if !d.sameTags(st.deployed) {
		touched = append(touched, "Tags")
	}
	for key, output := range d.template.Outputs {
		if !reflect.DeepEqual(output, st.deployed.template.Outputs[key]) {
			touched = append(touched, "Outputs")
			break
		}
	}
	if touched != nil {
		return invalid("As part of the import operation, you cannot modify or add [%s]", strings.Join(touched, ", "))
	}
	return nil
}

func (s *Server) checkImportEntry(cs *changeSet, entry types.ResourceToImport) error {
	logicalID := aws.ToString(entry.LogicalResourceId)
	awsType := aws.ToString(entry.ResourceType)
	r := cs.deployment.template.Resources[logicalID]
	info, _ := s.typeInfo(awsType)
	switch {
	case !cs.deployment.has(logicalID) || r.Type != awsType:
		return invalid("The logical resource ids [%s] provided in ResourceToImport do not exist in the template with that type.", logicalID)
	case cs.stack.members[logicalID] != nil:
		return invalid("Resources [%s] passed in ResourceToImport are already in a stack and cannot be imported.", logicalID)
	case r.DeletionPolicy == nil:
		return invalid("The following resources to import [%s] must have DeletionPolicy attribute specified in the template.", logicalID)
	case !info.canImport():
		return invalid("ResourceTypes [%s] are not supported for Import", awsType)
	case !slices.Equal(template.Keys(entry.ResourceIdentifier), slices.Sorted(slices.Values(info.Identifier))):
		return invalid("Invalid resource identifier for resource type %s. Expected [%s]", awsType, strings.Join(info.Identifier, ", "))
	}
	return nil
}

func (s *Server) importable(st *stack, entry types.ResourceToImport) (*thing, error) {
	awsType := *entry.ResourceType
	info, _ := s.typeInfo(awsType)
	var parts []string
	var t *thing
	for _, key := range info.Identifier {
		parts = append(parts, entry.ResourceIdentifier[key])
		t = cmp.Or(t, s.lookUp(st.region, awsType, entry.ResourceIdentifier[key]))
	}
	id := strings.Join(parts, "|")
	switch t = cmp.Or(s.byIdentifier(st.region, awsType, id), s.lookUp(st.region, awsType, id), t); {
	case t == nil || t.Account != st.region.Account:
		return nil, invalid("Resource of type '%s' with identifier '%s' was not found.", awsType, id)
	case st.region.isMisdirected(t):
		return nil, invalid("%s", misdirected)
	case t.owner != nil:
		return nil, invalid("%s already exists in stack %s", id, t.owner.id)
	}
	return t, nil
}

func (s *Server) runImport(op *operation, cs *changeSet) {
	st := op.stack
	previous := op.stack.deployed
	st.deployed = cs.deployment
	st.updated = s.stamp(st)
	s.setStatus(op, types.StackStatusImportInProgress, userInitiated)
	s.later(op, s.duration(st), func() {
		for _, logicalID := range st.deployed.order {
			if err := s.importOne(op, cs, logicalID); err != nil {
				s.report(op, st.members[logicalID], "IMPORT_FAILED", err.Error())
				s.rollBackImport(s.begin(st, types.OperationTypeRollback, op.action, op.token), previous, logicalID)
				return
			}
		}
		for _, entry := range cs.input.ResourcesToImport {
			s.tagImported(op, st.members[*entry.LogicalResourceId])
		}
		st.commit()
		s.setStatus(op, types.StackStatusImportComplete, "")
	})
}

// importOne imports a resource. Like AWS, it does not compare the template's properties with the live ones.
func (s *Server) importOne(op *operation, cs *changeSet, logicalID string) error {
	st := op.stack
	at := slices.IndexFunc(cs.input.ResourcesToImport, func(e types.ResourceToImport) bool { return *e.LogicalResourceId == logicalID })
	if at < 0 {
		return nil
	}
	m, err := s.evaluate(s.scope(st, st.deployed, nil), logicalID)
	st.members[logicalID] = m
	s.report(op, m, "IMPORT_IN_PROGRESS", "Resource import started.")
	t, missing := s.importable(st, cs.input.ResourcesToImport[at])
	if err := cmp.Or(err, missing, s.resolve(st, m), s.resourceFault(op, OnImport, m.awsType)); err != nil {
		return err
	}
	m.thing = t
	t.owner = st
	s.note(Imported, st, m)
	s.report(op, m, "IMPORT_COMPLETE", "Resource import completed.")
	return nil
}

func (s *Server) rollBackImport(op *operation, previous *deployment, failed string) {
	st := op.stack
	s.setStatus(op, types.StackStatusImportRollbackInProgress, "The following resource(s) failed to import: ["+failed+"]. ")
	s.later(op, s.duration(st), func() {
		final := types.StackStatusImportRollbackComplete
		reason := ""
		for _, m := range st.removed(previous) {
			if err := s.resourceFault(op, OnRollback, m.awsType); err != nil {
				s.report(op, m, "IMPORT_ROLLBACK_FAILED", err.Error())
				final = types.StackStatusImportRollbackFailed
				reason = "The following resource(s) failed to roll back: [" + m.logicalID + "]. "
				continue
			}
			s.release(op, m, Retained)
			s.report(op, m, "IMPORT_ROLLBACK_COMPLETE", "")
			delete(st.members, m.logicalID)
		}
		st.deployed, st.stable = previous, previous
		s.setStatus(op, final, reason)
	})
}
