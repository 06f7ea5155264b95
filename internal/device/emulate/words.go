package emulate

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// quadBytes is the size of four words, which a device accesses with one instruction.
const quadBytes = 16

func isMatrixAccess(op *ir.Op) bool {
	return op.Is(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix)
}

// IsQuadAccess reports whether op loads or stores a vector of whole, aligned groups of four words.
func IsQuadAccess(op *ir.Op) bool { return coversUnits(op, quadBytes) }

// coversUnits reports whether op loads or stores a vector of whole, aligned units of so many bytes.
func coversUnits(op *ir.Op, bytes int64) bool {
	if !op.Is(vector.Load, vector.Store) || op.IntAttr("alignment") < bytes {
		return false
	}
	t := op.Arg(0).Type()
	if op.Is(vector.Load) {
		t = op.Result(0).Type()
	}
	return t.NumElements()*int64(t.Elem().Bytes())%bytes == 0
}

// prefersWords reports whether narrow elements are better packed in words although the device could access
// them singly: some access is wide, and none would have to write a part of a word, but at the edges of wide stores.
func prefersWords(accesses []*ir.Op) bool {
	wide := func(op *ir.Op) bool { return coversUnits(op, 4) }
	storesWide := slices.ContainsFunc(accesses, func(op *ir.Op) bool { return op.Is(vector.Store) && wide(op) })
	return slices.ContainsFunc(accesses, wide) && !slices.ContainsFunc(accesses, func(op *ir.Op) bool {
		if isMatrixAccess(op) {
			return op.IntAttr("alignment") < 4
		}
		return !op.Is(memref.Load, vector.Load) && !storesWide
	})
}

// LikeAccess gives an access to words the attributes of the access op that it stands for.
func LikeAccess(access, op *ir.Op) {
	for _, name := range []string{"alignment", launch.InBoundsAttr, launch.TexelAttr} {
		access.SetAttr(name, op.Attr(name))
	}
}

// firstCell returns the cell where a wide access starts. Dividing the terms of index keeps its constant apart, which becomes a free offset.
func (s *storage) firstCell(index val) *ir.Value {
	if cells, rest := linear.Of(index.Value).Split(int64(s.perCell())); rest.Is(0) {
		return cells.Emit(s.b.Builder)
	}
	return s.cellOf(index).Value
}

// loadWords returns the words that hold the n packed elements of the vector.load op.
func (s *storage) loadWords(op *ir.Op, index val, n int) (words []val) {
	count := n / s.perCell()
	if !IsQuadAccess(op) {
		for i := range count {
			words = append(words, s.loadCell(s.cellOf(index).Add(i)))
		}
		return words
	}
	v := vector.NewLoad(s.b.Builder, ir.VectorType(s.cell, int64(count)), s.root, s.firstCell(index))
	LikeAccess(v.Op(), op)
	for i := range count {
		words = append(words, s.b.Of(vector.NewExtract(s.b.Builder, v, i)))
	}
	return words
}

func (s *storage) storeWords(op *ir.Op, index val, words []val) {
	if IsQuadAccess(op) {
		LikeAccess(vector.NewStore(s.b.Builder, vector.NewFromElements(s.b.Builder, formula.Values(words...)...), s.root, s.firstCell(index)), op)
		return
	}
	for i, word := range words {
		s.storeCell(word, s.cellOf(index).Add(i))
	}
}

// matrixAccess makes the index and the stride of a matrix count cells.
func (s *storage) matrixAccess(op *ir.Op, index val) {
	if !s.isPacked() {
		return
	}
	lead, perCell := op.IntAttr("leadDimension"), int64(s.perCell())
	if lead%perCell != 0 {
		panic(op.Errorf("needs a leadDimension that is a multiple of %d", perCell))
	}
	op.SetAttr("leadDimension", ir.IntAttr(ir.Index, lead/perCell)).SetArg(op.NumArgs()-1, s.firstCell(index))
}
