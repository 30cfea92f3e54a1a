// Package simtypes gives the CloudFormation simulator the catalog's facts about every AWS type:
//
//	sim := cfntest.New(cfntest.Options{Types: simtypes.Lookup})
package simtypes

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// The catalog does not say which types drift detection supports. These stand in for those that it does not.
var withoutDrift = []string{"AWS::SQS::QueuePolicy", "AWS::SNS::TopicPolicy", "AWS::IAM::Policy", "AWS::Route53::RecordSet"}

var converted sync.Map

// Lookup is a cfntest.Options.Types. Callers must not change what it returns.
func Lookup(awsType string) (cfntest.TypeInfo, bool) {
	if info, found := converted.Load(awsType); found {
		return info.(cfntest.TypeInfo), true
	}
	t, found := catalog.ByType(awsType)
	if !found {
		return cfntest.TypeInfo{}, false
	}
	info := convert(t)
	converted.Store(awsType, info)
	return info, true
}

func convert(t *catalog.Type) cfntest.TypeInfo {
	info := cfntest.TypeInfo{
		Properties: objects{}.fields(t.Properties), Attributes: map[string]bool{},
		Identifier: t.PrimaryIdentifier, ARN: t.ARNTemplate, Snapshots: t.Snapshots(), NoDrift: slices.Contains(withoutDrift, t.Type),
	}
	if t.Tags != nil {
		info.TagProperty = t.Tags.Property
	}
	for _, attribute := range t.Attributes {
		info.Attributes[attribute.Name] = attribute.Form != catalog.AttributeText
	}
	for _, replacing := range t.ReplacingPaths() {
		path := strings.Join(replacing.Path, "/")
		if replacing.Certain {
			info.Replacing = append(info.Replacing, path)
		} else {
			info.MayReplace = append(info.MayReplace, path)
		}
	}
	return info
}

// objects remembers the shapes already converted, since some types are recursive.
type objects map[*catalog.Shape]map[string]*cfntest.Property

// fields returns nil for maps, unions and free-form values, which the simulator then leaves unchecked.
func (seen objects) fields(shape *catalog.Shape) map[string]*cfntest.Property {
	if shape.Kind == catalog.List {
		return seen.fields(shape.Elem)
	}
	if shape.Kind != catalog.Object || seen[shape] != nil {
		return seen[shape]
	}
	fields := map[string]*cfntest.Property{}
	seen[shape] = fields
	for _, field := range shape.Fields {
		fields[field.Name] = &cfntest.Property{Required: field.Required, Fields: seen.fields(field.Shape)}
	}
	return fields
}

// WithProperty returns a Lookup in which a type has one more top-level property, as if AWS were newer than the catalog.
func WithProperty(awsType, property string) func(string) (cfntest.TypeInfo, bool) {
	return func(asked string) (cfntest.TypeInfo, bool) {
		info, found := Lookup(asked)
		if found && asked == awsType {
			info.Properties = maps.Clone(info.Properties)
			info.Properties[property] = &cfntest.Property{}
		}
		return info, found
	}
}
