package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
)

const (
	oldQueueURL    = "https://sqs.eu-west-1.amazonaws.com/123456789012/old"
	adoptsOldQueue = `adopt: {identifier: {queueUrl: "` + oldQueueURL + `"}}`
)

func TestAnAdoptionIsPlannedAsAnImport(t *testing.T) {
	now := clitest.Deploy(t, account("default", "allow: {adopt: true}"))
	for more, loses := range map[string]bool{"": true, ", deletionPolicy: Retain": false, ", deletionPolicy: Delete": false} {
		r := planOf(t, now, queue(adoptsOldQueue+more))
		e := r.Objects[0]
		assert.Equal(t, "1 to import", r.summary())
		assert.Equal(t, create, e.Action)
		assert.Equal(t, v1alpha1.ActionImport, e.Changes[0].Action)
		assert.Equal(t, oldQueueURL, e.Changes[0].ID)
		assert.Equal(t, loses, strings.Contains(strings.Join(e.Notes, "\n"), "deleting the object deletes the resource"), more)
	}
}

func TestAPlanNamesTheObserversThatAnImportCutsOff(t *testing.T) {
	now := clitest.Deploy(t, account("default", "allow: {adopt: true, observe: [SQSQueue]}")+
		"- {apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: theirs, namespace: bank},\n"+
		`   spec: {observe: {identifier: {queueUrl: "`+oldQueueURL+"\"}}}}\n")
	place := planOf(t, now, queue(adoptsOldQueue)).Objects[0].next.Placement
	now.All()[0].Status.Observed = &v1alpha1.Observed{Identifier: oldQueueURL, AccountID: place.AccountID, Region: place.Region}
	for spec, noted := range map[string]bool{
		adoptsOldQueue:                                       true,
		adoptsOldQueue + ", sharedWith: [bank]":              false,
		strings.Replace(adoptsOldQueue, "/old", "/other", 1): false,
	} {
		notes := strings.Join(planOf(t, now, queue(spec)).Objects[0].Notes, "\n")
		assert.Equal(t, noted, strings.Contains(notes, "objects in bank observe the resource"), notes)
	}
}
