package untile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// slice is a memref as a box in its base, which is the same in all trips, or is private.
type slice struct {
	base    *ir.Value
	private *private
	dims    []dim
}

// dim is what a slice has of one dimension of its base.
type dim struct {
	offset, size linear.Expr
	// hidden dimensions have the size 1, and are not in the memref's type.
	hidden bool
	// subscript is the entry of the indexing map, if the slice is an operand.
	subscript *ir.AffineExpr
}

// private is a buffer that each trip allocates. It has a hidden first dimension, where it can grow to hold all trips.
type private struct {
	op    *ir.Op
	sizes []linear.Expr
	// along is the dimension in which the trips will lie side by side, each taking tile.
	// If tile is nil, all trips compute the same contents.
	along int
	tile  *tile
	// whole is the buffer for all trips.
	whole *ir.Value
}

// maxPrivate is the most elements that a buffer may grow to, unless the loop has an operand as large.
// A program may be tiled just so that a result need not be stored.
const maxPrivate = 1 << 24

// sliceOf returns nil for a memref that varies in another way than a subview does.
func (l *loop) sliceOf(v *ir.Value) *slice {
	switch op := v.Op(); {
	case v.Type().IsUnranked():
		return nil
	case op.Is(memref.Cast) && !op.Arg(0).Type().IsUnranked():
		return l.sliceOf(op.Arg(0))
	case op.Is(memref.SubView) && !slices.ContainsFunc(linear.Mixed(op, "strides"), func(e linear.Expr) bool { return !e.Is(1) }):
		s := l.sliceOf(op.Arg(0))
		if s != nil {
			s.narrow(op)
		}
		return s
	case !l.varies[v]:
		s := &slice{base: v}
		for _, size := range view.Sizes(ir.Before(l.op), v) {
			s.dims = append(s.dims, dim{size: size})
		}
		return s
	}
	i := slices.IndexFunc(l.privates, func(p *private) bool { return p.op == v.Op() })
	if i < 0 {
		return nil
	}
	s := &slice{base: v, private: l.privates[i]}
	for d, size := range s.private.sizes {
		s.dims = append(s.dims, dim{size: size, hidden: d == 0})
	}
	return s
}

// shown returns the dimensions that the memref's type has.
func (s *slice) shown() (dims []*dim) {
	for d := range s.dims {
		if !s.dims[d].hidden {
			dims = append(dims, &s.dims[d])
		}
	}
	return dims
}

func (s *slice) narrow(subview *ir.Op) {
	offsets, sizes := linear.Mixed(subview, "offsets"), linear.Mixed(subview, "sizes")
	kept := shaped.SliceOf(subview).Kept(subview.Result(0).Type().Shape())
	for i, d := range s.shown() {
		d.offset, d.size, d.hidden = d.offset.Add(offsets[i]), sizes[i], !slices.Contains(kept, i)
	}
}

// moves returns the advance of a dimension of s.
func (l *loop) moves(s *slice, d int) (by int64, ok bool) {
	if p := s.private; p != nil && p.tile != nil && p.along == d {
		return p.tile.full, s.dims[d].offset.Is(0) && s.dims[d].size.Equal(p.tile.size)
	} else if p != nil {
		return 0, l.fixed(s.dims[d].offset)
	}
	return l.advance(s.dims[d].offset)
}

// wholeSizes returns the sizes of the buffer for all trips.
func (p *private) wholeSizes() []linear.Expr {
	sizes := slices.Clone(p.sizes)
	if p.tile != nil {
		sizes[p.along] = p.tile.whole
	}
	if p.tile == nil || p.along > 0 {
		return sizes[1:]
	}
	return sizes
}

// privatesFit reports whether each private buffer can be allocated once for all trips.
func (l *loop) privatesFit() bool {
	for _, p := range l.privates {
		sizes, elements := p.wholeSizes(), 1.0
		for _, size := range sizes {
			if !l.fixed(size) || l.mayBeEmpty && !nonNegative(size) {
				return false
			}
			elements *= float64(max(size.Bounds().Hi, 1))
		}
		if elements > maxPrivate && !l.hasOperandWith(sizes) {
			return false
		}
	}
	return true
}

// hasOperandWith reports whether some operand that is not private has all of sizes among its own, over all trips.
func (l *loop) hasOperandWith(sizes []linear.Expr) bool {
	for _, s := range l.stages {
		for _, operand := range s.operands {
			if operand == nil || operand.private != nil {
				continue
			}
			missing := slices.Clone(sizes)
			for d := range operand.dims {
				size, _ := l.wholeSize(s, operand, d)
				if i := slices.IndexFunc(missing, func(e linear.Expr) bool { return sameSize(e, size) }); i >= 0 {
					missing = slices.Delete(missing, i, i+1)
				}
			}
			if len(missing) == 0 {
				return true
			}
		}
	}
	return false
}

// sameSize is [linear.Expr.Equal], but knows two ops that ask for the same dimension of a memref.
func sameSize(e, f linear.Expr) bool {
	if len(e.Terms) == 1 && len(f.Terms) == 1 && e.C == f.C && e.Terms[0].K == f.Terms[0].K {
		if x, y := e.Terms[0].V.DefinedBy(memref.Dim), f.Terms[0].V.DefinedBy(memref.Dim); x != nil && y != nil {
			return x.Arg(0) == y.Arg(0) && linear.Of(x.Arg(1)).Equal(linear.Of(y.Arg(1)))
		}
	}
	return e.Equal(f)
}

func (l *loop) allocate(p *private) {
	b := ir.Before(p.op)
	shape, dynamic := shaped.Split(linear.EmitMixed(b, p.wholeSizes()...))
	p.whole = memref.NewAlloc(b, ir.MemRefType(p.op.Result(0).Type().Elem(), shape...), dynamic...)
}

// emit returns the memref that s stands for, or nil if it is known to leave its base.
func (s *slice) emit(b *ir.Builder) *ir.Value {
	var offsets, sizes []linear.Expr
	for _, d := range s.dims {
		offsets, sizes = append(offsets, d.offset), append(sizes, d.size)
	}
	if len(s.shown()) == len(s.dims) && !slices.ContainsFunc(offsets, func(e linear.Expr) bool { return !e.Is(0) }) &&
		slices.EqualFunc(sizes, view.Sizes(b, s.base), sameSize) {
		return s.base
	}
	box := shaped.Box(linear.EmitMixed(b, offsets...), linear.EmitMixed(b, sizes...))
	shape := []int64{}
	for d, n := range box.Shape() {
		if !s.dims[d].hidden {
			shape = append(shape, n)
		}
	}
	if box.Check(s.base.Type(), s.base.Type().WithShape(shape...)) != nil {
		return nil
	}
	return memref.NewSubView(b, s.base, box, shape)
}
