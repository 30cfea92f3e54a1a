package reference_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates/reference"
)

var forms = map[string]reference.Reference{
	"$(S3Bucket/assets/arn)": {Source: reference.Object, Kind: "S3Bucket", Name: "assets", Key: "arn"},
	"$(platform/KMSKey/a.b/plannedArn)": {Source: reference.Object, Namespace: "platform", Kind: "KMSKey", Name: "a.b",
		Key: reference.PlannedARN},
	"$(self/WorkQueue/jobs/url)":         {Source: reference.Object, Namespace: "self", Kind: "WorkQueue", Name: "jobs", Key: "url"},
	"$(ConfigMap/network/vpc.id)":        {Source: reference.ConfigMap, Name: "network", Key: "vpc.id"},
	"$(Secret/db/PASS_WORD)":             {Source: reference.Secret, Name: "db", Key: "PASS_WORD"},
	"$(split:ConfigMap/network/subnets)": {Source: reference.ConfigMap, Name: "network", Key: "subnets", Split: true},
	"$(split:net/Vpc/main/subnets)": {Source: reference.Object, Namespace: "net", Kind: "Vpc", Name: "main", Key: "subnets",
		Split: true},
	"$(self/password)":                   {Source: reference.Self, Key: "password"},
	"$(aws:accountId)":                   {Source: reference.AWS, Key: "accountId"},
	"$(cairn:cluster)":                   {Source: reference.Cairn, Key: "cluster"},
	"$(ssm:/shop/key:3)":                 {Source: reference.SSM, Name: "/shop/key:3"},
	"$(ssm-secure:key)":                  {Source: reference.SSMSecure, Name: "key"},
	"$(secretsmanager:shop/db)":          {Source: reference.SecretsManager, Name: "shop/db"},
	"$(secretsmanager:shop/db#password)": {Source: reference.SecretsManager, Name: "shop/db", Key: "password"},
}

func TestEveryFormIsReadAndWrittenBack(t *testing.T) {
	for text, ref := range forms {
		parts, err := reference.Parse("a$(" + text + text + ")/*")
		require.NoError(t, err, text)
		assert.Equal(t, []reference.Part{{Text: "a$("}, {Ref: &ref}, {Ref: &ref}, {Text: ")/*"}}, parts)
		assert.Equal(t, text, ref.String())
	}
}

func TestLookAlikesStayText(t *testing.T) {
	for _, text := range []string{
		"$(date)", "${aws:username}", "$(date +%s)", "$(cat /etc/a/b)", "$(/usr/bin/id)", "$(bin/tool/run)", "$((1/2/3))", "$(HOME)/a/b",
		"$(aws s3 ls)", "$(http://a/b)", "$(A/B)", "$(", "$()", "$$", "é$(é/é/é)",
	} {
		parts, err := reference.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, []reference.Part{{Text: text}}, parts)
	}
}

func TestADoubledDollarWritesALiteral(t *testing.T) {
	parts, err := reference.Parse("$$(Secret/a/b) $$$(aws:nothing")
	require.NoError(t, err)
	assert.Equal(t, []reference.Part{{Text: "$(Secret/a/b) $$(aws:nothing"}}, parts)
}

func TestAMistakenReferenceSaysHowToWriteIt(t *testing.T) {
	for text, words := range map[string]string{
		"$(aws:account)":                            "accountId, region, partition",
		"$(cairn:names)":                            "cluster, namespace",
		"$(S3Bucket/assets)":                        "write $(S3Bucket/NAME/KEY)",
		"$(S3Bucket/Assets/arn)":                    "in lower case",
		"$(s3bucket/assets/arn)":                    "spelled S3Bucket",
		"$(configMap/a/b)":                          "spelled ConfigMap",
		"$(S3Bucket/assets/arn":                     "no closing parenthesis",
		"$(other/Secret/db/password)":               "own namespace",
		"$(other/ConfigMap/a/b)":                    "own namespace",
		"$(split:Secret/a/b)":                       "split: takes",
		"$(split:date)":                             "split: takes",
		"$(self/a/b)":                               "$(self/OUTPUT)",
		"$(ssm:/shop/../admin)":                     "parameter's name",
		"$(ssm:/shop/a}}{{)":                        "a character that names cannot have",
		"$(secretsmanager:arn:aws:a)":               "secret's name",
		"$(secretsmanager:shop/db#a:b)":             "secret's name",
		"$(ssm:/" + strings.Repeat("a", 2000) + ")": "longer than 1024",
	} {
		_, err := reference.Parse(text)
		require.ErrorContains(t, err, words)
		assert.Contains(t, err.Error(), "write $$(")
		assert.Less(t, len(err.Error()), 300)
	}
}

// Each input would take hours if the parser went back over what it had read.
func TestMegabytesOfNearMissesAreRead(t *testing.T) {
	for _, piece := range []string{"$(", "$(a/b/c)", "$(a", "$$(", "$(aws:region)"} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		parts, err := reference.Parse(text)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(write(parts)), len(text))
	}
}

func write(parts []reference.Part) string {
	var text strings.Builder
	for _, part := range parts {
		if part.Ref != nil {
			text.WriteString(part.Ref.String())
		}
		text.WriteString(reference.Escape(part.Text))
	}
	return text.String()
}

func FuzzParse(f *testing.F) {
	for text := range forms {
		f.Add("$$(" + text + "$(date)$")
	}
	f.Fuzz(func(t *testing.T, text string) {
		escaped, err := reference.Parse(reference.Escape(text))
		require.NoError(t, err)
		if text != "" {
			require.Equal(t, []reference.Part{{Text: text}}, escaped)
		}
		parts, err := reference.Parse(text)
		if err != nil {
			return
		}
		again, err := reference.Parse(write(parts))
		require.NoError(t, err)
		require.Equal(t, parts, again)
	})
}
