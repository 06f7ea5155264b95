package schedule

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Cut says which points of the depth a panel holds: one of the Slow loops, so many Points of the Loops, which are
// numbered as one, and all of the Whole ones. With a single loop in Loops, an address is what an invocation
// works out once plus what all of them add at each trip. With more, each load divides.
type Cut struct {
	Slow, Loops, Whole []int
	Points             int64
}

// order returns the loops of the depth, the fastest last.
func (b *Block) order(p *kernel.Product) []int {
	i := len(p.Depth) - 1 - b.Along
	return slices.Concat(p.Depth[:i], p.Depth[i+1:], p.Depth[i:i+1])
}

// Cut returns that of the block's panels.
func (b *Block) Cut(k *kernel.Kernel, p *kernel.Product) Cut {
	loops, points := b.order(p), b.Depth
	n := len(loops)
	for ; n > 1; n-- {
		size := k.Loops[loops[n-1]].Size
		if !size.IsConst() || points%size.C != 0 {
			break
		}
		points /= size.C
	}
	if k.Loops[loops[n-1]].Size.MultipleOf(points) {
		return Cut{loops[:n-1], loops[n-1 : n], loops[n:], points}
	}
	return Cut{nil, loops[:n], loops[n:], points}
}

// Panel is the part of a factor that a workgroup holds, Extent by Depth elements.
type Panel struct {
	Elem   *ir.Type
	Extent int64
	// The factor is read Width elements at a time, along the depth if ReadsDeep and otherwise along its side.
	Width     int64
	ReadsDeep bool
	// A piece is what an invocation moves at once: PieceSide by PieceDepth elements. The panel has Pieces of them.
	PieceSide, PieceDepth, Pieces int64
	// Packed is set if it is read from a copy of a constant that lies along its side.
	Packed bool
	// The panel's lines are Pitch elements apart, and run along the depth if LiesDeep. Size counts the padding too.
	LiesDeep    bool
	Pitch, Size int64
}

// Panels returns the layouts for the two sides of p.
func (s *Schedule) Panels(k *kernel.Kernel, p *kernel.Product, t *target.Target) (panels [2]Panel) {
	for side, f := range p.Factors {
		panels[side] = s.Block.panel(k, p, side, s.Pack && packable(k, f.Sources[0], t))
	}
	return panels
}

func (b *Block) panel(k *kernel.Kernel, p *kernel.Product, side int, mayPack bool) Panel {
	f, depth := p.Factors[side], b.order(p)
	a, deep := f.Sources[0], depth[len(depth)-1]
	panel, width := Panel{Elem: p.Sum, Extent: b.Extent(side), Width: 1}, LoadWidth(a.Root.Type().Elem())
	along, length := deep, b.Depth
	panel.ReadsDeep = len(f.Side) == 0 || !a.Strides[f.Fastest()].Is(1) && (a.Strides[deep].Is(1) || !a.Strides[f.Fastest()].Is(2))
	if !panel.ReadsDeep {
		along, length = f.Fastest(), panel.Extent
	}
	if length%width == 0 && inVectors(k, a, along, width) {
		panel.Width = width
	}
	// A panel that is read along its depth is stored an element at a time, unless it feeds cooperative matrices.
	slow := panel.Width == 1 || panel.ReadsDeep && !b.Cooperative() && !b.Words
	if mayPack && slow && a.Uses(f.Fastest()) && k.Loops[f.Fastest()].Size.MultipleOf(width) && panel.Extent%width == 0 {
		panel.Packed, panel.ReadsDeep, panel.Width = true, false, width
	}
	if b.Cooperative() {
		narrow, _ := f.Narrow()
		panel.Elem, panel.LiesDeep = narrow.Type(), panel.ReadsDeep
	}
	panel.PieceSide, panel.PieceDepth = panel.Width, b.PerElement()
	if panel.Width == 1 && !b.Cooperative() && !b.Words {
		panel.PieceDepth = window(k, b.Cut(k, p).Whole)
	} else if panel.ReadsDeep {
		panel.PieceSide, panel.PieceDepth = 1, max(panel.Width, b.PerElement())
	}
	panel.Pieces = panel.Extent * b.Depth / (panel.PieceSide * panel.PieceDepth)
	return panel.laidOut(b.Depth / b.PerElement())
}

// window returns the points of as many of the last loops as an invocation may load from one address.
func window(k *kernel.Kernel, loops []int) int64 {
	const most = 9
	points := int64(1)
	for _, loop := range slices.Backward(loops) {
		if points*k.Loops[loop].Size.C > most {
			break
		}
		points *= k.Loops[loop].Size.C
	}
	return points
}

func (p Panel) laidOut(depth int64) Panel {
	lines, line := depth, p.Extent
	if p.LiesDeep {
		lines, line = line, lines
	}
	padding := LoadWidth(p.Elem)
	p.Pitch = max(line, padding) + padding
	p.Size = lines * p.Pitch
	return p
}

func (p Panel) bytes() int64 { return p.Size * int64(p.Elem.Bytes()) }

// loads returns those of an invocation for one panel, and the registers that they fill.
func (p Panel) loads(lanes int64) (loads, registers int64) {
	loads = ceilDiv(p.Pieces, lanes) * p.PieceSide * p.PieceDepth / p.Width
	return loads, loads * min(p.Width, VectorWidth)
}
