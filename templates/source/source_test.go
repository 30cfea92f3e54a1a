package source_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates/source"
)

const head = "Resources: {A: {Type: T}}\n"

var meanings = map[string]string{
	`[Yes, on, ON, True, no, Off, "Yes"]`:         `[true,true,true,true,false,false,"Yes"]`,
	`[Y, n, N, yEs]`:                              `["Y","n","N","yEs"]`,
	`[2012-10-17, 2001-12-14T21:59:43Z]`:          `["2012-10-17","2001-12-14T21:59:43Z"]`,
	`[012345670123, 012345678901, 000000000000]`:  `["012345670123","012345678901","000000000000"]`,
	`[0644, 089, 0, -3]`:                          `[420,"089",0,-3]`,
	`[1.10, 1.5e+3, 123456789012345678901234]`:    `[1.10,1.5e+3,123456789012345678901234]`,
	`[0x1F, 1_000, 12:30, 1e3, .5, +1, .inf]`:     `["0x1F","1_000","12:30","1e3",".5","+1",".inf"]`,
	`[!!str 10, !!int "10", !!bool "yes"]`:        `["10",10,true]`,
	`{on: 1, 010: 2, null: 3}`:                    `{"010":2,"null":3,"on":1}`,
	`!Ref Yes`:                                    `{"Ref":"Yes"}`,
	`!GetAZs`:                                     `{"Fn::GetAZs":""}`,
	`!GetAtt a.b.c`:                               `{"Fn::GetAtt":["a","b.c"]}`,
	`!GetAtt [a, !Ref b]`:                         `{"Fn::GetAtt":["a",{"Ref":"b"}]}`,
	`{"Fn::GetAtt": a.b.c}`:                       `{"Fn::GetAtt":["a","b.c"]}`,
	`!Base64 {"Fn::Sub": "${a}"}`:                 `{"Fn::Base64":{"Fn::Sub":"${a}"}}`,
	`!Select [0, !Cidr [!ImportValue a, 2, 8]]`:   `{"Fn::Select":[0,{"Fn::Cidr":[{"Fn::ImportValue":"a"},2,8]}]}`,
	`[&r !Ref a, *r]`:                             `[{"Ref":"a"},{"Ref":"a"}]`,
	`[&m {a: 1, b: 1}, {a: 2, <<: [*m, {b: 3}]}]`: `[{"a":1,"b":1},{"a":2,"b":1}]`,
}

func marshal(t testing.TB, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

func sample(t testing.TB) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/sections.yaml")
	require.NoError(t, err)
	return text
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	for text, want := range meanings {
		template, err := source.Parse([]byte(head + "Metadata: " + text))
		require.NoError(t, err, text)
		assert.Equal(t, want, marshal(t, template.Document["Metadata"]), text)
	}
}

func TestJSONIsReadAsJSON(t *testing.T) {
	template, err := source.Parse([]byte("{\n\t\"Resources\": {\n\t\t\"A\": {\"Type\": \"T\"}},\n" +
		`"Metadata": ["a\/b", "\ud83d\ude00", 1e3, 1.10, "Yes", {"<<": {}}]}`))
	require.NoError(t, err)
	assert.Equal(t, []any{"a/b", "😀", json.Number("1e3"), json.Number("1.10"), "Yes", map[string]any{"<<": map[string]any{}}},
		template.Document["Metadata"])
	assert.Equal(t, 3, template.Resources[0].Line)
}

func TestSectionsAreListedInOrder(t *testing.T) {
	template, err := source.Parse(sample(t))
	require.NoError(t, err)
	assert.Equal(t, []source.Parameter{
		{Name: "Size", Type: "Number", Default: new("1.10"), MinValue: new(0.0), MaxValue: new(2.5)},
		{Name: "Alarm", Type: "String", Default: new("true"), AllowedValues: []string{"true", "No", "7"}},
		{
			Name: "Password", Type: "String", Description: "For the administrator", NoEcho: true, MinLength: new(int64(8)),
			MaxLength: new(int64(41)), Pattern: "^[a-z]+$", ConstraintDescription: "lower-case letters",
		},
	}, template.Parameters)
	assert.Equal(t, []source.Resource{
		{LogicalID: "Work", Type: "AWS::SQS::Queue", Line: 31},
		{LogicalID: "Dead", Type: "AWS::SQS::Queue", Line: 37},
	}, template.Resources)
	assert.Equal(t, []string{"Url", "Arn"}, template.Outputs)
	assert.Contains(t, marshal(t, template.Document), `{"Fn::Sub":"${AWS::StackName}\nwork\n"}`)
}

