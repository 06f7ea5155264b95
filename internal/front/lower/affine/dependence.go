package affine

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// maxPairs bounds the work on one loop. A loop with more pairs of accesses counts as dependent.
const maxPairs = 1 << 18

// access is a load or store of a buffer that all trips of a loop share.
type access struct {
	buffer, root *ir.Value
	writes       bool
	at           []linear.Expr
	// subscripts are nil unless the buffer is the same in every trip, and has each element at only one index.
	subscripts []subscript
}

// Independent reports whether the trips of an scf.for are proven to be free to run in any order or at once:
// they carry no value, and none reads or writes an element that another writes.
// Resolving views may leave unused index arithmetic behind.
func Independent(loop *ir.Op, views *view.Cache) bool {
	return loop.NumResults() == 0 && countsIndices(loop) && accessesApart(loop, views)
}

func accessesApart(loop *ir.Op, views *view.Cache) bool {
	accesses, known := sharedAccesses(loop)
	if !known {
		return false
	}
	pairs := 0
	for i, x := range accesses {
		if !x.writes {
			continue
		}
		if pairs += len(accesses); pairs > maxPairs {
			return false
		}
		for j, y := range accesses {
			if (j >= i || !y.writes) && conflict(loop, x, y, views) {
				return false
			}
		}
	}
	return true
}

func countsIndices(loop *ir.Op) bool {
	return loop.Is(scf.For) && loop.Arg(0).Type() == ir.Index && loop.Attr("unsignedCmp") == nil
}

// sharedAccesses reports false if an op in the loop has effects other than those of loads, stores and assertions.
func sharedAccesses(loop *ir.Op) (accesses []access, known bool) {
	for op := range loop.Walk() {
		switch {
		case op.Is(memref.Load, memref.Store):
			operands := op.Args()[1-op.NumResults():]
			a := access{buffer: operands[0], root: view.Root(operands[0]), writes: op.Is(memref.Store), at: linear.OfAll(operands[1:])}
			if a.root.DefinedIn(loop) && a.root.Op().Is(memref.Alloc, memref.Alloca) {
				continue
			}
			if !addressable(a.root) || a.root.DefinedIn(loop) && !a.root.Op().Is(memref.GetGlobal) {
				return nil, false
			}
			if !a.buffer.DefinedIn(loop) && view.Injective(a.buffer) {
				for _, e := range a.at {
					a.subscripts = append(a.subscripts, newSubscript(loop, e))
				}
			}
			accesses = append(accesses, a)
		case !op.Has(ir.NoEffects) && !op.Is(memref.Alloc, memref.Alloca, cf.Assert):
			return nil, false
		}
	}
	return accesses, true
}

// addressable reports whether a root is known to own its memory, or to stand for other roots.
func addressable(root *ir.Value) bool {
	op := root.Op()
	owns := op == nil || op.Is(memref.Alloc, memref.Alloca, memref.GetGlobal) || op.Def.Dialect() == "scf"
	return owns && !root.Type().IsUnranked()
}

// conflict reports whether x in one trip and y in another may touch the same element.
func conflict(loop *ir.Op, x, y access, views *view.Cache) bool {
	if x.root != y.root {
		return view.MayOverlap(x.root, y.root)
	}
	if x.buffer == y.buffer && x.subscripts != nil {
		for d, s := range x.subscripts {
			if s.apart(y.subscripts[d]) {
				return false
			}
		}
		return true
	}
	from, known := x.address(views)
	to, known2 := y.address(views)
	return !known || !known2 || !newSubscript(loop, from).apart(newSubscript(loop, to))
}

// address returns the position of the element in its root, if that is linear.
func (a access) address(views *view.Cache) (linear.Expr, bool) {
	v := views.Of(a.buffer)
	address := v.Offset
	for d, stride := range v.Strides {
		if !stride.IsConst() {
			return address, false
		}
		address = address.Add(a.at[d].Scale(stride.C))
	}
	return address, true
}
