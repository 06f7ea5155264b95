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

// Panel is the part of a factor that a workgroup holds, Extent by Depth elements.
type Panel struct {
	Elem *ir.Type
	// The factor is read Width elements at a time, along the depth if ReadsDeep and otherwise along its side.
	Width     int64
	ReadsDeep bool
	// Packed is set if it is read from a copy of a constant that lies along its side.
	Packed bool
	// The panel's lines are Pitch elements apart, and run along the depth if LiesDeep. Size counts the padding too.
	LiesDeep    bool
	Pitch, Size int64
}

// Panel returns the layout for one side of p.
func (s *Schedule) Panel(k *kernel.Kernel, p *kernel.Product, side int, t *target.Target) Panel {
	b, f := &s.Block, p.Factors[side]
	a := f.Sources[0]
	elem, along, length := a.Root.Type().Elem(), f.Fastest(), b.Extent(side)
	panel, width := Panel{Elem: p.Sum, Width: 1}, LoadWidth(elem)
	if deep := p.Depth[len(p.Depth)-1]; !a.Strides[along].Is(1) && (a.Strides[deep].Is(1) || !a.Strides[along].Is(2)) {
		panel.ReadsDeep, along, length = true, deep, b.Depth
	}
	if length%width == 0 && inVectors(k, a, along, width) {
		panel.Width = width
	}
	// A panel that is read along its depth is stored an element at a time, unless it feeds cooperative matrices.
	slow := panel.Width == 1 || panel.ReadsDeep && !b.Cooperative() && !b.Words
	if s.Pack && slow && packable(k, a, t) && a.Uses(f.Fastest()) && k.Loops[f.Fastest()].Size.MultipleOf(width) && b.Extent(side)%width == 0 {
		panel.Packed, panel.ReadsDeep, panel.Width = true, false, width
	}
	if b.Cooperative() {
		panel.Elem, panel.LiesDeep = elem, panel.ReadsDeep
	}
	lines, line := b.Depth/b.PerElement(), b.Extent(side)
	if panel.LiesDeep {
		lines, line = line, lines
	}
	padding := int64(VectorBytes / panel.Elem.Bytes())
	panel.Pitch = max(line, padding) + padding
	panel.Size = lines * panel.Pitch
	return panel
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
	b := &s.Block
	bytes := b.Scratch() * int64(p.Sum.Bytes())
	for side := range p.Factors {
		panel := s.Panel(k, p, side, t)
		bytes += b.Copies() * panel.Size * int64(panel.Elem.Bytes())
	}
	return bytes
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

// inWords reports whether p multiplies plain bytes, four of which lie along its depth wherever one does.
func inWords(k *kernel.Kernel, p *kernel.Product) bool {
	isByte := func(f kernel.Factor) bool { return matrixOperand(f) == "si8" || matrixOperand(f) == "ui8" }
	return p.Sum == ir.I32 && isByte(p.Factors[0]) && isByte(p.Factors[1]) && k.Loops[p.Depth[len(p.Depth)-1]].Size.MultipleOf(4)
}

// matrixOperand names the type that a matrix would hold the factor in. It is empty if the factor needs decoding.
func matrixOperand(f kernel.Factor) string {
	cast, plain := f.Cast()
	switch elem := f.Sources[0].Root.Type().Elem(); {
	case !plain:
		return ""
	case elem == ir.I8 && cast == arith.ExtUI:
		return "ui8"
	case elem == ir.I8:
		return "si8"
	default:
		return elem.String()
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
	case b.Words && (b.Cooperative() || !inWords(k, p)):
		return errors.New("the factors do not fill words")
	case !isPowerUpTo(b.Depth, 256) || !isPowerUpTo(b.Unroll, b.Depth) || b.Unroll < max(b.Matrix.K, b.PerElement()):
		return errors.New("the depth of the block is not possible")
	case !isPowerUpTo(b.Workers[0], 256) || !isPowerUpTo(b.Workers[1], 256) || !isPowerUpTo(b.Fragments[0], 4) || !isPowerUpTo(b.Fragments[1], 4):
		return errors.New("the size of the block is not possible")
	case s.Lanes != b.lanes(t) || s.Lanes > int64(min(t.MaxWorkgroupInvocations, t.MaxWorkgroupSize[0])):
		return errors.New("the workgroup size is not possible")
	case !b.Cooperative() && b.Fragments[0]*b.Fragments[1]*b.Unroll/b.PerElement()*VectorWidth*VectorWidth > maxPoints/8:
		return errors.New("the block is unrolled too far")
	case s.sharedBytes(k, p, t) > int64(t.MaxSharedBytes):
		return errors.New("the panels do not fit in workgroup memory")
	case !s.tileFitsFragment(k, p) || !s.keepsPointsApart(k):
		return errors.New("the tile does not fit in a fragment")
	}
	for side := range p.Factors {
		if b.Extent(side)*b.Depth > maxLoads*s.Lanes*s.Panel(k, p, side, t).Width {
			return errors.New("the panels are too large for the workgroup")
		}
	}
	return nil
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
