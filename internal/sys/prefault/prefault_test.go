package prefault

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestContentStays(t *testing.T) {
	want := bytes.Repeat([]byte{1, 2, 3}, worthBytes)
	data := bytes.Clone(want)
	for _, part := range [][]byte{nil, data[:5], data[7 : 7+worthBytes], data} {
		ForWriting(part)
		require.True(t, bytes.Equal(want, data))
	}
}
