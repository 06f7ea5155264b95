package ir

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecodeHexJudgesEveryByteInEveryPlace(t *testing.T) {
	for c := range 256 {
		// Two vectors, two words and a rest.
		sample := hex.EncodeToString([]byte("The quick brown fox jumps over the lazy dog, 0123456789 times!\xfe\xab")) + "09afAF5c7E31b2D4e6"
		for at := range len(sample) {
			digits := []byte(sample)
			digits[at] = byte(c)
			want, err := hex.DecodeString(string(digits))
			got, ok := decodeHex(digits)
			require.Equal(t, err == nil, ok, "%q", digits)
			if ok {
				require.Equal(t, want, got)
			}
		}
	}
}

func TestDecodeHexInSeveralJobs(t *testing.T) {
	want := bytes.Repeat([]byte{1, 0xfe, 0x30, 0x9a, 7}, hexJobBytes/2)
	digits := hex.AppendEncode(nil, want)
	got, ok := decodeHex(digits)
	require.True(t, ok)
	require.Equal(t, want, got)
	_, ok = decodeHex(digits[1:])
	require.False(t, ok, "an odd number of digits")
	digits[len(digits)/2] = 'g'
	_, ok = decodeHex(digits)
	require.False(t, ok)
}
