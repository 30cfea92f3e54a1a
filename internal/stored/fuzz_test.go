package stored_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Anyone who may update a stack can write its record. Whatever is read from one must survive being written and read again.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{
		"account=0a1b2c3d&default=Retain&deletion=Delete&outputs=11223344&p0123456=abc&uses=shop:SQSQueue:orders",
		"uses=a%3Ab:c:d&uses=::&uses=a+b:%26:%25&deletion=%zz;&p=&p=2&later=1",
		strings.Repeat("uses=shop:S3Bucket:assets&", 200),
		"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := stored.ReadRecord(map[string]string{stored.ParameterFingerprint: "f", stored.ParameterRecord: text})
		written := stored.WriteRecord(read)
		again := stored.ReadRecord(written)
		require.Equal(t, written, stored.WriteRecord(again))

		kept, all := again.Uses, read.Uses
		read.Uses, again.Uses = nil, nil
		require.Equal(t, read, again)
		require.Subset(t, all, kept)
		size := len(written[stored.ParameterRecord])
		if len(kept) > 0 {
			require.LessOrEqual(t, size, stored.MaxParameterValue)
		}
		if size+3*len(text) < stored.MaxParameterValue {
			require.Equal(t, all, kept, "there was room for all")
		}
	})
}

// A revision opens whole and within its limit, or not at all.
func FuzzRevision(f *testing.F) {
	packed := stored.PackRevision(v1alpha1.BlueprintSpec{Template: "Resources: {}"}, "a").Template
	var bomb bytes.Buffer
	writer := gzip.NewWriter(&bomb)
	_, err := writer.Write(make([]byte, stored.MaxRevisionBytes+1))
	require.NoError(f, err)
	require.NoError(f, writer.Close())
	for _, seed := range [][]byte{packed, packed[:len(packed)-3], bytes.Repeat(packed, 3), bomb.Bytes(), nil} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		spec, err := stored.UnpackRevision("Widget", v1alpha1.BlueprintRevision{Template: data})
		if err != nil {
			require.Empty(t, spec.Template)
			return
		}
		require.LessOrEqual(t, len(spec.Template), stored.MaxRevisionBytes)
		again, err := stored.UnpackRevision("Widget", stored.PackRevision(spec, "a"))
		require.NoError(t, err)
		require.Equal(t, spec, again)
	})
}
