package diff

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

func listed(before, after any) []string {
	var all []string
	for _, line := range new(Lister).Values("p", before, after) {
		all = append(all, line.Name+": "+line.Before+" > "+line.After)
	}
	return all
}

func TestOnlyWhatDiffersIsListed(t *testing.T) {
	long := strings.Repeat("x", short)
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"nothing":          {`{"a":[1,{"b":2}]}`, `{"a":[1,{"b":2}]}`, nil},
		"an insertion":     {`["a","c"]`, `["a",{"b":1},"c"]`, []string{`p[1]:  > {"b":1}`}},
		"a removal":        {`["a","b","c"]`, `["a","c"]`, []string{`p[1]: "b" > `}},
		"a repeated item":  {`["a"]`, `["a","a"]`, []string{`p[1]:  > "a"`}},
		"a move":           {`["a","b","c"]`, `["c","a","b"]`, []string{`p[0] (moved from [2]): "c" > "c"`}},
		"a move, an edit":  {`["a","b","c","d"]`, `["d","a","x","c"]`, []string{`p[0] (moved from [3]): "d" > "d"`, `p[2]: "b" > "x"`}},
		"inside an item":   {`[{"Sid":"S","E":"Deny"}]`, `[{"Sid":"S","E":"Allow"}]`, []string{`p[0].E (Sid "S"): "Deny" > "Allow"`}},
		"a type":           {`{"a":5}`, `{"a":"5"}`, []string{`p.a: 5 > "5"`}},
		"text to a list":   {`{"a":"x"}`, `{"a":["x"]}`, []string{`p.a: "x" > ["x"]`}},
		"emptied":          {`{"a":{"b":1}}`, `{"a":{}}`, []string{`p.a: {"b":1} > {}`}},
		"removed":          {`{"a":{"b":1},"c":1}`, `{"c":1}`, []string{`p.a.b: 1 > `}},
		"a key with a dot": {`{"c":1}`, `{"c":1,"a.b":1}`, []string{`p["a.b"]:  > 1`}},
		"a look-alike":     {`"admin"`, `"\u0430dmin"`, []string{`p: "admin" > "\u0430dmin"`}},
		"the invisible":    {`{"a":1}`, `{"a\u200b":1}`, []string{`p.a: 1 > `, `p["a\u200b"]:  > 1`}},
		"controls":         {`"a"`, `"a\u007f\u202e\u001b"`, []string{`p: "a" > "a\u007f\u202e\u001b"`}},
		"a padded item": {`[1]`, `[1,{"A":"` + long + `","Z":"*"}]`,
			[]string{`p[1].A:  > "` + long + `"`, `p[1].Z:  > "*"`}},
	} {
		assert.Equal(t, c.want, listed(decode(t, c.before), decode(t, c.after)), name)
	}
}

func TestJSONInTextIsComparedAsADocumentUnlessThatWouldLoseSomething(t *testing.T) {
	for before, c := range map[string][2]string{
		`{"a": [1, 2]}`: {`{"a":[1,3]}`, `p.a[1]: 2 > 3`},
		`{"a":1}`:       {`{"a":1,"b":null}`, `p.b:  > null`},
		`{"b":1}`:       {`{"b": 1}`, `p: "{\"b\":1}" > "{\"b\": 1}"`},
		`{"c":1}`:       {`{"c":9,"c":2}`, `p: "{\"c\":1}" > "{\"c\":9,\"c\":2}"`},
		`["\ud800",1]`:  {`["\ud801",2]`, `p: "[\"\\ud800\",1]" > "[\"\\ud801\",2]"`},
	} {
		assert.Equal(t, []string{c[1]}, listed(before, c[0]))
	}
}

func TestLongTextIsShownAroundEachDifference(t *testing.T) {
	var script []string
	for i := range 300 {
		script = append(script, fmt.Sprintf("step %d\n", i), "\n")
	}
	edited := slices.Insert(slices.Clone(script), 10, "\n", "fetch more\n")
	edited[500] = "skip\n"
	assert.Equal(t, []string{`p (line 11):  > "\n"`, `p (line 12):  > "fetch more\n"`, `p (line 501): "step 249\n" > "skip\n"`},
		listed(strings.Join(script, ""), strings.Join(edited, "")))

	padding := strings.Repeat("a ", 2000)
	found := listed("one "+padding+"two "+padding, "uno "+padding+"dos "+padding)
	require.Len(t, found, 2)
	assert.Equal(t, `p (character 4005): …"a a a a a a two a a a a a a"… > …"a a a a a a dos a a a a a a"…`, found[1])
}

func TestASecretsChangeIsListedAndItsIdentityIsNot(t *testing.T) {
	secret := func(text, identity string) Masked { return Masked{Text: text, Labels: "L", Identity: identity} }
	assert.Equal(t, []string{"p[0]: (secret) > (secret)"}, listed([]any{secret("a L", "one")}, []any{secret("a L", "two")}))
	assert.Equal(t, []string{"p: (secret) > (secret)", `p: "a L" > "b L"`}, listed(secret("a L", "one"), secret("b L", "two")))
	assert.Equal(t, []string{`p: "a L" > "b L"`}, listed(secret("a L", "one"), secret("b L", "one")))
}

