package stored_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

func TestARecordHoldsAnAdoptionOnlyIfThereWasOne(t *testing.T) {
	const plain = "account=&default=&deletion=&outputs="
	for record, adoption := range map[string]*v1alpha1.Adoption{
		plain: nil,
		"account=&adopted=&default=&deletion=&outputs=": {},
		"account=&adopted=Engine+A.B&default=&deletion=&kept=Key%3A%22a%3A%C3%A9%22&outputs=": {
			Kept: map[string]string{"Key": `"a:é"`}, Written: []string{"Engine", "A.B"},
		},
		"account=&adopted=&default=&deletion=&omitted=Key%3Atrue&outputs=": {Omitted: map[string]string{"Key": "true"}},
	} {
		parameters := stored.WriteRecord(stored.Record{Adoption: adoption})
		assert.Equal(t, record, parameters[stored.ParameterRecord])
		assert.Equal(t, adoption, stored.ReadRecord(parameters).Adoption)
	}
	assert.Equal(t, len("&kept=Key%3A%22a%3A%C3%A9%22"), stored.KeptSize("Key", `"a:é"`))
}

func TestARecordHoldsWhatAnImportLeftUnconfirmed(t *testing.T) {
	unconfirmed := map[string]string{stored.Unread: "", "SecretString": "0a1b"}
	parameters := stored.WriteRecord(stored.Record{Unconfirmed: unconfirmed})
	assert.Equal(t, "account=&default=&deletion=&outputs=&unconfirmed=%2A%3A&unconfirmed=SecretString%3A0a1b",
		parameters[stored.ParameterRecord])
	assert.Equal(t, unconfirmed, stored.ReadRecord(parameters).Unconfirmed)
}