func TestAByteOrderMarkAndCRLFChangeNothing(t *testing.T) {
	want, err := source.Parse(sample(t))
	require.NoError(t, err)
	got, err := source.Parse(append([]byte("\ufeff"), bytes.ReplaceAll(sample(t), []byte("\n"), []byte("\r\n"))...))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

var faults = map[string]string{
	"```yaml\n" + head:                          "remove the Markdown fence on line 1",
	"// a\n{\n\"a\": 1}":                        "remove the comment on line 1",
	"a:\u00a0b\nc: d":                           "replace the no-break space on line 1",
	head + "a: b\n\u00a0\u00a0c: d":             "line 3, column 1: this key is indented with no-break spaces",
	head + "AWSTemplateFormatVersion: 9/9/2010": "line 2, column 27: AWSTemplateFormatVersion must be",
	"# nothing":                                 "line 1, column 1: the template is empty",
	"[a]":                                       "line 1, column 1: a template must be a mapping",
	"Description: a":                            "line 1, column 1: the template has no Resources",
	"Resources: {}":                             "line 1, column 1: the template has no Resources",
	"Resources: [a]":                            "line 1, column 12: Resources must be a mapping",
	"Resources:\n  A: {Properties: {}}":         "line 2, column 3: Resources.A has no Type",
	"Resources:\n  A: {Type: !Ref B}":           "line 2, column 13: Resources.A.Type must be text",
	"Resources:\n  A: !Transform {Type: T}":     "line 2, column 3: Resources.A has no Type",
	"Resources:\n  a-b: {Type: T}":              `line 2, column 3: Resources: the name "a-b"`,
	"Resources:\n  Fn::ForEach::A: [a]":         "line 2, column 3: Resources: Fn::ForEach::A hides",
	head + head:                                 `line 2, column 1: duplicate key "Resources", first on line 1`,
	head + "---\n" + head:                       "line 3, column 1: a second document",
	head + "a: !ref b":                          "line 2, column 4: unknown tag !ref; write !Ref",
	head + "a: !Include b":                      "line 2, column 4: unknown tag !Include",
	head + "a: !!binary aGk=":                   "line 2, column 4: CloudFormation cannot read this value as !!binary",
	head + "a: !Base64 {!Sub b: c}":             "line 2, column 13: a key cannot have the tag !Sub",
	head + "a: !GetAtt b":                       "line 2, column 4: Fn::GetAtt needs",
	head + "a: [~]":                             "line 2, column 5: CloudFormation refuses null",
	head + "a:\nb: c":                           "line 2, column 3: CloudFormation refuses null",
	head + "a: {{resolve:ssm:b}}":               "line 2, column 5: a key must be text",
	head + "a: {<<: !Ref b}":                    "line 2, column 9: << needs a mapping",
	head + "a: *b":                              "line 2, column 4: unknown anchor",
	head + "a: &a [*a]":                         "line 2, column 8: nested more than 100 levels",
	head + "a:\n  b: 1\n  c: 2\n d: 3":          "line 5, column 2: did not find expected key",
	head + "a:\n\tb: 1": "line 3, column 1: found character that cannot start any token; " +
		"indent with spaces",
	head + "a: 'b\nc: d\n":                                "line 2, column 4: found unexpected end of stream",
	head + "a: b\x01":                                     "line 2, column 5: control characters",
	head + "a: é\xe9":                                     "line 2, column 5: the text is not UTF-8",
	head + "Outputs: {A: {Export: b}}":                    "line 2, column 11: Outputs.A has no Value",
	head + "Parameters: {A: {Default: b}}":                "line 2, column 14: Parameters.A has no Type",
	head + "Parameters: {A: {Type: [b]}}":                 "line 2, column 18: Parameters.A.Type must be one literal value",
	head + "Parameters: {A: {Type: S, No: 1}}":            "line 2, column 27: Parameters.A.No is not a setting",
	head + "Parameters: {A: {Type: S, NoEcho: 1}}":        "line 2, column 27: Parameters.A.NoEcho must be true or false",
	head + "Parameters: {A: {Type: S, MinValue: NaN}}":    "line 2, column 27: Parameters.A.MinValue must be a number",
	head + "Parameters: {A: {Type: S, MaxLength: 1.5}}":   "line 2, column 27: Parameters.A.MaxLength must be a whole number",
	head + "Parameters: {A: {Type: S, AllowedValues: a}}": "line 2, column 27: Parameters.A.AllowedValues must be a list",
	"{\"a\": 1,\n \"a\": 2}":                              `line 2, column 2: duplicate key "a"`,
	"{\"a\": 1\n \"b\": 2}":                               "line 2, column 2: invalid JSON",
	"{\"a\":\n  null}":                                    "line 2, column 3: CloudFormation refuses null",
	"{\"a\": [1":                                          "line 1, column 9: invalid JSON: the text ends",
}

func TestFaultsHaveAPosition(t *testing.T) {
	for text, want := range faults {
		_, err := source.Parse([]byte(text))
		var fault *source.Error
		if assert.ErrorAs(t, err, &fault, text) {
			assert.Contains(t, fault.Error(), want, text)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	doubling := head + "a0: &a0 [[], []]\n"
	for i := 1; i < 40; i++ {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for want, text := range map[string]string{
		"the limit is 1048576":   head + "#" + strings.Repeat("x", source.MaxBytes),
		"more than 100 levels":   head + "a: " + nested(source.MaxDepth),
		"exceeded max depth":     `{"a": ` + nested(200_000) + "}",
		"more than 100000 keys":  doubling,
		"more than 1048576 byte": head + "a: &a " + strings.Repeat("x", source.MaxBytes/2) + "\nb: [*a, *a]",
	} {
		_, err := source.Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
	_, err := source.Parse([]byte(head + "a: " + nested(source.MaxDepth-1)))
	assert.NoError(t, err)
}

// What Parse accepts must come back unchanged from the JSON that is sent to AWS.
func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	for text := range meanings {
		f.Add([]byte(head + "Metadata: " + text))
	}
	for text := range faults {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		template, err := source.Parse(text)
		if err != nil {
			var fault *source.Error
			require.ErrorAs(t, err, &fault)
			require.Positive(t, min(fault.Line, fault.Column))
			return
		}
		sent := marshal(t, template.Document)
		if len(sent) > source.MaxBytes {
			return
		}
		again, err := source.Parse([]byte(sent))
		if err != nil { // long forms nest deeper than short tags
			require.ErrorContains(t, err, "levels deep")
			return
		}
		require.Equal(t, template.Document, again.Document)
	})
}
