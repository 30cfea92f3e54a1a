package access

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

const fieldAccess = "spec.access"

// Offer checks a Blueprint's spec.access, and adds to its template the outputs that grants on an instance read.
func Offer(t *draft.Template, lists v1alpha1.BlueprintAccess, problems *problem.List) {
	if lists.IsZero() {
		return
	}
	for _, key := range expr.SortedKeys(t.Outputs) {
		if stored.IsAccessOutput(key) {
			problems.Refuse(fieldAccess, "needs the outputs whose names begin with %s; rename the template's %s",
				stored.OutputName(stored.AccessOutputs), stored.OutputName(key))
		}
	}
	o := offer{writer{t, problems}, expr.OrEmpty(expr.AsMap(t.Document["Outputs"]))}
	t.Document["Outputs"] = o.section
	own := len(o.section)
	read, write := o.addList(v1alpha1.AccessRead, lists.Read), o.addList(v1alpha1.AccessWrite, lists.Write)
	for _, logicalID := range append(expr.SortedKeys(read), expr.SortedKeys(write)...) {
		reached := stored.Reached{Kind: services.KindOf(t.Resources[logicalID].Type), Read: read[logicalID], Write: write[logicalID]}
		o.addOutput(stored.AccessTo, logicalID, reached.String())
	}
	if len(o.section) > limits.Outputs {
		problems.Refuse(fieldAccess, "needs %d outputs beside the template's %d, and CloudFormation's limit is %d: remove some of either",
			len(o.section)-own, own, limits.Outputs)
	}
}

// Offered returns the outputs that Offer has added, by their keys in status. A value that AWS works out is "".
// With asWritten it leaves out the resources that the parameters are known to switch off.
func Offered(t *draft.Template, asWritten bool) map[string]string {
	offered := map[string]string{}
	isOff := func(any) bool { return false }
	if asWritten {
		isOff = writtenValues(t).IsOff
	}
	for name, output := range expr.AsMap(t.Document["Outputs"]) {
		if key := stored.OutputKey(name); stored.IsAccessOutput(key) && !isOff(expr.Dig(output, "Condition")) {
			offered[key], _ = expr.Dig(output, "Value").(string)
		}
	}
	return offered
}

type offer struct {
	writer
	// section is the template's Outputs.
	section map[string]any
}

// addList returns the good entries of one list by logical ID, each with its level.
func (o offer) addList(level v1alpha1.Access, list []v1alpha1.Reach) map[string]v1alpha1.Reach {
	good := map[string]v1alpha1.Reach{}
	for i, reach := range list {
		field := fmt.Sprintf("%s.%s[%d]", fieldAccess, level, i)
		reach.Access = cmp.Or(reach.Access, level)
		if _, twice := good[reach.Resource]; twice {
			o.problems.Refuse(field+".resource", "%s is in this list already; for both levels, give it access: readWrite", reach.Resource)
		} else if o.check(reach, field) {
			o.addOutputs(reach, field)
			good[reach.Resource] = reach
		}
	}
	return good
}

func (o offer) check(reach v1alpha1.Reach, field string) bool {
	r := o.Resources[reach.Resource]
	if r == nil {
		lacksGrants := func(logicalID string) bool { return !services.Of(o.Resources[logicalID].Type).HasGrants() }
		grantable := slices.DeleteFunc(expr.SortedKeys(o.Resources), lacksGrants)
		o.problems.Refuse(field+".resource", "the template has no resource %s%s", reach.Resource, problem.Suggestion(reach.Resource, grantable))
		return false
	}
	own := services.Of(r.Type)
	switch {
	case !own.HasGrants():
		o.problems.Refuse(field+".resource", "Cairn has no grants for %s, the type of %s; output its ARN, for roles to name in a policy "+
			"document. It has them for %s", r.Type, reach.Resource, grantableKinds())
	case (guard{r: r}).hasComputedProperties():
		o.problems.Refuse(field+".resource", "Cairn cannot find the key of a resource whose Properties are a function; "+
			"use the function in each property")
	case !o.checkLevel(services.KindOf(r.Type), reach.Access, reach.DBUser, field):
	case reach.DBUser != "" && !userName.MatchString(reach.DBUser):
		o.problems.Refuse(field+".dbUser", "must be the plain name of one database user")
	default:
		return true
	}
	return false
}

// addOutputs gives a resource the outputs that a grant would read from an object of its kind.
func (o offer) addOutputs(reach v1alpha1.Reach, field string) {
	logicalID := reach.Resource
	r := o.Resources[logicalID]
	awsType, _ := catalog.ByType(r.Type)
	own := services.Of(r.Type).Access
	alone := func(properties map[string]any) *draft.Template { return o.WithMain(logicalID, awsType, properties) }
	read := outputsOf(own)
	if reach.DBUser != "" {
		if fix := own.Database.LoginOff(func(name string) any { return r.Properties[name] }); fix != "" {
			o.problems.Refuse(field+".dbUser", "%s has IAM authentication off, so this login would be refused: %s", logicalID, fix)
		}
		id, _ := outputs.Default(alone(r.Properties), read.login)
		o.addOutput(stored.AccessLogin, logicalID, id)
		return
	}
	arn, exists := outputs.Default(alone(r.Properties), read.arn)
	if !exists && read.arn == scope.OutputARN {
		o.problems.Refuse(field+".resource", "Cairn cannot work out the ARN of %s; give it the properties that AWS requires", logicalID)
	} else if !exists {
		o.problems.Refuse(field+".resource", "%s has no managed secret for the grant to read; write ManageMasterUserPassword: true in it, "+
			"with no condition, or give this entry a dbUser, or list the AWS::SecretsManager::Secret that holds its password", logicalID)
	}
	o.addOutput(stored.AccessARN, logicalID, arn)
	key, err := underConditions(r.Properties, func(properties map[string]any) any {
		if key, named := outputs.Default(alone(properties), read.key); named {
			return key
		}
		return ""
	})
	if err != nil {
		o.problems.Refuse(field+".resource", "Cairn cannot work out the KMS key of %s, since %v; simplify it", logicalID, err)
	} else if key != "" {
		o.addOutput(stored.AccessKey, logicalID, expr.Concat(stored.KeyLabel, key))
	}
}

// addOutput adds one that comes and goes with its resource.
func (o offer) addOutput(prefix, logicalID string, value any) {
	output := map[string]any{"Value": expr.Clone(value)}
	if condition := o.Resources[logicalID].Attributes["Condition"]; condition != nil {
		output["Condition"] = condition
	}
	o.section[stored.OutputName(prefix+logicalID)] = output
}
