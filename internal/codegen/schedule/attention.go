package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Halves is what the block of a [kernel.Attention] comes to. Its Workers are always invocations, which have Fragments of the
// scores in their registers. Its Matrix and its Depth are for the first product, and for the second as far as they suit it.
type Halves struct {
	Scores, Values Half
	// Table is the layout of a block of scores, or of results, in workgroup memory.
	Table Panel
	// Exchange is the elements of workgroup memory through which the invocations of a row combine values, or 0 if they shuffle.
	Exchange int64
}

// Half is one of the two products.
type Half struct {
	// Block computes it, and Held is how the invocations then hold it. They differ if Block has a Matrix.
	Block, Held Block
	// The rows' panel of the second product has the weights of all keys of the block.
	Panels [2]Panel
}

// Halves returns those of a schedule that passes [Schedule.Check].
func (s *Schedule) Halves(k *kernel.Kernel, a *kernel.Attention, t *target.Target) (h Halves) {
	scores := s.Block
	scores.Matrix = target.MatrixShape{}
	keys, values := scores.Extent(kernel.Columns), scores
	values.Fragments[kernel.Columns] = ceilDiv(k.Loops[a.Columns].Size.C, VectorWidth*values.Workers[kernel.Columns])
	h.Scores, h.Values = Half{Block: scores, Held: scores}, Half{Block: values, Held: values}
	h.Table = Panel{Elem: ir.F32, Extent: scores.Extent(kernel.Rows)}.laidOut(keys)
	h.Values.Panels[kernel.Rows] = h.Table
	if s.Block.Cooperative() {
		h.Scores.Block = scores.inMatrices(s.Block.Matrix, t)
	}
	if s.Block.Cooperative() && a.NarrowWeight() != nil && matrixOperand(a.Values.Factors[kernel.Columns]) == "f16" {
		h.Values.Block = values.inMatrices(s.Block.Matrix, t)
		h.Values.Panels[kernel.Rows] = Panel{Elem: ir.F16, Extent: h.Table.Extent, LiesDeep: true}.laidOut(keys)
	} else {
		// A panel of values is then about as large as one of keys.
		depth := min(max(floorPower(scores.Depth*keys/values.Extent(kernel.Columns)), 2), 16, keys)
		h.Values.Block.Depth, h.Values.Block.Unroll = depth, min(depth, scores.Unroll)
	}
	for side := range h.Scores.Panels {
		h.Scores.Panels[side] = h.Scores.Block.panel(k, a.Scores, side, false)
	}
	h.Values.Panels[kernel.Columns] = h.Values.Block.panel(k, a.Values, kernel.Columns, false)
	// Shuffles fix the size of a subgroup, which keeps a driver from trading lanes for registers.
	cramped := t.MinSubgroupSize < t.MaxSubgroupSize && h.registers(t) >= int64(pricesOf(t).Registers)
	if size := int64(t.SubgroupSize); !t.SubgroupShuffle || scores.Workers[1] > size || s.Lanes < size || cramped {
		h.Exchange = h.Table.Extent * scores.Workers[kernel.Columns]
	}
	return h
}

// inMatrices returns a block of the same extents and lanes that has cooperative matrices, if they divide it.
func (b Block) inMatrices(m target.MatrixShape, t *target.Target) Block {
	subgroups, rows, columns := b.lanes(t)/int64(t.SubgroupSize), b.Extent(kernel.Rows)/m.M, b.Extent(kernel.Columns)/m.N
	down := max(min(rows, subgroups), 1)
	across := max(subgroups/down, 1)
	b.Matrix, b.Workers, b.Fragments = m, [2]int64{down, across}, [2]int64{rows / down, columns / across}
	return b
}

// streamed returns the panels that are filled from buffers.
func (h *Halves) streamed() []Panel {
	return []Panel{h.Scores.Panels[kernel.Rows], h.Scores.Panels[kernel.Columns], h.Values.Panels[kernel.Columns]}
}

