package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Block says how a workgroup computes a block of a [kernel.Product] from panels of its factors in workgroup memory.
// Pairs are for the rows and the columns. The block is cut into fragments: 4 x 4 in the registers of an
// invocation, or cooperative matrices. The schedule's Tile is then the unit in which the other stages run.
type Block struct {
	// Workers is the grid of invocations, or of subgroups if there is a Matrix. Each has Fragments.
	Workers   [2]int64 `json:"workers"`
	Fragments [2]int64 `json:"fragments"`
	// Depth is that of a panel, of which Unroll is multiplied in straight code.
	Depth  int64 `json:"depth"`
	Unroll int64 `json:"unroll"`
	// Along, unless it is 0, puts the loop of the depth that is so far from the last after it.
	Along int `json:"along,omitempty"`
	// Double keeps two panels of each factor, and loads the next while this one is multiplied.
	Double bool `json:"double,omitempty"`
	// Words keeps four steps of 8-bit factors in each element of a panel, for one instruction to multiply.
	Words bool `json:"words,omitempty"`
	// Matrix is the shape of the cooperative matrices, if they are used.
	Matrix target.MatrixShape `json:"matrix,omitzero"`
}

// Cooperative reports whether the fragments are cooperative matrices.
func (b *Block) Cooperative() bool { return b.Matrix != target.MatrixShape{} }

// PerElement returns how many steps of the depth an element of a panel holds.
func (b *Block) PerElement() int64 {
	if b.Words {
		return 4
	}
	return 1
}

// Fragment returns the size of a fragment along a side.
func (b *Block) Fragment(side int) int64 {
	if b.Cooperative() {
		return [2]int64{b.Matrix.M, b.Matrix.N}[side]
	}
	return VectorWidth
}

// Extent returns the size of the block along a side.
func (b *Block) Extent(side int) int64 { return b.Workers[side] * b.Fragments[side] * b.Fragment(side) }

func (b *Block) lanes(t *target.Target) int64 {
	if b.Cooperative() {
		return b.Workers[0] * b.Workers[1] * int64(t.SubgroupSize)
	}
	return b.Workers[0] * b.Workers[1]
}

// inVectors reports whether a loop walks an operand in whole, aligned vectors.
func inVectors(k *kernel.Kernel, a *kernel.Access, loop int, width int64) bool {
	others := slices.Concat(a.Strides[:loop], a.Strides[loop+1:], []linear.Expr{a.Offset, k.Loops[loop].Size})
	return a.Strides[loop].Is(1) && !slices.ContainsFunc(others, func(e linear.Expr) bool { return !e.MultipleOf(width) })
}

// Copies returns how many panels of each factor there are.
func (b *Block) Copies() int64 {
	if b.Double {
		return 2
	}
	return 1
}

// Scratch returns the elements through which the subgroups hand one cooperative matrix each to the later stages.
func (b *Block) Scratch() int64 { return b.Workers[0] * b.Workers[1] * b.Matrix.M * b.Matrix.N }

func (s *Schedule) sharedBytes(k *kernel.Kernel, p *kernel.Product, t *target.Target) int64 {
	bytes := s.Block.Scratch() * int64(p.Sum.Bytes())
	for _, panel := range s.Panels(k, p, t) {
		bytes += s.Block.Copies() * panel.bytes()
	}
	return bytes
}

// registers estimates how many an invocation needs for its sums, their factors, and the next panels.
func (b *Block) registers(panels []Panel, t *target.Target) int64 {
	rows, columns, lanes := b.Fragments[0]*b.Fragment(0), b.Fragments[1]*b.Fragment(1), b.lanes(t)
	held := rows*columns + min(rows, columns) + VectorWidth
	if b.Cooperative() {
		held = rows*columns/int64(t.SubgroupSize) + 3*VectorWidth
	}
	for _, panel := range panels {
		_, registers := panel.loads(lanes)
		held += registers
	}
	return held
}

