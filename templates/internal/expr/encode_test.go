package expr_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/awslabs/goformation/v7/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

// importAsBase64 is how goformation's helpers spell {"Fn::ImportValue": "other"}.
var importAsBase64 = base64.StdEncoding.EncodeToString([]byte(`{ "Fn::ImportValue": "other" }`))

func TestValuesReachTheTemplateUnchanged(t *testing.T) {
	for written, sent := range map[string]string{
		`"` + importAsBase64 + `"`: "",
		`"${AWS::AccountId}"`:      "",
		`9007199254740993`:         "",
		`18446744073709551617`:     "",
		`1.10`:                     "",
		`0`:                        "",
		`false`:                    "",
		`""`:                       "",
		`[]`:                       "",
		`{}`:                       "",
		`"<a&b>"`:                  "",
		`"café 🪨"`:                 `"caf\u00e9 \ud83e\udea8"`,
		`"\ud83e\udea8\u0000"`:     "",
	} {
		d := fixture.Given(t, "SQSQueue", `{"properties": {"redrivePolicy": {"v": `+written+`}}}`).Deploy()
		assert.Contains(t, d.Template, `"RedrivePolicy":{"v":`+cmp.Or(sent, written)+`}`)
	}
	typed := fixture.Given(t, "SQSQueue", `properties: {delaySeconds: 0, fifoQueue: false, kmsMasterKeyId: ""}`).Deploy()
	assert.Contains(t, typed.Template, `{"DelaySeconds":0,"FifoQueue":false,"KmsMasterKeyId":"","Tags":`)
}

type freeResource fixture.Fields

func (freeResource) AWSCloudFormationType() string { return "AWS::SQS::Queue" }

// If this fails, goformation has changed, and its own writer may have become safe to use.
func TestGoformationsOwnWriterCorruptsUserData(t *testing.T) {
	template := cloudformation.Template{Resources: cloudformation.Resources{"Main": freeResource{
		"base64": importAsBase64,
		"number": json.Number("9007199254740993"),
		"ref":    fixture.Fields{"Ref": "Other"},
		"sub":    fixture.Fields{"Fn::Sub": "${AWS::AccountId}"},
	}}}
	theirs, err := template.JSON()
	require.NoError(t, err)
	corrupted := fixture.PartOf(t, string(theirs), "Resources", "Main")
	assert.Equal(t, fixture.Fields{
		"base64": fixture.Fields{"Fn::ImportValue": "other"},
		"number": json.Number("9007199254740992"),
		"ref":    nil,
		"sub":    "123456789012",
	}, corrupted)
	assert.EqualValues(t, template.Resources["Main"], fixture.PartOf(t, fixture.AsJSON(t, template), "Resources", "Main"))
}
