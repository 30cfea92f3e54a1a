package stored

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestWritersAreAddedToARecordAndChangeNothingElse(t *testing.T) {
	before := map[string]string{
		ParameterFingerprint: "f", "Own": "value",
		ParameterRecord: "account=a&default=Retain&deletion=Delete&outputs=o&p1234567=seal&uses=shop:SQSQueue:jobs",
	}
	require.Zero(t, WritersOf(ReadRecord(before)))

	writers := Writers{IDs: []string{"bbbbbbbb", "aaaaaaaa"}, Disputed: true, Disputes: 2}
	after := WithWriters(before, writers)
	require.Equal(t, map[string]string{
		ParameterFingerprint: "f", "Own": "value",
		ParameterRecord: "account=a&default=Retain&deletion=Delete&outputs=o&p1234567=seal" +
			"&writers=bbbbbbbb.aaaaaaaa&disputes=2&disputed&uses=shop:SQSQueue:jobs",
	}, after)
	require.Equal(t, writers, WritersOf(ReadRecord(after)))
	require.Equal(t, before, WithWriters(after, Writers{}))
}

func TestWritersNeverMakeARecordTooLong(t *testing.T) {
	writers := Writers{IDs: []string{WriterID("uid")}}
	var crowded Record
	for i := range 500 {
		crowded.Uses = append(crowded.Uses, v1alpha1.ObjectReference{Namespace: "shop", Kind: "SQSQueue", Name: strconv.Itoa(i)})
	}
	written := WithWriters(WriteRecord(crowded), writers)
	require.LessOrEqual(t, len(written[ParameterRecord]), MaxParameterValue)
	require.Equal(t, writers, WritersOf(ReadRecord(written)), "they come before what the stack uses")

	room := MaxParameterValue - len(WriteRecord(Record{})[ParameterRecord])
	full := WriteRecord(Record{Account: strings.Repeat("a", room)})
	require.Equal(t, full, WithWriters(full, writers))
}

func TestTheLatestWriterComesFirstAndOnce(t *testing.T) {
	var w Writers
	for _, id := range []string{"a", "b", "b", "c", "a", "d", "e"} {
		w = w.After(id)
	}
	require.Equal(t, []string{"e", "d", "a", "c"}, w.IDs)
	require.Equal(t, "e", w.Latest())
	require.Equal(t, "d", w.Other("e"))
	require.Equal(t, "e", w.Other("d"))
}