// matrixShapes returns the cooperative matrices of t that can compute p.
func matrixShapes(p *kernel.Product, t *target.Target) (shapes []target.MatrixShape) {
	operand := matrixOperand(p.Factors[kernel.Rows])
	// A matrix cannot be saved, as a kernel that outruns a loop budget would need.
	if operand != matrixOperand(p.Factors[kernel.Columns]) || t.SubgroupSize == 0 || t.LoopBudget != 0 || t.SlowMatrices {
		return nil
	}
	for _, s := range t.Matrices {
		sized := isPowerUpTo(s.M, 64) && isPowerUpTo(s.N, 64) && isPowerUpTo(s.K, 64) && min(s.M, s.N, s.K) >= VectorWidth
		if sized && s.Operand == operand && s.Result == p.Sum.String() && s.M*s.N >= VectorWidth*int64(t.SubgroupSize) {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// inWords reports whether p multiplies bytes, four of which lie along its depth wherever one does.
func (b *Block) inWords(k *kernel.Kernel, p *kernel.Product) bool {
	depth := b.order(p)
	return multipliesBytes(p) && k.Loops[depth[len(depth)-1]].Size.MultipleOf(4)
}

func multipliesBytes(p *kernel.Product) bool {
	isByte := func(f kernel.Factor) bool { return matrixOperand(f) == "si8" || matrixOperand(f) == "ui8" }
	return p.Sum == ir.I32 && isByte(p.Factors[0]) && isByte(p.Factors[1])
}

// matrixOperand names the type that a matrix would hold the factor in, without rounding it.
func matrixOperand(f kernel.Factor) string {
	switch v, cast := f.Narrow(); {
	case v.Type() == ir.I8 && cast == arith.ExtUI:
		return "ui8"
	case v.Type() == ir.I8:
		return "si8"
	default:
		return v.Type().String()
	}
}

func isPowerUpTo(n, limit int64) bool { return n > 0 && n <= limit && n&(n-1) == 0 }

// maxLoads bounds the loads with which an invocation fills its part of a panel.
const maxLoads = 32

func (s *Schedule) checkBlock(k *kernel.Kernel, t *target.Target) error {
	b, p := &s.Block, k.Product()
	switch {
	case p == nil:
		return errors.New("only a sum of products has blocks")
	case len(s.Across) > 0 || s.Share != -1 || s.Steps != 1 || s.Align || s.Texel:
		return errors.New("a block spreads the lanes by itself")
	case b.Cooperative() && !slices.Contains(matrixShapes(p, t), b.Matrix):
		return errors.New("the target has no such cooperative matrix for these operands")
	case b.Along < 0 || b.Along >= len(p.Depth):
		return errors.New("the depth has no such loop")
	case b.Words && (b.Cooperative() || !b.inWords(k, p)):
		return errors.New("the factors do not fill words")
	case !b.validDepth():
		return errors.New("the depth of the block is not possible")
	case !isPowerUpTo(b.Workers[0], 256) || !isPowerUpTo(b.Workers[1], 256) || !isPowerUpTo(b.Fragments[0], 4) || !isPowerUpTo(b.Fragments[1], 4):
		return errors.New("the size of the block is not possible")
	case s.Lanes != b.lanes(t) || s.Lanes > mostLanes(t):
		return errors.New("the workgroup size is not possible")
	case !b.Cooperative() && b.Fragments[0]*b.Fragments[1]*b.Unroll/b.PerElement()*VectorWidth*VectorWidth > maxPoints/8:
		return errors.New("the block is unrolled too far")
	case s.sharedBytes(k, p, t) > int64(t.MaxSharedBytes):
		return errors.New("the panels do not fit in workgroup memory")
	case !s.tileFitsFragment(k, p) || !s.keepsPointsApart(k):
		return errors.New("the tile does not fit in a fragment")
	}
	for _, panel := range s.Panels(k, p, t) {
		if panel.Extent*b.Depth > maxLoads*s.Lanes*panel.Width {
			return errors.New("the panels are too large for the workgroup")
		}
	}
	return nil
}

// validDepth takes any depth for plain fragments, so that a panel can hold whole windows of a convolution.
func (b *Block) validDepth() bool {
	unit := max(b.Matrix.K, b.PerElement())
	return b.Unroll >= unit && b.Depth >= b.Unroll && b.Depth <= 256 && b.Depth%b.Unroll == 0 && (unit == 1 || isPowerUpTo(b.Depth, 256))
}

func (s *Schedule) tileFitsFragment(k *kernel.Kernel, p *kernel.Product) bool {
	for loop, n := range s.Tile {
		wide := loop == p.Factors[kernel.Columns].Fastest() || loop == p.Factors[kernel.Rows].Fastest() && !s.Block.Cooperative()
		if n != 1 && (!wide || !isPowerUpTo(n, VectorWidth)) {
			return false
		}
	}
	return len(s.Tile) == len(k.Loops)
}

// Blocked reports whether s has a block.
func (s *Schedule) Blocked() bool { return s.Block != Block{} }
