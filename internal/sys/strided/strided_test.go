package strided

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStreamPicksWhatTheLayoutSays(t *testing.T) {
	const rows, columns, size = 1030, 1100, 8
	from := make([]byte, rows*columns*size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(from)
	var s Stream
	for name, l := range map[string]Layout{
		"whole":      {0, []int64{rows, columns}, []int64{columns, 1}},
		"panels":     {0, []int64{17, columns, 64}, []int64{64 * columns, 1, columns}},
		"transposed": {0, []int64{columns, rows}, []int64{1, columns}},
		"reversed":   {rows*columns + 5, []int64{1, rows*columns + 9}, []int64{0, -1}},
		"before":     {-3, []int64{2, 8}, []int64{columns, 1}},
		"outside":    {rows * columns * 2, []int64{4}, []int64{1}},
		"scalar":     {Offset: 7},
	} {
		want := make([]byte, l.Count()*size)
		for i := range l.Count() {
			at := l.Offset
			for d, rest := len(l.Sizes)-1, i; d >= 0; d-- {
				at, rest = at+rest%l.Sizes[d]*l.Strides[d], rest/l.Sizes[d]
			}
			if at >= 0 && at < rows*columns {
				copy(want[i*size:][:size], from[at*size:])
			}
		}
		var got []byte
		require.NoError(t, s.Copy(l, bytes.NewReader(from), rows*columns, size, func(offset int64, data []byte) error {
			assert.EqualValues(t, len(got), offset)
			assert.LessOrEqual(t, len(data), wholeBytes)
			got = append(got, data...)
			return nil
		}))
		assert.True(t, bytes.Equal(want, got), name)
	}
}
