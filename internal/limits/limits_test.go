package limits

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCheckObject(t *testing.T) {
	spec := func(field, value string) string {
		return `{"metadata":{"name":"a"},"spec":{"region":"x","` + field + `":` + value + `}}`
	}
	text := func(unit string, count int) string { return `"` + strings.Repeat(unit, count) + `"` }
	for _, c := range []struct{ name, kind, object, want string }{
		{"as deep as allowed", "SQSQueue", spec("overrides", nested(Depth-2)), ""},
		{"one level deeper", "SQSQueue", spec("overrides", nested(Depth-1)),
			"spec.overrides: the object has 257 levels of nesting, and the limit is 256: flatten it"},
		{"deeper than a decoder goes", "SQSQueue", spec("overrides", nested(50_000)), "50,002 levels"},
		{"a deep status", "SQSQueue", `{"status":{"outputs":` + nested(Depth) + `}}`, "status.outputs: "},
		{"brackets in text", "SQSQueue", spec("properties", text(`[\"`, 1000)), ""},
		{"too long", "SQSQueue", spec("properties", text("x", SpecBytes)), "spec.properties: the spec has 1,000,030 bytes"},
		{"long only when escaped", "SQSQueue", spec("properties", text(`\u003c`, SpecBytes/2)), ""},
		{"the longest template", "Stack", spec("template", text(`\n`, TemplateBytes)), ""},
		{"the longest Blueprint", "Blueprint", spec("template", text("x", TemplateBytes)), ""},
		{"too long for a Stack", "Stack", spec("template", text("x", TemplateSpecBytes)), "spec.template: "},
		{"too many values", "SQSQueue", spec("overrides", "["+strings.Repeat("0,", Values)+"0]"), "keys and values"},
		{"too many mappings", "SQSQueue", spec("overrides", "["+strings.Repeat("{},", Mappings)+"0]"), "30,001 mappings"},
		{"large metadata", "SQSQueue", `{"metadata":{"spec":` + text("x", 2*SpecBytes) + `},"spec":{}}`, ""},
		{"a key that is not shown", "SQSQueue", spec(`\u001b`, nested(Depth)), "spec: the object"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := CheckObject(c.kind, []byte(c.object))
			var excess *Excess
			if c.want == "" && err != nil || c.want != "" && (!errors.As(err, &excess) || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestMeasureAllocatesNothing(t *testing.T) {
	text := []byte(`{"a":` + nested(10_000) + `,"b":"\u0041"}`)
	if count := testing.AllocsPerRun(3, func() { Measure(text) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

// FuzzMeasure holds Measure and Members to what the standard decoder finds.
func FuzzMeasure(f *testing.F) {
	for _, seed := range []string{`{"a":[1, true,{"b":null}], "c" : "\"]\\"}`, `"\u12`, `]]{"`, `{"a":{},"b":-1.5e3}`, `["a:b"]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, members := Measure(text), map[string][]byte{}
		for key, value := range Members(text) {
			var name string
			if json.Unmarshal([]byte(`"`+string(key)+`"`), &name) == nil {
				members[name] = value
			}
		}
		if got.Bytes < 0 || got.Bytes > len(text) {
			t.Fatalf("%d bytes in a text of %d", got.Bytes, len(text))
		}
		if !json.Valid(text) {
			return
		}
		if depth, values := byTokens(text); got.Depth != depth || got.Values != values {
			t.Errorf("got %+v, want depth %d and %d values", got, depth, values)
		}
		var want map[string]json.RawMessage
		_ = json.Unmarshal(text, &want) // What is no object has no members.
		for name, value := range want {
			if !bytes.Equal(members[name], value) {
				t.Errorf("member %q is %s, want %s", name, members[name], value)
			}
		}
		if len(members) != len(want) {
			t.Errorf("%d members, want %d", len(members), len(want))
		}
	})
}

func byTokens(text []byte) (deepest, values int) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for depth := 0; ; deepest = max(deepest, depth) {
		token, err := decoder.Token()
		switch {
		case err != nil:
			return deepest, values
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
			continue
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		}
		values++
	}
}
