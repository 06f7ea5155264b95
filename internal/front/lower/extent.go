package lower

import (
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// assertExtents checks that the views which a linalg op or a copy takes whole lie inside their buffers, if they come of a memref.reinterpret_cast.
// The cast itself may reach past the end, as a tile does that is then cut to what is left.
func assertExtents(b *ir.Builder, op *ir.Op) {
	operands := op.Args()
	if s, ok := linalg.AsStructured(op); ok {
		operands = nil
		for i, v := range s.Operands() {
			if _, whole := s.Maps[i].Projected(); whole && (s.Reads(i) || i >= len(s.Inputs)) {
				operands = append(operands, v)
			}
		}
	}
	for _, v := range operands {
		if !isRecast(v, op) {
			continue
		}
		inside := staysInside(b, v)
		for _, other := range op.Args() {
			for dim := 0; other.Type().IsMemRef() && !other.Type().IsUnranked() && dim < other.Type().Rank(); dim++ {
				inside = either(b, inside, equals(b, sizeOf(b, other, dim), 0))
			}
		}
		cf.NewAssert(b, inside, "a view that memref.reinterpret_cast has made reaches outside its buffer")
	}
}

// isRecast reports whether v comes of a cast of a buffer whose size is known. One that was made outside the loop around user
// is left alone, since a check in each trip would keep a loop over tiles from becoming one op.
func isRecast(v *ir.Value, user *ir.Op) bool {
	if !v.Type().IsMemRef() || v.Type().IsUnranked() {
		return false
	}
	root := view.Root(v)
	owns := root.Op().Is(memref.Alloc, memref.Alloca, memref.GetGlobal) || root.Op() == nil && root.Block().Parent().Is(funcs.Func)
	if _, _, strided := v.Type().Strides(); !strided || !owns || root.Type().IsUnranked() || root.Type().Layout() != nil {
		return false
	}
	loops := []*ir.OpDef{scf.For, scf.Parallel, scf.Forall}
	for ; v != root; v = v.Op().Arg(0) {
		if v.Op().Is(memref.ReinterpretCast) {
			return v.Op().Enclosing(loops...) == user.Enclosing(loops...)
		}
	}
	return false
}

// staysInside returns whether all elements of v, which is not empty, are in its root.
func staysInside(b *ir.Builder, v *ir.Value) *ir.Value {
	root, zero := view.Root(v), arith.Idx(b, 0)
	count := arith.Idx(b, 1)
	for dim := range root.Type().Rank() {
		count = arith.Binary(b, arith.MulI, count, sizeOf(b, root, dim))
	}
	offset, sizes, strides, _ := layoutOf(b, v)
	first, last, exact := offset, offset, isSize(b, offset)
	for dim, stride := range strides {
		reach := arith.Binary(b, arith.MulI, arith.Binary(b, arith.SubI, sizes[dim], arith.Idx(b, 1)), stride)
		small := func(x *ir.Value) *ir.Value {
			return isSize(b, arith.Binary(b, arith.MaxSI, x, arith.Binary(b, arith.SubI, zero, x)))
		}
		exact = both(b, exact, either(b, equals(b, sizes[dim], 1), both(b, small(stride), small(reach))))
		first = arith.Binary(b, arith.AddI, first, arith.Binary(b, arith.MinSI, reach, zero))
		last = arith.Binary(b, arith.AddI, last, arith.Binary(b, arith.MaxSI, reach, zero))
	}
	return both(b, exact, both(b, arith.Compare(b, arith.SGE, first, zero), arith.Compare(b, arith.SLT, last, count)))
}