func (h *Halves) sharedBytes() int64 {
	bytes := h.Table.bytes() + h.Exchange*int64(ir.F32.Bytes())
	if h.Values.Block.Cooperative() {
		bytes += h.Values.Panels[kernel.Rows].bytes()
	}
	for _, panel := range h.streamed() {
		bytes += h.Scores.Block.Copies() * panel.bytes()
	}
	return bytes
}

// registers estimates how many an invocation needs: for one product, beside the results or the maxima and sums of its rows.
func (h *Halves) registers(t *target.Target) int64 {
	rows := h.Values.Held.Fragments[kernel.Rows] * VectorWidth
	results := rows * h.Values.Held.Fragments[kernel.Columns] * VectorWidth
	second := h.Values.Block.registers(h.Values.Panels[kernel.Columns:], t)
	if h.Values.Block.Cooperative() {
		second += results
	}
	return 2*rows + max(results+h.Scores.Block.registers(h.Scores.Panels[:], t), second)
}

// tile returns the points of each loop that an invocation has. If whole is set, it returns those of a workgroup.
func (h *Halves) tile(k *kernel.Kernel, a *kernel.Attention, whole bool) []int64 {
	tile := slices.Repeat([]int64{1}, len(k.Loops))
	set := func(loop int, held *Block, side int) {
		if tile[loop] = held.Extent(side); !whole {
			tile[loop] /= held.Workers[side]
		}
	}
	if a.Queries >= 0 {
		set(a.Queries, &h.Scores.Held, kernel.Rows)
	}
	set(a.Keys, &h.Scores.Held, kernel.Columns)
	set(a.Columns, &h.Values.Held, kernel.Columns)
	return tile
}

func (s *Schedule) checkAttention(k *kernel.Kernel, t *target.Target) error {
	b, a := &s.Block, k.Attention()
	switch {
	case a == nil:
		return errors.New("this chain has no blocks")
	case len(s.Across) > 0 || s.Share != -1 || s.Steps != 1 || s.Align || s.Texel || s.Pack || b.Words || b.Along != 0:
		return errors.New("a block spreads the lanes by itself")
	case !isPowerUpTo(b.Workers[0], 64) || !isPowerUpTo(b.Workers[1], 64) || b.Workers[1] < 4 || !isPowerUpTo(b.Fragments[0], 2) || !isPowerUpTo(b.Fragments[1], 2):
		return errors.New("the size of the block is not possible")
	case s.Lanes != b.Workers[0]*b.Workers[1] || s.Lanes > mostLanes(t):
		return errors.New("the workgroup size is not possible")
	case b.Cooperative() && !slices.Contains(matrixShapes(a.Scores, t), b.Matrix):
		return errors.New("the target has no such cooperative matrix for these operands")
	case !b.validDepth() || !isPowerUpTo(b.Depth, 32) || b.Depth > VectorWidth*b.Workers[1]:
		return errors.New("the depth of the block is not possible")
	}
	h, whole := s.Halves(k, a, t), *s
	whole.Tile = h.tile(k, a, true)
	switch first := &h.Scores.Block; {
	case b.Cooperative() && (first.lanes(t) != s.Lanes || first.Fragments[0] == 0 || VectorWidth*b.Workers[1]%(first.Workers[1]*b.Matrix.N) != 0):
		return errors.New("the cooperative matrices do not divide the block")
	case h.Values.Held.Fragments[kernel.Columns] > 4 || slices.ContainsFunc(h.streamed(), func(p Panel) bool { return p.Pieces > maxLoads*s.Lanes }):
		return errors.New("the panels are too large for the workgroup")
	case h.sharedBytes() > int64(t.MaxSharedBytes):
		return errors.New("the panels do not fit in workgroup memory")
	case !slices.Equal(s.Tile, h.tile(k, a, false)) || !whole.keepsPointsApart(k):
		return errors.New("the tile is not that of the block")
	}
	return s.checkParts(k)
}
