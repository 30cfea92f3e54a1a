package templates

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

func init() {
	outputs := []output{
		fromRef("tableName"),
		fromAttribute("streamArn", "StreamArn").onlyIf("with streamSpecification", isSet("StreamSpecification")),
	}
	register("AWS::DynamoDB::Table", extras{
		outputs: outputs, watched: []string{"GlobalSecondaryIndexes"}, checkUpdate: checkTableUpdate,
	})
	register("AWS::DynamoDB::GlobalTable", extras{
		outputs: outputs, watched: []string{"GlobalSecondaryIndexes", "Replicas"}, checkUpdate: checkTableUpdate,
		// The Arn attribute is that of the replica in the stack's region.
		plannedARN: "arn:${Partition}:dynamodb:${Region}:${Account}:table/${TableName}",
		pace:       2 * time.Minute,
	})
}

// checkTableUpdate refuses what DynamoDB would fail part way through and roll back.
func checkTableUpdate(before, after map[string]any) error {
	if !same(before["TableName"], after["TableName"]) || !same(before["KeySchema"], after["KeySchema"]) {
		// The table is replaced, and a new one may start with any number.
		return nil
	}
	indexes := oneAtATime("globalSecondaryIndexes", "IndexName", before["GlobalSecondaryIndexes"], after["GlobalSecondaryIndexes"])
	if after["MultiRegionConsistency"] == "STRONG" || before["MultiRegionConsistency"] == "STRONG" {
		// Strongly consistent replicas come and go together.
		return indexes
	}
	return errors.Join(indexes, oneAtATime("replicas", "Region", before["Replicas"], after["Replicas"]))
}

func oneAtATime(field, nameProperty string, before, after any) error {
	old, next := itemNames(before, nameProperty), itemNames(after, nameProperty)
	if slices.Contains(old, "") || slices.Contains(next, "") {
		// Only AWS can tell.
		return nil
	}
	var steps []string
	for _, name := range sortedSet(slices.Concat(old, next)) {
		switch {
		case !slices.Contains(old, name):
			steps = append(steps, "adds "+name)
		case !slices.Contains(next, name):
			steps = append(steps, "removes "+name)
		}
	}
	if len(steps) <= 1 {
		return nil
	}
	return fmt.Errorf("DynamoDB adds or removes only one of a table's %s in an update, and this one %s; apply them one at a time, waiting for Ready after each",
		field, strings.Join(steps, " and "))
}

// itemNames gives "" for a name that is secret or that only CloudFormation can work out.
func itemNames(list any, nameProperty string) []string {
	items, isList := list.([]any)
	if list != nil && !isList {
		return []string{""}
	}
	names := make([]string, len(items))
	for i, item := range items {
		if name, _ := dig(item, nameProperty).(string); !isOpaque(name) {
			names[i] = name
		}
	}
	return names
}