func TestAValueThatIsTooDearToTakeApartIsListedWhole(t *testing.T) {
	wide := map[string]any{}
	for i := range 20_000 {
		wide[fmt.Sprint(i)] = true
	}
	var deep any = "last"
	for range 1000 {
		deep = map[string]any{"a": deep}
	}
	for want, value := range map[string]any{`"19999":true`: wide, `"last"`: deep} {
		found := listed(nil, value)
		require.Len(t, found, 1)
		assert.Contains(t, found[0], want)
	}
}

func TestLongKeysStayApart(t *testing.T) {
	long := strings.Repeat("k", 5000)
	assert.NotEqual(t, Child("p", long+"a"), Child("p", long+"b"))
	assert.Less(t, len(Child("p", long)), 2*maxKey)
	for _, top := range []string{"a", Child("", `a."]b`), Child("", long), "(stack tags)"} {
		assert.Equal(t, top, Top(top+".b[0] (line 1)"))
	}
}

func TestGapsTurnOneListIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	invent := func() []string {
		items := make([]string, random.IntN(30))
		for i := range items {
			items[i] = fmt.Sprint(random.IntN(8))
		}
		return items
	}
	for range 2000 {
		old, next := invent(), invent()
		rebuilt, done := []string{}, 0
		for _, g := range align(old, next) {
			rebuilt = slices.Concat(rebuilt, old[done:g.old.from], next[g.next.from:g.next.to])
			done = g.old.to
		}
		require.Equal(t, strings.Join(next, ""), strings.Join(append(rebuilt, old[done:]...), ""), "from %v", old)
	}
}

func FuzzDifferentTextIsListed(f *testing.F) {
	f.Add(`{"a":[1,2]}`, `{"a":[2,1],"a":null}`)
	f.Add(strings.Repeat("a b\n", 60), strings.Repeat("a b\n", 60)+"é")
	f.Fuzz(func(t *testing.T, before, after string) {
		found := new(Lister).Values("p", before, after)
		require.Equal(t, before == after, len(found) == 0)
		for _, line := range found {
			require.NotRegexp(t, `[^ -~…]`, line.Name+line.Before+line.After)
		}
	})
}

func padded(property string, n int) (all []v1alpha1.PropertyChange) {
	for i := range n {
		all = append(all, v1alpha1.PropertyChange{Name: fmt.Sprintf("%s[%d]", property, i), After: quote(strings.Repeat("<", 40))})
	}
	return all
}

func TestAPlanThatFitsIsStoredWhole(t *testing.T) {
	plan := []v1alpha1.Change{{Properties: append(padded("a", 100), v1alpha1.PropertyChange{Name: "b", After: strings.Repeat("x", 9000)})}}
	assert.Equal(t, plan, Fit(plan))
	assert.False(t, IsCut(plan[0]))
}

func TestPaddingPushesOutNoOtherPropertyOrResource(t *testing.T) {
	wanted := v1alpha1.PropertyChange{Name: "trust", Before: `"us"`, After: `"them"`}
	plan := []v1alpha1.Change{
		{Resource: "A", Properties: append(padded("filler", 5000), wanted)},
		{Resource: "B", Properties: []v1alpha1.PropertyChange{wanted}},
	}
	fitted := Fit(plan)
	require.Len(t, plan[0].Properties, 5001, "the input is left alone")
	kept := fitted[0].Properties
	assert.Contains(t, kept, wanted)
	assert.Equal(t, plan[1], fitted[1])
	assert.Equal(t, v1alpha1.PropertyChange{Name: LeftOut, After: fmt.Sprintf("%d more, in filler", 5001-(len(kept)-1))}, kept[len(kept)-1])
	assert.True(t, IsCut(fitted[0]))
	assert.False(t, IsCut(fitted[1]))
	encoded, err := json.Marshal(fitted)
	require.NoError(t, err)
	assert.Less(t, len(encoded), MaxStored+500)
}

func TestALongValueIsCutAroundItsDifferenceAndSaysByHowMuch(t *testing.T) {
	padding := strings.Repeat("x", MaxStored)
	fitted := Fit([]v1alpha1.Change{{Properties: []v1alpha1.PropertyChange{
		{Name: "a", Before: padding + "old" + padding, After: padding + "new" + padding},
		{Name: "b", After: padding + "end"},
	}}})[0]
	context := strings.Repeat("x", keptContext)
	assert.Equal(t, "…"+context+"new"+context+"…", fitted.Properties[0].After)
	assert.Regexp(t, fmt.Sprintf(`^x+…\(%d characters left out\)…x+end$`, MaxStored+3-keptHead-keptTail), fitted.Properties[1].After)
	assert.True(t, IsCut(fitted))
}

func TestAValueThatTheFirstReleaseCutIsKnownToBeCut(t *testing.T) {
	assert.True(t, IsCut(v1alpha1.Change{Properties: []v1alpha1.PropertyChange{{After: strings.Repeat("x", 120) + "..."}}}))
}
