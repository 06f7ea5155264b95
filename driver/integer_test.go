package driver

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/program"
)

func TestIntegerOps(t *testing.T) {
	for _, c := range []struct {
		op         program.Op
		width      int
		a, b, want int64
	}{
		{"addi", 8, 200, 100, 44}, {"addi", 1, 1, 1, 0}, {"subi", 32, 0, 1, -1}, {"muli", 16, 256, 257, 256},
		{"mulhighui", 8, -1, -1, 254}, {"mulhighui", 64, -1, 2, 1},
		{"mulhighsi", 32, -1 << 31, 4, -2}, {"mulhighsi", 64, -1, 2, -1}, {"mulhighsi", 64, -1 << 62, -8, 2},
		{"divsi", 8, -7, 2, -3}, {"divui", 8, -7, 2, 124}, {"divsi", 64, math.MinInt64, -1, math.MinInt64},
		{"ceildivsi", 64, -7, 2, -3}, {"ceildivsi", 64, -7, -2, 4}, {"ceildivui", 64, -1, 2, math.MinInt64},
		{"floordivsi", 32, -7, 2, -4}, {"floordivsi", 32, -8, 2, -4}, {"remsi", 8, -7, 3, -1}, {"remui", 8, -7, 5, 4},
		{"andi", 8, 6, 3, 2}, {"ori", 8, 6, 3, 7}, {"xori", 1, 1, -1, 0},
		{"shli", 8, 3, 7, 128}, {"shrsi", 8, -8, 1, -4}, {"shrui", 8, -8, 1, 124},
		{"minsi", 8, -1, 1, -1}, {"minui", 8, -1, 1, 1}, {"maxsi", 8, -1, 1, 1}, {"maxui", 8, -1, 1, -1},
		{"eq", 8, 256, 0, 1}, {"ne", 8, 1, 1, 0}, {"slt", 1, 1, 0, 1}, {"sle", 8, 1, -1, 0}, {"sgt", 8, 1, -1, 1},
		{"sge", 8, -1, -1, 1}, {"ult", 8, 1, -1, 1}, {"ule", 8, -1, 1, 0}, {"ugt", 8, -1, 1, 1}, {"uge", 8, 1, -1, 0},
	} {
		got, err := integerOp(c.op, uint64(c.a), uint64(c.b), c.width)
		require.NoError(t, err)
		assert.Equal(t, truncate(uint64(c.want), c.width), got, "%+v", c)
	}
	_, err := integerOp(program.OpRemSI, 1, 256, 8)
	assert.EqualError(t, err, "integer division by zero")
}
